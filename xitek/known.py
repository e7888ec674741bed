"""Observations that are only worked out if something reads them. Most rules read few."""

from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Deferred:
    """Values that are worked out when first asked for, and then kept."""

    def __init__(self, work_out: Callable[[], NDArray[np.float64]]) -> None:
        self._found: Any = work_out

    def values(self) -> NDArray[np.float64]:
        if callable(self._found):
            self._found = self._found()
        found: NDArray[np.float64] = self._found
        return found


class Known(Mapping[str, NDArray[np.float64]]):
    """Several mappings as one, in which the later prevail. Joining them works nothing out."""

    def __init__(self, *parts: Mapping[str, NDArray[np.float64] | Deferred]) -> None:
        self._entries: dict[str, NDArray[np.float64] | Deferred] = {}
        for part in parts:
            self._entries.update(part._entries if isinstance(part, Known) else part)

    def only(self, names: list[str]) -> "Known":
        return Known({name: self._entries[name] for name in names})

    def without(self, names: Container[str]) -> "Known":
        return self.only([name for name in self._entries if name not in names])

    def at(self, rows: NDArray[np.intp]) -> "Known":
        """The values of those rows alone."""
        return Known({name: Deferred(partial(self._rows, name, rows)) for name in self})

    def _rows(self, name: str, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        return self[name][rows]

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        entry = self._entries[name]
        return entry.values() if isinstance(entry, Deferred) else entry

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(dict(self))
