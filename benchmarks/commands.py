"""Whole commands, timed beside those of release 0.1.0 in one run (Linux or macOS).

    python benchmarks/commands.py [PYTHON_OF_THE_RELEASE]

Without an argument, the release is first installed from this checkout into its own environment.
"""

import compileall
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import dataclass
from pathlib import Path

import psutil

RELEASE = "8b074d7"
ROOT = Path(__file__).parents[1]
RULES = """ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Rubisko ET densite = 250
ÉTAPE N1
TOUJOURS date_N1 = 20/02 ET qt_N1 = 40
ÉTAPE N2
TOUJOURS date_N2 = J_1cm ET qt_N2 = 120 - 0,5 * N_sol (max 100)
ÉTAPE N3
SI INN < 0,9 ALORS qt_N3 = 60
SINON qt_N3 = 30
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
COMPILING = "explore --effort 0.01 --seasons 100 --jobs 1 --out compiled"
IN_BOTH = (
    "explore --out run",
    "evaluate run/rules.txt --out beside",
    "evaluate mine.txt --out alone",
    "evaluate run/rules.txt --seasons 1000000 --out million",
    "advise mine.txt --stage N3 INN=0.85",
    "rules check mine.txt",
)
NEW = ("explore whole-season", "explore paris-basin")
SCENARIOS = "--scenario tracc-2030 --scenario tracc-2050 --scenario tracc-2100"
GRID = f"evaluate run/rules.txt {SCENARIOS} --seasons 400000"
REPEATS = 3  # of which the median is given


@dataclass(frozen=True, order=True)
class Cost:
    wall_s: float
    memory_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:.1f} s, {self.memory_mb:.0f} MB"


def cost_of(python: Path, folder: Path, *commands: str) -> Cost:
    """Of commands that run at the same time, start-up and workers included."""
    started, memory_mb = time.perf_counter(), 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    runs = [
        psutil.Popen(
            [python, "-m", "xitek", *command.split()], cwd=folder, env=environment, **quiet
        )
        for command in commands
    ]
    while running := [run for run in runs if run.poll() is None]:
        try:
            family = [each for run in running for each in (run, *run.children(recursive=True))]
            memory_mb = max(memory_mb, sum(each.memory_info().rss for each in family) / 1e6)
        except psutil.NoSuchProcess:
            continue
        # Looking more often would take a core from the workers.
        time.sleep(min((time.perf_counter() - started) / 50, 0.25))
    assert not any(run.returncode for run in runs), f"xitek {commands[0]} failed"
    return Cost(time.perf_counter() - started, memory_mb)


def fresh_cost_of(python: Path, folder: Path, command: str) -> Cost:
    if "--out" in command:
        shutil.rmtree(folder / command.split()[-1], ignore_errors=True)
    return cost_of(python, folder, command)


def installed_release(home: Path) -> Path:
    venv.create(home, with_pip=True)
    python, source = home / "bin" / "python", f"git+{ROOT.as_uri()}@{RELEASE}"
    subprocess.run([python, "-m", "pip", "install", "-q", source], check=True)
    return python


def main(scratch: Path, released: Path) -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    for package in ("crop_model", "rules", "weather", "xitek"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as pip has done for the release
    _, new = sides = [(released, scratch / "old"), (Path(sys.executable), scratch / "new")]
    for python, folder in sides:
        folder.mkdir()
        (folder / "mine.txt").write_text(RULES, "utf-8")
        cost_of(python, folder, COMPILING)
    before = {}
    for command in IN_BOTH:
        pairs = [[fresh_cost_of(*side, command) for side in sides] for _ in range(REPEATS)]
        before[command], now = (sorted(own)[REPEATS // 2] for own in zip(*pairs, strict=True))
        ratio = now.wall_s / before[command].wall_s
        print(f"{command}: {now}; 0.1.0: {before[command]}; ratio {ratio:.2f}", flush=True)
    for command in NEW:
        now = cost_of(*new, command)
        ratio = now.wall_s / before[IN_BOTH[0]].wall_s
        print(f"{command}: {now}; {ratio:.2f} times the default explore of 0.1.0", flush=True)
    one, two = (cost_of(*new, f"{GRID} --jobs {n} --out grid{n}").wall_s for n in (1, 2))
    apart = cost_of(*new, *(f"{GRID} --jobs 1 --out apart{n}" for n in (1, 2))).wall_s
    print(f"{GRID}: {one:.1f} s; two workers are {one / two:.2f} times as fast,")
    print(f"  where two separate runs give {2 * one / apart:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        given = [Path(python).absolute() for python in sys.argv[1:]]
        main(Path(name), given[0] if given else installed_release(Path(name, "release")))
