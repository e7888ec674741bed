"""On a farm, the fixed plan is the best one for each kind of field."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import rules
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan
from xitek.learning.paired import PairedEvaluator
from xitek.process import BATCH, Categorical, Continuous, Episodes, Stream, Variable, first_visits
from xitek.wheat import WheatProcess
from xitek.wheat.observations import conditions_on_kind

BATCHES = 8
SWEEPS = 2
SHIFTS = (-4, -2, -1, 1, 2, 4)  # in levels of a decision
TRANSFERRED_LEVELS = 2

Move = Callable[[FixedPlan], FixedPlan]


def fixed_rules_by_kind(
    process: WheatProcess, common: FixedPlan, seed: int, effort: float
) -> rules.RuleSheet:
    """A local search from the `common` plan, in all kinds at once.

    Each move is tried on every kind's plan in one simulation. A kind keeps the best of a group of
    moves if it gains more than its standard error, so that a rare kind is not fitted to noise.
    """
    parcel_kinds = [parcel.kind for parcel in process.problem.farm.parcels]
    kinds = list(dict.fromkeys(parcel_kinds))
    sheet_of = partial(_sheet, process.vocabulary, kinds)
    plans = [common] * len(kinds)
    if len(kinds) == 1:
        return sheet_of(plans)
    seasons = Episodes(seed, Stream.TRAINING, 0, BATCH * max(round(BATCHES * min(effort, 1)), 1))
    held = PairedEvaluator(process, RulePolicy(sheet_of(plans)), seasons)
    parcels = np.concatenate([position.state.field_index for position in held.at(0)])
    kind_of = np.array([kinds.index(kind) for kind in parcel_kinds])[parcels]
    for stage, moves in [*_moves(common)] * SWEEPS:
        best, best_gains = list(plans), np.zeros(len(kinds))
        tried = [[move(plan) for plan in plans] for move in moves]
        rivals = [(RulePolicy(sheet_of(moved)), stage) for moved in tried]
        for moved, gains in zip(tried, held.gains(rivals), strict=True):
            for kind in np.unique(kind_of):
                gain = Estimate.of(gains[kind_of == kind])
                if gain.mean > max(gain.se, float(best_gains[kind])):
                    best[kind], best_gains[kind] = moved[kind], gain.mean
        if best_gains.any():
            plans = best
            held.switch(RulePolicy(sheet_of(plans)), stage)
    return sheet_of(plans)


def _sheet(
    vocabulary: rules.Vocabulary, kinds: Sequence[tuple[str, str]], plans: Sequence[FixedPlan]
) -> rules.RuleSheet:
    """At each stage, the commonest plan comes last, and serves any other kind."""
    sheets = [rules.plan_sheet(vocabulary, plan.decisions, plan.calendars) for plan in plans]

    def merged(by_kind: Sequence[tuple[rules.Rule, ...]]) -> Iterator[rules.Rule]:
        ((commonest, _),) = Counter(by_kind).most_common(1)
        for kind, own in zip(kinds, by_kind, strict=True):
            is_kind = conditions_on_kind(vocabulary, kind)
            for rule in own if own != commonest else ():
                yield replace(rule, conditions=(*is_kind, *rule.conditions))
        yield from commonest

    stages = zip(*(sheet.stages for sheet in sheets), strict=True)
    return replace(sheets[0], stages=tuple(tuple(merged(each)) for each in stages))


def _moves(plan: FixedPlan) -> Iterator[tuple[int, list[Move]]]:
    """Groups of moves, each with the first stage that it changes, from the last stage back."""
    slots = [
        (stage, decision, period)
        for stage in first_visits(plan.stages)
        for decision in plan.stages[stage].decisions
        for period in range(len(plan.calendars.get(decision.name, [0])))
    ]
    for stage, decision, period in reversed(slots):
        if decision.level_count == 1:
            continue
        is_choice = isinstance(decision, Categorical)
        shifts = range(1, decision.level_count) if is_choice else SHIFTS
        yield stage, [partial(_shifted, [(decision, period, shift)]) for shift in shifts]
    amounts = [s for s in slots if isinstance(s[1], Continuous) and not plan.stages[s[0]].clock]
    for (stage, first, _), (_, second, _) in itertools.combinations(amounts, 2):
        resources = {getattr(decision, "resource", None) for decision in (first, second)}
        if len(resources) == 1 and None not in resources:
            both_ways = (-TRANSFERRED_LEVELS, TRANSFERRED_LEVELS)
            yield stage, [partial(_shifted, [(first, 0, n), (second, 0, -n)]) for n in both_ways]


def _shifted(shifts: Sequence[tuple[Variable, int, int]], plan: FixedPlan) -> FixedPlan:
    """Each decision, in one period, by so many levels. Labels go round."""
    decisions, calendars = dict(plan.decisions), dict(plan.calendars)
    for decision, period, shift in shifts:
        name, levels = decision.name, decision.levels
        rank = int(np.abs(levels - plan.value(name, period)).argmin()) + shift
        mode = "wrap" if isinstance(decision, Categorical) else "clip"
        value = float(np.take(levels, rank, mode=mode))  # type: ignore[call-overload]
        if name in calendars:
            calendars[name] = (*calendars[name][:period], value, *calendars[name][period + 1 :])
        else:
            decisions[name] = value
    return replace(plan, decisions=decisions, calendars=calendars)
