"""Simulations that explain a rule sheet. They are shown, and nothing is chosen on them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

import crop_model
import rules
import weather
from xitek.estimate import Estimate
from xitek.extraction import adaptation_steps
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan
from xitek.process import Episodes, Floats, Policy, Values, begin, play
from xitek.scoring.playing import Played, goal_gain, play_all
from xitek.wheat import WheatProcess

RESPONSE_STEPS = (-4, -3, -2, -1, 1, 2, 3, 4)


@dataclass(frozen=True)
class Response:
    """The gain from shifting one decision in every season, or from imposing each label."""

    decision: rules.Variable
    changes: list[float]
    gains: list[Estimate]


@dataclass(frozen=True)
class SeasonTrace:
    daily: Mapping[str, Floats]
    score_eur_ha: float
    yield_q_ha: float
    protein_pct: float
    harvest_day: float


@dataclass(frozen=True)
class _Nudged:
    policy: Policy
    decision: rules.Variable
    change: float

    def decide(self, stage: int, known: Values, count: int) -> Values:
        decisions = dict(self.policy.decide(stage, known, count))
        name = self.decision.name
        if name in decisions:
            is_label = self.decision.kind is rules.Kind.CHOICE
            held = np.clip(decisions[name], self.decision.low, self.decision.high)
            decisions[name] = np.full(count, self.change) if is_label else held + self.change
        return decisions


def gain_by_stage(
    process: WheatProcess, sheet: rules.RuleSheet, plan: FixedPlan, seasons: Episodes, effort: float
) -> dict[str, Estimate]:
    """From the fixed plan to the rules, a stage at a time, in steps that add up to the gain."""
    steps = adaptation_steps(process, sheet, plan, seasons.seed, effort)
    policies: dict[str, Policy] = {"": plan, **{n: RulePolicy(s) for n, s in steps.items()}}
    results = play_all(process, policies, seasons)
    values = [process.problem.goal.value_eur_ha(p.score_eur_ha) for p in results.values()]
    return dict(zip(steps, map(Estimate.of, np.diff(values, axis=0)), strict=True))


def responses(process: WheatProcess, sheet: rules.RuleSheet, seasons: Episodes) -> list[Response]:
    policy, goal = RulePolicy(sheet), process.problem.goal
    found = []
    for decision in (d for stage in sheet.vocabulary.stages for d in stage.decisions):
        if decision.low == decision.high:
            continue
        if decision.kind is rules.Kind.CHOICE:
            changes = [float(index) for index in range(len(decision.labels))]
        else:
            changes = [steps * decision.step for steps in RESPONSE_STEPS]
        nudged: dict[str, Policy] = {str(c): _Nudged(policy, decision, c) for c in changes}
        own, *others = play_all(process, {"": policy, **nudged}, seasons).values()
        gains = [goal_gain(other, own, goal) for other in others]
        if any(gain.mean for gain in gains):  # the date of a dose never spread changes nothing
            found.append(Response(decision, changes, gains))
    return found


def season_trace(
    process: WheatProcess, sheet: rules.RuleSheet, played: Played, seasons: Episodes, share: float
) -> SeasonTrace:
    """Day by day, the season that ranks at `share` of the scores in `played`."""
    index = int(np.argsort(played.score_eur_ha)[int(share * len(played.score_eur_ha))])
    position = begin(process, replace(seasons, first=seasons.first + index, count=1))
    daily: dict[str, Floats] = {}
    for stage in range(len(process.stages)):
        decisions = RulePolicy(sheet).decide(stage, position.known, 1)
        planned = process.plan(stage, position.state, decisions).state.crop
        position = play(process, position, decisions)
        for name, days in crop_model.trace(planned, position.state.crop.day).items():
            series = daily.setdefault(name, np.full(weather.SEASON_DAYS, np.nan))
            np.copyto(series[: len(days)], days[:, 0], where=np.isfinite(days[:, 0]))
    outcomes = position.state.outcomes
    figures = (outcomes[name].item() for name in ("score_eur_ha", "yield_q_ha", "protein_pct"))
    score_eur_ha, yield_q_ha, protein_pct = figures
    harvest_day = position.state.crop.day.item() - 1
    return SeasonTrace(daily, score_eur_ha, yield_q_ha, protein_pct, harvest_day)
