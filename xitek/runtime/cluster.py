"""Tasks on a Dask cluster, whose workers must run this very XITEK."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import cloudpickle

from xitek.errors import InputError
from xitek.language import Note
from xitek.storage.digests import build_digest

SCHEDULER_TIMEOUT_S = 5
WORKER_TIMEOUT_S = 30  # leaves a worker that died the time to be restarted


def _runner() -> Callable[[bytes | None], list[Any]]:
    """A function that runs a task. Being nested, it travels whole, to workers without our XITEK."""
    ours = build_digest()

    def run_if_same_xitek(task: bytes | None) -> list[Any]:
        try:
            from xitek.storage.digests import build_digest as theirs
        except ImportError:
            return []
        return [task and pickle.loads(task)()] if theirs() == ours else []

    return run_if_same_xitek


@dataclass(frozen=True)
class Cluster:
    client: Any
    address: str

    def size(self) -> int:
        with self._answering():
            try:
                self.client.wait_for_workers(1, timeout=WORKER_TIMEOUT_S)
            except TimeoutError:
                raise InputError(
                    "the Dask scheduler at {address} has no worker: run `dask worker {address}`, "
                    "then start again"
                ).format(address=self.address) from None
            return max(sum(self.client.nthreads().values()), 1)

    def submit(self, task: Callable[[], Any]) -> Any:
        """A future for the task, which checks its own worker, as one may join at any time."""
        with self._answering():
            return self.client.submit(_runner(), cloudpickle.dumps(task), pure=False)

    def cores_taken(self) -> int:
        return 0

    def result(self, future: Any, timeout_s: float) -> Any:
        with self._answering(), suppress(TimeoutError):
            if answer := future.result(timeout=timeout_s):
                return answer[0]
            raise self._other_xitek(Note("a Dask worker that joined"))
        self.size()  # which stops the wait if no worker is left
        raise TimeoutError

    def check(self) -> None:
        self.size()
        with self._answering():
            for worker, answer in self.client.run(_runner(), None).items():
                if not answer:
                    raise self._other_xitek(Note("the Dask worker {worker}", worker=worker))

    def _other_xitek(self, worker: str) -> InputError:
        return InputError(
            "{worker} has another XITEK than this one ({version}, build {build}), or none, and "
            "would give other figures: install the same there"
        ).format(worker=worker, version=version("xitek"), build=build_digest())

    @contextmanager
    def _answering(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except (OSError, CancelledError, KilledWorker) as error:
            raise InputError(
                "the Dask cluster at {address} gave up ({detail}): check its scheduler and its "
                "workers' memory, then start again"
            ).format(address=self.address, detail=error) from None


@contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('dask needs its extra: pip install "xitek[dask]"') from None
    try:
        client = Client(address, timeout=SCHEDULER_TIMEOUT_S)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            "no Dask scheduler answers at {address} ({detail}): start one with `dask scheduler`, "
            "and give the address that it prints"
        ).format(address=address, detail=error) from None
    with client:
        cluster = Cluster(client, address)
        cluster.check()
        yield cluster
