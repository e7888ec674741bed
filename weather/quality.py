"""Quality control: the one step between a record and a fit, a replay or a trial."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from weather import faults
from weather.errors import WeatherError
from weather.notes import Note, days_of, joined, spans
from weather.record import COLUMNS, LABELS, Record
from weather.seasons import FIRST_MONTH
from weather.year import MAX_LATITUDE_DEG, YEAR_DAYS

MIN_LATITUDE_DEG = 30.0
USUAL_LATITUDE_DEG = 48.0  # for the notes on a file that gives none
WARMEST_WINTER_C = 16.0  # above which wheat is not vernalised
HEAVY_RAIN_MM = 150
STRAY_DISTANCE_DAYS = 2 * YEAR_DAYS
_MISSING = Note("These values are taken as missing.")
_BOTH_MISSING = Note("tmin and tmax are taken as missing.")
_SCOPE = Note("The model is of winter wheat in the temperate north")


def stray_days(days: pd.DataFrame) -> "pd.Series[bool]":
    """Days in a piece shorter than a year that lies over two years from the rest."""
    piece = (days.index.to_series().diff().dt.days > STRAY_DISTANCE_DAYS).cumsum()
    short = piece.groupby(piece).transform("size") < YEAR_DAYS
    return pd.Series(short & (not short.all()), dtype=bool)


def _repeated_years(days: pd.DataFrame) -> list[int]:
    """Years that copy an earlier one. Copies may shift after February, around a leap day."""
    seen: dict[bytes, float] = {}
    repeats = []
    temperatures = days[["tmin", "tmax"]].dropna()
    for _, year in temperatures.groupby(pd.DatetimeIndex(temperatures.index).year):
        values = year.to_numpy()
        if len(values) >= 300 and np.ptp(values[:59], axis=0).any():
            start, mean_c = values[:59].tobytes(), values.mean()
            if abs(seen.get(start, np.inf) - mean_c) < 0.1:
                repeats.append(year.index[0].year)
            seen[start] = mean_c
    return repeats


def _some(dates: pd.Index) -> Note:
    return joined(", ", [*(day.date() for day in dates[:5]), *["…"] * (len(dates) > 5)])


def _describe(variable: str, fault: faults.Fault, outcome: Note) -> Note:
    dates = pd.DatetimeIndex(fault.days.index[fault.days])
    pieces = dates.to_series().groupby((~fault.days).cumsum()[fault.days]).agg(["min", "max"])
    ends = [dict.fromkeys(day.dt.date) for _, day in pieces.head(4).iterrows()]
    spells = [joined(Note(" to ", context="dates"), spell) for spell in ends]
    # Wheat is in the barn by September, so a fault that ends then spares the next season.
    last = dates[:-15] if len(dates) > 30 and dates[-1].month == FIRST_MONTH else dates
    harvests = spans(sorted(set(last.year + (last.month >= FIRST_MONTH))))
    return Note(
        "The column {variable} {symptom}, on {days} ({spells}; harvest {harvests}). {outcome}",
        variable=LABELS[variable],
        symptom=fault.symptom,
        days=days_of(len(dates)),
        spells=[*spells, "…"] if len(pieces) > 4 else spells,
        harvests=harvests,
        outcome=outcome,
    )


def _without_faults(
    record: Record, latitude_deg: float, may_be_sheltered: bool = False
) -> tuple[pd.DataFrame, list[Note]]:
    days = record.days
    sound, notes = days.copy(), []
    for variable, values in sound.filter([*LABELS]).copy().items():
        for fault in faults.find_faults(values, latitude_deg, bool(record.projection)):
            dates = fault.days.index[fault.days]
            outcome = _MISSING
            is_short = not faults.in_runs(fault.days, faults.LONGEST_SHELTER_DAYS).any()
            if may_be_sheltered and fault.symptom == faults.BLOCKED_GAUGE and is_short:
                outcome = Note("These values are kept: was the crop under a rain shelter?")
            elif fault.is_other_unit:  # the source has changed, so other columns may have too
                sound.loc[dates] = np.nan
                outcome = Note("These days are left out: convert them to use them.")
            else:
                sound.loc[dates, str(variable)] = np.nan
            notes.append(_describe(str(variable), fault, outcome))
    for fault in faults.thermometer_faults(sound["tmin"].copy(), sound["tmax"].copy()):
        if fault.days.any():
            sound.loc[fault.days, ["tmin", "tmax"]] = np.nan
            notes.append(_describe("tmin", fault, _BOTH_MISSING))
    if repeats := _repeated_years(days):
        sound.loc[pd.DatetimeIndex(days.index).year.isin(repeats)] = np.nan
        notes.append(
            Note("Whole years repeat earlier ones ({repeats}); the copies are left out.").format(
                repeats=spans(repeats)
            )
        )
    return sound, notes


def _why_not_covered(days: pd.DataFrame, latitude_deg: float | None) -> Note | None:
    """What puts a site outside the model's scope, or contradicts its latitude."""
    if latitude_deg is not None and not MIN_LATITUDE_DEG <= latitude_deg <= MAX_LATITUDE_DEG:
        limits = f"{MIN_LATITUDE_DEG:g}°–{MAX_LATITUDE_DEG:g}° N"
        return Note(
            "{scope} ({limits}), and the latitude is {latitude_deg:g}°. Check the latitude: it "
            "may be the longitude, or have the wrong sign."
        ).format(scope=_SCOPE, limits=limits, latitude_deg=latitude_deg)
    mean_c = ((days["tmin"] + days["tmax"]) / 2).where(days["tmax"] < 45).dropna()
    month = pd.DatetimeIndex(mean_c.index).month
    winter_c, summer_c = (mean_c[month.isin(months)] for months in ((12, 1, 2), (6, 7, 8)))
    if min(len(winter_c), len(summer_c)) >= 45 and winter_c.std() > 0:
        winter, summer = winter_c.median(), summer_c.median()
        if winter > min(WARMEST_WINTER_C, summer + 2) and (winter - summer) < 25:
            return Note(
                "{scope}, and this weather is tropical or southern: {winter:.0f} °C in "
                "December–February, {summer:.0f} °C in June–August. Use a northern site."
            ).format(scope=_SCOPE, winter=winter, summer=summer)
    if latitude_deg is not None:
        clearness = faults.clearness_index(days["radiation"].dropna(), latitude_deg)
        # Far above the sun's, it is another unit; a little above, year after year, the latitude.
        above = clearness[clearness > 1]
        if len(above) > max(0.1 * len(clearness), 30) and above.median() < 2.5:
            return Note(
                "Radiation is more than the sun gives at latitude {latitude_deg:g}°, on {count} "
                "days. Check the latitude, and the radiation's unit: W/m² must be a mean over 24 "
                "hours, not over daylight."
            ).format(latitude_deg=latitude_deg, count=len(above))
    return None


