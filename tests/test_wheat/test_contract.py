from types import SimpleNamespace

import numpy as np
import pytest

import xitek
from xitek.language import Language
from xitek.wheat.levers.harvest import Harvest

CONTRACT = {"contract_protein_pct": 12, "contract_premium_eur_t": 15, "protein_eur_t_point": 0}


@pytest.mark.parametrize(
    ("protein_pct", "feed_grade", "downgrade_eur_t", "price_eur_t"),
    [
        pytest.param(12.0, 0, 10, 205, id="the premium, from the threshold on"),
        pytest.param(11.9, 0, 10, 180, id="downgraded"),
        pytest.param(12.5, 1, 10, 170, id="sprouted grain earns no premium"),
        pytest.param(11.0, 1, 10, 170, id="and is downgraded once"),
        pytest.param(11.0, 1, 30, 160, id="by the larger of the two"),
    ],
)
def test_the_price_under_a_contract(protein_pct, feed_grade, downgrade_eur_t, price_eur_t):
    study = xitek.revise(prices=CONTRACT | {"contract_downgrade_eur_t": downgrade_eur_t})
    one_tonne = SimpleNamespace(
        yield_q_ha=10,
        protein_pct=protein_pct,
        feed_grade=feed_grade,
        grain_moisture_pct=15,
        harvest_day=320,
    )
    assert Harvest.among(study.levers).income_eur_ha(one_tonne) == price_eur_t


def test_the_milling_share_follows_the_contract():
    problem = xitek.revise(prices=CONTRACT).problem()
    outcomes = dict.fromkeys(("nitrogen_kg_ha", "balance_kg_ha"), np.zeros(2))
    events = problem.events(outcomes | {"protein_pct": np.array([11.7, 12.0])})
    assert events["milling_share"].tolist() == [0, 1]
    assert "+15 €/t from 12 % protein" in problem.described("prices", Language("en"))
