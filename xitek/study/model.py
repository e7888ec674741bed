"""A study: the question that an agronomist asks, as written in a TOML file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from weather import Note
from xitek.errors import InputError, as_input_errors
from xitek.language import joined
from xitek.study.checks import contradictions, doubtful_limits
from xitek.study.formats import FORMAT_VERSION
from xitek.study.resolving import Resolved, resolved
from xitek.study.sections import (
    FieldSection,
    MeasurementNoise,
    Name,
    Prices,
    Ranges,
    Regulation,
    Search,
    Stages,
    WeatherSection,
)
from xitek.wheat import WheatProblem
from xitek.wheat.goal import Goal
from xitek.wheat.keys import Section, doubts
from xitek.wheat.lever import Lever
from xitek.wheat.levers import LEVERS


class Study(Section):
    """A XITEK study. Any key may be left out: it then takes the default study's value."""

    format_version: int = FORMAT_VERSION
    """Of this file's layout. A key left out takes the default that it had in that format."""
    xitek_version: str | None = None
    """The release that wrote this file."""
    name: str = Field(default="default", max_length=100)
    """Names the results."""
    question: str = Field(default="", max_length=1000)
    """Heads the report."""
    seed: int = Field(default=1, ge=0, lt=2**32)
    """The same seed gives the same seasons and the same results."""
    current_rules: Name | None = Field(default=None, examples=["my_rules.txt"])
    """A rule file of what you do today, scored as a further baseline."""
    weather: WeatherSection = WeatherSection()
    field: FieldSection = FieldSection()
    stages: Stages = Stages()
    ranges: Ranges = Ranges()
    regulation: Regulation = Regulation()
    measurement_error: MeasurementNoise = MeasurementNoise()
    prices: Prices = Prices()
    goal: Goal = Goal()
    search: Search = Search()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if found := contradictions(self.levers, self.goal):
            raise InputError(joined(Note("; "), found))
        return self

    @property
    def levers(self) -> tuple[Lever, ...]:
        """Each lever, with its keys gathered from the tables."""

        def with_keys(kind: type[Lever]) -> Lever:
            tables = kind.tables().items()
            return kind.model_construct(**{k: getattr(getattr(self, t), k) for k, t in tables})

        return tuple(map(with_keys, LEVERS))

    def warnings(self) -> Iterator[Note]:
        """A question for each value that is allowed, but looks like a slip."""
        for key, value in self:
            if isinstance(value, Section):
                yield from doubts(value, key)
        yield from doubtful_limits(self.goal)

    @as_input_errors()
    def resolved(self) -> Resolved:
        unmeasured = self.stages.unmeasured
        found = resolved(self.weather, self.field, self.levers, self.goal, unmeasured)
        if unmeasured or self.search.uses_rare_readings:
            return found
        rare = frozenset(name for lever in self.levers for name in lever.rare_measurements)
        unsearched = rare - self.prices.observations_eur_ha.keys()
        return found._replace(problem=replace(found.problem, unsearched=frozenset(unsearched)))

    def problem(self) -> WheatProblem:
        """The question with its weather read and its names resolved."""
        return self.resolved().problem
