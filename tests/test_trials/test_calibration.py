from dataclasses import replace

import pandas as pd
import pytest

from crop_model import DEFINITIONS
from xitek import InputError
from xitek.trials import calibrate_trials, load_parameters, predict_trials, score_trials

RUE = "growth.radiation_use_efficiency"
SHIPPED = load_parameters()
PRIOR_PULLS = "three trials bring a value most of the way from its prior, and never beyond"


def observe(folder, truth):
    predict_trials(folder, truth).table.to_csv(folder / "observations.csv", index=False)


def test_a_known_parameter_is_recovered_and_the_rest_left_alone(folder):
    observe(folder, SHIPPED.with_values({RUE: 3.9}))
    result = calibrate_trials(folder, fit=[RUE], terms=False, folds=0)
    assert 0.7 < (result.parameters[RUE] - SHIPPED[RUE]) / (3.9 - SHIPPED[RUE]) < 1, PRIOR_PULLS
    assert result.parameters.with_values({RUE: SHIPPED[RUE]}).values == SHIPPED.values
    assert result.parameters.varieties == result.parameters.sites == {}
    assert result.cross_validated is None


def test_site_and_variety_terms_are_recovered_and_saved(folder, tmp_path):
    sites = {"Made-up farm": {"nitrogen_supply": -0.6}}
    observe(folder, replace(SHIPPED, sites=sites, varieties={"Rubisko": {"heading_note": 1.0}}))
    result = calibrate_trials(folder, fit=[], folds=0)
    site = result.parameters.sites["Made-up farm"]
    assert site["nitrogen_supply"] == pytest.approx(-0.6, abs=0.15)
    assert site["available_water"] == 0, "the site measured it"
    assert result.parameters.varieties["Rubisko"]["heading_note"] == pytest.approx(0.8, abs=0.2)
    result.save(tmp_path / "p.toml")
    pd.testing.assert_frame_equal(
        score_trials(folder, tmp_path / "p.toml").errors, result.fitted.errors
    )
    with pytest.raises(InputError, match="already exists"):
        result.save(tmp_path / "p.toml")


def test_absurd_observations_stop_at_the_bounds(folder):
    table = predict_trials(folder).table.query("variable == 'biomass_t_ha'").assign(value=0.5)
    table.to_csv(folder / "observations.csv", index=False)
    result = calibrate_trials(folder, fit=[RUE], terms=False, folds=0)
    assert result.parameters[RUE] == pytest.approx(DEFINITIONS[RUE].bounds[0], abs=0.01)


def test_a_trial_has_no_say_in_its_own_cross_validated_prediction(folder, edit):
    def unseen():
        pairs = calibrate_trials(folder, fit=[RUE], terms=False, jobs=1).cross_validated.pairs
        return pairs.set_index("trial")["simulated"]

    before = unseen()
    edit("observations.csv", "biomass_t_ha,3.4", "biomass_t_ha,1.0")  # in demo-2021
    after = unseen()
    assert after["demo-2021"].equals(before["demo-2021"])
    assert not after["demo-2022"].equals(before["demo-2022"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fit": ["growth.radiation_eficiency"]}, RUE),
        ({"fit": [], "terms": False}, "nothing to fit"),
        ({"folds": 1}, "2 or more"),
    ],
)
def test_a_senseless_request_is_refused(folder, options, message):
    with pytest.raises(InputError, match=message):
        calibrate_trials(folder, **options)


def test_a_fit_that_does_worse_on_unseen_years_is_not_applied(folder, tmp_path):
    table = predict_trials(folder).table.query("variable == 'grain_yield_dry_t_ha'")
    # What two years teach is always wrong for the third.
    shifts = table["plot"].str.extract(r"(\d{4})")[0].map({"2021": 1.0, "2022": -1.0}).fillna(0)
    table.assign(value=table["value"] + shifts).to_csv(folder / "observations.csv", index=False)
    result = calibrate_trials(folder, fit=[RUE], jobs=1)
    assert result.cross_validated.errors["rmse"][0] > result.before.errors["rmse"][0]
    assert not result.is_applied
    assert "not applied" in result.text()
    assert "nothing is applied" in result.notes[-1]
    result.save(tmp_path / "p.toml")
    assert load_parameters(tmp_path / "p.toml") == SHIPPED
