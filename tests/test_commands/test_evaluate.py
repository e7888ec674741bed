import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

import xitek
from xitek import InputError
from xitek.results.baselines import searched_baselines
from xitek.sheets.writing import Export
from xitek.storage.folders import drafting
from xitek.study.setting import resolve

RULES = """
ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Chevignon ET densite = 250
ÉTAPE N1
TOUJOURS date_N1 = 01/03 ET qt_N1 = 40
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 140 - N_sol
ÉTAPE N3
TOUJOURS qt_N3 = 40
ÉTAPE recolte
TOUJOURS humidite_recolte = 16
"""
STARVED = RULES.replace("140 - N_sol", "0")
QUICK = xitek.revise(search={"effort": 0.02})
GRID = {"scenarios": ["tracc-2100"], "seasons": 13_000}


@pytest.fixture(scope="module")
def rule_file(tmp_path_factory):
    """In a folder that holds its baselines, so that they are searched once for all tests."""
    folder, setting = tmp_path_factory.mktemp("home"), resolve(QUICK)
    with drafting(folder, "explore", False, print) as draft:
        for name, sheet in searched_baselines(setting).items():
            Export.of(sheet, setting).write(draft / f"{name}.txt")
        xitek.init_study(QUICK, draft / "study.toml")
    (folder / "own.txt").write_text(RULES, "utf-8")
    return folder / "own.txt"


@pytest.fixture(scope="module")
def summary_bytes(rule_file):
    def evaluate(folder, **options):
        xitek.evaluate(rule_file, out=folder, **GRID, **options)
        return (folder / "summary.csv").read_bytes()

    return evaluate


@pytest.fixture(scope="module")
def alone(summary_bytes, tmp_path_factory):
    return summary_bytes(tmp_path_factory.mktemp("alone"), jobs=1)


def test_a_grid_ranks_files_in_every_cell(tmp_path):
    for name, text in {"a/rules.txt": STARVED, "b/rules.txt": RULES, "fixed.txt": RULES}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    evaluation = xitek.evaluate(
        sorted(tmp_path.rglob("*.txt")),
        QUICK,
        climates=["chartres", "toulouse"],
        soils="craie",
        scenarios="tracc-2050",
        seasons=300,
        per_season=True,
        lang="fr",
        jobs=1,
    )
    summary = evaluation.summary
    assert list(summary.strategy) == 4 * ["practice", "fixed", "a/rules", "b/rules", "fixed.txt"]
    cells = summary[["climate", "soil", "scenario"]].drop_duplicates().to_numpy().tolist()
    assert cells == [
        [climate, "craie", scenario]
        for climate in ("chartres", "toulouse")
        for scenario in ("current", "tracc-2050")
    ]
    assert len(evaluation.seasons) == 300 * len(summary)
    assert evaluation.verdict[3].startswith("3. a/rules")
    assert "Quand le climat change" in evaluation.report_html()


def test_two_workers_give_the_same_bytes(alone, summary_bytes, tmp_path, monkeypatch):
    (tmp_path / "blé d'été").mkdir()
    monkeypatch.chdir(tmp_path / "blé d'été")
    assert summary_bytes(Path("out"), jobs=2) == alone


class WorkerKiller:
    """Kills one worker when the first seasons come back."""

    def __init__(self, pid):
        self.pid = pid

    def advance(self, step, done):
        if self.pid and step.startswith("Scoring") and done > 0:
            psutil.Process(self.pid).kill()
            self.pid = None

    def note(self, text):
        pass


def test_dask_gives_the_same_bytes_even_when_a_worker_dies(alone, summary_bytes, tmp_path):
    layout = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", processes=True, **layout) as cluster:
        address = cluster.scheduler_address
        with Client(address) as client:
            killer = WorkerKiller(min(client.run(os.getpid).values()))
        assert summary_bytes(tmp_path / "killed", dask=address, progress=killer) == alone
        assert killer.pid is None


class Cancelled(Exception):  # noqa: N818
    pass


class Canceller(WorkerKiller):
    def advance(self, step, done):
        if step.startswith("Scoring") and done > 0:
            raise Cancelled


def test_a_progress_that_raises_cancels_and_leaves_no_folder(summary_bytes, tmp_path):
    with pytest.raises(Cancelled):
        summary_bytes(tmp_path / "out", jobs=1, progress=Canceller(None))
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_workers_and_leaves_no_folder(rule_file, tmp_path):
    options = "--seasons 2000000 --per-season --jobs 2 --out out"
    run = psutil.Popen(
        [sys.executable, "-m", "xitek", "evaluate", rule_file, *options.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        # A test run started in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while not list(tmp_path.rglob("seasons.csv")):
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.1)
        workers = run.children(recursive=True)
    finally:
        os.killpg(run.pid, signal.SIGINT)
    _, said = run.communicate(timeout=60)
    assert "Traceback" not in said
    _, left = psutil.wait_procs(workers, timeout=5)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seasons": 10**12}, "seasons is"),
        ({"seasons": 10**7, "per_season": True}, "give `out`"),
        ({"soils": ["craie", "Craie"]}, "two cells"),
        ({"jobs": 0}, "jobs is"),
        ({"lang": "de"}, "the language is"),
    ],
)
def test_bad_options_are_refused_before_any_work(options, message):
    with pytest.raises(InputError, match=message):
        xitek.evaluate({"own": RULES}, **options)
