"""Numba's cache of compiled code, made safe from damaged files and full disks.

`crop_model` and `weather` each hold this file, since neither may import the other.
"""

import logging
import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core import caching, serialize
from numba.core.runtime.nrt import rtsys


class _Checksummed(caching.CompileResultCacheImpl):
    """Compiled code under zlib's checksum: a wrong byte in it would crash the interpreter."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), 1)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class _Cache(caching.FunctionCache):
    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (compiled := self._stored(signature, context)) is None:
            logging.getLogger("xitek.compilation").info("Compiling %s", self._name)
        return compiled

    def _stored(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # a damaged pickle raises errors of every kind
            # Numba would first import all that it can compile, which takes a tenth of a second.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def enable_caching(*compiled_functions: Any) -> None:
    """Keep what numba compiles for these functions. What cannot be kept is compiled again."""
    # Numba refuses where no folder is writable, and with its compiler off there is no `py_func`.
    with suppress(RuntimeError, AttributeError):
        for function in compiled_functions:
            function._cache = _Cache(function.py_func)
