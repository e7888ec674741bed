"""XITEK as a user gets it: outside the checkout, without extras, and never written to."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
EXPLORE = ["explore", "--effort", "0.02", "--seasons", "500"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def installed(source, home):
    venv.create(home / "mon blé", with_pip=True)
    scripts = home / "mon blé" / ("Scripts" if sys.platform == "win32" else "bin")
    pip = [scripts / "python", "-m", "pip", "install", "-q", "--no-compile", source]
    subprocess.run(pip, check=True, cwd=home, env=ENVIRONMENT)
    return scripts / "xitek"


def start(xitek, *arguments, home):
    return subprocess.Popen(
        [xitek, *arguments],
        cwd=home,
        env=ENVIRONMENT | {"XDG_CACHE_HOME": str(home / "cache")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def finished(run):
    said = run.communicate()[1]
    return run.returncode, said


def test_from_a_wheel_that_cannot_be_written_to_with_two_cold_starts_at_once(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT]
    subprocess.run(build, check=True)
    xitek = installed(next(tmp_path.glob("xitek-*.whl")), tmp_path)
    # Permissions do not stop root, but a file in the cache folder's place stops anyone.
    for package in ("xitek", "crop_model", "weather", "rules"):
        folder = next(xitek.parents[1].glob(f"**/site-packages/{package}"))
        for parent in {source.parent for source in folder.rglob("*.py")}:
            (parent / "__pycache__").touch()

    runs = [start(xitek, *EXPLORE, "--jobs", n, "--out", f"été {n}", home=tmp_path) for n in "12"]
    for code, said in map(finished, runs):
        assert code == 0, said
    one, two = ((tmp_path / f"été {n}" / "summary.csv").read_bytes() for n in "12")
    assert one == two
    said = finished(start(xitek, "weather", "list", "--lang", "fr", home=tmp_path))[1]
    assert "Le climat par défaut" in said

    homeless = tmp_path / "no cache at all"
    homeless.mkdir()
    (homeless / "cache").touch()
    code, said = finished(start(xitek, *EXPLORE, "--jobs", "1", home=homeless))
    assert code == 0, said

    for extra, options in {"dask": ["--dask", "unused"], "neural": ["--learner", "neural"]}.items():
        code, said = finished(start(xitek, *EXPLORE, *options, home=tmp_path))
        assert code == 2
        assert f"xitek[{extra}]" in said


def test_from_a_git_url(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    xitek = installed(f"git+{ROOT.as_uri()}", tmp_path)
    code, said = finished(start(xitek, *EXPLORE, home=tmp_path))
    assert code == 0, said
    assert (tmp_path / "xitek-default" / "report.html").is_file()
