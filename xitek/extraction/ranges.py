"""For each decision, the values that are nearly as good, within one budget for the sheet.

Each decision is first moved on its own, which gives every nearby value a loss. Values then
join the ranges, cheapest first. Losses add up, and more than add up when amounts all move
one way, so the worst combination of ends is searched by simulation and held to the budget.
A loss that the model's variants cannot tell from none is allowed whatever its mean.
"""

import bisect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import rules
from rules import Action, Kind, RuleSheet, Variable
from xitek.estimate import Estimate
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.process import Process, Stream

BUDGET_EUR_HA = 5.0
LARGEST_LOSS_EUR_HA = 3.0  # for one decision, in the seasons where its rule fires
MAX_STEPS = 4  # on either side of a decision
FEWEST_SEASONS = 10  # in which a rule must fire for its losses to mean anything
WORST_CASE_ROUNDS = 2
SECOND_CHANCES = 4  # dearer values still tried, one by one, after the first that does not fit


class _Place(NamedTuple):
    stage: int
    rank: int
    decision: str


class _Option(NamedTuple):
    place: _Place
    constant: float
    loss_eur_ha: float = 0.0  # the greatest on the way from the rule's own value


_Ends = Mapping[_Place, list[_Option]]


def add_ranges(
    process: Process[Any],
    sheet: RuleSheet,
    seed: int,
    effort: float = 1.0,
    is_allowed: Callable[[RuleSheet], bool] = lambda sheet: True,
) -> RuleSheet:
    """The same decisions, with ranges that together cost at most `BUDGET_EUR_HA`, or no
    more than the model's variants can tell from nothing.

    `is_allowed` is asked of each value alone, and of the corners with all amounts low or high.
    """
    sheet = rules.without_ranges(sheet)
    seasons = seasons_for(seed, Stream.VALIDATION, effort / 2)
    evaluator = SheetEvaluator(process, seasons, sheet)
    corner = SheetEvaluator(process, seasons_for(seed, Stream.VALIDATION, effort / 4), sheet)
    options = [
        option
        for stage, words in enumerate(sheet.vocabulary.stages)
        for decision in words.decisions
        for ranks in _tried_together(sheet, stage)
        for option in _nearby_options(evaluator, stage, ranks, decision)
        if is_allowed(_with_constants(sheet, {option.place: option.constant}))
    ]
    options.sort(key=lambda option: option.loss_eur_ha)

    def fits(chosen: list[_Option], rounds: int) -> bool:
        ends = _ends(sheet, chosen)
        return all(
            is_allowed(start) and _keeps_budget(evaluator, corner, start, ends, rounds)
            for start in _amount_corners(sheet, ends)
        )

    # The two plain corners are cheap to play, and nearly the worst: the full search comes last.
    counts = range(1, len(options) + 1)
    allowed = bisect.bisect_left(counts, True, key=lambda count: not fits(options[:count], 0))
    chosen = options[:allowed]
    for option in options[allowed + 1 :][:SECOND_CHANCES]:
        if fits([*chosen, option], 0):
            chosen.append(option)
    dropped = 1
    while chosen and not fits(chosen, WORST_CASE_ROUNDS):
        chosen, dropped = chosen[:-dropped], dropped + 1
    for place, ends in _ends(sheet, chosen).items():
        action = replace(_action(sheet, place), nearly_as_good=tuple(end.constant for end in ends))
        sheet = _with_action(sheet, place, action)
    return sheet


def is_nearly_as_good(loss: Estimate, bearable_eur_ha: float = LARGEST_LOSS_EUR_HA) -> bool:
    """Whether a loss is small, or its 80 % range over the model's variants reaches zero."""
    return loss.mean <= bearable_eur_ha or loss.low <= 0


def _action(sheet: RuleSheet, place: _Place) -> Action:
    return sheet.stages[place.stage][place.rank].action(place.decision)


def _with_action(sheet: RuleSheet, place: _Place, action: Action) -> RuleSheet:
    rule = sheet.stages[place.stage][place.rank]
    return sheet.with_rule(place.stage, place.rank, rule.with_action(action))


def _with_constants(sheet: RuleSheet, constants: Mapping[_Place, float]) -> RuleSheet:
    for place, constant in constants.items():
        sheet = _with_action(sheet, place, replace(_action(sheet, place), constant=constant))
    return sheet


def _tried_together(sheet: RuleSheet, stage: int) -> list[list[int]]:
    """A single stage's rules share out the seasons, so one simulation tries a value for each."""
    ranks = list(range(len(sheet.stages[stage])))
    return [[rank] for rank in ranks] if sheet.vocabulary.stages[stage].clock else [ranks]


