"""How the best strategy changes with the climate: its sheet is tuned again under each scenario."""

from dataclasses import dataclass, replace
from functools import partial

import rules
from xitek.analyses.behaviour import Behaviour
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import Episodes
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import goal_gain, meets_limits, play_all, validation_seasons
from xitek.search.constraints import Judge
from xitek.search.refining import polish_for_goal, refined
from xitek.wheat import WheatProcess
from xitek.wheat.problem import Scenarios
from xitek.wheat.sources import by_ensemble

MOST_SEASONS = 4096  # gains are paired, so these are plenty


@dataclass(frozen=True)
class Adapted:
    """The best sheet for one scenario, on its test seasons. `gain` is over the common sheet."""

    scenario: str
    sheet: rules.RuleSheet
    behaviour: Behaviour
    margin_eur_ha: float
    gain: Estimate
    meets_limits: bool


def adapt_to_scenarios(
    process: WheatProcess,
    sheet: rules.RuleSheet,
    test_seasons: Episodes,
    effort: float,
    workers: Workers,
    progress: Progress,
) -> list[Adapted]:
    """Today's climate, then each scenario or whole ensemble. A study with none gets nothing."""
    scenarios = by_ensemble([*dict.fromkeys((None, *process.problem.scenarios))])
    if len(scenarios) == 1:
        return []
    seasons = replace(test_seasons, count=min(test_seasons.count, MOST_SEASONS))
    tasks = (
        partial(_adapted, process, *each, sheet, seasons, effort) for each in scenarios.items()
    )
    return list(
        counted(workers.run(tasks), len(scenarios), Note("Adapting to each scenario"), progress)
    )


def under(process: WheatProcess, scenarios: Scenarios) -> WheatProcess:
    return WheatProcess(replace(process.problem, scenarios=scenarios), process.lagrangian)


def tuned_again(
    process: WheatProcess, sheet: rules.RuleSheet, seed: int, effort: float
) -> rules.RuleSheet:
    """The sheet with the values that suit a process. It stays a candidate as it is."""
    solution = polish_for_goal(process, refined(process, sheet, seed, effort), seed, effort)
    as_it_is = Judge(process, validation_seasons(seed, effort)).merit(sheet)
    return solution.strategy.sheet if solution.merit > as_it_is else sheet


def _adapted(
    common: WheatProcess,
    name: str,
    scenarios: Scenarios,
    sheet: rules.RuleSheet,
    seasons: Episodes,
    effort: float,
) -> Adapted:
    process, sheet = under(common, scenarios), rules.without_ranges(sheet)
    own = tuned_again(process, sheet, seasons.seed, effort)
    policies = {"own": RulePolicy(own), "common": RulePolicy(sheet)}
    played, other = play_all(process, policies, seasons, with_known=True).values()
    return Adapted(
        name,
        replace(own, heading=name),
        Behaviour.of(played, process),
        float(played.outcomes["margin_eur_ha"].mean()),
        goal_gain(played, other, process.problem.goal),
        meets_limits(played, process.problem.goal),
    )
