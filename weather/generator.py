"""Draw weather from a climate."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from weather import distributions, kernel
from weather.climate import PERIOD_OF_MONTH, WET_DAY_MM, Climate, made_consistent
from weather.errors import WeatherError
from weather.kernel import Float32
from weather.notes import Note
from weather.scenario import Scenario
from weather.seasons import DAY_INDEX, Seasons
from weather.shifting import as_seasons, shift_weather, shifted_seasons
from weather.year import MONTH_OF_DAY, YEAR_DAYS, Floats, day_index

if TYPE_CHECKING:
    from weather.record import Record

SEASON_MEMORY_DAYS = 45
SEASON_RETENTION = float(np.exp(-1 / SEASON_MEMORY_DAYS))
BLOCK = 256  # seasons drawn together; changing it changes every season
FIRST_GENERATED_YEAR = 2001
MAX_GENERATED_YEARS = 5000
USUAL_YEARS = 256  # on which a scenario measures what it changes


class Memories(NamedTuple):
    """The normal distribution of the four spell memories, then of the four season memories."""

    mean: Floats
    covariance: Floats


def _memory_correlation(retention: Floats, other: Floats) -> Floats:
    """The correlation of two memories that are fed by the same shocks."""
    return np.asarray(np.sqrt((1 - retention**2) * (1 - other**2)) / (1 - retention * other))


@lru_cache(maxsize=32)
def climate_tables(climate: Climate) -> kernel.Tables:
    memories = climate.persistence.memories()
    retention = np.array([(memory.spell_retention, SEASON_RETENTION) for memory in memories])
    by_period = np.array([(memory.spell_weight, memory.season_weight) for memory in memories])
    weights = by_period.transpose(2, 0, 1)[PERIOD_OF_MONTH]  # [month, variable, memory]
    # The covariance that two variables' scores would have if they shared all their shocks.
    shared = _memory_correlation(retention[:, :, None, None], retention)
    overlap = 1 + np.einsum("mvi,viwj,mwj->mvw", weights, shared, weights)
    # Scores keep a unit variance, so persistence never alters a month's distribution.
    sd = np.sqrt(np.einsum("mvv->mv", overlap))[..., None]
    overlap /= sd * sd.transpose(0, 2, 1)
    weights = np.concatenate([np.ones((12, 4, 1)), weights], axis=-1) / sd
    shock_correlations = made_consistent(climate.correlations.matrices() / np.maximum(overlap, 0.1))
    normals = special.ndtri((np.arange(2**kernel.SHOCK_BITS) + 0.5) / 2**kernel.SHOCK_BITS)

    def single(table: NDArray[np.generic]) -> Float32:
        return np.ascontiguousarray(table, dtype=np.float32)

    return kernel.Tables(
        normals=single(normals / normals.std()),
        weights=single(weights),
        retention=single(retention),
        mixing=single(np.linalg.cholesky(shock_correlations)),
        quantiles=single(distributions.quantiles(climate.monthly, climate.latitude_deg)),
        means=single(distributions.daily_means(climate.monthly, climate.latitude_deg).T),
        month_of_day=MONTH_OF_DAY.astype(np.int64),
        wet_day_mm=np.float32(WET_DAY_MM),
    )


def _first_memories(
    tables: kernel.Tables, day: int, normals: Float32, start: Memories | None
) -> Float32:
    """The memories of day 0. Without a `start`, they make it a day like any other."""
    if start:
        variances, axes = np.linalg.eigh(start.covariance)
        root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
        memories = start.mean[:, None] + root @ normals.reshape(8, -1)
        return np.asarray(memories.reshape(normals.shape), np.float32)
    memories = tables.mixing[MONTH_OF_DAY[day]] @ normals
    shared = _memory_correlation(tables.retention[:, :1], tables.retention[:, 1:])
    memories[1] = shared * memories[0] + np.sqrt(np.maximum(1 - shared**2, 0)) * memories[1]
    return np.asarray(memories, np.float32)


def _random_numbers(
    key: tuple[int, ...], days: int, count: int
) -> tuple[Float32, NDArray[np.uint16]]:
    """Normals for the first memories, and uniform draws for each day, of `count` runs."""
    if min(key) < 0:
        raise WeatherError("A seed cannot be negative, and {key} is. Use 0 or more.", key=min(key))
    bits = np.random.SFC64(np.random.SeedSequence(int(key[0]), spawn_key=[*map(int, key[1:])]))
    normals = np.random.Generator(bits).standard_normal((2, 4, count), dtype=np.float32)
    # Each 64-bit number is cut into four draws, far cheaper than drawing normals.
    size = days * kernel.DRAWS_A_DAY * count
    return normals, bits.random_raw(size // 4 + 1).view(np.uint16)[:size].reshape(days, -1, count)


def _draw(climate: Climate, days: NDArray[np.int64], count: int, seed: int) -> Float32:
    """Independent runs over these days, as [(tmin, tmax, rain, radiation), day, run]."""
    tables, weather = climate_tables(climate), np.empty((4, days.size, count), np.float32)
    normals, draws = _random_numbers((seed,), days.size, count)
    memories = _first_memories(tables, days[0], normals, None)
    kernel.generate(tables, days.astype(np.int64), draws, 0, memories, weather, 0)
    return weather


def draw_seasons(
    climate: Climate,
    days: NDArray[np.int64],
    key: tuple[int, ...],
    first: int,
    count: int,
    start: Memories | None = None,
) -> Float32:
    """As `_draw`, but each run depends only on the key and on its number, counted from `first`."""
    tables, weather = climate_tables(climate), np.empty((4, days.size, count), np.float32)
    for edge in range(first - first % BLOCK, first + count, BLOCK):
        normals, draws = _random_numbers((*key, edge // BLOCK), days.size, BLOCK)
        low, high = max(first - edge, 0), min(first + count - edge, BLOCK)
        memories = _first_memories(tables, days[0], normals, start)[..., low:high].copy()
        kernel.generate(
            tables, days.astype(np.int64), draws, low, memories, weather, edge + low - first
        )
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
    weather = draw_seasons(climate, DAY_INDEX, (seed, stream), first, count)
    return under_scenario(as_seasons(weather, climate.latitude_deg, climate), climate, scenario)


def under_scenario(today: Seasons, climate: Climate, scenario: Scenario | None) -> Seasons:
    """Seasons that were generated from this climate, as they are under a scenario."""
    usual_years = partial(generate_years, climate, USUAL_YEARS, seed=0)
    return shifted_seasons(today, climate, scenario, usual_years)


def generate_years(climate: Climate, count: int, seed: int) -> Float32:
    """Independent years of 365 days, as [(tmin, tmax, rain, radiation), day, year]."""
    return _draw(climate, np.arange(YEAR_DAYS), count, seed)


def generate_record(
    climate: Climate, years: int, seed: int, scenario: Scenario | None = None
) -> "Record":
    """One unbroken daily series. Its dates, from 2001 on, are labels: the climate has no trend."""
    import pandas as pd  # not at the top: a worker that only draws seasons does without it

    from weather.record import COLUMNS, Record

    if not 1 <= years <= MAX_GENERATED_YEARS:
        raise WeatherError(
            "Ask for 1 to {most:,} years, not {years:,}.", most=MAX_GENERATED_YEARS, years=years
        )
    first, last = f"{FIRST_GENERATED_YEAR}-01-01", f"{FIRST_GENERATED_YEAR + years - 1}-12-31"
    dates = pd.date_range(np.datetime64(first), np.datetime64(last), name="date", unit="s")
    weather = _draw(climate, day_index(dates), 1, seed)
    if scenario:
        usual_years = partial(generate_years, climate, USUAL_YEARS, seed=0)
        shift_weather(weather, day_index(dates), climate, scenario, usual_years)
    days = pd.DataFrame(weather[..., 0].T.astype(float).round(2), dates, list(COLUMNS))
    return Record(days, climate.latitude_deg, source=Note("the climate {name}", name=climate.name))
