"""XITEK's kernel against other crop models, as ratios of CPU time measured in one run.

The peers live in their own environment, since some are GPL and some pin numpy:

    python -m venv peers && peers/bin/pip install pcse==6.0.13 aquagrid==0.3.2 torchcrop==1.1.1
    python benchmarks/peer_models.py peers/bin/python [aquagrid pcse torchcrop] [--processor avx2]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from processors import PROCESSORS

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
PEERS = ("aquagrid", "torchcrop", "pcse")
OWN_RATE = "import kernel; print(*kernel.seasons_per_cpu_second(kernel.unbroken))"
ROUNDS = 3  # in each of which every model has its turn


def rate_of(python: Path, name: str, variables: dict[str, str]) -> float:
    script = ["-c", OWN_RATE] if name == "xitek" else [f"peers/time_{name}.py"]
    printed = subprocess.check_output(
        [python, *script], cwd=Path(__file__).parent, env=os.environ | variables, text=True
    )
    return float(printed.splitlines()[-1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", type=Path, help="that in which the peers are installed")
    parser.add_argument("peers", nargs="*", default=PEERS)
    parser.add_argument("--processor", choices=PROCESSORS, default="native")
    asked = parser.parse_args()
    pythons = {"xitek": Path(sys.executable)} | dict.fromkeys(asked.peers, asked.python.absolute())
    with tempfile.TemporaryDirectory() as scratch:
        variables = ONE_THREAD | PROCESSORS[asked.processor]
        variables |= dict.fromkeys(("HOME", "TMPDIR", "NUMBA_CACHE_DIR"), scratch)
        rounds = [
            {name: rate_of(python, name, variables) for name, python in pythons.items()}
            for _ in range(ROUNDS)
        ]
    for name in pythons:
        rate = statistics.median(rates[name] for rates in rounds)
        low, ratio, high = sorted(rates["xitek"] / rates[name] for rates in rounds)
        against = f"; XITEK is {ratio:,.0f} times as fast ({low:,.0f} to {high:,.0f})"
        print(f"{name}: {rate:,.1f} seasons a CPU second{'' if name == 'xitek' else against}")
