from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import xitek
from crop_model import VARIANT_COUNT
from xitek.sheets.carried import carried_lines, parse_carried
from xitek.study.setting import resolve
from xitek.trials.ranges import remaining_error

RUE = "growth.radiation_use_efficiency"
YIELD = "grain_yield_dry_t_ha"
SHIPPED = xitek.load_parameters()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return xitek.write_trials_template(tmp_path_factory.mktemp("trials") / "made-up")


@pytest.fixture(scope="module")
def calibration(folder):
    return xitek.calibrate_trials(folder, fit=[RUE], folds=0)


def test_the_remaining_error_is_what_the_simulated_spread_leaves():
    residuals = np.random.default_rng(0).normal(0, 5, 20_000)
    trials = pd.Series(np.arange(20_000) // 10)
    assert remaining_error(residuals, np.full(20_000, 3.0), trials) == pytest.approx(4, rel=0.03)
    assert remaining_error(residuals, np.full(20_000, 9.0), trials) == 0


def test_only_yield_and_protein_have_a_range_and_a_soil_test_narrows_it(folder):
    def widths(trials):
        table = xitek.predict_trials(trials).table.dropna(subset="low")
        assert set(table.variable) == {YIELD, "protein_pct"}
        assert table.eval("low < value < high").all()
        return table.query("variable == @YIELD and plot.str.endswith('N000')").eval("high - low")

    trials = xitek.read_trials(folder)
    untested = replace(trials, plots=trials.plots.assign(mineral_n_kg_ha=np.nan))
    assert widths(trials).mean() < widths(untested).mean()


def test_a_calibration_changes_the_doubt_on_what_it_fitted_and_keeps_the_rest(calibration):
    own = calibration.parameters.variants
    changed = {name for name in own if own[name] != SHIPPED.variants.get(name)}
    assert {name.partition(".")[0] for name in changed - {RUE}} == {"sites", "varieties"}
    assert len(set(own[RUE])) > VARIANT_COUNT / 2
    # Three years of dates tell the earliness better than its prior, whose SD is one note.
    assert 0 < np.std(own["varieties.Rubisko.heading_note"]) < 0.8


def test_a_file_and_a_rule_file_keep_a_calibrations_variants(calibration, tmp_path):
    calibration.save(tmp_path / "mine.toml")
    assert xitek.load_parameters(tmp_path / "mine.toml") == calibration.parameters
    setting = resolve(xitek.revise("default", field={"parameters": str(tmp_path / "mine.toml")}))
    carried = resolve(parse_carried("\n".join(carried_lines(setting)), "rules.txt"))
    assert carried.problem.parameters.variant(7).values == calibration.parameters.variant(7).values
    assert carried.problem.parameters.variant(7).varieties == (
        calibration.parameters.variant(7).varieties
    )


def test_a_file_is_one_model_unless_it_has_a_table_of_variants(tmp_path):
    path, text = tmp_path / "own.toml", "[growth]\nradiation_use_efficiency = 3.3\n"
    path.write_text(text)
    assert xitek.load_parameters(path).variants is None
    path.write_text(text + "[variants]\n")
    moved = xitek.load_parameters(path).variant(3)[RUE]
    assert moved == pytest.approx(3.3 + SHIPPED.variant(3)[RUE] - SHIPPED[RUE])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (f'[variants]\n"{RUE}" = [0.1]', "must list 20 numbers"),
        (f'[variants]\n"{RUE}" = {["a"] * 20}', "give a number"),
        (f'[variants]\n"growth.radiation_use_eficiency" = {[0] * 20}', "did you mean"),
        ("[remaining_errors]\nprotein_pct = -1", "give a number from 0"),
    ],
)
def test_faulty_variants_are_refused(tmp_path, lines, message):
    (tmp_path / "own.toml").write_text(lines)
    with pytest.raises(xitek.InputError, match=message):
        xitek.load_parameters(tmp_path / "own.toml")


def test_ranges_hold_most_reference_harvests(reference_data):
    trials = xitek.read_trials(reference_data / "trials")
    harvests = trials.observations.query("at_harvest")[["plot", "variable", "value"]]
    table = xitek.predict_trials(trials).table.dropna(subset="low").drop(columns="value")
    held = harvests.merge(table).eval("held = low <= value <= high").groupby("variable").held.mean()
    assert held.between(0.7, 0.92).all(), held
