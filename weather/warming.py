"""How warm France is, and how much CO₂ the air holds, over a period of years."""

from typing import Protocol

import numpy as np

from weather.notes import Note

# Year: °C above pre-industrial times. The middles of 1976–2005 and 1991–2020, then the horizons
# of the TRACC, France's reference trajectory. Zero in 1900 and straight lines are assumed.
WARMING_C = {1900: 0.0, 1990.5: 0.7, 2005.5: 1.3, 2030: 2.0, 2050: 2.7, 2100: 4.0}

# Year: ppm. Mauna Loa means for the same two periods and for 2024; the others are assumed.
CO2_PPM = {
    1900: 296.0,
    1960: 317.0,
    1975: 331.0,
    1990.5: 355.0,
    2005.5: 382.0,
    2024: 425.0,
    2030: 440.0,
    2050: 500.0,
    2100: 650.0,
}


class Period(Protocol):
    """The years that a climate or a record stands for, and their CO₂."""

    @property
    def first_year(self) -> int: ...
    @property
    def last_year(self) -> int: ...
    @property
    def co2_ppm(self) -> float: ...
    @property
    def warming_level_c(self) -> float | None:
        """That of a projection, whose years do not tell it."""


def at_middle_of(first_year: int, last_year: int, by_year: dict[float, float]) -> float:
    return float(np.interp((first_year + last_year) / 2, list(by_year), list(by_year.values())))


def warming_level_of(period: Period) -> float:
    """How far above pre-industrial times France is over the period [°C]."""
    return period.warming_level_c or at_middle_of(period.first_year, period.last_year, WARMING_C)


def co2_ppm_at(level_c: float) -> float:
    """The CO₂ with which the TRACC reaches a level of warming. Past +4 °C, its last slope holds."""
    year = np.interp(level_c, list(WARMING_C.values()), list(WARMING_C))
    ppm_per_c = (CO2_PPM[2100] - CO2_PPM[2050]) / (WARMING_C[2100] - WARMING_C[2050])
    beyond_ppm = ppm_per_c * max(level_c - WARMING_C[2100], 0)
    return round(float(np.interp(year, list(CO2_PPM), list(CO2_PPM.values()))) + beyond_ppm)


def co2_note(level_c: float) -> Note:
    return Note(
        "CO₂ is assumed from the warming, and not from the years: {ppm} ppm, for France at "
        "{level_c:+.1f} °C."
    ).format(ppm=co2_ppm_at(level_c), level_c=level_c)
