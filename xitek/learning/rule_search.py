"""Rules searched directly: IF s in [a ; b] ... THEN d, with no value function in between.

A stage's candidate decisions are each simulated on the same episodes. Rules are then put on
top of the list one by one, each the box of observations and the decision that add the most.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from xitek.learning.branching import earned_after, iterate_policy
from xitek.learning.grid import Indices, decisions_at, grid_shape, nearest_choice, other_levels
from xitek.learning.layout import known_variables
from xitek.learning.settings import RuleSearchSettings
from xitek.learning.training import Training
from xitek.process import Categorical, Floats, Policy, Stage, Values, Variable, joined, per_stage

CUTS = np.linspace(0.1, 0.9, 9)  # quantiles at which a condition may cut a quantity
SIGNIFICANCE = 3.0  # standard errors; high, as each rule is the best of many tried


class Interval(NamedTuple):
    name: str
    low: float
    high: float

    def holds(self, known: Values) -> Floats:
        values = known[self.name]
        return ((values >= self.low) & (values <= self.high)).astype(np.float64)


class BoxRule(NamedTuple):
    conditions: tuple[Interval, ...]
    choice: int


@dataclass(frozen=True)
class RuleList:
    """One stage's rules. The first that matches applies, and the last has no condition."""

    space: Stage
    rules: tuple[BoxRule, ...]

    def decide(self, stage: int, known: Values, count: int) -> Values:
        choice = np.zeros(count, np.int64)
        for rule in reversed(self.rules):
            inside = np.ones(count)
            for condition in rule.conditions:
                inside *= condition.holds(known)
            choice[inside > 0] = rule.choice
        return decisions_at(self.space, choice)


@dataclass
class _Trials:
    """What a stage's candidate decisions earned in its due states, during one sweep."""

    candidates: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    known: list[Values] = field(default_factory=list)
    returns: list[Floats] = field(default_factory=list)  # each [candidates, episodes]


def learn_rules(training: Training, start: Policy, settings: RuleSearchSettings) -> Policy:
    stages = training.stages
    tries = [min(settings.candidates, stage.grid_size) for stage in stages]
    sweep_cost = sum(i + n * (len(stages) - i) for i, n in enumerate(tries)) / len(stages)
    count = training.batch_size(4 * settings.sweeps * sweep_cost)
    batches = max(round(training.budget / (settings.sweeps * sweep_cost * count)), 1)
    gathered = per_stage(stages, lambda stage: _Trials())

    def improve(policy: Policy, stage: int, is_new_sweep: bool) -> Policy | None:
        space, trials = stages[stage], gathered[stage]
        variables = known_variables(stages, stage, settings.memory)
        if is_new_sweep:
            trials.known, trials.returns = [], []
        for _ in range(batches):
            position = training.rollout(policy, training.begin(count), until=stage)
            if not (due := position.due).any():
                continue
            if not trials.returns:
                taken = nearest_choice(space, policy.decide(stage, position.known, count), count)
                trials.candidates = _candidates(space, taken[due], tries[stage], training.rng)
            choices = (np.full(count, candidate) for candidate in trials.candidates)
            returns = np.array([earned_after(training, policy, position, c) for c in choices])
            trials.known.append({v.name: position.known[v.name][due] for v in variables})
            trials.returns.append(returns[:, due])
        if not trials.returns:
            return None
        met = joined(trials.known)
        rules = _grow(_intervals(variables, met), met, np.hstack(trials.returns), settings)
        chosen = (BoxRule(rule.conditions, int(trials.candidates[rule.choice])) for rule in rules)
        return RuleList(space, tuple(chosen))

    return iterate_policy(training, start, settings.sweeps, improve)


def _candidates(stage: Stage, taken: Indices, count: int, rng: np.random.Generator) -> Indices:
    """The decisions in use, changes of one part of the commonest, then any others."""
    choices, uses = np.unique(taken, return_counts=True)
    in_use = choices[np.argsort(-uses, kind="stable")][: max(count // 3, 1)]
    shape = grid_shape(stage)
    centre = [int(level) for level in np.unravel_index(in_use[0], shape)]
    changes = [
        np.ravel_multi_index([*centre[:index], level, *centre[index + 1 :]], shape)
        for index, decision in enumerate(stage.decisions)
        for level in other_levels(decision, centre[index])
    ]
    pool = [*in_use, *rng.permutation(changes), *rng.permutation(stage.grid_size)[:count]]
    return np.array(list(dict.fromkeys(pool))[:count], dtype=np.int64)


def _intervals(variables: tuple[Variable, ...], met: Values) -> list[Interval]:
    intervals = []
    for variable in variables:
        name = variable.name
        if isinstance(variable, Categorical):
            intervals += [Interval(name, level, level) for level in variable.levels.tolist()]
        else:
            for cut in np.unique(np.quantile(met[name], CUTS, method="lower")).tolist():
                intervals += [Interval(name, -np.inf, cut), Interval(name, cut, np.inf)]
    return intervals


def _grow(
    intervals: list[Interval], met: Values, returns: Floats, settings: RuleSearchSettings
) -> list[BoxRule]:
    """Rules whose `choice` is a row of `returns` [candidates, episodes]."""
    rules = [BoxRule((), int(returns.mean(axis=1).argmax()))]
    earned = returns[rules[0].choice]
    holds = np.array([interval.holds(met) for interval in intervals], dtype=np.float32)
    while intervals and len(rules) < settings.rules:
        gains = returns - earned
        rule, inside, gain = None, np.ones(len(earned)), np.zeros(len(earned))
        for _ in range(settings.conditions):
            totals = holds @ (gains * inside).T.astype(np.float32)
            condition, choice = divmod(int(totals.argmax()), len(returns))
            narrower = inside * holds[condition]
            added = gains[choice] * narrower - gain
            if added.mean() <= SIGNIFICANCE * added.std() / np.sqrt(len(added)):
                break
            rule = BoxRule((*(rule.conditions if rule else ()), intervals[condition]), choice)
            inside, gain = narrower, gain + added
        if rule is None:
            break
        rules.insert(0, rule)
        earned = earned + gain
    return rules
