"""How much of a scenario's change in yield rests on the assumed effect of CO₂."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xitek.process import BATCH, Episodes, Stream
from xitek.scoring.grid import Scored
from xitek.scoring.playing import play_one
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.sources import Generated


@dataclass(frozen=True)
class Co2Effect:
    scenario: str
    change_q_ha: float
    by_co2_q_ha: float


def co2_effects(grid: Sequence[Scored], strategy: str, seed: int) -> Iterator[Co2Effect]:
    """At the first site, for each scenario that changes CO₂: its seasons again under today's."""
    today, seasons = grid[0], Episodes(seed, Stream.TEST, 0, BATCH)
    site = today.cell.problem

    def co2_ppm(problem: WheatProblem) -> float:
        one = replace(seasons, count=1)
        return problem.source.weather(problem.climate, problem.scenarios, one).co2_ppm

    def yield_q_ha(problem: WheatProblem) -> float:
        played = play_one(WheatProcess(problem), today.cell.strategies[strategy], seasons)
        return float(played.outcomes["yield_q_ha"].mean())

    for scored in grid[1:]:
        problem = scored.cell.problem
        if replace(problem, scenarios=site.scenarios) == site and co2_ppm(problem) != co2_ppm(site):
            before, after = (
                s.statistics[strategy].figures["yield_q_ha"].mean for s in (today, scored)
            )
            held = replace(problem, source=Generated(co2_ppm(site)))
            by_co2_q_ha = yield_q_ha(problem) - yield_q_ha(held)
            yield Co2Effect(scored.cell.labels["scenario"], after - before, by_co2_q_ha)
