from dataclasses import dataclass, field

import numpy as np
import pytest

from xitek.extraction.evaluator import SheetEvaluator
from xitek.extraction.rule_policy import RulePolicy
from xitek.process import Episodes, Stream, Transition, begin, reading, rollout

SEASONS = Episodes(1, Stream.VALIDATION, 0, 512)
EARLY = "ALWAYS first = 50"


@dataclass
class Metered:
    """Counts the last stage's simulations, and charges 3 for reading the drought."""

    garden: object
    played: list = field(default_factory=list)

    def __getattr__(self, name):
        return getattr(self.garden, name)

    def step(self, stage, state, decisions):
        self.played.extend([stage] * stage)
        step = self.garden.step(stage, state, decisions)
        return Transition(
            step.state, step.reward - 3 * (reading("drought") in decisions), step.applied
        )


def late(threshold, dose=60):
    return (
        f"IF drought >= {threshold} THEN second = 0 AND product = best\n"
        f"ELSE second = {dose} AND product = best"
    )


def gains_one_by_one(process, held, rivals):
    def returns(sheet):
        return rollout(process, RulePolicy(sheet), begin(process, SEASONS)).earned

    return [returns(rival) - returns(held) for rival in rivals]


def test_rivals_that_give_a_season_one_of_two_doses_take_one_simulation(garden, garden_sheet):
    process, held = Metered(garden()), garden_sheet(EARLY, late(0.5))
    rivals = [garden_sheet(EARLY, late(tenths / 10)) for tenths in range(1, 10)]
    evaluator = SheetEvaluator(process, SEASONS, held)
    gains = evaluator.gains_of(rivals)
    assert len(process.played) == 2  # the held sheet's own, and the other dose in every season
    evaluator.adopt(rivals[0])
    evaluator.gains_of(rivals)
    assert len(process.played) == 3  # only the newly held sheet
    np.testing.assert_array_equal(gains, gains_one_by_one(process, held, rivals))


@pytest.mark.parametrize("seed", range(3))
def test_shared_simulations_give_the_gains_of_separate_ones(garden, garden_sheet, seed):
    rng, process = np.random.default_rng(seed), Metered(garden(coupling=0.01))

    def drawn():
        dose = 10 * rng.integers(4, 8)
        blind = f"ALWAYS second = {dose} AND product = fair"
        return blind if rng.random() < 0.3 else late(rng.integers(1, 10) / 10, dose)

    early = EARLY
    evaluator = SheetEvaluator(process, SEASONS, garden_sheet(early, drawn()))
    for _ in range(8):
        for rivals in (
            [garden_sheet(early, drawn()) for _ in range(4)],
            [evaluator.sheet.with_stage(0, garden_sheet("ALWAYS first = 30").stages[0])],
        ):
            expected = gains_one_by_one(process, evaluator.sheet, rivals)
            np.testing.assert_array_equal(evaluator.gains_of(rivals), expected)
        early = rng.choice([early, f"ALWAYS first = {10 * rng.integers(4, 8)}"])
        evaluator.adopt(garden_sheet(early, drawn()))
