"""How long jobs tell their caller what they are doing."""

import logging
from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    """What follows a job. An exception from either method cancels it, and reaches its caller."""

    def advance(self, step: str, done: float) -> None:
        """Report how far a named step has gone, from 0 to 1."""

    def note(self, text: str) -> None: ...


class Silent:
    def advance(self, step: str, done: float) -> None:
        pass

    def note(self, text: str) -> None:
        pass


class Logged(Silent):
    """Progress that logs its notes, which Python prints on standard error by default."""

    def note(self, text: str) -> None:
        logging.getLogger("xitek").warning(text)


class Repeating:
    """Progress that can repeat its last step, so that its caller can cancel during a long task."""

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
