"""Worker processes on this machine. A job has its own, so that stopping it disturbs no other."""

import gc
import importlib
import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor, process_executor

from xitek.errors import InputError

IDLE_TIMEOUT_S = 300
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class ProcessPool:
    """Worker processes that end with this one, however it ends."""

    def __init__(self, count: int, preload: str | None) -> None:
        self._count = count
        self._unfinished: set[Future[Any]] = set()
        # Nothing is written to this pipe. The system closes it when this process ends.
        self._parent_pipe = multiprocessing.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            count,
            timeout=IDLE_TIMEOUT_S,
            initializer=_start_worker,
            initargs=(self._parent_pipe[0], preload),
            env=_ONE_THREAD,
        )

    def size(self) -> int:
        return self._count

    def submit(self, task: Callable[[], Any]) -> "Future[Any]":
        future: Future[Any] = self._executor.submit(task)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def cores_taken(self) -> int:
        return min(len(self._unfinished), self._count)

    def result(self, future: "Future[Any]", timeout_s: float) -> Any:
        return future.result(timeout_s)

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _start_worker(parent_pipe: Connection, preload: str | None) -> None:
    def watch_parent() -> None:
        wait([parent_pipe])
        os._exit(1)

    # Ctrl-C reaches the workers too: they ignore it, and wait to be stopped by their parent.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch_parent, daemon=True).start()
    # Loky would take the bank of seasons for a leak, and replace the worker with a warning.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    gc.set_threshold(100_000)  # as in the command: imports make many objects that last
    if preload:
        importlib.import_module(preload)
        gc.freeze()


# Those of the last job to end well, which spare the next one their start.
_idle: list[ProcessPool] = []
_idle_lock = threading.Lock()


def _swap_idle(processes: ProcessPool | None) -> ProcessPool | None:
    with _idle_lock:
        former = _idle.pop() if _idle else None
        _idle.extend(filter(None, [processes]))
    return former


@contextmanager
def open_processes(count: int, preload: str | None) -> Iterator[ProcessPool]:
    processes = _swap_idle(None)
    if processes is not None and processes.size() != count:
        processes.stop()
        processes = None
    processes = processes or ProcessPool(count, preload)
    try:
        if preload:
            processes.submit(int)
        yield processes
    except BrokenExecutor as error:
        processes.stop()
        raise InputError(
            "jobs: a worker process died, as when memory runs out. Start again with fewer", "jobs"
        ) from error
    except BaseException:
        processes.stop()
        raise
    # A child of `multiprocessing` waits for its own children as it ends, so it keeps none idle.
    if surplus := processes if multiprocessing.parent_process() else _swap_idle(processes):
        surplus.stop()
