"""Set the baselines as well as they can be set, and hold them to the study's goal."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan, best_fixed_plan
from xitek.process import Categorical, Continuous, Policy
from xitek.scoring.playing import validation_seasons
from xitek.search.by_kind import fixed_rules_by_kind
from xitek.search.constraints import Judge, Merit, Solution, climb, seek_goal
from xitek.search.practice import tuned_practice
from xitek.wheat import WheatProcess
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.varieties import variety_needs_kg_q, with_equal_needs

REFINING_EFFORT = 0.3


@dataclass(frozen=True)
class Baselines:
    """The strategies against which rules are judged. All sow the same variety.

    `plan` is common to all fields, where `fixed` may have a plan for each kind. `rivals` are other
    published methods, scored beside the two baselines.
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
    return baselines_around(*choose_variety(process, seed, effort), seed, effort)


def choose_variety(
    process: WheatProcess, seed: int, effort: float
) -> tuple[WheatProcess, Solution[FixedPlan]]:
    """The process narrowed to the variety that every strategy will sow, and its best fixed plan.

    The model cannot rank varieties to within the gain of a sheet, so no gain may rest on one.
    The variety is that of the best plan when all have the same balance.
    """
    problem, needs_kg_q = process.problem, variety_needs_kg_q(process.problem)
    level = process.with_problem(with_equal_needs(problem), process.lagrangian)
    plan = seek_fixed_plan(level, seed, effort)

    def sowing(variety: int) -> FixedPlan:
        return replace(plan.strategy, decisions={**plan.strategy.decisions, VARIETY: variety})

    variety, judge = (
        int(plan.strategy.decisions[VARIETY]),
        Judge(level, validation_seasons(seed, effort)),
    )
    if leaner := [i for i, need in enumerate(needs_kg_q) if need < needs_kg_q[variety]]:
        rivals = [*sorted(leaner, key=needs_kg_q.__getitem__), variety]  # a tie goes to the first
        variety = max(rivals, key=lambda each: judge.merit(fixed_rules(level, sowing(each))))
    narrowed = process.with_problem(
        replace(problem, searched_varieties=(variety,)), process.lagrangian
    )
    start = replace(sowing(variety), stages=narrowed.stages)
    if leaner:
        return narrowed, seek_fixed_plan(narrowed, seed, effort, start)
    return narrowed, replace(plan, strategy=start)


def baselines_around(
    process: WheatProcess, plan: Solution[FixedPlan], seed: int, effort: float
) -> Baselines:
    practice, rivals = tuned_practice(
        process.with_lagrangian(plan.lagrangian), plan.strategy, seed, effort
    )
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
    merit = Judge(process, validation_seasons(seed, effort)).merit(by_kind)
    return by_kind if merit > plan.merit else common


def fixed_rules(process: WheatProcess, plan: FixedPlan) -> rules.RuleSheet:
    return rules.plan_sheet(process.vocabulary, plan.decisions, plan.calendars)


def seek_fixed_plan(
    process: WheatProcess, seed: int, effort: float, start: FixedPlan | None = None
) -> Solution[FixedPlan]:
    def improve(priced: WheatProcess, plan: FixedPlan) -> FixedPlan:
        return best_fixed_plan(priced, seed, effort * REFINING_EFFORT, start=plan)

    def merit(plan: FixedPlan) -> Merit:
        return judge.merit(fixed_rules(process, plan))

    judge = Judge(process, validation_seasons(seed, effort))
    solution = seek_goal(
        process, best_fixed_plan(process, seed, effort, start), improve, judge.seasons
    )
    if not solution.lagrangian.has_prices:
        return solution
    plan = climb(solution.strategy, _neighbours, merit)
    return replace(solution, strategy=plan, merit=merit(plan))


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
