"""XITEK's kernel against other crop models, as ratios measured in one run.

The peers live in their own environment, since some are GPL and some pin numpy:

    python -m venv peers && peers/bin/pip install pcse==6.0.13 aquagrid==0.3.2 torchcrop==1.1.1
    python benchmarks/peer_models.py peers/bin/python [aquagrid pcse torchcrop]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from kernel import seasons_per_cpu_second, unbroken

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def peer_rate(python: Path, name: str) -> float:
    script = Path(__file__).parent / "peers" / f"time_{name}.py"
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | ONE_THREAD | {"HOME": scratch, "TMPDIR": scratch}
        printed = subprocess.check_output([python, script], env=environment, text=True)
    return float(printed.splitlines()[-1])


if __name__ == "__main__":
    (own,) = seasons_per_cpu_second(unbroken)
    print(f"XITEK: {own:,.0f} seasons a CPU second")
    for peer in sys.argv[2:] or ("aquagrid", "torchcrop", "pcse"):
        rate = peer_rate(Path(sys.argv[1]).absolute(), peer)
        print(f"{peer}: {rate:,.1f} seasons a CPU second; XITEK is {own / rate:,.0f} times as fast")
