import numpy as np
import pytest

from rules import Printer
from rules.fitting import Cases, GainCurve, grow_rules, tune_rules

COUNT = 4000
DOSES = np.arange(0.0, 101, 10)


@pytest.fixture(scope="module")
def known(vocabulary):
    random = np.random.default_rng(0)
    return {v.name: random.uniform(v.low, v.high, COUNT) for v in vocabulary.known_at(3)}


@pytest.fixture
def cases_of(vocabulary, known):
    return lambda gains: Cases(
        vocabulary, 3, known, {"qt_N3": GainCurve(DOSES, gains)}, 0.15 * COUNT
    )


def peak_at(best_dose, sharpness=0.02):
    return -sharpness * (DOSES - best_dose[:, None]) ** 2


def texts(vocabulary, rules):
    return [Printer(vocabulary).rule(rule, rank) for rank, rule in enumerate(rules)]


def test_a_step_becomes_one_rule_with_the_exception_first(vocabulary, known, cases_of):
    rules = grow_rules(cases_of(peak_at(np.where(known["J_1cm"] >= 236, 0, 60))), 5)[-1]
    assert texts(vocabulary, rules) == ["SI J_1cm >= 25/04 ALORS qt_N3 = 0", "SINON qt_N3 = 60"]


def test_a_slope_becomes_one_formula(vocabulary, known, cases_of):
    rules = grow_rules(cases_of(peak_at(50 - 150 * (known["INN"] - 0.9))), 5)[-1]
    assert texts(vocabulary, rules) == ["TOUJOURS qt_N3 = 50 - 150 * (INN - 0,9) (min 0 ; max 100)"]


def test_a_formula_skips_the_doses_that_do_not_pay_for_their_pass(vocabulary, known, cases_of):
    """A need of d costs 0.02 d² if it is left unmet, which is the 25 of a pass at d = 35."""
    need = 40 - 100 * (known["INN"] - 0.9) - 0.5 * (known["N_sol"] - 80)
    rules = grow_rules(cases_of(peak_at(need) - 25 * (DOSES > 0)), 5)[-1]
    assert texts(vocabulary, rules) == [
        "TOUJOURS qt_N3 = 80 - 100 * (INN - 0,9) - 0,5 * N_sol (0 sous 35 ; max 100)"
    ]


def test_rules_go_where_a_mistake_is_dear_not_where_the_best_decision_varies(
    vocabulary, known, cases_of
):
    is_dry = known["reserve_eau"] < 20
    indifferent = peak_at(np.where(known["INN"] < 0.9, 80, 20), sharpness=1e-5)
    gains = np.where(is_dry[:, None], peak_at(np.zeros(COUNT)), indifferent + 2.0 * (DOSES == 50))
    rules = grow_rules(cases_of(gains), 5)[-1]
    assert texts(vocabulary, rules) == ["SI reserve_eau < 20 ALORS qt_N3 = 0", "SINON qt_N3 = 50"]


@pytest.mark.parametrize("max_rules", [1, 3, 8])
def test_rule_and_condition_limits_hold(known, cases_of, max_rules):
    cuts = {"INN": 0.7, "N_sol": 50, "BA_1cm": 90, "reliquat": 40, "reserve_eau": 60}
    inside = np.all([known[name] > cut for name, cut in cuts.items()], axis=0)
    gains = np.where(inside[:, None], 900.0, -200.0) * (DOSES == 100) - DOSES
    rules = grow_rules(cases_of(gains), max_rules)[-1]
    assert min(max_rules, 2) <= len(rules) <= max_rules
    assert max(len(rule.conditions) for rule in rules) <= 3


def test_tuning_moves_the_numbers_and_keeps_the_shape(vocabulary, known, cases_of, sheet_with):
    rough = sheet_with(N3="SI INN < 1 ALORS qt_N3 = 50\nSINON qt_N3 = 40").stages[3]
    rules = tune_rules(cases_of(peak_at(np.where(known["INN"] < 0.8, 70, 20))), rough)
    assert texts(vocabulary, rules) == ["SI INN < 0,8 ALORS qt_N3 = 70", "SINON qt_N3 = 20"]
