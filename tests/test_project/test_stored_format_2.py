"""Files of format 2 open, whole, in every later release. Never edit or rebuild format_2/.

It is a tiny exploration of two fields, less its report, and its sheet exported in each format.
"""

import tomllib
from pathlib import Path

import numpy as np
import pytest

import xitek
from xitek.study.writing import study_text

STORED = Path(__file__).parent / "format_2"
RESULTS = STORED / "results"


@pytest.fixture(scope="module")
def results():
    return xitek.open_results(RESULTS)


def test_every_key_of_the_study_keeps_its_value(results):
    stored = tomllib.loads((RESULTS / "study.toml").read_text("utf-8"))
    again = tomllib.loads(study_text(results.study))
    for table in stored.keys() - {"weather"}:
        if isinstance(stored[table], dict):
            keys = stored[table].keys() - {"parameters"}  # a path, which is made absolute
            assert {k: again[table][k] for k in keys} == {k: stored[table][k] for k in keys}
    assert [p.name for p in results.process.problem.farm.parcels] == ["Le Bourg", "Les Noues"]


def test_figures_and_learned_values_are_kept(results):
    row = results.summary.set_index("strategy").loc["fixed"]
    assert (row.margin_eur_ha, row.yield_q_ha) == (1001.9685, 80.7005)
    with np.load(RESULTS / "q_functions" / "rollout.npz") as stored:
        for stage, values in enumerate(results.q_function().by_stage):
            assert np.array_equal(values.table, stored[f"arr_{stage}"])


@pytest.mark.parametrize("ending", ["txt", "csv", "json", "xlsx"])
def test_an_exported_sheet_keeps_its_study(results, ending):
    path = STORED / "rules" / f"exported.{ending}"
    assert xitek.check_rules(path).sheet.stages == results.sheet().stages
    # Nouvelle-Aquitaine has no cap of 100 kg on a dose: 200 − 40 − 50.
    advice = xitek.advise(path, "N2", {"bilan": 200, "qt_N1": 40, "J_1cm": "25/03"})
    assert advice.decisions == {"date_N2": "25/03", "qt_N2": 110}
