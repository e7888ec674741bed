"""Run any learner of the catalogue, behind one function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from xitek.learning.catalogue import LEARNERS, check_settings
from xitek.learning.errors import Diverged
from xitek.learning.grid import check_stages
from xitek.learning.plan_search import best_fixed_plan
from xitek.learning.policy_iteration import evaluate_by_rollouts
from xitek.learning.q_function import QFunction
from xitek.learning.settings import RolloutSettings, Settings
from xitek.learning.training import CurvePoint, Training
from xitek.process import Policy, Process

EVALUATION_EPISODES = 400_000


@dataclass(frozen=True)
class Learned:
    """`q_function` is None for a learner that keeps none: see `evaluate_policy_into_q`."""

    name: str
    policy: Policy
    q_function: QFunction | None
    curve: tuple[CurvePoint, ...]
    settings: Settings


def learn(
    name: str,
    process: Process[Any],
    seed: int,
    episodes: int | None = None,
    start: Policy | None = None,
    on_progress: Callable[[float], None] | None = None,
    settings: Mapping[str, object] | None = None,
    effort: float = 1.0,
) -> Learned:
    """Learn a policy on the training stream; its curve is measured on the validation stream.

    Parameters
    ----------
    name
        A key of `LEARNERS`.
    episodes
        The budget, if not the learner's own.
    start
        The policy to improve on. By default, a quick search for the best fixed plan.
    on_progress
        Called with the share of the budget spent.
    settings
        Changes to the learner's default settings, by name.
    effort
        Multiplies the budget.

    Raises
    ------
    Diverged
        If this learner's values run away.
    """
    chosen = check_settings(name, settings, episodes, effort)
    check_stages(process.stages)
    if start is None:
        start = best_fixed_plan(process, seed, effort=0.25)
    training = Training(process, seed, chosen.episodes, on_progress, name)
    try:
        policy = LEARNERS[name].run(training, start, chosen)
    except Diverged as error:
        raise Diverged(f"Learner '{name}' diverged and was stopped: {error}") from None
    training.record(policy)
    if on_progress:
        on_progress(1.0)
    q_function = policy if isinstance(policy, QFunction) else None
    return Learned(name, policy, q_function, tuple(training.curve), chosen)


def evaluate_policy_into_q(
    process: Process[Any], policy: Policy, seed: int, episodes: int | None = None
) -> QFunction:
    """The value of each decision when `policy` takes all the later ones."""
    budget = EVALUATION_EPISODES if episodes is None else episodes
    settings = check_settings("rollout", episodes=budget)
    assert isinstance(settings, RolloutSettings)
    check_stages(process.stages)
    return evaluate_by_rollouts(Training(process, seed, budget), policy, settings)
