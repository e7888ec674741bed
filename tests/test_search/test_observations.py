"""Which readings a search uses, and what each is worth."""

import pytest

import xitek
from xitek.analyses.observation_worth import observation_worth
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Silent
from xitek.search.baselines import choose_variety

RARE = {"Nb_pieds", "N_sol", "BA_1cm", "reserve_eau"}


@pytest.mark.parametrize(
    ("changes", "searched"),
    [
        ({}, set()),
        ({"search": {"uses_rare_readings": True}}, RARE),
        ({"stages": {"observations": ["N_sol", "INN"]}}, {"N_sol"}),
        ({"prices": {"observations_eur_ha": {"BA_1cm": 3}}}, {"BA_1cm"}),
    ],
)
def test_learners_see_a_rare_reading_only_if_the_study_asks_for_it(changes, searched):
    process = xitek.WheatProcess(xitek.revise(**changes).problem())
    assert {seen.name for s in process.stages for seen in s.observations} & RARE == searched
    assert "N_sol" in process.vocabulary.variables


@pytest.mark.slow
def test_an_observation_that_comes_too_late_is_worth_nothing():
    study = xitek.revise(
        stages={"observations": ["reliquat", "INN", "verse"]},
        prices={"observations_eur_ha": {"INN": 4, "verse": 2}},
        search={"learners": ["rollout"], "effort": 0.15},
    )
    process, plan = choose_variety(xitek.WheatProcess(study.problem()), 1, 0.1)
    table = observation_worth(process, plan.strategy, study.search, 1, Workers(), Silent())
    inn, lodging = (table.set_index("observation").loc[name] for name in ("INN", "verse"))
    assert lodging.low_eur_ha <= 0 <= lodging.high_eur_ha
    assert abs(lodging.worth_eur_ha) < 0.3
    assert 0 < inn.low_eur_ha < inn.worth_eur_ha < inn.high_eur_ha
    assert (inn.price_eur_ha, lodging.price_eur_ha) == (4, 2)
