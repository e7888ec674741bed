"""Set the baselines as well as they can be set, and hold them to the study's goal."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan, best_fixed_plan
from xitek.learning.grid import nearest_level
from xitek.learning.plan_search import Depth
from xitek.learning.settings import is_a_quick_look
from xitek.process import Categorical, Continuous, Episodes, Policy, Variable
from xitek.scoring.playing import validation_seasons
from xitek.search.by_kind import fixed_rules_by_kind
from xitek.search.constraints import Judge, Merit, Move, Solution, climb, seek_goal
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
    if len(needs_kg_q) == 1:
        return process, seek_fixed_plan(process, seed, effort)
    level = process.with_problem(with_equal_needs(problem), process.lagrangian)
    seasons = validation_seasons(seed, effort)
    if problem.goal.limits:  # their prices take as many rounds to find at any effort
        rough = seek_fixed_plan(level, seed, effort)
    else:
        rough = seek_fixed_plan(level, seed, effort * REFINING_EFFORT, depth=Depth.SIMPLE_CHANGES)

    def rough_with(variety: int) -> FixedPlan:
        return replace(rough.strategy, decisions={**rough.strategy.decisions, VARIETY: variety})

    # The variants' doubt on a variety has a mean of zero, and would only add chance to the choice.
    fitted = Judge(WheatProcess(level.problem.on_one_model(), level.lagrangian), seasons)
    frugal_first = sorted(range(len(needs_kg_q)), key=needs_kg_q.__getitem__)  # to win a tie
    variety = max(frugal_first, key=lambda v: fitted.merit(fixed_rules(level, rough_with(v))))
    narrowed = replace(problem, searched_varieties=(variety,))
    priced = process.with_problem(narrowed, rough.lagrangian)
    start = replace(rough_with(variety), stages=priced.stages)
    if problem.goal.limits and needs_kg_q[variety] == min(needs_kg_q):  # its balance is the same
        plan = _tightened(priced, replace(rough, strategy=start), seasons)
    else:
        plan = seek_fixed_plan(priced, seed, effort, start)
    return priced.with_lagrangian(process.lagrangian), plan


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
    process: WheatProcess,
    seed: int,
    effort: float,
    start: FixedPlan | None = None,
    depth: Depth = Depth.LEAPS,
) -> Solution[FixedPlan]:
    if is_a_quick_look(effort):  # on so few seasons, the further rivals win by chance if at all
        depth = Depth.SIMPLE_CHANGES

    def improve(priced: WheatProcess, plan: FixedPlan) -> FixedPlan:
        return best_fixed_plan(priced, seed, effort * REFINING_EFFORT, plan, depth=depth)

    seasons = validation_seasons(seed, effort)
    first = best_fixed_plan(process, seed, effort, start, depth=depth)
    solution = seek_goal(process, first, improve, seasons)
    if not solution.lagrangian.has_prices:
        return solution
    starts = [solution, replace(solution, strategy=start)] if start else [solution]
    return max((_tightened(process, each, seasons) for each in starts), key=lambda end: end.merit)


def _tightened(
    process: WheatProcess, solution: Solution[FixedPlan], seasons: Episodes
) -> Solution[FixedPlan]:
    judge = Judge(process, seasons)

    def merit(plan: FixedPlan) -> Merit:
        return judge.merit(fixed_rules(process, plan))

    plan = climb(solution.strategy, _moves, _moved, merit)
    return replace(solution, strategy=plan, merit=merit(plan))


def _moves(plan: FixedPlan) -> list[dict[str, float]]:
    """One decision at a nearby level, or part or all of one amount given with another."""
    held = plan.decisions
    variables = [v for stage in plan.stages if stage.clock is None for v in stage.decisions]
    amounts = [v for v in variables if isinstance(v, Continuous) and v.resource]
    moves = [{v.name: level} for v in variables for level in _nearby_levels(v, held[v.name])]
    for giver, taker in itertools.permutations(amounts, 2):
        below = giver.levels[giver.levels < held[giver.name]]
        for left in {*below[:1], *below[-1:]} if giver.resource == taker.resource else ():
            taken = nearest_level(taker, held[taker.name] + held[giver.name] - left)
            moves.append({giver.name: float(left), taker.name: float(taker.levels[taken])})
    return moves


def _moved(plan: FixedPlan, move: Move) -> FixedPlan:
    return replace(plan, decisions={**plan.decisions, **move})


def _nearby_levels(decision: Variable, value: float) -> list[float]:
    """Every other label, or the two nearest levels: four for an amount."""
    nearest = sorted(decision.levels.tolist(), key=lambda level: abs(level - value))
    if isinstance(decision, Categorical):
        return nearest[1:]
    return nearest[1 : 5 if decision.resource else 3]
