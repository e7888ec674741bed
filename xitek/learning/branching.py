"""Simulating several decisions from one state, with common random numbers."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from xitek.learning.grid import Indices, branches_from, decisions_at, deviate, nearest_choice
from xitek.learning.layout import MAX_CELLS, Axis, axis_over, known_variables
from xitek.learning.settings import TileSettings, ValueSettings
from xitek.learning.training import Training
from xitek.process import (
    NARROW_BATCH,
    WIDEST_BATCH,
    Floats,
    Policy,
    Position,
    Stage,
    Values,
    joined,
    per_stage,
    visits,
)
from xitek.threads import side_by_side


class Comparison(NamedTuple):
    """The policy's choice in the due states of a batch, and what other choices gained over it."""

    episode: Indices  # the index of each in the training stream
    known: Values
    choice: Indices
    value: Floats  # reward from this stage on
    tried: Indices  # [branches, episodes], like the next two
    gains: Floats
    weights: Floats


def off_policy_chance(stages: tuple[Stage, ...], stage: int, settings: ValueSettings) -> float:
    """Lower at each visit of a repeated stage, or hardly an episode would follow the policy."""
    return settings.off_policy_share / math.sqrt(len(visits(stages, stage)))


class BehaviourPolicy:
    """Follows a policy, but takes another decision in a share of the episodes."""

    def __init__(self, training: Training, policy: Policy, settings: ValueSettings) -> None:
        self._training = training
        self._policy = policy
        self._settings = settings

    def decide(self, stage: int, known: Values, count: int) -> Values:
        stages, rng = self._training.stages, self._training.rng
        choice = nearest_choice(stages[stage], self._policy.decide(stage, known, count), count)
        tried, _ = deviate(stages[stage], choice, self._settings, rng)
        explores = rng.random(count) < off_policy_chance(stages, stage, self._settings)
        return decisions_at(stages[stage], np.where(explores, tried, choice))


def survey(training: Training, policy: Policy) -> list[Values]:
    """For each stage, the states met under `policy` in a few pilot episodes, at any due visit."""
    stages, count = training.stages, training.batch_size(32)
    opened: list[list[Position[Any]]] = [[] for _ in stages]
    for _ in range(2):
        position = training.begin(count)
        for stage, positions in enumerate(opened):
            positions.append(position)
            position = training.rollout(policy, position, until=stage + 1)

    def met(stage: int) -> Values:
        positions = [position for visit in visits(stages, stage) for position in opened[visit]]
        due = np.concatenate([position.due for position in positions])
        names = [variable.name for variable in known_variables(stages, stage, memory=True)]
        known = joined([{name: p.known[name] for name in names} for p in positions])
        return {name: values[due] for name, values in known.items()} if due.any() else known

    return per_stage(stages, met)


def survey_axes(
    training: Training, policy: Policy, settings: TileSettings, joint: bool = False
) -> list[list[Axis]]:
    """For each stage, bins that cover the states met around `policy`.

    A `joint` tile has a cell for every combination, so it gets fewer bins where it must.
    """

    def axes_of(stage: int, met: Values) -> list[Axis]:
        known = known_variables(training.stages, stage, settings.memory)
        varying = [v for v in known if v.level_count > 1 or len(np.unique(met[v.name])) > 1]
        cells_a_state = training.stages[stage].grid_size + 1
        for bins in reversed(range(min(2, settings.bins), settings.bins + 1)):
            axes = [axis_over(variable, met[variable.name], bins) for variable in varying]
            if not joint or math.prod(axis.bins for axis in axes) * cells_a_state <= MAX_CELLS:
                break
        return axes

    surveyed = survey(training, BehaviourPolicy(training, policy, settings))
    return [axes_of(stage, met) for stage, met in enumerate(surveyed)]


def earned_after(
    training: Training, policy: Policy, position: Position[Any], choice: Indices
) -> Floats:
    """Reward from this stage on, taking `choice` and then following `policy`."""
    played = training.play(position, decisions_at(training.stages[position.stage], choice))
    return training.rollout(policy, played).earned - position.earned


