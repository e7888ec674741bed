"""What the regulation costs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import rules
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes
from xitek.scoring.playing import Played, goal_gain, play_one, validation_seasons
from xitek.search.constraints import merit_of
from xitek.search.pipeline import refined
from xitek.wheat import WheatProcess
from xitek.wheat.goal import Goal


@dataclass(frozen=True)
class RegulationCost:
    """`changes` are those of each outcome's mean when the regulation is lifted.

    A search from the start might gain more, so the true cost is at least this.
    """

    eur_ha: Estimate
    changes: Mapping[str, float]

    @classmethod
    def between(cls, lawful: Played, freed: Played, goal: Goal) -> "RegulationCost":
        changes = {n: float((freed.outcomes[n] - v).mean()) for n, v in lawful.outcomes.items()}
        return cls(goal_gain(freed, lawful, goal), changes)


def played_unregulated(
    process: WheatProcess, sheet: rules.RuleSheet, seasons: Episodes, effort: float
) -> Played | None:
    """The rules tuned again without the regulation, if there is one, unless they do worse."""
    problem = process.problem
    levers = tuple(lever.unregulated() for lever in problem.levers)
    if levers == problem.levers:
        return None
    free = WheatProcess(replace(problem, levers=levers), process.lagrangian)
    tuned = refined(free, _uncapped(sheet, free.vocabulary), seasons.seed, effort)
    validation = validation_seasons(seasons.seed, effort)
    lawful, freed = (process, RulePolicy(sheet)), (free, RulePolicy(tuned))
    before, after = (
        merit_of(play_one(*each, validation), problem.goal) for each in (lawful, freed)
    )
    return play_one(*(freed if after > before else lawful), seasons)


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
