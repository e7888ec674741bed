"""A daily record: what weather files hold, in XITEK's units, with nothing invented."""

from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note, joined
from weather.warming import CO2_PPM, at_middle_of

COLUMNS = ("tmin", "tmax", "rain", "radiation")
LABELS = {
    "tmin": Note("tmin"),
    "tmax": Note("tmax"),
    "rain": Note("rain"),
    "radiation": Note("radiation"),
    "sunshine": Note("sunshine"),
}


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
        return round(at_middle_of(self.first_year, self.last_year, CO2_PPM))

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
