import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest
from distributed import LocalCluster

from xitek import InputError
from xitek.runtime import cluster
from xitek.runtime.parallel import Shared, open_workers

FOR_EVER = partial(time.sleep, 600)


def have_ended(pids):
    processes = [process for process in psutil.process_iter() if process.pid in pids]
    _, left = psutil.wait_procs(processes, timeout=2)
    return all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def on_a_worker(workers, task):
    return workers.pool.submit(task).result()


def pids_of(workers):
    pids = {on_a_worker(workers, os.getpid)}
    assert os.getpid() not in pids
    return pids


def test_results_come_in_order_and_tasks_are_taken_a_few_at_a_time():
    tasks = (partial(abs, -number) for number in range(50))
    with open_workers(2) as workers:
        results = workers.run(tasks)
        assert [next(results) for _ in range(10)] == list(range(10))
        assert len(list(tasks)) > 30


def test_a_heartbeat_that_raises_stops_its_own_workers_and_no_others():
    def cancel():
        if pids:
            raise KeyboardInterrupt

    def cancelled_job():
        with open_workers(2, heartbeat=cancel) as workers:
            pids.update(pids_of(workers))
            while workers.pool.cores_taken():
                time.sleep(0.01)
            waiting = workers.start(FOR_EVER)
            while not workers.pool.cores_taken():  # or the caller would do it itself
                time.sleep(0.01)
            waiting()

    pids = set()
    with open_workers(2) as others:
        results = others.run([partial(time.sleep, 0.5)] * 20)
        next(results)
        with pytest.raises(KeyboardInterrupt):
            cancelled_job()
        assert have_ended(pids)
        assert len(list(results)) == 19


def test_what_tasks_share_is_unpacked_once_in_each_worker():
    def count_visit(shared):
        shared.value.append(None)
        return len(shared.value)

    task = partial(count_visit, Shared([]))
    with open_workers(2) as workers:
        assert [on_a_worker(workers, task) for _ in range(3)] == [1, 2, 3]


def test_a_caller_that_would_wait_does_the_tasks_that_no_worker_has_begun(tmp_path):
    begun, released = tmp_path / "begun", tmp_path / "released"

    def until_released():
        begun.touch()
        while not released.exists():
            time.sleep(0.01)
        return os.getpid()

    def release():
        released.touch()
        return os.getpid()

    with open_workers(2) as workers:
        first, second = workers.start(until_released), workers.start(release)
        while not begun.exists():
            time.sleep(0.01)
        assert first() != os.getpid()
        assert second() == os.getpid()


def test_a_worker_that_keeps_much_in_memory_is_not_replaced():
    def hoard(megabytes):
        sys.hoard = b"x" * (megabytes << 20)
        time.sleep(1.1 * bool(megabytes))  # loky looks at memory once a second
        return os.getpid()

    with open_workers(2) as workers:
        assert len({on_a_worker(workers, partial(hoard, size)) for size in (0, 400, 0)}) == 1


def test_a_worker_that_dies_gives_a_message():
    with pytest.raises(InputError, match="worker process died"), open_workers(2) as workers:
        on_a_worker(workers, partial(os._exit, 1))


def test_workers_end_when_their_parent_is_killed():
    code = """
import os, time, functools
from xitek.runtime.parallel import Shared, open_workers
with open_workers(2) as workers:
    print(workers.pool.submit(os.getpid).result(), flush=True)
    list(workers.run([functools.partial(time.sleep, 600)] * 2))
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        pids = set(map(int, parent.stdout.readline().split()))
        parent.kill()
    assert pids
    assert have_ended(pids)


@pytest.fixture
def scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT_S", 2)
    monkeypatch.setattr(cluster, "WORKER_TIMEOUT_S", 1)
    layout = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", protocol="tcp", processes=False, **layout) as local:
        yield local


def test_a_dask_worker_with_another_xitek_is_refused(scheduler, monkeypatch):
    with open_workers(dask=scheduler.scheduler_address) as workers:
        assert list(workers.run([partial(abs, -1)])) == [1]
        monkeypatch.setattr(cluster, "build_digest", lambda: "another")
        with pytest.raises(InputError, match="that joined has another XITEK"):
            list(workers.run([int]))
    with pytest.raises(InputError, match="has another XITEK"):
        open_workers(dask=scheduler.scheduler_address).__enter__()


def test_a_cluster_without_workers_or_scheduler_ends_the_wait(scheduler):
    def tasks():
        yield from [int] * 3
        scheduler.scale(0)
        while scheduler.scheduler.workers:
            time.sleep(0.05)
        yield from [int] * 3

    address = scheduler.scheduler_address
    with pytest.raises(InputError, match="has no worker"), open_workers(dask=address) as workers:
        list(workers.run(tasks()))
    scheduler.close()
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        open_workers(dask=address).__enter__()
