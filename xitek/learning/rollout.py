"""Rollout policy iteration, and the evaluation of any policy into a Q-function.

From one state, several decisions are each followed by the current policy on the same
luck. A CMAC is fitted to the differences between their returns, and the stage turns greedy.
"""

from xitek.learning.branching import Patchwork, compare, survey_axes
from xitek.learning.layout import Layout, StageValues, low_order_groups
from xitek.learning.q_function import QFunction
from xitek.learning.ridge import Ridge
from xitek.learning.settings import RolloutSettings
from xitek.learning.training import Training
from xitek.process import Policy


def learn_by_rollouts(training: Training, start: Policy, settings: RolloutSettings) -> QFunction:
    ridges = _ridges(training, start, settings)
    policy = Patchwork([start] * len(ridges))
    values = [ridge.blank() for ridge in ridges]
    for sweep in range(settings.sweeps):
        if sweep:
            training.record(policy)
        for stage in reversed(range(len(ridges))):
            ridges[stage].forget(settings.retention)
            values[stage] = _fit(ridges[stage], training, policy, stage, settings, settings.sweeps)
            policy.by_stage[stage] = QFunction(tuple(values))
    return QFunction(tuple(values))


def evaluate_by_rollouts(
    training: Training, policy: Policy, settings: RolloutSettings
) -> QFunction:
    ridges = enumerate(_ridges(training, policy, settings))
    return QFunction(tuple(_fit(ridge, training, policy, i, settings, 1) for i, ridge in ridges))


def _ridges(training: Training, policy: Policy, settings: RolloutSettings) -> list[Ridge]:
    ridges = []
    for stage, axes in zip(training.stages, survey_axes(training, policy, settings), strict=True):
        groups = low_order_groups(len(axes), len(stage.decisions), settings.crossed)
        ridges.append(Ridge(Layout(stage, axes, groups), settings.tile_width, settings.features))
    return ridges


def _fit(
    ridge: Ridge,
    training: Training,
    policy: Policy,
    stage: int,
    settings: RolloutSettings,
    sweeps: int,
) -> StageValues:
    for comparison in compare(training, policy, stage, settings, sweeps):
        ridge.add(comparison, fold=training.drawn // len(comparison.choice))
    return ridge.fit()
