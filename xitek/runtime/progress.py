"""How long jobs tell their caller what they are doing."""

import logging
from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    """An exception raised by either method cancels the job, and reaches its caller."""

    def advance(self, step: str, done: float) -> None:
        """`done` goes from 0 to 1 for each named step."""

    def note(self, text: str) -> None: ...


class Silent:
    def advance(self, step: str, done: float) -> None:
        pass

    def note(self, text: str) -> None:
        pass


class Logged(Silent):
    """For callers who follow no progress: Python prints a logged warning on standard error."""

    def note(self, text: str) -> None:
        logging.getLogger("xitek").warning(text)


class Repeating:
    """Can say again where a job stands, which lets its caller cancel it during a long task."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._last: tuple[str, float] | None = None

    def advance(self, step: str, done: float) -> None:
        self._last = step, done
        self._progress.advance(step, done)

    def note(self, text: str) -> None:
        self._progress.note(text)

    def repeat(self) -> None:
        if self._last:
            self._progress.advance(*self._last)


def counted(items: Iterable[Item], total: int, step: str, progress: Progress) -> Iterator[Item]:
    progress.advance(step, 0)
    for done, item in enumerate(items, start=1):
        progress.advance(step, done / total)
        yield item
