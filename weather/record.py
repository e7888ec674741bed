"""A daily record: what weather files hold, in XITEK's units, with nothing invented."""

import math
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note, joined
from weather.projection import LAST_OBSERVED_YEAR, Projection
from weather.warming import CO2_PPM, at_middle_of, co2_note, co2_ppm_at

COLUMNS = ("tmin", "tmax", "rain", "radiation")
LABELS = {
    "tmin": Note("tmin"),
    "tmax": Note("tmax"),
    "rain": Note("rain"),
    "radiation": Note("radiation"),
    "sunshine": Note("sunshine"),
}


class Position(NamedTuple):
    latitude_deg: float
    longitude_deg: float = math.nan


@dataclass(frozen=True, eq=False)
class Record:
    """One station's days.

    `days` is indexed by date, in order, with tmin and tmax [°C], rain [mm] and radiation
    [MJ/m²], and sunshine [h] where the files have it. A missing value is NaN.
    """

    days: pd.DataFrame
    latitude_deg: float | None = None
    notes: tuple[Note, ...] = ()
    source: str = Note("the weather record")
    unused_columns: tuple[str, ...] = ()
    faults: tuple[Note, ...] = ()  # those of the notes that come from quality control
    projection: Projection | None = None  # if a climate model made these days
    position: Position | None = None  # as the files give it

    @property
    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.days.index)

    @property
    def first_year(self) -> int:
        return self.dates[0].year

    @property
    def last_year(self) -> int:
        return self.dates[-1].year

    @property
    def co2_ppm(self) -> float:
        return self.co2_ppm_over(self.first_year, self.last_year)

    @property
    def warming_level_c(self) -> float | None:
        return self.warming_level_over(self.first_year, self.last_year)

    @cached_property
    def _warming_by_year(self) -> dict[float, float] | None:
        return self.projection.warming_by_year(self.days) if self.projection else None

    def warming_level_over(self, first_year: int, last_year: int) -> float | None:
        """France's warming over projected years [°C]; None where the calendar has to tell it."""
        if not self._warming_by_year or first_year + last_year <= 1991 + 2020:
            return None
        return round(at_middle_of(first_year, last_year, self._warming_by_year), 2)

    def co2_ppm_over(self, first_year: int, last_year: int) -> float:
        """That of the calendar, or for projected years that of their warming."""
        level_c = self.warming_level_over(first_year, last_year)
        return (
            co2_ppm_at(level_c) if level_c else round(at_middle_of(first_year, last_year, CO2_PPM))
        )

    def notes_on_co2(self, first_year: int, last_year: int) -> list[Note]:
        if level_c := self.warming_level_over(first_year, last_year):
            return [co2_note(level_c)]
        if not self.projection or first_year + last_year <= 2 * LAST_OBSERVED_YEAR:
            return []
        unknown = Note(
            "The warming of this projection is not known, so its CO₂ is only a guess from its "
            "years: {ppm} ppm. Give the model's past with it, or set co2_ppm in a fitted climate."
        )
        return [unknown.format(ppm=self.co2_ppm_over(first_year, last_year))]

    def until(self, last_day: date) -> "Record":
        """The record as it stood on that day. Notes are dropped, as they may tell of later days."""
        days = self.days[self.dates <= pd.Timestamp(last_day)]
        if days.empty:
            raise WeatherError(
                "{source} starts on {first}, after {last_day}. Check the date, or add the earlier "
                "weather."
            ).format(source=self.source, first=self.dates[0].date(), last_day=last_day)
        return replace(self, days=days, notes=(), faults=())

    def require(self, *columns: str) -> None:
        if absent := [column for column in columns if self.days[column].isna().all()]:
            remedy = Note("Add the column, or the file that holds it.")
            if self.unused_columns:
                remedy = Note(
                    "Columns not used: {columns}. Say what a column holds, as 'NAME={variable}', "
                    "or add the file that has it."
                ).format(columns=self.unused_columns, variable=absent[0])
            raise WeatherError(
                "{source} has no {absent}. Simulating wheat needs daily tmin, tmax and rain. "
                "{remedy}",
                code="column" if self.unused_columns else "",
                source=self.source,
                absent=joined(Note(" and no "), map(LABELS.get, absent)),
                remedy=remedy,
            )

    def require_latitude_deg(self) -> float:
        if self.latitude_deg is None:
            raise WeatherError(
                "{source} does not give its position: the latitude is needed, as 48.5.",
                code="latitude",
            ).format(source=self.source)
        return self.latitude_deg

    def check_years(self, years: tuple[int, int]) -> None:
        first, last = self.first_year, self.last_year
        if not first <= years[0] <= years[1] <= last:
            raise WeatherError(
                "The years {start}–{end} were asked for, but {source} covers {first}–{last}. "
                "Choose years within that range, the earlier one first."
            ).format(start=years[0], end=years[1], source=self.source, first=first, last=last)
