"""A daily record: what weather files hold, in XITEK's units, with nothing invented."""

from dataclasses import dataclass

import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note
from weather.warming import CO2_PPM, at_middle_of
from weather.year import MAX_LATITUDE_DEG

COLUMNS = ("tmin", "tmax", "rain", "radiation")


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

    def require(self, *columns: str) -> None:
        if absent := [column for column in columns if self.days[column].isna().all()]:
            raise WeatherError(
                f"{self.source} has no {' and no '.join(absent)}. Simulating wheat needs tmin, "
                "tmax and rain: add the column, or the file that holds it."
            )

    def require_latitude_deg(self) -> float:
        if self.latitude_deg is None:
            raise WeatherError(
                f"{self.source} does not give its latitude. Add --latitude, as 48.5."
            )
        if abs(self.latitude_deg) > MAX_LATITUDE_DEG:
            raise WeatherError(
                f"Latitude {self.latitude_deg:g}° is beyond the polar circle. Check --latitude."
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
