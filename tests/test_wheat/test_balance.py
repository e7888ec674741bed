import re
from dataclasses import replace

import numpy as np
import pytest

import crop_model
import rules
import xitek
from xitek.scoring.playing import play_all, validation_seasons
from xitek.search.baselines import set_baselines
from xitek.wheat import practice_rules
from xitek.wheat.baselines import usual_practices
from xitek.wheat.levers import Nitrogen

SOIL = {"based_on": "limon-profond", "humus_mineralisation_kg_ha": 40, "residual_n_kg_ha": 30}
PLAN = {"date_semis": 44, "variete": 0, "densite": 250, "humidite_recolte": 15}


def doses(variety, reliquat, **choices):
    field = {"soil": SOIL, "varieties": [variety], "yield_objective_q_ha": 90}
    process = xitek.WheatProcess(xitek.revise(field=field).problem())
    practices = dict(usual_practices(process, PLAN))
    practices[Nitrogen] = replace(practices[Nitrogen], **choices)
    sheet = practice_rules(process, PLAN, practices)
    known = {"reliquat": np.array([reliquat]), "INN": np.array([0.95])}
    for stage in (1, 2, 3):
        known |= rules.decide(sheet, stage, known, 1)
    return [known[f"qt_N{n}"].item() for n in (1, 2, 3)]


def test_practice_is_the_balance_sheet():
    """90 q after rapeseed with a reliquat of 50: 270 + 30 − 20 − 50 − 40 − 20 = 170."""
    assert doses("Apache", 50, cau=1) == [40, 90, 40]
    assert doses("Apache", 70, cau=1) == [0, 110, 40]


def test_the_dose_is_divided_by_the_cau():
    assert doses("Apache", 50, cau=0.9) == [40, 110, 40]  # 170 / 0.9 = 189


def test_60_kg_are_held_back_where_bq_is_above_b():
    assert doses("Chevignon", 50, cau=1) == [40, 70, 60]


def baselines_on(soil, climate="chartres", **field):
    study = xitek.revise(field={"soil": soil, **field}, weather={"climate": climate})
    process = xitek.WheatProcess(study.problem())
    return process, set_baselines(process, seed=1, effort=0.05)


def test_the_target_yield_is_that_of_a_crop_that_is_not_short_of_nitrogen():
    soil = "argilo-calcaire-superficiel"
    _, baselines = baselines_on(soil, varieties=["Apache"])
    target_q_ha = float(re.search(r"Y = (\d+)", baselines.practice.heading)[1])
    fed = xitek.simulate(nitrogen={"20/02": 50, "25/03": 90, "30/04": 60}, soil=soil, seasons=1000)
    assert target_q_ha == pytest.approx(fed.yield_q_ha.median(), rel=0.07)


def test_the_users_own_yield_objective_is_used():
    _, baselines = baselines_on("craie", yield_objective_q_ha=77)
    assert "Y = 77 q/ha" in baselines.practice.heading


@pytest.mark.parametrize("soil", crop_model.SOILS)
@pytest.mark.parametrize(
    "climate",
    [
        "chartres",
        *(
            pytest.param(c, marks=pytest.mark.slow)
            for c in ("toulouse", "caen", "clermont-ferrand")
        ),
    ],
)
def test_practice_comes_within_5_percent_of_the_fixed_plan(soil, climate):
    process, baselines = baselines_on(soil, climate)
    played = play_all(process, baselines.policies, validation_seasons(seed=2, effort=0.05))
    practice, fixed = (played[name].score_eur_ha.mean() for name in ("practice", "fixed"))
    assert practice > 0.95 * fixed
