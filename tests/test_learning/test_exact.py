import itertools

import numpy as np
import pytest

from xitek.learning import (
    ExplicitProcess,
    LearningError,
    Mdp,
    average_reward,
    backward_induction,
    discounted_values,
    finite_horizon_values,
    relative_value_iteration,
    value_iteration,
)

EMAIL, CALL = 1, 2


def random_mdp(seed):
    rng = np.random.default_rng(seed)
    return Mdp(rng.dirichlet(np.ones(4), (4, 3)), rng.normal(size=(4, 3)))


def every_policy(mdp):
    states, actions = mdp.mean_rewards.shape
    return list(itertools.product(range(actions), repeat=states))


def test_invoice_has_its_published_answer(invoice):
    weeks = backward_induction(invoice.mdps)
    assert [week.policy[0] for week in weeks] == [EMAIL, EMAIL, CALL, CALL]
    assert weeks[0].values[0] == pytest.approx(132.52, abs=0.005)
    always_call = finite_horizon_values(invoice.mdps, [[CALL, CALL]] * 4)
    assert always_call[0] == pytest.approx(120.93, abs=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_backward_induction_matches_trying_every_policy(random_problem, seed):
    stages = random_problem(seed, stage_count=2).mdps
    tried = [
        finite_horizon_values(stages, p) for p in itertools.product(*map(every_policy, stages))
    ]
    assert backward_induction(stages)[0].values == pytest.approx(np.max(tried, axis=0))


@pytest.mark.parametrize("method", ["linear", "iterative"])
def test_discounted_values_of_a_swing_are_geometric_series(method):
    swing = Mdp([[[0, 1]], [[1, 0]]], [[1], [0]])
    assert discounted_values(swing, [0, 0], 0.5, method) == pytest.approx([4 / 3, 2 / 3])


@pytest.mark.parametrize("seed", range(3))
def test_value_iteration_matches_trying_every_policy(seed):
    mdp = random_mdp(seed)
    best = np.max([discounted_values(mdp, policy, 0.9) for policy in every_policy(mdp)], axis=0)
    solution = value_iteration(mdp, 0.9)
    assert solution.values == pytest.approx(best)
    assert discounted_values(mdp, solution.policy, 0.9) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(3))
def test_relative_value_iteration_matches_trying_every_policy(seed):
    mdp = random_mdp(seed)
    best = max(average_reward(mdp, policy) for policy in every_policy(mdp))
    solution = relative_value_iteration(mdp)
    assert solution.average_reward == pytest.approx(best)
    assert average_reward(mdp, solution.policy) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(3))
def test_q_is_r_plus_rho_for_each_stage_left(random_problem, seed):
    """R and ρ come from the endless process in which each episode leads to the next."""
    problem = random_problem(seed)
    stages = problem.mdps
    edges = np.cumsum([0, *(len(stage.transitions) for stage in stages)])
    transitions, rewards = np.zeros((edges[-1], 4, edges[-1])), np.zeros((edges[-1], 4))
    for i, stage in enumerate(stages):
        own = slice(edges[i], edges[i + 1])
        actions = np.arange(4) % stage.transitions.shape[1]  # repeated, to fill four columns
        rewards[own] = stage.mean_rewards[:, actions]
        if i + 1 < len(stages):
            transitions[own, :, edges[i + 1] : edges[i + 2]] = stage.transitions[:, actions]
        else:
            transitions[own, :, : edges[1]] = problem.initial
    endless = relative_value_iteration(Mdp(transitions, rewards))
    rho = endless.average_reward
    r = endless.q - problem.initial @ endless.values[: edges[1]]  # 0 as an episode opens

    assert rho == pytest.approx(problem.optimum / len(stages))
    for i, solution in enumerate(backward_induction(stages), start=1):
        r_i = r[edges[i - 1] : edges[i], : solution.q.shape[1]]
        assert solution.q == pytest.approx(r_i + (len(stages) - i + 1) * rho)


STAY = Mdp(np.eye(2)[:, None], [[0], [1]])
FORK = Mdp([[[0.5, 0.5]]], [[0]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Mdp([[[0.5, 0.4]]], [[0]]), "state 0 under action 0"),
        (lambda: Mdp([[[1.5, -0.5]]], [[0]]), "probabilities"),
        (lambda: Mdp([[[1]]], [0, 1]), "shape"),
        (lambda: Mdp([[[1]]], [[np.nan]]), "finite"),
        (lambda: backward_induction([FORK, FORK]), "leads to 2 states, but stage 2 has 1"),
        (lambda: value_iteration(STAY, 1.0), "discount"),
        (lambda: value_iteration(FORK, 0.5), "lead back"),
        (lambda: discounted_values(STAY, [0, -1], 0.5), "an action from 0 to 0"),
        (lambda: discounted_values(STAY, [0, 0], 0.5, "exact"), "'linear' or 'iterative'"),
        (lambda: average_reward(STAY, [0, 0]), "no one average"),
        (lambda: ExplicitProcess([STAY], [1, 1]), "sum to 1"),
    ],
)
def test_refuses_an_unsound_problem(call, message):
    with pytest.raises(LearningError, match=message):
        call()
