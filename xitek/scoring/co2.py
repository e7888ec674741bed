"""What a scenario's figures would be without the assumed effect of its CO₂."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xitek.learning.paired import TrajectoryCache
from xitek.process import Floats, Policy, Values
from xitek.scoring.playing import Played
from xitek.scoring.prepared import PreparedProcess
from xitek.scoring.statistics import PERCENTILES, Statistics
from xitek.wheat import WheatProblem
from xitek.wheat.goal import Goal
from xitek.wheat.outcomes import MARGIN, SCORE

# Each column of summary.csv that is also given under today's CO₂, and its name then.
WITHOUT_CO2 = {
    "yield_q_ha": "yield_without_co2_q_ha",
    "margin_eur_ha": "margin_without_co2_eur_ha",
    "goal_eur_ha": "goal_without_co2_eur_ha",
}


def under_todays_co2(problem: WheatProblem) -> WheatProblem | None:
    """The problem with only its weather changed, or None if no scenario changes the CO₂."""
    scenarios, today_ppm = problem.scenarios, problem.climate.co2_ppm
    if all(each is None or each.co2_ppm in (None, today_ppm) for each in scenarios):
        return None
    held = (each and each.model_copy(update={"co2_ppm": None}) for each in scenarios)
    return replace(problem, scenarios=tuple(held))


@dataclass(frozen=True)
class Co2Effect:
    """What CO₂ adds to a strategy's means, and to each percentile of its margin."""

    means: Mapping[str, float]
    margins_eur_ha: Floats

    @classmethod
    def between(cls, outcomes: Values, held: Values, goal: Goal) -> Self:
        """From the first seasons of `outcomes`, which were played again with the CO₂ `held`."""
        count = len(held[SCORE])

        def figures(each: Values) -> dict[str, Floats]:
            own = {name: each[name][:count] for name in ("yield_q_ha", MARGIN)}
            return own | {"goal_eur_ha": goal.value_eur_ha(each[SCORE][:count])}

        raised, level = figures(outcomes), figures(held)
        margins = [np.quantile(each[MARGIN], PERCENTILES) for each in (raised, level)]
        means = {name: float((raised[name] - level[name]).mean()) for name in raised}
        return cls(means, margins[0] - margins[1])

    def removed_from(self, statistics: Statistics) -> Statistics:
        """The statistics, with their figures under today's CO₂ beside the others."""
        row = statistics.row
        held = {column: row[name] - self.means[name] for name, column in WITHOUT_CO2.items()}
        margins = np.sort(statistics.margins_eur_ha - self.margins_eur_ha).tolist()
        return replace(statistics, row=row | held, margins_without_co2_eur_ha=tuple(margins))


def co2_effects(
    process: PreparedProcess, policies: Mapping[str, Policy], played: Mapping[str, Played]
) -> dict[str, Co2Effect]:
    """On the first batch of what was `played`, which is plenty as the seasons are paired."""
    if (held := under_todays_co2(process.problem)) is None:
        return {}
    batch, forcing = next(iter(process.forcings.items()))
    forcing = replace(forcing, co2_ppm=np.full(batch.count, held.climate.co2_ppm))
    level = PreparedProcess(held, {batch: forcing}, process.draws)
    cache = TrajectoryCache(level, next(iter(policies.values())), batch)
    return {
        name: Co2Effect.between(played[name].outcomes, cache.follow(each).state.outcomes, held.goal)
        for name, each in policies.items()
    }
