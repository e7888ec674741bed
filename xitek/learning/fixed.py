"""The best plan that ignores every observation: the baseline that learning has to beat."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xitek.learning.grid import check_stages, nearest_level, other_levels
from xitek.learning.race import Holder, Plan
from xitek.learning.settings import check_effort
from xitek.process import Categorical, Continuous, Process, Stage, Values, Variable

JUDGING_BATCHES = 8
MAX_ROUNDS = 12
REBUILDING_ROUNDS = 5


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

    Decisions are first set one at a time. The plan is then challenged by every change of
    one decision, small change of two, and transfer between two amounts, until none wins over
    `effort` × 8,192 episodes. It last meets plans rebuilt with one amount fewer or more,
    since dropping a pass may only pay once the other doses and their dates have moved.
    `start`, the answer to a similar problem, shortens the search.
    """
    check_stages(process.stages)
    check_effort(effort)
    variables = [decision for stage in process.stages for decision in stage.decisions]
    plan = tuple(
        int(nearest_level(v, np.array(start.decisions[v.name]))) if start else v.level_count // 2
        for v in variables
    )
    holder = Holder(process, seed, plan)
    for _ in range(1 if start else 2):
        for index in reversed(range(len(variables))):
            holder.challenge(_single_changes(variables, holder.plan, index), batches=1)
    batches = math.ceil(JUDGING_BATCHES * effort)
    for _ in range(MAX_ROUNDS):
        if holder.challenge(_simple_changes(variables, holder.plan), batches):
            continue
        rebuilt = [_rebuilt(holder, variables, index) for index in _amounts(variables)]
        if not holder.judge(rebuilt, batches):
            break
    levels = zip(variables, holder.plan, strict=True)
    return FixedPlan(process.stages, {v.name: float(v.levels[level]) for v, level in levels})


def _amounts(variables: Sequence[Variable]) -> dict[int, list[int]]:
    """Each amount's peers: quantities that start from 0 by the same step, as doses do."""
    steps = {
        index: variable.step
        for index, variable in enumerate(variables)
        if isinstance(variable, Continuous) and variable.low == 0 < variable.high
    }
    peers = {i: [j for j in steps if j != i and steps[j] == steps[i]] for i in steps}
    return {index: others for index, others in peers.items() if others}


def _changed(plan: Plan, changes: dict[int, int]) -> Plan:
    return tuple(changes.get(index, level) for index, level in enumerate(plan))


def _single_changes(variables: Sequence[Variable], plan: Plan, index: int) -> list[Plan]:
    return [_changed(plan, {index: level}) for level in other_levels(variables[index], plan[index])]


def _transfers(variables: Sequence[Variable], plan: Plan) -> Iterator[Plan]:
    for giver, takers in _amounts(variables).items():
        for taker, level in itertools.product(takers, other_levels(variables[giver], plan[giver])):
            if level < plan[giver]:
                raised = min(plan[taker] + plan[giver] - level, variables[taker].level_count - 1)
                yield _changed(plan, {giver: level, taker: raised})


def _simple_changes(variables: Sequence[Variable], plan: Plan) -> Iterator[Plan]:
    for index in range(len(variables)):
        yield from _single_changes(variables, plan, index)
    yield from _transfers(variables, plan)
    adjacent = [
        [o for o in other_levels(v, level) if isinstance(v, Categorical) or abs(o - level) == 1]
        for v, level in zip(variables, plan, strict=True)
    ]
    for i, j in itertools.combinations(range(len(variables)), 2):
        for first, second in itertools.product(adjacent[i], adjacent[j]):
            yield _changed(plan, {i: first, j: second})


def _rebuilt(holder: Holder, variables: Sequence[Variable], index: int) -> Plan:
    """The best plan found with this amount at its lowest if it was not, or above if it was."""
    dropped = holder.plan[index] > 0
    toggled = _changed(holder.plan, {index: 0 if dropped else variables[index].level_count // 2})
    rival = Holder(holder.process, holder.seed, toggled)
    stages = holder.stage_of[[index, *_amounts(variables)[index]]]
    free = np.flatnonzero((holder.stage_of >= stages.min()) & (holder.stage_of <= stages.max()))
    for _ in range(REBUILDING_ROUNDS):
        changes = [p for i in free.tolist() for p in _single_changes(variables, rival.plan, i)]
        changes += _transfers(variables, rival.plan)
        if not rival.challenge((p for p in changes if (p[index] == 0) == dropped), batches=1):
            break
    return rival.plan
