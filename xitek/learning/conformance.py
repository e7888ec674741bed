"""A check that a user's process keeps the promises on which the learners rely."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xitek.language import Note
from xitek.learning.errors import LearningError
from xitek.learning.grid import check_stages, decisions_at
from xitek.process import (
    NOT_YET,
    Categorical,
    Episodes,
    Floats,
    Process,
    Stage,
    Stream,
    Values,
    Variable,
    is_due,
)

COUNT = 64


def check_process(process: Process[Any], seed: int = 0) -> None:
    """Play random decisions, and raise `LearningError` at the first promise broken."""
    check_stages(process.stages)
    rng = np.random.default_rng(seed)
    plan = [decisions_at(s, rng.integers(s.grid_size, size=COUNT)) for s in process.stages]
    whole = _play(process, Episodes(seed, Stream.TRAINING, 0, COUNT), plan)
    half = COUNT // 2
    late_plan = [{name: values[half:] for name, values in stage.items()} for stage in plan]
    late = _play(process, Episodes(seed, Stream.TRAINING, half, half), late_plan)
    if not np.allclose(whole[:, half:], late):
        raise LearningError(
            "An episode changes with the batch it is played in. In `start`, let its draws follow "
            "from the seed, the stream and its index alone: `episode_luck` does so."
        )
    is_random = not np.allclose(
        late, _play(process, Episodes(seed, Stream.TRAINING, 0, half), late_plan)
    )
    for stream in (Stream.VALIDATION, Stream.TEST):
        if is_random and np.allclose(whole, _play(process, Episodes(seed, stream, 0, COUNT), plan)):
            raise LearningError(
                "The {stream} episodes are the training ones, so results would flatter. In "
                "`start`, let the draws depend on `episodes.stream`."
            ).format(stream=stream.name.lower())


def _play(process: Process[Any], episodes: Episodes, plan: Sequence[Values]) -> Floats:
    """Every observation, applied decision and reward, as [quantities, episodes]."""
    state, count, record = process.start(episodes), episodes.count, []
    for index, (stage, decisions) in enumerate(zip(process.stages, plan, strict=True)):
        observed = _checked(
            stage, "observe", stage.observations, process.observe(index, state), count
        )
        outcomes = []
        # Another decision in between shows up a `step` that writes into its state.
        for tried in (decisions, decisions_at(stage, np.full(count, -1)), decisions):
            transition = process.step(index, state, tried)
            _check_array(stage, Note("the reward"), transition.reward, count, may_be_pending=False)
            outcome = [transition.reward.copy()]
            outcome += _checked(stage, "applied", stage.decisions, transition.applied, count)
            if index + 1 < len(plan):
                following = process.stages[index + 1]
                seen = process.observe(index + 1, transition.state)
                outcome += _checked(following, "observe", following.observations, seen, count)
            outcomes.append(outcome)
        if not np.allclose(outcomes[0], outcomes[2]):
            raise LearningError(
                "Stage '{stage}': the same decisions from the same state gave two results. `step` "
                "must leave its state unchanged, and draw nothing: `start` makes every draw."
            ).format(stage=stage.name)
        if (skipped := ~is_due(process.observe(index, state), count)).any():
            _check_ignored(stage, outcomes[0], outcomes[1], skipped)
        record += observed + outcomes[0]
        state = transition.state
    return np.array(record)


def _check_ignored(
    stage: Stage, one: list[Floats], other: list[Floats], skipped: NDArray[np.bool_]
) -> None:
    """Each outcome is a reward, the applied decisions, then what the next stage observes."""
    applied = slice(1, 1 + len(stage.decisions))
    first, second = (np.delete(outcome, applied, axis=0)[:, skipped] for outcome in (one, other))
    if not np.allclose(first, second):
        raise LearningError(
            "Stage '{stage}': a decision had an effect where the stage was not due. Where "
            "`observe` gives DUE as 0, `step` must ignore the decisions."
        ).format(stage=stage.name)


def _checked(
    stage: Stage, source: str, variables: Sequence[Variable], values: Values, count: int
) -> list[Floats]:
    names = [variable.name for variable in variables]
    if not set(names) <= set(values):
        raise LearningError(
            "Stage '{stage}': `{source}` gives {values}, but the stage declares {names}."
        ).format(stage=stage.name, source=source, values=repr(sorted(values)), names=sorted(names))
    for variable in variables:
        array = values[variable.name]
        _check_array(stage, f"'{variable.name}'", array, count, source == "observe")
        if isinstance(variable, Categorical) and not np.isin(array, variable.levels).all():
            raise LearningError(
                "Stage '{stage}': '{variable}' must hold the index of a label, from 0 to {last}."
            ).format(stage=stage.name, variable=variable.name, last=variable.level_count - 1)
    return [values[name].astype(np.float64) for name in names]


def _check_array(stage: Stage, what: str, array: object, count: int, may_be_pending: bool) -> None:
    if (
        not isinstance(array, np.ndarray)
        or array.shape != (count,)
        or array.dtype.kind not in "fiub"
    ):
        raise LearningError(
            "Stage '{stage}': {what} must be a numpy array with one number an episode."
        ).format(stage=stage.name, what=what)
    if not (np.isfinite(array) | (may_be_pending & (array == NOT_YET))).all():
        allowed = Note("finite, or NOT_YET") if may_be_pending else "finite"
        raise LearningError("Stage '{stage}': {what} must be {allowed}.").format(
            stage=stage.name, what=what, allowed=allowed
        )
