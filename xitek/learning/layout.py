"""How a stage's states and decisions are cut into cells.

A value is a sum over groups. Each group crosses a few known variables with a few
decisions, and holds one number for each of its cells.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xitek.learning import kernels
from xitek.learning.errors import LearningError
from xitek.learning.grid import Indices, grid_shape
from xitek.process import Categorical, Continuous, Floats, Stage, Values, Variable, first_visits

MAX_CELLS = 4_000_000
TAIL = 0.002  # share of a variable's values left outside its bins, at each end


class Axis(NamedTuple):
    """Equal bins of one known variable."""

    name: str
    low: float
    width: float
    bins: int
    ordered: bool


class Group(NamedTuple):
    """Positions of the axes, and of the stage's decisions, that a group crosses."""

    axes: tuple[int, ...]
    decisions: tuple[int, ...]


def known_variables(stages: Sequence[Stage], stage: int, memory: bool) -> tuple[Variable, ...]:
    """With `memory`, also those that have one value, from before the stage's first visit."""
    listed = [variable for i in first_visits(stages) for variable in stages[i].observations]
    earlier = [s for s in stages[: stages.index(stages[stage])] if memory and s.clock is None]
    past = (v for s in earlier for v in s.observations + s.decisions if listed.count(v) <= 1)
    return (*past, *stages[stage].observations)


def axis_over(variable: Variable, sample: Floats, bins: int) -> Axis:
    """Bins over the values met in `sample`, and one more beyond them if "not yet" was."""
    if isinstance(variable, Categorical):
        return Axis(variable.name, -0.5, 1.0, len(variable.labels), ordered=False)
    finite = sample[np.isfinite(sample)]
    low, high = np.quantile(finite, [TAIL, 1 - TAIL]) if finite.size else (0.0, 0.0)
    if low == high:
        low, high = variable.low, variable.high
    steps = (high - low) / variable.step
    on_levels = np.allclose((finite - low) / variable.step, np.rint((finite - low) / variable.step))
    if low == high or (on_levels and steps < bins):
        low, width, bins = low - variable.step / 2, variable.step, round(steps) + 1
    else:
        width = (high - low) / bins
    return Axis(variable.name, float(low), float(width), bins + (finite.size < sample.size), True)


def low_order_groups(stage: Stage, known: Sequence[Axis], crossed: int) -> list[Group]:
    """The state alone, first; then each decision alone, with the state, and with another.

    What a repeated stage observes may mean something else as the season goes on, so its
    clock also meets each of its other observations.
    """
    names, decision_count = [axis.name for axis in known], len(stage.decisions)
    states = [
        axes
        for order in range(crossed + 1)
        for axes in itertools.combinations(range(len(known)), order)
    ]
    if stage.clock in names and crossed == 1:
        clock = names.index(stage.clock)
        own = (names.index(seen.name) for seen in stage.observations if seen.name in names)
        states += [(clock, axis) for axis in own if axis != clock]
    return [
        *(Group(axes, ()) for axes in states if len(axes) <= 1),
        *(Group(axes, (decision,)) for decision in range(decision_count) for axes in states),
        *(Group((), pair) for pair in itertools.combinations(range(decision_count), 2)),
    ]


def joint_groups(axis_count: int, decision_count: int, level: bool) -> list[Group]:
    """Everything crossed with everything; with `level`, the state alone comes first."""
    axes = tuple(range(axis_count))
    return [Group(axes, ())] * level + [Group(axes, tuple(range(decision_count)))]


