"""Apply a scenario to days of weather, generated or real.

No random number is drawn, so each day under a scenario stays paired with the same day of today.
Weather is an array of [(tmin, tmax, rain, radiation), day, season].
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from weather.climate import WET_DAY_MM
from weather.scenario import RAINY_DAY_MM, Scenario
from weather.seasons import DAY_INDEX, Seasons
from weather.warming import Period
from weather.year import MONTH_OF_DAY, Floats, daily_curve, monthly_mean

# Gives the whole years, from 1 January, that tell what is usual. A missing day is NaN.
UsualYears = Callable[[], Floats]

_MM_PER_MJ_M2 = 1e-3  # small enough to order only the days of equal rain
_MOST_RAINY_SHARE = 0.98


def _wetness(weather: Floats) -> Floats:
    """What ranks days from the driest to the wettest: their rain, and then their dullness."""
    return np.asarray(weather[2] - _MM_PER_MJ_M2 * weather[3])


def _rain_mm(wetness: Floats, curve: Floats) -> Floats:
    """Rain by wetness: none below `wet`, drizzle up to `rainy`, and then a straight line."""
    wet, rainy, slope, scale = curve
    drizzle = np.minimum((wetness - wet) / (rainy - wet), 1)
    rain_mm = WET_DAY_MM + (RAINY_DAY_MM - WET_DAY_MM) * drizzle
    rain_mm += slope * np.maximum(wetness - rainy, 0)
    return np.asarray(np.where(wetness >= wet, scale * rain_mm, 0))


def _fit_rain_curve(days: Floats, rain_ratio: float, wet_days_ratio: float) -> Floats:
    """The curve of `_rain_mm` that gives both ratios on a month's usual [variable, day].

    The lightest rains are the first to go, and the dullest dry days the first to get rain.
    Where there is too little rain for so many rainy days, the total prevails.
    """
    days = days[:, ~np.isnan(days).any(axis=0)]
    wetness, total_mm = _wetness(days), days[2].sum() * rain_ratio
    shares = np.array([(days[2] >= least_mm).mean() for least_mm in (WET_DAY_MM, RAINY_DAY_MM)])
    shares = np.minimum(shares * wet_days_ratio, [1, _MOST_RAINY_SHARE])
    wet, rainy = np.quantile(wetness, 1 - shares)
    wet = min(wet, rainy - 1e-4)
    base_mm = _rain_mm(wetness, np.array([wet, rainy, 0, 1])).sum()
    if total_mm <= base_mm or not shares[1]:
        return np.array([wet, rainy, 0, total_mm / base_mm * bool(shares[1])])
    excess = max(np.maximum(wetness - rainy, 0).sum(), RAINY_DAY_MM)
    return np.array([wet, rainy, (total_mm - base_mm) / excess, 1])


def _redistributed_rain_mm(
    weather: Floats, month: NDArray[np.int64], usual: Floats, rain: Floats, wet_days: Floats
) -> Floats:
    curves = [
        _fit_rain_curve(usual[:, each == MONTH_OF_DAY].reshape(4, -1), rain[each], wet_days[each])
        for each in range(12)
    ]
    return _rain_mm(_wetness(weather), np.array(curves, np.float32).T[:, month, None])


def _reshape_temperatures(
    weather: Floats, day_index: NDArray[np.int64], usual: Floats, scenario: Scenario
) -> None:
    """Stretch each day's departure from the usual mean, and its range, so tmin stays the lower."""

    def by_day(monthly: Floats) -> Floats:
        return daily_curve(monthly)[day_index, None].astype(np.float32)

    tmin_c, tmax_c = monthly_mean(np.nanmean(usual[:2], axis=-1))
    stretch = np.maximum(by_day(scenario.ratios("temperature_sd_change_pct")), 0) - 1
    widening = np.maximum(by_day(scenario.range_change_c / np.maximum(tmax_c - tmin_c, 0.1)), -1)
    departure_c = (weather[0] + weather[1]) / 2 - by_day((tmin_c + tmax_c) / 2)
    half_range_c = (weather[1] - weather[0]) / 2
    weather[0] += stretch * departure_c - widening * half_range_c
    weather[1] += stretch * departure_c + widening * half_range_c
    np.maximum(weather[0], weather[1], out=weather[1])


def shift_weather(
    weather: NDArray[np.float32],
    day_index: NDArray[np.int64],
    climate: Period,
    scenario: Scenario,
    usual_years: UsualYears,
) -> None:
    """Apply a scenario, in place, to the weather of these days of the year."""
    warming_c, rain_ratio, radiation_ratio = scenario.monthly_changes(climate)
    month = MONTH_OF_DAY[day_index]
    reshapes = scenario.range_change_c.any() or any(scenario.temperature_sd_change_pct or ())
    redistributes = scenario.wet_days_change_pct is not None
    usual = usual_years() if reshapes or redistributes else weather
    if reshapes:
        _reshape_temperatures(weather, day_index, usual, scenario)
    weather[:2] += daily_curve(warming_c)[day_index, None].astype(np.float32)
    if redistributes:
        wet_days_ratio = scenario.ratios("wet_days_change_pct")
        weather[2] = _redistributed_rain_mm(weather, month, usual, rain_ratio, wet_days_ratio)
    else:
        weather[2] *= rain_ratio[month, None].astype(np.float32)
    weather[3] *= radiation_ratio[month, None].astype(np.float32)


def as_seasons(weather: NDArray[np.float32], latitude_deg: float, climate: Period) -> Seasons:
    tmin_c, tmax_c, rain_mm, radiation_mj_m2 = weather
    return Seasons(tmin_c, tmax_c, rain_mm, radiation_mj_m2, latitude_deg, climate.co2_ppm)


def shifted_seasons(
    today: Seasons, climate: Period, scenario: Scenario | None, usual_years: UsualYears
) -> Seasons:
    """The same seasons under a scenario. Those of `today` are left as they are."""
    if scenario is None:
        return today
    weather = np.array([today.tmin_c, today.tmax_c, today.rain_mm, today.radiation_mj_m2])
    shift_weather(weather, DAY_INDEX, climate, scenario, usual_years)
    return replace(
        as_seasons(weather, today.latitude_deg, climate),
        co2_ppm=scenario.co2_ppm or today.co2_ppm,
        warming_c=scenario.warming_c(climate),
    )
