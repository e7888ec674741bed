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
from weather.shift_kernel import MM_PER_MJ_M2, redistribute_rain, reshape_temperatures
from weather.warming import Period
from weather.year import MONTH_OF_DAY, MONTH_STARTS, Floats, daily_curve, monthly_mean

# Gives the whole years, from 1 January, that tell what is usual.
UsualYears = Callable[[], Floats]

_MOST_RAINY_SHARE = 0.98


def _rain_curve(days: Floats, rain_ratio: float, wet_days_ratio: float) -> tuple[float, ...]:
    """The curve of `redistribute_rain` that gives both ratios on a month's [variable, day].

    Where there is too little rain for so many rainy days, the total prevails.
    """
    days = np.array(days[:, None], np.float32, order="C")
    wetness, total_mm = (
        days[2] - MM_PER_MJ_M2 * days[3],
        days[2].sum() * rain_ratio * (wet_days_ratio > 0),
    )
    shares = np.array([(days[2] >= least_mm).mean() for least_mm in (WET_DAY_MM, RAINY_DAY_MM)])
    shares = np.minimum(shares * wet_days_ratio, [1, _MOST_RAINY_SHARE])
    wet, rainy = np.quantile(wetness, 1 - shares)
    wet = min(wet, rainy - 1e-4)
    redistribute_rain(days, np.array([(wet, rainy, WET_DAY_MM, RAINY_DAY_MM, 0)], np.float32))
    base_mm, excess = days[2].sum(), np.maximum(wetness - rainy, 0).sum()
    if total_mm <= base_mm or not excess:
        scale = total_mm / base_mm
        return wet, rainy, scale * WET_DAY_MM, scale * RAINY_DAY_MM, 0
    return wet, rainy, WET_DAY_MM, RAINY_DAY_MM, (total_mm - base_mm) / excess


def _temperature_shapes(usual: Floats, scenario: Scenario) -> Floats:
    """What `reshape_temperatures` takes, for each day of the year."""
    tmin_c, tmax_c = monthly_mean(usual[:2].mean(axis=-1))
    sd_ratio = scenario.ratios("temperature_sd_change_pct")
    range_ratio = 1 + scenario.range_change_c / np.maximum(tmax_c - tmin_c, 0.1)
    ratios = np.maximum(daily_curve([sd_ratio, range_ratio]), 0)
    return np.column_stack([daily_curve((tmin_c + tmax_c) / 2), *ratios]).astype(np.float32)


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
        reshape_temperatures(weather, _temperature_shapes(usual, scenario)[day_index])
    weather[:2] += daily_curve(warming_c)[day_index, None].astype(np.float32)
    if redistributes:
        months = (days.reshape(4, -1) for days in np.split(usual, MONTH_STARTS[1:], axis=1))
        curves = [*map(_rain_curve, months, rain_ratio, scenario.ratios("wet_days_change_pct"))]
        redistribute_rain(weather, np.array(curves, np.float32)[month])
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
