import itertools
from dataclasses import replace

import numpy as np
import pytest

import rules
from xitek.extraction import (
    adaptation_steps,
    add_ranges,
    extract_sheet,
    found_again,
    polish_sheet,
    prune_sheet,
    rule_evidence,
)
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import best_fixed_plan, evaluate_policy_into_q, learn
from xitek.process import Episodes, Stream, begin, reading, rollout
from xitek.runtime.progress import Silent
from xitek.scoring.playing import play_one
from xitek.search.pipeline import extract_for_goal
from xitek.study import load_study
from xitek.threads import simulating_on
from xitek.wheat import WheatProcess

TEST = Episodes(1, Stream.TEST, 0, 8192)


def returns(process, sheet, episodes=TEST):
    return rollout(process, RulePolicy(sheet), begin(process, episodes)).earned


@pytest.fixture(scope="module")
def extract(garden, garden_sheet):
    learned = learn("rollout", garden(), 1, episodes=30_000)
    middle = garden_sheet("ALWAYS first = 50", "ALWAYS second = 50 AND product = best")

    def run(q_function=learned.q_function, start=middle, **options):
        return extract_sheet(garden(), q_function, start, 1, **options)

    return run


def test_the_exact_answer_is_found_with_no_idle_rule(extract, garden_sheet):
    shares = []
    assert extract(report=shares.append) == garden_sheet()
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_policy_without_a_q_function_is_enough(extract, garden, garden_sheet):
    q_function = evaluate_policy_into_q(garden(), best_fixed_plan(garden(), 1), 1, 100_000)
    assert extract(q_function, effort=0.5) == garden_sheet()


def test_max_rules_binds_even_from_a_longer_start(extract, garden_sheet):
    assert [
        len(stage) for stage in extract(max_rules=1, effort=0.1, start=garden_sheet()).stages
    ] == [1, 1]


def test_polishing_moves_far_and_adds_no_rule(garden, garden_sheet):
    late = "IF drought >= 0.4 THEN second = 50 AND product = poor\n"
    late += "ELSE second = 100 AND product = poor"
    rough = garden_sheet("ALWAYS first = 100 - 0.2 * soil [-10 ; +10]", late)
    assert polish_sheet(garden(), rough, 1) == garden_sheet()


def test_polishing_trades_one_dose_for_another(garden, garden_sheet):
    """The total matters so much more than the split that neither dose can move alone."""
    process = garden(sharpness=0.005, coupling=1.0)
    late = (
        "IF drought >= 0.7 THEN second = 20 AND product = best\nELSE second = 80 AND product = best"
    )
    skewed = garden_sheet("ALWAYS first = 80 - soil", late)
    assert polish_sheet(process, skewed, 1).stages[1] == garden_sheet().stages[1]


def test_pruning_drops_what_does_not_pay_and_nothing_else(garden, garden_sheet):
    early = "ALWAYS first = 100 - soil (min 0 ; max 100)"
    late = (
        "IF drought >= 0.7 AND gossip > 0.1 THEN second = 0 AND product = best\n"
        "IF gossip > 0.5 THEN second = 60 AND product = fair\n"
        "ELSE second = 55 + 10 * gossip AND product = best"
    )
    assert prune_sheet(garden(), garden_sheet(early, late), 1) == garden_sheet()


def test_bounds_are_printed_only_where_a_formula_comes_near_them(garden, garden_sheet):
    gentle = garden_sheet("ALWAYS first = 70 - 0.4 * soil (min 0 ; max 100)")
    assert prune_sheet(garden(), gentle, 1) == garden_sheet("ALWAYS first = 70 - 0.4 * soil")


def corners(sheet):
    places = [
        (stage, rank, action)
        for stage, held in enumerate(sheet.stages)
        for rank, rule in enumerate(held)
        for action in rule.actions
        if action.nearly_as_good
    ]
    for ends in itertools.product(*(action.nearly_as_good for _, _, action in places)):
        corner = sheet
        for (stage, rank, action), end in zip(places, ends, strict=True):
            rule = corner.stages[stage][rank].with_action(replace(action, constant=end))
            corner = corner.with_rule(stage, rank, rule)
        yield corner


@pytest.mark.parametrize(("sharpness", "coupling"), [(0.004, 0), (0.001, 0.006)])
def test_no_corner_of_the_ranges_loses_over_5_euros(garden, garden_sheet, sharpness, coupling):
    process = garden(sharpness, coupling)
    sheet = add_ranges(process, garden_sheet(), 1)
    assert rules.without_ranges(sheet) == garden_sheet()
    worst = max((returns(process, sheet) - returns(process, c)).mean() for c in corners(sheet))
    assert 1.5 < worst <= 5
    assert sheet.stages[1][1].action("product").nearly_as_good == (1, 2)


