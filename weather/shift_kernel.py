"""The compiled loops of a scenario, which change [(tmin, tmax, rain, radiation), day, season].

Compiled functions use nothing from other files, because numba's cache watches this one only.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from weather.caching import enable_caching

# Wetness is rain less so much radiation: little enough to rank only the days of equal rain.
MM_PER_MJ_M2 = np.float32(1e-3)


@njit(error_model="numpy", nogil=True)
def redistribute_rain(weather: NDArray[np.float32], curves: NDArray[np.float32]) -> None:
    """Give each day the rain of its wetness, along that day's broken line.

    There is none below the wetness `wet`. So the lightest rains are the first to go, and the
    dullest dry days are the first to get rain.
    """
    for day in range(weather.shape[1]):
        wet, rainy, wet_mm, rainy_mm, slope = curves[day]
        drizzle_slope = (rainy_mm - wet_mm) / (rainy - wet)
        rain_mm, radiation_mj_m2 = weather[2, day], weather[3, day]
        for season in range(rain_mm.size):
            wetness = rain_mm[season] - MM_PER_MJ_M2 * radiation_mj_m2[season]
            amount_mm = rainy_mm + (wetness - rainy) * (drizzle_slope if wetness < rainy else slope)
            rain_mm[season] = amount_mm if wetness >= wet else np.float32(0)


@njit(error_model="numpy", nogil=True)
def reshape_temperatures(weather: NDArray[np.float32], shapes: NDArray[np.float32]) -> None:
    """Stretch each day's departure from the usual mean, and its range: tmin stays the lower."""
    half = np.float32(0.5)
    for day in range(weather.shape[1]):
        usual_c, sd_ratio, range_ratio = shapes[day]
        tmin_c, tmax_c = weather[0, day], weather[1, day]
        for season in range(tmin_c.size):
            mean_c = usual_c + sd_ratio * (half * (tmin_c[season] + tmax_c[season]) - usual_c)
            half_range_c = range_ratio * half * (tmax_c[season] - tmin_c[season])
            tmin_c[season], tmax_c[season] = mean_c - half_range_c, mean_c + half_range_c


enable_caching(redistribute_rain, reshape_temperatures)
