import io

import numpy as np
import pandas as pd
import pytest

import crop_model
from xitek.trials import predict_trials, score_trials

YIELD = "grain_yield_dry_t_ha"


def test_errors_are_those_put_into_the_observations(folder):
    table = predict_trials(folder).table
    table["date"] += pd.Timedelta(days=3)
    is_yield = table["variable"] == YIELD
    table.loc[is_yield, "value"] += [1, -1, 3] * 3
    table.to_csv(folder / "observations.csv", index=False)

    errors = score_trials(folder).errors.query("source == 'all'").set_index("variable")
    assert errors.loc[YIELD, ["count", "rmse", "bias", "mae"]].tolist() == pytest.approx(
        [9, (11 / 3) ** 0.5, -1, 5 / 3]
    )
    assert errors.loc["all_stages", ["count", "bias"]].tolist() == [45, -3]
    assert errors.loc["protein_pct", "rmse"] == pytest.approx(0, abs=1e-9)
    # With three doses, the parabola passes through each dose's mean.
    observed = table.loc[is_yield, "value"].to_numpy().reshape(3, 3)
    spread = np.sqrt(observed.var(axis=0).mean())
    assert errors.loc[YIELD, "naive_rmse"] == pytest.approx(spread)
    assert errors.loc[YIELD, "naive_unseen_rmse"] == pytest.approx(1.5 * spread)


def test_predictions_use_no_observation_and_no_other_plot(folder):
    together = predict_trials(folder).table
    (folder / "observations.csv").unlink()
    for name in ("plots.csv", "applications.csv"):
        table = pd.read_csv(folder / name)
        table[table["plot"] == "demo-2023-N190"].iloc[::-1].to_csv(folder / name, index=False)
    alone = predict_trials(folder).table
    pd.testing.assert_frame_equal(alone, together.tail(len(alone)).reset_index(drop=True))


def test_dated_samples_are_compared_with_the_crop_of_that_day(folder):
    rows = [f"demo-2021-N190,{date},biomass_t_ha,5" for date in ("2021-03-01", "2021-05-01", "")]
    rows += [f"demo-2021-N190,{date},{YIELD},5" for date in ("2021-06-20", "2021-08-20")]
    text = "\n".join(["plot,date,variable,value", *rows])
    (folder / "observations.csv").write_text(text, encoding="utf-8")
    march, may, final, filling, harvested = score_trials(folder).pairs["simulated"]
    assert march < 1.5 < may < 10 < final
    assert 0 < filling < 0.8 * harvested


def test_a_measured_soil_and_irrigation_reach_the_crop(folder, edit):
    def yields():
        return predict_trials(folder).table.query(f"variable == '{YIELD}'")["value"].to_numpy()

    before = yields()
    edit("plots.csv", ",0.12,50,", ",0.12,150,")
    edit("applications.csv", "irrigation,30", "irrigation,0")
    change = yields() - before
    assert change[0] > 0.5
    assert not change[1:-1].any()
    assert change[-1] < 0


def test_the_commands_print_csv_plot_and_spare_existing_files(folder, run_xitek):
    for name in ("plots.csv", "observations.csv"):
        text = (folder / name).read_text(encoding="utf-8")
        (folder / name).write_text(text.replace("demo-2021-N000", "=1+1"), encoding="utf-8")
    predicted = run_xitek("trials", "predict", folder)
    table = pd.read_csv(io.StringIO(predicted.stdout))
    assert table.columns.tolist() == ["plot", "date", "variable", "value", "low", "high"]
    assert table["plot"][0] == "'=1+1"
    assert (table["date"].isna() == table["value"].notna()).all()

    scored = run_xitek("trials", "score", folder, cwd=folder)
    assert YIELD in scored.stdout
    assert (folder / "xitek-trials-score" / "observed_vs_simulated.png").stat().st_size > 10_000

    refused = run_xitek("trials", "calibrate", folder, "--out", folder / "plots.csv")
    assert refused.returncode == 2
    assert "--force" in refused.stderr


def test_the_errors_that_reports_quote_are_those_of_the_shipped_model(reference_data):
    errors = score_trials(reference_data / "trials_full").errors
    errors = errors.query("source == 'all'").set_index("variable")
    quoted = crop_model.shipped_accuracy().fitted
    assert errors.loc[YIELD, "rmse"] == pytest.approx(quoted.yield_rmse_t_ha, abs=0.01)
    assert errors.loc["protein_pct", "rmse"] == pytest.approx(quoted.protein_rmse_pct, abs=0.01)
    assert errors.loc["all_stages", "mae"] == pytest.approx(quoted.stage_mae_days, abs=0.1)


def test_fungicide_and_manure_reach_the_crop(folder):
    plots = pd.read_csv(folder / "plots.csv").iloc[[2] * 4]
    names = ["untreated", "sprayed", "protected", "manured"]
    plots.assign(plot=names, fungicide=["no", "yes", "", "no"]).to_csv(
        folder / "plots.csv", index=False
    )
    rows = [f"{name},2021-03-25,nitrogen,100" for name in names]
    rows += ["sprayed,2021-05-10,fungicide,0.3", "manured,2020-10-01,manure,35"]
    text = "\n".join(["plot,date,input,amount", *rows])
    (folder / "applications.csv").write_text(text, encoding="utf-8")
    (folder / "observations.csv").unlink()
    table = predict_trials(folder).table.query(f"variable == '{YIELD}'")
    untreated, sprayed, protected, manured = table["value"]
    assert untreated < sprayed < protected, "a dated spray replaces the usual programme"
    assert untreated < manured
