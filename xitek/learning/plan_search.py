"""The best fixed plan, by local search on the decision grid."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from xitek.learning.fixed_plan import FixedPlan, periods
from xitek.learning.grid import check_stages, nearest_level, other_levels
from xitek.learning.racing import Incumbent, Plan, PlanSpace, Slot
from xitek.learning.settings import check_effort
from xitek.process import BATCH, Categorical, Episodes, Policy, Process, Stream, first_visits

JUDGING_BATCHES = 8
MAX_ROUNDS = 20
REBUILDING_ROUNDS = 5
REGULAR_SPACINGS = (1, 2, 3)  # periods between the passes of a regular calendar
REGULAR_LEVELS = 4  # amounts at which each regular calendar is tried


class Depth(IntEnum):
    """The furthest rivals that a plan must beat."""

    SIMPLE_CHANGES = 1
    DOUBLE_CHANGES = 2
    LEAPS = 3


def best_fixed_plan(
    process: Process[Any],
    seed: int,
    effort: float = 1.0,
    start: FixedPlan | None = None,
    *,
    adapting: tuple[Policy, Collection[str]] | None = None,
    stream: Stream = Stream.TRAINING,
    depth: Depth = Depth.LEAPS,
) -> FixedPlan:
    """Search the decision grid, comparing plans with common random numbers.

    Decisions are first set one at a time. The plan is then challenged by every change of
    one decision, small change of two, and transfer between two amounts of a resource, until
    none wins over `effort` × 8,192 episodes. It last meets regular calendars, and plans rebuilt
    with one amount fewer or more, since dropping a pass may only pay once the others have moved.

    `start`, the answer to a similar problem, shortens the search. `adapting` gives a policy
    and the names of the stages that it plays: the plan then holds the others alone. A sketch, or a
    `start` that has already met the furthest rivals, may do with a lesser `depth`.
    """
    check_stages(process.stages)
    check_effort(effort)
    stages, (others, left_out) = process.stages, adapting or (None, ())
    slots = tuple(
        Slot(decision, stage, period)
        for stage in first_visits(stages)
        if stages[stage].name not in left_out
        for decision in stages[stage].decisions
        for period in range(len(periods(stages[stage])))
    )
    batches = math.ceil(JUDGING_BATCHES * effort)
    space = PlanSpace(process, Episodes(seed, stream, 0, batches * BATCH), slots, others)
    dated = [index for index, slot in enumerate(slots) if stages[slot.stage].clock]
    plan = tuple(_first_level(slot, index in dated, start) for index, slot in enumerate(slots))
    best = Incumbent(space, plan)
    for _ in range(1 if start else 2):
        if not start:
            best.challenge(_regular_calendars(slots, best.plan), batches=1)
        for index in reversed(range(len(slots))):
            best.challenge(_single_changes(slots, best.plan, index), batches=1)
    for _ in range(MAX_ROUNDS):
        kinds = (_simple_changes, _double_changes)[:depth]  # the cheapest first
        moved = any(best.challenge(changes(slots, best.plan), batches) for changes in kinds)
        if not (moved or (depth is Depth.LEAPS and _leap(best, dated, batches))):
            break
    for index in dated:
        _lower_if_idle(best, index)
    values: dict[str, list[float]] = {}
    for (decision, _, _), level in zip(slots, best.plan, strict=True):
        values.setdefault(decision.name, []).append(float(decision.levels[level]))
    calendars = {name: tuple(values[name]) for name in (slots[i].decision.name for i in dated)}
    return FixedPlan(stages, {n: v[0] for n, v in values.items() if n not in calendars}, calendars)


def _leap(best: Incumbent, dated: Sequence[int], batches: int) -> bool:
    """Tell whether a regular calendar, or else a rebuilt plan, became the incumbent."""
    slots = best.space.slots
    if best.challenge(_regular_calendars(slots, best.plan), batches):
        return True
    # A calendar has too many empty dates to try each: its passes are dropped in turn.
    amounts = [index for index in _peers(slots) if index not in dated or best.plan[index]]
    return best.judge([_rebuilt(best, index) for index in amounts], batches)


def _resource(slot: Slot) -> str | None:
    decision = slot.decision
    if isinstance(decision, Categorical) or not decision.low == 0 < decision.high:
        return None
    return decision.resource or f"step {decision.step}"


def _first_level(slot: Slot, is_dated: bool, start: FixedPlan | None) -> int:
    decision = slot.decision
    if start:
        return int(nearest_level(decision, np.array(start.value(decision.name, slot.period))))
    # A pass at every visit would use up any quota at once, and hide what later ones earn.
    return 0 if is_dated and _resource(slot) else decision.level_count // 2


def _peers(slots: Sequence[Slot]) -> dict[int, list[int]]:
    """For each amount, the others of its resource."""
    amounts = {index: resource for index, slot in enumerate(slots) if (resource := _resource(slot))}
    peers = {i: [j for j in amounts if j != i and amounts[j] == amounts[i]] for i in amounts}
    return {index: others for index, others in peers.items() if others}


def _changed(plan: Plan, changes: dict[int, int]) -> Plan:
    return tuple(changes.get(index, level) for index, level in enumerate(plan))


def _single_changes(slots: Sequence[Slot], plan: Plan, index: int) -> list[Plan]:
    levels = other_levels(slots[index].decision, plan[index])
    return [_changed(plan, {index: level}) for level in levels]


def _transfers(slots: Sequence[Slot], plan: Plan, givers: Collection[int]) -> Iterator[Plan]:
    for giver, takers in (pair for pair in _peers(slots).items() if pair[0] in givers):
        given = slots[giver].decision.levels
        lower = [o for o in other_levels(slots[giver].decision, plan[giver]) if o < plan[giver]]
        for taker, level in itertools.product(takers, lower):
            decision = slots[taker].decision
            total = decision.levels[plan[taker]] + given[plan[giver]] - given[level]
            yield _changed(plan, {giver: level, taker: int(nearest_level(decision, total))})


def _simple_changes(slots: Sequence[Slot], plan: Plan) -> Iterator[Plan]:
    for index in range(len(slots)):
        yield from _single_changes(slots, plan, index)
    yield from _transfers(slots, plan, givers=range(len(slots)))


def _double_changes(slots: Sequence[Slot], plan: Plan) -> Iterator[Plan]:
    adjacent = [
        [o for o in other_levels(v, level) if isinstance(v, Categorical) or abs(o - level) == 1]
        for (v, _, _), level in zip(slots, plan, strict=True)
    ]
    for i, j in itertools.combinations(range(len(slots)), 2):
        for first, second in itertools.product(adjacent[i], adjacent[j]):
            yield _changed(plan, {i: first, j: second})


def _regular_calendars(slots: Sequence[Slot], plan: Plan) -> Iterator[Plan]:
    """For each repeated amount: its calendar a period earlier or later, or equal passes instead."""
    for _, group in itertools.groupby(range(len(slots)), lambda index: slots[index].decision.name):
        own = list(group)
        if len(own) == 1 or not _resource(slots[own[0]]):
            continue
        held = [plan[index] for index in own]
        for shifted in ([0, *held[:-1]], [*held[1:], 0]):
            yield _changed(plan, dict(zip(own, shifted, strict=True)))
        top = slots[own[0]].decision.level_count - 1
        levels = {math.ceil(top * (share + 1) / REGULAR_LEVELS) for share in range(REGULAR_LEVELS)}
        for count, spacing, first, level in itertools.product(
            range(1, len(own) + 1), REGULAR_SPACINGS, range(len(own)), sorted(levels)
        ):
            passes = dict.fromkeys(own[first::spacing][:count], level)
            yield _changed(plan, dict.fromkeys(own, 0) | passes)


def _rebuilt(best: Incumbent, index: int) -> Plan:
    """The best plan found with this amount at its lowest if it was not, or above if it was."""
    slots, dropped = best.space.slots, best.plan[index] > 0
    level = 0 if dropped else slots[index].decision.level_count // 2
    rival = Incumbent(best.space, _changed(best.plan, {index: level}))
    stages = [slots[peer].stage for peer in (index, *_peers(slots)[index])]
    free = [i for i, slot in enumerate(slots) if slot.stage in stages]
    for _ in range(REBUILDING_ROUNDS):
        changes = [plan for i in free for plan in _single_changes(slots, rival.plan, i)]
        changes += _transfers(slots, rival.plan, givers=free)
        if not rival.challenge((p for p in changes if (p[index] == 0) == dropped), batches=1):
            break
    return rival.plan


def _lower_if_idle(best: Incumbent, index: int) -> None:
    """A calendar asks for no more than it gets: not past a quota, nor on a date never due."""
    for lower in (_changed(best.plan, {index: level}) for level in range(best.plan[index])):
        if best.ties_with(lower):
            best.adopt(lower)
            return
