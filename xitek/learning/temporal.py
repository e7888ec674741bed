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
from xitek.process import Floats, Policy, Position, Stage, first_visits, per_stage, visits

RUNAWAY = 1e4  # a value this many times the largest return ever seen has diverged


@dataclass(frozen=True)
class UpdateRule:
    learns_rho: bool
    chains_episodes: bool


Q_LEARNING = UpdateRule(learns_rho=False, chains_episodes=False)
R_LEARNING = UpdateRule(learns_rho=True, chains_episodes=True)
RH_LEARNING = UpdateRule(learns_rho=True, chains_episodes=False)


class Situation(NamedTuple):
    """A batch of states, with the greedy decision and its value."""

    position: Position[Any]
    rows: Indices
    greedy: Indices
    greedy_value: Floats


class Step(NamedTuple):
    situation: Situation
    choice: Indices
    reward: Floats


def learn_temporal(
    rule: UpdateRule, training: Training, start: Policy, settings: TemporalSettings
) -> QFunction:
    learner = TemporalLearner(rule, training, start, settings)
    count = min(settings.batch, training.batch_size(256))
    while training.progress < 1:
        learner.learn_from(training.begin(count))
        training.record_if_due(QFunction(learner.values))
    return learner.q_function()


def _cmac(stage: Stage, axes: Sequence[Axis], settings: TemporalSettings) -> Cmac:
    if settings.joint:
        groups = joint_groups(len(axes), len(stage.decisions), settings.common_random_numbers)
    else:
        groups = low_order_groups(stage, axes, settings.crossed)
    return Cmac(Layout(stage, axes, groups), settings.tilings, settings.tile_width)


class TemporalLearner:
    def __init__(
        self, rule: UpdateRule, training: Training, start: Policy, settings: TemporalSettings
    ) -> None:
        self.rule = rule
        self.training = training
        self.start = start
        self.settings = settings
        stages, axes = training.stages, survey_axes(training, start, settings)
        self.cmacs = per_stage(stages, lambda stage: _cmac(stages[stage], axes[stage], settings))
        self.values = self._snapshot()
        spans = [visits(stages, stage) for stage in first_visits(stages)]
        self._charged = [not any(s[0] <= i < s[-1] for s in spans) for i in range(len(stages))]
        self.rho = 0.0
        self._after_last = np.zeros(1)
        self._warming_up = False
        self._largest_return = 0.0

    def learn_from(self, position: Position[Any]) -> None:
        """Play a batch of episodes and update the weights, then ρ."""
        self._warming_up = self.training.progress < self.settings.warm_up
        decay = (1 - self.training.progress) ** 2
        opening = self._look(position)
        if self.rule.chains_episodes:
            self._after_last = np.roll(opening.greedy_value, -1)
        if self.settings.common_random_numbers:
            steps = self._follow(opening, opening.greedy)
            self._update_against_greedy(steps, self.settings.learning_rate * decay)
        else:
            steps = self._follow(opening, self._behave(opening))
            self._update(steps, self.settings.learning_rate * decay)
        if self.rule.learns_rho:
            self._update_rho(steps, self.settings.rho_learning_rate * decay)
        self.values = self._snapshot()
        self._stop_if_diverged(steps)

    def q_function(self) -> QFunction:
        """Qᵢ = Rᵢ + (N − i + 1)ρ, less the next episode's value where episodes are chained."""

        def shifted(stage: int) -> StageValues:
            layout, table = self.values[stage].layout, self.values[stage].table
            shift = sum(self._charged[stage:]) * self.rho - self._after_last.mean()
            return StageValues(layout, table + shift / len(layout.groups))

        return QFunction(tuple(per_stage(self.training.stages, shifted)))

    def _snapshot(self) -> tuple[StageValues, ...]:
        return tuple(per_stage(self.training.stages, lambda stage: self.cmacs[stage].snapshot()))

    def _target(self, steps: Sequence[Step], trace_decay: float) -> Floats:
        """The λ-return of the first step: r − ρ + max Rᵢ₊₁(s′,·) when λ is 0."""
        target = steps[-1].reward - self.rho + self._after_last
        for step, following in zip(steps[-2::-1], steps[:0:-1], strict=True):
            position, _, greedy, best_next = following.situation
            # What follows an exploratory decision says nothing of the greedy policy,
            # and a stage that is not due has no value of its own to trust.
            followed = np.where(position.due, trace_decay * (following.choice == greedy), 1.0)
            rho = self.rho * self._charged[position.stage - 1]
            target = step.reward - rho + best_next + followed * (target - best_next)
        return target

    def _update(self, steps: Sequence[Step], alpha: float) -> None:
        for stage, (cmac, step) in enumerate(zip(self.cmacs, steps, strict=True)):
            due = step.situation.position.due
            cells = cmac.layout.cells(step.situation.rows, step.choice)
            targets = self._target(steps[stage:], self.settings.trace_decay)
            cmac.update(cells[due], targets[due], alpha)

    def _update_against_greedy(self, steps: Sequence[Step], alpha: float) -> None:
        """At each stage, try other decisions on the same draws and learn from δ − δ(greedy)."""
        settings, rng = self.settings, self.training.rng
        for stage, cmac in enumerate(self.cmacs):
            situation, layout, branch = steps[0].situation, cmac.layout, steps
            due = situation.position.due
            greedy_cells = layout.cells(situation.rows, situation.greedy)
            greedy_target = self._target(steps, settings.trace_decay)
            cmac.update_level(greedy_cells[due], greedy_target[due], alpha / 4)
            for _ in range(settings.branches if due.any() else 0):
                tried, weights = deviate(layout.stage, situation.greedy, settings, rng)
                branch = self._follow(situation, tried)
                gains = self._target(branch, settings.trace_decay) - greedy_target
                tried_cells = layout.cells(situation.rows, tried)
                if layout.stage.clock:  # as in `compare`: past a quota, decisions are all alike
                    weights *= np.abs(gains) > 1e-9 * np.abs(greedy_target).max()
                cmac.update_pairs(tried_cells, greedy_cells, gains, alpha * weights * due)
            explores = rng.random() < off_policy_chance(self.training.stages, stage, settings)
            steps = (branch if explores else steps)[1:]

    def _update_rho(self, steps: Sequence[Step], beta: float) -> None:
        for stage, step in enumerate(steps):
            errors = self._target(steps[stage:], trace_decay=0) - step.situation.greedy_value
            greedy = (step.choice == step.situation.greedy) & step.situation.position.due
            if greedy.any() and self._charged[stage]:
                self.rho += beta * errors[greedy].mean()

    def _look(self, position: Position[Any]) -> Situation:
        values = self.values[position.stage]
        layout = values.layout
        bins = layout.bins(position.known, position.count)
        if self._warming_up:
            decisions = self.start.decide(position.stage, position.known, position.count)
            greedy = nearest_choice(layout.stage, decisions, position.count)
        else:
            greedy = values.best(bins)
        rows = layout.rows(bins)
        return Situation(position, rows, greedy, values.table[layout.cells(rows, greedy)].sum(1))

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
        for values in self.values:
            size = np.abs(values.table).max()
            if not np.isfinite(size) or size > RUNAWAY * self._largest_return > 0:
                raise Diverged(
                    f"its values at stage '{values.layout.stage.name}' ran away after "
                    f"{self.training.spent:,} episodes. "
                    f"Lower `learning_rate` (now {self.settings.learning_rate:g})."
                )
