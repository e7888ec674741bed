"""XITEK against its peers, and its scaling, as ratios measured in one run (Linux or macOS).

The peers live in their own environment, since some are GPL and some pin numpy:

    python -m venv peers && peers/bin/pip install pcse==6.0.13 aquagrid==0.3.2 torchcrop==1.1.1
    python benchmarks/speed.py peers/bin/python
"""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from kernel import seasons_per_cpu_second, unbroken

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
MILLION = 1_000_000


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    total_mb: float
    largest_mb: float

    def __str__(self) -> str:
        return (
            f"{self.wall_s:.1f} s, {self.cpu_s:.1f} CPU s, {self.total_mb:.0f} MB in all, "
            f"{self.largest_mb:.0f} MB in the largest process"
        )


def peer_rate(python: str, name: str, scratch: str) -> float:
    script = Path(__file__).parent / "peers" / f"time_{name}.py"
    environment = os.environ | ONE_THREAD | {"HOME": scratch, "TMPDIR": scratch}
    printed = subprocess.check_output([python, script], env=environment, text=True)
    return float(printed.splitlines()[-1])


def cost_of(command: str, scratch: str) -> Cost:
    """The whole command, start-up and workers included."""
    cpu_before_s, started = sum(os.times()[2:4]), time.perf_counter()
    arguments = [sys.executable, "-m", "xitek", *command.split(), "--force"]
    run = psutil.Popen(arguments, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    total_mb = largest_mb = 0.0
    while run.poll() is None:
        try:
            sizes_mb = [p.memory_info().rss / 1e6 for p in (run, *run.children(recursive=True))]
        except psutil.NoSuchProcess:
            continue
        total_mb, largest_mb = max(total_mb, sum(sizes_mb)), max(largest_mb, *sizes_mb)
        time.sleep(0.25)  # looking more often takes a core from the workers
    assert run.returncode == 0, f"xitek {command} failed"
    wall_s, cpu_s = time.perf_counter() - started, sum(os.times()[2:4]) - cpu_before_s
    cost = Cost(wall_s, cpu_s, total_mb, largest_mb)
    print(f"xitek {command}: {cost}", flush=True)
    return cost


def main(peers_python: str) -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        peers = {n: peer_rate(peers_python, n, scratch) for n in ("pcse", "aquagrid", "torchcrop")}
        (kernel,) = seasons_per_cpu_second(unbroken)
        for name, rate in {**peers, "XITEK kernel": kernel}.items():
            print(f"{name}: {rate:,.1f} seasons a CPU second", flush=True)
        cost_of("explore --effort 0.02 --seasons 100 --out compiled", scratch)
        explore = cost_of("explore --out run", scratch)
        evaluate = "evaluate run/rules.txt --out scored"
        default = cost_of(f"{evaluate} --jobs 1", scratch)
        tenth = cost_of(f"{evaluate} --jobs 1 --seasons {MILLION // 10}", scratch)
        million = cost_of(f"{evaluate} --jobs 1 --seasons {MILLION}", scratch)
        grid = (
            f"{evaluate} --soil limon-profond --soil craie --scenario tracc-2100 --seasons 400000"
        )
        pairs = [[cost_of(f"{grid} --jobs {n}", scratch).wall_s for n in (1, 2)] for _ in range(3)]
        cost_of("explore --alternatives 6 --out run", scratch)
        cost_of("explore --thorough --out run", scratch)
    ratios = {
        "kernel / aquagrid": kernel / peers["aquagrid"],
        "kernel / torchcrop": kernel / peers["torchcrop"],
        "evaluate / PCSE, a million seasons": 3 * MILLION / million.cpu_s / peers["pcse"],
        "evaluate / PCSE, 100,000 seasons": 3 * MILLION / 10 / tenth.cpu_s / peers["pcse"],
        "evaluate / PCSE, 20,000 seasons": 3 * 20_000 / default.cpu_s / peers["pcse"],
        "default explore, in PCSE seasons": explore.cpu_s * peers["pcse"],
        "time for ten times the seasons": million.wall_s / tenth.wall_s,
        "two workers / one, median": statistics.median(alone / paired for alone, paired in pairs),
    }
    for name, ratio in ratios.items():
        print(f"{name}: {ratio:,.2f}")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).absolute()))
