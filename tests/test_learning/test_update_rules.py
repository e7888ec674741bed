"""The published updates, one episode at a time, against values worked out by hand."""

import numpy as np
import pytest

from xitek.learning import ExplicitProcess, FixedPlan, Mdp, check_settings
from xitek.learning.temporal import Q_LEARNING, R_LEARNING, RH_LEARNING, TemporalLearner
from xitek.learning.training import Training

CORRIDOR = ExplicitProcess([Mdp([[[1]]], [[4]]), Mdp([[[1]]], [[8]])], [1])


def after_two_episodes(rule, **changes):
    settings = check_settings(
        "q-published", {"learning_rate": 0.5, "rho_learning_rate": 0.25, **changes}
    )
    training = Training(CORRIDOR, seed=0, budget=10**12)  # so that steps do not decay
    start = FixedPlan(CORRIDOR.stages, {"action_1": 0, "action_2": 0})
    learner = TemporalLearner([rule], training, start, settings)
    for _ in range(2):
        learner.learn_from(training.begin(1))
    (estimate,) = learner.estimates
    return [*(values.values({}, 1).item() for values in estimate.values), estimate.rho]


# With α = 1/2, the first episode leaves values of 2 and 4. With β = 1/4, it takes ρ to 4/4 = 1,
# then to 1 + (8 − 1)/4 = 2.75.
@pytest.mark.parametrize(
    ("rule", "first_error", "second_error"),
    [
        pytest.param(Q_LEARNING, 4 + 4 - 2, 8 - 4, id="q"),
        pytest.param(
            R_LEARNING, 4 - 2.75 + 4 - 2, 8 - 2.75 + 2 - 4, id="r leads to the next episode"
        ),
        pytest.param(RH_LEARNING, 4 - 2.75 + 4 - 2, 8 - 2.75 - 4, id="rh ends on zero"),
    ],
)
def test_one_step_update(rule, first_error, second_error):
    first, second, _ = after_two_episodes(rule)
    assert [first, second] == pytest.approx([2 + first_error / 2, 4 + second_error / 2], rel=1e-6)


def test_rho_follows_the_errors():
    after_first_stage = 2.75 + (4 - 2.75 + 4 - 2) / 4
    expected = after_first_stage + (8 - after_first_stage - 4) / 4
    assert after_two_episodes(RH_LEARNING)[2] == pytest.approx(expected, rel=1e-6)


def test_a_full_trace_aims_at_the_whole_return():
    assert after_two_episodes(Q_LEARNING, trace_decay=1)[:2] == pytest.approx(
        0.75 * np.array([12, 8])
    )
