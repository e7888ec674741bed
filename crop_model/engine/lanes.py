"""Lets equations written for one season run on many at once.

Seasons are stored in blocks, [row of the state, lane]. `Seasons` says in plain Python what can be
done to some lanes of a block, and it is what runs under NUMBA_DISABLE_JIT=1. `simd.py` writes the
same steps as vector instructions.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from crop_model.engine.maths import Condition
from crop_model.state import ROWS, Layer, Ledger, OneSeason, Real

IS_COMPILED = os.environ.get("NUMBA_DISABLE_JIT") != "1"
LANES = 64 if IS_COMPILED else 1  # without the compiler, spare lanes would only cost time
EVERY_LANE = -1  # all of its bits are set
VALUE_BYTES = 4
CACHE_LINE_BYTES = 64

Block: TypeAlias = NDArray[np.float32]
Group = TypeVar("Group")


class Lane:
    """One season's column of a block, read by name."""

    def __init__(self, column: Any) -> None:
        vars(self)["column"] = column

    def __getattr__(self, name: str) -> Any:
        return self.column[ROWS[name]]

    def __setattr__(self, name: str, value: Any) -> None:
        self.column[ROWS[name]] = value


def layer_of(season: OneSeason, index: int) -> Layer:
    return cast(Layer, Lane(cast(Lane, season).column[index:]))


def ledger_of(season: OneSeason, index: int) -> Ledger:
    return cast(Ledger, layer_of(season, index))


def value_in(season: OneSeason, row: int) -> Real:
    return cast(Real, cast(Lane, season).column[row])


@dataclass(frozen=True)
class Seasons:
    """Some of the seasons of a block. `lanes` has a bit for each."""

    block: Block
    lanes: int

    def where(self, condition: Callable[[OneSeason], Condition]) -> Self:
        """Those that meet the condition now."""
        return replace(self, lanes=sum(1 << n for n in self._each() if condition(self._season(n))))

    def without(self, others: Self) -> Self:
        return replace(self, lanes=self.lanes & ~others.lanes)

    def run(self, process: Callable[[OneSeason, Group], None], parameters: Group) -> None:
        """Apply a process to these seasons. Once compiled, it also reaches their neighbours."""
        for lane in self._each():
            process(self._season(lane), parameters)

    def read_today(self, table: Block, rows: range) -> None:
        """Copy each season's own day of a table [lanes or 1, days, rows] to rows of the block."""
        for lane in self._each():
            self.block[rows, lane] = table[lane % len(table), int(self._season(lane).day)]

    def copy_to(self, target: Block, rows: range) -> None:
        """Copy rows of these seasons, and of no other, to the same lanes of another block."""
        for lane in self._each():
            target[rows, lane] = self.block[rows, lane]

    def _each(self) -> Iterator[int]:
        return (lane for lane in range(LANES) if self.lanes >> lane & 1)

    def _season(self, lane: int) -> OneSeason:
        return cast(OneSeason, Lane(self.block[:, lane]))


def aligned_block(rows: int) -> Block:
    """A block that starts on a cache line, so that no vector straddles two."""
    memory = np.zeros(rows * LANES + CACHE_LINE_BYTES, dtype=np.float32)
    first = -memory.__array_interface__["data"][0] % CACHE_LINE_BYTES // VALUE_BYTES
    return memory[first : first + rows * LANES].reshape(rows, LANES)
