"""Make a scenario from a climate model's own past and future.

Only the differences between the two are kept, so the model's biases cancel.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from weather.errors import WeatherError
from weather.gaps import as_years
from weather.notes import Note, spans
from weather.projection import LEVEL_YEARS, one_projection
from weather.quality import USUAL_LATITUDE_DEG, quality_control
from weather.quarters import quarterly_mean, ratios_through_quarters, through_quarters
from weather.record import COLUMNS, Record
from weather.scenario import RAINY_DAY_MM, Scenario
from weather.stored import validated
from weather.warming import WARMING_C, at_middle_of, co2_note, co2_ppm_at
from weather.year import MONTH_DAYS, MONTH_OF_DAY, Floats, daily_curve

REFERENCE_YEARS = (1976, 2005)
MIN_YEARS = 10
MIN_DAYS_OF_A_MONTH = 100  # over all the years
LEVELS_C = (2.0, 4.0)  # between which the pivot years are known
MOST_FAULTY_RADIATION = 0.005  # of the days: leaving out more would bias its change
SAME_CELL_DEG = 0.05

Years = tuple[int, int]


def _monthly(values: Floats) -> Floats:
    """Means by month of [day, year], over the days that exist."""
    return np.array([np.nanmean(values[month == MONTH_OF_DAY]) for month in range(12)])


def _over_three_months(monthly: Floats) -> Floats:
    return np.asarray((np.roll(monthly, 1) + monthly + np.roll(monthly, -1)) / 3)


def _difference(before: Floats, after: Floats) -> Floats:
    """Monthly changes, smoothed over three months and then brought back to each quarter's own."""
    return through_quarters(quarterly_mean(after - before), _over_three_months(after - before))


def _ratio(before: Floats, after: Floats) -> Floats:
    """As `_difference`, for amounts."""
    before, after = before + 1e-6, after + 1e-6
    smooth = _over_three_months(after) / _over_three_months(before)
    quarterly = quarterly_mean(after) / quarterly_mean(before)
    return ratios_through_quarters(quarterly, smooth, before * MONTH_DAYS)


def _percent(before: Floats, after: Floats) -> list[float]:
    return [round(min(100 * (ratio - 1), 300), 1) for ratio in _ratio(before, after).tolist()]


def _temperature_sd_c(years: Floats) -> Floats:
    """The SD of daily mean temperature, around the seasonal cycle and the period's trend."""
    mean_c = (years[0] + years[1]) / 2
    anomaly_c = mean_c - daily_curve(_monthly(mean_c))[:, None]
    day, year = np.nonzero(~np.isnan(anomaly_c))
    trend = np.polyfit(year, anomaly_c[day, year], 1)
    return np.sqrt(_monthly((anomaly_c - np.polyval(trend, np.arange(years.shape[-1]))) ** 2))


def _rainy_share(years: Floats) -> Floats:
    return _monthly(np.where(np.isnan(years[2]), np.nan, years[2] >= RAINY_DAY_MM))


def monthly_changes(before: Floats, after: Floats) -> dict[str, list[float]]:
    """A scenario's keys, but for radiation, from [(tmin, tmax, rain, radiation), day, year]."""
    tmin_c, tmax_c = (_difference(_monthly(before[v]), _monthly(after[v])) for v in (0, 1))
    return {
        "tmin_change_c": tmin_c.round(2).tolist(),
        "tmax_change_c": tmax_c.round(2).tolist(),
        "temperature_sd_change_pct": _percent(_temperature_sd_c(before), _temperature_sd_c(after)),
        "rain_change_pct": _percent(_monthly(before[2]), _monthly(after[2])),
        "wet_days_change_pct": _percent(_rainy_share(before), _rainy_share(after)),
    }


def _completed(past: Record, future: Record) -> tuple[Record, Record]:
    """Each record as a projection, with the days and variables that only the other has."""
    source = past.source
    if future.source != source:
        source = Note("{one} and {other}", one=past.source, other=future.source)
    projection = one_projection([r.projection for r in (past, future) if r.projection], source)
    here, there = past.position, future.position
    if here and there and (np.abs(np.subtract(here, there)) > SAME_CELL_DEG).any():
        raise WeatherError(
            "{source} are not of the same place. Order the past and the future for the same cell."
        ).format(source=source)
    latitude_deg = past.latitude_deg or future.latitude_deg or USUAL_LATITUDE_DEG

    def completed(own: Record, other: Record) -> Record:
        days = own.days.combine_first(other.days)[list(COLUMNS)]
        return Record(days, latitude_deg, (), source, own.unused_columns, projection=projection)

    return completed(past, future), completed(future, past)


def _years_of_level(record: Record, level_c: float) -> Years:
    if not LEVELS_C[0] <= level_c <= LEVELS_C[1]:
        raise WeatherError(
            "The level is France's warming above pre-industrial times, from {least:g} to {most:g} "
            "°C, and not {level_c:g}. Those of the TRACC are 2, 2.7 and 4."
        ).format(least=LEVELS_C[0], most=LEVELS_C[1], level_c=level_c)
    pivot = record.projection and record.projection.pivot_year(level_c)
    if not pivot:
        raise WeatherError(
            "The year in which {source} reaches +{level_c:g} °C is not known: that needs one of "
            "the 17 models of the TRACC under RCP8.5, named in the file's header or in its name. "
            "Give the years in place of the level."
        ).format(source=record.source, level_c=level_c)
    return pivot - LEVEL_YEARS // 2, pivot + LEVEL_YEARS // 2 - 1


