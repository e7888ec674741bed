"""The weather of an outlook. Nothing in it depends on a day after today."""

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
from xitek.errors import InputError
from xitek.language import Language
from xitek.process import Episodes
from xitek.study.setting import Setting
from xitek.wheat.sources import Continued, Scenarios

# The study's climate stands in for a short record only if they lie within so many degrees.
NEAR_LATITUDE_DEG = 1.5


@dataclass(frozen=True)
class Shared(Continued):
    """All fields meet the same continuations, which are drawn once.

    With a `period`, so many seasons come again and again, with the same draws.
    """

    period: int | None = None
    _drawn: dict[Episodes, weather.Seasons] = field(default_factory=dict)

    def numbers(self, episodes: Episodes) -> NDArray[np.int64]:
        return super().numbers(episodes) % (self.period or episodes.count)

    def weather(
        self, climate: weather.Climate, scenarios: Scenarios, episodes: Episodes
    ) -> weather.Seasons:
        if episodes not in self._drawn:
            once = replace(episodes, count=self.period or episodes.count)
            drawn, numbers = super().weather(climate, scenarios, once), self.numbers(episodes)
            daily: dict[str, Any] = {
                name: np.take(values, numbers, axis=-1)
                for name, values in vars(drawn).items()
                if np.ndim(values) == 2
            }
            self._drawn[episodes] = replace(drawn, **daily)
        return self._drawn[episodes]


def read_today(today: datetime.date | str) -> datetime.date:
    if isinstance(today, datetime.date):
        return datetime.date(today.year, today.month, today.day)
    with suppress(ValueError):
        if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text := str(today).strip()):
            return datetime.date(int(found[3]), int(found[2]), int(found[1]))
        return datetime.datetime.fromisoformat(text).date()
    raise InputError(f"today is {today}: give a date with its year, as in 2024-03-20 or 20/03/2024")


def as_it_stood(setting: Setting, today: datetime.date) -> Setting:
    """A study that fits its climate on daily weather is held to the days up to today."""
    if setting.record is None or setting.study.weather.climate is not None:
        return setting
    climate = weather.fit_climate(setting.record.until(today), setting.problem.climate.name)
    return replace(setting, problem=replace(setting.problem, climate=climate))


def warmed_to(year: int, climate: weather.Climate) -> weather.Climate:
    """A climate is the mean of earlier and cooler years, and would date every stage too late."""
    then_c = at_middle_of(climate.first_year, climate.last_year, WARMING_C)
    rise_c, monthly = at_middle_of(year, year, WARMING_C) - then_c, climate.monthly
    warmer = {
        "tmin_c": tuple(each + rise_c for each in monthly.tmin_c),
        "tmax_c": tuple(each + rise_c for each in monthly.tmax_c),
    }
    return climate.model_copy(update={"monthly": monthly.model_copy(update=warmer)})


def climate_of(
    record: weather.Record, named: str | Path | None, study: weather.Climate, say: Language
) -> tuple[weather.Climate, list[str]]:
    """The one named; or else the record's own if it is long enough; or else the study's."""
    if named is not None:
        return weather.load_climate(named), []
    latitude_deg = study.latitude_deg if record.latitude_deg is None else record.latitude_deg
    try:
        climate = weather.fit_climate(replace(record, latitude_deg=latitude_deg), record.source)
    except weather.WeatherError as cause:
        if abs(latitude_deg - study.latitude_deg) > NEAR_LATITUDE_DEG:
            raise InputError(f"{cause} Name the climate that continues this weather") from None
        return study, [say("outlook.study_climate", source=record.source, climate=study.name)]
    notes = [say("outlook.fitted", first=climate.first_year, last=climate.last_year)]
    if record.latitude_deg is None:
        shown = say.number(latitude_deg, 1)
        notes.append(say("outlook.latitude", source=record.source, latitude=shown))
    return climate, notes
