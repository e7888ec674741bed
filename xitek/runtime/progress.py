"""How long jobs tell their caller what they are doing."""

import logging
from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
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


def counted(items: Iterable[Item], total: int, step: str, progress: Progress) -> Iterator[Item]:
    progress.advance(step, 0)
    for done, item in enumerate(items, start=1):
        progress.advance(step, done / total)
        yield item
