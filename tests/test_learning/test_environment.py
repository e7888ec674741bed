import importlib
import sys

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import FlattenObservation, NormalizeObservation

from xitek.environment import ProcessEnv, ProcessVectorEnv, wheat_environment
from xitek.errors import InputError
from xitek.learning import FixedPlan
from xitek.process import Episodes, Stream, begin, rollout

# Places: stock, brand a, brand b, extra, pinned.
ACTION = np.array([0, -1, 1, -0.25, 0], np.float32)
PLAN = {"stock": 20, "brand": 1, "extra": 30, "pinned": 5}


def expected_returns(process, seed, count):
    position = begin(process, Episodes(seed, Stream.TRAINING, 0, count))
    return rollout(process, FixedPlan(process.stages, PLAN), position).earned


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("study", ["default", "1998"])
def test_wheat_passes_the_checker(study):
    assert check_env(wheat_environment(study), skip_render_check=True) is None


def test_plays_the_episodes_of_the_process(shop):
    environment, returns = ProcessEnv(shop()), []
    for seed in (7, None, None):
        environment.reset(seed=seed)
        first, second = environment.step(ACTION), environment.step(ACTION)
        assert (first[2], second[2]) == (False, True)
        assert PLAN.items() <= second[4].items()
        returns.append(first[1] + second[1])
    assert returns == pytest.approx(expected_returns(shop(), 7, 3))
    with pytest.raises(ResetNeeded):
        environment.step(ACTION)


def test_the_last_step_can_open_the_next_episodes(shop):
    environment = ProcessVectorEnv(shop(), 3, autoreset_mode=AutoresetMode.SAME_STEP)
    opening, _ = environment.reset(seed=7)
    steps = [environment.step(np.tile(ACTION, (3, 1))) for _ in range(4)]
    assert all(step[0] in environment.observation_space for step in steps)
    assert np.array_equal(steps[1][0], opening)  # the first stage observes nothing
    returns = np.concatenate([steps[0][1] + steps[1][1], steps[2][1] + steps[3][1]])
    assert returns == pytest.approx(expected_returns(shop(), 7, 6))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("wrapper", [NormalizeObservation, FlattenObservation])
def test_gymnasiums_wrappers_meet_the_episodes_of_the_process(shop, wrapper):
    environment = wrapper(ProcessVectorEnv(shop(), 3))
    environment.reset(seed=7)
    steps = [environment.step(np.tile(ACTION, (3, 1))) for _ in range(5)]
    assert all(step[0] in environment.observation_space for step in steps)
    assert [step[2].all() for step in steps] == [False, True, False, False, True]
    assert not steps[2][1].any()
    returns = np.concatenate([steps[0][1] + steps[1][1], steps[3][1] + steps[4][1]])
    assert returns == pytest.approx(expected_returns(shop(), 7, 6))


def test_refuses_a_malformed_action(shop):
    environment = ProcessEnv(shop())
    environment.reset()
    with pytest.raises(InputError, match="5 finite numbers"):
        environment.step(ACTION[:2])


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.delitem(sys.modules, "xitek.environment")
    with pytest.raises(InputError, match=r"pip install .xitek\[gym\]"):
        importlib.import_module("xitek.environment")
