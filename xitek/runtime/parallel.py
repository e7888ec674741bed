"""Run independent tasks on this machine's cores or on a Dask cluster, with the same results."""

import signal
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

from xitek.errors import InputError

Result = TypeVar("Result")

SCHEDULER_TIMEOUT_S = 5
MAX_JOBS = 512


def _on_one_thread(task: Callable[[], Result]) -> Result:
    # Linear algebra rounds differently on different numbers of threads.
    with threadpool_limits(1):
        return task()


@dataclass(frozen=True)
class Workers:
    """Leaving `unfinished` cancels the tasks of any run that was not read to its end."""

    jobs: int
    unfinished: ExitStack = field(default_factory=ExitStack)

    def run(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Results in the order of the tasks, of which only a few are held at a time."""
        parallel = joblib.Parallel(self.jobs, return_as="generator", batch_size=1, max_nbytes=None)
        results: Generator[Result, None, None] = parallel(
            joblib.delayed(_on_one_thread)(t) for t in tasks
        )
        return self.unfinished.enter_context(closing(results))


@contextmanager
def open_workers(jobs: int | None = None, dask: str | None = None) -> Iterator[Workers]:
    """`jobs` processes (all cores by default), or the workers of the Dask scheduler named."""
    if jobs is not None and dask is not None:
        raise InputError("--jobs and --dask exclude each other: a cluster has its own workers")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs is {jobs}: give 1 to {MAX_JOBS}, or leave it out for all cores")
    backend = _local_backend() if dask is None else _dask_backend(dask)
    with threadpool_limits(1), backend, ExitStack() as unfinished:
        yield Workers(jobs or -1, unfinished)


@contextmanager
def _local_backend() -> Iterator[None]:
    # Ctrl-C reaches the workers too: they ignore it, and wait to be stopped from here.
    ignore = (signal.SIGINT, signal.SIG_IGN)
    with joblib.parallel_config(backend="loky", initializer=signal.signal, initargs=ignore):
        yield


@contextmanager
def _dask_backend(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--dask needs the dask extra: pip install "xitek[dask]"') from None
    try:
        client = Client(address, timeout=SCHEDULER_TIMEOUT_S)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}): "
            "start one with `dask scheduler`, and give the address that it prints"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=2 * SCHEDULER_TIMEOUT_S)
        except TimeoutError:
            raise InputError(
                f"the Dask scheduler at {address} has no worker: run `dask worker {address}`"
            ) from None
        with joblib.parallel_config(backend="dask"):
            yield
