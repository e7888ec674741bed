"""What every learner needs around it: episodes, a budget, random numbers and a curve."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from xitek.learning.errors import LearningError
from xitek.process import (
    BATCH,
    Episodes,
    Policy,
    Position,
    Process,
    Stream,
    Values,
    begin,
    play,
    rollout,
)

CURVE_POINTS = 8
CURVE_BATCHES = 4


class CurvePoint(NamedTuple):
    """`cpu_seconds` leaves out the time taken to measure the curve itself."""

    episodes: int
    cpu_seconds: float
    validation_mean: float


def checked(process: Process[Any], position: Position[Any]) -> Position[Any]:
    if not np.isfinite(position.earned).all():
        raise LearningError(
            "The process gave a reward that is not a finite number, at or before stage '{name}'. "
            "Give a failed episode a finite loss."
        ).format(name=process.stages[position.stage - 1].name)
    return position


class Training:
    """One learner's access to a process. It counts every stage played against the budget."""

    def __init__(
        self,
        process: Process[Any],
        seed: int,
        budget: int,
        on_progress: Callable[[float], None] | None = None,
        name: str = "",
    ) -> None:
        self.process = process
        self.stages = process.stages
        self.seed = seed
        self.budget = budget
        # Each learner explores its own way.
        self.rng = np.random.default_rng([seed, *name.encode()])
        self.curve: list[CurvePoint] = []
        self.drawn = 0
        self._on_progress = on_progress
        self._stages_played = 0
        self._clock_origin = time.process_time()

    @property
    def spent(self) -> int:
        return self._stages_played // len(self.stages)

    @property
    def progress(self) -> float:
        return min(self.spent / self.budget, 1.0)

    def batch_size(self, batches_wanted: float, full: int = BATCH) -> int:
        """A `full` batch, or the power of two that still lets the budget pay for so many."""
        affordable = max(self.budget / batches_wanted, 8)
        return min(full, 1 << int(np.log2(affordable)))

    def begin(self, count: int) -> Position[Any]:
        """The next training episodes."""
        if self._on_progress:
            self._on_progress(self.progress)
        self.drawn += count
        return begin(self.process, Episodes(self.seed, Stream.TRAINING, self.drawn - count, count))

    def play(self, position: Position[Any], decisions: Values) -> Position[Any]:
        self._stages_played += position.count
        return checked(self.process, play(self.process, position, decisions))

    def rollout(
        self, policy: Policy, position: Position[Any], until: int | None = None
    ) -> Position[Any]:
        end = rollout(self.process, policy, position, until)
        self._stages_played += position.count * (end.stage - position.stage)
        return checked(self.process, end)

    def record_if_due(self, policy: Policy) -> None:
        """Add to the curve at evenly spaced budgets; the last point is left to `record`."""
        if (len(self.curve) + 1) / CURVE_POINTS <= self.progress < 1:
            self.record(policy)

    def record(self, policy: Policy) -> None:
        paused = time.process_time()
        episodes = Episodes(self.seed, Stream.VALIDATION, 0, CURVE_BATCHES * BATCH)
        starts = (begin(self.process, batch) for batch in episodes.widening_batches())
        earned = [rollout(self.process, policy, start).earned for start in starts]
        mean = np.concatenate(earned).mean()
        self.curve.append(CurvePoint(self.spent, paused - self._clock_origin, float(mean)))
        self._clock_origin += time.process_time() - paused
