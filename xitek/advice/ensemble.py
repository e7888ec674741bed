"""The weather ensemble of an outlook. Nothing in it depends on a day after today."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import weather
from weather.warming import WARMING_C, at_middle_of
from xitek.advice.fields import RealFields
from xitek.errors import InputError
from xitek.language import Note
from xitek.process import Episodes
from xitek.study.setting import Setting
from xitek.wheat import Season, WheatProblem
from xitek.wheat.sources import Continued, Scenarios

# The study's climate stands in for a short record only if they lie within so many degrees.
NEAR_LATITUDE_DEG = 1.5
STUDYS_LATITUDE = Note(
    "{source} does not give its latitude, so the study's is used: {latitude:.1f}° north. "
    "Give yours if it differs."
)


@dataclass(frozen=True)
class Ensemble(Continued):
    """Continuations of the real weather.

    With a `period`, so many seasons come again and again, with the same draws.
    """

    period: int | None = None

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        return super().numbers(episodes) % (self.period or episodes.count)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons:
        once = replace(episodes, count=self.period or episodes.count)
        drawn, numbers = super().weather(climate, scenarios, once), self.numbers(episodes)
        daily: dict[str, Any] = {
            name: np.take(values, numbers, axis=-1)
            for name, values in vars(drawn).items()
            if np.ndim(values) == 2
        }
        return replace(drawn, **daily)


@dataclass(frozen=True)
class SharedWeather:
    """The seasons of a problem, drawn and laid out once for all the fields that meet them."""

    problem: WheatProblem
    fields: RealFields
    episodes: Episodes
    _batches: dict[int, Season] = field(default_factory=dict)

    def batch(self, count: int) -> Season:
        """So many bare seasons, on the first field."""
        if count not in self._batches:
            self._batches[count] = self.problem.bare_fields(replace(self.episodes, count=count), 0)
        return self._batches[count]

    def bare(self, field: int, count: int) -> Season:
        """The same on any field."""
        batch, index = self.batch(count), np.full(count, field)
        seasons = self.problem.bare_fields_in(batch.crop.forcing, batch.draws, index)
        return replace(seasons, site=self.fields.site)


def read_today(today: datetime.date | str) -> datetime.date:
    if isinstance(today, datetime.date):
        return datetime.date(today.year, today.month, today.day)
    with suppress(ValueError):
        if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text := str(today).strip()):
            return datetime.date(int(found[3]), int(found[2]), int(found[1]))
        return datetime.datetime.fromisoformat(text).date()
    raise InputError(
        "today is {today}: give a date with its year, as in 2024-03-20 or 20/03/2024", "today"
    ).format(today=today)


def warmed_to(year: int, climate: weather.Climate) -> weather.Climate:
    """A climate is the mean of earlier and cooler years, and would date every stage too late."""
    then_c = at_middle_of(climate.first_year, climate.last_year, WARMING_C)
    rise_c, monthly = at_middle_of(year, year, WARMING_C) - then_c, climate.monthly
    warmer = {
        "tmin_c": tuple(each + rise_c for each in monthly.tmin_c),
        "tmax_c": tuple(each + rise_c for each in monthly.tmax_c),
    }
    return climate.model_copy(update={"monthly": monthly.model_copy(update=warmer)})


def under_climate(
    setting: Setting, record: weather.Record, named: str | Path | None, today: datetime.date
) -> tuple[Setting, list[str]]:
    """The study in the climate that continues the record, and notes on that climate.

    It is the one named; or else the record's own if that is long enough; or else the study's.
    Yield objectives then follow it too, with no scenario.
    """
    climate, notes = setting.problem.climate, list[str]()
    if named is not None:
        climate = weather.load_climate(named)
    else:
        if setting.record is not None and setting.study.weather.climate is None:
            climate = weather.fit_climate(setting.record.until(today), climate.name)
        climate, notes = fit_or_borrow(record, climate)
    problem = replace(setting.problem, climate=climate, scenarios=(None,))
    return replace(setting, problem=problem), notes


def fit_or_borrow(
    record: weather.Record, study: weather.Climate
) -> tuple[weather.Climate, list[str]]:
    """The record's own climate or, if it is too short, the study's. Also returns notes on it."""
    latitude_deg = study.latitude_deg if record.latitude_deg is None else record.latitude_deg
    try:
        climate = weather.fit_climate(replace(record, latitude_deg=latitude_deg), record.source)
    except weather.WeatherError as cause:
        if abs(latitude_deg - study.latitude_deg) > NEAR_LATITUDE_DEG:
            raise InputError(
                "{cause} Name the climate that continues this weather", "climate", cause=cause
            ) from None
        note = Note(
            "No climate could be fitted on {source}, which takes several whole years, so the "
            "study's is used ({climate}). Name yours if it differs."
        ).format(source=record.source, climate=study.name)
        return study, [note]
    years = f"{climate.first_year}–{climate.last_year}"
    notes: list[str] = [Note("That climate is fitted on the file's years {years}.", years=years)]
    if record.latitude_deg is None:
        notes.append(STUDYS_LATITUDE.format(source=record.source, latitude=latitude_deg))
    return climate, notes
