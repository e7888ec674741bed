"""Learners against exact answers."""

import numpy as np
import pytest

from xitek.learning import (
    LEARNERS,
    FixedPlan,
    backward_induction,
    best_fixed_plan,
    evaluate_policy_into_q,
    learn,
)
from xitek.process import Episodes, Stream, begin, rollout


def exact_value(problem, policy):
    """The expected total over every history, since a policy may remember earlier stages."""
    known, chances, next_chances, total = {}, np.ones(1), problem.initial[None], 0.0
    for stage, mdp in enumerate(problem.mdps):
        state_count = next_chances.shape[1]
        states = np.tile(np.arange(state_count), len(chances))
        chances = (chances[:, None] * next_chances).ravel()
        known = {name: np.repeat(values, state_count) for name, values in known.items()}
        known[f"state_{stage + 1}"] = states.astype(float)
        known.update(policy.decide(stage, known, len(states)))
        actions = known[f"action_{stage + 1}"].astype(int)
        total += chances @ mdp.mean_rewards[states, actions]
        next_chances = mdp.transitions[states, actions]
    return total


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("seed", range(2))
def test_comes_within_one_percent_of_the_optimum(random_problem, name, seed):
    problem = random_problem(seed)
    fixed = best_fixed_plan(problem, seed)
    assert exact_value(problem, fixed) < 0.97 * problem.optimum
    learned = learn(name, problem, seed, episodes=100_000, start=fixed)
    assert exact_value(problem, learned.policy) > 0.99 * problem.optimum


@pytest.mark.parametrize(
    "name", ["q", "r", "rh", "reinforce", "q-published", "r-published", "rh-published"]
)
def test_emails_twice_then_calls_twice(invoice, name):
    always_wait = FixedPlan(invoice.stages, {f"action_{week}": 0 for week in range(1, 5)})
    learned = learn(name, invoice, seed=0, episodes=200_000, start=always_wait)
    end = rollout(invoice, learned.policy, begin(invoice, Episodes(0, Stream.TEST, 0, 64)))
    unpaid = end.known["state_4"] == 0
    assert [set(end.known[f"action_{week}"][unpaid]) for week in range(1, 5)] == [
        {1},
        {1},
        {2},
        {2},
    ]


@pytest.mark.parametrize(
    "name", ["q", "r", "rh", "rollout", "table", "q-published", "r-published", "rh-published"]
)
def test_q_function_is_the_exact_one(random_problem, name):
    problem = random_problem(5)
    learned = learn(name, problem, seed=0, episodes=100_000)
    end = rollout(problem, learned.policy, begin(problem, Episodes(0, Stream.TEST, 0, 256)))
    for stage, solution in enumerate(backward_induction(problem.mdps)):
        exact = solution.q[end.known[f"state_{stage + 1}"].astype(int)]
        errors = learned.q_function.values(stage, end.known, end.count) - exact
        level = errors.mean(axis=1, keepdims=True)
        assert np.abs(errors - level).mean() < 0.02
        assert np.abs(level).mean() < 0.05


def test_evaluates_a_policy_that_is_not_the_best(invoice):
    always_call = FixedPlan(invoice.stages, {f"action_{week}": 2 for week in range(1, 5)})
    q = evaluate_policy_into_q(invoice, always_call, seed=0, episodes=200_000)
    # Calling from week 2 on is worth 40 + 0.75 × 90.55 = 107.91.
    expected = [0.08 * 200 + 0.92 * 107.91, 0.22 * 200 - 0.5 + 0.78 * 107.91, 120.93]
    learned = q.values(0, {"state_1": np.zeros(1)}, 1)[0]
    assert learned == pytest.approx(expected, abs=3)  # 3 standard errors
