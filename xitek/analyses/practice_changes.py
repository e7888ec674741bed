"""Which changes to today's best rules pay under each member of an ensemble."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

import rules
import weather
from xitek.analyses.adaptation import tuned_again, under
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.learning.paired import TrajectoryCache
from xitek.process import Episodes, Policy
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.nudging import Nudged
from xitek.scoring.playing import Played, goal_gain, meets_limits
from xitek.study.resolving import scenario_name
from xitek.wheat import WheatProcess
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.varieties import with_rival_varieties

WHOLE_SHEET = "rules"  # in place of a decision: the change to the sheet learned for the ensemble
STEPS = (-2, 2)  # such as ten days of sowing, or 20 kg of nitrogen
MOST_SEASONS = 2048
LEAST_GAIN_EUR_HA = 0.5  # below which a change is not worth making


def practice_changes(
    process: WheatProcess,
    sheet: rules.RuleSheet,
    test_seasons: Episodes,
    effort: float,
    workers: Workers,
    progress: Progress,
) -> pd.DataFrame | None:
    """A row for each change under today's climate and each member, if there is an ensemble.

    Changes start from `sheet` as tuned again for today, so that what pays is due to the climate.
    One `pays` if its gain is clear, and it breaks no limit that was met.
    """
    members = [each for each in process.problem.scenarios if each and each.ensemble]
    if not members:
        return None
    step = Note("Trying changes of practice")
    progress.advance(step, 0)
    seasons = replace(test_seasons, count=min(test_seasons.count, MOST_SEASONS))
    todays = tuned_again(under(process, (None,)), sheet, seasons.seed, effort)
    tasks = [partial(_rows, process, each, todays, sheet, seasons) for each in (None, *members)]
    found = counted(workers.run(tasks), len(tasks), step, progress)
    table = pd.DataFrame(row for rows in found for row in rows)
    # A range or the regulation may leave a change no room.
    moves = (
        table["gain_eur_ha"].ne(0).groupby([table["decision"], table["change"]]).transform("any")
    )
    return table[moves | (table["decision"] == WHOLE_SHEET)].reset_index(drop=True)


def _rows(
    common: WheatProcess,
    scenario: weather.Scenario | None,
    todays: rules.RuleSheet,
    learned: rules.RuleSheet,
    seasons: Episodes,
) -> list[dict[str, Any]]:
    process, policy = under(common, (scenario,)), RulePolicy(todays)
    cache, goal = TrajectoryCache(process, policy, seasons), process.problem.goal

    def played(rival: Policy) -> Played:
        end = cache.branch(rival, 0, len(process.stages)).state
        return Played(end.outcomes, {}, end.changed, end.field_index, process.variants(seasons))

    def row(decision: str, change: str, rival: Policy) -> dict[str, Any]:
        changed = played(rival)
        gain = goal_gain(changed, unchanged, goal)
        is_allowed = meets_limits(changed, goal) or not meets_limits(unchanged, goal)
        return {
            "decision": decision,
            "change": change,
            "scenario": scenario_name(scenario),
            "ensemble": scenario and scenario.ensemble,
            "gain_eur_ha": gain.mean,
            "gain_se": gain.se,
            "pays": int(is_allowed and gain.exceeds(LEAST_GAIN_EUR_HA)),
        }

    unchanged = played(policy)
    changes = [(WHOLE_SHEET, "", RulePolicy(learned)), *_single_changes(process, policy)]
    return [row(*each) for each in changes]


def _single_changes(process: WheatProcess, policy: Policy) -> Iterator[tuple[str, str, Policy]]:
    """Each decision a little lower and higher, or at each of its labels, with that change."""
    varieties = with_rival_varieties(process.problem).searched_varieties
    for stage in process.vocabulary.stages:
        for decision in stage.decisions:
            changes = {f"{n * decision.step:g}": n * decision.step for n in STEPS}
            if decision.labels:
                ranks = varieties if decision.name == VARIETY else range(len(decision.labels))
                changes = {decision.labels[rank]: rank for rank in ranks}
            for text, change in changes.items():
                yield decision.name, text, Nudged(policy, decision, change, stage.clock is not None)
