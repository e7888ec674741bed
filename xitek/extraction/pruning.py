"""Keeping a sheet short: whatever a reader must read has to pay, on validation seasons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import rules
from rules import Action, Kind, RuleSheet, Term
from xitek.estimate import Estimate
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.responses import PRICE_EUR_HA
from xitek.process import Process, Stream, Values

LEAST_EFFORT = 0.25  # on fewer seasons, noise passes for a gain too often
NEAR_A_BOUND_STEPS = 2


def _length(sheet: RuleSheet) -> float:
    return sum(rules.reading_effort(stage, sheet.vocabulary) for stage in sheet.stages)


def choose(validation: SheetEvaluator, sheets: Sequence[RuleSheet]) -> RuleSheet:
    """The sheet that earns most, net of the price of its length."""
    return validation.ranked(sheets, lambda sheet: PRICE_EUR_HA * _length(sheet))[0]


def prune_sheet(
    process: Process[Any], sheet: RuleSheet, seed: int, effort: float = 1.0
) -> RuleSheet:
    """Drop, cheapest first, each rule, condition, term or bound that does not pay, and ranges."""
    seasons = seasons_for(seed, Stream.VALIDATION, max(effort, LEAST_EFFORT))
    validation = SheetEvaluator(process, seasons, rules.without_ranges(sheet))
    stages = validation.due_stages()
    # What one stage drops changes what the others' rules earn, so all are judged again.
    waiting = stages.copy()
    while waiting:
        stage = waiting.pop()
        if _drop_one(validation, stage):
            waiting = [
                *(other for other in stages if other not in (*waiting, stage)),
                *waiting,
                stage,
            ]
    return plainly_worded(validation)


def _drop_one(validation: SheetEvaluator, stage: int) -> bool:
    sheet, idle = validation.sheet, []
    shorter = rules.shorter(sheet.stages[stage], sheet.vocabulary, validation.known(stage))
    for rival in (sheet.with_stage(stage, held) for held in dict.fromkeys(shorter)):
        price = PRICE_EUR_HA * min(_length(sheet) - _length(rival), 1.5)
        gain = validation.gain_against(rival, -price)
        if not Estimate(-gain.mean, gain.se).exceeds(price):
            idle.append((-gain.mean - price, rival))
    if idle:
        validation.adopt(min(idle, key=lambda pair: pair[0])[1])
    return bool(idle)


def plainly_worded(evaluator: SheetEvaluator) -> RuleSheet:
    """The same decisions in the evaluator's seasons, in the words that say best what happens."""
    sheet = evaluator.sheet
    for stage in evaluator.due_stages():
        fired, after = (
            evaluator.fired(stage),
            {**evaluator.known(stage), **evaluator.applied(stage)},
        )
        for rank in np.unique(fired):
            rule = sheet.stages[stage][rank]
            own = {name: values[fired == rank] for name, values in after.items()}
            actions = (_plain_bounds(_plain_date(a, sheet, own), sheet, own) for a in rule.actions)
            sheet = sheet.with_rule(stage, rank, replace(rule, actions=tuple(actions)))
    return rules.without_idle_dates(sheet)


def _plain_date(action: Action, sheet: RuleSheet, seasons: Values) -> Action:
    """Name the observed date that the work waits for, where the rule's own is always past."""
    decision = sheet.vocabulary[action.decision]
    if decision.kind is Kind.DATE and decision.anchor is None:
        for seen in sheet.vocabulary.stage_of(decision).observations:
            if seen.kind is Kind.DATE and (seasons[decision.name] == seasons[seen.name]).all():
                return Action(decision.name, 0.0, (Term(seen.name),))
    return action


def _plain_bounds(action: Action, sheet: RuleSheet, seasons: Values) -> Action:
    """Leave out an end of the range that a formula never comes near."""
    decision = sheet.vocabulary[action.decision]
    if not decision.resource:
        return action
    amounts = rules.action_values(action, sheet.vocabulary, seasons, len(seasons[decision.name]))
    room = NEAR_A_BOUND_STEPS * decision.step
    if action.floor == decision.low and amounts.min() > decision.low + room:
        action = replace(action, floor=None)
    if action.ceiling == decision.high and amounts.max() < decision.high - room:
        action = replace(action, ceiling=None)
    return rules.as_it_runs(action, decision)
