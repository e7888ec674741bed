"""What the regulation costs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import rules
from xitek.estimate import Estimate
from xitek.extraction import polish_sheet
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes
from xitek.scoring.playing import goal_gain, play_one, validation_seasons
from xitek.search.baselines import REFINING_EFFORT
from xitek.search.constraints import merits_of
from xitek.wheat import WheatProcess

# Of the cost, the most that tuning again may gain under the regulation itself.
UNFINISHED_SHARE = 0.5
UNFINISHED_EUR_HA = 1.0


@dataclass(frozen=True)
class RegulationCost:
    """What the rules gain when tuned without the regulation, and how each outcome's mean changes.

    A search from the start might gain more, so the true cost is at least this.
    """

    eur_ha: Estimate
    changes: Mapping[str, float]


def regulation_cost(
    process: WheatProcess, sheet: rules.RuleSheet, seasons: Episodes, effort: float
) -> RegulationCost | None:
    """The cost of the regulation, or None if there is none or the figure would not be reliable.

    What tuning gains is only the regulation's doing if the lawful rules had nothing left to gain.
    That takes a full effort and no limit at a price, and is checked by tuning them again too.
    """
    problem, goal = process.problem, process.problem.goal
    levers = tuple(lever.unregulated() for lever in problem.levers)
    if levers == problem.levers or effort < 1 or process.lagrangian.has_prices:
        return None
    free = process.with_problem(replace(problem, levers=levers), process.lagrangian)
    validation = validation_seasons(seasons.seed, effort)
    tuned = partial(polish_sheet, seed=seasons.seed, effort=effort * REFINING_EFFORT)
    lawful = merits_of(process, [sheet, tuned(process, sheet)], validation)
    again = max(lawful, key=lawful.__getitem__)
    freed = tuned(free, _uncapped(again, free.vocabulary))
    if not (unlawful := merits_of(free, [freed], validation)[freed]).meets_limits:
        return None
    first, before = (lawful[each].value_eur_ha for each in (sheet, again))
    cost_eur_ha = unlawful.value_eur_ha - before
    if before - first > max(UNFINISHED_SHARE * cost_eur_ha, UNFINISHED_EUR_HA):
        return None
    if cost_eur_ha <= 0:
        return RegulationCost(Estimate(0, 0), {})
    bound, unbound = (
        play_one(process, RulePolicy(again), seasons),
        play_one(free, RulePolicy(freed), seasons),
    )
    changes = {n: float((unbound.outcomes[n] - v).mean()) for n, v in bound.outcomes.items()}
    return RegulationCost(goal_gain(unbound, bound, goal), changes)


def _uncapped(sheet: rules.RuleSheet, wider: rules.Vocabulary) -> rules.RuleSheet:
    """The sheet in wider ranges, with each `max` that stood at the end of a range moved along."""

    def moved(action: rules.Action) -> rules.Action:
        is_at_end = action.ceiling == sheet.vocabulary[action.decision].high
        return replace(action, ceiling=wider[action.decision].high) if is_at_end else action

    stages = tuple(
        tuple(replace(rule, actions=tuple(map(moved, rule.actions))) for rule in held)
        for held in rules.without_ranges(sheet).stages
    )
    return rules.RuleSheet(wider, stages)
