"""A plan that ignores every observation: the baseline that learning has to beat."""

from dataclasses import dataclass, field

import numpy as np

from xitek.learning.grid import Indices
from xitek.process import Floats, Stage, Values


@dataclass(frozen=True)
class FixedPlan:
    """A policy that takes the same decisions whatever it observes.

    For each decision of a repeated stage, `calendars` holds a value for each of the stage's
    `periods`. One that stands in `decisions` instead is the same at every visit.
    """

    stages: tuple[Stage, ...]
    decisions: dict[str, float]
    calendars: dict[str, tuple[float, ...]] = field(default_factory=dict)

    def value(self, name: str, period: int) -> float:
        return self.calendars[name][period] if name in self.calendars else self.decisions[name]

    def decide(self, stage: int, known: Values, count: int) -> Values:
        space = self.stages[stage]
        every, now = range(len(periods(space))), period_of(space, known, count)
        return {
            d.name: np.array([self.value(d.name, period) for period in every], np.float64)[now]
            for d in space.decisions
        }


def periods(stage: Stage) -> Floats:
    """When each period of a calendar starts: at every step of the clock. A single stage has one."""
    return next((v.levels for v in stage.observations if v.name == stage.clock), np.zeros(1))


def period_of(stage: Stage, known: Values, count: int) -> Indices:
    """The first period has no start, and the last no end."""
    if stage.clock is None:
        return np.zeros(count, np.int64)
    return np.searchsorted(periods(stage)[1:], known[stage.clock], side="right")
