"""From a learned Q-function to a short sheet.

Regret trees on the Q-function give a first sheet. Policy iteration then goes on among
rules: stage by stage from the last, every decision is simulated with the sheet playing the
rest, and the stage's rules are grown again on those results. Training seasons set every
number; validation seasons choose between rule lists and prune them.
"""

from collections.abc import Callable
from typing import Any

import rules
from rules import Rule, RuleSheet, Vocabulary
from rules.fitting import grow_rules, tune_rules
from xitek.errors import InputError
from xitek.learning import QFunction, evaluate_policy_into_q
from xitek.process import Policy, Process, Stream
from xitek.sheet.polishing import move_doses
from xitek.sheet.pruning import choose, prune_sheet
from xitek.sheet.ranges import add_ranges
from xitek.sheet.responses import learned_cases, simulated_cases
from xitek.sheet.trials import Trial, seasons_for

MAX_RULES = 20
MAX_SWEEPS = 4
SKETCH_SHARE = 0.25  # of the training seasons, for the first sweep from each starting point
Q_EPISODES_A_SEASON = 24


def extract_sheet(
    process: Process[Any],
    vocabulary: Vocabulary,
    q_function: QFunction | None,
    policy: Policy,
    seed: int,
    *,
    start: RuleSheet | None = None,
    max_rules: int = 5,
    effort: float = 1.0,
    with_ranges: bool = True,
    on_progress: Callable[[float], None] | None = None,
) -> RuleSheet:
    """At most `max_rules` rules a stage that earn as much as they can of the process's reward.

    A learner without a Q-function has its `policy` evaluated into one.
    The search also runs from `start`, usually the fixed plan, and the better sheet is kept.
    `on_progress` is given the share of the work that is done.
    """
    if not 1 <= max_rules <= MAX_RULES:
        raise InputError(f"max_rules is {max_rules}: give a number from 1 to {MAX_RULES}")
    report = on_progress or (lambda share: None)
    first = rules.without_ranges(start) if start else _middle_plan(vocabulary)
    validation = Trial(process, seasons_for(seed, Stream.VALIDATION, effort), first)
    sketching = Trial(process, seasons_for(seed, Stream.TRAINING, effort * SKETCH_SHARE), first)
    if q_function is None:
        episodes = Q_EPISODES_A_SEASON * validation.count
        q_function = evaluate_policy_into_q(process, policy, seed, episodes)
    sketches = [_from_q_function(sketching, q_function, max_rules), *([first] if start else [])]
    report(0.05)
    if effort >= SKETCH_SHARE:  # with less, the sketches would cost as much as the sheet
        sketches = [_sweep(sketching, validation, sketch, max_rules) for sketch in sketches]
    report(0.3)
    sheet = choose(validation, sketches)
    training = Trial(process, seasons_for(seed, Stream.TRAINING, effort), sheet)
    for _ in range(min(max(round(effort), 1), MAX_SWEEPS)):
        sketching.adopt(sheet)
        move_doses(sketching)
        sheet = choose(validation, [sheet, sketching.sheet])
        sheet = _sweep(training, validation, sheet, max_rules)
    report(0.7)
    sheet = prune_sheet(process, sheet, seed, effort)
    report(0.75)
    if with_ranges:
        sheet = add_ranges(process, sheet, seed, effort)
    report(1.0)
    return sheet


def _middle_plan(vocabulary: Vocabulary) -> RuleSheet:
    def middle(d: rules.Variable) -> rules.Action:
        return rules.constant_action(d, d.low + (d.high - d.low) / 2 // d.step * d.step)

    stages = (tuple(map(middle, stage.decisions)) for stage in vocabulary.stages)
    return RuleSheet(
        vocabulary, tuple((Rule((), actions),) if actions else () for actions in stages)
    )


def _from_q_function(training: Trial, q_function: QFunction, max_rules: int) -> RuleSheet:
    """From the first stage on, so that each is fitted on the fields that the rules above leave."""
    for stage in training.sheet.deciding_stages:
        grown = grow_rules(learned_cases(training, stage, q_function), max_rules)[-1]
        training.adopt(training.sheet.with_stage(stage, grown))
    return training.sheet


def _sweep(training: Trial, validation: Trial, sheet: RuleSheet, max_rules: int) -> RuleSheet:
    for stage in reversed(sheet.deciding_stages):
        training.adopt(sheet)
        validation.adopt(sheet)
        cases, held = simulated_cases(training, stage), sheet.stages[stage]
        rivals = grow_rules(cases, max_rules)
        if len(held) <= max_rules:
            rivals += [tune_rules(cases, held), held]
        sheet = choose(
            validation, [sheet.with_stage(stage, rival) for rival in dict.fromkeys(rivals)]
        )
    return sheet
