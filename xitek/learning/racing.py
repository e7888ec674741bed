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

SHORT_ROUNDS = (64, 256)  # episodes after which only a quarter of the rivals go on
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
    """A policy that shares out a batch between plans, in equal runs of episodes."""

    space: PlanSpace
    levels: Indices  # [plans, slots]

    def decide(self, stage: int, known: Values, count: int) -> Values:
        own: Stage = self.space.process.stages[stage]
        firsts = {s.decision.name: i for i, s in enumerate(self.space.slots) if s.period == 0}
        if self.space.others and own.decisions[0].name not in firsts:
            return self.space.others.decide(stage, known, count)
        rows, period = np.arange(count) * len(self.levels) // count, period_of(own, known, count)
        return {d.name: d.levels[self.levels[rows, firsts[d.name] + period]] for d in own.decisions}


def _hopeful(gains: Floats) -> list[int]:
    """The rows whose mean may yet be above 0, the most promising first."""
    mean, error = gains.mean(axis=1), gains.std(axis=1) / math.sqrt(gains.shape[1])
    return [i for i in np.argsort(-(mean + error), kind="stable") if mean[i] + 2 * error[i] > 0]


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
        for episodes in SHORT_ROUNDS:
            if len(rivals) > FINALISTS:
                hopeful = _hopeful(self._gains_in_one_batch(rivals, episodes))
                rivals = [rivals[i] for i in hopeful[: max(len(rivals) // 4, FINALISTS)]]
        return self.judge(rivals, batches)

    def judge(self, rivals: Sequence[Plan], batches: int) -> bool:
        """Tell whether a rival won over all the episodes, and so became the incumbent."""
        winners, former = self._winners(rivals, batches), np.array(self.plan)
        if winners:
            self.adopt(winners[0])
        # Runners-up often mend something else: trying them now saves a whole race.
        for winner in map(np.array, winners[1:]):
            if not ((winner != former) & (np.array(self.plan) != former)).any():
                merged = tuple(np.where(winner != former, winner, self.plan).tolist())
                if self._winners([merged], batches):
                    self.adopt(merged)
        return bool(winners)

    def adopt(self, plan: Plan) -> None:
        departure = self._departure(np.array([plan]))
        self.plan = plan
        self._paired.switch(self._policy(), departure)

    def ties_with(self, rival: Plan) -> bool:
        """Whether the rival earns just the same in every episode."""
        policies = [self._rival(np.array([rival]))]
        return not any(self._paired.gains(policies, b).any() for b in self._paired.widening())

    def _winners(self, rivals: Sequence[Plan], batches: int) -> list[Plan]:
        """Best first. A rival is dropped as soon as it has no fair chance of winning."""
        gains = np.empty((len(rivals), 0))
        for played in self._paired.widening():
            if not rivals or played.start >= batches:
                break
            policies = [self._rival(np.array([rival])) for rival in rivals]
            gains = np.hstack([gains, self._paired.gains(policies, played)])
            kept = _hopeful(gains)[: max(len(rivals) // 2, FINALISTS)]
            rivals, gains = [rivals[i] for i in kept], gains[kept]
        totals = gains.sum(axis=1)
        return [rivals[i] for i in np.argsort(-totals, kind="stable") if totals[i] > 0]

    def _gains_in_one_batch(self, rivals: Sequence[Plan], episodes: int) -> Floats:
        """[rivals, episodes]. Rivals that depart at much the same stage share out the batch."""
        table, sharing = np.array(rivals), BATCH // episodes
        order = np.argsort([self._departure(row[None]) for row in table], kind="stable")
        groups = [order[first : first + sharing] for first in range(0, len(rivals), sharing)]
        policies = [self._rival(table[np.resize(group, sharing)]) for group in groups]
        gains = np.empty((len(rivals), episodes))
        gains[order] = self._paired.gains(policies, range(1)).reshape(-1, episodes)[: len(rivals)]
        return gains

    def _rival(self, plans: Indices) -> tuple[_Plans, int]:
        return _Plans(self.space, plans), self._departure(plans)

    def _policy(self) -> _Plans:
        return _Plans(self.space, np.array([self.plan]))

    def _departure(self, plans: Indices) -> int:
        differs = (plans != np.array(self.plan)).any(axis=0)
        return int(self._stage_of[differs].min(initial=len(self.space.process.stages)))
