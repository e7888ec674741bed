import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import crop_model
from crop_model import DEFINITIONS, SOILS, VARIETIES, ParameterError, load_parameters


def test_every_parameter_is_described_and_within_its_bounds():
    for name, entry in DEFINITIONS.items():
        low, high = entry.bounds
        assert low <= entry.value <= high, name
        assert all((entry.unit, entry.source, entry.meaning)), name
        assert entry.status in ("published", "fitted", "assumed"), name
        assert (entry.prior is not None) == (entry.status == "fitted"), name


def test_the_manual_lists_the_shipped_values():
    page = (Path(__file__).parents[2] / "docs" / "parameters.md").read_text(encoding="utf-8")
    for name, entry in DEFINITIONS.items():
        assert f"| `{name.split('.')[1]}` | {entry.value:g} | {entry.unit} |" in page


def test_every_parameter_is_used():
    root = Path(crop_model.__file__).parents[1]
    files = [*root.glob("crop_model/**/*.py"), *root.glob("xitek/trials/*.py")]
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    unused = [name for name in DEFINITIONS if not re.search(rf'[."]{name.split(".")[1]}\b', source)]
    assert not unused


def test_drawn_assumptions_leave_the_rest_alone_and_give_a_plausible_crop(bare_field, manage):
    shipped = load_parameters()
    for seed in range(20):
        drawn = shipped.draw_assumed(np.random.default_rng(seed))
        changed = {name for name in DEFINITIONS if drawn[name] != shipped[name]}
        assert changed == {name for name, each in DEFINITIONS.items() if each.status == "assumed"}
        assert 70 < manage(bare_field(parameters=drawn)).advance(380).yield_q_ha.mean() < 110


def test_a_fitted_term_applies_to_its_own_variety_however_it_is_spelt(bare_field, manage):
    def heading(parameters, variety):
        field = bare_field(varieties=("Rubisko", "Apache"), parameters=parameters)
        return manage(field, variety=variety).advance(380).heading_day.mean()

    shipped = load_parameters()
    earlier = replace(shipped, varieties={"RUBISKO": {"heading_note": 1.0}})
    assert 3.5 < heading(shipped, 0) - heading(earlier, 0) < 5.5
    assert heading(shipped, 1) == heading(earlier, 1)


@pytest.mark.parametrize(
    ("original", "change", "message"),
    [
        (SOILS["craie"], {"available_water_mm": 0.18}, "available_water_mm"),
        (SOILS["craie"], {"depth_cm": 30}, "cannot hold"),
        (VARIETIES["Apache"], {"lodging_note": 12}, "lodging_note"),
        (VARIETIES["Apache"], {"vigour_pct": float("nan")}, "vigour_pct"),
    ],
)
def test_impossible_figures_are_refused(original, change, message):
    with pytest.raises(ParameterError, match=message):
        replace(original, **change)
