"""The words a study gives to rules: its stages, and what each observes and decides."""

import math
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from rules.names import index_of

NOT_YET = math.inf


class Kind(Enum):
    NUMBER = "number"
    DATE = "date"  # a day of the season
    CHOICE = "choice"  # the index of a label


@dataclass(frozen=True)
class Variable:
    """`low` and `high` bound a decision; for an observation they are its usual range.

    A date decision with an `anchor` is written as a date, but carried and bounded as a
    number of days after that anchor.
    """

    name: str
    kind: Kind
    low: float = 0.0
    high: float = 0.0
    step: float = 1.0
    labels: tuple[str, ...] = ()
    unit: str = ""
    anchor: str | None = None
    is_dose: bool = False


@dataclass(frozen=True)
class StageVocabulary:
    name: str
    observations: tuple[Variable, ...]
    decisions: tuple[Variable, ...]


@dataclass(frozen=True)
class Vocabulary:
    stages: tuple[StageVocabulary, ...]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {v.name: v for stage in self.stages for v in (*stage.observations, *stage.decisions)}

    def __getitem__(self, name: str) -> Variable:
        return self.variables[name]

    def find_stage(self, typed: str) -> int:
        return index_of(typed, [stage.name for stage in self.stages], "stage")

    def find_variable(self, typed: str) -> Variable:
        names = list(self.variables)
        return self[names[index_of(typed, names, "name")]]

    def stage_index(self, variable: Variable) -> int:
        stages = enumerate(self.stages)
        return next(index for index, s in stages if variable in (*s.observations, *s.decisions))

    def stage_of(self, variable: Variable) -> StageVocabulary:
        return self.stages[self.stage_index(variable)]

    def is_decision(self, variable: Variable) -> bool:
        return variable in self.stage_of(variable).decisions

    def known_at(self, stage: int) -> tuple[Variable, ...]:
        """What a stage's rules may use: its observations first, then the past, latest first."""
        past = (v for s in reversed(self.stages[:stage]) for v in (*s.observations, *s.decisions))
        return (*self.stages[stage].observations, *past)

    def span(self, variable: Variable) -> tuple[float, float]:
        """A variable's range as rule text sees it: an anchored date is a calendar date."""
        if variable.anchor is None:
            return variable.low, variable.high
        anchor = self[variable.anchor]
        return anchor.low + variable.low, anchor.high + variable.high
