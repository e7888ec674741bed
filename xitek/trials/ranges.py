"""Ranges that hold a measured harvest eight times in ten."""

import numpy as np
import pandas as pd

from crop_model import DRAWS, VARIANT_COUNT, Parameters
from crop_model.variants import normal_scores
from xitek.estimate import SDS_80
from xitek.trials.replay import Floats, Replay
from xitek.trials.variables import PROTEIN, YIELD

RANGED = (YIELD, PROTEIN)
HELD_SHARE = 0.8
FEWEST_RESIDUALS = 30  # that can size a range


def simulated_sds(replay: Replay, parameters: Parameters) -> Floats:
    """How much each answer varies with the variants, and with what a trial does not record."""
    runs = (
        replay.simulated(
            parameters.variant(number),
            luck={name: normal_scores(f"hidden {name}")[number] for name in DRAWS},
        )
        for number in range(1, VARIANT_COUNT + 1)
    )
    return np.asarray(np.std([*runs], axis=0))


def half_widths(variables: "pd.Series[str]", sds: Floats, parameters: Parameters) -> Floats:
    """Of the 80 % range around each answer, or NaN for a variable that has none."""
    remaining = variables.map({name: parameters.remaining_errors[name] for name in RANGED})
    return np.asarray(SDS_80 * np.hypot(sds, remaining.to_numpy(dtype=float)))


def remaining_error(residuals: Floats, sds: Floats, trials: "pd.Series[str]") -> float:
    """The standard deviation to add to `sds`, for the ranges to hold their share of residuals.

    The plots of a trial share its mishaps, so n of them count as √n, as in a fit.
    """
    weights = trials.map(trials.value_counts()).to_numpy() ** -0.5
    excess = (residuals / SDS_80) ** 2 - sds**2
    variance = np.quantile(excess, HELD_SHARE, method="inverted_cdf", weights=weights)
    return float(f"{max(variance, 0) ** 0.5:.3g}")


def remaining_errors(table: pd.DataFrame, unseen: Floats, sds: Floats) -> dict[str, float]:
    """For each harvest value with enough observations, each predicted without its own year."""
    residuals = unseen - table["observed"].to_numpy()
    rows = {name: (table["variable"].eq(name) & table["at_harvest"]).to_numpy() for name in RANGED}
    return {
        name: remaining_error(residuals[own], sds[own], table["trial"][own])
        for name, own in rows.items()
        if own.sum() >= FEWEST_RESIDUALS
    }
