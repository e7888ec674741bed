"""Lets equations written for one season run on many at once.

Seasons are stored in blocks, [row of the state, lane]. `season_at` shows one lane as a record
whose fields lie a whole row apart. A loop over lanes then walks contiguous memory at offsets
known when compiling, which LLVM turns into SIMD instructions.

All here is plain Python, so that reading a crop does not wait for numba to load. `compiling.py`
gives each function its compiled form.
"""

import os
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from crop_model.state import ROWS, Layer, Ledger, OneSeason, Real

# Without the compiler, as when measuring coverage, spare lanes would only cost time.
LANES = 1 if os.environ.get("NUMBA_DISABLE_JIT") == "1" else 64
VALUE_BYTES = 4
CACHE_LINE_BYTES = 64

Block: TypeAlias = NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])
Group = TypeVar("Group")

# What is declared and not yet known to the compiler. A process is (every lane, one season).
NEW_EQUATIONS: list[Callable[..., Any]] = []
NEW_PROCESSES: list[tuple[Callable[..., None], Callable[..., None]]] = []


def equation(function: Function) -> Function:
    """Inline a function in compiled callers. Called from Python, it stays plain Python."""
    NEW_EQUATIONS.append(function)
    return function


def process(one_season: Callable[[OneSeason, Group], None]) -> Callable[[Block, Group], None]:
    """Apply one season's daily process to every lane of a block.

    Each process gets a loop of its own. Keep it short: the processor then overlaps one group of
    lanes with the next, where a long chain of dependent steps would leave it waiting.
    """

    def every_lane(block: Block, parameters: Group) -> None:
        for lane in range(LANES):
            one_season(season_at(block, lane), parameters)

    NEW_PROCESSES.append((every_lane, equation(one_season)))
    return every_lane


class _Lane:
    """One lane of a block, read by name, as compiled code reads its records."""

    def __init__(self, column: Block) -> None:
        vars(self)["column"] = column

    def __getattr__(self, name: str) -> Any:
        return self.column[ROWS[name]]

    def __setattr__(self, name: str, value: float) -> None:
        self.column[ROWS[name]] = value


def season_at(block: Block, lane: int) -> OneSeason:
    return cast(OneSeason, _Lane(block[:, lane]))


def layer_of(season: OneSeason, index: int) -> Layer:
    return cast(Layer, _Lane(cast(_Lane, season).column[index:]))


def ledger_of(season: OneSeason, index: int) -> Ledger:
    return cast(Ledger, layer_of(season, index))


def lowest(block: Block, row: int) -> Real:
    """The least value over the lanes of a row that is never negative: an event's first day."""
    least: Real = block[row, 0]
    for lane in range(1, LANES):
        least = min(least, block[row, lane])
    return least


def highest(block: Block, row: int) -> Real:
    """The greatest value over the lanes of a row: infinity for an event that a lane awaits."""
    most: Real = block[row, 0]
    for lane in range(1, LANES):
        most = max(most, block[row, lane])
    return most


def prefetch(rows: Block) -> None:
    """Ask the processor to start loading rows that will soon be read. It changes no result."""


def aligned_block(rows: int) -> Block:
    """A block that starts on a cache line, so that no vector straddles two."""
    memory = np.zeros(rows * LANES + CACHE_LINE_BYTES, dtype=np.float32)
    first = -memory.__array_interface__["data"][0] % CACHE_LINE_BYTES // VALUE_BYTES
    return memory[first : first + rows * LANES].reshape(rows, LANES)