class Layout:
    """The cells of all groups, end to end; within a group, the last decision varies fastest."""

    def __init__(self, stage: Stage, axes: Sequence[Axis], groups: Sequence[Group]) -> None:
        self.stage = stage
        self.axes = tuple(axes)
        self.groups = tuple(groups)
        sizes = [math.prod(self.shape(group)) for group in groups]
        self.size = sum(sizes)
        if self.size > MAX_CELLS:
            raise LearningError(
                "Stage '{stage}' needs {size:,} cells for {count} known variables and "
                "{grid_size:,} decisions; the limit is {most:,}. Use fewer `bins`, cross fewer "
                "variables, turn `memory` off, or give decisions larger steps.",
                stage=stage.name,
                size=self.size,
                count=len(axes),
                grid_size=stage.grid_size,
                most=MAX_CELLS,
            )
        self.firsts = np.cumsum([0, *sizes[:-1]], dtype=np.int64)
        self._strides = np.zeros((len(groups), len(axes)), np.int64)
        for index, group in enumerate(groups):
            for place, axis in enumerate(group.axes):
                self._strides[index, axis] = math.prod(self.shape(group)[place + 1 :])
        self._lows = np.array([axis.low for axis in axes], np.float64)
        self._widths = np.array([axis.width for axis in axes], np.float64)
        self._counts = np.array([axis.bins for axis in axes], np.int64)

        blocks = list(dict.fromkeys(group.decisions for group in groups))
        shape = grid_shape(stage)
        levels = np.unravel_index(np.arange(stage.grid_size), shape)
        self._block_of = np.array([blocks.index(group.decisions) for group in groups], np.int64)
        self._block_sizes = np.array([math.prod(shape[d] for d in b) for b in blocks], np.int64)
        self._block_columns = np.zeros((len(blocks), stage.grid_size), np.int64)
        for columns, block in zip(self._block_columns, blocks, strict=True):
            for decision in block:
                columns[:] = columns * shape[decision] + levels[decision]

    def shape(self, group: Group) -> tuple[int, ...]:
        levels = (self.stage.decisions[decision].level_count for decision in group.decisions)
        return (*(self.axes[axis].bins for axis in group.axes), *levels)

    def ordered(self, group: Group) -> tuple[bool, ...]:
        """For each dimension of the group, whether neighbouring cells are alike."""
        decisions = (isinstance(self.stage.decisions[d], Continuous) for d in group.decisions)
        return (*(self.axes[axis].ordered for axis in group.axes), *decisions)

    def bins(self, known: Values, count: int) -> Indices:
        values = np.empty((len(self.axes), count))
        for row, axis in zip(values, self.axes, strict=True):
            row[:] = known[axis.name]
        return kernels.bin_values(values, self._lows, self._widths, self._counts)

    def rows(self, bins: Indices) -> Indices:
        """[episodes, groups]: the first cell of each group that matches the state."""
        return kernels.locate(bins, self._strides, self.firsts)

    def cells(self, rows: Indices, choice: Indices) -> Indices:
        """[episodes, groups]: the cell of each group that matches the state and decision."""
        cells: Indices = rows + self._block_columns.T[choice].take(self._block_of, axis=1)
        return cells

    def grid_values(self, table: Floats, rows: Indices) -> Floats:
        return kernels.grid_values(
            table, rows, self._block_of, self._block_sizes, self._block_columns
        )


@dataclass(frozen=True, eq=False)
class StageValues:
    """The value of each decision in each state, for one stage."""

    layout: Layout
    table: Floats

    def values(self, known: Values, count: int) -> Floats:
        return self.layout.grid_values(self.table, self.layout.rows(self.layout.bins(known, count)))

    def best(self, bins: Indices) -> Indices:
        """The greedy choice of each episode."""
        counts = [axis.bins for axis in self.layout.axes]
        if counts and math.prod(counts) < bins.shape[1]:  # fewer states than episodes
            every_state = np.indices(counts, dtype=np.int64).reshape(len(counts), -1)
            states: Indices = np.ravel_multi_index(tuple(bins), counts)
            return self._search(every_state)[states]
        return self._search(bins)

    def _search(self, bins: Indices) -> Indices:
        rows = self.layout.rows(bins)
        chunks = np.array_split(rows, 1 + len(rows) * self.layout.stage.grid_size // 1_000_000)
        return np.concatenate([self.layout.grid_values(self.table, c).argmax(1) for c in chunks])
