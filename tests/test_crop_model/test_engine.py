"""The compilation of the kernel. Each test runs in a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import llvmlite.binding
import pytest

import crop_model

ROOT = Path(crop_model.__file__).parents[1]

ONE_SEASON = """
import numpy as np, crop_model as m
from crop_model import kernel
day = np.arange(380)[:, None]
warmth = 11 + 8 * np.cos((day + 45) / 58)
forcing = m.prepare_forcing(
    warmth - 4, warmth + 4, 6.0 * (day % 3 == 0), warmth, (day[:, 0] + 243) % 365 + 1, 48, 420)
field = m.Field(m.SOILS["craie"], m.PREVIOUS_CROPS["colza"], (m.VARIETIES["Apache"],), 0.8)
crop = m.start(forcing, field, m.load_parameters(), {})
crop = crop.plan_sowing(44, 0, 250).plan(m.Input.NITROGEN, 200, 150)
crop = crop.plan_harvest(0, 15).advance(380)
print(crop.yield_q_ha[0], sum(kernel._compiled_advance.dispatcher.stats.cache_hits.values()))
"""


def run_one_season(folder, script=ONE_SEASON, **variables):
    environment = {**os.environ, "PYTHONPATH": str(folder), "NUMBA_DISABLE_JIT": "0", **variables}
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return [float(word) for word in done.stdout.split()]


@pytest.mark.slow
def test_an_edited_equation_is_recompiled_and_stays_in_single_precision(tmp_path):
    package = Path(crop_model.__file__).parent
    shutil.copytree(package, tmp_path / "crop_model")
    run_one_season(tmp_path)
    original, cache_hits = run_one_season(tmp_path)
    assert cache_hits == 1

    canopy = tmp_path / "crop_model" / "processes" / "canopy.py"
    source = canopy.read_text(encoding="utf-8")
    canopy.write_text(
        source.replace("* season.interception", "* season.interception * Real(0.5)"),
        encoding="utf-8",
    )
    count_doubles = "print(str(kernel._compiled_advance.dispatcher.inspect_llvm()).count('fpext'))"
    edited, cache_hits, doubles = run_one_season(tmp_path, ONE_SEASON + count_doubles)
    assert edited < 0.8 * original
    assert cache_hits == 0
    assert doubles == 0


def test_plain_python_agrees_with_the_compiled_kernel():
    script = ONE_SEASON.partition(", sum(")[0] + ")"
    (interpreted,) = run_one_season(ROOT, script, NUMBA_DISABLE_JIT="1")
    assert interpreted == pytest.approx(run_one_season(ROOT)[0], rel=1e-4)


SMALL_KERNEL = """
import numpy as np
from crop_model.engine.compiling import Kernel, on_lanes
from crop_model.engine.lanes import EVERY_LANE, aligned_block
from crop_model.state import ROW_NAMES, ROWS

def grow(season, rate):
    season.lai += rate

@on_lanes
def step(seasons):
    seasons.run(grow, np.float32(2.5))
    return seasons

def run(block):
    step(block, EVERY_LANE)

block, kernel = aligned_block(len(ROW_NAMES)), Kernel(run)
block[ROWS["lai"]] = 2.5
kernel(block)
print(block[ROWS["lai"]].mean(), sum(kernel.dispatcher.stats.cache_hits.values()))
"""
EXPECTED_SUM = 2.5 + 2.5


def run_small_kernel(folder):
    paths = os.pathsep.join([str(folder), str(ROOT)])
    return run_one_season(folder, "import small", PYTHONPATH=paths, NUMBA_CACHE_DIR="")


def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path):
    def cut_short(content):
        return content[:100]

    def zeroed_within(content):
        return content[:500] + bytes(1000) + content[1500:]

    (tmp_path / "small.py").write_text(SMALL_KERNEL, encoding="utf-8")
    assert run_small_kernel(tmp_path) == [EXPECTED_SUM, 0]
    for suffix, damage in (("nbc", zeroed_within), ("nbi", cut_short)):
        (file,) = tmp_path.glob(f"__pycache__/*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert run_small_kernel(tmp_path) == [EXPECTED_SUM, 0]
    assert run_small_kernel(tmp_path) == [EXPECTED_SUM, 1]


def test_the_weather_and_the_learners_have_the_same_cache():
    ours, theirs = ROOT / "crop_model/engine/caching.py", ROOT / "weather/caching.py"
    assert ours.read_bytes() == theirs.read_bytes()
    script = (
        "from weather.kernel import generate; from xitek.learning.kernels import update\n"
        "print(*(int(type(f._cache).__name__ == '_Cache') for f in (generate, update)))"
    )
    assert run_one_season(ROOT, script) == [1, 1]


def test_an_equation_that_branches_is_refused(tmp_path):
    branching = SMALL_KERNEL.replace("+= rate", "+= rate if season.lai > 1 else 0")
    (tmp_path / "small.py").write_text(branching, encoding="utf-8")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run_small_kernel(tmp_path)
    assert "An equation cannot branch" in failure.value.stderr


@pytest.mark.slow
@pytest.mark.parametrize(("name", "features"), [("generic", ""), ("haswell", "+avx2,+fma")])
def test_older_processors_grow_the_same_crop_without_masked_stores(tmp_path, name, features):
    if features and not llvmlite.binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    assembly = "str(kernel._compiled_advance.dispatcher.inspect_asm())"
    older, _, masked, widest = run_one_season(
        ROOT,
        ONE_SEASON + f"print(*map({assembly}.count, ('maskmov', 'zmm')))",
        NUMBA_CPU_NAME=name,
        NUMBA_CPU_FEATURES=features,
        NUMBA_CACHE_DIR=str(tmp_path),
    )
    assert older == pytest.approx(run_one_season(ROOT)[0], rel=1e-5)
    assert masked == widest == 0


def test_numba_is_loaded_only_to_run_a_season():
    script = "import sys, crop_model; crop_model.Crop; print(int('numba' in sys.modules))"
    assert run_one_season(ROOT, script) == [0]
