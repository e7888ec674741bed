import json
from dataclasses import replace

import numpy as np
import pytest

from xitek.learning import LearningError, learn, load_q_function, save_q_function
from xitek.process import Continuous, Episodes, Stream, begin, rollout


@pytest.fixture(scope="module")
def q_function(shop):
    return learn("rollout", shop(), seed=0, episodes=2000).q_function


@pytest.fixture
def path(q_function, tmp_path):
    save_q_function(q_function, tmp_path / "q.npz")
    return tmp_path / "q.npz"


def rewrite(path, **changes):
    with np.load(path) as stored:
        arrays = dict(stored)
    np.savez(path, **{**arrays, **changes})


def test_round_trip(shop, q_function, path):
    known = rollout(shop(), q_function, begin(shop(), Episodes(0, Stream.TEST, 0, 50))).known
    loaded = load_q_function(path, shop.stages)
    for stage in range(2):
        assert np.array_equal(loaded.values(stage, known, 50), q_function.values(stage, known, 50))


def test_refuses_other_decisions(shop, path):
    wider = replace(shop.stages[0], decisions=(Continuous("stock", 0, 90, 10),))
    with pytest.raises(LearningError, match=r"q\.npz: learned on other"):
        load_q_function(path, (wider, shop.stages[1]))


def test_refuses_a_process_that_lacks_an_observation(shop, path):
    with pytest.raises(LearningError, match="needs 'forecast'"):
        load_q_function(path, (shop.stages[0], replace(shop.stages[1], observations=())))


def test_refuses_a_newer_format(shop, path):
    rewrite(path, header=json.dumps({"format_version": 2}))
    with pytest.raises(LearningError, match=r"format 2.*Upgrade"):
        load_q_function(path, shop.stages)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda path: path.write_bytes(b""), id="empty"),
        pytest.param(lambda path: path.write_bytes(path.read_bytes()[:-40]), id="cut short"),
        pytest.param(lambda path: rewrite(path, arr_1=np.zeros(3)), id="short table"),
        pytest.param(lambda path: rewrite(path, arr_1=np.array([{}])), id="pickled table"),
        pytest.param(lambda path: rewrite(path, header="[]"), id="other header"),
    ],
)
def test_refuses_a_damaged_file(shop, path, damage):
    damage(path)
    with pytest.raises(LearningError, match=r"q\.npz: damaged"):
        load_q_function(path, shop.stages)


def test_names_a_missing_file(shop, tmp_path):
    with pytest.raises(LearningError, match=r"none\.npz: cannot be read"):
        load_q_function(tmp_path / "none.npz", shop.stages)
