"""Set the baselines as well as they can be set, and hold them to the study's goal."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan, best_fixed_plan
from xitek.process import Categorical, Continuous, Episodes, Policy
from xitek.scoring.playing import play_one, validation_seasons
from xitek.search.by_kind import fixed_rules_by_kind
from xitek.search.constraints import Solution, merit_of, seek_goal
from xitek.search.practice import tuned_practice
from xitek.wheat import WheatProcess

REFINING_EFFORT = 0.3
TIGHTENING_SWEEPS = 3


@dataclass(frozen=True)
class Baselines:
    """`plan` is common to all fields, where `fixed` may have a plan for each kind.

    `rivals` are other published methods, scored beside the two baselines.
    """

    plan: Solution[FixedPlan]
    fixed: rules.RuleSheet
    practice: rules.RuleSheet
    rivals: Mapping[str, rules.RuleSheet] = field(default_factory=dict)

    @property
    def sheets(self) -> dict[str, rules.RuleSheet]:
        return {"practice": self.practice, "fixed": self.fixed, **self.rivals}

    @property
    def policies(self) -> dict[str, Policy]:
        return {name: RulePolicy(sheet) for name, sheet in self.sheets.items()}


def set_baselines(process: WheatProcess, seed: int, effort: float = 1.0) -> Baselines:
    return baselines_around(process, seek_fixed_plan(process, seed, effort), seed, effort)


def baselines_around(
    process: WheatProcess, plan: Solution[FixedPlan], seed: int, effort: float
) -> Baselines:
    practice, rivals = tuned_practice(process, plan.strategy, seed, effort)
    return Baselines(plan, _fixed_for_the_farm(process, plan, seed, effort), practice, rivals)


def _fixed_for_the_farm(
    process: WheatProcess, plan: Solution[FixedPlan], seed: int, effort: float
) -> rules.RuleSheet:
    """A plan for each kind of field, unless the common one stands better by the goal's limits."""
    common = fixed_rules(process, plan.strategy)
    priced = process.with_lagrangian(plan.lagrangian)
    by_kind = fixed_rules_by_kind(priced, plan.strategy, seed, effort)
    if by_kind == common:
        return common
    played = play_one(process, RulePolicy(by_kind), validation_seasons(seed, effort))
    return by_kind if merit_of(played, process.problem.goal) > plan.merit else common


def fixed_rules(process: WheatProcess, plan: FixedPlan) -> rules.RuleSheet:
    return rules.plan_sheet(process.vocabulary, plan.decisions, plan.calendars)


def seek_fixed_plan(process: WheatProcess, seed: int, effort: float) -> Solution[FixedPlan]:
    def improve(priced: WheatProcess, plan: FixedPlan) -> FixedPlan:
        return best_fixed_plan(priced, seed, effort * REFINING_EFFORT, start=plan)

    plan = best_fixed_plan(process, seed, effort)
    seasons = validation_seasons(seed, effort)
    solution = seek_goal(process, plan, improve, seasons)
    is_bound = any(price for _, price in solution.lagrangian.limit_prices)
    return _tightened(process, solution, seasons) if is_bound else solution


def _tightened(
    process: WheatProcess, solution: Solution[FixedPlan], seasons: Episodes
) -> Solution[FixedPlan]:
    """No price singles out a plan that only just meets its limits, so look for one nearby."""
    for _ in range(TIGHTENING_SWEEPS):
        before = solution
        for plan in _neighbours(solution.strategy):
            merit = merit_of(play_one(process, plan, seasons), process.problem.goal)
            if merit > solution.merit:
                solution = replace(solution, strategy=plan, merit=merit)
        if solution is before:
            break
    return solution


def _neighbours(plan: FixedPlan) -> Iterator[FixedPlan]:
    """Any choice among labels, with one amount moved to one of its four nearest levels."""
    variables = [v for stage in plan.stages if stage.clock is None for v in stage.decisions]
    choices = [
        {v.name: float(i)} for v in variables if isinstance(v, Categorical) for i in v.levels
    ]
    moves: list[dict[str, float]] = [{}]
    for amount in (v for v in variables if isinstance(v, Continuous) and v.resource):
        levels = amount.levels
        nearest = levels[np.argsort(np.abs(levels - plan.decisions[amount.name]), kind="stable")]
        moves += [{amount.name: float(level)} for level in nearest[1:5]]
    for choice, move in itertools.product(choices, moves):
        yield replace(plan, decisions={**plan.decisions, **choice, **move})
