import numpy as np
import pytest

import rules
from rules import Kind, Variable
from rules.fitting import Cases, GainCurve, grow_rules
from rules.monotony import shape_of

OBSERVED = (
    Variable("bilan", Kind.NUMBER, 40, 280, 10, budget="N", calls_for_more=1),
    Variable("INN", Kind.NUMBER, 0.4, 1.4, 0.05, calls_for_more=-1),
    Variable("eau", Kind.NUMBER, 0, 200, 10),
)
DOSE = Variable("dose", Kind.NUMBER, 0, 100, 10, resource="N")
WORDS = rules.Vocabulary((rules.StageVocabulary("N", OBSERVED, (DOSE,)),))


@pytest.mark.parametrize(
    ("text", "is_monotone", "cliff_steps"),
    [
        ("TOUJOURS dose = 40", True, 0),
        ("TOUJOURS dose = bilan - 100 (min 0 ; max 100)", True, 0),
        ("SI INN >= 1 ALORS dose = 0\nSINON dose = 50", True, 0),
        ("SI INN >= 1 ALORS dose = 50\nSINON dose = 40", False, 0),
        ("SI eau < 70 ALORS dose = 0\nSINON dose = 80", True, 3),
        ("SI bilan <= 100 ALORS dose = bilan\nSINON dose = bilan - 40", False, 0),
        # Under a large balance, the hungrier crop would get 60 and the other 80.
        ("SI INN >= 0,9 ALORS dose = bilan - 100 (min 20 ; max 80)\nSINON dose = 60", False, 0),
        ("SI INN >= 0,9 ALORS dose = bilan - 100 (min 20 ; max 60)\nSINON dose = 60", True, 0),
        ("SI INN < 0,8 ET eau < 50 ALORS dose = 30\nSINON dose = 40", False, 0),
    ],
)
def test_the_shape_of_a_stage(text, is_monotone, cliff_steps):
    (held,) = rules.parse_rules(f"ÉTAPE N\n{text}", WORDS).stages
    assert shape_of(held, WORDS, 0) == (is_monotone, cliff_steps)


def grown(best_dose, cliff_price=0):
    """The doses of rules that were fitted where each kg from the best dose costs 1."""
    draw = np.random.default_rng(0)
    known = {v.name: draw.choice(np.arange(v.low, v.high, v.step), 2000) for v in OBSERVED}
    levels = np.arange(0.0, 101, 10)
    gains = -np.abs(levels - best_dose(known)[:, None])
    cases = Cases(WORDS, 0, known, {"dose": GainCurve(levels, gains)}, 100, False, cliff_price)
    sheet = rules.RuleSheet(WORDS, (grow_rules(cases, 4)[-1],))
    return known, rules.decide(sheet, 0, known, 2000)["dose"]


def test_no_rule_is_grown_that_gives_a_well_fed_crop_more():
    _, doses = grown(lambda known: np.where(known["INN"] >= 1, 60, 30))
    assert np.ptp(doses) == 0
    known, doses = grown(lambda known: np.where(known["INN"] >= 1, 30, 60))
    assert np.corrcoef(doses, known["INN"])[0, 1] < -0.8


@pytest.mark.parametrize(("cliff_price", "jump"), [(1000, 80), (20_000, 50)])
def test_a_cliff_stays_only_if_it_earns_its_price(cliff_price, jump):
    # About 700 cases are dry, so each step taken off the cliff loses 7,000.
    known, doses = grown(lambda known: np.where(known["eau"] < 70, 0, 80), cliff_price)
    by_water = [doses[known["eau"] == mm].mean() for mm in np.unique(known["eau"])]
    assert np.diff(by_water).max() == jump
