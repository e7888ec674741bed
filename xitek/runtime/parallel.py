"""Run independent tasks on this machine's cores or on a Dask cluster, with the same results."""

import importlib
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, islice
from typing import Any, Generic, Protocol, TypeVar

import cloudpickle
import joblib
from threadpoolctl import threadpool_limits

from xitek.errors import InputError
from xitek.runtime.backlog import Backlog, open_backlog
from xitek.runtime.cluster import open_cluster
from xitek.runtime.processes import open_processes
from xitek.threads import simulating_on

Result = TypeVar("Result")
Value = TypeVar("Value")

MAX_JOBS = 512
TASKS_A_WORKER = 3  # handed out ahead, so that no worker waits for its next
HEARTBEAT_S = 0.25


@dataclass(frozen=True)
class Shared(Generic[Value]):
    """What many tasks need. A worker unpacks it once, and keeps whatever it works out from it."""

    value: Value

    @cached_property
    def _packed(self) -> bytes:
        packed: bytes = cloudpickle.dumps(self.value)
        return packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)


@lru_cache(maxsize=2)
def _unpack(packed: bytes) -> Shared[Any]:
    return Shared(pickle.loads(packed))


class Pool(Protocol):
    def size(self) -> int: ...

    def submit(self, task: Callable[[], Any]) -> Any:
        """A future."""

    def cores_taken(self) -> int:
        """How many of this machine's cores the tasks under way have taken."""

    def result(self, future: Any, timeout_s: float) -> Any:
        """A task's result, or `TimeoutError` while it is under way."""


@dataclass(frozen=True)
class Workers:
    """Where tasks run: in `pool`, or else here. `heartbeat` is called while one is awaited."""

    pool: Pool | None = None
    heartbeat: Callable[[], None] = lambda: None
    backlog: Backlog | None = None  # for a pool on this machine

    @property
    def is_remote(self) -> bool:
        return self.pool is not None and self.backlog is None

    def run(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Results in the order of the tasks, of which only a few are held at a time."""
        tasks = iter(tasks)
        first_two = list(islice(tasks, 2))
        if self.pool is None or (not self.is_remote and len(first_two) < 2):
            yield from (_on_one_thread(task) for task in chain(first_two, tasks))
            return
        started = map(self.start, chain(first_two, tasks))
        pending = deque(islice(started, TASKS_A_WORKER * (self.pool.size() + 1)))
        while pending:
            result = pending.popleft()()
            pending.extend(islice(started, 1))
            yield result

    def start(self, task: Callable[[], Result]) -> Callable[[], Result]:
        """Set a worker to the task while the caller does something else. Call to get its result.

        A caller that would have to wait does the tasks that no worker has begun.
        """
        limited, pool = partial(_on_one_thread, task), self.pool
        if pool is None:
            return limited
        if self.backlog is None:
            return partial(self._wait_for, pool, pool.submit(limited))
        helped = self.backlog.add(limited)
        return lambda: self._wait_for(pool, helped())

    def _wait_for(self, pool: Pool, future: Any) -> Any:
        while True:
            with suppress(TimeoutError):
                return pool.result(future, HEARTBEAT_S)
            self.heartbeat()


def _on_one_thread(task: Callable[[], Result]) -> Result:
    # Threaded linear algebra adds in another order, so results would depend on the machine.
    with threadpool_limits(1):
        return task()


@contextmanager
def open_workers(
    jobs: int | None = None,
    dask: str | None = None,
    heartbeat: Callable[[], None] = lambda: None,
    preload: str | None = None,
    is_short: bool = False,
    most: int = MAX_JOBS,
) -> Iterator[Workers]:
    """`jobs` processes, this one included (all cores by default), or a Dask scheduler's workers.

    An exception that leaves the block stops their tasks. Processes start with their first task,
    or at once to import the module `preload` at the same time as this one. A job that
    `is_short` would end before they had started, so it gets none unless `jobs` asks for them.
    `most` is the number of other processes that the job could keep busy.
    """
    if jobs is not None and dask is not None:
        raise InputError("jobs and dask exclude each other: a cluster has its own workers")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(
            "jobs is {jobs}: give 1 to {most}, or leave it out for all cores", "jobs"
        ).format(jobs=jobs, most=MAX_JOBS)
    count = jobs or joblib.cpu_count()
    pool: Pool | None = None
    with ExitStack() as stack:
        backlog = None
        if dask is not None:
            pool = stack.enter_context(open_cluster(dask))
        elif count > 1 and (jobs or not is_short):
            pool = stack.enter_context(open_processes(min(count - 1, most), preload))
            backlog = stack.enter_context(open_backlog(pool.size(), pool.submit))
        if preload:  # first, since only the libraries that are loaded can be held to one thread
            importlib.import_module(preload)
        with threadpool_limits(1), simulating_on(count, pool.cores_taken if pool else lambda: 0):
            yield Workers(pool, heartbeat, backlog)
