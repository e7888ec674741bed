"""The fit that gives the shipped values: to the trials, the départements and the expected ranges.

It differs from a user's calibration in the last two. A range costs nothing in its middle and much
at its ends, so each round takes the model's answers as linear and keeps that cost as it is.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from expected_responses import responses
from regions import BAD_YEARS, Regions
from scipy.optimize import least_squares

from crop_model import DEFINITIONS, Parameters, load_parameters
from xitek.trials.choices import FITTED_NAMES, PRIOR_SDS_IN_BOUNDS
from xitek.trials.defaults import PARAMETER_NAMES
from xitek.trials.replay import Replay
from xitek.trials.weights import weighing

SEASONS = 256
REGIONAL_ERROR_PCT = {"long": 6.0, "short": 8.5, "power": 8.5}
BAD_YEARS_PCT = (-16.0, -9.6)  # they lost 16 %, in part to causes that the model lacks
FREE_SHARE, SDS_PER_HALF_RANGE = 0.72, 9.0  # of a range: its ends are 2.5 SDs out
SLOPE_STEP_SDS, MAX_ROUNDS, NEGLIGIBLE_GAIN = 0.1, 9, 3.0

PRIORS = np.array([DEFINITIONS[name].prior for name in FITTED_NAMES], dtype=float)
LOW, HIGH = np.array([DEFINITIONS[name].bounds for name in FITTED_NAMES]).T
SDS = (HIGH - LOW) / PRIOR_SDS_IN_BOUNDS
LOWEST, HIGHEST = (LOW - PRIORS) / SDS, (HIGH - PRIORS) / SDS
SHIPPED = load_parameters()


def parameters_at(z: np.ndarray) -> Parameters:
    """z is in prior SDs from the priors."""
    values = np.clip(PRIORS + SDS * z, LOW, HIGH)
    rounded = {
        name: float(f"{value:.4g}") for name, value in zip(FITTED_NAMES, values, strict=True)
    }
    return replace(SHIPPED, values={**SHIPPED.values, **rounded})


def outside(places: np.ndarray) -> np.ndarray:
    """Errors in SDs, from places in ranges that run from −1 to 1."""
    return SDS_PER_HALF_RANGE * (places - np.clip(places, -FREE_SHARE, FREE_SHARE))


def set_apart(table: pd.DataFrame) -> pd.DataFrame:
    """Broadbalk's unsprayed section lies elsewhere in the field, so it counts as another site."""
    apart = (table["source"] == "broadbalk") & ~table["protected"]
    suffix = np.where(apart, ", unsprayed", "")
    return table.assign(
        site=table["site"] + suffix,
        trial=table["trial"] + suffix,
        soil_is_measured=table["soil_is_measured"] & ~apart,
    )


class ShippedFit:
    """Neither the trials nor the départements count in the harvest years `left_out`."""

    def __init__(self, replay: Replay, table: pd.DataFrame, regions: Regions, left_out=()) -> None:
        self.replay, self.regions, self.left_out = replay, regions, left_out
        self.used = ~table["harvest_year"].isin(left_out).to_numpy()
        self.observed = table["observed"].to_numpy()
        self.weights = weighing(set_apart(table)[self.used])

    def trial_errors(self, parameters: Parameters) -> np.ndarray:
        simulated = self.replay.simulated(parameters, whole_days=False)
        return self.weights @ (simulated - self.observed)[self.used]

    def french_errors(self, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
        """The départements' errors in SDs, and each response's place in its range."""
        years = self.regions.years.assign(simulated=self.regions.simulated_pct(parameters))
        years = years[~years["harvest_year"].isin(self.left_out)]
        errors = (years["simulated"] - years["real_pct"]) / years["group"].map(REGIONAL_ERROR_PCT)
        bad = years[(years["group"] == "long") & years["harvest_year"].isin(BAD_YEARS)]
        ranges = [response[1:] for response in responses(parameters, SEASONS)]
        value, low, high = np.array([(bad["simulated"].mean(), *BAD_YEARS_PCT), *ranges]).T
        return errors.to_numpy(), (2 * value - low - high) / (high - low)

    def answers(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parameters = parameters_at(z)
        regional, places = self.french_errors(parameters)
        return np.concatenate([self.trial_errors(parameters), regional]), places

    def slopes(self, z: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
        errors, places = self.answers(z)
        of_errors, of_places = np.zeros((len(errors), len(z))), np.zeros((len(places), len(z)))
        for index, name in enumerate(FITTED_NAMES):
            move = step if LOWEST[index] <= z[index] + step <= HIGHEST[index] else -step
            moved = z + move * (np.arange(len(z)) == index)
            if name in PARAMETER_NAMES:  # the defaults of trials bear on no French field
                new = self.trial_errors(parameters_at(moved)), places
            else:
                new = self.answers(moved)
            of_errors[: len(new[0]), index] = (new[0] - errors[: len(new[0])]) / move
            of_places[:, index] = (new[1] - places) / move
        return of_errors, of_places

    def solve(self, start: Parameters | None = None) -> Parameters:
        """Levenberg and Marquardt's search, from `start` or from the priors."""
        values = PRIORS if start is None else np.array([start[name] for name in FITTED_NAMES])
        z = (values - PRIORS) / SDS
        answers = self.answers(z)
        for turn in range(MAX_ROUNDS):
            slopes = self.slopes(z, SLOPE_STEP_SDS * (-1) ** turn)
            before, damping = misfit(z, *answers), 1.0
            for _ in range(8):
                tried = z + best_step(z, answers, slopes, damping)
                tried_answers = self.answers(tried)
                if misfit(tried, *tried_answers) < misfit(z, *answers):
                    z, answers, damping = tried, tried_answers, damping / 2
                else:
                    damping *= 6
            if before - misfit(z, *answers) < NEGLIGIBLE_GAIN:
                break
        return parameters_at(z)


def misfit(z: np.ndarray, errors: np.ndarray, places: np.ndarray) -> float:
    return errors @ errors + outside(places) @ outside(places) + z @ z


def best_step(z: np.ndarray, answers: tuple, slopes: tuple, damping: float) -> np.ndarray:
    """The step that would be best if the answers were linear."""
    (errors, places), (of_errors, of_places) = answers, slopes
    basis, triangle = np.linalg.qr(of_errors)
    linear = np.vstack([triangle, np.eye(len(z)), damping**0.5 * np.eye(len(z))])
    offset = np.concatenate([basis.T @ errors, z, 0 * z])

    def residuals(step: np.ndarray) -> np.ndarray:
        return np.concatenate([offset + linear @ step, outside(places + of_places @ step)])

    def jacobian(step: np.ndarray) -> np.ndarray:
        binding = outside(places + of_places @ step) != 0
        return np.vstack([linear, SDS_PER_HALF_RANGE * binding[:, None] * of_places])

    bounds = (LOWEST - z - 0.01, HIGHEST - z + 0.01)
    step = least_squares(residuals, 0 * z, jacobian, bounds, max_nfev=15).x
    return np.clip(z + step, LOWEST, HIGHEST) - z
