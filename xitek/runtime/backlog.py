"""Tasks that wait for a free worker, unless their caller is free first."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass
class _Entry:
    task: Callable[[], Any]
    future: "Future[Any]"


class Backlog:
    """Tasks sent to workers one at a time, since one that is sent cannot be called back."""

    def __init__(
        self, senders: ThreadPoolExecutor, submit: Callable[[Callable[[], Any]], "Future[Any]"]
    ) -> None:
        self._senders, self._submit = senders, submit
        self._entries: list[_Entry] = []

    def add(self, task: Callable[[], Any]) -> Callable[[], "Future[Any]"]:
        """A function to call for the task's result. Its caller does waiting tasks meanwhile."""
        entry = _Entry(task, self._senders.submit(lambda: self._submit(task).result()))
        self._entries = [*(other for other in self._entries if not other.future.done()), entry]
        return lambda: self._help_until_done(entry)

    def _help_until_done(self, wanted: _Entry) -> "Future[Any]":
        for entry in (wanted, *self._entries):
            if not wanted.future.done() and entry.future.cancel():
                entry.future = Future()
                entry.future.set_result(entry.task())
        return wanted.future


@contextmanager
def open_backlog(
    workers: int, submit: Callable[[Callable[[], Any]], "Future[Any]"]
) -> Iterator[Backlog]:
    senders = ThreadPoolExecutor(workers)
    try:
        yield Backlog(senders, submit)
    finally:
        senders.shutdown(wait=False, cancel_futures=True)
