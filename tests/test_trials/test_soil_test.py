import itertools

import pandas as pd
import pytest

from xitek import predict_trials

DOSES = {"nitrogen": 60, "urea": 5, "slurry": 30, "manure": 30}
DAYS = ("2020-09-05", "2020-10-01", "2020-10-13", "2020-10-14")


def predicted(folder, test_day):
    """The yields of a control and of plots with one early dose, all with the same soil test."""
    doses = [
        (f"{name} {day}", day, name, DOSES[name]) for name, day in itertools.product(DOSES, DAYS)
    ]
    spread = pd.DataFrame(doses, columns=["plot", "date", "input", "amount"])
    spread.to_csv(folder / "applications.csv", index=False)
    plots = pd.DataFrame({"plot": ["control", *spread["plot"]], "start_date": test_day})
    plots = plots.assign(
        weather="made_up.csv", sowing_date=DAYS[-1], latitude=48, mineral_n_kg_ha=40
    )
    plots.to_csv(folder / "plots.csv", index=False)
    (folder / "observations.csv").unlink()
    prediction = predict_trials(folder)
    yields = prediction.table.query("variable == 'grain_yield_dry_t_ha'").set_index("plot")["value"]
    return yields, [note for note in prediction.notes if note.startswith("Fertiliser")]


@pytest.mark.parametrize("test_day", ["", "2020-10-14", "2021-02-01"])
def test_a_dose_before_the_soil_test_never_lowers_the_yield_and_is_named(folder, test_day):
    yields, (note,) = predicted(folder, test_day)
    assert (yields >= yields["control"]).all()
    assert "nitrogen 2020-10-13" in note
    assert ("nitrogen 2020-10-14" in note) == (test_day > DAYS[-1])
    assert ("has no date" in note) == (not test_day)


def test_a_dose_on_the_eve_of_an_undated_test_is_worth_one_on_the_day(folder):
    yields, _ = predicted(folder, "")
    gains = yields - yields["control"]
    assert gains["nitrogen 2020-10-13"] == pytest.approx(gains["nitrogen 2020-10-14"], rel=0.1)
