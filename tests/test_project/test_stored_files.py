"""What a release wrote opens, whole, in every later one. Never edit or rebuild format_1/.

It is a tiny exploration, less its report, and one sheet exported in each format.
"""

import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import xitek
from xitek.study.writing import study_text

STORED = Path(__file__).parent / "format_1"
RESULTS = STORED / "results"


@pytest.fixture(scope="module")
def results():
    return xitek.open_results(RESULTS)


def test_the_study_opens_with_its_climate_scenario_and_parameters(results):
    study, problem = results.study, results.process.problem
    assert (study.name, study.seed, study.search.max_rules) == ("Blé d'été", 7, 2)
    assert study.search.settings == {"rollout": {"bins": 4}}
    assert (problem.field.soil.name, problem.field.soil.available_water_mm) == ("ma craie", 140)
    assert (problem.climate.name, problem.climate.last_year) == ("chartres", 2020)
    (scenario,) = problem.scenarios
    assert (scenario.name, scenario.rain_change_pct) == ("été sec", 12 * (-10,))
    assert problem.parameters["growth.memory"] == 4.5
    assert problem.parameters.term("varieties", "Sidéral", "vigour") == 0.05
    assert problem.parameters.term("sites", "ferme", "growth") == -0.1
    ((limit, price),) = results.process.lagrangian.limit_prices
    assert (limit.quantity, limit.at_most, price > 0) == ("nitrogen_kg_ha", 100, True)


@pytest.mark.parametrize("ending", ["txt", "csv", "json", "xlsx"])
def test_rules_open_in_each_format_with_their_comments(results, ending):
    path = STORED / "rules" / f"reviewed.{ending}"
    sheet = xitek.check_rules(path, results.study).sheet
    assert sheet == results.sheet("current_rules")
    assert (sheet.heading, sheet.stages[1][0].comment) == ("Ma conduite", "Bilan simplifié")
    advice = xitek.advise(path, "N2", {"N_sol": 50, "J_1cm": "01/04"}, study=results.study)
    assert advice.decisions == {"date_N2": "06/04", "qt_N2": 130 - 0.8 * 50}
    assert advice.nearly_as_good == {"qt_N2": (80, 100)}


def test_the_q_function_keeps_its_tables(results):
    with np.load(RESULTS / "q_functions" / "rollout.npz") as stored:
        for stage, values in enumerate(results.q_function().by_stage):
            assert np.array_equal(values.table, stored[f"arr_{stage}"])


def test_every_key_of_the_study_keeps_its_value(results):
    stored, read = tomllib.loads((RESULTS / "study.toml").read_text("utf-8")), results.study
    again = tomllib.loads(study_text(read))
    for table in (
        "stages",
        "ranges",
        "regulation",
        "measurement_error",
        "prices",
        "goal",
        "search",
    ):
        assert {key: again[table][key] for key in stored[table]} == stored[table]


def test_stored_figures_are_kept_and_said_to_come_from_an_earlier_model(results):
    row = results.summary.set_index(["strategy", "scenario"]).loc["fixed", "current"]
    assert (row.margin_eur_ha, row.yield_q_ha, row.gain_vs_practice) == (908.1143, 68.6696, 34.7685)
    assert "come from an earlier or different model (XITEK 0.1.0)" in results.notes[0]


@pytest.mark.parametrize("kept", [slice(0), slice(40), slice(1), slice(6), slice(10)])
def test_a_summary_that_is_cut_short_is_refused(tmp_path, kept):
    folder = shutil.copytree(RESULTS, tmp_path / "results")
    lines = (folder / "summary.csv").read_bytes().splitlines(keepends=True)
    cut = b"".join(lines[kept])
    (folder / "summary.csv").write_bytes(cut[:-3] if len(lines[kept]) == len(lines) else cut)
    with pytest.raises(xitek.InputError, match="cut short"):
        xitek.open_results(folder).summary  # noqa: B018


def test_the_folder_is_scored_and_extracted_from_without_being_rewritten(results, tmp_path):
    folder = shutil.copytree(RESULTS, tmp_path / "results")
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    scored = xitek.evaluate(folder / "rules.txt", seasons=400, jobs=1).summary
    assert set(scored.strategy) == set(results.summary.strategy) - {"rollout"}
    assert set(scored.columns) >= set(results.summary.columns)
    # The model has changed since, but not what these rules spread, nor the kind of crop grown.
    then, now = (t[t.strategy == "rules"].iloc[0] for t in (results.summary, scored))
    assert (now.nitrogen_kg_ha, now.nitrogen_passes) == (then.nitrogen_kg_ha, then.nitrogen_passes)
    assert now.yield_q_ha == pytest.approx(then.yield_q_ha, rel=0.2)
    sheet, _ = xitek.extract_rules(folder, 1)
    assert [len(stage) for stage in sheet.stages] == [1, 1, 1]
    assert {file: file.read_bytes() for file in before} == before
