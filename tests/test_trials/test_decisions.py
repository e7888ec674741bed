"""Best rates and contrasts, on made-up pairs whose answers are known by reasoning."""

import numpy as np
import pandas as pd
import pytest

from xitek.trials import decisions, read_trials
from xitek.trials.curves import best_rate_kg_ha, linear_exponential, quadratic_plateau
from xitek.trials.search import approximate_sds, least_misfit
from xitek.trials.treatments import FACTORS
from xitek.trials.weights import weighing

RATES = np.arange(0.0, 301, 50)
DRY_EUR_T = 190 / 0.85
BREAK_EVEN_T_KG = 1.2 / DRY_EUR_T
BEND = 1e-4  # t/ha per (kg N/ha)²


def plateau(best_kg_ha):
    """Its slope, 2 × BEND × (join − N), falls to the break-even ratio at that rate."""
    join = best_kg_ha + BREAK_EVEN_T_KG / (2 * BEND)
    return 9 - BEND * np.maximum(join - RATES, 0) ** 2


def pairs(*series):
    usual = dict.fromkeys(FACTORS, 0) | {"protected": True, "wheat_number": 1, "group": ""}
    usual |= {"variable": "grain_yield_dry_t_ha", "at_harvest": True, "source": "s", "plot": ""}
    tables = (
        pd.DataFrame(usual | {"nitrogen_kg_ha": RATES, "series": index, "harvest_year": 2020} | own)
        for index, own in enumerate(series)
    )
    return pd.concat(tables, ignore_index=True)


def test_each_curve_finds_the_rate_at_which_nitrogen_stops_paying():
    assert best_rate_kg_ha(quadratic_plateau(RATES, plateau(180)), RATES) == 180
    # The slope of 9 − 6 × 0.99^N is −6 ln(0.99) × 0.99^N.
    best_kg_ha = np.log(BREAK_EVEN_T_KG / (-6 * np.log(0.99))) / np.log(0.99)
    curve = linear_exponential(RATES, 9 - 6 * 0.99**RATES)
    assert best_rate_kg_ha(curve, RATES) == round(best_kg_ha)


@pytest.mark.parametrize(("yields", "expected"), [(RATES / 20, 300), (9 - RATES / 100, 0)])
def test_a_best_rate_is_never_outside_those_tried(yields, expected):
    assert best_rate_kg_ha(linear_exponential(RATES, yields), RATES) == expected


def test_following_the_model_is_priced_on_the_measured_curves():
    table = pairs(
        {"trial": "a", "observed": plateau(160), "simulated": plateau(170) - 2},
        {"trial": "b", "observed": plateau(200), "simulated": plateau(200)},
    )
    rates = decisions.best_rates(table).query("curve == 'quadratic_plateau'")
    (errors,) = decisions.best_rate_errors(rates).to_dict("records")
    # Near its best rate, the margin falls with the square of the distance.
    eur_per_kg2 = DRY_EUR_T * BEND
    assert rates["flat"].tolist() == [180, 180]
    assert errors["bias"] == 5
    assert errors["possible_eur_ha"] == pytest.approx(eur_per_kg2 * 20**2, abs=0.1)
    assert errors["gain_eur_ha"] == pytest.approx(eur_per_kg2 * (20**2 - 10**2 / 2), abs=0.1)


def test_a_contrast_pairs_only_plots_that_differ_in_nothing_else():
    untreated = {"protected": False, "observed": plateau(180), "simulated": plateau(150)}
    table = pairs(
        untreated,
        {"observed": plateau(180) + 1.5, "simulated": plateau(150) + 1},
        {"variety": 1, "observed": 3, "simulated": 12},
    )
    errors = decisions.contrast_errors(decisions.contrasts(table))
    assert errors[["contrast", "nitrogen"]].to_numpy().tolist() == [
        ["fungicide", "high"],
        ["fungicide", "low"],
    ]
    assert errors["observed"].tolist() == pytest.approx([1.5, 1.5])
    assert errors["bias"].tolist() == pytest.approx([-0.5, -0.5])


def test_an_error_shared_by_a_whole_trial_weighs_less_than_one_in_the_response():
    weights = weighing(pairs({"observed": plateau(180)}).assign(site="A", soil_is_measured=False))
    response = (RATES - RATES.mean()) / RATES.std()
    assert 0 < np.sum((weights @ np.ones(len(RATES))) ** 2) < np.sum((weights @ response) ** 2) / 5


def test_the_search_solves_a_ridge_regression_and_keeps_to_its_bounds():
    rng = np.random.default_rng(0)
    slopes, target, wide = rng.normal(size=(30, 4)), rng.normal(size=30) * 5, np.full(4, 9.0)
    precision = slopes.T @ slopes + np.eye(4)
    z, measured = least_misfit(lambda z: slopes @ z - target, lambda _: slopes, -wide, wide)
    sd = approximate_sds(measured)
    assert z == pytest.approx(np.linalg.solve(precision, slopes.T @ target), abs=2e-3)
    assert sd == pytest.approx(np.diag(np.linalg.inv(precision)) ** 0.5)
    z, _ = least_misfit(
        lambda z: 10 * (z - [5, -5, 0, 0]), lambda _: 10 * np.eye(4), -wide, wide / 9
    )
    assert z == pytest.approx([1, -500 / 101, 0, 0], abs=2e-3)


def test_a_wheats_place_in_the_rotation_is_read_or_inferred(folder):
    plots = pd.read_csv(folder / "plots.csv").assign(
        previous_crop=["colza", "wheat", "wheat", "wheat", "wheat", "colza", "", "wheat", "wheat"],
        group=["", "second_wheat", "no_fungicide", "", "continuous", "", "", "", ""],
        wheat_number=[*[None] * 6, 2, 12, None],
    )
    plots.to_csv(folder / "plots.csv", index=False)
    assert read_trials(folder).plots["wheat_number"].tolist() == [1, 2, 3, 2, 3, 1, 2, 3, 2]