def test_evidence_matches_the_arithmetic(garden, garden_sheet):
    """Without its rule on drought, the best second dose is 40: nearest to 0.7 × 60."""
    evidence = rule_evidence(garden(), garden_sheet(), replace(TEST, count=8000), "en")
    formula, drought, otherwise = (evidence.iloc[rank] for rank in range(3))
    assert drought.weighed_against == "ALWAYS second = 40 AND product = best"
    assert drought.fires_share == pytest.approx(0.3, abs=0.015)
    assert drought.gain_when_fired_eur_ha == pytest.approx(0.02 * 40**2, abs=1)
    assert drought.gain_low_eur_ha < 0.02 * (0.3 * 40**2 + 0.7 * 20**2) < drought.gain_high_eur_ha
    assert drought.gain_high_eur_ha - drought.gain_low_eur_ha < 1
    # A uniform error over 100 kg, less one over a step of 10.
    assert formula.weighed_against == "ALWAYS first = 50"
    assert formula.gain_eur_ha == pytest.approx(0.02 * (100**2 - 10**2) / 12, abs=0.6)
    assert np.isnan(otherwise.gain_eur_ha)
    assert evidence.at_edge.tolist() == ["", "second min", ""]


def test_striking_a_rule_out_and_setting_its_constant_gives_the_printed_gain(garden, garden_sheet):
    early = ["IF soil < 20 THEN first = 90", "ELSE first = 95 - soil"]
    late = [
        "IF drought >= 0.8 AND gossip < 0.5 THEN second = 0 AND product = fair",
        "IF drought >= 0.7 THEN second = 10 AND product = best",
        "ELSE second = 60 AND product = best",
    ]
    texts = {"early": early, "late": late}
    sheet = garden_sheet(**{stage: "\n".join(lines) for stage, lines in texts.items()})
    seasons = replace(TEST, count=1024)
    rows = rule_evidence(garden(), sheet, seasons, "en").dropna(subset="gain_eur_ha")
    assert len(rows) == 4
    for row in rows.itertuples():
        lines = texts[row.stage].copy()
        if row.rule < len(lines):
            del lines[row.rule - 1]
        lines[row.rule - 1] = row.weighed_against
        edited = {stage: "\n".join(own) for stage, own in (texts | {row.stage: lines}).items()}
        loss = returns(garden(), sheet, seasons) - returns(
            garden(), garden_sheet(**edited), seasons
        )
        assert row.gain_eur_ha == pytest.approx(loss.mean())


def test_constants_are_chosen_on_validation_seasons(garden, garden_sheet):
    class Shifting(garden):
        def start(self, episodes):
            state = super().start(episodes)
            return state | {"soil": state["soil"] * (0.4 if episodes.stream is Stream.TEST else 1)}

    assert rule_evidence(Shifting(), garden_sheet(), TEST).weighed_against[0].endswith("first = 50")


def test_a_formula_that_a_constant_equals_is_credited_nothing(garden, garden_sheet):
    """Like a sowing date that waits for the field: its mean is a poor constant, not its lowest."""

    class Waiting(garden):
        def step(self, stage, state, decisions):
            if stage == 0:
                decisions = {"first": np.maximum(decisions["first"], 100 - state["soil"])}
            return super().step(stage, state, decisions)

    sheet = garden_sheet("ALWAYS first = 95 - soil")
    assert rule_evidence(Waiting(), sheet, TEST).gain_eur_ha[0] == pytest.approx(0, abs=0.05)


def test_each_stage_is_credited_what_it_gains_over_the_best_constants(garden, garden_sheet):
    plan = best_fixed_plan(garden(), 1, effort=0.25)
    steps = adaptation_steps(garden(), garden_sheet(), plan, 1)
    assert steps == {"late": garden_sheet("ALWAYS first = 50"), "early": garden_sheet()}


def test_a_rule_is_found_again_by_what_it_decides(garden, garden_sheet):
    reworded = (
        "IF drought < 0.7 THEN second = 70 AND product = best\nELSE second = 0 AND product = best"
    )
    others = [
        garden_sheet(late=reworded),
        garden_sheet("ALWAYS first = 50", "ALWAYS second = 0 AND product = best"),
    ]
    assert found_again(garden(), garden_sheet(), others, TEST) == [1, 1, 1]


def test_wheat_rules_beat_the_fixed_plan_and_print_as_they_run():
    process = WheatProcess(load_study("1998").problem())
    plan = best_fixed_plan(process, 1, effort=0.1)
    fixed = rules.plan_sheet(process.vocabulary, plan.decisions)
    q_function = evaluate_policy_into_q(process, plan, 1, 25_000)
    sheet = add_ranges(process, extract_sheet(process, q_function, fixed, 1, effort=0.1), 1, 0.1)
    seasons = replace(TEST, count=2048)
    assert (returns(process, sheet, seasons) - returns(process, fixed, seasons)).mean() > 0
    assert rules.parse_rules(rules.format_rules(sheet), process.vocabulary) == sheet


def test_threads_change_nothing(garden, garden_sheet):
    def searched():
        plan = best_fixed_plan(garden(), 1, effort=0.25)
        sheet = prune_sheet(garden(0.004), garden_sheet(), 1, effort=0.25)
        return plan, add_ranges(garden(0.004), sheet, 1, effort=0.5)

    with simulating_on(3):
        side_by_side = searched()
    assert side_by_side == searched()


