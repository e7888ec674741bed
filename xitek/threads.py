"""Simulations side by side, in threads that take turns at everything but compiled code.

Left to themselves, threads would pass Python's own lock to and fro at each small array
operation, which costs more than the operation.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 4  # a step spends a third of its time in Python, so more would only queue

# Gives the threads, if two cores are free for them.
_POOL: ContextVar[Callable[[], ThreadPoolExecutor | None]] = ContextVar(
    "pool", default=lambda: None
)
_TURN: ContextVar["threading.Lock | None"] = ContextVar("turn", default=None)


@contextmanager
def simulating_on(cores: int, taken: Callable[[], int] = lambda: 0) -> Iterator[None]:
    """Within this block, comparisons of plans and sheets use threads. No result depends on it.

    Threads spend more CPU time on the same work, so they wait while other processes have `taken`
    the spare cores.
    """
    count, turn = min(cores, MAX_THREADS), threading.Lock()
    with ThreadPoolExecutor(count, initializer=_TURN.set, initargs=(turn,)) as pool:
        token = _POOL.set(lambda: pool if cores - taken() > 1 else None)
        try:
            yield
        finally:
            _POOL.reset(token)


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    def in_turn(item: Item) -> Result:
        turn = _TURN.get()
        assert turn is not None
        with turn:
            return work(item)

    pool, items = _POOL.get()(), list(items)
    if pool is None or len(items) < 2:
        return list(map(work, items))
    # The widest batches come last, and are started first so that the threads end together.
    return list(pool.map(in_turn, items[::-1]))[::-1]


@contextmanager
def releasing_turn() -> Iterator[None]:
    """Let other threads run, around long compiled work that alters nothing they share."""
    if (turn := _TURN.get()) is None:
        yield
        return
    turn.release()
    try:
        yield
    finally:
        turn.acquire()
