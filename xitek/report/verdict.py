"""What an exploration found, in plain words. Bad news comes first."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from xitek.estimate import Estimate
from xitek.language import Language
from xitek.report.descriptions import described_limit, described_measure
from xitek.results.objects import Exploration
from xitek.scoring.grid import REAL_YEARS, Scored
from xitek.scoring.playing import Played, goal_gain, holds, meets_limits
from xitek.scoring.tally import BASELINES, WORST_DECILE, Tally
from xitek.study.setting import scenario_name
from xitek.wheat.goal import Goal

# Well past the 1–3 % that adapting to observations is expected to earn.
SUSPECT_GAIN_SHARE = 0.05


def exploration_verdict(exploration: Exploration) -> list[str]:
    """The first sentence is the headline."""
    say, played = Language(exploration.lang), exploration.played
    problem = exploration.setting.problem
    goal = problem.goal
    order = [name for name in ("practice", "fixed", "current_rules") if name in played]
    gains = {name: goal_gain(played["rules"], played[name], goal) for name in order}
    lines = [_headline(played, gains, goal, say)]
    if problem.scenarios != (None,):
        lines.append(
            say("verdict.scenarios", names=", ".join(map(scenario_name, problem.scenarios)))
        )
    if goal.worst_share < 1:
        lines.append(say("verdict.worst_share", share=say.percent(goal.worst_share)))
    for name, gain in gains.items():
        margin = abs(played[name].outcomes["margin_eur_ha"].mean())
        line = say(
            "verdict.gain",
            baseline=say(f"baseline.{name}"),
            gain=say.number(gain.mean, 1, signed=True),
            interval=say.interval(gain),
            share=say.percent(abs(gain.mean) / margin, 1),
        )
        if not meets_limits(played[name], goal):
            line += f" {say('verdict.baseline_breaks_limit')}"
        lines.append(line)
    margin = abs(played["rules"].outcomes["margin_eur_ha"].mean())
    if min(gains["fixed"].mean, gains["practice"].mean) > SUSPECT_GAIN_SHARE * margin:
        lines.append(say("verdict.suspect"))
    return [
        *lines,
        *_limit_lines(played["rules"], goal, exploration.limit_costs_eur_ha, say),
        *_season_lines(played["rules"], played["practice"], say),
        *real_year_lines(exploration.grid, "rules", say),
        say("verdict.caveat", seasons=say.number(len(played["rules"].score_eur_ha))),
    ]


def _headline(
    played: Mapping[str, Played], gains: Mapping[str, Estimate], goal: Goal, say: Language
) -> str:
    if not meets_limits(played["rules"], goal):
        return say("verdict.limit_missed")
    rivals = {name: gain for name, gain in gains.items() if meets_limits(played[name], goal)}
    ahead = [name for name, gain in rivals.items() if gain.mean < -gain.margin]
    level = [name for name, gain in rivals.items() if gain.mean <= gain.margin]
    if level:
        names = say("and").join(say(f"baseline.{name}") for name in ahead or level)
        return say("verdict.lost" if ahead else "verdict.tied", baselines=names)
    if len(rivals) < len(gains):
        return say("verdict.meets_limits")
    return say(
        "verdict.won",
        practice=say.number(gains["practice"].mean),
        fixed=say.number(gains["fixed"].mean),
    )


def _limit_lines(
    played: Played, goal: Goal, costs: Sequence[Estimate], say: Language
) -> Iterator[str]:
    for limit, cost in zip(goal.limits, costs, strict=True):
        measured = Estimate.of(limit.measure(played.outcomes))
        yield say(
            "verdict.limit_holds" if holds(limit, measured) else "verdict.limit_fails",
            limit=described_limit(limit, say),
            measured=described_measure(limit, measured.mean, say),
            cost=say.number(cost.mean, 1),
            interval=say.interval(cost),
        )


def _season_lines(own: Played, practice: Played, say: Language) -> Iterator[str]:
    def pair(column: str, unit: str, decimals: int, share: float | None = None) -> str:
        samples = (played.outcomes[column] for played in (own, practice))
        ours, theirs = (s.mean() if share is None else np.quantile(s, share) for s in samples)
        figures = {"own": say.number(ours, decimals), "other": say.number(theirs, decimals)}
        return say("verdict.pair", unit=unit, **figures)

    yield say(
        "verdict.margins",
        mean=pair("margin_eur_ha", "€/ha", 0),
        low=pair("margin_eur_ha", "€/ha", 0, WORST_DECILE),
    )
    yield say(
        "verdict.agronomy",
        grain=pair("yield_q_ha", "q/ha", 1),
        protein=pair("protein_pct", "%", 1),
        nitrogen=pair("nitrogen_kg_ha", "kg N/ha", 0),
        leached=pair("leached_n_kg_ha", "kg N/ha", 1),
    )
    if (failed := own.outcomes["crop_failed"].mean()) >= 0.001:
        yield say("verdict.failures", share=say.percent(failed, 1))


def real_year_lines(grid: Sequence[Scored], name: str, say: Language) -> list[str]:
    real = [s.tallies[name] for s in grid if s.cell.labels["scenario"] == REAL_YEARS]
    return [
        say(
            "verdict.real_years",
            count=tally.gains["fixed"].count,
            gains=gains_over_baselines(tally, say),
        )
        for tally in real[:1]
    ]


def gains_over_baselines(tally: Tally, say: Language) -> str:
    return say("separator").join(
        say(
            "verdict.over",
            gain=say.plus_minus(tally.gains[name].mean, tally.gains[name].se),
            baseline=say(f"baseline.{name}"),
        )
        for name in BASELINES
        if name in tally.gains
    )