def sweep_cost(stages: Sequence[Stage], branches: int) -> float:
    """Episodes spent on comparing decisions once at every stage."""
    count = len(stages)
    tries = (min(branches, stage.grid_size - 1) for stage in stages)
    return count + sum(each * (count - position) for position, each in enumerate(tries)) / count


def affordable_sweeps(training: Training, sweeps: int, branches: int) -> int:
    """Fewer than `sweeps` if the budget would give each too few states to learn from."""
    states = training.budget / sweep_cost(training.stages, branches)
    return min(sweeps, max(int(states // NARROW_BATCH), 1))


def compare(
    training: Training, policy: Policy, stage: int, settings: ValueSettings, sweeps: int
) -> Iterator[Comparison]:
    """This stage's comparisons for one of `sweeps` sweeps that share the budget."""
    cost = sweeps * sweep_cost(training.stages, settings.branches)
    count = training.batch_size(cost, WIDEST_BATCH)
    space, behaviour = training.stages[stage], BehaviourPolicy(training, policy, settings)
    for _ in range(max(round(training.budget / cost / count), 1)):
        position = training.rollout(behaviour, training.begin(count), until=stage)
        if not (due := position.due).any():
            continue
        choice = nearest_choice(space, policy.decide(stage, position.known, count), count)
        tried, weights = branches_from(space, choice, settings, training.rng)
        earned = partial(earned_after, training, policy, position)
        value, *others = side_by_side(earned, [choice, *tried])
        gains = np.array(others) - value
        # Once a quota is spent, all decisions are alike. Such states are common at a repeated
        # stage, and would blur the differences that matter elsewhere.
        if space.clock and not (due := due & gains.any(axis=0)).any():
            continue
        known = {name: values[due] for name, values in position.known.items()}
        arrays: Any = (array[..., due] for array in (choice, value, tried, gains, weights))
        yield Comparison(training.drawn - count + np.flatnonzero(due), known, *arrays)


class StagewisePolicy:
    """A policy that follows its own policy at each stage."""

    def __init__(self, by_stage: list[Policy]) -> None:
        self.by_stage = by_stage

    def decide(self, stage: int, known: Values, count: int) -> Values:
        return self.by_stage[stage].decide(stage, known, count)


def iterate_policy(
    training: Training,
    start: Policy,
    sweeps: int,
    improve: Callable[[Policy, int, bool], Policy | None],
) -> Policy:
    """Policy iteration: each sweep improves every stage, from the last to the first.

    `improve` is given the policy, the stage, and whether this sweep first meets that stage.
    A repeated stage's new policy is followed from the visit just studied onwards. Given to
    earlier visits at once, it would let each of them leave the work to the next. One
    policy must then suit every visit, which may undo an improvement: it stays only if it wins.
    """
    stages = training.stages
    policy = StagewisePolicy([start] * len(stages))
    for sweep in range(sweeps):
        if sweep:
            training.record(policy)
        before = list(policy.by_stage)
        for stage in reversed(range(len(stages))):
            onwards = [visit for visit in visits(stages, stage) if visit >= stage]
            improved = improve(policy, stage, len(onwards) == 1) or policy.by_stage[onwards[-1]]
            for visit in onwards:
                policy.by_stage[visit] = improved
            if stages[stage].clock and onwards == visits(stages, stage):
                former = [
                    (before if i in onwards else policy.by_stage)[i] for i in range(len(stages))
                ]
                if _mean_gain(training, policy, StagewisePolicy(former)) < 0:
                    policy.by_stage = former
    return policy


def _mean_gain(training: Training, policy: Policy, rival: Policy) -> float:
    positions = [training.begin(training.batch_size(64)) for _ in range(2)]
    gains = [
        training.rollout(policy, p).earned - training.rollout(rival, p).earned for p in positions
    ]
    return float(np.mean(gains))
