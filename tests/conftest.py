import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real weather and trials, which belongs to others and does not ship."""
    folder = os.environ.get("XITEK_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("XITEK_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def run_xitek():
    """Run the command in its own process, as a user does."""

    def run(*arguments, cwd=None):
        return subprocess.run(
            [sys.executable, "-m", "xitek", *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    return run
