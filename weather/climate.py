"""A climate: the parameters of the weather generator for one site and one period."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from weather import stored
from weather.basins import Basin
from weather.errors import WeatherError
from weather.notes import Note
from weather.year import MAX_LATITUDE_DEG, Floats

DEFAULT_CLIMATE = "chartres"
BUILT_IN_FOLDER = Path(__file__).parent / "climates"
WET_DAY_MM = 0.2

# The generator's four variables, in the order of every array that holds them.
VARIABLES = ("temperature", "rain", "radiation", "temperature_range")
TEMPERATURE, RAIN, RADIATION, RANGE = range(4)

# Persistence is fitted by period of the crop's year: January–February, March–June, July–August
# and September–December.
PERIOD_OF_MONTH = np.repeat(np.arange(4), [2, 4, 2, 4])

_TWELVE = Field(min_length=12, max_length=12)
_FOUR = Field(min_length=4, max_length=4)
Celsius = Annotated[tuple[Annotated[float, Field(ge=-60, le=60)], ...], _TWELVE]
Amount = Annotated[tuple[Annotated[float, Field(ge=0, le=3000)], ...], _TWELVE]
Spread = Annotated[tuple[Annotated[float, Field(gt=0, le=20)], ...], _TWELVE]
Fraction = Annotated[tuple[Annotated[float, Field(gt=0, lt=1)], ...], _TWELVE]
Skewness = Annotated[tuple[Annotated[float, Field(ge=-2, le=2)], ...], _TWELVE]
Correlation = Annotated[tuple[Annotated[float, Field(gt=-1, lt=1)], ...], _TWELVE]
Weights = Annotated[tuple[Annotated[float, Field(ge=-10, le=10)], ...], _FOUR]


class Monthly(stored.StoredModel):
    """What a day is like in each month, January first. CV is the SD over the mean."""

    tmin_c: Celsius
    tmax_c: Celsius
    rain_mm: Amount  # a month's total
    radiation_mj_m2: Annotated[tuple[Annotated[float, Field(ge=0, le=45)], ...], _TWELVE]
    wet_day_fraction: Fraction
    wet_day_rain_cv: Spread
    temperature_sd_c: Spread
    temperature_skewness: Skewness
    temperature_range_cv: Spread
    radiation_cv: Spread

    @model_validator(mode="after")
    def _nights_are_colder(self) -> Self:
        if any(low >= high for low, high in zip(self.tmin_c, self.tmax_c, strict=True)):
            raise WeatherError("tmin_c must be below tmax_c in every month")
        return self


class Correlations(stored.StoredModel):
    """Same-day correlations between the variables' normal scores, by month."""

    rain_temperature: Correlation
    radiation_temperature: Correlation
    radiation_rain: Correlation
    range_temperature: Correlation
    range_rain: Correlation
    range_radiation: Correlation

    def matrices(self) -> Floats:
        """The correlations as matrices, [month, variable, variable]."""
        lower = np.zeros((12, 4, 4))
        lower[:, *np.tril_indices(4, -1)] = np.transpose(list(self.model_dump().values()))
        return np.asarray(np.eye(4) + lower + lower.transpose(0, 2, 1))

    @model_validator(mode="after")
    def _can_coexist(self) -> Self:
        if np.linalg.eigvalsh(self.matrices()).min() <= 1e-6:
            raise WeatherError("these correlations contradict each other")
        return self


def made_consistent(correlations: Floats) -> Floats:
    """The nearest correlation matrices that can hold together, from [..., variable, variable]."""
    values, vectors = np.linalg.eigh(correlations)
    covariances = vectors * np.maximum(values, 0.02)[..., None, :] @ vectors.swapaxes(-1, -2)
    sd = np.sqrt(np.einsum("...vv->...v", covariances))
    return np.asarray(covariances / sd[..., None] / sd[..., None, :])


class Memory(stored.StoredModel):
    """The weights of a variable's past shocks, by period. Today's shock has weight 1."""

    spell_retention: Annotated[float, Field(ge=0, lt=1)]  # kept from one day to the next
    spell_weight: Weights
    season_weight: Weights


class Persistence(stored.StoredModel):
    temperature: Memory
    rain: Memory
    radiation: Memory
    temperature_range: Memory

    def memories(self) -> list[Memory]:
        return [getattr(self, variable) for variable in VARIABLES]


def _with_basin(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no basin. Results hold copies of built-in climates, which must stay equal."""
    name = str(content.get("name"))
    if name in built_in_climates():
        built_in = load_climate(name)
        if content.get("latitude_deg") == built_in.latitude_deg:
            return {"basin": built_in.basin} | content
    return content


class Climate(stored.StoredModel):
    """A stationary climate that stands for the mean of `first_year` to `last_year`."""

    migrations = (_with_basin,)

    name: str
    origin: stored.Text
    latitude_deg: Annotated[float, Field(ge=-MAX_LATITUDE_DEG, le=MAX_LATITUDE_DEG)]
    basin: Basin | None = None
    first_year: int
    last_year: int
    co2_ppm: Annotated[float, Field(ge=200, le=2000)]
    warming_level_c: Annotated[float, Field(ge=0, le=8)] | None = None  # if of a projection
    notes: tuple[stored.Text, ...] = ()
    monthly: Monthly
    correlations: Correlations
    persistence: Persistence

    @property
    def description(self) -> Note:
        years = f"{self.first_year}–{self.last_year}"
        return Note("the mean climate of {years}, from {origin}", years=years, origin=self.origin)

    def __repr__(self) -> str:
        return f"<Climate {self.name}: {self.description}>"

    __str__ = __repr__


def built_in_climates() -> list[str]:
    return sorted(path.stem for path in BUILT_IN_FOLDER.glob("*.toml"))


def load_climate(name_or_path: str | Path | Mapping[str, Any] = DEFAULT_CLIMATE) -> Climate:
    """A built-in climate, a file that holds a `climate_toml`, or the table of such a file."""
    if isinstance(name_or_path, Mapping):
        return stored.from_table(Climate, name_or_path, "weather.climate")
    name = str(name_or_path).lower()
    if name in built_in_climates():
        return stored.load(Climate, BUILT_IN_FOLDER / f"{name}.toml")
    path = Path(name_or_path)
    if not path.is_file():
        raise WeatherError(
            "No climate is named '{name}', and there is no such file. The built-in climates are "
            "{names}."
        ).format(name=name_or_path, names=built_in_climates())
    if path.suffix.lower() in (".csv", ".xlsx", ".xls", ".ods", ".gz", ".data"):
        raise WeatherError(
            "{file} holds weather, not a climate. Fit a climate on it first.", code="not-a-climate"
        ).format(file=path)
    return stored.load(Climate, path)


def climate_toml(climate: Climate, in_french: Callable[[Note], str] | None = None) -> str:
    """A climate's file. It holds its notes in both languages, so that it outlives their wording."""
    heading = "An XITEK climate. Lists of twelve run from January to December."
    return stored.as_toml(climate, heading, in_french)
