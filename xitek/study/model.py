"""A study: the question that an agronomist asks, as written in a TOML file."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from xitek.learning.settings import DEFAULT_LEARNERS, MAX_EFFORT, MAX_EPISODES
from xitek.study.contradictions import contradictions
from xitek.wheat.economics import Prices
from xitek.wheat.goal import Goal
from xitek.wheat.management import MeasurementError, Ranges, Regulation, Stages
from xitek.wheat.problem import WheatProblem
from xitek.wheat.section import Section

FORMAT_VERSION = 1
MAX_EXPLORE_SEASONS = 200_000

Name = Annotated[str, Field(min_length=1)]
Described = str | dict[str, Any]


class WeatherSection(Section):
    """Where seasons come from. Paths are relative to this file."""

    climate: Name | None = None
    """A name from `xitek weather list`, or a fitted file. Without it the climate is fitted
    on `files`, and without them it is chartres."""
    files: tuple[Name, ...] = ()
    """Daily weather. Its real years are replayed beside the generated ones."""
    latitude: float | None = Field(default=None, ge=-66, le=66)
    """Degrees north, if the files do not give it."""
    station: Name | None = None
    """Number or name, if the files hold several."""
    scenarios: tuple[Name, ...] = Field(default=(), max_length=20)
    """Learn one strategy across these: "current", "tracc-2050", or files of monthly changes."""


class FieldSection(Section):
    """A soil, previous crop or variety is a built-in name, or a table of your own figures
    such as {based_on = "limon-profond", name = "my field", ...}."""

    soil: Described = "limon-profond"
    """limon-profond, argilo-calcaire-superficiel, craie, boulbene or terrefort."""
    previous_crop: Described = "colza"
    """Such as colza, pois, betterave, ble or mais-grain."""
    varieties: tuple[Described, ...] = Field(
        default=("Apache", "Rubisko", "LG Absalon", "Chevignon", "KWS Extase"),
        min_length=1,
        max_length=20,
    )
    """Those among which strategies choose."""
    disease_control: float = Field(default=0.8, ge=0, le=1)
    """Share of foliar disease that the protection programme controls."""
    weed_pressure: float = Field(default=1, ge=0, le=20)
    """Grass weeds, relative to an ordinary field."""
    parameters: Name | None = None
    """A file from `xitek trials calibrate`, in place of the shipped model parameters."""


class Search(Section):
    """How strategies are searched and scored."""

    learners: tuple[str, ...] = Field(default=DEFAULT_LEARNERS, min_length=1)
    """Rules come from the one that does best on validation seasons."""
    effort: float = Field(default=1, ge=0.01, le=MAX_EFFORT)
    """Multiplies the budget of every search."""
    episodes: int | None = Field(default=None, ge=1, le=MAX_EPISODES)
    """Each learner's budget, in place of its default."""
    max_rules: int = Field(default=5, ge=1, le=20)
    """At most this many rules a stage."""
    test_seasons: int = Field(default=20_000, ge=2, le=MAX_EXPLORE_SEASONS)
    """Seasons behind the reported figures. Nothing is chosen on them."""
    settings: dict[str, dict[str, Any]] = Field(default={})
    """A learner's own settings, under its name."""


class Study(Section):
    """A XITEK study. Any key may be left out: it then takes the default study's value."""

    format_version: int = FORMAT_VERSION
    """Of this file's layout."""
    xitek_version: str | None = None
    """The release that wrote this file."""
    name: str = Field(default="default", max_length=100)
    """Names the results."""
    question: str = Field(default="", max_length=1000)
    """Heads the report."""
    seed: int = Field(default=1, ge=0, lt=2**32)
    """The same seed gives the same seasons and the same results."""
    current_rules: Name | None = None
    """A rule file of what you do today, scored as a further baseline."""
    weather: WeatherSection = WeatherSection()
    field: FieldSection = FieldSection()
    stages: Stages = Stages()
    ranges: Ranges = Ranges()
    regulation: Regulation = Regulation()
    measurement_error: MeasurementError = MeasurementError()
    prices: Prices = Prices()
    goal: Goal = Goal()
    search: Search = Search()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if found := contradictions(self):
            raise ValueError("; ".join(found))
        return self

    def problem(self) -> WheatProblem:
        """The question with its weather read and its names resolved."""
        from xitek.study.setting import resolve  # which needs this module

        return resolve(self).problem
