"""Rollout policy iteration, and the evaluation of any policy into a Q-function.

From one state, several decisions are each followed by the current policy, with common random
numbers. A CMAC is fitted to the differences between their returns, and the stage turns greedy.
"""

from xitek.learning.branching import affordable_sweeps, compare, iterate_policy, survey_axes
from xitek.learning.layout import Layout, low_order_groups
from xitek.learning.q_function import QFunction
from xitek.learning.ridge import Ridge
from xitek.learning.settings import RolloutSettings
from xitek.learning.training import Training
from xitek.process import Policy, first_visits, per_stage


def learn_by_rollouts(training: Training, start: Policy, settings: RolloutSettings) -> QFunction:
    ridges = _ridges(training, start, settings)
    sweeps = affordable_sweeps(training, settings.sweeps, settings.branches)

    def improve(policy: Policy, stage: int, is_new_sweep: bool) -> Policy:
        if is_new_sweep:
            ridges[stage].forget(settings.retention)
        for comparison in compare(training, policy, stage, settings, sweeps):
            ridges[stage].add(comparison)
        ridges[stage].fit()
        return QFunction(tuple(ridge.values for ridge in ridges))

    iterate_policy(training, start, sweeps, improve)
    return QFunction(tuple(ridge.values for ridge in ridges))


def evaluate_by_rollouts(
    training: Training, policy: Policy, settings: RolloutSettings
) -> QFunction:
    ridges = _ridges(training, policy, settings)
    for stage, ridge in enumerate(ridges):
        for comparison in compare(training, policy, stage, settings, sweeps=1):
            ridge.add(comparison)
    for stage in first_visits(training.stages):
        ridges[stage].fit()
    return QFunction(tuple(ridge.values for ridge in ridges))


def _ridges(training: Training, policy: Policy, settings: RolloutSettings) -> list[Ridge]:
    stages, axes = training.stages, survey_axes(training, policy, settings)

    def ridge(stage: int) -> Ridge:
        groups = low_order_groups(stages[stage], axes[stage], settings.crossed)
        layout = Layout(stages[stage], axes[stage], groups)
        return Ridge(layout, settings.tile_width, settings.features)

    return per_stage(stages, ridge)
