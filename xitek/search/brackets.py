"""The values that a sheet shows in brackets, as nearly as good as its own."""

from collections.abc import Callable
from dataclasses import replace

import rules
from xitek.extraction import add_ranges
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.ranges import is_nearly_as_good
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes, Stream
from xitek.scoring.playing import (
    Rehearsal,
    meets_limits,
    validation_seasons,
)
from xitek.search.constraints import Solution
from xitek.search.refining import charging_overrides
from xitek.wheat import WheatProcess
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.varieties import sowing, varieties_sown, with_equal_needs


def with_ranges(
    process: WheatProcess, solution: Solution[RulePolicy], seed: int, effort: float
) -> rules.RuleSheet:
    """Where the rules meet the study's limits, so must the values that are nearly as good."""
    goal, rehearsal = process.problem.goal, Rehearsal(process, validation_seasons(seed, effort))

    def is_allowed(sheet: rules.RuleSheet) -> bool:
        if not (goal.limits and solution.merit.meets_limits):
            return True
        return meets_limits(rehearsal.play(RulePolicy(sheet)), goal)

    sheet = solution.strategy.sheet
    sown = tuple(map(sheet.vocabulary[VARIETY].labels.index, varieties_sown(sheet)))
    narrowed = replace(process.problem, searched_varieties=sown)
    priced = charging_overrides(process.with_problem(narrowed, solution.lagrangian))
    sheet = add_ranges(priced, sheet, seed, effort, is_allowed)
    return _with_varieties(priced, sheet, seasons_for(seed, Stream.VALIDATION, 1 / 4), is_allowed)


def _with_varieties(
    process: WheatProcess,
    sheet: rules.RuleSheet,
    seasons: Episodes,
    is_allowed: Callable[[rules.RuleSheet], bool],
) -> rules.RuleSheet:
    """The sheet with each variety in brackets that is as good when all have the same balance.

    They stand outside the budget of the other brackets, which their doubt would swamp.
    """
    sown = process.problem.searched_varieties
    level = process.with_problem(with_equal_needs(process.problem), process.lagrangian)
    evaluator = SheetEvaluator(level, seasons, sheet)
    rivals = {
        float(index): sowing(sheet, constant=float(index), nearly_as_good=())
        for index in range(len(process.problem.farm.varieties))
        if index not in sown
    }
    as_good = [
        index
        for index, rival in rivals.items()
        if is_nearly_as_good(evaluator.estimate(-evaluator.gains(rival))) and is_allowed(rival)
    ]
    return sowing(sheet, nearly_as_good=(*map(float, sown), *as_good)) if as_good else sheet
