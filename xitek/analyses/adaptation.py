"""How the best strategy changes with the climate: its sheet is tuned again under each scenario."""

from dataclasses import dataclass, replace
from functools import partial

import rules
import weather
from xitek.analyses.behaviour import Behaviour
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import Episodes
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.playing import goal_gain, meets_limits, play_all, validation_seasons
from xitek.search.constraints import Judge
from xitek.search.pipeline import polish_for_goal, refined
from xitek.study.resolving import scenario_name
from xitek.wheat import WheatProcess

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
    """Today's climate, then the study's scenarios. A study that has none gets nothing."""
    scenarios = list(dict.fromkeys((None, *process.problem.scenarios)))
    if len(scenarios) == 1:
        return []
    seasons = replace(test_seasons, count=min(test_seasons.count, MOST_SEASONS))
    tasks = (partial(_adapted, process, each, sheet, seasons, effort) for each in scenarios)
    return list(
        counted(workers.run(tasks), len(scenarios), Note("Adapting to each scenario"), progress)
    )


def _adapted(
    common: WheatProcess,
    scenario: weather.Scenario | None,
    sheet: rules.RuleSheet,
    seasons: Episodes,
    effort: float,
) -> Adapted:
    """The common sheet stays a candidate, on validation seasons."""
    process = WheatProcess(replace(common.problem, scenarios=(scenario,)), common.lagrangian)
    seed, goal, sheet = seasons.seed, process.problem.goal, rules.without_ranges(sheet)
    solution = polish_for_goal(process, refined(process, sheet, seed, effort), seed, effort)
    as_it_is = Judge(process, validation_seasons(seed, effort)).merit(sheet)
    own = solution.strategy.sheet if solution.merit > as_it_is else sheet
    policies = {"own": RulePolicy(own), "common": RulePolicy(sheet)}
    played, other = play_all(process, policies, seasons, with_known=True).values()
    return Adapted(
        scenario_name(scenario),
        replace(own, heading=scenario_name(scenario)),
        Behaviour.of(played, process),
        float(played.outcomes["margin_eur_ha"].mean()),
        goal_gain(played, other, goal),
        meets_limits(played, goal),
    )
