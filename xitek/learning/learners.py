"""Run any learner of the catalogue, behind one function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from xitek.learning.catalogue import LEARNERS, Learner, check_settings
from xitek.learning.errors import Diverged
from xitek.learning.grid import check_stages
from xitek.learning.plan_search import best_fixed_plan
from xitek.learning.policy_iteration import evaluate_by_rollouts
from xitek.learning.q_function import QFunction
from xitek.learning.settings import RolloutSettings, Settings, TemporalSettings
from xitek.learning.temporal import UpdateRule, can_share_simulations, learn_temporal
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
    return learn_together([name], process, seed, chosen, start, on_progress)[0]


def sharing_groups(settings: Mapping[str, Settings]) -> list[list[str]]:
    """The learners named, in groups that would each play the very same episodes."""
    groups: dict[Settings | str, list[str]] = {}
    for name, own in settings.items():
        groups.setdefault(own if _can_share(own) else name, []).append(name)
    return list(groups.values())


def learn_together(
    names: Sequence[str],
    process: Process[Any],
    seed: int,
    settings: Settings,
    start: Policy | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> list[Learned]:
    """As `learn` for each learner of one of the `sharing_groups`, at about the cost of one."""
    check_stages(process.stages)
    if start is None:
        start = best_fixed_plan(process, seed, effort=0.25)
    explorer = "whole returns" if _can_share(settings) else names[0]
    training = Training(process, seed, settings.episodes, on_progress, explorer)
    try:
        policies = _run([LEARNERS[name] for name in names], training, start, settings)
    except Diverged as error:
        quoted = " and ".join(f"'{name}'" for name in names)
        raise Diverged(
            "Learner {quoted} diverged and was stopped: {cause}", quoted=quoted, cause=error
        ) from None
    training.record(policies[0])
    if on_progress:
        on_progress(1.0)
    curve = tuple(training.curve)
    return [
        Learned(name, policy, policy if isinstance(policy, QFunction) else None, curve, settings)
        for name, policy in zip(names, policies, strict=True)
    ]


def _can_share(settings: Settings) -> bool:
    return isinstance(settings, TemporalSettings) and can_share_simulations(settings)


def _run(
    learners: Sequence[Learner], training: Training, start: Policy, settings: Settings
) -> Sequence[Policy]:
    if callable(method := learners[0].method):
        return [method(training, start, settings)]
    assert isinstance(settings, TemporalSettings)
    rules = [each.method for each in learners if isinstance(each.method, UpdateRule)]
    return learn_temporal(rules, training, start, settings)


def evaluate_policy_into_q(
    process: Process[Any], policy: Policy, seed: int, episodes: int | None = None
) -> QFunction:
    """The value of each decision when `policy` takes all the later ones."""
    budget = EVALUATION_EPISODES if episodes is None else episodes
    settings = check_settings("rollout", episodes=budget)
    assert isinstance(settings, RolloutSettings)
    check_stages(process.stages)
    return evaluate_by_rollouts(Training(process, seed, budget), policy, settings)