def _period(record: Record, years: Years, code: str) -> tuple[Floats, float, list[Note]]:
    """The sound days of these years, the share whose radiation is faulty, and notes on them."""
    first, last = years
    record.require(*COLUMNS[:3])
    kept = record.days[(record.dates.year >= first) & (record.dates.year <= last)]
    days_a_year = kept[list(COLUMNS[:3])].dropna().index.to_series().dt.year.value_counts()
    whole = sorted(days_a_year.index[days_a_year >= 270])
    if len(whole) < max(MIN_YEARS, 0.75 * (last - first + 1)):
        raise WeatherError(
            "{source}: {count} whole years lie in {first}–{last}, and the weather covers "
            "{covered}. Choose at least {least} years that it holds, the earlier one first.",
            code=code,
            source=record.source,
            count=len(whole),
            first=first,
            last=last,
            covered=spans(sorted(set(record.dates.year))),
            least=MIN_YEARS,
        )
    checked = quality_control(replace(record, days=kept))
    notes = [*checked.faults]
    if absent := spans(sorted({*range(first, last + 1)} - {*whole})):
        notes.append(Note("Missing in whole or in part: {years}.", years=absent))
    if len(whole) < LEVEL_YEARS - 1:
        notes.append(
            Note(
                "With only {count} years in {first}–{last}, much of the change in rain is chance. "
                "Twenty or more are usual."
            ).format(count=len(whole), first=first, last=last)
        )
    days = as_years(checked.days, first, last)
    sound_days, _ = np.nonzero(np.isfinite(days[:3].sum(axis=0)))
    if np.bincount(MONTH_OF_DAY[sound_days], minlength=12).min() < MIN_DAYS_OF_A_MONTH:
        raise WeatherError(
            "{source} lacks a part of every year in {first}–{last}. A scenario needs all twelve "
            "months."
        ).format(source=record.source, first=first, last=last)
    faulty = kept["radiation"].notna() & checked.days["radiation"].isna()
    return days, float(faulty.mean()), notes


def _why_radiation_is_unchanged(periods: list[Floats], faulty_share: float) -> Iterator[Note]:
    if faulty_share > MOST_FAULTY_RADIATION:
        yield Note(
            "Radiation is left unchanged: it is faulty on {pct:.1f} % of a period's days."
        ).format(pct=100 * faulty_share)
    elif any(np.isfinite(days[3]).sum() < 0.9 * np.isfinite(days[2]).sum() for days in periods):
        yield Note("Radiation is left unchanged: the files do not give it for both periods.")


def fit_scenario(
    past: Record,
    future: Record,
    name: str,
    years: Years | None = None,
    level_c: float | None = None,
    against: Years = REFERENCE_YEARS,
    co2_ppm: float | None = None,
) -> Scenario:
    """The changes from the years `against` to `years`, or to the 20 years around a level.

    Each period is read in its own record, and in the other one where that has no value.
    """
    if (years is None) == (level_c is None):
        raise WeatherError(
            "Give either the future's years, as 2063-2082, or a level of warming, as 2.7.", "future"
        )
    on_reading = [n for each in (past, future) for n in each.notes if n not in each.faults]
    is_one_series = not len(past.dates.intersection(future.dates)) or past is future
    past, future = _completed(past, future)
    years = years or _years_of_level(future, level_c or 0)
    if is_one_series and sum(years) <= sum(against):
        raise WeatherError(
            "The future, {first}–{last}, must come after the years that it is set against, "
            "{start}–{end}."
        ).format(first=years[0], last=years[1], start=against[0], end=against[1])
    before, faulty_before, notes_before = _period(past, against, "against")
    after, faulty_after, notes_after = _period(future, years, "")
    changes = monthly_changes(before, after)
    unchanged = [*_why_radiation_is_unchanged([before, after], max(faulty_before, faulty_after))]
    if not unchanged:
        changes["radiation_change_pct"] = _percent(_monthly(before[3]), _monthly(after[3]))

    if level_c is None and future.projection and future.projection.pivot_year(LEVELS_C[0]):
        level_c = future.warming_level_over(*years)
    if level_c is None:
        warming_c = np.mean([changes["tmin_change_c"], changes["tmax_change_c"]])
        level_c = at_middle_of(*against, WARMING_C) + float(warming_c)
    origin = Note("The changes are those of {first}–{last} against {start}–{end}, in {source}.")
    notes = [
        origin.format(
            first=years[0], last=years[1], start=against[0], end=against[1], source=past.source
        ),
        *on_reading,
        *notes_before,
        *notes_after,
        *unchanged,
    ]
    if co2_ppm is None:
        co2_ppm = co2_ppm_at(level_c)
        notes.append(co2_note(level_c))
    content = {"name": name, "reference_years": against, **changes, "co2_ppm": co2_ppm}
    content["notes"] = list(dict.fromkeys(notes))
    return validated(Scenario, content, Note("The scenario of {source}", source=past.source))
