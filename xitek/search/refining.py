"""Tune a sheet again, for a changed reward or until the goal's limits hold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import rules
from rules.fitting import nearby_actions
from xitek.extraction import polish_sheet, prune_sheet
from xitek.extraction.evaluator import SheetEvaluator
from xitek.extraction.polishing import workable
from xitek.extraction.pruning import keeps_direction
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import BATCH, Process
from xitek.scoring.playing import (
    validation_seasons,
)
from xitek.search.baselines import REFINING_EFFORT
from xitek.search.constraints import Judge, Move, Solution, climb, seek_goal
from xitek.study.sections import Search
from xitek.wheat import WheatProcess

# Enough for a condition to pay if it spares an override in one season out of twenty.
OVERRIDE_EUR_HA = 8.0
BREVITY_EUR_HA = 0.8  # what a shorter sheet may always lose


def charging_overrides(process: WheatProcess) -> WheatProcess:
    """For the search of rules alone: a sheet must state a cap, and not count on being cut to it."""
    return process.with_lagrangian(replace(process.lagrangian, override_eur_ha=OVERRIDE_EUR_HA))


def refined(
    process: Process[Any], sheet: rules.RuleSheet, seed: int, effort: float
) -> rules.RuleSheet:
    """The sheet's numbers tuned to a changed reward, less the rules that no longer pay."""
    effort *= REFINING_EFFORT
    polished = polish_sheet(process, sheet, seed, effort)
    return prune_sheet(process, polished, seed, effort, BREVITY_EUR_HA)


def polish_for_goal(
    process: WheatProcess, sheet: rules.RuleSheet, seed: int, effort: float
) -> Solution[RulePolicy]:
    def improve(priced: WheatProcess, policy: RulePolicy) -> RulePolicy:
        return RulePolicy(refined(charging_overrides(priced), policy.sheet, seed, effort))

    return seek_goal(process, RulePolicy(sheet), improve, validation_seasons(seed, effort))


def mixed(
    judge: Judge, solution: Solution[RulePolicy], search: Search, seed: int
) -> Solution[RulePolicy]:
    """The rules grown to use the room that they leave under a limit.

    A rule that takes a dear precaution only in some seasons earns next to nothing at the limit's
    price, so pruning drops it. Here rules are kept for what they add to the goal itself.
    """

    def improve(priced: WheatProcess, policy: RulePolicy) -> RulePolicy:
        charged, effort = charging_overrides(priced), search.effort * REFINING_EFFORT
        return RulePolicy(polish_sheet(charged, policy.sheet, seed, effort, search.max_rules))

    priced = judge.process.with_lagrangian(solution.lagrangian)
    grown = seek_goal(priced, improve(priced, solution.strategy), improve, judge.seasons)
    sheet = grown.strategy.sheet
    cases = SheetEvaluator(priced, replace(judge.seasons, count=BATCH), sheet)

    def is_as_good(rival: rules.RuleSheet) -> bool:
        merit, held = judge.merit(rival), judge.merit(sheet)
        loses_little = merit.value_eur_ha > held.value_eur_ha - BREVITY_EUR_HA
        return merit.meets_limits and loses_little and keeps_direction(rival, sheet)

    for stage in cases.due_stages():
        while True:
            shorter = rules.shorter(sheet.stages[stage], sheet.vocabulary, cases.known(stage))
            rivals = (
                sheet.with_stage(stage, held) for held in shorter if held != sheet.stages[stage]
            )
            if not (fit := [rival for rival in rivals if is_as_good(rival)]):
                break
            sheet = max(fit, key=judge.merit)
    return replace(grown, strategy=RulePolicy(sheet), merit=judge.merit(sheet))


def tightened(judge: Judge, solution: Solution[RulePolicy]) -> Solution[RulePolicy]:
    """The rules with their numbers moved as near to the limits as pays."""
    sheet = climb(solution.strategy.sheet, _moves, _moved, judge.merit)
    return replace(solution, strategy=RulePolicy(sheet), merit=judge.merit(sheet))


def _moves(sheet: rules.RuleSheet) -> Iterator[Move]:
    """One number of one rule a step higher or lower."""
    for stage, held in enumerate(workable(sheet).stages):
        for rank, rule in enumerate(held):
            for action in rules.telling_actions(rule, sheet.vocabulary):
                if sheet.vocabulary[action.decision].kind is not rules.Kind.CHOICE:
                    nearby = nearby_actions(action, sheet.vocabulary)
                    yield from ({(stage, rank, action.decision): each} for each in nearby)


def _moved(sheet: rules.RuleSheet, move: Move) -> rules.RuleSheet:
    """The sheet after a move, or as it was if a dose would then go the wrong way."""
    rival = workable(sheet)
    for (stage, rank, _), action in move.items():
        rival = rival.with_rule(stage, rank, rival.stages[stage][rank].with_action(action))
    return rules.without_idle_dates(rival) if keeps_direction(rival, sheet) else sheet
