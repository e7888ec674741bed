import tomllib

import numpy as np
import pytest

import crop_model
import rules
import xitek
from xitek.language import Language
from xitek.scoring.playing import play_all, validation_seasons
from xitek.search.baselines import set_baselines
from xitek.study.reading import study_of
from xitek.study.writing import study_text
from xitek.wheat import practice_rules
from xitek.wheat.baselines import usual_practices
from xitek.wheat.levers import Nitrogen
from xitek.wheat.season import FieldBook

SOIL = {"based_on": "limon-profond", "humus_mineralisation_kg_ha": 40, "residual_n_kg_ha": 30}
NITRATE = {"irrigation_nitrate_mg_l": 44.3}
PLAN = {"date_semis": 44, "variete": 0, "densite": 250, "humidite_recolte": 15}


def problem_of(variety="Apache", regulation=None, ranges=None, **field):
    field = {"soil": SOIL, "varieties": [variety], "yield_objective_q_ha": 90, "cau": 1} | field
    return xitek.revise(field=field, regulation=regulation or {}, ranges=ranges or {}).problem()


def terms(problem, reliquat=50.0):
    book = FieldBook(problem.site, np.zeros(1, int), {"reliquat": np.array([reliquat])})
    return {t.symbol: t.value.item() for t in Nitrogen.among(problem.levers).workings(book)}


@pytest.mark.parametrize(
    ("field", "dose"),
    [
        pytest.param({}, 170, id="270 + 30 - 20 - 50 - 40 - 20"),
        pytest.param({"cau": 0.9}, 189, id="170 / 0.9"),
        pytest.param({"variety": "Chevignon", "aims_at_protein": False}, 152, id="b of 2.8"),
        pytest.param({"cover_crop_n_kg_ha": 15}, 170, id="no cover crop before a winter crop"),
        pytest.param({**NITRATE, "planned_irrigation_mm": 120}, 170, id="too little water"),
        pytest.param({**NITRATE, "planned_irrigation_mm": 130}, 157, id="10 mg N/l in 130 mm"),
        pytest.param({"Mh": 25, "Rf": 45}, 200, id="own terms"),
        pytest.param({"Mh": 0}, 210, id="an own term of zero"),
        pytest.param({"Mhp": 50}, 120, id="a ploughed grassland"),
        pytest.param({"yield_objective_q_ha": 34}, 30, id="2 kg allow the least dose"),
        pytest.param({"manure": {"product": "Fumier", "t_ha": 40}}, 148, id="40 × 5.5 × 0.1"),
        pytest.param(
            {"manure": {"product": "lisier", "t_ha": 20, "n_kg_t": 5, "keq": 0.7}},
            100,
            id="analysed",
        ),
        pytest.param(
            {"manure": [{"product": "slurry", "t_ha": 40}], "cau": 0.9}, 112, id="189 - 77"
        ),
        pytest.param({"yield_objective_q_ha": 30}, 0, id="never negative"),
    ],
)
def test_the_balance_by_hand(field, dose):
    assert terms(problem_of(**field))["X"] == dose


# The worked example of Champagne's medium chalk: 90 × 3 + 40 - 20 - 60 - 20 - 20.
CHALK = {"cau": None, "soil": "craie", "Rf": 40, "Mh": 20}


@pytest.mark.parametrize(
    ("programme", "dose"),
    [
        ("national", 190),
        ("auvergne-rhone-alpes", 190),
        ("nouvelle-aquitaine", 211),
        ("strict", 211),
    ],
)
def test_each_programme_has_its_form(programme, dose):
    found = terms(problem_of(regulation={"programme": programme}, **CHALK), reliquat=60.0)
    assert (found["X"], "CAU" in found) == (dose, dose > 190)


def test_the_form_with_a_cau_takes_organic_nitrogen_off_last():
    """Nouvelle-Aquitaine's loam: (3 × 70 + 30 - 20 - 45 - 35 + 10) / 0.9 - 25 × 4 × 0.55."""
    field = {"yield_objective_q_ha": 70, "Mh": 35, "previous_crop": "mais-grain", "cau": None}
    manure = {"product": "slurry", "t_ha": 25}
    problem = problem_of(regulation={"programme": "nouvelle-aquitaine"}, manure=manure, **field)
    assert terms(problem, reliquat=45.0)["X"] == 112


