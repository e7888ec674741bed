import numpy as np
import pytest

import rules
import xitek
from crop_model import Input
from xitek import Episodes, RulePolicy, Stream, WheatProcess, begin, check_process, rollout
from xitek.process import is_due, play

SEASONS = Episodes(1, Stream.TEST, 0, 256)
SHEET = """
ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Apache ET densite = 250
ÉTAPE N1
TOUJOURS date_N1 = 20/02 ET qt_N1 = 60
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 120
ÉTAPE irrigation
{}
ÉTAPE N3
TOUJOURS qt_N3 = 80
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""


def irrigated(lines, **changes):
    field = {"soil": "argilo-calcaire-superficiel"}
    process = WheatProcess(
        xitek.revise(stages={"irrigation": True}, field=field, **changes).problem()
    )
    return process, RulePolicy(rules.parse_rules(SHEET.format(lines), process.vocabulary))


def ended(lines, **changes):
    process, policy = irrigated(lines, **changes)
    return rollout(process, policy, begin(process, SEASONS)).state


def test_the_process_keeps_the_protocol():
    check_process(irrigated("TOUJOURS qt_eau = 0")[0])


def test_visits_come_weekly_from_the_second_node_to_25_days_after_heading():
    process, policy = irrigated("TOUJOURS qt_eau = 0")
    position, days = begin(process, SEASONS), []
    for index, stage in enumerate(process.stages):
        if stage.name == "irrigation":
            days.append(np.where(is_due(position.known, 256), position.known["jour_eau"], np.nan))
        position = play(process, position, policy.decide(index, position.known, 256))
    crop, days = position.state.crop, np.sort(days, axis=0)
    assert list(days[0]) == list(crop.second_node_day + 1)
    gaps = np.diff(days, axis=0)
    assert np.nanmin(gaps) == 7
    assert np.mean(gaps[np.isfinite(gaps)] == 7) > 0.99
    left = crop.heading_day + 25 - np.nanmax(days, axis=0)
    assert left.min() >= 0
    assert np.mean(left < 7) > 0.95


def test_the_quota_caps_water_and_leaves_nitrogen_alone():
    regulation = {"programme": "simple-caps", "water_quota_mm": 90}
    season = ended("TOUJOURS qt_eau = 40", regulation=regulation)
    assert set(season.outcomes["irrigation_mm"]) == {90}
    assert set(season.outcomes["nitrogen_kg_ha"]) == {260}  # at its own cap
    assert season.crop.applied(Input.WATER) == pytest.approx(90)
    assert season.changed["qt_eau"].all()


def test_rules_see_what_was_applied_and_when():
    season = ended("SI cumul_eau < 60 ET jours_sans_eau > 10 ALORS qt_eau = 30\nSINON qt_eau = 0")
    turns = season.itinerary.applications(Input.WATER)
    days = np.sort([np.where(turn.amount > 0, turn.day, np.inf) for turn in turns], axis=0)
    assert set(season.outcomes["irrigation_mm"]) == {60}
    assert (days[1] - days[0]).min() == 14


def test_water_raises_the_yield_of_a_shallow_soil_and_is_paid_for():
    trigger = "SI deficit >= 60 ALORS qt_eau = 30\nSINON qt_eau = 0"
    dry, wet = ended("TOUJOURS qt_eau = 0").outcomes, ended(trigger).outcomes
    free = ended(trigger, prices={"water_eur_mm": 0, "irrigation_pass_eur_ha": 0}).outcomes
    assert wet["yield_q_ha"].mean() > dry["yield_q_ha"].mean() + 3
    assert free["margin_eur_ha"] - wet["margin_eur_ha"] == pytest.approx(2 * wet["irrigation_mm"])


def test_dearer_water_is_used_less():
    def best_mm(eur_mm):
        triggers = (f"SI deficit >= {d} ALORS qt_eau = 30\nSINON qt_eau = 0" for d in (40, 60, 80))
        played = [ended(lines, prices={"water_eur_mm": eur_mm}).outcomes for lines in triggers]
        return max(played, key=lambda each: each["margin_eur_ha"].mean())["irrigation_mm"].mean()

    assert best_mm(4) < best_mm(0.5) - 20


def test_turns_keep_the_studys_least_interval():
    study = xitek.revise("irrigated", stages={"irrigation_interval_days": 12})
    process = WheatProcess(study.problem())
    sheet = rules.parse_rules(SHEET.format("TOUJOURS qt_eau = 30"), process.vocabulary)
    season = rollout(process, RulePolicy(sheet), begin(process, SEASONS)).state
    turns = season.itinerary.applications(Input.WATER)
    days = np.sort([np.where(turn.amount > 0, turn.day, np.inf) for turn in turns], axis=0)
    assert np.diff(days[:3], axis=0).min() == 12
