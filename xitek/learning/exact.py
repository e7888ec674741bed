"""Exact solvers for Markov decision processes small enough to be written as arrays.

A policy is an integer array: the action taken in each state.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from xitek.learning.errors import LearningError
from xitek.learning.grid import Indices
from xitek.process import Floats

TOLERANCE = 1e-10  # relative to the largest reward
MAX_ITERATIONS = 1_000_000


class Mdp:
    """One step of a Markov decision process: a whole stationary one, or one stage.

    Parameters
    ----------
    transitions
        Probabilities [state, action, next state].
    rewards
        [state, action], or [state, action, next state].
    """

    def __init__(self, transitions: ArrayLike, rewards: ArrayLike) -> None:
        self.transitions: Floats = np.array(transitions, dtype=np.float64)
        given = np.array(rewards, dtype=np.float64)
        shape = self.transitions.shape
        if len(shape) != 3 or 0 in shape or given.shape not in (shape, shape[:2]):
            raise LearningError(
                "Transitions have shape {shape} and rewards {other}. Give transitions as [state, "
                "action, next state], and rewards likewise or as [state, action]."
            ).format(shape=shape, other=given.shape)
        if not np.isfinite(given).all():
            raise LearningError("Rewards must be finite numbers.")
        sound = np.isclose(self.transitions.sum(axis=2), 1) & (self.transitions >= 0).all(axis=2)
        if not sound.all():
            state, action = np.argwhere(~sound)[0]
            raise LearningError(
                "Transitions from state {state} under action {action} must be probabilities that "
                "sum to 1."
            ).format(state=state, action=action)
        self.rewards: Floats = np.broadcast_to(given.reshape(*shape[:2], -1), shape)
        self.mean_rewards: Floats = (self.transitions * self.rewards).sum(axis=2)

    def backup(self, next_values: Floats) -> Floats:
        """Bellman's equation: Q[state, action] from the values of the next states."""
        return self.mean_rewards + self.transitions @ next_values

    def under(self, policy: ArrayLike) -> tuple[Floats, Floats]:
        """The Markov chain that `policy` makes: its transitions and its rewards."""
        actions, (state_count, action_count) = np.asarray(policy), self.mean_rewards.shape
        whole = actions.shape == (state_count,) and actions.dtype.kind in "iu"
        if not whole or not ((actions >= 0) & (actions < action_count)).all():
            raise LearningError(
                "A policy gives each of the {state_count} states an action from 0 to {last}."
            ).format(state_count=state_count, last=action_count - 1)
        states = np.arange(state_count)
        return self.transitions[states, actions], self.mean_rewards[states, actions]


@dataclass(frozen=True)
class Solution:
    """Optimal values [state, action]. Under the average criterion they are relative."""

    q: Floats
    average_reward: float | None = None

    @property
    def values(self) -> Floats:
        values: Floats = self.q.max(axis=1)
        return values

    @property
    def policy(self) -> Indices:
        policy: Indices = self.q.argmax(axis=1)
        return policy


def check_chained(stages: Sequence[Mdp]) -> None:
    if not stages:
        raise LearningError("Give at least one stage.")
    for index in range(1, len(stages)):
        reached, held = stages[index - 1].transitions.shape[2], len(stages[index].transitions)
        if reached != held:
            raise LearningError(
                "Stage {index} leads to {reached} states, but stage {next} has {held}."
            ).format(index=index, reached=reached, next=index + 1, held=held)


def backward_induction(stages: Sequence[Mdp]) -> tuple[Solution, ...]:
    """Finite horizon: the best expected total reward from each stage on."""
    check_chained(stages)
    values: Floats = np.zeros(stages[-1].transitions.shape[2])
    solutions = []
    for stage in reversed(stages):
        solutions.append(Solution(stage.backup(values)))
        values = solutions[-1].values
    return tuple(reversed(solutions))


def finite_horizon_values(stages: Sequence[Mdp], policies: Sequence[ArrayLike]) -> Floats:
    """Finite horizon: the expected total reward from each first state, with a policy a stage."""
    check_chained(stages)
    if len(policies) != len(stages):
        raise LearningError("Give one policy for each of the {count} stages.", count=len(stages))
    values: Floats = np.zeros(stages[-1].transitions.shape[2])
    for stage, policy in zip(reversed(stages), reversed(policies), strict=True):
        transitions, rewards = stage.under(policy)
        values = rewards + transitions @ values
    return values


def discounted_values(
    mdp: Mdp, policy: ArrayLike, discount: float, method: Literal["linear", "iterative"] = "linear"
) -> Floats:
    """Discounted criterion: the values of `policy`, which solve V = r + γPV."""
    _check_stationary(mdp, discount)
    transitions, rewards = mdp.under(policy)
    if method == "linear":
        solved = np.linalg.solve(np.eye(len(rewards)) - discount * transitions, rewards)
        return solved.astype(np.float64)
    if method == "iterative":
        return value_iteration(Mdp(transitions[:, None], rewards[:, None]), discount).values
    raise LearningError("method is '{method}': choose 'linear' or 'iterative'.", method=method)


def value_iteration(mdp: Mdp, discount: float) -> Solution:
    """Discounted criterion: the optimal values."""
    _check_stationary(mdp, discount)
    values: Floats = np.zeros(len(mdp.transitions))
    for _ in range(MAX_ITERATIONS):
        change = mdp.backup(discount * values).max(axis=1) - values
        values = values + change
        if np.abs(change).max() <= TOLERANCE * np.abs(mdp.mean_rewards).max():
            return Solution(mdp.backup(discount * values))
    raise LearningError(
        "Values have not settled: a discount of {discount} is too close to 1.", discount=discount
    )


def average_reward(mdp: Mdp, policy: ArrayLike) -> float:
    """Average criterion: the reward a step of `policy`, which solves ρ + h = r + Ph."""
    _check_stationary(mdp)
    transitions, rewards = mdp.under(policy)
    system = np.eye(len(rewards)) - transitions
    system[:, 0] = 1  # h is only known up to a constant: fix h[0] at 0 and solve for ρ instead
    if np.linalg.matrix_rank(system) < len(rewards):
        raise LearningError("The policy traps some states apart, so no one average holds for all.")
    return float(np.linalg.solve(system, rewards)[0])


def relative_value_iteration(mdp: Mdp) -> Solution:
    """Average criterion: the best reward a step, and values relative to state 0."""
    _check_stationary(mdp)
    values: Floats = np.zeros(len(mdp.transitions))
    for _ in range(MAX_ITERATIONS // 10):
        change = mdp.backup(values).max(axis=1) - values
        if np.ptp(change) <= TOLERANCE * np.abs(mdp.mean_rewards).max():
            return Solution(mdp.backup(values) - change.mean(), float(change.mean()))
        values = values + (change - change[0]) / 2  # half steps, or a periodic process would cycle
    raise LearningError(
        "Values have not settled: the best average reward seems to depend on the first state."
    )


def _check_stationary(mdp: Mdp, discount: float = 0.0) -> None:
    states, _, next_states = mdp.transitions.shape
    if states != next_states:
        raise LearningError(
            "An endless process must lead back to its own {states} states, not to {next_states}."
        ).format(states=states, next_states=next_states)
    if not 0 <= discount < 1:
        raise LearningError(
            "discount is {discount}: give a number from 0 up to, not including, 1."
        ).format(discount=discount)
