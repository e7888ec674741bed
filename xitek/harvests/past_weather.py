"""The real weather of past harvests."""

import datetime
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

import weather
from xitek.language import Note
from xitek.wheat.calendar import season_day

DAILY = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
# A season that the record does not hold whole is still used if it has nearly all of these days.
NEEDED_DAYS = slice(season_day("01/11"), season_day("10/07"))
MOST_GENERATED_DAYS = 10


def weather_by_year(
    record: weather.Record, climate: weather.Climate, years: Iterable[int]
) -> tuple[dict[int, weather.Seasons], list[Note]]:
    """One season for each of these harvest years that the record covers, and notes on them."""
    found, notes = dict[int, weather.Seasons](), list[Note]()
    with suppress(weather.WeatherError):  # it may hold no whole season
        real = weather.replay_seasons(record, climate)
        for rank, year in enumerate(real.harvest_years):
            days: dict[str, Any] = {name: getattr(real.seasons, name)[:, [rank]] for name in DAILY}
            found[year] = replace(real.seasons, **days)
    wanted, completed = sorted(set(years)), []
    for year in (year for year in wanted if year not in found):
        with suppress(weather.WeatherError):
            so_far = weather.season_to_date(record, datetime.date(year, 8, 31), climate)
            real_days = np.isfinite(so_far.real[:, NEEDED_DAYS]).all(axis=0).sum()
            if NEEDED_DAYS.stop - NEEDED_DAYS.start - real_days <= MOST_GENERATED_DAYS:
                found[year] = weather.continue_season(so_far, 0, 0, 0, 1)
                completed.append(str(year))
    if completed:
        note = Note(
            "The weather lacks some days between 1 September and 31 August for the harvests "
            "{years}: they are generated from the climate."
        )
        notes.append(note.format(years=completed))
    if missing := [str(year) for year in wanted if year not in found]:
        note = Note(
            "The harvests of {years} are not replayed, because {source} does not cover their "
            "season: add its days from 1 September to the harvest."
        )
        notes.append(note.format(years=missing, source=record.source))
    return {year: found[year] for year in wanted if year in found}, notes


def side_by_side(seasons: Iterable[weather.Seasons], copies: int) -> weather.Seasons:
    """One batch, with so many copies of each in a row."""
    first, *_ = own = list(seasons)
    days: dict[str, Any] = {
        name: np.hstack([getattr(each, name) for each in own]).repeat(copies, axis=1)
        for name in DAILY
    }
    return replace(first, **days)
