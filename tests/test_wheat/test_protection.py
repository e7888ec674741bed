"""Fungicides and the growth regulator: what they cost, and which way decisions move."""

import numpy as np
import pytest

import rules
import xitek
from xitek import Episodes, InputError, RulePolicy, Stream, WheatProcess, begin, rollout
from xitek.estimate import Estimate
from xitek.search.baselines import seek_fixed_plan, set_baselines
from xitek.wheat import practice_rules
from xitek.wheat.baselines import usual_practices

SEASONS = Episodes(1, Stream.TEST, 0, 512)
PLAN = {
    **{"date_semis": 44, "variete": 0, "densite": 250, "humidite_recolte": 15},
    **{"date_N1": 172, "qt_N1": 50, "date_N2": 0, "qt_N2": 90, "qt_N3": 40},
    **{"qt_T1": 0, "qt_T2": 0, "qt_T3": 0, "qt_regulateur": 0},
}
# All but the sprays is set, so that a search has little to do.
ONLY_SPRAYS = {
    **{name: [PLAN[name]] * 2 for name in ("densite", "humidite_recolte", "date_N2")},
    **{name: [PLAN[name]] * 2 for name in ("qt_N1", "qt_N2", "qt_N3", "qt_regulateur")},
    **{"date_libre": ["15/10"] * 2, "date_semis": ["15/10"] * 2, "date_N1": ["20/02"] * 2},
}


def process_of(variety="Apache", field=None, **changes):
    field = {"varieties": [variety], **(field or {})}
    return WheatProcess(xitek.revise("whole-season", field=field, **changes).problem())


def ended(process, sheet=None, **decisions):
    sheet = sheet or rules.plan_sheet(process.vocabulary, PLAN | decisions)
    return rollout(process, RulePolicy(sheet), begin(process, SEASONS)).state


def advised(process):
    """The published thresholds, as they stand before any tuning."""
    return ended(process, practice_rules(process, PLAN, usual_practices(process, PLAN)))


def test_products_and_passes_are_counted_and_a_regulator_shares_the_first_pass():
    keys = ("fungicide_eur_dose", "fungicide_pass_eur_ha")
    keys += ("regulator_eur_dose", "regulator_pass_eur_ha")
    priced, free = process_of(), process_of(prices=dict.fromkeys(keys, 0))
    for first, passes_eur_ha in ((0.5, 2 * 12), (0, 12 + 12)):
        work = {"qt_T1": first, "qt_T2": 0.75, "qt_regulateur": 1}
        own, other = ended(priced, **work).outcomes, ended(free, **work).outcomes
        assert set(own["fungicide_ift"]) == {first + 0.75}
        assert set(own["regulator_passes"]) == {1}
        cost_eur_ha = other["margin_eur_ha"] - own["margin_eur_ha"]
        assert cost_eur_ha == pytest.approx(55 * (first + 0.75) + 20 + passes_eur_ha)


def test_deciding_the_sprays_saves_the_usual_programme_and_keeps_the_balance():
    usual = ended(process_of(stages={"fungicide": False})).outcomes
    capless = {"regulation": {"programme": "none"}}
    untreated = process_of(stages={"fungicide": False}, field={"disease_control": 0}, **capless)
    paying, saving = ended(untreated).outcomes, ended(process_of(**capless)).outcomes
    assert saving["margin_eur_ha"] - paying["margin_eur_ha"] == pytest.approx(98)
    assert set(usual["fungicide_ift"]) == {1.3}
    assert set(saving["fungicide_ift"]) == set(paying["fungicide_ift"]) == {0}
    assert ended(process_of()).outcomes["balance_kg_ha"] == pytest.approx(usual["balance_kg_ha"])


def test_the_usual_fungicides_cannot_cost_more_than_all_of_crop_protection():
    with pytest.raises(InputError, match="usual_fungicides_eur_ha"):
        process_of(prices={"crop_protection_eur_ha": 60})


