"""The best constants that could stand in for rules: what their gain is measured against."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import rules
from rules import Action, Rule, RuleSheet
from xitek.extraction.evaluator import MAX_BATCHES, SheetEvaluator
from xitek.extraction.responses import spread_levels
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan, best_fixed_plan
from xitek.learning.plan_search import Depth
from xitek.process import BATCH, Episodes, Process, Stream

PLAN_EFFORT = 0.25  # of a fixed plan's search, from a start that is already near
FORMULA_SHIFTS = (-4, -3, -2, -1, 1, 2, 3, 4)  # in steps of the decision


def validation_beside(episodes: Episodes) -> Episodes:
    """As many validation seasons as `episodes`, within what the process keeps at hand."""
    count = min(max(episodes.count, BATCH), BATCH * MAX_BATCHES)
    return Episodes(episodes.seed, Stream.VALIDATION, 0, count)


def adapting_stages(sheet: RuleSheet) -> list[int]:
    return [
        stage
        for stage, held in enumerate(sheet.stages)
        if len(held) > 1 or any(_formulas(rule, sheet) for rule in held)
    ]


def adaptation_steps(
    process: Process[Any], sheet: RuleSheet, plan: FixedPlan, seed: int, effort: float = 1.0
) -> dict[str, RuleSheet]:
    """Sheets that lead from the fixed plan to `sheet`, each under the name of the stage it frees.

    One more stage follows its rules at each step, from the last back, since an early amount
    that varies only pays if the later ones make up for it. The other stages take the best
    constants, set again on validation seasons. No stage is thus credited with a gain that
    a constant would also make, and the steps add up to the whole gain over `plan`.
    """
    stages = adapting_stages(sheet)[::-1]
    return {
        sheet.vocabulary.stages[stage].name: sheet
        if stage == stages[-1]
        else with_best_plan(process, sheet, stages[: index + 1], seed, effort, plan)
        for index, stage in enumerate(stages)
    }


def with_best_plan(
    process: Process[Any],
    sheet: RuleSheet,
    kept: Sequence[int],
    seed: int,
    effort: float,
    start: FixedPlan | None = None,
) -> RuleSheet:
    """The sheet with the best constants, or the best calendar, at every stage but those `kept`."""
    adapting = RulePolicy(sheet), [sheet.vocabulary.stages[stage].name for stage in kept]
    plan = best_fixed_plan(
        process,
        seed,
        effort * PLAN_EFFORT,
        start,
        adapting=adapting,
        stream=Stream.VALIDATION,
        depth=Depth.DOUBLE_CHANGES if start else Depth.LEAPS,
    )
    return rules.plan_sheet(sheet.vocabulary, plan.decisions, plan.calendars).completed_by(sheet)


def stand_in(validation: SheetEvaluator, stage: int, rank: int) -> tuple[RuleSheet, int] | None:
    """The held sheet without a rule, and the rank of the rule that then has the best constants.

    A rule is struck out, and the rule below that takes most of its cases is set again where the
    two differ. A stage's last rule stays, with its formulas replaced. None if it has no formula.
    """
    vocabulary = validation.sheet.vocabulary
    sheet = validation.sheet.with_stage(
        stage, rules.with_usual_dates(validation.sheet.stages[stage], vocabulary)
    )
    held = sheet.stages[stage]
    is_last = rank == len(held) - 1
    if is_last:
        heir, names = rank, [action.decision for action in _formulas(held[rank], sheet)]
        if not names:
            return None
    else:
        own = validation.fired(stage) == rank
        below = rules.first_match(held[rank + 1 :], vocabulary, validation.known(stage), len(own))
        heir = rank + int(np.bincount(below[own], minlength=1).argmax())
        names = [a.decision for a in held[heir + 1].actions if a not in held[rank].actions]
        names = names if own.any() else []  # a rule that never fires is worth just nothing
        kept = (*held[:rank], *held[rank + 1 : -1], replace(held[-1], conditions=()))
        sheet = sheet.with_stage(stage, kept)
    for name in names * min(len(names), 2):
        rule = sheet.stages[stage][heir]
        levels = spread_levels(validation.levels(name))
        actions = [rules.constant_action(vocabulary[name], level) for level in levels]
        if not (is_last and rules.adapts(rule.action(name), vocabulary)):
            actions = [*_shifted(rule.action(name), sheet), *actions]
        sheet = validation.ranked(
            sheet.with_rule(stage, heir, rule.with_action(a)) for a in actions
        )[0]
    return sheet, heir


def _formulas(rule: Rule, sheet: RuleSheet) -> list[Action]:
    return [action for action in rule.actions if rules.adapts(action, sheet.vocabulary)]


def _shifted(action: Action, sheet: RuleSheet) -> Iterator[Action]:
    """The action as it is and, for a formula, with other values of its constant."""
    yield action
    if rules.adapts(action, sheet.vocabulary):
        step = sheet.vocabulary[action.decision].step
        for steps in FORMULA_SHIFTS:
            yield replace(action, constant=rules.tidy(action.constant + steps * step))
