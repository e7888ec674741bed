"""The 365-day year on which climates are fitted, and the sun's course over it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.floating[Any]]

YEAR_DAYS = 365
MONTH_DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
MONTH_STARTS = np.cumsum(MONTH_DAYS) - MONTH_DAYS
MONTH_OF_DAY = np.repeat(np.arange(12), MONTH_DAYS)
MAX_LATITUDE_DEG = 66.0  # the sun rises every day
SOLAR_CONSTANT_MJ_M2_DAY = 0.0820 * 24 * 60


def is_leap_day(dates: "pd.DatetimeIndex") -> NDArray[np.bool_]:
    return np.asarray((dates.month == 2) & (dates.day == 29))


def day_index(dates: "pd.DatetimeIndex") -> NDArray[np.int64]:
    """Days since 1 January in a 365-day year; 29 February counts as the 28th."""
    after_leap_day = dates.is_leap_year & (dates.day_of_year >= 60)
    return np.asarray(dates.day_of_year - 1 - after_leap_day, dtype=np.int64)


def monthly_mean(daily: Floats) -> Floats:
    """Means by month of an array whose last axis is the year's days."""
    return np.asarray(np.add.reduceat(daily, MONTH_STARTS, axis=-1) / MONTH_DAYS)


def _between_mid_months() -> Floats:
    middles = MONTH_STARTS + (MONTH_DAYS - 1) / 2
    days = np.arange(YEAR_DAYS)
    lines = np.array([np.interp(days, middles, knot, period=YEAR_DAYS) for knot in np.eye(12)])
    return np.linalg.solve(monthly_mean(lines), lines)


_MONTHS_TO_DAYS = _between_mid_months()


def daily_curve(monthly: ArrayLike) -> Floats:
    """A broken line through the year that keeps each monthly mean exactly."""
    return np.asarray(np.asarray(monthly, dtype=float) @ _MONTHS_TO_DAYS)


def _sun_angles_rad(latitude_deg: float) -> tuple[Floats, Floats, Floats]:
    """The Earth's place on its orbit, the declination and the sunset hour angle, for each day."""
    orbit = 2 * np.pi * np.arange(1, YEAR_DAYS + 1) / YEAR_DAYS
    declination = 0.409 * np.sin(orbit - 1.39)  # FAO-56 eq. 24
    cos_sunset = -np.tan(np.radians(latitude_deg)) * np.tan(declination)  # eq. 25
    return orbit, declination, np.arccos(np.clip(cos_sunset, -1, 1))


def day_length_h(latitude_deg: float) -> Floats:
    """Hours from sunrise to sunset on each day of the year (FAO-56 eq. 34)."""
    return 24 / np.pi * _sun_angles_rad(latitude_deg)[2]


def extraterrestrial_mj_m2(latitude_deg: float) -> Floats:
    """Radiation at the top of the atmosphere on each day of the year (FAO-56 eq. 21)."""
    orbit, declination, sunset = _sun_angles_rad(latitude_deg)
    latitude = np.radians(latitude_deg)
    nearness = 1 + 0.033 * np.cos(orbit)  # eq. 23
    height = sunset * np.sin(latitude) * np.sin(declination)
    height += np.cos(latitude) * np.cos(declination) * np.sin(sunset)
    return np.asarray(SOLAR_CONSTANT_MJ_M2_DAY / np.pi * nearness * height)
