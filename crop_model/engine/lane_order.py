"""Which lane of which block each season runs in. It changes no result."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crop_model.engine.lanes import LANES, Block


class LaneOrder:
    """The lane of each season, which follows the `order` given. Spare lanes repeat the last.

    Seasons of different `groups` never share a block.
    """

    def __init__(self, order: NDArray[np.intp], groups: NDArray[np.intp] | None = None) -> None:
        self.count, self.groups = len(order), groups
        parts = (
            [order] if groups is None else [order[groups[order] == g] for g in np.unique(groups)]
        )
        seated = np.concatenate([np.append(p, p[-1:].repeat(-len(p) % LANES)) for p in parts])
        self.seasons = seated.reshape(-1, LANES)  # that each lane of each block holds
        # Of each season, counted through the blocks.
        self.places = np.unique(seated, return_index=True)[1]
        self.is_spare = np.ones(self.seasons.shape, bool)
        self.is_spare.flat[self.places] = False
        self.block_groups = None if groups is None else groups[self.seasons[:, 0]]

    @property
    def block_count(self) -> int:
        return len(self.seasons)

    def to_blocks(self, values: ArrayLike) -> Block:
        """[seasons] as [blocks, LANES], or [rows, seasons] as [blocks, rows, LANES].

        A single value stands for every season.
        """
        array = np.asarray(values, dtype=np.float32)
        if array.shape[-1:] == (self.count,):
            # The indices are known to be in range, and "wrap" checks them fastest.
            return array.take(self.seasons, axis=-1, mode="wrap").swapaxes(0, -2)
        if array.shape[-1:] not in ((), (1,)):
            raise ValueError(f"{array.shape[-1]} values were given for {self.count} seasons")
        return np.full((self.block_count, *array.shape[:-1], LANES), array)

    def taken_from(self, other: "LaneOrder", blocks: Block, seasons: ArrayLike) -> Block:
        """Blocks in this order, each of whose seasons copies that one of `other`'s `blocks`."""
        sources, places = np.unique(other.places[np.asarray(seasons)], return_inverse=True)
        columns = np.moveaxis(blocks[sources // LANES, ..., sources % LANES], 0, -1)
        taken = np.ascontiguousarray(columns).take(places[self.seasons], axis=-1, mode="wrap")
        return np.ascontiguousarray(np.moveaxis(taken, -2, 0))

    def seated(self, values: NDArray[np.floating]) -> Block:
        """[seasons, …] as [blocks, LANES, …]."""
        return np.ascontiguousarray(values[self.seasons], np.float32)

    def from_blocks(self, blocks: Block) -> NDArray[np.float64]:
        """[blocks, LANES] as [seasons], or [blocks, rows, LANES] as [rows, seasons]."""
        rows = blocks.swapaxes(0, -2).astype(np.float64, order="C")
        return rows.reshape(*rows.shape[:-2], -1).take(self.places, axis=-1, mode="wrap")
