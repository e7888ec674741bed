import numpy as np
import pytest

import crop_model
import rules
import xitek
from xitek.language import Language
from xitek.scoring.playing import play_all, validation_seasons
from xitek.search.baselines import set_baselines
from xitek.wheat import practice_rules
from xitek.wheat.baselines import usual_practices
from xitek.wheat.levers import Nitrogen
from xitek.wheat.season import FieldBook

SOIL = {"based_on": "limon-profond", "humus_mineralisation_kg_ha": 40, "residual_n_kg_ha": 30}
PLAN = {"date_semis": 44, "variete": 0, "densite": 250, "humidite_recolte": 15}


def problem_of(variety="Apache", **field):
    field = {"soil": SOIL, "varieties": [variety], "yield_objective_q_ha": 90, "cau": 1} | field
    return xitek.revise(field=field).problem()


def terms(problem, reliquat=50.0):
    book = FieldBook(problem.site, np.zeros(1, int), {"reliquat": np.array([reliquat])})
    return {t.symbol: t.value.item() for t in Nitrogen.among(problem.levers).workings(book)}


@pytest.mark.parametrize(
    ("field", "dose"),
    [
        pytest.param({}, 170, id="270 + 30 - 20 - 50 - 40 - 20"),
        pytest.param({"cau": 0.9}, 189, id="170 / 0.9"),
        pytest.param({"variety": "Chevignon", "aims_at_protein": False}, 152, id="b of 2.8"),
        pytest.param({"cover_crop_n_kg_ha": 15}, 155, id="cover crop"),
        pytest.param(
            {"irrigation_nitrate_mg_l": 44.3, "planned_irrigation_mm": 90}, 161, id="10 mg N/l"
        ),
        pytest.param({"manure": {"product": "Fumier", "t_ha": 30}}, 149, id="30 × 7 × 0.1"),
        pytest.param(
            {"manure": [{"product": "slurry", "t_ha": 40}], "cau": 0.9}, 112, id="189 - 77"
        ),
        pytest.param({"yield_objective_q_ha": 30}, 0, id="never negative"),
    ],
)
def test_the_balance_by_hand(field, dose):
    assert terms(problem_of(**field))["X"] == dose


def test_a_sheet_states_every_term():
    lines = problem_of(cau=0.9).explained(Language("fr"))
    assert "Y, objectif de rendement : 90 q/ha" in lines
    assert "Ri, reliquat sortie hiver : selon la mesure" in lines
    assert "CAU, coefficient apparent d'utilisation : 0,9" in lines


def doses(variety, reliquat, bilan):
    process = xitek.WheatProcess(problem_of(variety))
    sheet = practice_rules(process, PLAN, usual_practices(process, PLAN))
    known = {
        n: np.array([v]) for n, v in {"reliquat": reliquat, "bilan": bilan, "INN": 0.95}.items()
    }
    for stage in (1, 2, 3):
        known |= rules.decide(sheet, stage, known, 1)
    return [known[f"qt_N{n}"].item() for n in (1, 2, 3)]


def test_practice_splits_the_balance():
    assert doses("Apache", 50, 170) == [40, 90, 40]


def test_a_rich_soil_gets_no_first_dose_if_two_passes_are_lawful():
    assert doses("Apache", 70, 140) == [0, 100, 40]
    assert doses("Apache", 70, 180) == [40, 100, 40]


def test_60_kg_are_held_back_where_bq_is_above_b():
    assert doses("Chevignon", 50, 170) == [40, 70, 60]


@pytest.mark.parametrize("soil", ["limon-profond", "argilo-calcaire-superficiel"])
def test_the_yield_objective_is_that_of_a_crop_that_is_not_short_of_nitrogen(soil):
    objective_q_ha = terms(xitek.revise(field={"soil": soil, "varieties": ["Apache"]}).problem())[
        "Y"
    ]
    fed = xitek.simulate(nitrogen={"20/02": 60, "25/03": 100, "30/04": 70}, soil=soil, seasons=1000)
    assert objective_q_ha == pytest.approx(fed.yield_q_ha.median(), rel=0.04)


@pytest.mark.parametrize("soil", crop_model.SOILS)
@pytest.mark.parametrize(
    "climate",
    ["chartres", *(pytest.param(c, marks=pytest.mark.slow) for c in ("toulouse", "caen"))],
)
def test_practice_comes_within_5_percent_of_the_fixed_plan(soil, climate):
    """Without the regulation's cap, which would hold the fixed plan to the balance too."""
    study = xitek.revise(
        field={"soil": soil}, weather={"climate": climate}, regulation={"programme": "simple-caps"}
    )
    process = xitek.WheatProcess(study.problem())
    baselines = set_baselines(process, seed=1, effort=0.05)
    played = play_all(process, baselines.policies, validation_seasons(seed=2, effort=0.05))
    practice, fixed = (played[name].score_eur_ha.mean() for name in ("practice", "fixed"))
    assert practice > 0.95 * fixed
