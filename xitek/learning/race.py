"""Racing fixed plans against the best so far, on the same luck."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xitek.learning.grid import Indices
from xitek.learning.training import checked
from xitek.process import BATCH, Episodes, Floats, Process, Stage, Stream, Trail, Values, rollout

Plan: TypeAlias = tuple[int, ...]  # the level of every decision, in the order of the stages

FIRST_HEAT = 64  # episodes that each rival gets before any is dropped
FINALISTS = 4
MAX_RIVALS = 1024


@dataclass(frozen=True)
class _Plans:
    """A policy that follows a plan of its own in each episode."""

    stages: tuple[Stage, ...]
    levels: Indices  # [episodes, decisions]

    def decide(self, stage: int, known: Values, count: int) -> Values:
        first = sum(len(earlier.decisions) for earlier in self.stages[:stage])
        decisions = enumerate(self.stages[stage].decisions, start=first)
        return {d.name: d.levels[self.levels[:, column]] for column, d in decisions}


class Holder:
    """The best plan so far, with its positions, from which rivals resume where they differ."""

    def __init__(self, process: Process[Any], seed: int, plan: Plan) -> None:
        self.process = process
        self.seed = seed
        self.plan = plan
        self.stage_of = np.array([i for i, s in enumerate(process.stages) for _ in s.decisions])
        self._trails: dict[int, Trail[Any]] = {}

    def challenge(self, plans: Iterable[Plan], batches: int) -> bool:
        """Race rivals over ever more episodes; tell whether one of them took the title."""
        rivals = list(dict.fromkeys(plans))[:MAX_RIVALS]
        episodes = FIRST_HEAT
        while rivals and episodes < batches * BATCH:
            gains = self._gains(rivals, episodes)
            mean, error = gains.mean(axis=1), gains.std(axis=1) / math.sqrt(episodes)
            ranking = np.argsort(-(mean + error), kind="stable")
            hopeful = [rivals[i] for i in ranking if mean[i] + 2 * error[i] > 0]
            rivals = hopeful[: max(len(rivals) // 4, FINALISTS)]
            episodes *= 4
        return self.judge(rivals[:FINALISTS], batches)

    def judge(self, rivals: Sequence[Plan], batches: int) -> bool:
        """Give every rival all the episodes; tell whether one of them took the title."""
        if not rivals:
            return False
        full = batches * BATCH
        mean = self._gains(rivals, full).mean(axis=1)
        winners = [np.array(rivals[i]) for i in np.argsort(-mean) if mean[i] > 0]
        if not winners:
            return False
        former = np.array(self.plan)
        self._adopt(tuple(winners[0].tolist()))
        # Runners-up often mend something else: trying them now saves a whole race.
        for winner in winners[1:]:
            merged = tuple(np.where(winner != former, winner, self.plan).tolist())
            if merged != self.plan and self._gains([merged], full).mean() > 0:
                self._adopt(merged)
        return True

    def _adopt(self, plan: Plan) -> None:
        departure = self._first_difference(np.array([plan]))
        self.plan = plan
        policy = self._policy
        for trail in self._trails.values():
            trail.switch(policy, departure)

    @property
    def _policy(self) -> _Plans:
        return _Plans(self.process.stages, np.tile(self.plan, (BATCH, 1)))

    def _first_difference(self, plans: Indices) -> int:
        differs = (plans != np.array(self.plan)).any(axis=0)
        return int(self.stage_of[differs].min(initial=len(self.process.stages)))

    def _gains(self, rivals: Sequence[Plan], episodes: int) -> Floats:
        """Paired gains [rivals, episodes]. In a short heat, several rivals share a batch."""
        table = np.array(rivals)
        order = np.argsort([self._first_difference(row[None]) for row in table], kind="stable")
        gains = np.empty((len(rivals), episodes))
        sharing = max(BATCH // episodes, 1)
        for first in range(0, len(rivals), sharing):
            group = order[first : first + sharing]
            plans = np.repeat(table[np.resize(group, sharing)], BATCH // sharing, axis=0)
            batches = [self._gain(plans, batch) for batch in range(max(episodes // BATCH, 1))]
            gains[group] = np.concatenate(batches).reshape(sharing, episodes)[: len(group)]
        return gains

    def _gain(self, plans: Indices, batch: int) -> Floats:
        if batch not in self._trails:
            episodes = Episodes(self.seed, Stream.TRAINING, batch * BATCH, BATCH)
            self._trails[batch] = Trail(self.process, self._policy, episodes)
        trail = self._trails[batch]
        departure = trail.at(self._first_difference(plans))
        end = rollout(self.process, _Plans(self.process.stages, plans), departure)
        return checked(self.process, end).earned - checked(self.process, trail.end).earned
