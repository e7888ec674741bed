"""Compiling on first use, whatever has happened to the cache or to numba."""

import hashlib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from crop_model.engine import twins
from crop_model.engine.caching import enable_caching


class Kernel:
    """A compiled function, to be called with the same types of arguments every time.

    Numba would check their types at each call, which takes longer than a short run.
    """

    def __init__(self, function: Callable[..., None]) -> None:
        twins.register_new_functions()
        # Numba's cache would notice an edit to the function's file, but not to an equation.
        paths = sorted(Path(__file__).parents[1].rglob("*.py"))
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
        function.__qualname__ += f"_{digest[:16]}"
        self.dispatcher: Any = numba.njit(nogil=True, **twins.COMPILER_OPTIONS)(function)
        self._entry = function if self.dispatcher is function else None  # if the compiler is off

    def __call__(self, *arguments: object) -> None:
        if self._entry is None:
            self._entry = self._compile_fast_or_plain(tuple(map(numba.typeof, arguments)))
        self._entry(*arguments)

    def _compile_fast_or_plain(self, signature: tuple[object, ...]) -> Callable[..., None]:
        try:
            return self._compile(signature)
        except Exception:  # LLVM and numba raise errors of many kinds
            twins.give_up_hand_written_steps()
            self.dispatcher = numba.njit(**self.dispatcher.targetoptions)(self.dispatcher.py_func)
            entry = self._compile(signature)
        warnings.warn(
            "The fastest form of the wheat model does not compile with this numba or this "
            "processor. A slower one is used, with the same equations.",
            stacklevel=1,
        )
        return entry

    def _compile(self, signature: tuple[object, ...]) -> Callable[..., None]:
        enable_caching(self.dispatcher)
        entry: Callable[..., None] = self.dispatcher.compile(signature)
        return entry
