"""Lets equations written for one season run on many at once.

Seasons are stored in blocks, [row of the state, lane]. `season_at` shows one lane as a record
whose fields lie a whole row apart. A loop over lanes then walks contiguous memory at offsets
known when compiling, which LLVM turns into SIMD instructions.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable
from numpy.typing import ArrayLike, NDArray

from crop_model.state import LAYER_NAMES, SEASON_NAMES, Layer, Real, Season

# Without the compiler, as when measuring coverage, spare lanes would only cost time.
LANES = 1 if cast(Any, numba.config).DISABLE_JIT else 64
CACHE_LINE_BYTES = 64

Block: TypeAlias = NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])
Group = TypeVar("Group")

# Python's error model tests every division for zero, which stops vectorisation.
COMPILER_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "arcp"}}

_VALUE_BYTES = 4
_ROW_BYTES = LANES * _VALUE_BYTES
_FIRST_LAYER_BYTES = len(SEASON_NAMES) * _ROW_BYTES
_LAYER_BYTES = len(LAYER_NAMES) * _ROW_BYTES


def equation(function: Function) -> Function:
    """Inline a function in compiled callers. Called from Python, it stays plain Python."""
    register = cast(Any, register_jitable)(forceinline=True, **COMPILER_OPTIONS)
    return cast(Function, register(function))


def process(one_season: Callable[[Season, Group], None]) -> Callable[[Block, Group], None]:
    """Apply one season's daily process to every lane of a block.

    Each process gets a loop of its own: short loops keep their values in registers, and let the
    processor overlap one group of lanes with the next.
    """
    equation(one_season)

    def every_season(block: Block, parameters: Group) -> None:
        for lane in range(LANES):
            one_season(season_at(block, lane), parameters)

    every_season.__qualname__ = f"{one_season.__name__}_in_every_lane"
    every_season.__doc__ = one_season.__doc__
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **COMPILER_OPTIONS}
    return cast(Callable[[Block, Group], None], numba.njit(**options)(every_season))


@equation
def any_lane_within(block: Block, row: int, low: Real, high: Real) -> bool:
    found = False
    for lane in range(LANES):
        found |= (low <= block[row, lane]) & (block[row, lane] <= high)
    return found


def to_blocks(values: ArrayLike, count: int) -> Block:
    """Turn [..., seasons] into [blocks, ..., LANES]. Spare lanes repeat the last season."""
    array = np.asarray(values, dtype=np.float32)
    leading = array.shape[:-1]
    padded = np.empty((*leading, -(-count // LANES) * LANES), dtype=np.float32)
    padded[..., :count] = array
    padded[..., count:] = padded[..., count - 1 : count]
    return np.ascontiguousarray(np.moveaxis(padded.reshape(*leading, -1, LANES), -2, 0))


def from_blocks(blocks: Block, count: int) -> NDArray[np.float64]:
    """Turn [blocks, LANES] into [seasons], or [blocks, rows, LANES] into [rows, seasons]."""
    rows = blocks.swapaxes(0, -2).astype(np.float64, order="C")
    return rows.reshape(*rows.shape[:-2], -1)[..., :count]


class _Lane:
    """What the compiled records do, for running under NUMBA_DISABLE_JIT=1."""

    def __init__(self, column: Block, names: tuple[str, ...]) -> None:
        vars(self).update(column=column, names=names)

    def __getattr__(self, name: str) -> Any:
        return self.column[self.names.index(name)]

    def __setattr__(self, name: str, value: float) -> None:
        self.column[self.names.index(name)] = value


def season_at(block: Block, lane: int) -> Season:
    return cast(Season, _Lane(block[:, lane], SEASON_NAMES))


def layer_of(season: Season, index: int) -> Layer:
    first_row = len(SEASON_NAMES) + index * len(LAYER_NAMES)
    return cast(Layer, _Lane(cast(_Lane, season).column[first_row:], LAYER_NAMES))


def _record_view(names: tuple[str, ...]) -> Any:
    """Compiled function of (array or record, offset in bytes), giving the record found there."""
    offsets = [row * _ROW_BYTES for row in range(len(names))]
    layout = np.dtype({"names": names, "formats": ["f4"] * len(names), "offsets": offsets})
    record = cast(Any, numba.from_dtype)(layout)

    def view(_typing_context: Any, base: Any, offset: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            address, byte_count = arguments
            if isinstance(base, numba.types.Array):
                address = context.make_array(base)(context, builder, address).data
            address = builder.bitcast(address, context.get_value_type(numba.types.voidptr))
            moved = builder.gep(address, [byte_count], inbounds=True)
            return builder.bitcast(moved, context.get_value_type(record))

        return record(base, offset), generate

    return cast(Any, intrinsic)(view)


def prefetch(rows: Block) -> None:
    """Ask the processor to start loading rows that will soon be read. It changes no result."""


def _prefetch_line(_typing_context: Any, rows: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = context.make_array(rows)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(flag) for flag in (0, 2, 1)]  # to read, into level 2, as data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *hints)])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, *hints])
        return context.get_dummy_value()

    return numba.types.none(rows, offset), generate


def _prefetch_rows(rows: Block) -> None:
    for offset in range(0, rows.size, CACHE_LINE_BYTES // rows.itemsize):
        _prefetch_at(rows, offset)


_prefetch_at = cast(Any, intrinsic)(_prefetch_line)
_season_view = _record_view(SEASON_NAMES)
_layer_view = _record_view(LAYER_NAMES)
_inlined = cast(Any, overload)
_inlined(prefetch, jit_options={"forceinline": True}, strict=False)(lambda rows: _prefetch_rows)
_inlined(season_at, jit_options={"forceinline": True}, strict=False)(
    lambda block, lane: lambda block, lane: _season_view(block, lane * _VALUE_BYTES)
)
_inlined(layer_of, jit_options={"forceinline": True}, strict=False)(
    lambda season, index: (
        lambda season, index: _layer_view(season, _FIRST_LAYER_BYTES + index * _LAYER_BYTES)
    )
)
