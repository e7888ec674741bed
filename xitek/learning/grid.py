"""Points of a stage's decision grid, carried as their index in `Stage.grid`."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from xitek.language import Note
from xitek.learning.errors import LearningError
from xitek.learning.settings import ValueSettings
from xitek.process import Categorical, Continuous, Floats, Stage, Values, Variable, first_visits

Indices: TypeAlias = NDArray[np.int64]

MAX_GRID_SIZE = 100_000
JUMPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 1024, 4096, 16384, MAX_GRID_SIZE)


def check_stages(stages: Sequence[Stage]) -> None:
    """Refuse stages that no learner can work on, before anything is simulated."""
    if not stages:
        raise LearningError("The process has no stage.")
    names: set[str] = set()
    observed: list[Variable] = []
    for stage in (stages[position] for position in first_visits(stages)):
        clocks = [seen.name for seen in stage.observations if isinstance(seen, Continuous)]
        if (stage.clock or stages.count(stage) > 1) and stage.clock not in clocks:
            raise LearningError(
                "Stage '{stage}' is repeated: give as its `clock` the name of the observation "
                "that dates each visit."
            ).format(stage=stage.name)
        if not stage.decisions:
            raise LearningError(
                "Stage '{stage}' decides nothing: merge it into another.", stage=stage.name
            )
        for variable in stage.observations + stage.decisions:
            if variable.name in names and not (
                variable in observed and variable in stage.observations
            ):
                raise LearningError(
                    "Stage '{stage}': the name '{variable}' is already taken. Only the same "
                    "observation, taken again at a later stage, may keep its name."
                ).format(stage=stage.name, variable=variable.name)
            names.add(variable.name)
            _check_variable(stage, variable)
        observed += stage.observations
        if stage.grid_size > MAX_GRID_SIZE:
            factors = " × ".join(f"{d.level_count:,} {d.name}" for d in stage.decisions)
            raise LearningError(
                "Stage '{stage}' has a grid of {grid_size:,} decisions ({factors}); the limit is "
                "{most:,}. Use larger steps or narrower ranges."
            ).format(
                stage=stage.name, grid_size=stage.grid_size, factors=factors, most=MAX_GRID_SIZE
            )


def _check_variable(stage: Stage, variable: Variable) -> None:
    place = Note("Stage '{stage}', variable '{variable}'", stage=stage.name, variable=variable.name)
    if isinstance(variable, Categorical):
        if not variable.labels:
            raise LearningError("{place}: give at least one label.", place=place)
    elif not (-np.inf < variable.low <= variable.high < np.inf and 0 < variable.step < np.inf):
        raise LearningError(
            "{place}: give finite bounds, low ≤ high, and a step above 0.", place=place
        )


def grid_shape(stage: Stage) -> tuple[int, ...]:
    return tuple(decision.level_count for decision in stage.decisions)


def nearest_level(variable: Variable, values: Floats) -> Indices:
    levels = variable.levels
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, values)


def other_levels(variable: Variable, level: int) -> list[int]:
    """Every other label, or levels ever more widely spaced up to both ends of the range."""
    last = variable.level_count - 1
    if isinstance(variable, Categorical):
        return [other for other in range(last + 1) if other != level]
    reached = {min(max(level + sign * jump, 0), last) for jump in JUMPS for sign in (-1, 1)}
    return sorted(reached - {level})


def nearest_choice(stage: Stage, decisions: Values, count: int) -> Indices:
    levels = [nearest_level(d, np.broadcast_to(decisions[d.name], count)) for d in stage.decisions]
    return np.ravel_multi_index(levels, grid_shape(stage))


def decisions_at(stage: Stage, choice: Indices) -> Values:
    return {name: values[choice] for name, values in stage.grid.items()}


def deviate(
    stage: Stage, choice: Indices, settings: ValueSettings, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Other decisions to try, mostly nearby, and the weight that each comparison deserves."""
    count, shape = len(choice), grid_shape(stage)
    movable = [index for index, level_count in enumerate(shape) if level_count > 1] or [0]
    surely_moved = rng.choice(movable, count)
    anywhere = rng.random(count) < settings.exploration
    levels = list(np.unravel_index(choice, shape))
    for index, (decision, level) in enumerate(zip(stage.decisions, levels, strict=True)):
        last = max(decision.level_count - 1, 1)
        tried = (level + rng.integers(1, last + 1, count)) % decision.level_count
        if isinstance(decision, Continuous):
            shift = rng.normal(0, settings.reach * last, count)
            nearby = level + (np.sign(shift) * np.ceil(np.abs(shift))).astype(np.int64)
            inside = (nearby >= 0) & (nearby < decision.level_count)
            nearby = np.where(inside, nearby, 2 * level - nearby).clip(0, decision.level_count - 1)
            tried = np.where(anywhere, tried, nearby)
        moved = (surely_moved == index) | (rng.random(count) < np.where(anywhere, 0.7, 0.25))
        levels[index] = np.where(moved, tried, level)
    deviations = np.ravel_multi_index(levels, shape)
    return deviations, _weights(stage, choice, deviations, settings)


def branches_from(
    stage: Stage, choice: Indices, settings: ValueSettings, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """As `deviate`, [branches, episodes]. On a small grid, every other decision is tried once."""
    if 1 < stage.grid_size <= settings.branches + 1:
        others = (choice + np.arange(1, stage.grid_size)[:, None]) % stage.grid_size
        return others, _weights(stage, choice, others, settings)
    draws = [deviate(stage, choice, settings, rng) for _ in range(settings.branches)]
    return np.array([tried for tried, _ in draws]), np.array([weights for _, weights in draws])


def _weights(stage: Stage, choice: Indices, tried: Indices, settings: ValueSettings) -> Floats:
    """Two paired returns differ by more noise the further apart their decisions are."""
    shape, squared_distance = grid_shape(stage), np.zeros(tried.shape)
    own, others = np.unravel_index(choice, shape), np.unravel_index(tried, shape)
    for decision, level, other in zip(stage.decisions, own, others, strict=True):
        if isinstance(decision, Continuous):
            reach = settings.reach * max(decision.level_count - 1, 1)
            squared_distance += ((other - level) / reach) ** 2
        else:
            squared_distance += other != level
    return 1 / (1 + squared_distance)
