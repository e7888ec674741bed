import datetime

import numpy as np
import pandas as pd
import pytest

import crop_model
import xitek
from xitek.api.advise import MissingObservationsError

# With b = 3, Pi = 20 and CAU = 0.9, the study's own.
FIELD = {"sol": "Craie", "precedent": "blé", "objectif": 80, "variete": "Apache", "reliquat": 45}


def test_advice_gives_the_decision_its_range_and_the_rule(path):
    advice = xitek.advise(path, "n2", {"n_sol": "82,5", "J_1cm": "28/03", "qt_N1": 0, "bilan": 200})
    assert advice.decisions == {"date_N2": "02/04", "qt_N2": 80}
    assert advice.nearly_as_good == {"qt_N2": (70, 90)}
    assert (advice.rank, advice.notes) == (2, ())
    assert advice.rule == path.read_text("utf-8").splitlines()[7]


@pytest.mark.parametrize(
    "day",
    [
        *(pd.Timestamp("2024-03-28"), np.datetime64("2024-03-28"), datetime.date(2024, 3, 28)),
        *("2024-03-28 00:00:00", "28/03/2024", "28.03.24", "28-mars"),
    ],
)
def test_a_date_in_any_usual_form(path, day):
    advice = xitek.advise(path, "N2", {"N_sol": 50, "J_1cm": day, "BA_1cm": pd.NA})
    assert advice.decisions["date_N2"] == "02/04"


@pytest.mark.parametrize(
    ("observations", "needed"),
    [
        ({}, ("N_sol", "BA_1cm", "J_1cm")),
        ({"N_sol": 20}, ("BA_1cm", "J_1cm")),
        ({"N_sol": 60}, ("J_1cm",)),
    ],
)
def test_advice_names_only_what_it_still_needs(path, observations, needed):
    with pytest.raises(MissingObservationsError) as refusal:
        xitek.advise(path, "N2", observations)
    assert refusal.value.needed == needed


def test_the_balance_is_shown_term_by_term_with_the_users_figures(path):
    own = {"lisier": 20, "irrigation_nitrate_mg_l": 50, "irrigation prévue": 150}
    terms = {t.symbol: t.value for t in xitek.advise(path, "N1", FIELD | own).balance}
    soil, need = crop_model.SOILS["craie"], crop_model.VARIETIES["Apache"].n_need_quality_kg_q
    supply = 20 + 45 + soil.humus_mineralisation_kg_ha + 17  # 150 mm at 50 mg/l bring 17 kg
    supply += crop_model.PREVIOUS_CROPS["ble"].residue_effect_kg_ha
    assert terms["Xa"] == pytest.approx(20 * 3.5 * 0.55, abs=0.5)
    assert terms["X"] == round((need * 80 + soil.residual_n_kg_ha - supply) / 0.9 - terms["Xa"])


