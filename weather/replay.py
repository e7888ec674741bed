"""Cut a record into the wheat seasons that really happened."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from weather.climate import Climate
from weather.errors import WeatherError
from weather.gaps import (
    MAX_FILLED_DAYS,
    as_years,
    describe_filling,
    fill_short_gaps,
    with_radiation,
)
from weather.notes import Note, joined, spans
from weather.quality import quality_control
from weather.record import COLUMNS, Record
from weather.scenario import Scenario
from weather.seasons import DAY_INDEX, SEASON_DAYS, Seasons
from weather.shifting import as_seasons, shifted_seasons
from weather.year import YEAR_DAYS

_CUT = Note("the record covers only part of the season")
_FAULTY = Note("quality control found faulty weather")
_LONG_GAP = Note("a gap is longer than {most} days", most=MAX_FILLED_DAYS)
_FROM_JANUARY = np.argsort(DAY_INDEX[:YEAR_DAYS])


@dataclass(frozen=True, eq=False)
class RealSeasons:
    seasons: Seasons
    harvest_years: tuple[int, ...]
    notes: tuple[Note, ...]


def replay_seasons(
    record: Record,
    climate: Climate | None = None,
    scenario: Scenario | None = None,
    harvest_years: tuple[int, int] | None = None,
) -> RealSeasons:
    """Every whole season of the record, or those harvested in a range of years.

    The latitude, the CO₂ and the period from which a scenario counts are the climate's if one is
    given, else the record's. A projection's seasons each have their own CO₂.
    """
    checked = quality_control(
        record, record.latitude_deg or (climate.latitude_deg if climate else None)
    )
    if harvest_years:
        record.check_years(harvest_years)
    first_year, last_year = record.first_year - 1, record.last_year + 1
    latitude_deg = climate.latitude_deg if climate else record.require_latitude_deg()
    days, estimated = with_radiation(checked, latitude_deg)
    notes = [*(note for note in checked.faults if note not in record.notes), *estimated]
    # All days end to end, from 1 January of the year before the record starts.
    known = as_years(days, first_year, last_year).T.reshape(-1, days.shape[1])
    filled = fill_short_gaps(pd.DataFrame(known, columns=days.columns)).to_numpy()
    harvests = np.arange(first_year + 1, last_year + 1)
    if harvest_years:
        harvests = np.arange(harvest_years[0], harvest_years[1] + 1)
    sowing_rows = (harvests - 1 - first_year) * YEAR_DAYS + DAY_INDEX[0]
    rows = sowing_rows + np.arange(SEASON_DAYS)[:, None]

    as_read = as_years(record.days[list(COLUMNS[:3])], first_year, last_year).T.reshape(-1, 3)
    has_value = np.asarray(~np.isnan(as_read).all(axis=1))
    is_faulty = (np.isnan(filled[:, :3]) & ~np.isnan(as_read))[rows[:YEAR_DAYS]].any(axis=(0, 2))
    first_row, last_row = np.flatnonzero(has_value)[[0, -1]]
    whole = ~np.isnan(filled[rows[:YEAR_DAYS]]).any(axis=(0, 2))
    # Wheat is almost always cut by September, so its second September may be missing.
    padded = whole & np.isnan(filled[rows[YEAR_DAYS:]]).any(axis=(0, 2))
    rows[YEAR_DAYS:, padded] -= SEASON_DAYS - YEAR_DAYS
    cut = ~whole & ((rows[0] < first_row) | (rows[YEAR_DAYS - 1] > last_row))
    if not whole.any():
        refusal = Note(
            "{source} holds no whole season. One runs from 1 September to 31 August, "
            "with no gap over {most} days: add the missing weather."
        ).format(source=record.source, most=MAX_FILLED_DAYS)
        raise WeatherError(joined(" ", [refusal, *checked.faults]))
    notes += describe_filling(np.isnan(known[np.unique(rows[:, whole])]).any(axis=1).sum())
    if years := spans(harvests[padded].tolist()):
        notes.append(
            Note(
                "Harvest {years}: 1–15 September is missing, and repeats the end of August."
            ).format(years=years)
        )
    for left_out, reason in (
        (cut & has_value[rows[:YEAR_DAYS]].any(axis=0), _CUT),
        (~whole & ~cut & ~is_faulty, _LONG_GAP),
        (~whole & ~cut & is_faulty, _FAULTY),
    ):
        if years := spans(harvests[left_out].tolist()):
            notes.append(
                Note("Left out of the real years, because {reason}: harvest {years}.").format(
                    reason=reason, years=years
                )
            )

    weather = np.ascontiguousarray(filled[rows[:, whole]].transpose(2, 0, 1), dtype=np.float32)
    weather[:2].sort(axis=0)  # a filled tmin may overtake that day's measured tmax
    period = climate or record
    seasons = as_seasons(weather, latitude_deg, period)
    if record.warming_level_over(record.last_year, record.last_year):
        co2_ppm = [record.co2_ppm_over(year, year) for year in harvests[whole].tolist()]
        seasons = replace(seasons, co2_ppm=np.array(co2_ppm, float))
        notes.append(
            Note(
                "Each projected season has the CO₂ assumed for its warming, from {least} to {most} "
                "ppm."
            ).format(least=min(co2_ppm), most=max(co2_ppm))
        )
    elif climate is None:
        notes += record.notes_on_co2(record.first_year, record.last_year)
    seasons = shifted_seasons(seasons, period, scenario, lambda: weather[:, _FROM_JANUARY])
    return RealSeasons(seasons, tuple(harvests[whole].tolist()), tuple(notes))
