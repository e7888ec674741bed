"""The compiled loops of the CMAC.

They call nothing outside this file, so numba's cache notices every edit. `rows[n, g]` is
the first cell of group g for the state of episode n; a decision adds `columns[g, choice]`.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crop_model.engine.caching import enable_caching

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Singles = NDArray[np.float32]
Tiles = NDArray[np.int32]


@njit(error_model="numpy")
def bin_values(values: Floats, lows: Floats, widths: Floats, counts: Indices) -> Indices:
    """Bins [axes, episodes]. Values out of range join the nearest; +inf joins the last."""
    bins = np.empty(values.shape, np.int64)
    for axis in range(values.shape[0]):
        for n in range(values.shape[1]):
            place = (values[axis, n] - lows[axis]) / widths[axis]
            bins[axis, n] = int(min(place, counts[axis] - 1)) if place > 0 else 0
    return bins


@njit()
def locate(bins: Indices, strides: Indices, firsts: Indices) -> Indices:
    rows = np.empty((bins.shape[1], len(firsts)), np.int64)
    for group in range(len(firsts)):
        rows[:, group] = firsts[group]
        for axis in range(len(bins)):
            if strides[group, axis] != 0:
                for n in range(bins.shape[1]):
                    rows[n, group] += bins[axis, n] * strides[group, axis]
    return rows


@njit()
def grid_values(
    table: Floats, rows: Indices, block_of: Indices, block_sizes: Indices, block_columns: Indices
) -> Floats:
    """Values [episodes, grid]. Groups on the same decisions form a block, summed first."""
    values = np.zeros((len(rows), block_columns.shape[1]))
    sums = np.empty((len(block_sizes), max(block_sizes)))
    for n in range(len(rows)):
        sums[:] = 0.0
        for group, block in enumerate(block_of):
            first = np.uint64(rows[n, group])  # unsigned indices skip numba's wrap-around test
            for column in range(np.uint64(block_sizes[block])):
                sums[np.uint64(block), column] += table[first + column]
        for block in range(len(block_sizes)):
            for choice in range(block_columns.shape[1]):
                values[n, choice] += sums[block, np.uint64(block_columns[block, choice])]
    return values


@njit()
def cell_values(weights: Floats, tiles: Tiles) -> Floats:
    """For each cell, the sum of the weights of the tiles that cover it."""
    table = np.zeros(len(tiles))
    for cell in range(len(tiles)):
        for tiling in range(tiles.shape[1]):
            table[cell] += weights[np.uint32(tiles[cell, tiling])]
    return table


@njit(inline="always")
def _total(weights: Floats, tiles: Tiles, cell: int) -> float:
    total = 0.0
    for tiling in range(tiles.shape[1]):
        total += weights[np.uint32(tiles[cell, tiling])]
    return total


@njit(inline="always")
def _move(weights: Floats, tiles: Tiles, cell: int, change: float) -> None:
    for tiling in range(tiles.shape[1]):
        weights[np.uint32(tiles[cell, tiling])] += change


@njit()
def update(
    weights: Floats, tiles: Tiles, cells: Indices, targets: Floats, step: float, moved: int
) -> None:
    """One episode after another: w += α (target − value), in the first `moved` groups."""
    groups = cells.shape[1]
    for n in range(len(cells)):
        total = 0.0
        for group in range(groups):
            total += _total(weights, tiles, cells[n, group])
        error = targets[n] - total / (groups * tiles.shape[1])
        for group in range(moved):
            _move(weights, tiles, cells[n, group], step * error)


@njit()
def update_pairs(
    weights: Floats, tiles: Tiles, tried: Indices, greedy: Indices, gains: Floats, steps: Floats
) -> None:
    """As `update`, on the tried decision's error less the greedy one's, which moves opposite."""
    groups = tried.shape[1]
    for n in range(len(tried)):
        total = 0.0
        for group in range(groups):
            if tried[n, group] != greedy[n, group]:
                total += _total(weights, tiles, tried[n, group])
                total -= _total(weights, tiles, greedy[n, group])
        change = steps[n] * (gains[n] - total / (groups * tiles.shape[1]))
        for group in range(groups):
            if tried[n, group] != greedy[n, group]:
                _move(weights, tiles, tried[n, group], change)
                _move(weights, tiles, greedy[n, group], -change)


@njit()
def contrasts(
    bases: Singles, edges: Indices, own: Indices, tried: Indices, scales: Singles
) -> Singles:
    """[episodes, features]: the features of the tried cells less those of the own ones, scaled.

    Here a cell is given by the place of its first feature in `bases`, and group g holds the
    features from `edges[g]` to `edges[g + 1]`.
    """
    design = np.zeros((len(own), edges[-1]), np.float32)
    for n in range(len(own)):
        for group in range(own.shape[1]):
            if tried[n, group] != own[n, group]:
                new, old = np.uint64(tried[n, group]), np.uint64(own[n, group])
                first = np.uint64(edges[group])
                for k in range(np.uint64(edges[group + 1] - edges[group])):
                    design[n, first + k] = scales[n] * (bases[new + k] - bases[old + k])
    return design


enable_caching(bin_values, locate, grid_values, cell_values, update, update_pairs, contrasts)
