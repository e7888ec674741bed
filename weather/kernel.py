"""The generator's compiled loop, over days and then over a block of seasons.

Each variable follows a standard normal score. A score mixes today's shock with two fading
memories of past shocks; the four scores are correlated; a table turns each into weather.

Compiled functions use nothing from other files, because numba's cache watches this one only.
"""

import contextlib
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Float32 = NDArray[np.float32]

SHOCK_BITS = 12
SCORE_BINS = 1024
MAX_SCORE = 4.5


class Tables(NamedTuple):
    """A climate made ready for the loop. Variables are temperature, rain, radiation, range."""

    shocks: Float32  # [2**SHOCK_BITS] equally likely values of a standard normal
    weights: Float32  # [month, variable, (shock, spell memory, season memory)]
    retention: Float32  # [variable, (spell memory, season memory)]
    mixing: Float32  # [month, variable, variable], Cholesky factor of the correlations
    quantiles: Float32  # [month, variable, SCORE_BINS], departures from the day's mean
    means: Float32  # [day of year, variable]
    month_of_day: NDArray[np.int64]


@njit(error_model="numpy")
def _draw_shocks(draws: NDArray[np.uint16], shocks: Float32, out: Float32) -> None:
    for season in range(out.size):
        out[season] = shocks[np.uint16(draws[season] >> (16 - SHOCK_BITS))]


@njit(error_model="numpy")
def _remember(
    scores: Float32, spell: Float32, slow: Float32, weights: Float32, retention: Float32
) -> None:
    """Turn shocks into persistent scores, then let each memory, an AR(1), take in its shock."""
    shock_weight, spell_weight, slow_weight = weights[0], weights[1], weights[2]
    spell_kept, slow_kept = retention[0], retention[1]
    spell_gain = np.float32(np.sqrt(1 - spell_kept**2))
    slow_gain = np.float32(np.sqrt(1 - slow_kept**2))
    for season in range(scores.size):
        shock = scores[season]
        scores[season] = (
            shock_weight * shock + spell_weight * spell[season] + slow_weight * slow[season]
        )
        spell[season] = spell_kept * spell[season] + spell_gain * shock
        slow[season] = slow_kept * slow[season] + slow_gain * shock


@njit(error_model="numpy")
def _correlate_into_bins(scores: Float32, mixing: Float32, bins: NDArray[np.uint32]) -> None:
    """One variable's mix of the four independent scores, as its place in the quantile table."""
    a, b, c, d = mixing[0], mixing[1], mixing[2], mixing[3]
    bins_per_unit = np.float32(SCORE_BINS / (2 * MAX_SCORE))
    for season in range(bins.size):
        score = a * scores[0, season] + b * scores[1, season]
        score += c * scores[2, season] + d * scores[3, season]
        place = np.int32((score + np.float32(MAX_SCORE)) * bins_per_unit)
        bins[season] = min(max(place, np.int32(0)), np.int32(SCORE_BINS - 1))


@njit(error_model="numpy")
def _look_up_weather(
    bins: NDArray[np.uint32], quantiles: Float32, means: Float32, out: Float32, day: int
) -> None:
    """Temperature departs from its mean by a difference; the other three, by a ratio."""
    mean_c, mean_mm, mean_mj_m2 = means[0], means[1], means[2]
    mean_half_range_c = np.float32(0.5) * means[3]
    tmin_c, tmax_c, rain_mm, radiation_mj_m2 = out[0, day], out[1, day], out[2, day], out[3, day]
    for season in range(bins.shape[1]):
        temperature_c = mean_c + quantiles[0, bins[0, season]]
        half_range_c = mean_half_range_c * quantiles[3, bins[3, season]]
        tmin_c[season] = temperature_c - half_range_c
        tmax_c[season] = temperature_c + half_range_c
        rain_mm[season] = mean_mm * quantiles[1, bins[1, season]]
        radiation_mj_m2[season] = mean_mj_m2 * quantiles[2, bins[2, season]]


@njit(error_model="numpy")
def generate(
    tables: Tables,
    day_index: NDArray[np.int64],
    draws: NDArray[np.uint16],
    memories: Float32,
    out: Float32,
) -> None:
    """Fill `out` [(tmin, tmax, rain, radiation), day, season].

    `draws` [day, variable, season] are uniform; `memories` [2, variable, season] are updated.
    """
    seasons = draws.shape[2]
    scores = np.empty((4, seasons), np.float32)
    bins = np.empty((4, seasons), np.uint32)
    for day in range(day_index.size):
        month = tables.month_of_day[day_index[day]]
        for v in range(4):
            _draw_shocks(draws[day, v], tables.shocks, scores[v])
            weights = tables.weights[month, v]
            _remember(scores[v], memories[0, v], memories[1, v], weights, tables.retention[v])
        for v in range(4):
            _correlate_into_bins(scores, tables.mixing[month, v], bins[v])
        _look_up_weather(bins, tables.quantiles[month], tables.means[day_index[day]], out, day)


# Where no folder is writable numba refuses to cache, and each start compiles instead.
with contextlib.suppress(RuntimeError):
    if hasattr(generate, "enable_caching"):
        generate.enable_caching()
