"""Compare a climate's generated years with real ones, allowing for how few the real ones are."""

from dataclasses import dataclass

import numpy as np

from weather.climate import Climate
from weather.errors import WeatherError
from weather.generator import generate_years
from weather.quality import quality_control
from weather.real_years import count_whole_years, real_years
from weather.record import Record
from weather.variability import (
    WHOLE_YEAR,
    longest_dry_spells,
    longest_runs,
    spread,
    window_means,
    with_gaps_of,
)
from weather.year import MONTH_OF_DAY, YEAR_DAYS, Floats

MIN_YEARS = 3
GENERATED_YEARS = 6000
HOT_DAY_C = 25

# The yearly quantity, what is taken of it, and whether a fit on these years aims at that.
STATISTICS = (
    ("annual rain (mm)", "mean", True),
    ("annual rain (mm)", "SD", True),
    ("longest dry spell (days)", "mean", True),
    ("radiation (MJ/m²/day)", "mean", True),
    ("temperature (°C)", "mean", True),
    ("January–February temperature (°C)", "detrended SD", True),
    ("March–June temperature (°C)", "detrended SD", True),
    ("March–June radiation (MJ/m²/day)", "SD", True),
    ("January–March rain (mm)", "SD", False),
    ("April–June rain (mm)", "SD", False),
    ("wettest day (mm)", "mean", False),
    ("frost days", "mean", False),
    ("days of 25 °C or more", "mean", False),
    ("longest spell of 25 °C or more (days)", "mean", False),
)


@dataclass(frozen=True, eq=False)
class ClimateComparison:
    """Real and generated years as [(tmin, tmax, rain, radiation), day, year], with like gaps."""

    years: tuple[int, int]
    real: Floats
    generated: Floats


def _mean(values: Floats, first_month: int = 1, last_month: int = 12) -> Floats:
    """Each year's mean over some months, as its anomaly: a gap in winter makes no warm year."""
    window = WHOLE_YEAR * np.isin(MONTH_OF_DAY + 1, range(first_month, last_month + 1))
    counts = np.maximum(np.sum(~np.isnan(values), axis=1, keepdims=True), 1)
    cycle = (np.nansum(values, axis=1, keepdims=True) / counts).astype(values.dtype)
    means = window_means(values - cycle, window) + window_means(cycle, window)
    return np.asarray(means[0], dtype=float)


def yearly_quantities(years: Floats) -> dict[str, Floats]:
    """One value a year of each quantity; NaN where the year has too many gaps."""
    tmin_c, tmax_c, rain_mm, radiation = years
    temperature_c = (tmin_c + tmax_c) / 2
    frost = np.where(np.isnan(tmin_c), np.nan, tmin_c <= 0)
    hot = np.where(np.isnan(tmax_c), np.nan, tmax_c >= HOT_DAY_C)
    wettest_mm = np.where(np.isnan(_mean(rain_mm)), np.nan, np.fmax.reduce(rain_mm))
    hot_spell_days = np.where(np.isnan(_mean(hot)), np.nan, longest_runs(hot == 1))
    return {
        "annual rain (mm)": YEAR_DAYS * _mean(rain_mm),
        "longest dry spell (days)": longest_dry_spells(rain_mm),
        "radiation (MJ/m²/day)": _mean(radiation),
        "temperature (°C)": _mean(temperature_c),
        "January–February temperature (°C)": _mean(temperature_c, 1, 2),
        "March–June temperature (°C)": _mean(temperature_c, 3, 6),
        "March–June radiation (MJ/m²/day)": _mean(radiation, 3, 6),
        "January–March rain (mm)": 90 * _mean(rain_mm, 1, 3),
        "April–June rain (mm)": 91 * _mean(rain_mm, 4, 6),
        "wettest day (mm)": wettest_mm,
        "frost days": YEAR_DAYS * _mean(frost),
        "days of 25 °C or more": YEAR_DAYS * _mean(hot),
        "longest spell of 25 °C or more (days)": hot_spell_days,
    }


def compare_quantity(
    real: Floats, generated: Floats, quantity: str, statistic: str, fitted: bool
) -> dict[str, object]:
    """A row of the comparison.

    Nineteen generated records in twenty, as long as the real one, fall from `low` to `high`.
    """

    def taken(values: Floats) -> float:
        if statistic == "mean":
            return float(np.nanmean(values))
        return spread(values, detrend=statistic == "detrended SD")

    records = generated[: generated.size - generated.size % real.size].reshape(-1, real.size)
    low, high = np.quantile([taken(record) for record in records], [0.025, 0.975])
    observed, simulated = taken(real), taken(generated)
    return {
        "quantity": quantity,
        "statistic": statistic,
        "observed": observed,
        "generated": simulated,
        "ratio": simulated / observed if observed else np.nan,
        "low": low,
        "high": high,
        "within_sampling_error": bool(low <= observed <= high),
        "fitted": fitted,
    }


def compare(
    climate: Climate, record: Record, seed: int, years: tuple[int, int] | None = None
) -> ClimateComparison:
    """A climate against a record, over `years`, else its own, or all of them if few are shared."""
    record = quality_control(record, record.latitude_deg or climate.latitude_deg)
    if years:
        record.check_years(years)
    else:
        years = max(climate.first_year, record.first_year), min(climate.last_year, record.last_year)
        if years[1] - years[0] < MIN_YEARS:
            years = record.first_year, record.last_year
    real, _ = real_years(record, climate.latitude_deg, years)
    if count_whole_years(real) < MIN_YEARS:
        raise WeatherError(
            "{source} has fewer than {least} whole years in {first}–{last}, too few to compare "
            "with a climate. Add the files of other years."
        ).format(source=record.source, least=MIN_YEARS, first=years[0], last=years[1])
    count = real.shape[-1]
    generated = generate_years(climate, count * max(GENERATED_YEARS // count, 20), seed)
    return ClimateComparison(years, real, with_gaps_of(real, generated))
