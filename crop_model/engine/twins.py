"""Tells numba what to compile in place of each plain function of `lanes.py`."""

from collections.abc import Callable
from typing import Any, cast

from numba.core.registry import cpu_target
from numba.extending import overload

from crop_model.engine import lanes, simd
from crop_model.engine.lanes import CACHE_LINE_BYTES, LANES, VALUE_BYTES, Block
from crop_model.state import ROWS

# Python's error model tests every division for zero, which stops vectorisation.
_ARITHMETIC = {"error_model": "numpy", "fastmath": {"contract", "arcp"}}
# No equation allocates, or is called from C. Saying so shortens the compilation, by private
# options that a later numba may not have.
_BARE = {"_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
COMPILER_OPTIONS: dict[str, Any] = _ARITHMETIC | {
    name: value for name, value in _BARE.items() if hasattr(cpu_target.options, name)
}

_ROW_BYTES = LANES * VALUE_BYTES
_RECORD = simd.record_type({name: row * _ROW_BYTES for name, row in ROWS.items()})
_record_at = simd.record_view(_RECORD)
_lowest_at, _highest_at = simd.extreme("min", LANES), simd.extreme("max", LANES)
_plain_loops_only = False


def give_up_hand_written_steps() -> None:
    """From now on, compile the plain Python of each step that `simd` only makes faster."""
    global _plain_loops_only
    _plain_loops_only = True


def register_new_functions() -> None:
    while lanes.NEW_EQUATIONS:
        function = lanes.NEW_EQUATIONS.pop()
        _inline_as(function, function)
    while lanes.NEW_PROCESSES:
        every_lane, one_season = lanes.NEW_PROCESSES.pop()
        _speed_up(every_lane, _vectorised(one_season))


def load_as(unpack: Callable[[Block], Any], example: tuple[Any, ...]) -> None:
    """Compile a function that unpacks a row into nested tuples as one load."""
    load = simd.loaded_as(example)
    _inline_as(unpack, lambda row: load(row))


def _vectorised(one_season: Callable[..., None]) -> Callable[..., None]:
    loop = simd.rolled_loop(one_season, _RECORD, LANES)
    return lambda block, parameters: loop(block, parameters)


def _prefetch_lines(rows: Block) -> None:
    for offset in range(0, rows.size * VALUE_BYTES, CACHE_LINE_BYTES):
        simd.prefetch_line(rows, offset)


def _inline_as(function: Callable[..., Any], twin: Callable[..., Any]) -> None:
    _overload(function)(lambda *_types: twin)


def _speed_up(function: Callable[..., Any], twin: Callable[..., Any]) -> None:
    _overload(function)(lambda *_types: function if _plain_loops_only else twin)


def _overload(function: Callable[..., Any]) -> Any:
    options = {"forceinline": True, **COMPILER_OPTIONS}
    return cast(Any, overload)(function, jit_options=options, strict=False)


_inline_as(lanes.season_at, lambda block, lane: _record_at(block, lane * VALUE_BYTES))
_inline_as(lanes.layer_of, lambda season, index: _record_at(season, index * _ROW_BYTES))
_inline_as(lanes.ledger_of, lambda season, index: _record_at(season, index * _ROW_BYTES))
_speed_up(lanes.lowest, lambda block, row: _lowest_at(block, row * _ROW_BYTES))
_speed_up(lanes.highest, lambda block, row: _highest_at(block, row * _ROW_BYTES))
_speed_up(lanes.prefetch, _prefetch_lines)
