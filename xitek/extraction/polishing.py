"""Better numbers for a sheet, by local search on training seasons."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import rules
from rules import Action, RuleSheet, Variable
from rules.fitting import neighbours, tune_rules
from xitek.estimate import Estimate
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.pruning import plainly_worded
from xitek.extraction.responses import simulated_cases
from xitek.process import Process, Stream

MAX_SWEEPS = 3
MAX_TRANSFERS = 4
MAX_CLIMBS = 6
WORTH_A_MOVE_EUR_HA = 0.15
SETTLED_EUR_HA = 1.0  # a sweep that gains less is the last


def polish_sheet(
    process: Process[Any], sheet: RuleSheet, seed: int, effort: float = 1.0
) -> RuleSheet:
    """Tune thresholds, decisions and coefficients, adding no rule. Ranges are dropped."""
    seasons = seasons_for(seed, Stream.TRAINING, effort / 2)
    training = SheetEvaluator(process, seasons, rules.without_ranges(sheet))
    for _ in range(MAX_SWEEPS):
        gain = sum(
            _tune_stage(training, stage) + climb(training, stage)
            for stage in training.due_stages()[::-1]
        )
        if gain + transfer_amounts(training) < SETTLED_EUR_HA:
            break
    return plainly_worded(training)


def _tune_stage(training: SheetEvaluator, stage: int) -> float:
    """Decisions that each pay may not pay together: they are then moved one at a time."""
    cases, held = simulated_cases(training, stage), training.sheet.stages[stage]
    tuned = tune_rules(cases, held)
    rivals = [tuned]
    if len(tuned) == len(held) and len(cases.responses) > 1:
        rivals += [
            tuple(old.with_action(new.actions[i]) for old, new in zip(held, tuned, strict=True))
            for i in range(len(cases.responses))
        ]
    for rival in dict.fromkeys(rivals):
        sheet = training.sheet.with_stage(stage, rival)
        gain = float(training.gains(sheet).mean())
        if gain > WORTH_A_MOVE_EUR_HA:
            training.adopt(sheet)
            return gain
    return 0.0


def climb(training: SheetEvaluator, stage: int) -> float:
    """Move a repeated stage's numbers one at a time, playing whole seasons for each move.

    What a decision earns at one visit says little of a threshold that acts at all of them.
    """
    total = 0.0
    for _ in range(MAX_CLIMBS if training.sheet.vocabulary.stages[stage].clock else 0):
        held, vocabulary = training.sheet.stages[stage], training.sheet.vocabulary
        nearby = [held, *neighbours(held, vocabulary, training.known(stage))]
        sheet, gains = training.best_of(training.sheet.with_stage(stage, rival) for rival in nearby)
        if not Estimate.of(gains).exceeds(WORTH_A_MOVE_EUR_HA):
            break
        training.adopt(sheet)
        total += float(gains.mean())
    return total


def transfer_amounts(training: SheetEvaluator) -> float:
    """Move a resource from one pass to another, which no change to a single stage can do."""
    total = 0.0
    for _ in range(MAX_TRANSFERS):
        tried = [(Estimate.of(training.gains(sheet)), sheet) for sheet in _transfers(training)]
        paying = [(gain, sheet) for gain, sheet in tried if gain.exceeds(WORTH_A_MOVE_EUR_HA)]
        if not paying:
            break
        gain, sheet = max(paying, key=lambda pair: pair[0].mean)
        training.adopt(sheet)
        total += gain.mean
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
        constant = action.constant + shift
        return replace(
            action,
            constant=constant if action.terms else min(max(constant, amount.low), amount.high),
        )

    return sheet.with_stage(
        stage, (r.with_action(moved(r.action(amount.name))) for r in sheet.stages[stage])
    )
