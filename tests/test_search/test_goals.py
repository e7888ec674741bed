"""Directions that must hold whatever the crop model's figures, at a small budget."""

import functools
from dataclasses import replace

import pytest

import rules
import xitek
from rules.monotony import shapes_of
from xitek.scoring.playing import meets_limits, play_one, validation_seasons
from xitek.search.baselines import choose_variety, fixed_rules
from xitek.study.reading import built_in_names
from xitek.wheat.varieties import varieties_sown, with_rival_varieties

SMALL = {"effort": 0.05, "seasons": 4000, "learners": ["rollout"], "jobs": 1}
QUICK = ("default", "1998", "dear-nitrogen", "two-doses")
# These have many stages or visits.
LONG = ("irrigated", "low-input", "steered-nitrogen", "whole-season")


@functools.cache
def explored(name):
    return xitek.explore(name, **SMALL | ({"effort": 0.01} if name in LONG else {}))


def with_goal(**goal):
    return xitek.explore(xitek.revise(goal=goal), **SMALL)


def row(exploration, strategy="rules"):
    return exploration.summary.set_index("strategy").loc[strategy]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in QUICK else [pytest.mark.slow])
        for name in built_in_names()
    ],
)
def test_each_built_in_study_meets_its_limits_and_keeps_up_with_the_fixed_plan(name):
    exploration = explored(name)
    goal = exploration.setting.study.goal
    assert meets_limits(exploration.played["rules"], goal)
    assert meets_limits(exploration.played["fixed"], goal)
    assert len(exploration.limit_costs_eur_ha) == len(goal.limits)
    assert row(exploration).gain_vs_fixed >= -1e-9
    sown = [varieties_sown(s) for s in (exploration.rules, *exploration.baselines.sheets.values())]
    assert sown == [sown[0][:1]] * len(sown)
    assert all(shape.is_monotone for shape in shapes_of(exploration.rules))


@pytest.mark.parametrize(
    "name", ["two-doses", pytest.param("milling-protein", marks=pytest.mark.slow)]
)
def test_the_ends_of_a_printed_range_meet_the_limits_too(name):
    run = explored(name)
    sheet, seasons = run.rules, validation_seasons(1, SMALL["effort"])
    ends = [
        sheet.with_rule(stage, rank, rule.with_action(replace(action, constant=end)))
        for stage, held in enumerate(sheet.stages)
        for rank, rule in enumerate(held)
        for action in rule.actions
        for end in action.nearly_as_good
    ]
    assert ends
    for moved in ends:
        played = play_one(run.process, xitek.RulePolicy(moved), seasons)
        assert meets_limits(played, run.setting.study.goal), xitek.format_rules(moved)


def test_practice_meets_a_limit_on_passes_by_dropping_one():
    practice, fixed = (row(explored("two-doses"), name) for name in ("practice", "fixed"))
    assert practice.nitrogen_passes <= 2
    assert practice.margin_eur_ha > 0.95 * fixed.margin_eur_ha


def test_dearer_nitrogen_lowers_the_dose():
    dear, usual = row(explored("dear-nitrogen")), row(explored("default"))
    assert dear.nitrogen_kg_ha < usual.nitrogen_kg_ha - 15


@pytest.mark.slow
def test_a_protein_limit_raises_the_late_dose_and_costs_money():
    one_variety = xitek.revise("milling-protein", field={"varieties": ["Rubisko"]})
    limited = xitek.explore(one_variety, **SMALL)
    free = xitek.explore(xitek.revise(one_variety, goal={"limits": []}), **SMALL)
    late = [run.played["rules"].known["qt_N3"].mean() for run in (limited, free)]
    assert late[0] > late[1] + 5
    (cost,) = limited.limit_costs_eur_ha
    # The search behind the cost has no practice to start from, so it ends a little apart.
    assert cost.mean == pytest.approx(row(free).score_eur_ha - row(limited).score_eur_ha, abs=5)
    assert cost.mean > 0


@pytest.mark.slow
def test_a_tighter_limit_never_earns_more_and_binds_the_baselines_too():
    runs = [with_goal(limits=[{"quantity": "nitrogen_kg_ha", "at_most": kg}]) for kg in (80, 120)]
    for run, kg_ha in zip(runs, (80, 120), strict=True):
        assert run.summary.query("strategy != 'rollout'").nitrogen_kg_ha.max() < kg_ha + 1
        assert row(run).gain_vs_fixed >= 0
    tight, loose, free = (row(run).score_eur_ha for run in (*runs, explored("default")))
    assert tight < loose < free


