"""From the errors on plots to independent residuals, as generalised least squares needs them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from xitek.trials import choices
from xitek.trials.curves import best_rate_kg_ha, linear_exponential
from xitek.trials.decisions import SAME_RATE_KG_HA, harvested_yields, nitrogen_series
from xitek.trials.replay import Floats
from xitek.trials.treatments import FACTORS


def expected_errors(table: pd.DataFrame) -> Floats:
    """What a good model would miss on each observation."""
    absolute, relative = np.array([choices.EXPECTED_ERRORS[name] for name in table["variable"]]).T
    return np.asarray(absolute + relative * table["observed"].to_numpy())


def weighing(table: pd.DataFrame, terms: bool = False) -> sparse.csr_array:
    """The matrix [residuals, observations] that weighs `simulated − observed`.

    Errors follow a nested model, of plots within series within trials within sites. Each plot is
    compared with its series' mean, each series with its trial's, each trial with its site's, and
    each site's mean with zero.
    """
    table = table.reset_index(drop=True)
    scaled = _diagonal(1 / expected_errors(table))
    of_trial = table.groupby(["variable", "trial"])
    series = table.groupby(["variable", "series"]).ngroup().to_numpy()
    first_of_series = np.unique(series, return_index=True)[1]
    trial = of_trial.ngroup().to_numpy()[first_of_series]
    first_of_trial = first_of_series[np.unique(trial, return_index=True)[1]]
    site = table.groupby(["variable", "site"]).ngroup().to_numpy()[first_of_trial]
    worth = _worth(of_trial["plot"].transform("size").to_numpy(), choices.FULL_TRIAL)

    plot_variance = np.full(len(table), choices.PLOT_SHARE**2)
    series_means, series_variance = _means(scaled, plot_variance, series, choices.SERIES_SHARE)
    trial_share = choices.TRIAL_SHARE_WITH_TERMS if terms else choices.TRIAL_SHARE
    trial_means, trial_variance = _means(series_means, series_variance, trial, trial_share)
    is_measured = table["soil_is_measured"].iloc[first_of_trial].groupby(site).all()
    site_share = np.where(is_measured | terms, choices.SITE_SHARE, choices.UNMEASURED_SITE_SHARE)
    site_means, site_variance = _means(trial_means, trial_variance, site, site_share)
    parts = (
        (scaled - series_means[series], worth / plot_variance),
        (series_means - trial_means[trial], worth[first_of_series] / series_variance),
        (trial_means - site_means[site], 1 / trial_variance),
        (site_means, 1 / site_variance),
    )
    rows = [_diagonal(np.sqrt(weight)) @ part for part, weight in parts]
    rows += [*_slopes_at_best_rates(table, worth), *_fungicide_responses(table)]
    return sparse.csr_array(sparse.vstack(rows))


def weighing_repeats(
    table: pd.DataFrame, counted: pd.DataFrame, terms: bool = False
) -> tuple[NDArray[np.intp], sparse.csr_array]:
    """The rows of each year or trial in `counted`, as often as it is there, and their weights."""
    copies = counted.assign(copy=counted.groupby(list(counted)).cumcount())
    rows = table.reset_index(drop=True).reset_index(names="row").merge(copies)
    rows["trial"] += " " + rows["copy"].astype(str)
    rows["series"] += rows["copy"] * len(table)
    return rows["row"].to_numpy(), weighing(rows.drop(columns="row"), terms)


def _worth(count: Floats, full: float) -> Floats:
    return np.asarray(np.sqrt(np.minimum(full / count, 1)))


def _diagonal(values: Floats) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(values))


def _means(
    members: sparse.csr_array,
    variance: Floats,
    groups: NDArray[np.integer],
    shared_sd: float | Floats,
) -> tuple[sparse.csr_array, Floats]:
    """Each group's mean, weighted by precision, and its variance with the error that all share."""
    precision = np.bincount(groups, 1 / variance)
    shares = sparse.csr_array((1 / variance / precision[groups], (groups, np.arange(len(groups)))))
    return shares @ members, np.asarray(1 / precision + shared_sd**2)


def _slopes_at_best_rates(table: pd.DataFrame, worth: Floats) -> list[sparse.csr_array]:
    """A row a series. The curve is linear in the yields, and so is its slope at a given rate."""
    rows = []
    for series in nitrogen_series(table):
        rates_kg_ha = series["nitrogen_kg_ha"].to_numpy()
        curve_of_each_plot = linear_exponential(rates_kg_ha, np.eye(len(series)))
        best = best_rate_kg_ha(curve_of_each_plot @ series["observed"].to_numpy(), rates_kg_ha)
        slopes_kg_kg = 1000 * np.gradient(curve_of_each_plot, axis=0)[best]
        row = np.zeros((1, len(table)))
        row[0, series.index] = slopes_kg_kg * np.sqrt(worth[series.index])
        rows.append(sparse.csr_array(row / choices.SLOPE_ERROR_KG_KG))
    return rows


def _fungicide_responses(table: pd.DataFrame) -> list[sparse.csr_array]:
    """A row a trial: the mean gain of its protected plots over their unprotected twins."""
    yields = harvested_yields(table).reset_index(names="row")
    alike = [factor for factor in FACTORS if factor != "protected"]
    pairs = yields[yields["protected"]].merge(yields[~yields["protected"]], on=alike)
    pairs = pairs[(pairs["nitrogen_kg_ha_x"] - pairs["nitrogen_kg_ha_y"]).abs() <= SAME_RATE_KG_HA]
    rows = []
    for _, own in pairs.groupby("trial"):
        treated, untreated = (np.bincount(own[f"row_{side}"], None, len(table)) for side in "xy")
        row = (treated - untreated) / len(own) / choices.FUNGICIDE_ERROR_T_HA
        rows.append(sparse.csr_array(row[None]))
    return rows
