"""The generator's compiled loop, over days and then over a block of seasons.

Each day draws four correlated shocks. A variable's standard normal score mixes its shock with two
fading memories of its past shocks, and a table turns the score into weather.

Compiled functions use nothing from other files, because numba's cache watches this one only.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from weather.caching import enable_caching

Float32 = NDArray[np.float32]

DRAWS_A_DAY = 5  # a shock for each variable, and the shower factor
SHOWER_FACTOR_VARIANCE = 0.8  # of 3u², for u uniform
SHOCK_BITS = 12
SCORE_BINS = 1024
MAX_SCORE = 4.5


class Tables(NamedTuple):
    """A climate made ready for the loop. Variables are temperature, rain, radiation, range."""

    normals: Float32  # [2**SHOCK_BITS] equally likely values of a standard normal
    weights: Float32  # [month, variable, (shock, spell memory, season memory)]
    retention: Float32  # [variable, (spell memory, season memory)]
    mixing: Float32  # [month, variable, variable], Cholesky factor of the shocks' correlations
    quantiles: Float32  # [month, variable, SCORE_BINS], departures from the day's mean
    means: Float32  # [day of year, variable]
    month_of_day: NDArray[np.int64]
    wet_day_mm: np.float32


@njit(error_model="numpy")
def _draw_normals(draws: NDArray[np.uint16], normals: Float32, out: Float32) -> None:
    for season in range(out.size):
        out[season] = normals[np.uint16(draws[season] >> (16 - SHOCK_BITS))]


@njit(error_model="numpy")
def _correlate(normals: Float32, mixing: Float32, shocks: Float32) -> None:
    a, b, c, d = mixing[0], mixing[1], mixing[2], mixing[3]
    for s in range(shocks.size):
        shocks[s] = a * normals[0, s] + b * normals[1, s] + c * normals[2, s] + d * normals[3, s]


@njit(error_model="numpy")
def _score(
    shocks: Float32, spell: Float32, slow: Float32, weights: Float32, bins: NDArray[np.uint32]
) -> None:
    """Weigh the shock and the memories, and find the score's place in the quantile table."""
    shock_weight, spell_weight, slow_weight = weights[0], weights[1], weights[2]
    bins_per_unit = np.float32(SCORE_BINS / (2 * MAX_SCORE))
    for s in range(bins.size):
        score = shock_weight * shocks[s] + spell_weight * spell[s] + slow_weight * slow[s]
        place = np.int32((score + np.float32(MAX_SCORE)) * bins_per_unit)
        bins[s] = min(max(place, np.int32(0)), np.int32(SCORE_BINS - 1))


@njit(error_model="numpy")
def _remember(shocks: Float32, retention: np.float32, memory: Float32) -> None:
    """Add the day's shocks to a memory, which is an AR(1) of unit variance."""
    gain = np.float32(np.sqrt(1 - retention**2))
    for season in range(memory.size):
        memory[season] = retention * memory[season] + gain * shocks[season]


@njit(error_model="numpy")
def _look_up_weather(
    bins: NDArray[np.uint32], quantiles: Float32, means: Float32, out: Float32, day: int, first: int
) -> None:
    """Turn scores into weather: a difference from the mean for temperature, else a ratio."""
    mean_c, mean_mm, mean_mj_m2 = means[0], means[1], means[2]
    mean_half_range_c = np.float32(0.5) * means[3]
    tmin_c, tmax_c = out[0, day, first:], out[1, day, first:]
    rain_mm, radiation_mj_m2 = out[2, day, first:], out[3, day, first:]
    for season in range(bins.shape[1]):
        temperature_c = mean_c + quantiles[0, bins[0, season]]
        half_range_c = mean_half_range_c * quantiles[3, bins[3, season]]
        tmin_c[season] = temperature_c - half_range_c
        tmax_c[season] = temperature_c + half_range_c
        rain_mm[season] = mean_mm * quantiles[1, bins[1, season]]
        radiation_mj_m2[season] = mean_mj_m2 * quantiles[2, bins[2, season]]


@njit(error_model="numpy")
def _scatter_showers(draws: NDArray[np.uint16], wet_day_mm: np.float32, rain_mm: Float32) -> None:
    """Scale each rain by a random factor of mean 1: amounts persist less than wet spells."""
    for season in range(rain_mm.size):
        uniform = np.float32(draws[season]) * np.float32(2.0**-16)
        trace_mm = min(rain_mm[season], wet_day_mm)
        factor = np.float32(3) * uniform * uniform
        rain_mm[season] = trace_mm + (rain_mm[season] - trace_mm) * factor


@njit(error_model="numpy", nogil=True)
def generate(
    tables: Tables,
    day_index: NDArray[np.int64],
    draws: NDArray[np.uint16],
    skipped: int,
    memories: Float32,
    out: Float32,
    first: int,
) -> None:
    """Fill `out` [(tmin, tmax, rain, radiation), day, season] from the season `first`.

    `memories` [2, variable, season] tell how many seasons, and are updated. `draws`
    [day, DRAWS_A_DAY, season] are uniform; their first `skipped` seasons are not used.
    """
    seasons = memories.shape[2]
    normals = np.empty((4, seasons), np.float32)
    shocks = np.empty(seasons, np.float32)
    bins = np.empty((4, seasons), np.uint32)
    for day in range(day_index.size):
        month = tables.month_of_day[day_index[day]]
        for v in range(4):
            _draw_normals(draws[day, v, skipped:], tables.normals, normals[v])
        for v in range(4):
            spell, slow = memories[0, v], memories[1, v]
            _correlate(normals, tables.mixing[month, v], shocks)
            _score(shocks, spell, slow, tables.weights[month, v], bins[v])
            _remember(shocks, tables.retention[v, 0], spell)
            _remember(shocks, tables.retention[v, 1], slow)
        _look_up_weather(
            bins, tables.quantiles[month], tables.means[day_index[day]], out, day, first
        )
        _scatter_showers(
            draws[day, 4, skipped:], tables.wet_day_mm, out[2, day, first : first + seasons]
        )


enable_caching(generate)
