"""The CMAC: a value is the mean of one weight in each of several shifted tilings."""

import math
from typing import Self

import numpy as np

from xitek.learning import kernels
from xitek.learning.grid import Indices
from xitek.learning.layout import Layout, StageValues
from xitek.process import Floats


class Cmac:
    """One stage's weights. Each group of the layout has `tilings` tilings of its own."""

    def __init__(self, layout: Layout, tilings: int, tile_width: float) -> None:
        self.layout = layout
        self._tiles = np.empty((layout.size, tilings), np.int32)
        tile_count = 0
        self._first_decision_tile = 0  # the groups that ignore the decision come first
        for group, first in zip(layout.groups, layout.firsts, strict=True):
            # Narrower tiles on a lone decision catch sharp effects, such as the cost of a pass.
            alone = not group.axes and len(group.decisions) == 1
            width = tile_width / 2 if alone else tile_width
            for tiling in range(tilings):
                tiles = _tiling(layout.shape(group), layout.ordered(group), width, tiling / tilings)
                self._tiles[first : first + len(tiles), tiling] = tile_count + tiles
                tile_count += int(tiles.max()) + 1
            if not group.decisions:
                self._first_decision_tile = tile_count
        self.weights = np.zeros(tile_count)
        self._state_groups = sum(not group.decisions for group in layout.groups)

    def snapshot(self) -> StageValues:
        active_tiles = len(self.layout.groups) * self._tiles.shape[1]
        table = kernels.cell_values(self.weights, self._tiles) / active_tiles
        return StageValues(self.layout, table)

    def update(self, cells: Indices, targets: Floats, rate: float) -> None:
        """Move every active weight by the learning `rate` times the error."""
        kernels.update(self.weights, self._tiles, cells, targets, rate, cells.shape[1])

    def update_level(self, cells: Indices, targets: Floats, rate: float) -> None:
        """Move only the tiles that ignore the decision, so that noise favours none."""
        kernels.update(self.weights, self._tiles, cells, targets, rate, self._state_groups)

    def update_pairs(self, tried: Indices, greedy: Indices, gains: Floats, rates: Floats) -> None:
        """Move the difference between two decisions' values towards their paired gain."""
        kernels.update_pairs(self.weights, self._tiles, tried, greedy, gains, rates)

    def copy_pairs(self, twin: Self) -> None:
        """Take what `update_pairs` has taught a CMAC of the same shape."""
        self.weights[self._first_decision_tile :] = twin.weights[self._first_decision_tile :]


def _tiling(
    shape: tuple[int, ...], ordered: tuple[bool, ...], width: float, shift: float
) -> Indices:
    """The tile of each cell. Dimensions shift 1, 3, 5... times as fast, to avoid a diagonal."""
    tiles = np.zeros(1, np.int64)
    for dimension, (cell_count, is_ordered) in enumerate(zip(shape, ordered, strict=True)):
        along = np.arange(cell_count)
        if is_ordered:
            offset = math.fmod(shift * (2 * dimension + 1), 1)
            along = ((along + 0.5) / max(width * cell_count, 1) + offset).astype(np.int64)
        tiles = np.add.outer(tiles * (along[-1] + 1), along).ravel()
    return tiles
