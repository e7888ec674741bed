"""Lets equations written for one season run on many at once.

Seasons are stored in blocks, [row of the state, lane]. `season_at` shows one lane as a record
whose fields lie a whole row apart. A loop over lanes then walks contiguous memory at offsets
known when compiling, which LLVM turns into SIMD instructions.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, register_jitable
from numpy.typing import ArrayLike, NDArray

from crop_model.engine import simd
from crop_model.state import ROWS, Layer, Ledger, Real, Season

# Without the compiler, as when measuring coverage, spare lanes would only cost time.
LANES = 1 if cast(Any, numba.config).DISABLE_JIT else 64

Block: TypeAlias = NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])
Group = TypeVar("Group")

# Python's error model tests every division for zero, which stops vectorisation.
_ARITHMETIC = {"error_model": "numpy", "fastmath": {"contract", "arcp"}}
# No equation allocates, or is called from C. Saying so shortens the compilation.
_BARE = {"_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
COMPILER_OPTIONS: dict[str, Any] = _ARITHMETIC | _BARE

_plain_loops_only = False

_VALUE_BYTES = simd.VALUE_BYTES
_ROW_BYTES = LANES * _VALUE_BYTES
_RECORD = simd.record_type({name: row * _ROW_BYTES for name, row in ROWS.items()})
_record_at = simd.record_view(_RECORD)
_lowest_at, _highest_at = simd.extreme("min", LANES), simd.extreme("max", LANES)


def equation(function: Function) -> Function:
    """Inline a function in compiled callers. Called from Python, it stays plain Python."""
    register = cast(Any, register_jitable)(forceinline=True, **COMPILER_OPTIONS)
    return cast(Function, register(function))


def give_up_hand_written_steps() -> None:
    """From now on, compile the plain Python of each step that `simd` only makes faster."""
    global _plain_loops_only
    _plain_loops_only = True


def _compiled_as(
    twin: Callable[..., Any], for_speed: bool = False
) -> Callable[[Function], Function]:
    """Have compiled callers run `twin` in place of the function."""

    def register(function: Function) -> Function:
        options = {"forceinline": True, **COMPILER_OPTIONS}
        cast(Any, overload)(function, jit_options=options, strict=False)(
            lambda *_types: function if for_speed and _plain_loops_only else twin
        )
        return function

    return register


def process(one_season: Callable[[Season, Group], None]) -> Callable[[Block, Group], None]:
    """Apply one season's daily process to every lane of a block.

    Each process gets a loop of its own. Keep it short: the processor then overlaps one group of
    lanes with the next, where a long chain of dependent steps would leave it waiting.
    """
    loop = simd.rolled_loop(equation(one_season), _RECORD, LANES)

    @_compiled_as(lambda block, parameters: loop(block, parameters), for_speed=True)
    def every_lane(block: Block, parameters: Group) -> None:
        for lane in range(LANES):
            one_season(season_at(block, lane), parameters)

    return every_lane


class _Lane:
    """What the compiled records do."""

    def __init__(self, column: Block) -> None:
        vars(self)["column"] = column

    def __getattr__(self, name: str) -> Any:
        return self.column[ROWS[name]]

    def __setattr__(self, name: str, value: float) -> None:
        self.column[ROWS[name]] = value


@_compiled_as(lambda block, lane: _record_at(block, lane * _VALUE_BYTES))
def season_at(block: Block, lane: int) -> Season:
    return cast(Season, _Lane(block[:, lane]))


@_compiled_as(lambda season, index: _record_at(season, index * _ROW_BYTES))
def layer_of(season: Season, index: int) -> Layer:
    return cast(Layer, _Lane(cast(_Lane, season).column[index:]))


@_compiled_as(lambda season, index: _record_at(season, index * _ROW_BYTES))
def ledger_of(season: Season, index: int) -> Ledger:
    return cast(Ledger, layer_of(season, index))


@_compiled_as(lambda block, row: _lowest_at(block, row * _ROW_BYTES), for_speed=True)
def lowest(block: Block, row: int) -> Real:
    """Over the lanes of a row that is never negative. For an event, its first day in any lane."""
    least: Real = block[row, 0]
    for lane in range(1, LANES):
        least = min(least, block[row, lane])
    return least


@_compiled_as(lambda block, row: _highest_at(block, row * _ROW_BYTES), for_speed=True)
def highest(block: Block, row: int) -> Real:
    """For an event, this is infinity as long as one lane awaits it."""
    most: Real = block[row, 0]
    for lane in range(1, LANES):
        most = max(most, block[row, lane])
    return most


def _prefetch_lines(rows: Block) -> None:
    for offset in range(0, rows.size * _VALUE_BYTES, simd.CACHE_LINE_BYTES):
        simd.prefetch_line(rows, offset)


@_compiled_as(_prefetch_lines, for_speed=True)
def prefetch(rows: Block) -> None:
    """Ask the processor to start loading rows that will soon be read. It changes no result."""


def aligned_block(rows: int) -> Block:
    """A block that starts on a cache line, so that no vector straddles two."""
    memory = np.zeros(rows * LANES + simd.CACHE_LINE_BYTES, dtype=np.float32)
    first = -memory.__array_interface__["data"][0] % simd.CACHE_LINE_BYTES // _VALUE_BYTES
    return memory[first : first + rows * LANES].reshape(rows, LANES)


def as_lanes(values: ArrayLike, count: int) -> Block:
    """A view of [seasons] as [blocks, LANES], or of [rows, seasons] as [blocks, rows, LANES].

    A single value stands for every season. Spare lanes repeat the last season.
    """
    array = np.asarray(values, dtype=np.float32)
    leading = array.shape[:-1]
    if array.shape[-1:] != (count,) or count % LANES:
        padded = np.empty((*leading, -(-count // LANES) * LANES), dtype=np.float32)
        padded[..., :count] = array
        padded[..., count:] = padded[..., count - 1 : count]
        array = padded
    return array.reshape(*leading, -1, LANES).swapaxes(0, -2)


def to_blocks(values: ArrayLike, count: int) -> Block:
    return as_lanes(values, count).copy()


def from_blocks(blocks: Block, count: int) -> NDArray[np.float64]:
    """Turn [blocks, LANES] into [seasons], or [blocks, rows, LANES] into [rows, seasons]."""
    rows = blocks.swapaxes(0, -2).astype(np.float64, order="C")
    return rows.reshape(*rows.shape[:-2], -1)[..., :count]
