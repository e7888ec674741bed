"""Each variable's distribution in each month, as a table from normal score to value."""

from functools import lru_cache

import numpy as np
from scipy import special

from weather.climate import WET_DAY_MM, Monthly
from weather.kernel import MAX_SCORE, SCORE_BINS, SHOWER_FACTOR_VARIANCE
from weather.year import (
    MONTH_DAYS,
    MONTH_OF_DAY,
    Floats,
    daily_curve,
    extraterrestrial_mj_m2,
    monthly_mean,
)

CLEAR_SKY_FRACTION = 0.78  # of extraterrestrial radiation, on the clearest days
_EDGES = np.linspace(-MAX_SCORE, MAX_SCORE, SCORE_BINS + 1)
SCORES = (_EDGES[:-1] + _EDGES[1:]) / 2
_PERCENTILES = special.ndtr(SCORES)
CHANCES = np.diff(special.ndtr(np.r_[-np.inf, _EDGES[1:-1], np.inf]))


def _column(monthly: tuple[float, ...]) -> Floats:
    return np.array(monthly)[:, None]


def _mean(table: Floats) -> Floats:
    return np.asarray(table @ CHANCES)[:, None]


def _temperature_anomalies_c(monthly: Monthly) -> Floats:
    """Anomalies from a shifted lognormal: winters have a cold tail, summers a hot one."""
    bent = SCORES * special.exprel(_column(monthly.temperature_skewness) / 3 * SCORES)
    bent -= _mean(bent)
    return np.asarray(bent * _column(monthly.temperature_sd_c) / np.sqrt(_mean(bent**2)))


def _rain_mm(monthly: Monthly) -> Floats:
    """Rain by score: none for the low ones, and a gamma beyond the wet-day threshold."""
    wet_fraction = _column(monthly.wet_day_fraction)
    rank_among_wet = 1 - (1 - _PERCENTILES) / wet_fraction
    wet = rank_among_wet > 0
    # The shower factor, drawn later, brings the rest of the variance.
    variance = (1 + _column(monthly.wet_day_rain_cv) ** 2) / (1 + SHOWER_FACTOR_VARIANCE) - 1
    shape = 1 / np.maximum(variance, 0.05)
    excess = special.gammaincinv(shape, np.where(wet, rank_among_wet, 0))
    mean_mm = _column(monthly.rain_mm) / MONTH_DAYS[:, None]
    mean_excess_mm = np.maximum(mean_mm - WET_DAY_MM * _mean(wet.astype(float)), 0)
    return np.asarray(WET_DAY_MM * wet + excess * mean_excess_mm / (_mean(excess) + 1e-30))


def _beta_ratios(cv: Floats, ceiling: Floats) -> Floats:
    """Ratios to the mean that follow a beta distribution between 0 and `ceiling`."""
    ceiling = np.maximum(ceiling, 1 + 1.5 * cv**2)  # a lower one leaves no room for this CV
    size = (ceiling - 1) / cv**2 - 1
    ratios = special.betaincinv(size / ceiling, size * (1 - 1 / ceiling), _PERCENTILES)
    return np.asarray(ratios / _mean(ratios))


def _clearness(monthly: Monthly, latitude_deg: float) -> Floats:
    return np.asarray(monthly.radiation_mj_m2 / monthly_mean(extraterrestrial_mj_m2(latitude_deg)))


def daily_means(monthly: Monthly, latitude_deg: float) -> Floats:
    """Mean temperature, rain, radiation and temperature range, as [variable, day of year]."""
    tmin_c, tmax_c = np.array(monthly.tmin_c), np.array(monthly.tmax_c)
    clearness = np.maximum(daily_curve(_clearness(monthly, latitude_deg)), 0)
    return np.array(
        [
            daily_curve((tmin_c + tmax_c) / 2),
            (monthly.rain_mm / MONTH_DAYS)[MONTH_OF_DAY],
            clearness * extraterrestrial_mj_m2(latitude_deg),
            np.maximum(daily_curve(tmax_c - tmin_c), 0.1),
        ]
    )


@lru_cache(maxsize=32)
def quantiles(monthly: Monthly, latitude_deg: float) -> Floats:
    """Quantiles [month, variable, score bin]: °C from the mean, or else ratios to the mean."""
    clearness = np.maximum(_clearness(monthly, latitude_deg), 0.01)[:, None]
    range_cv = _column(monthly.temperature_range_cv)
    mean_rain_mm = np.maximum(monthly.rain_mm / MONTH_DAYS, 1e-6)[:, None]
    tables = [
        _temperature_anomalies_c(monthly),
        _rain_mm(monthly) / mean_rain_mm,
        _beta_ratios(_column(monthly.radiation_cv), CLEAR_SKY_FRACTION / clearness),
        _beta_ratios(range_cv, 1 + 4 * range_cv),
    ]
    return np.stack(tables, axis=1)
