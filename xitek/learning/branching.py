"""Simulating several decisions from one state, on the same luck."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from xitek.learning.grid import Indices, decisions_at, deviate, nearest_choice
from xitek.learning.layout import Axis, axis_over, known_variables
from xitek.learning.settings import TileSettings, ValueSettings
from xitek.learning.training import Training
from xitek.process import Floats, Policy, Position, Values, joined


class Comparison(NamedTuple):
    """The policy's choice in a batch of states, and what other choices gained over it."""

    known: Values
    choice: Indices
    value: Floats  # reward from this stage on
    tried: Indices  # [branches, episodes], like the next two
    gains: Floats
    weights: Floats


class Wanderer:
    """Follows a policy, but takes another decision in a share of the episodes."""

    def __init__(self, training: Training, policy: Policy, settings: ValueSettings) -> None:
        self._training = training
        self._policy = policy
        self._settings = settings

    def decide(self, stage: int, known: Values, count: int) -> Values:
        space, rng = self._training.stages[stage], self._training.rng
        choice = nearest_choice(space, self._policy.decide(stage, known, count), count)
        tried, _ = deviate(space, choice, self._settings, rng)
        wanders = rng.random(count) < self._settings.wander
        return decisions_at(space, np.where(wanders, tried, choice))


def survey(training: Training, policy: Policy) -> Values:
    """Values that every variable takes under `policy`, from a few pilot episodes."""
    count = training.batch_size(32)
    return joined([training.rollout(policy, training.begin(count)).known for _ in range(2)])


def survey_axes(training: Training, policy: Policy, settings: TileSettings) -> list[list[Axis]]:
    """For each stage, bins that cover the states met around `policy`."""
    met, stages = survey(training, Wanderer(training, policy, settings)), training.stages
    return [
        [
            axis_over(variable, met[variable.name], settings.bins)
            for variable in known_variables(stages, stage, settings.memory)
            if variable.level_count > 1 or len(np.unique(met[variable.name])) > 1
        ]
        for stage in range(len(stages))
    ]


def earned_after(
    training: Training, policy: Policy, position: Position[Any], choice: Indices
) -> Floats:
    """Reward from this stage on, taking `choice` and then following `policy`."""
    played = training.play(position, decisions_at(training.stages[position.stage], choice))
    return training.rollout(policy, played).earned - position.earned


def sweep_cost(stage_count: int, branches: int) -> float:
    """Episodes spent on comparing decisions once at every stage."""
    return stage_count + branches * (stage_count + 1) / 2


def compare(
    training: Training, policy: Policy, stage: int, settings: ValueSettings, sweeps: int
) -> Iterator[Comparison]:
    """This stage's comparisons for one of `sweeps` sweeps that share the budget."""
    cost = sweeps * sweep_cost(len(training.stages), settings.branches)
    count = training.batch_size(4 * cost)
    space, wanderer = training.stages[stage], Wanderer(training, policy, settings)
    for _ in range(max(round(training.budget / cost / count), 1)):
        position = training.rollout(wanderer, training.begin(count), until=stage)
        choice = nearest_choice(space, policy.decide(stage, position.known, count), count)
        value = earned_after(training, policy, position, choice)
        draws = [deviate(space, choice, settings, training.rng) for _ in range(settings.branches)]
        tried, weights = (np.array(part) for part in zip(*draws, strict=True))
        gains = np.array([earned_after(training, policy, position, t) - value for t in tried])
        yield Comparison(position.known, choice, value, tried, gains, weights)


class Patchwork:
    """A policy that follows its own policy at each stage."""

    def __init__(self, by_stage: list[Policy]) -> None:
        self.by_stage = by_stage

    def decide(self, stage: int, known: Values, count: int) -> Values:
        return self.by_stage[stage].decide(stage, known, count)
