"""Draw weather from a climate."""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from weather import distributions, kernel
from weather.climate import PERIOD_OF_MONTH, Climate
from weather.errors import WeatherError
from weather.kernel import Float32
from weather.record import COLUMNS, Record
from weather.scenario import Scenario, co2_ppm, shift_weather
from weather.seasons import DAY_INDEX, Seasons
from weather.year import MONTH_OF_DAY, YEAR_DAYS, day_index

SEASON_MEMORY_DAYS = 45
SEASON_RETENTION = float(np.exp(-1 / SEASON_MEMORY_DAYS))
BLOCK = 256  # seasons drawn together; changing it changes every season
FIRST_GENERATED_YEAR = 2001
MAX_GENERATED_YEARS = 5000


def _memory_correlation(retention: Float32) -> Float32:
    """Between each variable's two memories, which are fed by the same shocks."""
    gains = np.sqrt(1 - retention**2)
    return np.asarray(gains.prod(axis=1) / (1 - retention.prod(axis=1)))


@lru_cache(maxsize=32)
def _tables(climate: Climate) -> kernel.Tables:
    memories = climate.persistence.memories()
    retention = np.array([(memory.spell_retention, SEASON_RETENTION) for memory in memories])
    spell = np.transpose([memory.spell_weight for memory in memories])[PERIOD_OF_MONTH]
    slow = np.transpose([memory.season_weight for memory in memories])[PERIOD_OF_MONTH]
    # Scores keep a unit variance, so persistence never alters a month's distribution.
    variance = 1 + spell**2 + slow**2 + 2 * spell * slow * _memory_correlation(retention)
    weights = np.stack([np.ones_like(spell), spell, slow], axis=-1) / np.sqrt(variance)[..., None]
    shocks = special.ndtri((np.arange(2**kernel.SHOCK_BITS) + 0.5) / 2**kernel.SHOCK_BITS)

    def single(table: NDArray[np.generic]) -> Float32:
        return np.ascontiguousarray(table, dtype=np.float32)

    return kernel.Tables(
        shocks=single(shocks / shocks.std()),
        weights=single(weights),
        retention=single(retention),
        mixing=single(np.linalg.cholesky(climate.correlations.matrices())),
        quantiles=single(distributions.quantiles(climate.monthly, climate.latitude_deg)),
        means=single(distributions.daily_means(climate.monthly, climate.latitude_deg).T),
        month_of_day=MONTH_OF_DAY.astype(np.int64),
    )


def _draw(climate: Climate, days: NDArray[np.int64], count: int, *key: int) -> Float32:
    """[(tmin, tmax, rain, radiation), day, count] independent runs over these days of the year."""
    if min(key) < 0:
        raise WeatherError(f"A seed cannot be negative, and {min(key)} is. Use 0 or more.")
    tables = _tables(climate)
    bits = np.random.SFC64(np.random.SeedSequence(key[0], spawn_key=key[1:]))
    # Memories start from their long-run distribution, so the first day is like any other.
    memories = np.random.Generator(bits).standard_normal((2, 4, count), dtype=np.float32)
    shared = _memory_correlation(tables.retention)[:, None]
    memories[1] = shared * memories[0] + np.sqrt(np.maximum(1 - shared**2, 0)) * memories[1]
    # One 64-bit draw gives a day its four shocks.
    draws = bits.random_raw(days.size * count).view(np.uint16).reshape(days.size, 4, count)
    weather = np.empty((4, days.size, count), np.float32)
    kernel.generate(tables, days.astype(np.int64), draws, memories, weather)
    return weather


def generate_seasons(
    climate: Climate,
    seed: int,
    stream: int,
    first: int,
    count: int,
    scenario: Scenario | None = None,
) -> Seasons:
    """Seasons `first` to `first + count` of a stream. Each depends only on (seed, stream, index).

    A scenario shifts these very seasons, so differences between scenarios are paired.
    """
    weather = np.empty((4, DAY_INDEX.size, count), np.float32)
    for start in range(first - first % BLOCK, first + count, BLOCK):
        block = _draw(climate, DAY_INDEX, BLOCK, seed, int(stream), start // BLOCK)
        low, high = max(start, first), min(start + BLOCK, first + count)
        weather[..., low - first : high - first] = block[..., low - start : high - start]
    shift_weather(weather, DAY_INDEX, climate, scenario)
    tmin_c, tmax_c, rain_mm, radiation = weather
    return Seasons(
        tmin_c, tmax_c, rain_mm, radiation, climate.latitude_deg, co2_ppm(climate, scenario)
    )


def generate_years(climate: Climate, count: int, seed: int) -> Float32:
    """[(tmin, tmax, rain, radiation), day, year]: independent calendar years of 365 days."""
    return _draw(climate, np.arange(YEAR_DAYS), count, seed)


def generate_record(
    climate: Climate, years: int, seed: int, scenario: Scenario | None = None
) -> Record:
    """One unbroken daily series. Its dates, from 2001 on, are labels: the climate has no trend."""
    if not 1 <= years <= MAX_GENERATED_YEARS:
        raise WeatherError(f"Ask for 1 to {MAX_GENERATED_YEARS:,} years, not {years:,}.")
    first, last = f"{FIRST_GENERATED_YEAR}-01-01", f"{FIRST_GENERATED_YEAR + years - 1}-12-31"
    dates = pd.date_range(np.datetime64(first), np.datetime64(last), name="date", unit="s")
    weather = _draw(climate, day_index(dates), 1, seed)
    shift_weather(weather, day_index(dates), climate, scenario)
    days = pd.DataFrame(weather[..., 0].T.astype(float).round(2), dates, list(COLUMNS))
    return Record(days, climate.latitude_deg, source=f"the climate {climate.name}")
