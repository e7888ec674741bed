"""From a learned Q-function to a short sheet.

Regret trees on the Q-function give a first sheet. Policy iteration then goes on among
rules: stage by stage from the last, every decision is simulated with the sheet playing the
rest, and the stage's rules are grown again on those results. Training seasons set every
number; validation seasons choose between rule lists and prune them.
"""

from collections.abc import Callable
from typing import Any

import rules
from rules import RuleSheet
from rules.fitting import grow_rules, tune_rules
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.polishing import climb, transfer_amounts
from xitek.extraction.pruning import choose, prune_sheet
from xitek.extraction.responses import learned_cases, simulated_cases
from xitek.learning import QFunction
from xitek.process import Process, Stream

MAX_SWEEPS = 4
SKETCH_SHARE = 0.25  # of the training seasons, for the first sweep from each starting point


def extract_sheet(
    process: Process[Any],
    q_function: QFunction,
    start: RuleSheet,
    seed: int,
    max_rules: int = 5,
    effort: float = 1.0,
    report: Callable[[float], None] = lambda share: None,
) -> RuleSheet:
    """At most `max_rules` rules a stage that earn as much as they can of the process's reward.

    The search also runs from `start`, usually the fixed plan, and the better sheet is kept.
    `report` is given the share of the work that is done.
    """
    first = rules.without_ranges(start)
    validation = SheetEvaluator(process, seasons_for(seed, Stream.VALIDATION, effort), first)
    sketching = SheetEvaluator(
        process, seasons_for(seed, Stream.TRAINING, effort * SKETCH_SHARE), first
    )
    sketches = [_from_q_function(sketching, q_function, max_rules), first]
    report(0.05)
    if effort >= SKETCH_SHARE:  # with less, the sketches would cost as much as the sheet
        sketches = [_sweep(sketching, validation, sketch, max_rules) for sketch in sketches]
    report(0.4)
    sheet = choose(validation, sketches)
    training = SheetEvaluator(process, seasons_for(seed, Stream.TRAINING, effort), sheet)
    for _ in range(min(max(round(effort), 1), MAX_SWEEPS)):
        sketching.adopt(sheet)
        transfer_amounts(sketching)
        sheet = choose(validation, [sheet, sketching.sheet])
        sheet = _sweep(training, validation, sheet, max_rules)
    report(0.9)
    sheet = prune_sheet(process, sheet, seed, effort)
    report(1.0)
    return sheet


def _from_q_function(training: SheetEvaluator, q_function: QFunction, max_rules: int) -> RuleSheet:
    """From the first stage on, so that each is fitted on the fields that the rules above leave."""
    for stage in training.due_stages():
        grown = grow_rules(learned_cases(training, stage, q_function), max_rules)[-1]
        training.adopt(training.sheet.with_stage(stage, grown))
    return training.sheet


def _sweep(
    training: SheetEvaluator, validation: SheetEvaluator, sheet: RuleSheet, max_rules: int
) -> RuleSheet:
    for stage in reversed(training.due_stages()):
        training.adopt(sheet)
        validation.adopt(sheet)
        cases, held = simulated_cases(training, stage), sheet.stages[stage]
        rivals = grow_rules(cases, max_rules)
        if len(held) <= max_rules:
            rivals += [tune_rules(cases, held), held]
        sheet = choose(
            validation, [sheet.with_stage(stage, rival) for rival in dict.fromkeys(rivals)]
        )
        training.adopt(sheet)
        if climb(training, stage):
            sheet = choose(validation, [sheet, training.sheet])
    return sheet
