from dataclasses import replace

import numpy as np
import pytest

from xitek.learning import LearningError, check_process
from xitek.process import Stream, Transition
from xitek.study import load_study
from xitek.wheat import WheatProcess


def test_sound_processes_pass(shop, invoice):
    for process in (shop(), invoice, WheatProcess(load_study().problem())):
        assert check_process(process) is None


def spends_its_state(sound, stage, state, decisions):
    state["luck"] += 1
    return sound.step(stage, state, decisions)


def draws_late(sound, stage, state, decisions):
    return Transition({**state, **decisions}, np.random.default_rng().random(64), decisions)


def gives_one_reward(sound, stage, state, decisions):
    return replace(sound.step(stage, state, decisions), reward=0.0)


def forgets_decisions(sound, stage, state, decisions):
    return replace(sound.step(stage, state, decisions), applied={})


def observes_nan(sound, stage, state):
    return {name: values * np.nan for name, values in sound.observe(stage, state).items()}


@pytest.mark.parametrize(
    ("method", "fault", "message"),
    [
        (
            "start",
            lambda sound, episodes: sound.start(replace(episodes, first=0)),
            "with the batch",
        ),
        (
            "start",
            lambda sound, episodes: sound.start(replace(episodes, stream=Stream.TRAINING)),
            "validation episodes are the training ones",
        ),
        ("step", spends_its_state, "must leave its state unchanged"),
        ("step", draws_late, "draw nothing"),
        ("step", gives_one_reward, "the reward must be a numpy array"),
        ("step", forgets_decisions, r"`applied` gives \[\]"),
        ("observe", observes_nan, "'forecast' must be finite, or NOT_YET"),
    ],
)
def test_names_the_broken_promise(shop, method, fault, message):
    process = shop()
    setattr(process, method, lambda *arguments: fault(shop(), *arguments))
    with pytest.raises(LearningError, match=message):
        check_process(process)
