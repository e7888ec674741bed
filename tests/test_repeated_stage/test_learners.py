"""A repeated stage against the exact solver."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from xitek.environment import ProcessEnv
from xitek.learning import (
    LEARNERS,
    FixedPlan,
    LearningError,
    check_process,
    check_stages,
    learn,
    load_q_function,
    q_function_bytes,
)
from xitek.learning.branching import StagewisePolicy
from xitek.process import DUE, Episodes, Stream, begin, rollout


def test_no_calendar_beats_the_fixed_plan(orchard, calendar):
    within_quota = (w for w in itertools.product((0, 20, 40), repeat=6) if sum(w) <= 60)
    rivals = [FixedPlan(orchard.stages, calendar.decisions, {"water": w}) for w in within_quota]
    assert calendar == max(rivals, key=orchard.value_of)
    assert orchard.value_of(calendar) < 0.9 * orchard.optimum


@pytest.mark.parametrize("name", ["q", "r", "rh", "rollout", "table"])
def test_comes_within_one_percent_of_the_optimum(orchard, calendar, name):
    learned = learn(name, orchard, 1, episodes=100_000, start=calendar)
    assert orchard.value_of(learned.policy) > 0.99 * orchard.optimum


@pytest.mark.parametrize(
    "name",
    [
        "rule-search",
        "reinforce",
        "cma",
        "q-published",
        pytest.param("neural", marks=pytest.mark.slow),
    ],
)
def test_the_other_learners_improve_on_the_calendar_at_the_repeated_stage(orchard, calendar, name):
    learned = learn(name, orchard, 1, episodes=200_000, start=calendar).policy
    watering = StagewisePolicy([learned if stage.clock else calendar for stage in orchard.stages])
    assert orchard.value_of(watering) > orchard.value_of(calendar) + 0.5


@pytest.mark.parametrize("name", ["q", "r", "rollout"])
def test_one_value_function_serves_every_visit_and_is_stored_once(
    orchard, calendar, name, tmp_path
):
    q_function = learn(name, orchard, 1, episodes=3000, start=calendar).q_function
    (tmp_path / "q.npz").write_bytes(q_function_bytes(q_function))
    with np.load(tmp_path / "q.npz") as arrays:
        assert len(arrays) == 3 + 1
    loaded = load_q_function(tmp_path / "q.npz", orchard.stages)
    known = rollout(orchard, calendar, begin(orchard, Episodes(1, Stream.TEST, 0, 9)), 2).known
    assert np.array_equal(loaded.values(7, known, 9), q_function.values(1, known, 9))
    axes = [{axis.name for axis in loaded.by_stage[stage].layout.axes} for stage in (7, 4)]
    assert axes == [{"soil", "seed", "day", "stock", "given"}, {"soil", "seed", "leaf"}]


@pytest.mark.parametrize("name", LEARNERS)
def test_what_is_observed_at_a_visit_that_is_not_due_teaches_nothing(orchard, calendar, name):
    class Garbled(type(orchard)):
        def __init__(self):
            vars(self).update(vars(orchard))

        def observe(self, stage, state):
            seen = super().observe(stage, state)
            return seen | {"stock": seen["stock"] * seen[DUE]} if DUE in seen else seen

    quick = {"epochs": 2, "sweeps": 1} if name == "neural" else {}
    plain, garbled = (
        learn(name, p, 1, 2000, calendar, settings=quick).policy for p in (orchard, Garbled())
    )
    assert orchard.value_of(garbled) == pytest.approx(orchard.value_of(plain))


def test_a_decision_must_be_ignored_where_the_visit_is_not_due(orchard):
    class Charging(type(orchard)):
        def step(self, stage, state, decisions):
            moved = super().step(stage, state, decisions)
            return replace(moved, reward=moved.reward - decisions.get("water", 0))

    check_process(orchard)
    with pytest.raises(LearningError, match=r"'watering'.*not due"):
        check_process(Charging())


def test_a_repeated_stage_needs_its_clock(orchard):
    with pytest.raises(LearningError, match=r"'watering' is repeated.*`clock`"):
        check_stages([replace(stage, clock=None) for stage in orchard.stages])


def test_the_environment_has_one_flag_and_one_action_for_all_visits(orchard):
    environment = ProcessEnv(orchard)
    assert environment.action_space.shape == (3,)
    observation, known = environment.reset(seed=1)
    is_loam, flags = known["soil"], []
    for _ in orchard.stages:
        flags.append(observation[1])
        observation, _, ended, _, known = environment.step(np.ones(3))
    assert flags == [0, 1 - is_loam, 1, 1, 0, 1, 1, is_loam]
    assert (ended, known["given"]) == (True, 60)
