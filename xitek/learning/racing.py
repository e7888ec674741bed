"""Racing fixed plans against the incumbent, by successive halving with common random numbers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from xitek.learning.fixed_plan import period_of
from xitek.learning.grid import Indices
from xitek.learning.paired import PairedEvaluator
from xitek.process import BATCH, Episodes, Floats, Policy, Process, Stage, Values, Variable

Plan: TypeAlias = tuple[int, ...]  # the level of every slot

FIRST_ROUND = 64  # episodes that each rival gets before any is dropped
FINALISTS = 4
MAX_RIVALS = 1024


class Slot(NamedTuple):
    """A decision to set, for one period if it has a calendar. `stage` is its first visit."""

    decision: Variable
    stage: int
    period: int


@dataclass(frozen=True)
class PlanSpace:
    """What is searched, and on which episodes. `others` plays the stages that have no slot."""

    process: Process[Any]
    episodes: Episodes
    slots: tuple[Slot, ...]
    others: Policy | None


@dataclass(frozen=True)
class _Plans:
    """A policy that follows a plan of its own in each episode."""

    space: PlanSpace
    levels: Indices  # [episodes, slots]

    def decide(self, stage: int, known: Values, count: int) -> Values:
        own: Stage = self.space.process.stages[stage]
        firsts = {s.decision.name: i for i, s in enumerate(self.space.slots) if s.period == 0}
        if self.space.others and own.decisions[0].name not in firsts:
            return self.space.others.decide(stage, known, count)
        rows, period = np.arange(count), period_of(own, known, count)
        return {d.name: d.levels[self.levels[rows, firsts[d.name] + period]] for d in own.decisions}


class Incumbent:
    """The best plan so far."""

    def __init__(self, space: PlanSpace, plan: Plan) -> None:
        self.space = space
        self.plan = plan
        self._stage_of = np.array([slot.stage for slot in space.slots])
        self._paired = PairedEvaluator(space.process, self._policy(), space.episodes)

    def challenge(self, plans: Iterable[Plan], batches: int) -> bool:
        """Race rivals over ever more episodes; tell whether one of them became the incumbent."""
        rivals = list(dict.fromkeys(plans))[:MAX_RIVALS]
        episodes = FIRST_ROUND
        while rivals and episodes < batches * BATCH:
            gains = self.gains(rivals, episodes)
            mean, error = gains.mean(axis=1), gains.std(axis=1) / math.sqrt(episodes)
            ranking = np.argsort(-(mean + error), kind="stable")
            hopeful = [rivals[i] for i in ranking if mean[i] + 2 * error[i] > 0]
            rivals = hopeful[: max(len(rivals) // 4, FINALISTS)]
            episodes *= 4
        return self.judge(rivals[:FINALISTS], batches)

    def judge(self, rivals: Sequence[Plan], batches: int) -> bool:
        """Give every rival all the episodes; tell whether one of them became the incumbent."""
        if not rivals:
            return False
        full = batches * BATCH
        mean = self.gains(rivals, full).mean(axis=1)
        winners = [np.array(rivals[i]) for i in np.argsort(-mean) if mean[i] > 0]
        if not winners:
            return False
        former = np.array(self.plan)
        self.adopt(tuple(winners[0].tolist()))
        # Runners-up often mend something else: trying them now saves a whole race.
        for winner in winners[1:]:
            merged = tuple(np.where(winner != former, winner, self.plan).tolist())
            if merged != self.plan and self.gains([merged], full).mean() > 0:
                self.adopt(merged)
        return True

    def adopt(self, plan: Plan) -> None:
        departure = self._departure(np.array([plan]))
        self.plan = plan
        self._paired.switch(self._policy(), departure)

    def gains(self, rivals: Sequence[Plan], episodes: int) -> Floats:
        """Paired gains [rivals, episodes]. In a short round, several rivals share a batch."""
        table = np.array(rivals)
        order = np.argsort([self._departure(row[None]) for row in table], kind="stable")
        gains = np.empty((len(rivals), episodes))
        sharing, batches = max(BATCH // episodes, 1), max(episodes // BATCH, 1)
        for first in range(0, len(rivals), sharing):
            group = order[first : first + sharing]
            plans = np.repeat(table[np.resize(group, sharing)], BATCH // sharing, axis=0)
            played = self._paired.gains(_Plans(self.space, plans), self._departure(plans), batches)
            gains[group] = played.reshape(sharing, episodes)[: len(group)]
        return gains

    def _policy(self) -> _Plans:
        return _Plans(self.space, np.tile(self.plan, (BATCH, 1)))

    def _departure(self, plans: Indices) -> int:
        differs = (plans != np.array(self.plan)).any(axis=0)
        return int(self._stage_of[differs].min(initial=len(self.space.process.stages)))