def test_a_rule_on_the_balance_asks_for_the_reliquat_and_assumes_its_own_variety(path, edit):
    edit("SINON qt_N3 = 40", "SINON qt_N3 = bilan - qt_N1 - qt_N2 (min 0 ; max 80)")
    so_far = {"INN": 1, "qt_N1": 50, "qt_N2": 60, "objectif": 90}
    with pytest.raises(MissingObservationsError) as refusal:
        xitek.advise(path, "N3", so_far)
    assert refusal.value.needed == ("reliquat",)
    assumed = xitek.advise(path, "N3", so_far | {"reliquat": 45})
    told = xitek.advise(path, "N3", so_far | {"reliquat": 45, "variety": "lg absalon"})
    assert assumed.decisions == told.decisions == {"qt_N3": told.balance[-1].value // 10 * 10 - 110}
    assert ("LG Absalon" in assumed.notes[0], told.notes) == (True, ())


@pytest.mark.parametrize(
    ("observations", "dose", "clause"),
    [
        ({"INN": 0.7, "qt_N1": 50, "qt_N2": 100, "bilan": 170}, 60, "the cap at the balance"),
        ({"INN": 1.0, "qt_N1": 50, "qt_N2": 100, "bilan": 170}, 0, "the cap at the balance"),
        ({"INN": 0.7, "qt_N1": 0, "qt_N2": 100, "bilan": 250}, 60, "the least number of passes"),
    ],
)
def test_the_clause_that_changed_a_decision_is_named(path, observations, dose, clause):
    advice = xitek.advise(path, "N3", observations)
    assert advice.decisions == {"qt_N3": dose}
    assert [clause in note for note in advice.notes] == [True]


def test_a_typed_balance_is_rounded_down_like_one_that_is_worked_out(path, edit):
    edit("SINON qt_N3 = 40", "SINON qt_N3 = bilan - qt_N1 - qt_N2 - 20 (min 0 ; max 80)")
    so_far = {"INN": 1, "qt_N1": 50, "qt_N2": 100}
    assert xitek.advise(path, "N3", so_far | {"bilan": 219}).decisions == {"qt_N3": 40}


def test_a_clause_is_said_to_be_unchecked_only_if_it_could_bind(path):
    (note,) = xitek.advise(path, "N3", {"INN": 0.7}).notes
    assert all(word in note for word in ("balance", "passes", "qt_N1", "qt_N2", "reliquat"))
    # 50 + 100 + 40 kg is the most that these rules could come to.
    assert xitek.advise(path, "N3", {"INN": 1, "bilan": 190}).notes == ()
    assert "qt_N2" in xitek.advise(path, "N3", {"INN": 1, "bilan": 180}).notes[0]


def test_a_second_dose_waits_a_week_after_the_first(path):
    seen = {"N_sol": 50, "J_1cm": "10/03", "qt_N1": 40, "bilan": 200}
    advice = xitek.advise(path, "N2", seen | {"date_N1": "12/03"})
    assert (advice.decisions["date_N2"], "between two doses" in advice.notes[0]) == ("19/03", True)
    assert "give date_N1" in xitek.advise(path, "N2", seen).notes[0]


def test_sowing_waits_for_the_field(path):
    advice = xitek.advise(path, "semis", {"date_libre": "18/10"})
    assert (advice.decisions["date_semis"], "date_libre" in advice.notes[0]) == ("18/10", True)
    assert "wait for it" in xitek.advise(path, "semis", {}).notes[0]


def test_a_zero_dose_shows_no_date(path):
    advice = xitek.advise(path, "N1", {"reliquat": 90, "objectif": 80})
    assert advice.decisions == {"date_N1": None, "qt_N1": 0}
    assert str(advice).startswith("qt_N1 = 0")


def test_a_repeated_stage(path):
    head, _, tail = path.read_text("utf-8").partition("ÉTAPE N1")
    steered = "ÉTAPE N\nSI INN < 0,8 ALORS qt_N = 80\nSINON qt_N = 0\n"
    path.write_text(head + steered + tail[tail.index("ÉTAPE recolte") :], encoding="utf-8")
    today = {"INN": 0.7, "cumul_N": 0, "apports_N": 0, "bilan": 200}

    def advice(**more):
        return xitek.advise(path, "N", today | more, study="steered-nitrogen")

    assert [advice(stade=stage).decisions["qt_N"] for stage in (25, 32)] == [50, 80]
    assert any("before épi 1 cm" in note and "stade" in note for note in advice().notes)


@pytest.mark.parametrize(
    ("observations", "cause"),
    [
        ({"INN": 85}, "check its unit"),
        ({"INN": 0.9, "J_1cm": "04/10"}, "not plausible"),
        ({"INN": "high"}, "give a number"),
        ({"INN": True}, "give a number"),
        ({"INN": 0.9, "qt_N2": "60-40"}, "give a number"),
        ({"INN": float("nan")}, "still needs INN"),
        ({"INN": None}, "still needs INN"),
        ({"INNN": 0.9}, "did you mean INN"),
        ({"INN": 0.9, "inn": 1}, "keep one"),
        ({"INN": 0.9, "verse": 0}, "not yet known"),
        ({"INN": 0.9, "sol": "crai"}, "did you mean craie"),
        ({"INN": 0.9, "variete": "Apach"}, "did you mean Apache"),
    ],
)
def test_bad_observations_are_refused(path, observations, cause):
    with pytest.raises(xitek.InputError, match=cause):
        xitek.advise(path, "N3", observations)


def test_the_command_shows_warnings_and_the_study_and_speaks_french(path, edit, run):
    edit("INN < 0,8", "INN < 80")
    (path.parent / "study.toml").unlink()
    typed = ["advise", path, "--stage", "N3", "INN", "=", "0,9", "variete=LG", "Absalon"]
    done = run(*typed)
    assert (done.exit_code, done.stdout.splitlines()[0]) == (0, "qt_N3 = 80 kg N/ha")
    assert all(said in done.stdout for said in ("Warning", "the default study is used"))
    french = run(*typed, "reliquat=40", "objectif=80", "--lang", "fr").stdout
    assert all(said in french for said in ("Règle 1", "reliquat sortie hiver", "0,9", "indiquer"))
