"""A daily record: what weather files hold, in XITEK's units, with nothing invented."""

from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note
from weather.warming import CO2_PPM, at_middle_of

COLUMNS = ("tmin", "tmax", "rain", "radiation")
FRENCH = {
    "tmin": "tmin",
    "tmax": "tmax",
    "rain": "pluie",
    "radiation": "rayonnement",
    "sunshine": "insolation",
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
    source: str = "the weather record"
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
                f"{self.source} starts on {self.dates[0].date()}, after {last_day}. "
                "Check the date, or add the earlier weather."
            )
        return replace(self, days=days, notes=(), faults=())

    def require(self, *columns: str) -> None:
        if absent := [column for column in columns if self.days[column].isna().all()]:
            remedy = "Add the column, or the file that holds it."
            if self.unused_columns:
                remedy = (
                    f"Columns not used: {', '.join(self.unused_columns)}. Say what a column "
                    f"holds, as 'NAME={absent[0]}', or add the file that has it."
                )
            raise WeatherError(
                f"{self.source} has no {' and no '.join(absent)}. Simulating wheat needs daily "
                f"tmin, tmax and rain. {remedy}"
            )

    def require_latitude_deg(self) -> float:
        if self.latitude_deg is None:
            raise WeatherError(
                f"{self.source} does not give its position: the latitude is needed, as 48.5."
            )
        return self.latitude_deg

    def check_years(self, years: tuple[int, int]) -> None:
        first, last = self.first_year, self.last_year
        if not first <= years[0] <= years[1] <= last:
            raise WeatherError(
                f"The years {years[0]}–{years[1]} were asked for, but {self.source} covers "
                f"{first}–{last}. Choose years within that range, the earlier one first."
            )


def record_csv(record: Record) -> str:
    """A tidy CSV that reads back as the same days."""
    return record.days.to_csv(date_format="%Y-%m-%d", lineterminator="\n")
