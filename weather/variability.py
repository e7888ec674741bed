"""Measures of persistence and of year-to-year spread, taken alike on real and generated years.

Years are arrays of [variable, day, year], NaN where missing.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from weather.climate import PERIOD_OF_MONTH, RAIN, WET_DAY_MM
from weather.year import MONTH_OF_DAY, YEAR_DAYS, Floats

MIN_COVERAGE = 0.9  # a year counts if it has this share of the days that most years have
_PERIOD_OF_DAY = PERIOD_OF_MONTH[MONTH_OF_DAY]
IN_PERIOD = (np.arange(4)[:, None] == _PERIOD_OF_DAY).astype(np.float32)  # [period, day]
WHOLE_YEAR = np.ones((1, YEAR_DAYS), np.float32)


def as_variables(years: Floats) -> Floats:
    """The generator's four variables, from tmin, tmax, rain and radiation."""
    tmin_c, tmax_c, rain_mm, radiation_mj_m2 = years
    return np.array([(tmin_c + tmax_c) / 2, rain_mm, radiation_mj_m2, tmax_c - tmin_c])


def with_gaps_of(real: Floats, generated: Floats) -> Floats:
    """Blank generated years as the real ones are, so that gaps bias both alike."""
    gaps = np.where(np.isnan(real), np.nan, 0).astype(generated.dtype)
    return np.asarray(generated + gaps[..., np.arange(generated.shape[-1]) % real.shape[-1]])


def _covered(days: Floats) -> NDArray[np.bool_]:
    return np.asarray((days > 0) & (days >= MIN_COVERAGE * np.median(days, axis=-1, keepdims=True)))


def window_means(values: Floats, windows: Floats) -> Floats:
    """[..., window, year] means over the days that exist; NaN where too few do."""
    present = ~np.isnan(values)
    # Not by matrix product: on arrays this small, its threads cost more than they save.
    days, sums = (
        np.einsum("wd,...dy->...wy", windows, term)
        for term in (present.astype(windows.dtype), np.where(present, values, 0))
    )
    return np.asarray(sums / np.where(_covered(days), days, np.nan))


def spread(yearly: Floats, detrend: bool = False) -> float:
    """SD of the years that have a value, around their mean or their linear trend."""
    year = np.flatnonzero(~np.isnan(yearly))
    if year.size < 3:
        return np.nan
    fitted = np.polyval(np.polyfit(year, yearly[year], int(detrend)), year)
    return float(np.std(yearly[year] - fitted, ddof=1 + detrend))


def is_wet(rain_mm: Floats) -> NDArray[np.bool_]:
    return np.asarray(rain_mm >= WET_DAY_MM - 1e-4)


def longest_runs(condition: NDArray[np.bool_]) -> Floats:
    """Each year's longest run of days that meet a condition."""
    day = np.arange(1, len(condition) + 1, dtype=np.int16)[:, None]
    return np.asarray((day - np.maximum.accumulate(day * ~condition)).max(axis=0), dtype=float)


def longest_dry_spells(rain_mm: Floats) -> Floats:
    """Each year's longest dry spell; NaN where the year has too few days."""
    spells = longest_runs(~is_wet(rain_mm) & ~np.isnan(rain_mm))
    return np.where(_covered(np.sum(~np.isnan(rain_mm), axis=0)), spells, np.nan)


def _lagged_products(anomalies: Floats, lag: int) -> Floats:
    """[variable, day]: the mean over years of each day's anomaly times that `lag` days later."""
    products = np.einsum("vdy,vdy->vd", anomalies[:, : YEAR_DAYS - lag], anomalies[:, lag:])
    return np.pad(products, ((0, 0), (0, lag)), mode="edge")


@dataclass(frozen=True, eq=False)
class Variability:
    next_day_correlation: Floats  # [variable, period]; for rain, of being wet
    later_correlation: Floats  # [variable], the mean of lags of 3 and 6 days
    period_sd: Floats  # [variable, period], between years
    annual_rain_sd: float
    longest_dry_spell_days: float


def measure(years: Floats, means: Floats, wet_fraction: Floats, trends: Floats) -> Variability:
    """The variability of years, less their cycle: `means` [variable, day], `wet_fraction` [day].

    `trends` [variable, year] is the warming to take out; a variable that has one also loses each
    period's own trend.
    """
    anomalies = years - means[..., None].astype(years.dtype)
    period_means = window_means(anomalies, IN_PERIOD)
    period_sd = [
        [spread(yearly, detrend=bool(trend.any())) for yearly in by_period]
        for by_period, trend in zip(period_means, trends, strict=True)
    ]
    annual_rain_sd = spread(window_means(anomalies[RAIN], WHOLE_YEAR)[0])

    anomalies -= trends[:, None]
    anomalies[RAIN] = is_wet(years[RAIN]) - wet_fraction[:, None].astype(years.dtype)
    anomalies[np.isnan(years)] = 0
    same_day, next_day, *later = (_lagged_products(anomalies, lag) for lag in (0, 1, 3, 6))
    dry_spells = longest_dry_spells(years[RAIN])
    return Variability(
        next_day_correlation=next_day @ IN_PERIOD.T / (same_day @ IN_PERIOD.T + 1e-9),
        later_correlation=np.mean(later, axis=0).sum(axis=1) / (same_day.sum(axis=1) + 1e-9),
        period_sd=np.array(period_sd),
        annual_rain_sd=annual_rain_sd,
        longest_dry_spell_days=float(np.nanmean(dry_spells)),
    )
