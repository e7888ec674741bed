import numpy as np
import pytest

from xitek.wheat.goal import Goal, Lagrangian, Limit


def test_charges():
    goal = Goal(leached_n_eur_kg=1, residual_n_eur_kg=2, n2o_eur_t_co2e=100)
    outcomes = {
        "leached_n_kg_ha": np.array([10.0, 0]),
        "residual_n_kg_ha": np.array([20.0, 45]),
        "n2o_n_kg_ha": np.array([0.0, 1]),  # 1 kg of N is 44/28 kg of N2O, or 429 kg of CO2e
    }
    assert goal.charges_eur_ha(outcomes) == pytest.approx([10, 30 + 42.9])


def test_the_worst_share_is_a_mean_that_any_other_edge_lowers():
    goal, scores = Goal(worst_share=0.2), np.arange(1.0, 101)
    assert goal.value_eur_ha(scores).mean() == pytest.approx(10.5)  # the mean of 1 to 20
    assert all(goal.value_eur_ha(scores, edge).mean() < 10.5 for edge in (10, 30))


def test_a_priced_limit_pays_for_slack_on_its_allowed_side():
    outcomes = {"score_eur_ha": np.zeros(2), "protein_pct": np.array([11.0, 12.0])}
    rewards = {
        Limit(quantity="protein_pct", at_least=11.5): [-5, 5],
        Limit(quantity="protein_pct", at_most=11.5): [5, -5],
        Limit(quantity="protein_pct", at_most=11.5, share_of_years=0.8): [2, -8],
    }
    for limit, expected in rewards.items():
        lagrangian = Lagrangian(limit_prices=((limit, 10),))
        assert lagrangian.reward_eur_ha(Goal(), outcomes) == pytest.approx(expected)


def test_charges_on_fungicide_and_water():
    goal = Goal(fungicide_eur_ift=40, irrigation_eur_mm=0.5)
    outcomes = {"fungicide_ift": np.array([1.5, 0]), "irrigation_mm": np.array([0.0, 60])}
    assert goal.charges_eur_ha(outcomes) == pytest.approx([60, 30])
