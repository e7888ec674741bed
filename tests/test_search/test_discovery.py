"""Fronts, strategies of another kind, and how the best one changes with the climate."""

import numpy as np
import pytest

import rules
import weather
import xitek
from xitek import Episodes, Stream, WheatProcess
from xitek.analyses.adaptation import adapt_to_scenarios
from xitek.analyses.behaviour import Behaviour
from xitek.analyses.fronts import front_quantities, trace_front
from xitek.analyses.steering import Push, candidate_of
from xitek.language import Language
from xitek.report import diagnostics
from xitek.report.adaptation import adaptation_table
from xitek.report.decision_maps import decision_maps
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Silent
from xitek.scoring.playing import play_one, validation_seasons

SEASONS = Episodes(1, Stream.TEST, 0, 256)
SHEET = """
ÉTAPE semis
TOUJOURS date_semis = 20/10 ET variete = Apache ET densite = 275
ÉTAPE N1
TOUJOURS date_N1 = 01/03 ET qt_N1 = 40
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 80
ÉTAPE N3
TOUJOURS qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
SPRAYS = """
ÉTAPE T1
TOUJOURS qt_T1 = 0,5
ÉTAPE regulateur
TOUJOURS qt_regulateur = 0
ÉTAPE T2
SI septoriose >= 50 ALORS qt_T2 = 1
SINON qt_T2 = 0,5
ÉTAPE T3
TOUJOURS qt_T3 = 0
"""
WATER = "ÉTAPE irrigation\nSI deficit >= 50 ALORS qt_eau = 30\nSINON qt_eau = 0"


def setting(study, more="", **changes):
    process = WheatProcess(xitek.revise(study, **changes).problem())
    return process, rules.parse_rules(SHEET + more, process.vocabulary)


@pytest.mark.parametrize(
    ("study", "own"),
    [("default", []), ("whole-season", ["fungicide_ift"]), ("irrigated", ["irrigation_mm"])],
)
def test_each_input_that_is_decided_has_a_front(study, own):
    quantities = front_quantities(xitek.load_study(study).problem())
    assert list(quantities) == ["nitrogen_kg_ha", *own, "leached_n_kg_ha"]


def test_the_front_of_fungicide_falls_and_moves_to_a_tolerant_variety():
    process, sheet = setting("whole-season", SPRAYS)
    start = candidate_of(process, sheet, Push(), validation_seasons(1, 0.05))
    milder, leaner = trace_front(process, start, "fungicide_ift", 2, 1, 0.05)
    ifts = [each.behaviour.means["fungicide_ift"] for each in (start, milder, leaner)]
    assert ifts[0] > ifts[1] > ifts[2]
    assert milder.margin_eur_ha > leaner.margin_eur_ha
    notes = {variety.name: variety.disease_note for variety in process.problem.farm.varieties}
    assert notes[leaner.behaviour.labels["variete"]] >= 6.5


def test_changes_to_one_input_count_as_one_difference():
    process, sheet = setting("default")

    def behaviour(**pins):
        policy = xitek.RulePolicy(Push(pins=pins).pinned(sheet))
        return Behaviour.of(play_one(process, policy, SEASONS, with_known=True), process)

    best = behaviour()
    assert behaviour(qt_N1=0, qt_N3=0).distance(best, best) == 1
    assert behaviour(qt_N1=0, variete=1, densite=150).distance(best, best) == 3
    assert behaviour(densite=250).distance(best, best) == 0


def test_a_warmer_climate_is_sown_later():
    process, sheet = setting("default", weather={"scenarios": ["tracc-2100"]})
    today, warm = adapt_to_scenarios(process, sheet, SEASONS, 0.05, Workers(), Silent())
    assert (today.scenario, warm.scenario) == ("current", weather.load_scenario("tracc-2100").name)
    assert warm.behaviour.means["date_semis"] > today.behaviour.means["date_semis"]
    table = adaptation_table([today, warm], process, Language("en"))
    assert table.rows[0]["On average"].startswith("date_semis")
    assert "humidite_recolte = 15" in table.caption


def test_a_study_without_scenarios_adapts_to_none():
    assert adapt_to_scenarios(*setting("default"), SEASONS, 1, Workers(), Silent()) == []


def test_only_decisions_that_the_rules_vary_get_a_map():
    process, sheet = setting("whole-season", SPRAYS)
    figure = decision_maps(process, sheet, xitek.RulePolicy(sheet), SEASONS, Language("en"))
    assert [plot.get_title() for plot in figure.axes if plot.get_title()] == ["T2 – qt_T2"]


def test_the_date_of_a_dose_that_is_never_spread_gets_no_response_curve():
    process, sheet = setting("default")
    found = diagnostics.responses(process, rules.set_decision(sheet, "qt_N1", 0), SEASONS)
    changes = {each.decision.name: each.changes for each in found}
    assert "date_N1" not in changes
    assert min(changes["qt_N1"]) > 0


def test_a_season_day_by_day_shows_every_pass():
    process, sheet = setting("whole-season", SPRAYS + WATER, stages={"irrigation": True})
    played = play_one(process, xitek.RulePolicy(sheet), SEASONS)
    trace = diagnostics.season_trace(process, sheet, played, SEASONS, 0.05)
    (index,) = np.flatnonzero(np.isclose(played.score_eur_ha, trace.score_eur_ha, rtol=1e-6))
    totals = [sum(by_day.values()) for by_day in trace.passes.values()]
    columns = ("irrigation_mm", "fungicide_ift", "regulator_passes")
    assert totals == pytest.approx([played.outcomes[name][index] for name in columns])
    assert totals[1] >= 1
