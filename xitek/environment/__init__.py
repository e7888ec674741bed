"""The wheat process, or any other, as a Gymnasium environment."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xitek.errors import InputError
from xitek.process import Episodes, Floats, Position, Process, Stream, begin, play
from xitek.study import load_study
from xitek.wheat import WheatProcess

try:
    import gymnasium
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space

    from xitek.environment.spaces import Array, Spaces
except ImportError:
    raise InputError('the environment needs the gym extra: pip install "xitek[gym]"') from None


class ProcessVectorEnv(VectorEnv[Array, Array, Array]):
    """`count` episodes side by side, far faster than as many single environments.

    They all end on the same step. The next step ignores its actions and opens the next ones, as
    Gymnasium's wrappers expect; with `AutoresetMode.SAME_STEP`, the last step itself opens them.
    `reset(seed=...)` goes back to the first episodes of that seed's `stream`.
    """

    def __init__(
        self,
        process: Process[Any],
        count: int,
        stream: Stream = Stream.TRAINING,
        autoreset_mode: AutoresetMode = AutoresetMode.NEXT_STEP,
    ) -> None:
        if count < 1:
            raise InputError("count is {count}: give at least 1.", count=count)
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode)}
        self.process = process
        self.spaces = Spaces(process.stages)
        self.num_envs = count
        self.single_observation_space = self.spaces.observation
        self.single_action_space = self.spaces.action
        self.observation_space = batch_space(self.spaces.observation, count)
        self.action_space = batch_space(self.spaces.action, count)
        self._run = _Run(process, self.spaces, stream, count)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._run.open(seed), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        mode, never = self.metadata["autoreset_mode"], np.zeros(self.num_envs, bool)
        if self._run.has_ended and mode is AutoresetMode.NEXT_STEP:
            return self._run.open(None), np.zeros(self.num_envs), never, never.copy(), {}
        observations, rewards, ended = self._run.play(np.asarray(actions))
        terminated, info = np.full(self.num_envs, ended), {}
        if ended and mode is AutoresetMode.SAME_STEP:
            info = {"final_obs": observations, "_final_obs": terminated}
            observations = self._run.open(None)
        return observations, rewards, terminated, never, info


class ProcessEnv(gymnasium.Env[Array, Array]):
    """One episode at a time, one step a stage. `info` holds what is known, by name."""

    def __init__(self, process: Process[Any], stream: Stream = Stream.TRAINING) -> None:
        self.process = process
        self.spaces = Spaces(process.stages)
        self.observation_space = self.spaces.observation
        self.action_space = self.spaces.action
        self._run = _Run(process, self.spaces, stream, 1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._run.open(seed)[0], self._known()

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        observations, rewards, ended = self._run.play(np.asarray(action)[None])
        return observations[0], float(rewards[0]), ended, False, self._known()

    def _known(self) -> dict[str, float]:
        assert self._run.position is not None
        return {name: float(values[0]) for name, values in self._run.position.known.items()}


class _Run:
    """Consecutive batches of one stream. Until a seed is given, it is 0."""

    def __init__(self, process: Process[Any], spaces: Spaces, stream: Stream, count: int) -> None:
        self._process = process
        self._spaces = spaces
        self._next = Episodes(0, stream, 0, count)
        self.position: Position[Any] | None = None

    @property
    def has_ended(self) -> bool:
        return self.position is not None and self.position.stage == len(self._process.stages)

    def open(self, seed: int | None) -> Array:
        episodes = self._next if seed is None else replace(self._next, seed=seed, first=0)
        self._next = replace(episodes, first=episodes.first + episodes.count)
        self.position = begin(self._process, episodes)
        return self._spaces.observations(0, self.position.known, episodes.count)

    def play(self, actions: Array) -> tuple[Array, Floats, bool]:
        before = self.position
        if before is None or self.has_ended:
            raise gymnasium.error.ResetNeeded("No episode is under way: call reset().")
        after = play(self._process, before, self._spaces.decisions(before.stage, actions))
        self.position = after
        observations = self._spaces.observations(after.stage, after.known, after.count)
        return observations, after.earned - before.earned, self.has_ended


def wheat_environment(
    study: str | Path | None = None, stream: Stream = Stream.TRAINING
) -> ProcessEnv:
    """The seasons of a study, built-in or from a file. Rewards add up to the score, in €/ha."""
    return ProcessEnv(WheatProcess(load_study(study).problem()), stream)
