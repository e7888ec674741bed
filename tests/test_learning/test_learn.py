import pickle
import sys

import numpy as np
import pytest

from xitek.learning import (
    LEARNERS,
    Diverged,
    FixedPlan,
    LearningError,
    best_fixed_plan,
    check_settings,
    learn,
)
from xitek.learning.layout import MAX_CELLS, Axis, Layout, joint_groups
from xitek.learning.learners import learn_together, sharing_groups
from xitek.process import (
    Categorical,
    Continuous,
    Episodes,
    Stage,
    Stream,
    Transition,
    begin,
    rollout,
)

BEST_FIXED = {"stock": 20, "brand": 1, "extra": 30, "pinned": 5}


def played(process, policy):
    return rollout(process, policy, begin(process, Episodes(0, Stream.TEST, 0, 4096)))


def gain(process, policy):
    fixed = FixedPlan(process.stages, BEST_FIXED)
    return (played(process, policy).earned - played(process, fixed).earned).mean()


def test_the_fixed_plan_is_the_known_one(shop):
    assert best_fixed_plan(shop(), seed=0).decisions == BEST_FIXED


@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize(
    ("name", "share"), [("q", 0.7), ("r", 0.7), ("rh", 0.7), ("rollout", 0.85)]
)
def test_cmac_learners_follow_a_forecast_in_any_unit(shop, name, share, unit):
    process = shop(unit)
    learned = learn(name, process, seed=0, episodes=100_000)
    assert gain(process, learned.policy) / unit > share * 80


@pytest.mark.parametrize("name", ["table", "rule-search", "neural", "reinforce", "cma"])
def test_other_learners_follow_a_forecast(shop, name):
    assert gain(shop(), learn(name, shop(), seed=0, episodes=60_000).policy) > 0.6 * 80


@pytest.mark.parametrize("name", LEARNERS)
def test_a_tiny_run_repeats_pickles_and_reports_progress(shop, name):
    streams, progress = set(), []

    class Watched(shop):
        def start(self, episodes):
            streams.add(episodes.stream)
            return super().start(episodes)

    learned = learn(name, Watched(), seed=3, episodes=300, on_progress=progress.append)
    again = pickle.loads(pickle.dumps(learn(name, shop(), seed=3, episodes=300)))
    assert np.array_equal(
        played(shop(), learned.policy).earned, played(shop(), again.policy).earned
    )
    assert progress == sorted(progress)
    assert progress[-1] == 1
    assert Stream.TEST not in streams


@pytest.mark.parametrize("name", ["q", "rollout", "rule-search", "reinforce", "cma"])
def test_spends_its_budget(shop, name):
    learned = learn(name, shop(), seed=0, episodes=40_000, effort=0.5)
    assert learned.curve[-1].episodes == pytest.approx(20_000, rel=0.25)  # in whole batches


@pytest.mark.parametrize("name", ["q", "rh-published"])
def test_a_runaway_learner_is_stopped(shop, name):
    with pytest.raises(Diverged, match=rf"'{name}' diverged.*Lower `learning_rate` \(now 50\)"):
        learn(name, shop(), seed=0, episodes=20_000, settings={"learning_rate": 50})


def test_a_reward_that_is_no_number_is_the_fault_of_the_process(shop):
    with pytest.raises(LearningError, match="not a finite number") as refusal:
        learn("q", shop(np.nan), seed=0)
    assert not isinstance(refusal.value, Diverged)


def test_a_huge_grid_is_refused_before_any_episode():
    class Huge:
        stages = (Stage("mix", (), tuple(Continuous(name, 1, 1000) for name in "abcd")),)

    with pytest.raises(LearningError, match="'mix' has a grid of 1,000,000,000,000 decisions"):
        learn("q", Huge(), seed=0)


def test_too_many_cells_are_refused(shop):
    axes = [Axis(name, 0, 1, 400, ordered=True) for name in ("forecast", "useless")]
    with pytest.raises(LearningError, match="'top_up' needs 6,560,000 cells"):  # 400 × 400 × 41
        Layout(shop.stages[1], axes, joint_groups(2, 2, level=False))


def test_a_joint_tile_gets_fewer_bins_where_it_would_have_too_many_cells(shop):
    settings = {"bins": 256, "memory": True, "tilings": 1}
    learned = learn("q-published", shop(), seed=0, episodes=500, settings=settings)
    assert MAX_CELLS / 2 < learned.q_function.by_stage[1].layout.size <= MAX_CELLS


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ((), "no stage"),
        ((Stage("a", (), ()),), "decides nothing"),
        ((Stage("a", (Continuous("x", 0, 1),), (Continuous("x", 0, 1),)),), "'x' is already taken"),
        ((Stage("a", (), (Continuous("x", 1, 0),)),), "low ≤ high"),
        ((Stage("a", (), (Continuous("x", 0, 1, 0),)),), "step above 0"),
        ((Stage("a", (), (Categorical("x", ()),)),), "at least one label"),
    ],
)
def test_unsound_stages_are_refused(shop, stages, message):
    process = shop()
    process.stages = stages
    with pytest.raises(LearningError, match=message):
        best_fixed_plan(process, seed=0)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("rolout", {}, "did you mean rollout"),
        ("q", {"trace_decays": 1}, "did you mean trace_decay"),
        ("q", {"trace_decay": 2}, "trace_decay is 2: it should be less than or equal to 1"),
        ("cma", {"episodes": "many"}, "episodes is 'many'"),
        ("rollout", {"episodes": 10**12}, "less than or equal to 100000000\\."),
    ],
)
def test_a_bad_setting_is_named(name, changes, message):
    with pytest.raises(LearningError, match=message):
        check_settings(name, changes)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.neural_network", None)
    with pytest.raises(LearningError, match=r"pip install .xitek\[neural\]"):
        check_settings("neural")


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("high", [3, 10], ids=["pinned", "free"])
def test_one_stage_without_luck_or_observation(name, high):
    class Hill:
        stages = (Stage("only", (), (Continuous("x", 3, high),)),)

        def start(self, episodes):
            return None

        def observe(self, stage, state):
            return {}

        def step(self, stage, state, decisions):
            return Transition(state, -((decisions["x"] - 7) ** 2), decisions)

    learned = learn(name, Hill(), seed=0, episodes=3000)
    assert learned.policy.decide(0, {}, 2)["x"].tolist() == [min(7, high)] * 2


def test_learners_that_share_their_episodes_learn_what_each_would_alone(shop):
    """They decide alike, and each finds the same values by its own rule."""
    settings = {name: check_settings(name, episodes=20_000) for name in LEARNERS}
    assert [group for group in sharing_groups(settings) if len(group) > 1] == [["q", "r", "rh"]]
    together = learn_together(["q", "r", "rh"], shop(), 0, settings["q"])
    known = played(shop(), together[0].policy).known
    for learned in together[1:]:
        alone = learn(learned.name, shop(), seed=0, episodes=20_000).q_function
        assert learned.q_function.values(1, known, 4096) == pytest.approx(
            alone.values(1, known, 4096)
        )
        assert gain(shop(), learned.policy) == pytest.approx(gain(shop(), together[0].policy))


def test_learners_that_trust_the_next_value_play_their_own_episodes():
    settings = {name: check_settings(name, {"trace_decay": 0.5}) for name in ("q", "r")}
    assert sharing_groups(settings) == [["q"], ["r"]]


def test_no_search_proposes_an_amount_too_small_for_a_pass():
    amount = Continuous("dose", 0, 60, 10, "nitrogen", smallest=30)
    assert amount.levels.tolist() == [0, 30, 40, 50, 60]
    assert amount.level_count == 5
