import math

import numpy as np
import pytest

from rules import decide, format_rules, set_decision
from xitek.sheets.reading import read_rules


def decided(sheet, stage, **known):
    arrays = {name: np.array(values, dtype=float) for name, values in known.items()}
    count = len(next(iter(arrays.values())))
    return {name: list(values) for name, values in decide(sheet, stage, arrays, count).items()}


def test_the_reference_example_runs_as_it_is(vocabulary, reference_data):
    sheet = read_rules(reference_data / "example_rules.txt", vocabulary)
    assert decided(sheet, 2, N_sol=[40, 50], BA_1cm=[90, 90], J_1cm=[210, 210]) == {
        "date_N2": [0, 5],
        "qt_N2": [110, 90],
    }


def test_the_first_matching_rule_applies(sheet_with):
    sheet = sheet_with(
        N3="SI INN < 0,8 ALORS qt_N3 = 80\nSI INN < 1 ALORS qt_N3 = 40\nSINON qt_N3 = 0"
    )
    assert decided(sheet, 3, INN=[0.7, 0.8, 0.99, 1.0]) == {"qt_N3": [80, 40, 40, 0]}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        pytest.param("130 - 0,8 * N_sol", [130, 90, 10], id="linear"),
        pytest.param("90 - 0,8 * (N_sol - 50)", [130, 90, 10], id="around an origin"),
        pytest.param("(260 - N_sol * 1,6) / 2", [130, 90, 10], id="any linear arithmetic"),
        pytest.param("130 - 0,8 * N_sol (min 30 ; max 120)", [120, 90, 30], id="bounded"),
        pytest.param("95 - N_sol / 2 (0 sous 70)", [100, 70, 0], id="no pass for a small dose"),
        pytest.param("95 - N_sol", [100, 50, -50], id="halves of a step go up"),
        pytest.param("100 + 2 * (J_1cm - 01/04)", [80, 100, 120], id="linear in a date"),
    ],
)
def test_doses(sheet_with, formula, expected):
    sheet = sheet_with(N2=f"TOUJOURS date_N2 = J_1cm ET qt_N2 = {formula}")
    assert decided(sheet, 2, N_sol=[0, 50, 150], J_1cm=[202, 212, 222])["qt_N2"] == expected


def test_a_range_changes_nothing_and_the_slides_form_applies_its_middle(sheet_with):
    sheet = sheet_with(N3="SI INN < 1 ALORS qt_N3 = 40 [30 ; 90]\nSINON qt_N3 dans [30 ; 90]")
    assert decided(sheet, 3, INN=[0.9, 1.1]) == {"qt_N3": [40, 60]}


def test_a_date_is_read_at_its_variables_place_in_the_season(sheet_with):
    rule = "variete = Apache ET densite = 250"
    sheet = sheet_with(
        semis=f"SI date_libre dans [20/12 ; 05/01] ALORS date_semis = 05/01 ET {rule}\n"
        f"SINON date_semis = 25/08 ET {rule}",
        recolte="SI J_maturite < 05/09 ALORS humidite_recolte = 15\nSINON humidite_recolte = 20",
    )
    days = decided(sheet, 0, date_libre=[109, 110, 126, 127])["date_semis"]
    assert days == [-7, 126, 126, -7]
    assert decided(sheet, 4, J_maturite=[368, 369]) == {"humidite_recolte": [15, 20]}


def test_29_february_is_the_28th(sheet_with):
    leap, common = (sheet_with(N1=f"TOUJOURS date_N1 = {d}/02 ET qt_N1 = 0") for d in (29, 28))
    assert leap == common


def test_an_anchored_date_is_a_delay_outside_the_text(sheet_with):
    sheet = sheet_with(
        N2="SI N_sol < 50 ALORS date_N2 = 05/04 ET qt_N2 = 100\n"
        "SINON date_N2 = J_1cm + 5 ET qt_N2 = 100",
        N3="SI date_N2 > 05/04 ALORS qt_N3 = 0\nSINON qt_N3 = 40",
    )
    assert decided(sheet, 2, N_sol=[40, 60], J_1cm=[206, 206])["date_N2"] == [10, 5]
    assert decided(sheet, 3, date_N2=[10, 11], J_1cm=[206, 206]) == {"qt_N3": [40, 0]}


def test_not_yet_is_later_than_any_date_and_gives_finite_decisions(sheet_with):
    sheet = sheet_with(
        N1="SI J_tallage = pas encore ALORS date_N1 = J_tallage + 5 ET qt_N1 = 10\n"
        "SINON date_N1 = 20/02 ET qt_N1 = 40",
        N2="SI J_1cm > 15/05 ALORS date_N2 = J_1cm + 5 ET qt_N2 = 10\n"
        "SINON date_N2 = J_1cm ET qt_N2 = 90",
    )
    assert decided(sheet, 1, J_tallage=[math.inf, 90]) == {"date_N1": [195, 172], "qt_N1": [10, 40]}
    assert decided(sheet, 2, J_1cm=[math.inf]) == {"date_N2": [5], "qt_N2": [10]}


def test_a_formula_of_a_number_that_is_not_yet_goes_to_an_end_of_the_range(sheet_with):
    sheet = sheet_with(N2="TOUJOURS date_N2 = J_1cm ET qt_N2 = 130 - 0,8 * N_sol")
    assert decided(sheet, 2, N_sol=[math.inf, 50], J_1cm=[210, 210])["qt_N2"] == [0, 90]


def test_varieties_are_tested_one_by_one_or_as_a_list(sheet_with):
    sheet = sheet_with(
        N3="SI variete = lg absalon ALORS qt_N3 = 10\n"
        "SI variete dans [Apache ; sideral] ALORS qt_N3 = 20\nSINON qt_N3 = 30"
    )
    assert decided(sheet, 3, variete=[0, 1, 2, 3]) == {"qt_N3": [20, 30, 10, 20]}


def test_setting_a_decision_merges_the_rules_that_it_makes_alike(sheet_with):
    sheet = sheet_with(
        N3="SI INN < 0,8 ALORS qt_N3 = 80\nSI INN < 1 ALORS qt_N3 = 40\nSINON qt_N3 = 0"
    )
    assert set_decision(sheet, "qt_N3", 40) == sheet_with()
    assert "date_N2 = J_1cm + 7" in format_rules(set_decision(sheet, "date_N2", 7))