def test_a_tolerant_variety_is_sprayed_less():
    def best_ift(note):
        process = process_of({"based_on": "Apache", "disease_note": note}, ranges=ONLY_SPRAYS)
        decisions = seek_fixed_plan(process, 1, 0.1).strategy.decisions
        return sum(decisions[f"qt_T{timing}"] for timing in (1, 2, 3))

    assert best_ift(8) < best_ift(4)
    susceptible, tolerant = (advised(process_of(name)) for name in ("Apache", "LG Absalon"))
    assert tolerant.outcomes["fungicide_ift"].mean() < susceptible.outcomes["fungicide_ift"].mean()


def test_a_wet_spring_is_sprayed_more_and_repays_a_spray_better():
    process = process_of("Chevignon")
    season = advised(process)
    spring_mm = season.crop.forcing.total("rain_mm", 200, 60)
    is_wet = spring_mm > np.median(spring_mm)
    sprayed, bare = (ended(process, qt_T2=dose).outcomes["yield_q_ha"] for dose in (0.75, 0))
    for figure in (season.outcomes["fungicide_ift"], sprayed - bare):
        wet, dry = Estimate.of(figure[is_wet]), Estimate.of(figure[~is_wet])
        assert wet.mean - wet.margin > dry.mean + dry.margin


def test_a_spray_at_flowering_lowers_the_toxin_after_maize():
    process = process_of("KWS Extase", {"previous_crop": "mais-grain"})
    sprayed, bare = (ended(process, qt_T3=dose) for dose in (1, 0))
    assert sprayed.outcomes["don_ug_kg"].mean() < 0.8 * bare.outcomes["don_ug_kg"].mean()
    assert sprayed.crop.feed_grade.mean() < bare.crop.feed_grade.mean()
    assert bare.known["risque_fusariose"].min() >= 5
    assert advised(process).known["qt_T3"].mean() > 0.5


def test_a_regulator_pays_best_where_the_risk_that_is_seen_is_high():
    process = process_of("Complice")
    treated, bare = (ended(process, densite=350, qt_regulateur=dose) for dose in (1, 0))
    saved_pct = bare.outcomes["lodged_pct"] - treated.outcomes["lodged_pct"]
    is_risky = bare.known["risque_verse"] > np.median(bare.known["risque_verse"])
    assert saved_pct[is_risky].mean() > 1.3 * saved_pct[~is_risky].mean() > 0


def test_a_tighter_ift_never_earns_more():
    def best(most):
        limits = [{"quantity": "fungicide_ift", "at_most": most}]
        ranges = ONLY_SPRAYS | {"qt_T1": [0, 0], "qt_T3": [0, 0]}
        return seek_fixed_plan(process_of(ranges=ranges, goal={"limits": limits}), 1, 0.01)

    loose, tight = best(3), best(0.25)
    assert loose.strategy.decisions["qt_T2"] > tight.strategy.decisions["qt_T2"] == 0.25
    assert loose.merit.value_eur_ha > tight.merit.value_eur_ha


@pytest.mark.slow
def test_both_baselines_meet_a_limit_on_ift_and_lose_by_it():
    margins = []
    for most in (3, 0.3):
        limits = [{"quantity": "fungicide_ift", "at_most": most}]
        process = process_of(ranges=ONLY_SPRAYS, goal={"limits": limits})
        played = [
            ended(process, s).outcomes for s in set_baselines(process, 1, 0.05).sheets.values()
        ]
        assert max(each["fungicide_ift"].mean() for each in played) <= most * 1.05
        margins.append([each["margin_eur_ha"].mean() for each in played])
    assert (np.diff(margins, axis=0) < 0).all()


def test_a_limit_on_ift_needs_the_sprays_to_be_decided():
    with pytest.raises(InputError, match=r"stages\.fungicide"):
        xitek.revise(goal={"limits": [{"quantity": "fungicide_ift", "at_most": 0.5}]})
