"""What 0.3.0 wrote opens, whole, in every later release. Never edit or rebuild format_3/.

It is a tiny exploration of the farm of farm_1/reviewed.db, less its report and its sheets for each
scenario, and its sheet exported. Its climate is fitted on generated weather.
"""

import tomllib
from pathlib import Path

import numpy as np
import pytest

import xitek
from xitek.sheets import open_rules
from xitek.sheets.origin import is_learned
from xitek.sheets.reading import read_rule_file
from xitek.study.writing import study_text

STORED = Path(__file__).parent / "format_3"
RESULTS = STORED / "results"


def stored(name):
    return tomllib.loads((RESULTS / name).read_text("utf-8"))


@pytest.fixture(scope="module")
def results():
    return xitek.open_results(RESULTS)


def test_every_key_of_the_study_keeps_its_value(results):
    again = tomllib.loads(study_text(results.study))
    for name, table in stored("study.toml").items():
        if isinstance(table, dict) and name != "weather":
            keys = table.keys() - {"parameters"}  # a path, which is made absolute
            assert {k: again[name][k] for k in keys} == {k: table[k] for k in keys}


def test_each_field_keeps_what_it_had_learned(results):
    parcels = results.process.problem.farm.parcels
    assert [each.name for each in parcels] == ["Le Bourg", "La Garenne"]
    for parcel, learned in zip(parcels, stored("study.toml")["field"]["learned"], strict=True):
        assert parcel.terms.model_dump(mode="json").items() >= learned["terms"].items()


def test_the_parameters_keep_their_values_terms_and_variants():
    parameters, file = xitek.load_parameters(RESULTS / "parameters.toml"), stored("parameters.toml")
    name = "growth.radiation_use_efficiency"
    assert parameters[name] == 3.3
    assert parameters.term("varieties", "Chevignon", "heading_note") == 0.5
    by_variant = [parameters.variant(number)[name] for number in range(1, 21)]
    assert by_variant == pytest.approx(np.add(3.3, file["variants"][name]))
    assert parameters.remaining_errors == file["remaining_errors"]


def test_the_climate_keeps_its_basin_and_its_months():
    climate = xitek.load_climate(RESULTS / "climate.toml")
    assert (climate.name, climate.basin, climate.latitude_deg) == ("ferme", "saone", 47.3)
    months = climate.model_dump(mode="json")["monthly"]
    assert months.items() >= stored("climate.toml")["monthly"].items()


def test_the_scenario_keeps_each_change(results):
    (scenario,) = results.process.problem.scenarios
    assert (scenario.name, scenario.basin, scenario.co2_ppm) == ("printemps sec", "saone", 480)
    assert scenario.rain_change_pct == (0, 0, -30, -30, -30, *7 * [0])
    assert scenario.wet_days_change_pct == 12 * (-20,)
    assert scenario.tmax_change_c == 12 * (2,)
    assert scenario.temperature_sd_change_pct == 12 * (10,)


def test_figures_and_learned_values_are_kept(results):
    row = results.summary.set_index(["strategy", "scenario"]).loc["fixed", "printemps sec"]
    assert (row.margin_eur_ha, row.yield_q_ha) == (750.9082, 58.1165)
    with np.load(RESULTS / "q_functions" / "rollout.npz") as tables:
        for stage, values in enumerate(results.q_function().by_stage):
            assert np.array_equal(values.table, tables[f"arr_{stage}"])


@pytest.mark.parametrize("ending", ["txt", "xlsx"])
def test_an_exported_sheet_keeps_its_study_and_is_known_as_learned(results, ending):
    path = STORED / "rules" / f"exported.{ending}"
    setting, sheet, _ = open_rules(path)
    assert sheet.stages == results.sheet().stages
    assert is_learned(read_rule_file(path), sheet)
    for part in ("climate", "scenarios", "parameters", "farm"):
        assert getattr(setting.problem, part) == getattr(results.process.problem, part)
    # The study's own programme caps a dose at 90 kg.
    seen = {"precedent": "betterave", "reliquat": 30, "bilan": 250, "qt_N1": 40, "J_1cm": "25/03"}
    assert xitek.advise(path, "N2", seen, insist=True).decisions["qt_N2"] == 90
