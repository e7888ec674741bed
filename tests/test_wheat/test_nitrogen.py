"""The regulation, the forms and dates of doses, the forecast, and the price of observations."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import spearmanr

import rules
import xitek
from crop_model import Input
from xitek import Episodes, RulePolicy, Stream, begin, rollout
from xitek.language import Language
from xitek.process import play_stages
from xitek.scoring.playing import play_one
from xitek.wheat.itinerary import Application
from xitek.wheat.levers.nitrogen.programme import PROGRAMMES

SEASONS = Episodes(1, Stream.TEST, 0, 512)
COLUMNS = ("nitrogen_kg_ha", "nitrogen_passes", "balance_kg_ha")
STAGES = {
    "semis": "TOUJOURS date_semis = 15/10 ET variete = Apache ET densite = 250",
    "N1": "TOUJOURS date_N1 = 20/02 ET qt_N1 = 40",
    "N2": "TOUJOURS date_N2 = J_1cm ET qt_N2 = 60",
    "N3": "TOUJOURS qt_N3 = 40",
    "recolte": "TOUJOURS humidite_recolte = 15",
}


def process_of(study="default", **changes):
    return xitek.WheatProcess(xitek.revise(study, **changes).problem())


def policy_of(process, **stages):
    text = "\n".join(f"ÉTAPE {name}\n{lines}" for name, lines in (STAGES | stages).items())
    return RulePolicy(rules.parse_rules(text, process.vocabulary))


def ended(process, **stages):
    return rollout(process, policy_of(process, **stages), begin(process, SEASONS)).state


@dataclass
class Reckless:
    """Each decision at random, and a third of the doses at nothing or far too much."""

    process: xitek.WheatProcess

    def decide(self, stage, known, count):
        draw = np.random.default_rng(stage)
        decided = {}
        for each in self.process.stages[stage].decisions:
            decided[each.name] = draw.choice(each.levels, count)
            if getattr(each, "resource", None):
                decided[each.name] = draw.choice([0, 400, *each.levels[-4:]], count)
        return decided


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"stages": {"nitrogen": ["N"]}},
        {"stages": {"nitrogen": ["N1", "N2", "N3", "N4"]}, "ranges": {"date_N2": [-10, 10]}},
    ],
)
def test_no_strategy_breaks_the_strict_programme(changes):
    process = process_of(**changes)
    end = rollout(process, Reckless(process), begin(process, SEASONS)).state
    total, passes, balance = (end.outcomes[n] for n in COLUMNS)
    doses = end.itinerary.applications(Input.NITROGEN)
    assert max(dose.amount.max() for dose in doses) == 100
    assert (total <= balance + 40).all()
    assert (total > balance).any()
    assert (passes[total >= 110] >= 2).all()
    assert (passes[total > 160] >= 3).all()
    if not changes.get("ranges"):  # an anticipated dose goes by the day expected for épi 1 cm
        early = sum(dose.amount * (dose.day < end.crop.ear_1cm_day) for dose in doses)
        assert early[np.isfinite(end.crop.ear_1cm_day)].max() == 50


def test_the_second_dose_waits_a_week_after_the_first_if_there_was_one():
    process = process_of(weather={"climate": "toulouse"})
    late, none = (ended(process, N1=f"TOUJOURS date_N1 = 15/03 ET qt_N1 = {kg}") for kg in (40, 0))
    first, second, _ = late.itinerary.of_kind(Application)
    assert (second.day - first.day).min() == 7
    assert 0 < (late.known["date_N2"] > 0).mean() < 1
    assert not none.known["date_N2"].any()


def test_the_sheet_states_that_wait_and_does_not_read_it_back_as_a_comment():
    vocabulary = process_of().vocabulary
    text = rules.format_rules(policy_of(process_of()).sheet, "en")
    assert "date_N2: after a pass on date_N1, wait at least 7 days." in text
    assert rules.format_rules(rules.parse_rules(text, vocabulary), "en") == text


def test_bilan_is_the_seasons_balance_in_whole_steps():
    end = ended(process_of())
    assert list(end.known["bilan"]) == list(end.outcomes["balance_kg_ha"] // 10 * 10)
    slope = np.polyfit(end.known["reliquat"], end.outcomes["balance_kg_ha"], 1)[0]
    assert slope == pytest.approx(-1 / 0.9, abs=0.02)


def test_a_key_replaces_one_clause_of_its_programme():
    vocabulary = process_of(regulation={"max_dose_kg_ha": 80}).vocabulary
    assert (vocabulary["qt_N1"].high, vocabulary["qt_N2"].high) == (50, 80)


@pytest.mark.parametrize("name", PROGRAMMES)
def test_every_programme_is_worded_in_both_languages(name):
    problem = process_of(regulation={"programme": name.upper()}).problem
    for table in ("regulation", "regulation_source"):
        en, fr = (problem.described(table, Language(c)) for c in ("en", "fr"))
        assert en != fr
        assert "{" not in en + fr


def test_each_form_is_spread_and_paid_as_itself():
    prices = {"urea_eur_kg": 1, "solution_eur_kg": 0.5}
    forms = {"fertiliser": ["ammonitrate", "Urée", "solution"]}
    process = process_of(ranges=forms, prices=prices, regulation={"programme": "none"})
    named = {"N1": "solution", "N2": "uree", "N3": "ammonitrate"}
    end = ended(process, **{n: f"{STAGES[n]} ET engrais_{n} = {f}" for n, f in named.items()})
    inputs = (Input.SOLUTION, Input.UREA, Input.NITROGEN)
    assert [np.median(end.crop.applied(each)) for each in inputs] == [40, 60, 40]
    lever = process.levers[1]
    assert set(lever.cost_eur_ha(end.itinerary, process.problem.farm)) == {20 + 60 + 48 + 30}


def test_a_dose_before_ear_1cm_a_dated_third_and_a_fourth():
    process = process_of(
        stages={"nitrogen": ["N1", "N2", "N3", "N4"]},
        ranges={"date_N2": [-12, 25], "date_N3": [0, 20]},
        regulation={"programme": "none"},
    )
    end = ended(
        process,
        N2="TOUJOURS date_N2 = J_1cm - 7 ET qt_N2 = 60",
        N3="TOUJOURS date_N3 = J_derniere_feuille + 5 ET qt_N3 = 40",
        N4="TOUJOURS qt_N4 = 30",
    )
    _, second, third, fourth = end.itinerary.of_kind(Application)
    assert np.median(second.day - end.crop.ear_1cm_day) == pytest.approx(-7, abs=3)
    assert np.median(third.day - end.crop.flag_leaf_day) == 5
    assert np.median(fourth.day - end.crop.heading_day) == 1
    assert np.median(end.crop.applied(Input.NITROGEN)) == 170


def test_slurry_feeds_the_crop_and_is_paid_for():
    nothing = {n: STAGES[n].rsplit("=", 1)[0] + "= 0" for n in ("N1", "N2", "N3")}
    slurry = {"manure": [{"product": "lisier", "t_ha": 30, "date": "01/03"}]}
    bare, free, dear = (
        ended(process_of(field=field, prices={"manure_eur_t": price}), **nothing).outcomes
        for field, price in (({}, 0), (slurry, 0), (slurry, 4))
    )
    assert free["yield_q_ha"].mean() > bare["yield_q_ha"].mean() + 5
    assert np.median(free["margin_eur_ha"] - dear["margin_eur_ha"]) == pytest.approx(120)


@pytest.mark.parametrize(("skill", "tolerance"), [(0, 0.05), (0.7, 0.06), (1, 0.02)])
def test_the_forecast_has_its_stated_skill(skill, tolerance):
    process = process_of(measurement_error={"forecast_skill": skill})
    opening = begin(process, Episodes(1, Stream.TEST, 0, 4096))
    at_n2 = rollout(process, policy_of(process), opening, until=2).state
    forecast, fallen = (
        at_n2.known["pluie_prevue"],
        at_n2.crop.forcing.total("rain_mm", at_n2.crop.day, 7),
    )
    assert spearmanr(forecast, fallen).statistic == pytest.approx(skill, abs=tolerance)
    assert forecast.mean() == pytest.approx(fallen.mean(), rel=0.1)


@pytest.mark.parametrize(
    ("third_dose", "paid"),
    [
        ("TOUJOURS qt_N3 = 40", 0),
        ("SI INN < 0,2 ALORS qt_N3 = 40\nSINON qt_N3 = 40", 4),
        ("SI N_sol < 1 ET INN < 0,2 ALORS qt_N3 = 40\nSINON qt_N3 = 40", 10),
        ("SI bilan < 1 ALORS qt_N3 = 40\nSINON qt_N3 = 40", 3),
    ],
)
def test_rules_pay_for_the_observations_that_they_use(third_dose, paid):
    free, priced = (
        process_of(prices={"observations_eur_ha": prices}, regulation={"programme": "none"})
        for prices in ({}, {"INN": 4, "N_sol": 6, "reliquat": 3})
    )
    margins = [ended(p, N3=third_dose).outcomes["margin_eur_ha"] for p in (free, priced)]
    assert margins[0] - margins[1] == pytest.approx(paid)


def test_the_law_makes_all_pay_the_soil_test_and_credits_no_unpaid_inn():
    prices = {"observations_eur_ha": {"INN": 4, "reliquat": 3}}
    process = process_of(prices=prices, field={"yield_objective_q_ha": 70})
    end = ended(process, N3="TOUJOURS qt_N3 = 100")
    assert end.readings_eur_ha == 3
    assert (end.outcomes["nitrogen_kg_ha"] <= end.outcomes["balance_kg_ha"]).all()


def test_a_steered_stage_pays_for_inn_at_each_visit_and_tests_the_soil_once():
    process = process_of("steered-nitrogen", prices={"observations_eur_ha": {"INN": 1}})
    text = f"ÉTAPE semis\n{STAGES['semis']}\nÉTAPE recolte\n{STAGES['recolte']}\nÉTAPE N\n"
    policy = RulePolicy(
        rules.parse_rules(f"{text}SI INN < 0,8 ALORS qt_N = 50\nSINON qt_N = 0", process.vocabulary)
    )
    first, third = (rollout(process, policy, begin(process, SEASONS), until=n) for n in (1, 3))
    assert list(first.known["reliquat"]) == list(third.known["reliquat"])
    assert np.median(third.state.readings_eur_ha) == 2
    assert play_one(process, policy, SEASONS).outcomes["nitrogen_passes"].mean() > 2


@pytest.mark.parametrize(("dose_kg_ha", "least_days"), [(0, 1), (30, 7)])
def test_a_steered_visit_is_brought_forward_unless_a_dose_is_too_recent(dose_kg_ha, least_days):
    process = process_of("steered-nitrogen")
    text = f"ÉTAPE semis\n{STAGES['semis']}\nÉTAPE recolte\n{STAGES['recolte']}\nÉTAPE N\n"
    sheet = rules.parse_rules(f"{text}TOUJOURS qt_N = {dose_kg_ha}", process.vocabulary)
    stages = list(play_stages(process, RulePolicy(sheet), begin(process, SEASONS)))[1:-1]
    days = np.array([stage.opening.known["jour_N"] for stage in stages])
    doses = np.array([stage.end.known["qt_N"] for stage in stages])
    due = np.array([stage.opening.due for stage in stages])
    crop = stages[-1].end.state.crop
    for waits in (days - crop.ear_1cm_day, days - crop.flag_leaf_day):
        assert np.where(waits > 0, waits, np.inf).min(axis=0)[waits[0] <= 0].max() <= least_days
    gaps = np.diff(days, axis=0)
    assert (gaps[due[1:] & (doses[:-1] >= dose_kg_ha)].min(), gaps.max()) == (least_days, 14)
