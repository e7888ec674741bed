"""For each decision, the values that are nearly as good, within one budget for the sheet.

Each decision is first moved on its own, which gives every nearby value a loss. A range
holds the values whose loss is under a tolerance that the whole sheet shares. Losses add
up, and more than add up when doses all move one way, so the tolerance is the largest at
which the worst combination of ends that simulation can find stays within the budget.
"""

import bisect
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import rules
from rules import Action, Kind, RuleSheet, Variable
from xitek.process import Process, Stream
from xitek.sheet.trials import Gain, Trial, seasons_for

BUDGET_EUR_HA = 5.0
LARGEST_TOLERANCE_EUR_HA = 3.0  # for one decision, in the seasons where its rule fires
MAX_STEPS = 4  # on either side of a decision
FEWEST_SEASONS = 10  # in which a rule must fire for its losses to mean anything
WORST_CASE_ROUNDS = 2


class _Place(NamedTuple):
    stage: int
    rank: int
    decision: str


@dataclass(frozen=True)
class _Option:
    constant: float
    loss_eur_ha: float  # the greatest on the way from the rule's own value


_Ends = Mapping[_Place, list[_Option]]


def add_ranges(
    process: Process[Any], sheet: RuleSheet, seed: int, effort: float = 1.0
) -> RuleSheet:
    """The same decisions, with ranges that together cost at most `BUDGET_EUR_HA`."""
    sheet = rules.without_ranges(sheet)
    seasons = seasons_for(seed, Stream.VALIDATION, effort / 2)
    trial, corner = Trial(process, seasons, sheet), Trial(process, seasons, sheet)
    options: dict[_Place, list[_Option]] = {}
    for stage, words in enumerate(sheet.vocabulary.stages):
        for decision in words.decisions:
            for place, option in _nearby_options(trial, stage, decision):
                options.setdefault(place, []).append(option)

    def is_over_budget(tolerance: float) -> bool:
        return _breaks_budget(trial, corner, _ends(sheet, options, tolerance))

    losses = sorted({option.loss_eur_ha for nearby in options.values() for option in nearby})
    allowed = bisect.bisect_left(losses, True, key=is_over_budget)
    for place, ends in (_ends(sheet, options, losses[allowed - 1]) if allowed else {}).items():
        action = replace(_action(sheet, place), nearly_as_good=tuple(end.constant for end in ends))
        sheet = _with_action(sheet, place, action)
    return sheet


def _action(sheet: RuleSheet, place: _Place) -> Action:
    return sheet.stages[place.stage][place.rank].action(place.decision)


def _with_action(sheet: RuleSheet, place: _Place, action: Action) -> RuleSheet:
    rule = sheet.stages[place.stage][place.rank]
    return sheet.with_rule(place.stage, place.rank, rule.with_action(action))


def _with_constants(sheet: RuleSheet, constants: Mapping[_Place, float]) -> RuleSheet:
    for place, constant in constants.items():
        sheet = _with_action(sheet, place, replace(_action(sheet, place), constant=constant))
    return sheet


def _nearby_options(
    trial: Trial, stage: int, decision: Variable
) -> Iterator[tuple[_Place, _Option]]:
    """A stage's rules share out the seasons, so one simulation tries a value for each of them."""
    sheet, fired = trial.sheet, trial.fired(stage)
    ranks = np.flatnonzero(np.bincount(fired) >= FEWEST_SEASONS)
    places = [_Place(stage, int(rank), decision.name) for rank in ranks]
    places = [
        place
        for place in places
        if _action(sheet, place)
        in rules.telling_actions(sheet.stages[stage][place.rank], sheet.vocabulary)
    ]
    is_choice = decision.kind is Kind.CHOICE
    for way in range(len(decision.labels)) if is_choice else (-1, 1):
        last = {place: _Option(_action(sheet, place).constant, 0.0) for place in places}
        applied = trial.applied(sheet, stage)[decision.name]
        for _ in range(1 if is_choice else MAX_STEPS):
            constants = {p: _next_constant(sheet, p, o.constant, way) for p, o in last.items()}
            rival, before = _with_constants(sheet, constants), applied
            applied = trial.applied(rival, stage)[decision.name]
            moved = [p for p in constants if (applied != before)[fired == p.rank].any()]
            if not moved:
                break
            losses = -trial.gains(rival)
            tried = {
                p: _Option(constants[p], max(losses[fired == p.rank].mean(), last[p].loss_eur_ha))
                for p in moved
            }
            last = {p: o for p, o in tried.items() if o.loss_eur_ha <= LARGEST_TOLERANCE_EUR_HA}
            yield from last.items()


def _next_constant(sheet: RuleSheet, place: _Place, constant: float, way: int) -> float:
    """`way` is −1 or 1 along a range, or the index of a label."""
    decision = sheet.vocabulary[place.decision]
    if decision.kind is Kind.CHOICE:
        return float(way)
    step = max(decision.step, (decision.high - decision.low) / 25 // decision.step * decision.step)
    moved = rules.tidy(constant + way * step)
    if _action(sheet, place).terms != rules.constant_action(decision, 0).terms:
        return moved
    return float(min(max(moved, min(decision.low, constant)), max(decision.high, constant)))


def _ends(sheet: RuleSheet, options: _Ends, tolerance: float) -> _Ends:
    """The two ends of each range or, for a choice, all its labels."""
    ends = {}
    for place, nearby in options.items():
        within = [_Option(_action(sheet, place).constant, 0.0)]
        within += [option for option in nearby if option.loss_eur_ha <= tolerance]
        if len(within) > 1 and sheet.vocabulary[place.decision].kind is Kind.CHOICE:
            ends[place] = within
        elif len(within) > 1:
            within.sort(key=lambda option: option.constant)
            ends[place] = [within[0], within[-1]]
    return ends


def _breaks_budget(trial: Trial, corner: Trial, ends: _Ends) -> bool:
    """Search for the worst corner, from all doses low and from all doses high."""
    for side in (0, -1):
        constants = {
            place: (
                pair[side]
                if trial.sheet.vocabulary[place.decision].is_dose
                else max(pair, key=lambda end: end.loss_eur_ha)
            ).constant
            for place, pair in ends.items()
        }
        corner.adopt(_with_constants(trial.sheet, constants))
        for round_ in itertools.count():
            loss = Gain.of(trial.returns() - corner.returns())
            if loss.mean + loss.margin > BUDGET_EUR_HA:
                return True
            if round_ == WORST_CASE_ROUNDS or not _worsen(corner, ends):
                break
    return False


def _worsen(corner: Trial, ends: _Ends) -> bool:
    """Send each decision in turn to another end wherever that loses more; say if any moved."""
    before = corner.sheet
    for stage, name in dict.fromkeys((place.stage, place.decision) for place in ends):
        others = {
            place: [
                end.constant
                for end in ends[place]
                if end.constant != _action(corner.sheet, place).constant
            ]
            for place in ends
            if place.decision == name
        }
        fired = corner.fired(stage)
        for index in range(max(map(len, others.values()))):
            constants = {place: rest[index] for place, rest in others.items() if index < len(rest)}
            gains = corner.gains(_with_constants(corner.sheet, constants))
            worse = {p: c for p, c in constants.items() if gains[fired == p.rank].sum() < 0}
            corner.adopt(_with_constants(corner.sheet, worse))
    return corner.sheet != before
