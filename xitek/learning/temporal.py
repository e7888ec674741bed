"""Finite-horizon Q-, R- and RH-learning on a CMAC (Chatelin and Garcia, 1998).

At stage i of N, after state s, decision d, reward r and next state s′:

    Q    δ = r + max Qᵢ₊₁(s′,·) − Qᵢ(s,d)        Q is 0 after the last stage
    R    δ = r − ρ + max Rᵢ₊₁(s′,·) − Rᵢ(s,d)    the last stage leads to the next episode
    RH   as R                                    R is 0 after the last stage

Each active weight takes the step αδ, and ρ takes βδ after a greedy decision.

The visits of a repeated stage share their weights. From its first visit to its last, ρ is
therefore charged once, so that as many charges remain at each of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from xitek.learning.branching import off_policy_chance, survey_axes
from xitek.learning.cmac import Cmac
from xitek.learning.errors import Diverged
from xitek.learning.grid import Indices, decisions_at, deviate, nearest_choice
from xitek.learning.layout import Axis, Layout, StageValues, joint_groups, low_order_groups
from xitek.learning.q_function import QFunction
from xitek.learning.settings import TemporalSettings
from xitek.learning.training import Training
from xitek.process import (
    NARROW_BATCH,
    Floats,
    Policy,
    Position,
    Stage,
    first_visits,
    per_stage,
    visits,
)

RUNAWAY = 1e4  # a value this many times the largest return ever seen has diverged


@dataclass(frozen=True)
class UpdateRule:
    learns_rho: bool
    chains_episodes: bool


Q_LEARNING = UpdateRule(learns_rho=False, chains_episodes=False)
R_LEARNING = UpdateRule(learns_rho=True, chains_episodes=True)
RH_LEARNING = UpdateRule(learns_rho=True, chains_episodes=False)


@dataclass(frozen=True, eq=False)
class Situation:
    """A batch of states, with the greedy decision."""

    position: Position[Any]
    layout: Layout
    bins: Indices
    greedy: Indices

    @cached_property
    def rows(self) -> Indices:
        return self.layout.rows(self.bins)

    @cached_property
    def greedy_cells(self) -> Indices:
        return self.layout.cells(self.rows, self.greedy)


class Step(NamedTuple):
    situation: Situation
    choice: Indices
    reward: Floats


def can_share_simulations(settings: TemporalSettings) -> bool:
    """Whether Q, R and RH rank decisions alike: ρ and next values then cancel in δ − δ(greedy)."""
    return settings.common_random_numbers and settings.trace_decay == 1


def learn_temporal(
    rules: Sequence[UpdateRule], training: Training, start: Policy, settings: TemporalSettings
) -> list[QFunction]:
    """One Q-function for each rule. Several need settings that `can_share_simulations`."""
    learner = TemporalLearner(rules, training, start, settings)
    # Many batches refresh the policy often, but a narrow one takes as long to play as a wider.
    count = max(training.batch_size(256), training.batch_size(32, NARROW_BATCH))
    count = min(count, settings.batch)
    while training.progress < 1:
        learner.learn_from(training.begin(count))
        training.record_if_due(QFunction(learner.estimates[0].values))
    return [estimate.q_function() for estimate in learner.estimates]


def _cmac(stage: Stage, axes: Sequence[Axis], settings: TemporalSettings) -> Cmac:
    if settings.joint:
        groups = joint_groups(len(axes), len(stage.decisions), settings.common_random_numbers)
    else:
        groups = low_order_groups(stage, axes, settings.crossed)
    return Cmac(Layout(stage, axes, groups), settings.tilings, settings.tile_width)


class ValueEstimate:
    """The weights and the ρ that one update rule has learned."""

    def __init__(self, rule: UpdateRule, cmacs: Sequence[Cmac]) -> None:
        self.rule = rule
        self.cmacs = cmacs
        self.rho = 0.0
        self._stages = stages = [cmac.layout.stage for cmac in cmacs]
        spans = [visits(stages, stage) for stage in first_visits(stages)]
        self._charged = [not any(s[0] <= i < s[-1] for s in spans) for i in range(len(stages))]
        self._after_last = np.zeros(1)
        self.refresh()

    def refresh(self) -> None:
        """Values stay as they are while a batch is learned from."""
        self.values = tuple(per_stage(self._stages, lambda stage: self.cmacs[stage].snapshot()))
        self._greedy_values: dict[Situation, Floats] = {}

    def open_batch(self, opening: Situation) -> None:
        if self.rule.chains_episodes:
            self._after_last = np.roll(self._greedy_value(opening), -1)

    def target(self, steps: Sequence[Step], trace_decay: float) -> Floats:
        """The λ-return of the first step: r − ρ + max Rᵢ₊₁(s′,·) when λ is 0."""
        target = steps[-1].reward - self.rho + self._after_last
        for step, (following, choice, _) in zip(steps[-2::-1], steps[:0:-1], strict=True):
            if trace_decay < 1 or (choice != following.greedy).any():
                # What follows an exploratory decision says nothing of the greedy policy,
                # and a stage that is not due has no value of its own to trust.
                followed = trace_decay * (choice == following.greedy)
                best_next = self._greedy_value(following)
                target = best_next + np.where(following.position.due, followed, 1) * (
                    target - best_next
                )
            target = step.reward - self.rho * self._charged[following.position.stage - 1] + target
        return target

    def update_rho(self, steps: Sequence[Step], beta: float) -> None:
        for stage, (situation, choice, _) in enumerate(steps if self.rule.learns_rho else ()):
            greedy = (choice == situation.greedy) & situation.position.due
            if greedy.any() and self._charged[stage]:
                errors = self.target(steps[stage:], trace_decay=0) - self._greedy_value(situation)
                self.rho += beta * errors[greedy].mean()

    def q_function(self) -> QFunction:
        """Qᵢ = Rᵢ + (N − i + 1)ρ, less the next episode's value where episodes are chained."""

        def shifted(stage: int) -> StageValues:
            layout, table = self.values[stage].layout, self.values[stage].table
            shift = sum(self._charged[stage:]) * self.rho - self._after_last.mean()
            return StageValues(layout, table + shift / len(layout.groups))

        return QFunction(tuple(per_stage(self._stages, shifted)))

    def _greedy_value(self, situation: Situation) -> Floats:
        if situation not in self._greedy_values:
            table = self.values[situation.position.stage].table
            self._greedy_values[situation] = table[situation.greedy_cells].sum(axis=1)
        return self._greedy_values[situation]


