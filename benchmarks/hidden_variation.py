"""How much seasons differ in ways that the weather does not explain, from the trials' residuals.

Run: python benchmarks/hidden_variation.py FOLDER_OF_TRIALS

Each series of nitrogen rates is taken to have its own draws of growth, soil supply, immobilisation
and need. Their spreads are found by maximum likelihood, with the model taken as linear in them.
The group `luck` of parameters.toml is set from these figures.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from crop_model import load_parameters
from xitek.trials import read_trials
from xitek.trials.replay import replay_observations

CAUSES = {
    "growth": ("growth",),
    "soil supply": ("mineralisation", "initial_nitrogen", "residues"),
    "immobilisation": ("immobilisation",),
    "need": ("nitrogen_need",),
}
NOISES = ("yield of a plot, t/ha", "protein of a plot", "protein of a series")
STEP = 0.1  # in the logarithm of a factor


def log_spreads(folder: str) -> pd.Series:
    parameters = load_parameters()
    replay, table = replay_observations(read_trials(folder))

    def simulated(draws: tuple[str, ...], log_factor: float) -> np.ndarray:
        luck = {name: log_factor / parameters[f"luck.{name}"] for name in draws}
        return replay.simulated(parameters, luck=luck)

    table = table.assign(
        error=table["observed"] - simulated((), 0),
        **{c: (simulated(d, STEP) - simulated(d, -STEP)) / (2 * STEP) for c, d in CAUSES.items()},
    )
    usable = table.query(
        "variable in ('grain_yield_dry_t_ha', 'protein_pct') and at_harvest and protected"
        " and soil_is_measured and manure_t_ha == 0 and wheat_number < 3"
    )
    series = [
        (rows["error"].to_numpy(), rows[list(CAUSES)].to_numpy(), rows["variable"] == "protein_pct")
        for _, rows in usable.groupby("series")
        if rows["nitrogen_kg_ha"].nunique() > 2
    ]

    def deviance(logs: np.ndarray) -> float:
        *causes, of_yield, of_protein, shared = np.exp(2 * logs)
        total = 0.0
        for errors, slopes, is_protein in series:
            covariance = (slopes * causes) @ slopes.T + shared * np.outer(is_protein, is_protein)
            covariance += np.diag(np.where(is_protein, of_protein, of_yield))
            total += np.linalg.slogdet(covariance)[1] + errors @ np.linalg.solve(covariance, errors)
        return total

    found = minimize(deviance, np.log([0.06, 0.3, 0.4, 0.05, 0.4, 0.5, 0.5]))
    return pd.Series(np.exp(found.x), [*CAUSES, *NOISES], name=f"{len(series)} series")


if __name__ == "__main__":
    print(log_spreads(sys.argv[1]).round(2))
