"""Run independent tasks on this machine's cores or on a Dask cluster, with the same results."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from multiprocessing.connection import Connection, wait
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

from xitek.errors import InputError
from xitek.runtime.cluster import Cluster, open_cluster

Result = TypeVar("Result")

MAX_JOBS = 512


def _on_one_thread(task: Callable[[], Result]) -> Result:
    # Linear algebra rounds differently on different numbers of threads.
    with threadpool_limits(1):
        return task()


@dataclass(frozen=True)
class Workers:
    """Leaving `unfinished` cancels the tasks of any run that was not read to its end."""

    jobs: int
    cluster: Cluster | None = None
    unfinished: ExitStack = field(default_factory=ExitStack)

    def run(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Results in the order of the tasks, of which only a few are held at a time."""
        tasks = (partial(_on_one_thread, task) for task in tasks)
        results = self.cluster.run(tasks) if self.cluster else self._run_here(tasks)
        return self.unfinished.enter_context(closing(results))

    def _run_here(self, tasks: Iterable[Callable[[], Result]]) -> Generator[Result, None, None]:
        with joblib.parallel_config("loky", initializer=_start_worker, initargs=_lifeline()[:1]):
            parallel = joblib.Parallel(
                self.jobs, return_as="generator", batch_size=1, max_nbytes=None
            )
        results: Generator[Result, None, None] = parallel(joblib.delayed(t)() for t in tasks)
        return results


@contextmanager
def open_workers(jobs: int | None = None, dask: str | None = None) -> Iterator[Workers]:
    """`jobs` processes (all cores by default), or the workers of the Dask scheduler named."""
    if jobs is not None and dask is not None:
        raise InputError("jobs and dask exclude each other: a cluster has its own workers")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs is {jobs}: give 1 to {MAX_JOBS}, or leave it out for all cores")
    with threadpool_limits(1), ExitStack() as stack:
        cluster = None if dask is None else stack.enter_context(open_cluster(dask))
        yield Workers(jobs or -1, cluster, stack)


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """A pipe that nothing is written to. The system closes it when this process ends."""
    return multiprocessing.Pipe(duplex=False)


def _start_worker(lifeline: Connection) -> None:
    def end_with_parent() -> None:
        wait([lifeline])
        os._exit(1)

    # Ctrl-C reaches the workers too: they ignore it, and wait to be stopped by their parent.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