@pytest.mark.slow
def test_rules_take_a_dear_precaution_only_where_a_limit_needs_it():
    run = xitek.explore("catchment", **SMALL | {"effort": 0.25})
    assert meets_limits(run.played["rules"], run.setting.study.goal)
    covers = run.seasons.assign(is_sown=run.seasons.couvert == "seme").groupby("strategy").is_sown
    assert covers.mean()["rules"] < 0.9 < covers.mean()["fixed"]
    assert row(run).gain_vs_fixed > 5


def test_the_risk_goal_does_not_lower_the_worst_decile():
    careful, usual = row(with_goal(worst_share=0.1)), row(explored("default"))
    assert careful.goal_eur_ha == careful.score_worst_decile_eur_ha
    # Two small searches of one goal differ by a few euros.
    assert careful.score_worst_decile_eur_ha > usual.score_worst_decile_eur_ha - 3


@pytest.mark.slow
def test_a_limit_out_of_reach_is_reported_with_the_nearest_value():
    run = with_goal(limits=[{"quantity": "yield_q_ha", "at_least": 150}])
    assert run.verdict[0].startswith("No rules were found")
    assert f"The nearest reached is {row(run).yield_q_ha:.1f}" in " ".join(run.verdict)
    assert row(run).yield_q_ha > row(explored("default")).yield_q_ha


@pytest.mark.slow
def test_the_verdict_costs_the_regulation_where_there_is_one():
    tight = xitek.revise(field={"yield_objective_q_ha": 55}, regulation={"inn_allowance_kg_ha": 0})
    run = xitek.explore(tight, **SMALL | {"effort": 1})
    assert run.regulation_cost.eur_ha.mean > 20
    assert run.regulation_cost.changes["nitrogen_kg_ha"] > 20
    assert "The regulation costs at least" in " ".join(run.verdict)
    assert "far from your objective of 55" in run.verdict[1]


def test_a_quick_search_puts_no_price_on_the_regulation():
    assert "regulation costs" not in " ".join(explored("default").verdict)


def test_the_verdict_opens_on_the_stronger_baseline_and_tells_how_often_the_balance_is_passed():
    run = xitek.explore(xitek.revise(prices={"nitrogen_eur_kg": 4, "wheat_eur_t": 140}), **SMALL)
    assert row(run).gain_vs_practice > row(run).gain_vs_fixed + 50
    assert "fixed plan" in run.verdict[0].split("practice")[0]
    over = (run.seasons.nitrogen_kg_ha > run.seasons.balance_kg_ha)[run.seasons.strategy == "rules"]
    assert row(run).over_balance_share == pytest.approx(over.mean())
    assert f"passes the balance in {100 * over.mean():.0f}\u00a0%" in " ".join(run.verdict)


def test_rules_that_lose_to_a_baseline_give_way_to_it(monkeypatch):
    def starved(process, q_function, fixed, *arguments, **options):
        return rules.set_decision(fixed, "densite", 100)

    monkeypatch.setattr("xitek.search.pipeline.extract_sheet", starved)
    run = xitek.explore(**SMALL | {"effort": 0.01})
    assert run.verdict[0].startswith("Learning found nothing clearly better than")
    assert 0 in (row(run).gain_vs_fixed, row(run).gain_vs_practice)
    assert row(run).gain_vs_fixed >= 0


@pytest.mark.parametrize("order", [1, -1])
def test_a_variety_is_not_chosen_for_the_nitrogen_that_its_need_allows(order):
    # The two are one crop, and the balance is so low that 0.6 kg more a quintal would pay.
    twins = [
        {"based_on": "Rubisko", "name": name, "n_need_kg_q": b, "n_need_quality_kg_q": b}
        for name, b in (("frugal", 2.8), ("greedy", 3.4))
    ]
    study = xitek.revise(field={"varieties": twins[::order], "yield_objective_q_ha": 65})
    narrowed, plan = choose_variety(xitek.WheatProcess(study.problem()), 1, 0.05)
    assert varieties_sown(fixed_rules(narrowed, plan.strategy)) == ["frugal"]
    assert with_rival_varieties(narrowed.problem) == narrowed.problem


@pytest.mark.slow
def test_limits_that_contradict_each_other_have_no_negative_cost():
    protein = {"quantity": "protein_pct", "at_least": 14, "share_of_years": 0.9}
    run = with_goal(limits=[protein, {"quantity": "nitrogen_kg_ha", "at_most": 60}])
    assert run.verdict[0].startswith("No rules were found")
    assert "costs −" not in " ".join(run.verdict)
    assert run.limit_costs_eur_ha[1] is None
