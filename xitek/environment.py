"""The wheat process, or any other, as a Gymnasium environment.

Gymnasium wants one space for all stages. An observation therefore has a place for every
variable of the process, 0 until it is known, after a flag for each stage. An action has a place
for every decision, and a stage reads only its own. Quantities span −1 to 1 over their range;
a choice has one place for each label, and takes the highest.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xitek.errors import InputError
from xitek.learning import check_stages
from xitek.learning.encoding import decisions_from, output_slices, place_count
from xitek.process import (
    Categorical,
    Episodes,
    Floats,
    Position,
    Process,
    Stage,
    Stream,
    Values,
    begin,
    play,
)
from xitek.study import load_study
from xitek.wheat import WheatProcess

try:
    import gymnasium
    from gymnasium.spaces import Box
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError:
    raise InputError('the environment needs the gym extra: pip install "xitek[gym]"') from None

Array: TypeAlias = NDArray[Any]

FARTHEST = 3.0  # observations may leave their usual range; "not yet" is put here


class Spaces:
    """Translates between a process's named values and Gymnasium's vectors."""

    def __init__(self, stages: tuple[Stage, ...]) -> None:
        check_stages(stages)
        self._stages = stages
        self._variables = [v for stage in stages for v in stage.observations + stage.decisions]
        whole = Stage("", (), tuple(decision for stage in stages for decision in stage.decisions))
        self.action_places = {decision.name: places for decision, places in output_slices(whole)}
        size = len(stages) + sum(place_count(variable) for variable in self._variables)
        self.observation = Box(-FARTHEST, FARTHEST, (size,), np.float32)
        self.action = Box(-1, 1, (sum(map(place_count, whole.decisions)),), np.float32)

    def observations(self, stage: int, known: Values, count: int) -> Array:
        columns = [np.full(count, float(index == stage)) for index in range(len(self._stages))]
        for variable in self._variables:
            if variable.name not in known:
                columns += [np.zeros(count)] * place_count(variable)
            elif isinstance(variable, Categorical):
                columns += [known[variable.name] == level for level in variable.levels]
            else:
                span = variable.high - variable.low or 1.0
                columns.append(2 * (known[variable.name] - variable.low) / span - 1)
        return np.stack(columns, axis=1).clip(-FARTHEST, FARTHEST).astype(np.float32)

    def decisions(self, stage: int, actions: Array) -> Values:
        if actions.shape[1:] != self.action.shape or not np.isfinite(actions).all():
            raise InputError(f"An action is {self.action.shape[0]} finite numbers from −1 to 1.")
        space = self._stages[stage]
        own = np.hstack([actions[:, self.action_places[d.name]] for d in space.decisions])
        return decisions_from(space, (own + 1) / 2)


class ProcessVectorEnv(VectorEnv[Array, Array, Array]):
    """`count` episodes side by side, far faster than as many single environments.

    They all end on the same step, which also opens the next ones. `reset(seed=...)` goes
    back to the first episodes of that seed's `stream`.
    """

    def __init__(self, process: Process[Any], count: int, stream: Stream = Stream.TRAINING) -> None:
        if count < 1:
            raise InputError(f"count is {count}: give at least 1.")
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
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
        observations, rewards, ended = self._run.play(np.asarray(actions))
        terminated, info = np.full(self.num_envs, ended), {}
        if ended:
            info = {"final_obs": observations, "_final_obs": terminated}
            observations = self._run.open(None)
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), info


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

    def open(self, seed: int | None) -> Array:
        episodes = self._next if seed is None else replace(self._next, seed=seed, first=0)
        self._next = replace(episodes, first=episodes.first + episodes.count)
        self.position = begin(self._process, episodes)
        return self._spaces.observations(0, self.position.known, episodes.count)

    def play(self, actions: Array) -> tuple[Array, Floats, bool]:
        before, stage_count = self.position, len(self._process.stages)
        if before is None or before.stage == stage_count:
            raise gymnasium.error.ResetNeeded("No episode is under way: call reset().")
        after = play(self._process, before, self._spaces.decisions(before.stage, actions))
        self.position = after
        observations = self._spaces.observations(after.stage, after.known, after.count)
        return observations, after.earned - before.earned, after.stage == stage_count


def wheat_environment(
    study: str | Path | None = None, stream: Stream = Stream.TRAINING
) -> ProcessEnv:
    """The seasons of a study, built-in or from a file. Rewards add up to the score, in €/ha."""
    return ProcessEnv(WheatProcess(load_study(study).problem()), stream)
