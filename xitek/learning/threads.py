"""Simulations side by side, for a process whose `step` is thread-safe and releases the GIL."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 4  # a step spends a third of its time in Python, so more would only queue

_POOL: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@contextmanager
def simulating_on(cores: int) -> Iterator[None]:
    """Within this block, comparisons of plans and sheets use threads. No result depends on it."""
    with ThreadPoolExecutor(min(cores, MAX_THREADS)) as pool:
        token = _POOL.set(pool if cores > 1 else None)
        try:
            yield
        finally:
            _POOL.reset(token)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    pool = _POOL.get()
    return list(pool.map(work, items) if pool else map(work, items))
