"""One list of rules for all the visits of a stage."""

import itertools

import pytest

import rules
from xitek.extraction import add_ranges, extract_sheet, polish_sheet, prune_sheet, rule_evidence
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import FixedPlan, learn
from xitek.process import Episodes, Stream

BY_STOCK = "IF day < 10/05 THEN water = 0\nIF stock < {} THEN water = 20\nELSE water = 0"


@pytest.fixture(scope="module")
def sheet_with(orchard):
    def sheet(watering, feeding="ALWAYS feed = 40 * leaf"):
        text = f"STAGE sowing\nALWAYS seed = 2\nSTAGE feeding\n{feeding}\n"
        text += f"STAGE watering\n{watering}" if watering else ""
        return rules.review_draft(rules.split_text(text, ""), orchard.vocabulary, "")

    return sheet


def test_extracted_rules_come_within_one_percent_of_the_optimum(orchard, calendar):
    fixed = rules.plan_sheet(orchard.vocabulary, calendar.decisions, calendar.calendars)
    q_function = learn("rollout", orchard, 1, episodes=50_000, start=calendar).q_function
    sheet = add_ranges(orchard, extract_sheet(orchard, q_function, fixed, 1, effort=0.5), 1, 0.25)
    printed = rules.parse_rules(rules.format_rules(sheet), orchard.vocabulary)
    assert printed == sheet
    assert orchard.value_of(RulePolicy(printed)) > 0.99 * orchard.optimum


def test_any_calendar_prints_as_rules_on_the_date_alone(orchard, calendar):
    for water in itertools.islice(itertools.product((0, 20, 40), repeat=6), 0, None, 29):
        plan = FixedPlan(orchard.stages, calendar.decisions, {"water": water})
        text = rules.format_rules(
            rules.plan_sheet(orchard.vocabulary, plan.decisions, plan.calendars)
        )
        sheet = rules.parse_rules(text, orchard.vocabulary)
        assert {name for rule in sheet.stages[1] for name in rule.variables} <= {"day"}
        assert orchard.value_of(RulePolicy(sheet)) == orchard.value_of(plan)


def test_polishing_mends_a_threshold_and_pruning_drops_an_idle_rule(orchard, sheet_with):
    good, rough = (sheet_with(BY_STOCK.format(stock)).sheet for stock in (40, 80))
    polished = polish_sheet(orchard, rough, 1)
    assert orchard.value_of(RulePolicy(polished)) >= orchard.value_of(RulePolicy(good))
    needed = "IF stock < 40 THEN water = 20\nELSE water = 0"
    idle = sheet_with(f"IF given >= 60 THEN water = 40\n{needed}").sheet
    assert prune_sheet(orchard, idle, 1).stages[1] == sheet_with(needed).sheet.stages[1]


def test_evidence_counts_due_visits_and_knows_the_best_calendar(orchard, calendar, sheet_with):
    """Only loam is watered in the last week. No constant amount is as good as the calendar."""
    seasons = Episodes(1, Stream.TEST, 0, 8192)
    late = sheet_with("IF day >= 05/06 THEN water = 0\nELSE water = 20").sheet
    assert rule_evidence(orchard, late, seasons).fires_share[1] == pytest.approx(0.5, abs=0.02)
    sheet = sheet_with("IF stock < 40 THEN water = 20\nELSE water = 0").sheet
    row = rule_evidence(orchard, sheet, seasons).iloc[1]
    by_calendar = sheet_with(row.weighed_against.replace(" / ", "\n")).sheet
    planned = rules.plan_sheet(orchard.vocabulary, {}, calendar.calendars)
    assert by_calendar.stages[1] == planned.stages[1]
    exact = orchard.value_of(RulePolicy(sheet)) - orchard.value_of(RulePolicy(by_calendar))
    assert row.gain_low_eur_ha < exact < row.gain_high_eur_ha


@pytest.mark.parametrize(
    ("watering", "feeding", "cause"),
    [
        ("ALWAYS water = 0", "ALWAYS feed = stock", "stock changes .* stage watering"),
        ("ALWAYS water = feed", "ALWAYS feed = 0", "feed is not yet known"),
        ("ALWAYS water = water", "ALWAYS feed = 0", "water changes"),
        ("ALWAYS water = leaf", "ALWAYS feed = 0", "leaf changes .* sowing or feeding"),
    ],
)
def test_what_changes_is_seen_only_by_its_own_stages(sheet_with, watering, feeding, cause):
    with pytest.raises(rules.RuleError, match=cause):
        sheet_with(watering, feeding).runnable_sheet()


def test_an_optional_stage_may_be_left_out_and_is_played_once_completed(orchard, sheet_with):
    review, practice = sheet_with(None), sheet_with("ALWAYS water = 20", "ALWAYS feed = 0").sheet
    assert review.is_clean
    assert [f.message for f in review.findings] == [
        "stage watering is left out: practice is followed there"
    ]
    assert rules.parse_rules(rules.format_rules(review.sheet), orchard.vocabulary) == review.sheet
    assert review.sheet.completed_by(practice) == sheet_with("ALWAYS water = 20").sheet
    with pytest.raises(rules.RuleError, match="watering has no rule"):
        orchard.value_of(RulePolicy(review.sheet))
