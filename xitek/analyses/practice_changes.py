"""Which changes to today's best rules pay under each member of an ensemble."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

import rules
import weather
from xitek.analyses.adaptation import tuned_again, under
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import Episodes, Policy
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Progress, counted
from xitek.scoring.co2 import under_todays_co2
from xitek.scoring.nudging import Nudged
from xitek.scoring.playing import goal_gain, meets_limits, play_for_goal
from xitek.study.resolving import scenario_name
from xitek.wheat import WheatProcess
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.sources import by_ensemble
from xitek.wheat.varieties import with_rival_varieties

WHOLE_SHEET = "rules"  # in place of a decision: the change to the sheet learned for the ensemble
STEPS = (-2, 2)  # such as ten days of sowing, or 20 kg of nitrogen
MOST_SEASONS = 2048
LEAST_GAIN_EUR_HA = 0.5  # below which a change is not worth making


class Change(NamedTuple):
    """A decision moved by `shift`, in its own unit, or set to a `choice`."""

    decision: str
    shift: float = 0.0
    choice: str = ""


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
    groups = by_ensemble(process.problem.scenarios).values()
    members = [each for group in groups if len(group) > 1 for each in group]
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
    moves = table.groupby(list(Change._fields))["gain_eur_ha"].transform("any")
    return table[moves | (table["decision"] == WHOLE_SHEET)].reset_index(drop=True)


def _rows(
    common: WheatProcess,
    scenario: weather.Scenario | None,
    todays: rules.RuleSheet,
    learned: rules.RuleSheet,
    seasons: Episodes,
) -> list[dict[str, Any]]:
    process, policy = under(common, (scenario,)), RulePolicy(todays)
    changes = {Change(WHOLE_SHEET): RulePolicy(learned), **dict(_single_changes(process, policy))}
    found = level = _gains(process, policy, changes.values(), seasons)
    if held := under_todays_co2(process.problem):
        level = _gains(under(common, held.scenarios), policy, changes.values(), seasons)
    return [
        {
            **change._asdict(),
            "scenario": scenario_name(scenario),
            "ensemble": scenario.ensemble if scenario else "",
            "gain_eur_ha": gain.mean,
            "gain_se": gain.se,
            "pays": int(pays),
            "gain_without_co2_eur_ha": level_gain.mean,
            "pays_without_co2": int(level_pays),
        }
        for change, (gain, pays), (level_gain, level_pays) in zip(
            changes, found, level, strict=True
        )
    ]


def _gains(
    process: WheatProcess, policy: Policy, rivals: Iterable[Policy], seasons: Episodes
) -> list[tuple[Estimate, bool]]:
    """Each rival's gain over the policy, and whether it pays."""
    goal = process.problem.goal
    unchanged, *changed = play_for_goal(process, [policy, *rivals], seasons)
    gains = (goal_gain(each, unchanged, goal) for each in changed)
    allowed = (meets_limits(each, goal) or not meets_limits(unchanged, goal) for each in changed)
    return [
        (gain, is_allowed and gain.exceeds(LEAST_GAIN_EUR_HA))
        for gain, is_allowed in zip(gains, allowed, strict=True)
    ]


def _single_changes(process: WheatProcess, policy: Policy) -> Iterator[tuple[Change, Policy]]:
    """Each decision a little lower and higher, or at each of its labels."""
    varieties = with_rival_varieties(process.problem).searched_varieties
    for stage in process.vocabulary.stages:
        for decision in stage.decisions:
            name, labels, is_repeated = decision.name, decision.labels, stage.clock is not None
            changes = {Change(name, n * decision.step): n * decision.step for n in STEPS}
            if labels:
                ranks = varieties if name == VARIETY else range(len(labels))
                changes = {Change(name, choice=labels[rank]): rank for rank in ranks}
            for change, value in changes.items():
                yield change, Nudged(policy, decision, value, is_repeated)