class TemporalLearner:
    """Plays the greedy policy of its first estimate, and teaches them all."""

    def __init__(
        self,
        rules: Sequence[UpdateRule],
        training: Training,
        start: Policy,
        settings: TemporalSettings,
    ) -> None:
        self.training = training
        self.start = start
        self.settings = settings
        stages, axes = training.stages, survey_axes(training, start, settings, settings.joint)
        self.estimates = [
            ValueEstimate(rule, per_stage(stages, lambda i: _cmac(stages[i], axes[i], settings)))
            for rule in rules
        ]
        self._warming_up = False
        self._largest_return = 0.0

    def learn_from(self, position: Position[Any]) -> None:
        """Play a batch of episodes and update the weights, then ρ."""
        self._warming_up = self.training.progress < self.settings.warm_up
        decay = (1 - self.training.progress) ** 2
        opening = self._look(position)
        for estimate in self.estimates:
            estimate.open_batch(opening)
        steps = self._follow(opening, self._behave(opening))
        is_paired = self.settings.common_random_numbers
        update = self._update_against_greedy if is_paired else self._update
        update(steps, self.settings.learning_rate * decay)
        for estimate in self.estimates:
            estimate.update_rho(steps, self.settings.rho_learning_rate * decay)
            estimate.refresh()
        self._stop_if_diverged(steps)

    def _update(self, steps: Sequence[Step], alpha: float) -> None:
        for stage, (situation, choice, _) in enumerate(steps):
            due, cells = situation.position.due, situation.layout.cells(situation.rows, choice)
            for estimate in self.estimates:
                targets = estimate.target(steps[stage:], self.settings.trace_decay)
                estimate.cmacs[stage].update(cells[due], targets[due], alpha)

    def _update_against_greedy(self, steps: Sequence[Step], alpha: float) -> None:
        """At each stage, try other decisions on the same draws and learn from δ − δ(greedy).

        Estimates that share simulations find the same differences, so the first learns for all.
        """
        settings, rng, (first, *others) = self.settings, self.training.rng, self.estimates
        for stage, space in enumerate(self.training.stages):
            situation, branch = steps[0].situation, steps
            due, greedy_cells = situation.position.due, situation.greedy_cells
            targets = {each: each.target(steps, settings.trace_decay) for each in self.estimates}
            for estimate, target in targets.items():
                estimate.cmacs[stage].update_level(greedy_cells[due], target[due], alpha / 4)
            for _ in range(settings.branches if due.any() else 0):
                tried, weights = deviate(space, situation.greedy, settings, rng)
                branch = self._follow(situation, tried)
                tried_cells = situation.layout.cells(situation.rows, tried)
                gains = first.target(branch, settings.trace_decay) - targets[first]
                rates = alpha * weights * due
                if space.clock:  # as in `compare`: past a quota, decisions are all alike
                    rates *= np.abs(gains) > 1e-9 * np.abs(targets[first]).max()
                first.cmacs[stage].update_pairs(tried_cells, greedy_cells, gains, rates)
            for other in others:
                other.cmacs[stage].copy_pairs(first.cmacs[stage])
            explores = rng.random() < off_policy_chance(self.training.stages, stage, settings)
            steps = (branch if explores else steps)[1:]

    def _look(self, position: Position[Any]) -> Situation:
        values = self.estimates[0].values[position.stage]
        layout = values.layout
        bins = layout.bins(position.known, position.count)
        if self._warming_up:
            decisions = self.start.decide(position.stage, position.known, position.count)
            greedy = nearest_choice(layout.stage, decisions, position.count)
        else:
            greedy = values.best(bins)
        return Situation(position, layout, bins, greedy)

    def _behave(self, situation: Situation) -> Indices:
        """ε-greedy, unless exploration is left to the branches."""
        if self.settings.common_random_numbers:
            return situation.greedy
        rng, position = self.training.rng, situation.position
        anywhere = rng.integers(self.training.stages[position.stage].grid_size, size=position.count)
        explores = rng.random(position.count) < self.settings.exploration
        return np.where(explores, anywhere, situation.greedy)

    def _follow(self, situation: Situation, choice: Indices) -> list[Step]:
        """Take `choice`, then play to the end."""
        stages, steps = self.training.stages, []
        while True:
            before = situation.position
            after = self.training.play(before, decisions_at(stages[before.stage], choice))
            steps.append(Step(situation, choice, after.earned - before.earned))
            if after.stage == len(stages):
                return steps
            situation = self._look(after)
            choice = self._behave(situation)

    def _stop_if_diverged(self, steps: Sequence[Step]) -> None:
        largest = sum(float(np.abs(step.reward).max()) for step in steps)
        self._largest_return = max(self._largest_return, largest)
        for values in (values for estimate in self.estimates for values in estimate.values):
            size = np.abs(values.table).max()
            if not np.isfinite(size) or size > RUNAWAY * self._largest_return > 0:
                raise Diverged(
                    "its values at stage '{name}' ran away after {spent:,} episodes. Lower "
                    "`learning_rate` (now {learning_rate:g}).",
                    name=values.layout.stage.name,
                    spent=self.training.spent,
                    learning_rate=self.settings.learning_rate,
                )
