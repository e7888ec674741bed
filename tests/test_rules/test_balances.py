"""Doses that follow a budget, and passes that are not made."""

import numpy as np
import pytest

import rules
from rules import Kind, Printer, Severity, StageVocabulary, Variable, Vocabulary
from rules.fitting import Cases, GainCurve, grow_rules

COUNT = 3000
DOSES = np.array([0.0, *range(30, 101, 10)])
SOILS = ("limon", "craie", "sable", "argile", "boulbene")


def dose(name):
    return Variable(name, Kind.NUMBER, 0, 100, 10, resource="nitrogen", smallest=30)


VOCABULARY = Vocabulary(
    (
        StageVocabulary(
            "N1",
            (
                Variable("bilan", Kind.NUMBER, 40, 280, 10, budget="nitrogen"),
                Variable("sol", Kind.CHOICE, labels=SOILS),
                Variable("RU", Kind.NUMBER, 40, 220, 10, searched=False),
            ),
            (Variable("date_N1", Kind.DATE, 153, 195, dates="qt_N1"), dose("qt_N1")),
        ),
        StageVocabulary("N2", (Variable("INN", Kind.NUMBER, 0.4, 1.4, 0.05),), (dose("qt_N2"),)),
    ),
    hints={"N4": "add it to stages.nitrogen"},
)
RANDOM = np.random.default_rng(0)
KNOWN = {
    "bilan": 10.0 * RANDOM.integers(10, 19, COUNT),
    "sol": 1.0 * RANDOM.integers(5, size=COUNT),
    "RU": RANDOM.uniform(40, 220, COUNT),
    "date_N1": np.full(COUNT, 170.0),
    "qt_N1": RANDOM.choice([0.0, 40, 50], COUNT),
    "INN": RANDOM.uniform(0.6, 1.2, COUNT),
}
LEFT = KNOWN["bilan"] - KNOWN["qt_N1"]


def review(first="TOUJOURS qt_N1 = 0", second="TOUJOURS qt_N2 = 40"):
    draft = rules.split_text(f"ÉTAPE N1\n{first}\nÉTAPE N2\n{second}", "")
    return rules.review_draft(draft, VOCABULARY, "")


def fitted(best_dose):
    response = GainCurve(DOSES, -0.02 * (DOSES - best_dose[:, None]) ** 2)
    cases = Cases(VOCABULARY, 1, KNOWN, {"qt_N2": response}, 0.3 * COUNT, free_formulas=False)
    grown = grow_rules(cases, 5)[-1]
    return [Printer(VOCABULARY).rule(rule, rank) for rank, rule in enumerate(grown)]


def test_a_balance_is_found_with_its_allowance_and_what_it_holds_back():
    wanted = np.where(KNOWN["INN"] < 0.8, np.minimum(LEFT + 10, 100), np.minimum(LEFT - 60, 70))
    assert fitted(wanted * (wanted >= 30)) == [
        "SI INN < 0,8 ALORS qt_N2 = bilan + 10 - qt_N1 (0 sous 25 ; max 100)",
        "SINON qt_N2 = bilan - qt_N1 - 60 (0 sous 25 ; max 70)",
    ]


def test_without_free_formulas_a_slope_becomes_steps():
    found = fitted(65 - 110 * (KNOWN["INN"] - 0.9))
    assert len(found) > 2
    assert all(rule.rpartition("= ")[2].isdigit() for rule in found)


def test_one_condition_lists_the_labels_that_go_together():
    found = fitted(np.where(np.isin(KNOWN["sol"], (1, 2)), 40, 90))
    assert found == ["SI sol dans [craie ; sable] ALORS qt_N2 = 40", "SINON qt_N2 = 90"]


def test_an_observation_that_is_not_searched_is_never_proposed_but_may_be_written():
    assert fitted(np.where(KNOWN["RU"] < 130, 40, 80)) == ["TOUJOURS qt_N2 = 60"]
    assert review(second="SI RU < 130 ALORS qt_N2 = 40\nSINON qt_N2 = 80").is_clean


def test_a_user_may_give_less_than_a_search_would():
    sheet = review(second="TOUJOURS qt_N2 = 20").sheet
    assert rules.decide(sheet, 1, {}, 1)["qt_N2"] == 20


def test_a_pass_that_is_not_made_needs_no_date_and_shows_none():
    dated = review("TOUJOURS date_N1 = 20/02 ET qt_N1 = 0").sheet
    assert "date_N1 = 20/02" in rules.format_rules(dated)
    assert rules.without_idle_dates(dated) == review().sheet
    assert "TOUJOURS qt_N1 = 0\n" in rules.format_rules(review().sheet)
    with pytest.raises(rules.RuleError, match="does not decide date_N1"):
        review("TOUJOURS qt_N1 = 40").runnable_sheet()


def test_a_date_that_a_later_rule_reads_is_kept_or_else_named():
    later = "SI date_N1 < 10/02 ALORS qt_N2 = 80\nSINON qt_N2 = 40"
    dated = review("TOUJOURS date_N1 = 20/02 ET qt_N1 = 0", later).sheet
    assert rules.without_idle_dates(dated) == dated
    (finding,) = review(second=later).findings
    assert finding.message == "where qt_N1 = 0, this rule finds date_N1 = 01/02"


@pytest.mark.parametrize(
    ("interval", "severity"), [("100 ; 120", Severity.NOTE), ("110 ; 130", Severity.WARNING)]
)
def test_an_interval_that_is_partly_allowed_is_only_noted(interval, severity):
    (finding,) = review(second=f"TOUJOURS qt_N2 dans [{interval}]").findings
    assert finding.severity is severity


def test_a_stage_that_is_off_says_how_to_turn_it_on():
    with pytest.raises(rules.RuleError, match="this study has no N4: add it to stages"):
        review(second="TOUJOURS qt_N2 = 40\nÉTAPE n4\nTOUJOURS qt_N4 = 40").runnable_sheet()
