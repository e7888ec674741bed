"""From the errors on plots to independent residuals, as generalised least squares needs them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from xitek.trials import choices
from xitek.trials.curves import best_rate_kg_ha, linear_exponential
from xitek.trials.decisions import nitrogen_series
from xitek.trials.replay import Floats


def weighing(table: pd.DataFrame, terms: bool = False) -> sparse.csr_array:
    """The matrix [residuals, observations] that weighs `simulated − observed`.

    Errors follow a nested model, of plots within series within trials. Each plot is compared with
    its series' mean, each series with its trial's, and each trial's mean with zero.
    """
    table = table.reset_index(drop=True)
    absolute, relative = np.array([choices.EXPECTED_ERRORS[name] for name in table["variable"]]).T
    scaled = _diagonal(1 / (absolute + relative * table["observed"].to_numpy()))
    of_trial = table.groupby(["variable", "trial"])
    series = table.groupby(["variable", "series"]).ngroup().to_numpy()
    first_of_series = np.unique(series, return_index=True)[1]
    trial = of_trial.ngroup().to_numpy()[first_of_series]
    first_of_trial = first_of_series[np.unique(trial, return_index=True)[1]]

    trials = table.groupby(["variable", "source"])["trial"].transform("nunique").to_numpy()
    source_worth = _worth(trials, choices.FULL_SOURCE)
    worth = source_worth * _worth(of_trial["plot"].transform("size").to_numpy(), choices.FULL_TRIAL)

    plot_variance = np.full(len(table), choices.PLOT_SHARE**2)
    series_means, series_variance = _means(scaled, plot_variance, series, choices.SERIES_SHARE)
    trial_share = choices.TRIAL_SHARE_WITH_TERMS if terms else choices.TRIAL_SHARE
    trial_means, trial_variance = _means(series_means, series_variance, trial, trial_share)
    parts = (
        (scaled - series_means[series], worth / plot_variance),
        (series_means - trial_means[trial], worth[first_of_series] / series_variance),
        (trial_means, source_worth[first_of_trial] / trial_variance),
    )
    rows = [_diagonal(np.sqrt(weight)) @ part for part, weight in parts]
    return sparse.csr_array(sparse.vstack([*rows, *_slopes_at_best_rates(table, worth)]))


def _worth(count: Floats, full: float) -> Floats:
    return np.asarray(np.sqrt(np.minimum(full / count, 1)))


def _diagonal(values: Floats) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(values))


def _means(
    members: sparse.csr_array, variance: Floats, groups: NDArray[np.integer], shared_sd: float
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
