import numpy as np
import pytest

from xitek.learning import FixedPlan, LearningError, best_fixed_plan, episode_luck
from xitek.process import Categorical, Continuous, Stage, Transition


def dose(name, resource="nitrogen"):
    return Continuous(name, 0, 100, 10, resource)


class TwoDoses:
    """Two doses that replace each other. A pass costs 10, and the first is a little less useful.

    Wanting 100 in all, the best plan is one late pass. From 50 + 50, no change of a single
    dose helps: the plan has to move the whole of the first to the second.
    """

    stages = (
        Stage("early", (), (Categorical("seed", ("a", "b", "c")), dose("first"))),
        Stage("late", (), (dose("second"),)),
    )

    def start(self, episodes):
        return {"luck": episode_luck(episodes, 1)[0] - 0.5}

    def observe(self, stage, state):
        return {}

    def step(self, stage, state, decisions):
        state = {**state, **decisions}
        if stage == 0:
            reward = 3.0 * (state["seed"] == 2) - 10 * (state["first"] > 0) + 0.05 * state["first"]
        else:
            shortfall = 100 + 20 * state["luck"] - state["first"] - state["second"]
            reward = 1000 * state["luck"] - 10 * (state["second"] > 0) - shortfall**2 / 10
            reward += 0.06 * state["second"]
        return Transition(state, reward, decisions)


def test_drops_a_pass_by_moving_its_dose():
    plan = best_fixed_plan(TwoDoses(), seed=0)
    assert plan.decisions == {"seed": 2, "first": 0, "second": 100}


def test_leaves_a_poor_start():
    start = FixedPlan(TwoDoses.stages, {"seed": 0, "first": 100, "second": 0})
    plan = best_fixed_plan(TwoDoses(), seed=0, effort=0.3, start=start)
    assert plan.decisions == {"seed": 2, "first": 0, "second": 100}


def test_no_amount_is_moved_to_another_resource():
    """The move that wins above is out of reach once the second amount is water."""

    class Unrelated(TwoDoses):
        stages = (TwoDoses.stages[0], Stage("late", (), (dose("second", "water"),)))

    start = FixedPlan(Unrelated.stages, {"seed": 2, "first": 100, "second": 0})
    assert best_fixed_plan(Unrelated(), 0, effort=0.3, start=start) == start


@pytest.mark.parametrize("effort", [0, -1, np.nan, 1e9])
def test_refuses_an_impossible_effort(effort):
    with pytest.raises(LearningError, match="effort"):
        best_fixed_plan(TwoDoses(), seed=0, effort=effort)


def test_drops_a_pass_that_only_pays_once_a_date_has_moved():
    class Dated(TwoDoses):
        """The lone dose must come early. No transfer or small change finds that."""

        stages = (
            TwoDoses.stages[0],
            Stage("late", (), (Continuous("day", 1, 10), dose("second"))),
        )

        def step(self, stage, state, decisions):
            moved = super().step(stage, state, decisions)
            if stage == 0:
                return moved
            best_day = np.where(state["first"] > 0, 8, 1)
            off = (decisions["day"] - best_day) ** 2 + 100 * (decisions["second"] == 0)
            return Transition(moved.state, moved.reward - off, decisions)

    plan = best_fixed_plan(Dated(), seed=0)
    assert plan.decisions == {"seed": 2, "first": 0, "day": 1, "second": 100}