def test_a_grassland_counts_once_as_mhp_and_a_users_own_is_simulated():
    usual, old = (problem_of(previous_crop="prairie", Mhp=kg_ha) for kg_ha in (None, 70))
    assert [(terms(each)["Mhp"], terms(each)["Mr"]) for each in (usual, old)] == [(21, 0), (70, 0)]
    field = Nitrogen.among(old.levers).simulated_field(old.field)
    assert field.previous_crop.residue_effect_kg_ha == 70


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("field", "dose"),
    [
        pytest.param({}, 189, id="170 / 0.9 under every programme"),
        pytest.param({"cover_crop_n_kg_ha": 20, **NITRATE}, 160, id="MrCi, and 6 kg in 60 mm"),
        pytest.param({"yield_objective_q_ha": 40}, 22, id="no least dose"),
        pytest.param({"manure": [{"product": "manure", "t_ha": 40, "date": "10/12"}]}, 161),
        pytest.param({"manure": [{"product": "slurry", "t_ha": 40, "date": "05/02"}]}, 112),
    ],
)
def test_a_stored_study_keeps_the_balance_of_its_day(version, field, dose):
    field = {"soil": SOIL, "varieties": ["Apache"], "yield_objective_q_ha": 90} | field
    regulation = {"programme": "hauts-de-france"}
    study = study_of({"format_version": version, "field": field, "regulation": regulation}, "", "")
    saved_again = study_of(tomllib.loads(study_text(study)), "", "")
    assert terms(study.problem())["X"] == terms(saved_again.problem())["X"] == dose


def test_a_programme_gives_its_terms_unless_the_user_has():
    ara, soil = (
        {"programme": "auvergne-rhone-alpes"},
        {"based_on": "terrefort", "name": "terrefort"},
    )
    usual = terms(problem_of(regulation=ara, soil="terrefort"))
    assert (usual["Rf"], usual["Mh"]) == (40, 30)
    assert terms(problem_of(regulation=ara, soil=soil | {"residual_n_kg_ha": 12}))["Rf"] == 12


@pytest.mark.parametrize(
    ("programme", "forms", "soil", "dose"),
    [
        ("auvergne-rhone-alpes", ["solution"], "limon-profond", 198),
        ("auvergne-rhone-alpes", ["uree", "solution"], "craie", 207),
        pytest.param(
            "auvergne-rhone-alpes", ["solution", "ammonitrate"], "craie", 180, id="chosen"
        ),
        ("national", ["solution"], "craie", 180),
    ],
)
def test_solution_and_urea_earn_an_allowance_that_no_search_can_choose(
    programme, forms, soil, dose
):
    keys = {"regulation": {"programme": programme}, "ranges": {"fertiliser": forms}}
    problem = problem_of(**keys, soil=soil, Rf=40, Mh=40)
    assert terms(problem)["X"] == dose
    assert ("V / 100" in problem.explained(Language("en"))[0]) == (dose > 180)


@pytest.mark.parametrize(("programme", "keq"), [("strict", 0.55), ("hauts-de-france", 0.1)])
def test_what_is_spread_before_the_soil_test_is_not_counted_twice(programme, keq):
    manure = {"product": "slurry", "t_ha": 40, "date": "05/02"}
    problem = problem_of(regulation={"programme": programme}, manure=manure)
    assert terms(problem)["Xa"] == round(40 * 3.5 * keq)


def test_lifting_the_regulation_leaves_the_balance_as_it_is():
    keys = Nitrogen.among(xitek.revise(regulation={"programme": "auvergne-rhone-alpes"}).levers)
    free = keys.unregulated()
    assert (free.law.capped_by_balance, free.law.max_dose_kg_ha) == (False, np.inf)
    assert (free.law.cau, free.law.rf_kg_ha) == (1, keys.law.rf_kg_ha)
    assert free.unregulated() is free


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
