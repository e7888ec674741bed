"""Compiling on first use, whatever has happened to the cache."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from numba import extending, types
from numba.core import cgutils

from crop_model.engine.caching import enable_caching
from crop_model.engine.lanes import IS_COMPILED, Seasons
from crop_model.engine.simd import Array, TracedSeasons


def on_lanes(step: Callable[..., Seasons]) -> Callable[..., int]:
    """Make `step(seasons, …)` callable from compiled code, as `(block, lanes, …)`.

    It then returns the lanes of the seasons that the step returns.
    """
    if not IS_COMPILED:
        return lambda block, lanes, *others: step(Seasons(block, lanes), *others).lanes

    def write(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        def traced(kind: Any, value: Any) -> Any:
            if not isinstance(kind, types.Array):
                return value
            assert kind.layout == "C"
            array = context.make_array(kind)(context, builder, value)
            return Array(builder, array.data, cgutils.unpack_tuple(builder, array.shape))

        values = cgutils.unpack_tuple(builder, packed[0])
        block, lanes, *others = map(traced, signature.args[0], values)
        _, _, features = context.codegen().magic_tuple()
        seasons = TracedSeasons(builder, block, lanes, width=16 if "+avx512f" in features else 8)
        return step(seasons, *others).lanes

    def typed(_typing: Any, *arguments: Any) -> Any:
        return types.int64(types.StarArgTuple.from_types(arguments)), write

    return cast(Callable[..., int], cast(Any, extending.intrinsic)(typed))


class Kernel:
    """A compiled function, to be called with the same types of arguments every time.

    Numba would check their types at each call, which takes longer than a short run.
    """

    def __init__(self, function: Callable[..., None]) -> None:
        # Numba's cache would notice an edit to the function's file, but not to an equation.
        paths = sorted(Path(__file__).parents[1].rglob("*.py"))
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
        function.__qualname__ += f"_{digest[:16]}"
        self.dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
        enable_caching(self.dispatcher)
        self._entry = None if IS_COMPILED else function

    def __call__(self, *arguments: object) -> None:
        if self._entry is None:
            self._entry = self.dispatcher.compile(tuple(map(numba.typeof, arguments)))
        self._entry(*arguments)
