"""What is done about missing days, always with a note that says so."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from weather.notes import Note, days_of
from weather.record import COLUMNS, Record
from weather.year import (
    YEAR_DAYS,
    Floats,
    day_index,
    day_length_h,
    extraterrestrial_mj_m2,
    is_leap_day,
)

MAX_FILLED_DAYS = 5
MIN_CALIBRATION_DAYS = YEAR_DAYS


class Relation(NamedTuple):
    """Radiation over its extraterrestrial value, as a straight line in a predictor."""

    predictor: Note
    intercept: float
    slope: float


# On sunshine over day length (FAO-56 eq. 35), and on the root of the range (eq. 50). With the
# latter's inland 0.16, twelve French sheets of normals come out 7 % too bright.
ANGSTROM = Relation(Note("sunshine hours"), 0.25, 0.50)
HARGREAVES = Relation(Note("the temperature range"), 0.0, 0.15)


def with_radiation(
    record: Record, latitude_deg: float, since: pd.Timestamp | None = None
) -> tuple[pd.DataFrame, list[Note]]:
    """The four variables, with radiation estimated from sunshine, else from the temperature range.

    Each relation is fitted on the station's own days where a year of them has both terms.
    """
    days = record.days.reindex(columns=[*COLUMNS, "sunshine"])
    day = day_index(record.dates)
    top_mj_m2 = extraterrestrial_mj_m2(latitude_deg)[day]
    measured = days["radiation"] / top_mj_m2
    relative_sunshine = (days["sunshine"] / day_length_h(latitude_deg)[day]).clip(upper=1)
    range_root = (days["tmax"] - days["tmin"]).clip(lower=0) ** 0.5
    notes = []
    for (name, intercept, slope), predictor in (
        (ANGSTROM, relative_sunshine),
        (HARGREAVES, range_root),
    ):
        wanted = (
            days["radiation"].isna()
            & predictor.notna()
            & (days.index >= (since or days.index.min()))
        )
        if not wanted.any():
            continue
        both = measured.notna() & predictor.notna()
        how = Note("standard coefficients")
        if both.sum() >= MIN_CALIBRATION_DAYS and predictor[both].nunique() > 1:
            slope, intercept = np.polyfit(predictor[both], measured[both], 1)
            how = Note("a relation fitted on measured days")
        estimate = (intercept + slope * predictor).clip(0.03, 0.8) * top_mj_m2
        days["radiation"] = days["radiation"].fillna(estimate)
        count = days_of(wanted.sum())
        notes.append(
            Note("Radiation is estimated from {name} on {count}, with {how}.").format(
                name=name, count=count, how=how
            )
        )
    return days[list(COLUMNS)], notes


def as_years(days: pd.DataFrame, first_year: int, last_year: int) -> Floats:
    """Days as [column, day of a 365-day year, year], NaN where missing, less 29 February."""
    dates = pd.DatetimeIndex(days.index)
    kept = (dates.year >= first_year) & (dates.year <= last_year) & ~is_leap_day(dates)
    years = np.full((days.shape[1], YEAR_DAYS, last_year - first_year + 1), np.nan)
    years[:, day_index(dates[kept]), dates.year[kept] - first_year] = days.to_numpy()[kept].T
    return years


def fill_short_gaps(days: pd.DataFrame) -> pd.DataFrame:
    """Fill gaps of up to five days, in a table with a row for every day.

    Temperature and radiation follow a straight line; rain is the mean of the 31 days around.
    """
    estimates = days.interpolate(limit_area="inside")
    estimates["rain"] = days["rain"].rolling(31, center=True, min_periods=1).mean()
    filled = days.copy()
    for column in days:
        missing = days[column].isna()
        gap_days = missing.groupby((~missing).cumsum()).transform("sum")
        filled[column] = days[column].fillna(estimates[column].where(gap_days <= MAX_FILLED_DAYS))
    return filled


def describe_filling(count: int) -> list[Note]:
    note = Note("Gaps of up to {most} days are filled, on {count} in all.").format(
        most=MAX_FILLED_DAYS, count=days_of(count)
    )
    return [note] if count else []