def _nearby_options(
    evaluator: SheetEvaluator, stage: int, ranks: list[int], decision: Variable
) -> Iterator[_Option]:
    sheet, fired, fired_in = evaluator.sheet, evaluator.fired(stage), evaluator.fired_in(stage)
    printed = [
        _Option(_Place(stage, rank, decision.name), action.constant)
        for rank in ranks
        for action in rules.telling_actions(sheet.stages[stage][rank], sheet.vocabulary)
        if action.decision == decision.name and fired_in[rank].sum() >= FEWEST_SEASONS
    ]
    is_choice = decision.kind is Kind.CHOICE
    for way in map(int, evaluator.levels(decision.name)) if is_choice else (-1, 1):
        reached, applied = printed, evaluator.applied(stage)[decision.name]
        for _ in range(1 if is_choice else MAX_STEPS):
            constants = {o.place: _next_constant(sheet, o.place, o.constant, way) for o in reached}
            rival, before = _with_constants(sheet, constants), applied
            applied = evaluator.applied(stage, rival)[decision.name]
            moving = [o for o in reached if (applied != before)[fired == o.place.rank].any()]
            if not moving:
                break
            losses, reached = -evaluator.gains(rival), []
            for place, _, loss_so_far in moving:
                loss = evaluator.estimate(losses, fired_in[place.rank])
                if is_nearly_as_good(loss):
                    reached.append(_Option(place, constants[place], max(loss.mean, loss_so_far)))
            yield from reached


def _next_constant(sheet: RuleSheet, place: _Place, constant: float, way: int) -> float:
    """`way` is −1 or 1 along a range, or the index of a label."""
    decision = sheet.vocabulary[place.decision]
    if decision.kind is Kind.CHOICE:
        return float(way)
    step = max(decision.step, (decision.high - decision.low) / 25 // decision.step * decision.step)
    moved = rules.tidy(constant + way * step)
    if _action(sheet, place).terms != rules.constant_action(decision, 0).terms:
        return moved
    # No range leads from a pass to none: it would hold amounts too small to spread, and no date.
    is_a_leap = decision.smallest > decision.step or any(
        other.dates == decision.name for other in sheet.vocabulary.variables.values()
    )
    if is_a_leap and min(moved, constant) < max(decision.smallest, decision.step):
        return constant
    return float(min(max(moved, min(decision.low, constant)), max(decision.high, constant)))


def _ends(sheet: RuleSheet, chosen: list[_Option]) -> _Ends:
    """The two ends of each range or, for a choice, all its labels."""
    ends = {}
    for place in sorted({option.place for option in chosen}):
        within = [_Option(place, _action(sheet, place).constant)]
        within += [option for option in chosen if option.place == place]
        is_choice = sheet.vocabulary[place.decision].kind is Kind.CHOICE
        ends[place] = within if is_choice else [min(within), max(within)]
    return ends


def _amount_corners(sheet: RuleSheet, ends: _Ends) -> Iterator[RuleSheet]:
    """All amounts low, then all high, with each other decision at the end that loses more."""
    for side in (0, -1):
        constants = {
            place: (
                pair[side]
                if sheet.vocabulary[place.decision].resource
                else max(pair, key=lambda end: end.loss_eur_ha)
            ).constant
            for place, pair in ends.items()
        }
        yield _with_constants(sheet, constants)


def _keeps_budget(
    evaluator: SheetEvaluator, corner: SheetEvaluator, start: RuleSheet, ends: _Ends, rounds: int
) -> bool:
    """Search from `start` for a corner that loses too much."""
    corner.adopt(start)
    for rounds_left in reversed(range(rounds + 1)):
        losses = -evaluator.gains(corner.sheet)
        bearable_eur_ha = BUDGET_EUR_HA - Estimate.of(losses).margin
        if not is_nearly_as_good(evaluator.estimate(losses), bearable_eur_ha):
            return False
        if not rounds_left or not _worsen(corner, ends):
            break
    return True


def _worsen(corner: SheetEvaluator, ends: _Ends) -> bool:
    """Send each decision in turn to another end wherever that loses more; say if any moved."""
    before = corner.sheet
    groups = [
        (stage, ranks, name)
        for stage, name in dict.fromkeys((place.stage, place.decision) for place in ends)
        for ranks in _tried_together(before, stage)
    ]
    for stage, ranks, name in groups:
        others = {
            place: [
                end.constant
                for end in ends[place]
                if end.constant != _action(corner.sheet, place).constant
            ]
            for place in ends
            if place.decision == name and place.rank in ranks
        }
        fired_in = corner.fired_in(stage)
        for index in range(max(map(len, others.values()), default=0)):
            constants = {place: rest[index] for place, rest in others.items() if index < len(rest)}
            gains = corner.gains(_with_constants(corner.sheet, constants))
            worse = {p: c for p, c in constants.items() if gains[fired_in[p.rank]].sum() < 0}
            corner.adopt(_with_constants(corner.sheet, worse))
    return corner.sheet != before
