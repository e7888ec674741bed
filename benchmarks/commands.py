"""Whole commands, timed beside those of release 0.2.0 in one run (Linux or macOS).

    python benchmarks/commands.py [ROW ...] [--processor avx2] [--release PYTHON] [--repeats N]

Without `--release`, the release is first installed from this checkout into its own environment.
The first run after an install is always timed, since it fills each side's cache.
"""

import argparse
import compileall
import os
import platform
import resource
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from processors import PROCESSORS

RELEASE = "592de8d"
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
SOILS = ("limon-profond", "limon-moyen", "craie", "argilo-calcaire-superficiel", "terrefort")
PREVIOUS_CROPS = ("colza", "betterave", "ble", "pois")
FIELDS = 200

SHORTEST = "explore --effort 0.01 --seasons 100"
IN_BOTH = {
    "explore": "explore",
    "irrigated": "explore irrigated",
    "steered-nitrogen": "explore steered-nitrogen",
    "milling-protein": "explore milling-protein",
    "evaluate": "evaluate mine.txt --climate chartres --climate toulouse"
    " --scenario tracc-2030 --scenario tracc-2050",
    "outlook": "outlook --weather station.csv --latitude 48.5 --climate chartres"
    " --today {today} --rules mine.txt --fields fields.csv",
    "effort": "explore irrigated --effort 0.05",
    "advise": "advise mine.txt --stage N2 reliquat=42 N_sol=42 qt_N1=40 J_1cm=28/03 sol=craie",
}
QUICK_LOOKS = "quick-looks"  # every built-in study at an effort of 0.05, in this checkout alone


@dataclass(frozen=True, order=True)
class Cost:
    wall_s: float
    cpu_s: float
    memory_mb: float

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.wall_s - other.wall_s, self.cpu_s - other.cpu_s, self.memory_mb)

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s, {self.cpu_s:.1f} CPU s, {self.memory_mb:.0f} MB"


@dataclass(frozen=True)
class Side:
    """One installation, with a folder and a cache of its own."""

    python: Path
    folder: Path
    variables: dict[str, str]

    def start(self, command: str) -> psutil.Popen:
        self.folder.mkdir(exist_ok=True)
        own = self.variables | {"NUMBA_CACHE_DIR": str(self.folder / "cache")}
        with (self.folder / "out").open("w") as out, (self.folder / "err").open("w") as err:
            arguments = [self.python, "-m", "xitek", *command.split()]
            return psutil.Popen(
                arguments, cwd=self.folder, env=os.environ | own, stdout=out, stderr=err
            )

    def cost_of(self, command: str) -> Cost:
        """Start-up and workers included."""
        started, cpu_s, memory_mb = time.perf_counter(), _children_cpu_s(), 0.0
        run = self.start(command)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (run, *run.children(recursive=True))
                memory_mb = max(memory_mb, sum(each.memory_info().rss for each in family) / 1e6)
            # Looking more often would take a core from the workers.
            time.sleep(min((time.perf_counter() - started) / 50, 0.25))
        if run.returncode:
            sys.exit(f"xitek {command} failed:\n{(self.folder / 'err').read_text('utf-8')}")
        return Cost(time.perf_counter() - started, _children_cpu_s() - cpu_s, memory_mb)


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def installed_release(home: Path) -> Path:
    venv.create(home, with_pip=True)
    python, source = home / "bin" / "python", f"git+{ROOT.as_uri()}@{RELEASE}"
    subprocess.run([python, "-m", "pip", "install", "-q", source], check=True)
    return python


def write_inputs(old: Side, new: Side) -> str:
    """Give both sides the same rules, fields and weather. Return a day in its last spring."""
    old.cost_of("weather generate chartres --years 3")
    days = (old.folder / "out").read_text("utf-8")
    fields = "Parcelle;Sol;Précédent;Objectif;date_semis;reliquat\n" + "".join(
        f"P{n};{SOILS[n % 5]};{PREVIOUS_CROPS[n % 4]};{70 + n % 21};{5 + n % 23}/10;{25 + n % 47}\n"
        for n in range(FIELDS)
    )
    for side in (old, new):
        for name, text in (("mine.txt", RULES), ("station.csv", days), ("fields.csv", fields)):
            (side.folder / name).write_text(text, "utf-8")
    return f"{days.splitlines()[-1][:4]}-03-20"


def report(row: str, now: Cost, before: Cost) -> None:
    ratios = f"{now.wall_s / before.wall_s:.2f}, or {now.cpu_s / before.cpu_s:.2f} in CPU time"
    print(f"{row}: {now}; 0.2.0: {before}; ratio {ratios}", flush=True)


def compare(old: Side, new: Side, rows: list[str], repeats: int) -> None:
    before, now = (side.cost_of(SHORTEST) - side.cost_of(SHORTEST) for side in (old, new))
    report("the first run's extra wait", now, before)
    today = write_inputs(old, new)
    # A scenario has kernels of its own.
    new.cost_of("weather generate chartres --years 1 --scenario tracc-2050")
    for row in (row for row in rows if row in IN_BOTH):
        command, count = IN_BOTH[row].format(today=today), 5 if row == "advise" else repeats
        pairs = [(old.cost_of(command), new.cost_of(command)) for _ in range(count)]
        before, now = (sorted(own)[count // 2] for own in zip(*pairs, strict=True))
        report(row, now, before)
    if QUICK_LOOKS in rows:
        for study in sorted((ROOT / "xitek/study/built_in").glob("*.toml")):
            command = f"explore {study.stem} --effort 0.05"
            print(f"{command}: {new.cost_of(command)}", flush=True)


def main(scratch: Path) -> None:
    every_row = [*IN_BOTH, QUICK_LOOKS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(every_row)}; by default all")
    parser.add_argument("--processor", choices=PROCESSORS, default="native")
    parser.add_argument("--release", type=Path, help="the Python in which 0.2.0 is installed")
    parser.add_argument("--repeats", type=int, default=1, help="of which the median is given")
    asked = parser.parse_args()
    if unknown := set(asked.rows) - set(every_row):
        parser.error(f"no row is named {min(unknown)}")

    released = asked.release.absolute() if asked.release else installed_release(scratch / "release")
    for package in ("crop_model", "rules", "weather", "xitek"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as pip has done for the release
    print(f"{platform.platform()}, {os.cpu_count()} cores, {asked.processor}")
    variables = PROCESSORS[asked.processor]
    old = Side(released, scratch / "old", variables | {"PYTHONPATH": ""})
    new = Side(Path(sys.executable), scratch / "new", variables | {"PYTHONPATH": str(ROOT)})
    compare(old, new, asked.rows or every_row, asked.repeats)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