def quality_control(
    record: Record, latitude_deg: float | None = None, *, may_be_sheltered: bool = False
) -> Record:
    """The record with its faulty values missing, and a note added for each fault.

    A site that the model does not cover is refused. `latitude_deg` is by default the record's.
    With `may_be_sheltered`, for trials, a spell without rain is kept if a shelter could explain it.
    """
    record.require("tmin", "tmax", "rain")
    if latitude_deg is None:
        latitude_deg = record.require_latitude_deg()
    if reason := _why_not_covered(record.days, latitude_deg):
        code = "latitude" if "latitude_deg" in reason.values else ""
        raise WeatherError("{source}: {cause}", code, source=record.source, cause=reason)
    days, notes = _without_faults(record, latitude_deg, may_be_sheltered)
    if days[list(COLUMNS[:3])].isna().any(axis=1).all():
        refusal = Note("{source} has no sound day.", source=record.source)
        raise WeatherError(joined(" ", [refusal, *notes]))
    # These notes replace those of the reading, which may not have known the latitude.
    others = (note for note in record.notes if note not in record.faults)
    return replace(record, days=days, notes=(*others, *notes), faults=tuple(notes))


def _describe_gaps(days: pd.DataFrame) -> Iterator[Note]:
    is_stray = stray_days(days)
    dates = pd.DatetimeIndex(days.index[~is_stray])
    absent = pd.date_range(dates[0], dates[-1], unit="s").difference(dates)
    if len(absent):
        cause = Note("")
        if ((absent.month == 2) & (absent.day == 29)).all():
            cause = Note(" (a 365-day calendar)")
        elif (absent.day_of_year == 366).all():
            cause = Note(" (day 366 of leap years)")
        yield Note("Days with no row{cause}: {count} ({absent}).").format(
            cause=cause, count=len(absent), absent=_some(absent)
        )
    if missing := {column: count for column in COLUMNS if (count := days[column].isna().sum())}:
        counts = [joined(" ", [LABELS[column], count]) for column, count in missing.items()]
        yield Note("Missing values in {days} days: {counts}.", days=len(days), counts=counts)
    if years := spans(sorted({day.year for day in days.index[is_stray]})):
        yield Note(
            "Stray days ({years}) lie far from the rest; a fit leaves them out.", years=years
        )


def _describe_extremes(days: pd.DataFrame) -> Iterator[Note]:
    if len(heavy := days["rain"][days["rain"] >= HEAVY_RAIN_MM].nlargest(5)):
        storms = [Note("{day:%Y-%m-%d} ({mm:.0f} mm)", day=d, mm=mm) for d, mm in heavy.items()]
        yield Note("Very heavy rain, kept as it is: {storms}.", storms=storms)
    if len(inverted := days.index[days["tmin"] > days["tmax"]]):
        yield Note("tmin is above tmax on {days}; simulations exchange the two.").format(
            days=_some(inverted)
        )


def with_quality_notes(record: Record) -> Record:
    """The record with its values as they are, and notes on its gaps, faults and extremes."""
    if reason := _why_not_covered(record.days, record.latitude_deg):
        sound, found = record.days, [reason]
    else:
        sound, found = _without_faults(record, record.latitude_deg or USUAL_LATITUDE_DEG)
    notes = [*record.notes, *_describe_gaps(record.days), *found, *_describe_extremes(sound)]
    if record.projection:
        notes.append(Note("This is taken as a model's projection: its droughts and heat are kept."))
    if record.unused_columns and (record.days[list(COLUMNS)].isna().mean() > 0.5).any():
        notes.append(Note("Columns not used: {columns}.", columns=record.unused_columns))
    return replace(record, notes=tuple(notes), faults=tuple(found))
