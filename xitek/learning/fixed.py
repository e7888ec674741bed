"""The best plan that ignores every observation: the baseline that learning has to beat."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xitek.learning.grid import Indices, check_stages, nearest_level
from xitek.learning.settings import check_effort
from xitek.learning.training import BATCH, checked
from xitek.process import (
    Categorical,
    Continuous,
    Episodes,
    Floats,
    Position,
    Process,
    Stage,
    Stream,
    Values,
    Variable,
    begin,
    play,
)

Plan: TypeAlias = tuple[int, ...]  # the level of every decision, in the order of the stages

JUDGING_BATCHES = 8
FIRST_HEAT = 64  # episodes that each rival gets before any is dropped
MAX_RIVALS = 1024
MAX_ROUNDS = 12
JUMPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 1024, 4096, 16384)


@dataclass(frozen=True)
class FixedPlan:
    """A policy that takes the same decisions whatever it observes."""

    stages: tuple[Stage, ...]
    decisions: dict[str, float]

    def decide(self, stage: int, known: Values, count: int) -> Values:
        names = (decision.name for decision in self.stages[stage].decisions)
        return {name: np.full(count, self.decisions[name], dtype=np.float64) for name in names}


def best_fixed_plan(
    process: Process[Any], seed: int, effort: float = 1.0, start: FixedPlan | None = None
) -> FixedPlan:
    """Search the decision grid on training episodes, comparing plans on the same luck.

    Decisions are first set one at a time. The plan is then challenged by every change
    of one decision, small change of two, and transfer between two of the same step
    (which is how a pass is dropped), until none wins over `effort` × 8,192 episodes.
    `start`, the answer to a similar problem, shortens the search.
    """
    check_stages(process.stages)
    check_effort(effort)
    variables = [decision for stage in process.stages for decision in stage.decisions]
    plan = tuple(
        int(nearest_level(v, np.array(start.decisions[v.name]))) if start else v.level_count // 2
        for v in variables
    )
    holder = _Holder(process, seed, plan)
    for _ in range(1 if start else 2):
        for index in reversed(range(len(variables))):
            holder.challenge(_single_changes(variables, holder.plan, index), batches=1)
    batches = math.ceil(JUDGING_BATCHES * effort)
    for _ in range(math.ceil(MAX_ROUNDS * min(effort, 1))):
        if not holder.challenge(_simple_changes(variables, holder.plan), batches):
            break
    levels = zip(variables, holder.plan, strict=True)
    return FixedPlan(process.stages, {v.name: float(v.levels[level]) for v, level in levels})


def other_levels(variable: Variable, level: int) -> list[int]:
    """Every other label, or levels ever more widely spaced up to both ends of the range."""
    last = variable.level_count - 1
    if isinstance(variable, Categorical):
        return [other for other in range(last + 1) if other != level]
    reached = {min(max(level + sign * jump, 0), last) for jump in JUMPS for sign in (-1, 1)}
    return sorted(reached - {level})


def _changed(plan: Plan, changes: dict[int, int]) -> Plan:
    return tuple(changes.get(index, level) for index, level in enumerate(plan))


def _single_changes(variables: Sequence[Variable], plan: Plan, index: int) -> list[Plan]:
    return [_changed(plan, {index: level}) for level in other_levels(variables[index], plan[index])]


def _simple_changes(variables: Sequence[Variable], plan: Plan) -> Iterator[Plan]:
    others = [other_levels(v, level) for v, level in zip(variables, plan, strict=True)]
    for index in range(len(variables)):
        yield from _single_changes(variables, plan, index)
    for i, j in itertools.permutations(range(len(variables)), 2):
        giver, taker = variables[i], variables[j]
        alike = isinstance(giver, Continuous) and isinstance(taker, Continuous)
        if alike and giver.step == taker.step:  # type: ignore[union-attr]
            for level in (level for level in others[i] if level < plan[i]):
                total = taker.levels[plan[j]] + giver.levels[plan[i]] - giver.levels[level]
                yield _changed(plan, {i: level, j: int(nearest_level(taker, total))})
    adjacent = [
        [other for other in levels if isinstance(v, Categorical) or abs(other - level) == 1]
        for v, level, levels in zip(variables, plan, others, strict=True)
    ]
    for i, j in itertools.combinations(range(len(variables)), 2):
        for first, second in itertools.product(adjacent[i], adjacent[j]):
            yield _changed(plan, {i: first, j: second})


class _Holder:
    """The best plan so far, with its positions, from which rivals resume where they differ."""

    def __init__(self, process: Process[Any], seed: int, plan: Plan) -> None:
        self.process = process
        self.seed = seed
        self.plan = plan
        self._variables = [d for stage in process.stages for d in stage.decisions]
        self._stage_of = np.array([i for i, s in enumerate(process.stages) for _ in s.decisions])
        self._paths: dict[int, list[Position[Any]]] = {}

    def challenge(self, plans: Iterable[Plan], batches: int) -> bool:
        """Race rivals over ever more episodes; tell whether one of them took the title."""
        rivals = list(dict.fromkeys(plans))[:MAX_RIVALS]
        episodes, full = FIRST_HEAT, batches * BATCH
        while rivals and episodes < full:
            gains = self._gains(rivals, episodes)
            mean, error = gains.mean(axis=1), gains.std(axis=1) / math.sqrt(episodes)
            ranking = np.argsort(-(mean + error), kind="stable")
            hopeful = [rivals[i] for i in ranking if mean[i] + 2 * error[i] > 0]
            rivals = hopeful[: max(len(rivals) // 3, 3)]
            episodes *= 4
        if not rivals:
            return False
        mean = self._gains(rivals[:4], full).mean(axis=1)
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
        kept = self._first_difference(np.array([plan])) + 1
        self._paths = {batch: path[:kept] for batch, path in self._paths.items()}
        self.plan = plan

    def _first_difference(self, plans: Indices) -> int:
        differs = (plans != np.array(self.plan)).any(axis=0)
        return int(self._stage_of[differs].min(initial=len(self.process.stages)))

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
        path = self._path(batch)
        position = path[self._first_difference(plans)]
        while position.stage < len(self.process.stages):
            position = self._play(position, plans)
        return position.earned - path[-1].earned

    def _path(self, batch: int) -> list[Position[Any]]:
        if batch not in self._paths:
            episodes = Episodes(self.seed, Stream.TRAINING, batch * BATCH, BATCH)
            self._paths[batch] = [begin(self.process, episodes)]
        path = self._paths[batch]
        while len(path) <= len(self.process.stages):
            path.append(self._play(path[-1], np.tile(self.plan, (BATCH, 1))))
        return path

    def _play(self, position: Position[Any], plans: Indices) -> Position[Any]:
        decisions = {
            self._variables[index].name: self._variables[index].levels[plans[:, index]]
            for index in np.flatnonzero(self._stage_of == position.stage)
        }
        return checked(self.process, play(self.process, position, decisions))
