"""Better numbers for a sheet, found by simulation on training seasons."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import rules
from rules import Action, RuleSheet, Variable
from rules.fitting import tune_rules
from xitek.estimate import Estimate
from xitek.extraction.bench import Bench, seasons_for
from xitek.extraction.pruning import plainly_worded
from xitek.extraction.responses import simulated_cases
from xitek.process import Process, Stream

MAX_SWEEPS = 3
MAX_TRANSFERS = 4
WORTH_A_MOVE_EUR_HA = 0.15
SETTLED_EUR_HA = 1.0  # a sweep that gains less is the last


def polish_sheet(
    process: Process[Any], sheet: RuleSheet, seed: int, effort: float = 1.0
) -> RuleSheet:
    """Tune thresholds, decisions and coefficients, adding no rule. Ranges are dropped."""
    seasons = seasons_for(seed, Stream.TRAINING, effort / 2)
    training = Bench(process, seasons, rules.without_ranges(sheet))
    for _ in range(MAX_SWEEPS):
        gain = sum(_tune_stage(training, stage) for stage in sheet.deciding_stages[::-1])
        if gain + move_doses(training) < SETTLED_EUR_HA:
            break
    return plainly_worded(training)


def _tune_stage(training: Bench, stage: int) -> float:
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


def move_doses(training: Bench) -> float:
    """Move fertiliser from one pass to another, which no change to a single stage can do."""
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


def _transfers(training: Bench) -> Iterator[RuleSheet]:
    sheet = training.sheet
    applied = training.known(len(sheet.stages))
    doses = [variable for variable in sheet.vocabulary.variables.values() if variable.is_dose]
    for giver, taker in permutations(doses, 2):
        spare = applied[giver.name].mean() - giver.low
        if spare > 0:
            step = max(giver.step, round(10 / giver.step) * giver.step)
            yield _shifted(_shifted(sheet, giver, -step), taker, step)
            emptied = rules.set_decision(sheet, giver.name, giver.low)
            yield _shifted(emptied, taker, round(spare / step) * step)


def _shifted(sheet: RuleSheet, dose: Variable, shift: float) -> RuleSheet:
    stage = sheet.vocabulary.stage_index(dose)

    def moved(action: Action) -> Action:
        constant = action.constant + shift
        return replace(
            action, constant=constant if action.terms else min(max(constant, dose.low), dose.high)
        )

    return sheet.with_stage(
        stage, (r.with_action(moved(r.action(dose.name))) for r in sheet.stages[stage])
    )
