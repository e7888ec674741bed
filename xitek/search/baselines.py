"""Set the baselines as well as they can be set, and hold them to the study's goal."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan, best_fixed_plan
from xitek.process import BATCH, Episodes, Policy, Stream, begin, rollout
from xitek.scoring.playing import play_one, validation_seasons
from xitek.search.constraints import Sought, Standing, seek_goal, standing_of
from xitek.study import Study
from xitek.wheat import WheatProcess, fixed_rules, practice_rules
from xitek.wheat.baselines import Practice
from xitek.wheat.bounds import DOSES
from xitek.wheat.goal import Goal

REFINING_EFFORT = 0.3
TIGHTENING_SWEEPS = 3


@dataclass(frozen=True)
class Baselines:
    plan: Sought[FixedPlan]
    fixed: rules.RuleSheet
    practice: rules.RuleSheet

    @property
    def policies(self) -> dict[str, Policy]:
        return {"practice": RulePolicy(self.practice), "fixed": RulePolicy(self.fixed)}


def set_baselines(process: WheatProcess, seed: int, effort: float = 1.0) -> Baselines:
    plan = seek_fixed_plan(process, seed, effort)
    practice = _best_practice(process, Practice(plan.strategy.decisions), seed, effort)
    fixed = fixed_rules(process, plan.strategy.decisions)
    return Baselines(plan, fixed, practice_rules(process, practice))


def current_rules(study: Study, process: WheatProcess) -> dict[str, RulePolicy]:
    """The user's own baseline, if the study names one."""
    if study.current_rules is None:
        return {}
    sheet = rules.read_rules(Path(study.current_rules), process.vocabulary)
    return {"current_rules": RulePolicy(sheet)}


def seek_fixed_plan(process: WheatProcess, seed: int, effort: float) -> Sought[FixedPlan]:
    def improve(priced: WheatProcess, plan: FixedPlan) -> FixedPlan:
        return best_fixed_plan(priced, seed, effort * REFINING_EFFORT, start=plan)

    plan = best_fixed_plan(process, seed, effort)
    seasons = validation_seasons(seed, effort)
    sought = seek_goal(process, plan, improve, seasons)
    is_bound = any(price for _, price in sought.incentives.limit_prices)
    return _tightened(process, sought, seasons) if is_bound else sought


def _tightened(
    process: WheatProcess, sought: Sought[FixedPlan], seasons: Episodes
) -> Sought[FixedPlan]:
    """No price singles out a plan that only just meets its limits, so look for one nearby."""
    for _ in range(TIGHTENING_SWEEPS):
        before = sought
        for plan in _neighbours(sought.strategy):
            standing = standing_of(play_one(process, plan, seasons), process.problem.goal)
            if standing > sought.standing:
                sought = replace(sought, strategy=plan, standing=standing)
        if sought is before:
            break
    return sought


def _neighbours(plan: FixedPlan) -> Iterator[FixedPlan]:
    """Any variety, with one dose moved to one of its four nearest levels."""
    variables = {variable.name: variable for stage in plan.stages for variable in stage.decisions}
    moves: list[dict[str, float]] = [{}]
    for name in (name for name in DOSES if name in variables):
        levels = variables[name].levels
        nearest = levels[np.argsort(np.abs(levels - plan.decisions[name]), kind="stable")]
        moves += [{name: float(level)} for level in nearest[1:5]]
    for variety, move in itertools.product(variables["variete"].levels, moves):
        yield replace(plan, decisions={**plan.decisions, "variete": float(variety), **move})


def _best_practice(process: WheatProcess, practice: Practice, seed: int, effort: float) -> Practice:
    """Try each choice that the method leaves open, one at a time, and keep what does better."""
    goal = process.problem.goal
    seasons = validation_seasons(seed, effort)

    def standing(candidate: Practice) -> Standing:
        policy = RulePolicy(practice_rules(process, candidate))
        return standing_of(play_one(process, policy, seasons), goal)

    for _ in range(3):  # the target yield and the dose that it calls for settle together
        practice = _with_field_history(process, practice, seed)
    choices: dict[str, Any] = dict.fromkeys(
        ["aims_at_protein", "usual_dates", "usual_sowing", "corrects_by_inn"], (True, False)
    )
    sweeps = 1
    if goal != Goal():
        sweeps = 2
        choices |= {
            "adjustment_kg_ha": sorted(range(-160, 101, 10), key=abs),
            "last_dose_kg_ha": (40, 60, 80),
        }
    if goal.limits:
        choices["skipped_stage"] = (None, *process.problem.stages.nitrogen)
    best = standing(practice)
    for name, options in [*choices.items()] * sweeps:
        for option in options:
            candidate = replace(practice, **{name: option})
            if candidate != practice and (found := standing(candidate)) > best:
                practice, best = candidate, found
    return practice


def _with_field_history(process: WheatProcess, practice: Practice, seed: int) -> Practice:
    """What the farmer's records would show after years of this practice."""
    policy = RulePolicy(practice_rules(process, practice))
    opening = begin(process, Episodes(seed, Stream.TRAINING, 0, BATCH))
    spring = rollout(process, policy, opening, until=1)
    end = rollout(process, policy, spring)
    yields_q_ha = np.sort(end.state.crop.yield_q_ha)
    return replace(
        practice,
        # The mean of five years without the best and the worst.
        target_yield_q_ha=round(float(yields_q_ha[BATCH // 5 : -(BATCH // 5)].mean())),
        usual_reliquat_kg_ha=float(spring.state.crop.soil_mineral_n_kg_ha.mean()),
        usual_n_sol_kg_ha=float(np.mean(end.known.get("N_sol", 0.0))),
    )
