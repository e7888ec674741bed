"""Simulations that explain a rule sheet. They are shown, and nothing is chosen on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import rules
from crop_model import Input
from xitek.estimate import Estimate
from xitek.extraction import adaptation_steps
from xitek.extraction.rule_policy import RulePolicy
from xitek.grouping import over_variants
from xitek.process import BATCH, Episodes, Floats, Policy
from xitek.runtime.parallel import Workers
from xitek.scoring.nudging import Nudged
from xitek.scoring.playing import Played, Rehearsal, goal_gain, play_for_goal
from xitek.scoring.tracing import traced_season
from xitek.search.baselines import Baselines
from xitek.wheat import WheatProcess

RESPONSE_STEPS = (-4, -3, -2, -1, 1, 2, 3, 4)
NEGLIGIBLE_EUR_HA = 0.5
COMMON_PLAN = "common plan"
_SHOWN_INPUTS = (Input.WATER, Input.FUNGICIDE, Input.REGULATOR)  # beside the trace's fertiliser


@dataclass(frozen=True)
class Response:
    """The gain from shifting one decision in every season, or from imposing each label."""

    decision: rules.Variable
    changes: list[float]
    gains: list[Estimate]


@dataclass(frozen=True)
class SeasonTrace:
    """`passes` holds the amount of each input by day; `is_sprayed`, whether sprays are decided."""

    daily: Mapping[str, Floats]
    passes: Mapping[Input, Mapping[int, float]]
    is_sprayed: bool
    score_eur_ha: float
    yield_q_ha: float
    protein_pct: float
    harvest_day: float


@dataclass(frozen=True)
class Sensitivity:
    """Where a sheet's gain comes from, and what a change to each decision would cost."""

    gain_by_stage: Mapping[str, Estimate]
    responses: list[Response]


def started_sensitivity(
    process: WheatProcess,
    sheet: rules.RuleSheet,
    baselines: Baselines,
    seasons: Episodes,
    effort: float,
    workers: Workers,
) -> Callable[[], Sensitivity]:
    gains = workers.start(partial(gain_by_stage, process, sheet, baselines, seasons, effort))
    curves = workers.start(partial(responses, process, sheet, few_of(seasons)))
    return lambda: Sensitivity(gains(), curves())


def few_of(seasons: Episodes) -> Episodes:
    return replace(seasons, count=min(seasons.count, 2 * BATCH))


def gain_by_stage(
    process: WheatProcess,
    sheet: rules.RuleSheet,
    baselines: Baselines,
    seasons: Episodes,
    effort: float,
) -> dict[str, Estimate]:
    """From the fixed plan to the rules, a stage at a time, in steps that add up to the gain.

    Where `fixed` has a plan for each kind of field, the first step gives that up.
    """
    plan = baselines.plan.strategy
    steps: dict[str, Policy] = {COMMON_PLAN: plan}
    for name, step in adaptation_steps(process, sheet, plan, seasons.seed, effort).items():
        steps[name] = RulePolicy(step)
    results = play_for_goal(process, [RulePolicy(baselines.fixed), *steps.values()], seasons)
    values = [process.problem.goal.value_eur_ha(each.score_eur_ha) for each in results]
    gains = zip(steps, np.diff(values, axis=0), strict=True)
    return {
        name: over_variants(by_season, process.variants(seasons))
        for name, by_season in gains
        if by_season.any()
    }


def responses(process: WheatProcess, sheet: rules.RuleSheet, seasons: Episodes) -> list[Response]:
    """For each decision that is free, and whose change makes a difference."""
    policy, goal = RulePolicy(sheet), process.problem.goal
    rehearsal, found = Rehearsal(process, seasons), []
    own = rehearsal.play(policy)
    for decision in (d for stage in sheet.vocabulary.stages for d in stage.decisions):
        if decision.low == decision.high:
            continue
        if decision.kind is rules.Kind.CHOICE:
            changes = [float(index) for index in range(len(decision.labels))]
        else:
            changes = [steps * decision.step for steps in RESPONSE_STEPS]
            changes = [change for change in changes if abs(change) <= decision.high - decision.low]
        repeats = sheet.vocabulary.stage_of(decision).clock is not None
        nudged = (Nudged(policy, decision, change, repeats) for change in changes)
        gains = [goal_gain(rehearsal.play(each), own, goal) for each in nudged]
        if any(abs(gain.mean) > NEGLIGIBLE_EUR_HA for gain in gains):
            found.append(_within_reach(Response(decision, changes, gains)))
    return found


def _within_reach(response: Response) -> Response:
    """Without the shifts that a range or the regulation cuts back to a smaller one."""
    if response.decision.kind is rules.Kind.CHOICE:
        return response
    points = {0.0: Estimate(0, 0), **dict(zip(response.changes, response.gains, strict=True))}

    def smaller(change: float) -> float:
        return min(points, key=lambda c: abs(c - change + np.sign(change) * response.decision.step))

    kept = [c for c in response.changes if points[c].mean != points[smaller(c)].mean]
    return replace(response, changes=kept, gains=[points[change] for change in kept])


def season_trace(
    process: WheatProcess, sheet: rules.RuleSheet, played: Played, seasons: Episodes, share: float
) -> SeasonTrace:
    """Day by day, the season that ranks at `share` of the scores in `played`."""
    index = int(np.argsort(played.score_eur_ha)[int(share * len(played.score_eur_ha))])
    one = replace(seasons, first=seasons.first + index, count=1)
    stages, daily = traced_season(process, RulePolicy(sheet), one)
    passes: dict[Input, dict[int, float]] = {input: {} for input in _SHOWN_INPUTS}
    for stage in stages:
        for input, by_day in passes.items():
            by_day.update(stage.passes(input))
    harvested = stages[-1].end.state
    outcomes = harvested.outcomes
    figures = (outcomes[name].item() for name in ("score_eur_ha", "yield_q_ha", "protein_pct"))
    score_eur_ha, yield_q_ha, protein_pct = figures
    harvest_day = harvested.crop.day.item() - 1
    resources = (d.resource for stage in process.declared for d in stage.decisions if d.resource)
    is_sprayed = any({Input.FUNGICIDE, Input.REGULATOR} & set(r.inputs) for r in resources)
    return SeasonTrace(
        daily, passes, is_sprayed, score_eur_ha, yield_q_ha, protein_pct, harvest_day
    )
