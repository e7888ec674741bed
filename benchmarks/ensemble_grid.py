"""Time `xitek evaluate` on an ensemble: in one place, then over every climate and soil on Dask.

    python benchmarks/ensemble_grid.py one
    python benchmarks/ensemble_grid.py grid --workers 1 2 --seasons 1024 [--climates 3] [--soils 2]

Both first explore the default study, unless `--rules` names the folder of such an exploration.
The cluster is started here, on 127.0.0.1. Memory is the resident size of each process.
"""

import argparse
import hashlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from distributed import LocalCluster

import crop_model
import weather
import xitek
from xitek.cli.bars import Bars, progress_bars

ENSEMBLE = "tracc-2100-models"
SCORING = "Scoring"
XITEK = (sys.executable, "-m", "xitek")


def one_place(folder: Path, scratch: Path) -> None:
    """Three sheets on 20,000 seasons of each member, with the baselines of their folder."""
    text = (folder / "rules.txt").read_text("utf-8")
    sheets = [folder / "rules.txt"]
    for name, day in {"early": "05/10", "late": "30/10"}.items():
        sheets.append(scratch / f"{name}.txt")
        sown = re.sub(r"date_semis = \S+( \[.*?])?", f"date_semis = {day}", text, count=1)
        sheets[-1].write_text(sown, "utf-8")
    command = [*XITEK, "evaluate", *sheets, "--scenario", ENSEMBLE]
    for jobs in ("1", "2"):
        start, before = time.perf_counter(), _children_cpu_s()
        options = ["--seasons", "20000", "--jobs", jobs, "--out", scratch / f"jobs-{jobs}"]
        subprocess.run([*command, *options], check=True, capture_output=True)
        cpu_s = _children_cpu_s() - before
        print(f"--jobs {jobs}: {time.perf_counter() - start:.1f} s, {cpu_s:.1f} CPU s")


def _children_cpu_s() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


class Watch:
    """Progress that shows its bars, and records time and memory at each quarter of the scoring."""

    def __init__(self, bars: Bars, workers: list[psutil.Process]) -> None:
        self.bars, self.workers, self.start = bars, workers, time.perf_counter()
        self.cpu_s = -self._cpu_s()
        self.quarters: dict[int, str] = {}

    def advance(self, step: str, done: float) -> None:
        self.bars.advance(step, done)
        if step.startswith(SCORING):
            self.quarters.setdefault(int(4 * done), self.state())

    def note(self, text: str) -> None:
        self.bars.note(text)

    def state(self) -> str:
        own, *others = (p.memory_info().rss / 1e6 for p in (psutil.Process(), *self.workers))
        return (
            f"{time.perf_counter() - self.start:6.1f} s, {self.cpu_s + self._cpu_s():6.1f} CPU s, "
            f"client and scheduler {own:.0f} MB, largest worker {max(others):.0f} MB"
        )

    def _cpu_s(self) -> float:
        return sum(sum(p.cpu_times()[:2]) for p in (psutil.Process(), *self.workers))


def grid(folder: Path, scratch: Path, count: int, asked: argparse.Namespace) -> None:
    climates = list(weather.built_in_climates())[: asked.climates]
    soils, out = list(crop_model.SOILS)[: asked.soils], scratch / f"workers-{count}"
    layout = {"n_workers": count, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **layout) as cluster, progress_bars() as bars:
        watch = Watch(bars, [psutil.Process(nanny.pid) for nanny in cluster.workers.values()])
        evaluation = xitek.evaluate(
            folder / "rules.txt",
            climates=climates,
            soils=soils,
            scenarios=ENSEMBLE,
            seasons=asked.seasons,
            out=out,
            dask=cluster.scheduler_address,
            progress=watch,
        )
        end = watch.state()
    digest = hashlib.sha256((out / "summary.csv").read_bytes()).hexdigest()[:12]
    print(f"{count} workers, {len(evaluation.summary):,} rows, summary.csv {digest}")
    for quarter, state in watch.quarters.items():
        print(f"  {25 * quarter:3} % scored: {state}")
    print(f"  with report: {end}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=("one", "grid"))
    parser.add_argument("--rules", type=Path, help="the folder of an exploration")
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the results")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--seasons", type=int, default=1024)
    parser.add_argument("--climates", type=int, default=15)
    parser.add_argument("--soils", type=int, default=7)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = asked.out or Path(name)
        scratch.mkdir(exist_ok=True)
        if (folder := asked.rules) is None:
            folder = scratch / "explored"  # in another process, whose memory is not counted
            subprocess.run([*XITEK, "explore", "--out", folder], check=True, capture_output=True)
        if asked.case == "one":
            one_place(folder, scratch)
        for count in asked.workers if asked.case == "grid" else ():
            grid(folder, scratch, count, asked)
