"""Better numbers for a sheet, by local search on training seasons."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import rules
from rules import Action, RuleSheet, Variable
from rules.fitting import grow_rules, neighbours, tune_rules
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.pruning import keeps_direction, plainly_worded
from xitek.extraction.responses import simulated_cases
from xitek.process import Process, Stream

MAX_SWEEPS = 3
MAX_TRANSFERS = 4
MAX_CLIMBS = 4
MOVES_A_CLIMB = 5
WORTH_A_MOVE_EUR_HA = 0.15
SETTLED_EUR_HA = 1.0  # a sweep that gains less is the last


def polish_sheet(
    process: Process[Any], sheet: RuleSheet, seed: int, effort: float = 1.0, max_rules: int = 0
) -> RuleSheet:
    """The sheet with its thresholds, decisions and coefficients tuned, and without ranges.

    A single stage that has fewer than `max_rules` rules may gain one at each sweep.
    """
    seasons = seasons_for(seed, Stream.TRAINING, effort / 2)
    training = SheetEvaluator(process, seasons, workable(sheet))
    for _ in range(MAX_SWEEPS):
        gain = sum(
            _tune_stage(training, stage, max_rules) + climb_stage(training, stage)
            for stage in training.due_stages()[::-1]
        )
        if gain + transfer_amounts(training) < SETTLED_EUR_HA:
            break
    return plainly_worded(training)


def workable(sheet: RuleSheet) -> RuleSheet:
    """Without ranges, and with a sensible date for each pass that a search may bring back."""
    stages = rules.without_ranges(sheet).stages
    return replace(sheet, stages=tuple(rules.with_usual_dates(s, sheet.vocabulary) for s in stages))


def _adopt_if_better(training: SheetEvaluator, rival: RuleSheet) -> float:
    """The gain made by adopting a rival, or 0 if it is not worth the move."""
    if not keeps_direction(rival, training.sheet):
        return 0.0
    return training.adopt_if_it_gains(rival, WORTH_A_MOVE_EUR_HA)


def _tune_stage(training: SheetEvaluator, stage: int, max_rules: int) -> float:
    """Decisions that each pay may not pay together: they are then moved one at a time."""
    cases = simulated_cases(training, stage, free_formulas=False)
    held = training.sheet.stages[stage]
    tuned = tune_rules(cases, held)
    rivals = [tuned]
    if len(tuned) < max_rules and not training.sheet.vocabulary.stages[stage].clock:
        rivals.insert(0, grow_rules(cases, len(tuned) + 1, tuned)[-1])
    if len(tuned) == len(held) and len(cases.responses) > 1:
        rivals += [
            tuple(old.with_action(new.actions[i]) for old, new in zip(held, tuned, strict=True))
            for i in range(len(cases.responses))
        ]
    for rival in dict.fromkeys(rivals):
        sheet = training.sheet.with_stage(stage, rival)
        if gain := _adopt_if_better(training, sheet):
            return gain
    return 0.0


def climb_stage(training: SheetEvaluator, stage: int) -> float:
    """Move a repeated stage's numbers one at a time, playing whole seasons for each move.

    What a decision earns at one visit says little of a threshold that acts at all of them.
    """
    total, vocabulary = 0.0, training.sheet.vocabulary
    for _ in range(MAX_CLIMBS if vocabulary.stages[stage].clock else 0):
        start = training.sheet
        nearby = neighbours(start.stages[stage], vocabulary, training.known(stage))
        moves = {start.with_rule(stage, rank, rule): (rank, rule) for rank, rule in nearby}
        for rank, rule in map(moves.__getitem__, training.ranked(moves)[:MOVES_A_CLIMB]):
            if training.sheet.stages[stage][rank] == start.stages[stage][rank]:
                moved = training.sheet.with_rule(stage, rank, rule)
                total += _adopt_if_better(training, moved)
        if training.sheet is start:
            break
    return total


def transfer_amounts(training: SheetEvaluator) -> float:
    """Move a resource from one pass to another, which no change to a single stage can do."""
    total = 0.0
    for _ in range(MAX_TRANSFERS):
        ranked = training.ranked(_transfers(training))
        gain = _adopt_if_better(training, ranked[0]) if ranked else 0.0
        if not gain:
            break
        total += gain
    return total


def _transfers(training: SheetEvaluator) -> Iterator[RuleSheet]:
    sheet = training.sheet
    vocabulary = sheet.vocabulary
    amounts = {
        decision: stage
        for stage in training.due_stages()
        for decision in vocabulary.stages[stage].decisions
        if decision.resource and vocabulary.stages[stage].clock is None
    }
    for giver, taker in permutations(amounts, 2):
        spare = training.applied(amounts[giver])[giver.name].mean() - giver.low
        if spare > 0 and giver.resource == taker.resource:
            step = giver.step * max(round(min(10, (giver.high - giver.low) / 2) / giver.step), 1)
            yield _shifted(_shifted(sheet, giver, -step), taker, step)
            emptied = rules.set_decision(sheet, giver.name, giver.low)
            yield _shifted(emptied, taker, round(spare / step) * step)


def _shifted(sheet: RuleSheet, amount: Variable, shift: float) -> RuleSheet:
    stage = sheet.vocabulary.stage_index(amount)

    def moved(action: Action) -> Action:
        constant = rules.tidy(action.constant + shift)
        if not action.terms:
            constant = min(constant, amount.high) if constant >= amount.smallest else 0.0
        return replace(action, constant=constant if action.terms else max(constant, amount.low))

    return sheet.with_stage(
        stage, (r.with_action(moved(r.action(amount.name))) for r in sheet.stages[stage])
    )
