"""Set the baselines as well as they can be set, and hold them to the study's goal."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import rules
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan, best_fixed_plan
from xitek.process import BATCH, Categorical, Continuous, Episodes, Policy, Stream, begin, rollout
from xitek.scoring.playing import play_one, validation_seasons
from xitek.search.constraints import Sought, Standing, seek_goal, standing_of
from xitek.wheat import WheatProcess, practice_rules
from xitek.wheat.baselines import Practices, usual_practices
from xitek.wheat.goal import Goal
from xitek.wheat.practice import History, Plan

REFINING_EFFORT = 0.3
TIGHTENING_SWEEPS = 3
PRACTICE_SWEEPS = 2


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
    decisions = plan.strategy.decisions
    practice = practice_rules(process, decisions, _best_practices(process, decisions, seed, effort))
    return Baselines(plan, fixed_rules(process, plan.strategy), practice)


def fixed_rules(process: WheatProcess, plan: FixedPlan) -> rules.RuleSheet:
    return rules.plan_sheet(process.vocabulary, plan.decisions, plan.calendars)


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
    """Any choice among labels, with one amount moved to one of its four nearest levels."""
    variables = [v for stage in plan.stages if stage.clock is None for v in stage.decisions]
    choices = [
        {v.name: float(i)} for v in variables if isinstance(v, Categorical) for i in v.levels
    ]
    moves: list[dict[str, float]] = [{}]
    for amount in (v for v in variables if isinstance(v, Continuous) and v.resource):
        levels = amount.levels
        nearest = levels[np.argsort(np.abs(levels - plan.decisions[amount.name]), kind="stable")]
        moves += [{amount.name: float(level)} for level in nearest[1:5]]
    for choice, move in itertools.product(choices, moves):
        yield replace(plan, decisions={**plan.decisions, **choice, **move})


def _best_practices(process: WheatProcess, plan: Plan, seed: int, effort: float) -> Practices:
    """Try each choice that advisers leave open, one at a time, and keep what does better."""
    goal, seasons = process.problem.goal, validation_seasons(seed, effort)
    standings: dict[rules.RuleSheet, Standing] = {}

    def standing(candidate: Practices) -> Standing:
        sheet = replace(practice_rules(process, plan, candidate), heading="")
        if sheet not in standings:
            standings[sheet] = standing_of(play_one(process, RulePolicy(sheet), seasons), goal)
        return standings[sheet]

    best = _informed(process, plan, usual_practices(process, plan), seed)
    choices = [
        (lever, name, options)
        for lever, practice in best.items()
        for name, options in practice.choices(goal != Goal(), bool(goal.limits)).items()
    ]
    for lever, name, options in choices * PRACTICE_SWEEPS:
        for option in options:
            candidate = {**best, lever: replace(best[lever], **{name: option})}
            if standing(candidate) > standing(best):
                best = candidate
    return best


def _informed(process: WheatProcess, plan: Plan, practices: Practices, seed: int) -> Practices:
    """Each practice, knowing what the field's records would show after years of them."""
    opening = begin(process, Episodes(seed, Stream.TRAINING, 0, BATCH))
    end = rollout(process, RulePolicy(practice_rules(process, plan, practices)), opening)
    history = History(opening.state, end.state.itinerary, end.known)
    return {lever: practice.informed_by(history) for lever, practice in practices.items()}
