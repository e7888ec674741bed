"""The words a study gives to rules: its stages, and what each observes and decides."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from rules.names import index_of
from rules.notes import Note

NOT_YET = math.inf


class Kind(Enum):
    NUMBER = "number"
    DATE = "date"  # a day of the season
    CHOICE = "choice"  # the index of a label


@dataclass(frozen=True)
class Variable:
    """`low` and `high` bound a decision; for an observation they are its usual range.

    A date decision with an `anchor` is written as a date, but carried and bounded as a
    number of days after that anchor. A decision with a `resource`, such as "nitrogen" or
    "water", is an amount of it: it comes in whole steps, may be a formula, and makes no
    pass at 0. Amounts are added up or traded only within one resource. A decision that `dates`
    an amount only accompanies it, as its date or its form does, and means nothing at 0. A date
    that `follows` another by so many days waits that long after the other's pass, if it is made.
    `caps` says what a regulation may cut an amount to.

    An observation may be the season's recommended total of the resource `budget`, in whole
    steps, or what has been given so far of the resource that it `totals`.

    Three fields bind searches and leave a user's rules free. No search proposes an amount between
    0 and `smallest`, the least that is worth a pass, nor an observation that is not `searched`.
    A budget's amounts never fall as an observation rises whose `calls_for_more` is 1, and never
    rise with one for which it is −1.
    """

    name: str
    kind: Kind
    low: float = 0.0
    high: float = 0.0
    step: float = 1.0
    labels: tuple[str, ...] = ()
    unit: str = ""
    anchor: str | None = None
    resource: str | None = None
    smallest: float = 0.0
    searched: bool = True
    budget: str | None = None
    totals: str | None = None
    dates: str | None = None
    follows: tuple[str, int] | None = None
    calls_for_more: int = 0
    caps: str = field(default="", compare=False)


@dataclass(frozen=True)
class StageVocabulary:
    """A rule file may leave out an `optional` stage.

    A stage with a `clock` is a repeated one: the clock is its observation of the visit's date.
    """

    name: str
    observations: tuple[Variable, ...]
    decisions: tuple[Variable, ...]
    optional: bool = False
    clock: str | None = None


@dataclass(frozen=True)
class Vocabulary:
    """Each stage once, in the order in which they are first played.

    `order` holds the index of the stage played at each position of the season: by default,
    each stage once, in turn. For a stage or a variable that this study lacks and another could
    have, `hints` says how to get it.
    """

    stages: tuple[StageVocabulary, ...]
    order: tuple[int, ...] = ()
    hints: Mapping[str, str] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        each_once = tuple(range(len(self.stages)))
        object.__setattr__(self, "order", self.order or each_once)
        if tuple(dict.fromkeys(self.order)) != each_once:
            raise ValueError("`order` must play every stage, and first meet them as listed")
        for index, stage in enumerate(self.stages):
            if len(self.visits(index)) > 1 and stage.clock is None:
                raise ValueError(f"stage {stage.name} is repeated: name its `clock`")

    def visits(self, stage: int) -> list[int]:
        """The positions at which a stage is played."""
        return [position for position, played in enumerate(self.order) if played == stage]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {v.name: v for stage in self.stages for v in (*stage.observations, *stage.decisions)}

    @cached_property
    def changing(self) -> set[str]:
        """Names with several values in a season: a repeated stage's, and those observed again."""
        listed = [seen.name for stage in self.stages for seen in stage.observations]
        repeated = (v for s in self.stages if s.clock for v in (*s.observations, *s.decisions))
        return {name for name in listed if listed.count(name) > 1} | {v.name for v in repeated}

    def __getitem__(self, name: str) -> Variable:
        return self.variables[name]

    def find_stage(self, typed: str) -> int:
        return index_of(typed, [stage.name for stage in self.stages], Note("stage"), self.hints)

    def find_variable(self, typed: str) -> Variable:
        names = list(self.variables)
        return self[names[index_of(typed, names, Note("name"), self.hints)]]

    def stage_index(self, variable: Variable) -> int:
        return self._first_stages[variable.name]

    @cached_property
    def _first_stages(self) -> dict[str, int]:
        stages = reversed(list(enumerate(self.stages)))
        return {v.name: index for index, s in stages for v in (*s.observations, *s.decisions)}

    def stage_of(self, variable: Variable) -> StageVocabulary:
        return self.stages[self.stage_index(variable)]

    def is_decision(self, variable: Variable) -> bool:
        return any(d.name == variable.name for d in self.stage_of(variable).decisions)

    def known_at(self, stage: int) -> tuple[Variable, ...]:
        """What a stage's rules may use: its observations first, then the past, latest first.

        The past is what came before the stage's first visit, less what is `changing`.
        """
        past = (v for s in reversed(self.stages[:stage]) for v in (*s.observations, *s.decisions))
        return (*self.stages[stage].observations, *(v for v in past if v.name not in self.changing))

    def span(self, variable: Variable) -> tuple[float, float]:
        """A variable's range as rule text sees it: an anchored date is a calendar date."""
        if variable.anchor is None:
            return variable.low, variable.high
        anchor = self[variable.anchor]
        return anchor.low + variable.low, anchor.high + variable.high