@pytest.mark.parametrize(("price", "is_read"), [(10, True), (20, False)])
def test_an_observation_is_dropped_when_it_costs_more_than_it_earns(
    garden, garden_sheet, price, is_read
):
    """Without the rule on drought, three seasons in ten lose 0.02 × 50², which is 15 on average."""

    class Paying(garden):
        def step(self, stage, state, decisions):
            moved = super().step(stage, state, decisions)
            paid = price * decisions.get(reading("drought"), 0)
            return replace(moved, reward=moved.reward - paid)

    late = (
        "IF drought >= 0.7 THEN second = 0 AND product = best\nELSE second = 50 AND product = best"
    )
    pruned = prune_sheet(Paying(), garden_sheet(late=late), 1)
    assert (len(pruned.stages[1]) == 2) == is_read


@pytest.mark.parametrize(("allowance", "rule_count"), [(0, 2), (1, 1)])
def test_a_small_sure_gain_is_given_up_only_within_the_allowance(
    garden, garden_sheet, allowance, rule_count
):
    """Without the rule on drought, three seasons in ten lose 0.0002 × 60²: 0.2 on average."""

    class Calm(garden):
        def start(self, episodes):
            return super().start(episodes) | {"luck": np.zeros(episodes.count)}

    pruned = prune_sheet(Calm(0.0002), garden_sheet("ALWAYS first = 50"), 1, 1.0, allowance)
    assert len(pruned.stages[1]) == rule_count


def test_an_exception_is_folded_into_the_rule_below_it(garden, garden_sheet):
    late = (
        "IF gossip >= 0 AND drought < 0.7 THEN second = 60 AND product = best\n"
        "IF gossip >= 0 THEN second = 0 AND product = best\n"
        "ELSE second = 60 AND product = best"
    )
    sheet = garden_sheet(late=late)
    folded = late.split("\n", 1)[1].replace("gossip >= 0", "gossip >= 0 AND drought >= 0.7")
    assert garden_sheet(late=folded).stages[1] in rules.shorter(
        sheet.stages[1], sheet.vocabulary, {}
    )


def test_the_sheet_states_the_cap_that_the_law_would_cut_it_to():
    """Under the default law, a fixed plan may ask for the most and count on being cut."""
    study = load_study()
    process, search = WheatProcess(study.problem()), study.search.model_copy(update={"effort": 0.1})
    decisions = best_fixed_plan(process, 1, effort=0.1).decisions | {"qt_N2": 100, "qt_N3": 100}
    fixed = rules.plan_sheet(process.vocabulary, decisions)
    q_function = evaluate_policy_into_q(process, RulePolicy(fixed), 1, 25_000)
    policy = extract_for_goal(process, q_function, fixed, search, 1, Silent()).strategy
    seasons = replace(TEST, count=1024)
    assert play_one(process, RulePolicy(fixed), seasons).changed["qt_N3"].mean() > 0.5
    assert max(by.mean() for by in play_one(process, policy, seasons).changed.values()) < 0.15
    doses = [
        a for held in policy.sheet.stages for r in held for a in r.actions if "qt" in a.decision
    ]
    assert all(not dose.terms or rules.is_balance(dose, process.vocabulary) for dose in doses)


def doubtful(garden, gain_of_fair):
    """A garden of twenty variants, in which the product "fair" gains so much if gossip is high."""

    class Doubtful(garden):
        def variants(self, episodes):
            return (episodes.first + np.arange(episodes.count)) % 20

        def start(self, episodes):
            return super().start(episodes) | {"gain": gain_of_fair(self.variants(episodes))}

        def step(self, stage, state, decisions):
            done = super().step(stage, state, decisions)
            is_fair = decisions.get("product") == 2
            extra = is_fair * np.where(state["gossip"] > 0.5, state["gain"], -10)
            return replace(done, reward=done.reward + extra)

    return Doubtful()


@pytest.mark.parametrize(("paying", "is_kept"), [(9, False), (14, True)])
def test_a_rule_stays_only_if_it_pays_in_most_variants(garden, garden_sheet, paying, is_kept):
    process = doubtful(garden, lambda variant: np.where(variant < paying, 60.0, -1.0))
    late = (
        "IF drought >= 0.7 THEN second = 0 AND product = best\n"
        "IF gossip > 0.5 THEN second = 60 AND product = fair\n"
        "ELSE second = 60 AND product = best"
    )
    pruned = prune_sheet(process, garden_sheet("ALWAYS first = 50", late), 1)
    assert any(rule.action("product").constant == 2 for rule in pruned.stages[1]) == is_kept


@pytest.mark.parametrize(("paying", "is_listed"), [(0, False), (5, True)])
def test_brackets_cover_what_the_variants_cannot_tell_apart(
    garden, garden_sheet, paying, is_listed
):
    process = doubtful(garden, lambda variant: np.where(variant < paying, 30.0, -40.0))
    sheet = add_ranges(process, garden_sheet(), 1)
    assert (2 in sheet.stages[1][-1].action("product").nearly_as_good) == is_listed
