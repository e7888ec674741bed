"""The fit that gives the shipped values: to the trials, the départements and the expected ranges.

It differs from a user's calibration in the last two. A range costs nothing in its middle and much
at its ends, so each round takes the model's answers as linear and keeps that cost as it is.

Nearly all the time goes to `Evidence.slopes`, which runs the model once for each fitted value.
Slopes do not depend on which years count, so one set serves many refits:

    evidence = Evidence(folder)
    slopes = evidence.slopes(SHIPPED)
    years = rng.choice(evidence.years, len(evidence.years))
    variant = ShippedFit(evidence, years).improved(SHIPPED, slopes)
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from expected_responses import steered
from regions import BAD_YEARS, Regions
from scipy.optimize import least_squares
from winters import Winters

from crop_model import DEFINITIONS, Parameters, load_parameters
from xitek.trials import Trials, read_trials
from xitek.trials.choices import FITTED_NAMES, PRIOR_SDS_IN_BOUNDS
from xitek.trials.defaults import PARAMETER_NAMES
from xitek.trials.replay import replay_observations
from xitek.trials.weights import weighing_repeats

SEASONS = 256
REGIONAL_ERROR_PCT = {"long": 6.0, "short": 8.5, "power": 8.5}
BAD_YEARS_PCT = (-16.0, -9.6)  # they lost 16 %, in part to causes that the model lacks
FREE_SHARE, SDS_PER_HALF_RANGE = 0.72, 9.0  # of a range: its ends are 2.5 SDs out
SLOPE_STEP_SDS, STEPS_IN_A_ROUND, MAX_ROUNDS, NEGLIGIBLE_GAIN = 0.3, 10, 9, 5.0

PRIORS = np.array([DEFINITIONS[name].prior for name in FITTED_NAMES], dtype=float)
LOW, HIGH = np.array([DEFINITIONS[name].bounds for name in FITTED_NAMES]).T
SDS = (HIGH - LOW) / PRIOR_SDS_IN_BOUNDS
LOWEST, HIGHEST = (LOW - PRIORS) / SDS, (HIGH - PRIORS) / SDS
SHIPPED = load_parameters()


def z_of(parameters: Parameters) -> np.ndarray:
    """The fitted values, in prior SDs from the priors."""
    return (np.array([parameters[name] for name in FITTED_NAMES]) - PRIORS) / SDS


def parameters_at(z: np.ndarray, others: Parameters = SHIPPED) -> Parameters:
    values = np.clip(PRIORS + SDS * z, LOW, HIGH)
    rounded = {
        name: float(f"{value:.4g}") for name, value in zip(FITTED_NAMES, values, strict=True)
    }
    return replace(others, values={**others.values, **rounded})


def places(ranges: Iterable[tuple]) -> np.ndarray:
    """Where each value lies in its range, which runs from −1 to 1."""
    value, low, high = np.array([each[-3:] for each in ranges]).T
    return (2 * value - low - high) / (high - low)


def outside(places: np.ndarray) -> np.ndarray:
    """Errors in SDs, from places in ranges."""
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


class Answers(NamedTuple):
    """What the model says, or how that changes with each fitted value, along a last axis."""

    observations: np.ndarray
    regional_pct: np.ndarray
    places: np.ndarray


class Evidence:
    """All that the fit listens to, read once from the folder of reference data."""

    def __init__(self, folder: Path) -> None:
        trials: Trials = read_trials(folder / "trials_full")
        self.replay, self.table = replay_observations(trials)
        self.regions = Regions(folder / "regions", draws=2)
        self.winters = Winters(folder, trials)
        self.years = np.union1d(self.table["harvest_year"], self.regions.years["harvest_year"])

    def answers(self, parameters: Parameters, french: Answers | None = None) -> Answers:
        """`french` spares the French fields a run, where only the defaults of trials differ."""
        observations = self.replay.simulated(parameters, whole_days=False)
        leaching = places(self.winters.ranges(parameters))
        if french is not None:
            others = french.places[len(leaching) :]
            return Answers(observations, french.regional_pct, np.concatenate([leaching, others]))
        expected = places(steered(parameters, SEASONS))
        regional_pct = self.regions.simulated_pct(parameters)
        return Answers(observations, regional_pct, np.concatenate([leaching, expected]))

    def slopes(self, parameters: Parameters, step: float = SLOPE_STEP_SDS) -> Answers:
        z, centre, columns = z_of(parameters), self.answers(parameters), []
        for index, name in enumerate(FITTED_NAMES):
            move = step if LOWEST[index] <= z[index] + step <= HIGHEST[index] else -step
            value = parameters[name] + move * SDS[index]
            moved = replace(parameters, values={**parameters.values, name: value})
            new = self.answers(moved, centre if name in PARAMETER_NAMES else None)
            columns.append([(a - b) / move for a, b in zip(new, centre, strict=True)])
        return Answers(*(np.stack(part, axis=-1) for part in zip(*columns, strict=True)))


class ShippedFit:
    """A fit in which each harvest year counts as often as it stands in `years`; by default, once.

    `priors_z` moves the priors, in their SDs. The expected ranges always count.
    """

    def __init__(
        self,
        evidence: Evidence,
        years: Iterable[int] | None = None,
        priors_z: np.ndarray | None = None,
    ) -> None:
        self.evidence, self.priors_z = evidence, 0 * PRIORS if priors_z is None else priors_z
        counted = pd.DataFrame({"harvest_year": evidence.years if years is None else list(years)})
        self.rows, self.weights = weighing_repeats(set_apart(evidence.table), counted)

        french = evidence.regions.years.reset_index(names="row").merge(counted)
        self.french_rows = french["row"].to_numpy()
        self.french_weights = np.diag(1 / french["group"].map(REGIONAL_ERROR_PCT))
        is_bad = (french["group"] == "long") & french["harvest_year"].isin(BAD_YEARS)
        self.bad_rows = self.french_rows[is_bad]
        real = (
            evidence.table["observed"].to_numpy(),
            evidence.regions.years["real_pct"].to_numpy(),
        )
        self.real = self._weighed(Answers(*real, np.zeros(0)))[0]

    def _weighed(self, answers: Answers) -> tuple[np.ndarray, np.ndarray]:
        """Answers or their slopes in SDs, and the places with the bad years' last, uncentred."""
        of_trials = self.weights @ answers.observations[self.rows]
        of_regions = self.french_weights @ answers.regional_pct[self.french_rows]
        bad = answers.regional_pct[self.bad_rows]
        bad = [2 * bad.mean(axis=0) / np.ptp(BAD_YEARS_PCT)] if len(bad) else bad
        return np.concatenate([of_trials, of_regions]), np.concatenate([answers.places, bad])

    def errors(self, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
        """The errors in SDs, and each response's place in its range."""
        simulated, places = self._weighed(self.evidence.answers(parameters))
        places[-1] -= (len(self.bad_rows) > 0) * sum(BAD_YEARS_PCT) / np.ptp(BAD_YEARS_PCT)
        return simulated - self.real, places

    def misfit(self, parameters: Parameters, errors: tuple | None = None) -> float:
        of_data, places = errors or self.errors(parameters)
        pull = z_of(parameters) - self.priors_z
        return of_data @ of_data + outside(places) @ outside(places) + pull @ pull

    def improved(self, start: Parameters, slopes: Answers) -> Parameters:
        """Levenberg and Marquardt's steps on one set of slopes, which each step corrects (Broyden).

        The values of `start` that are not fitted are kept.
        """
        best, errors, damping = start, self.errors(start), 1.0
        weighed = self._weighed(slopes)
        for _ in range(STEPS_IN_A_ROUND):
            z = z_of(best)
            step = best_step(z, self.priors_z, errors, weighed, damping)
            tried = parameters_at(z + step, start)
            tried_errors = self.errors(tried)
            weighed = tuple(
                slope + np.outer(new - old - slope @ step, step) / (step @ step + 1e-9)
                for slope, new, old in zip(weighed, tried_errors, errors, strict=True)
            )
            if self.misfit(tried, tried_errors) < self.misfit(best, errors):
                best, errors, damping = tried, tried_errors, damping / 2
            else:
                damping *= 4
        return best

    def solve(self, start: Parameters, slopes: Answers | None = None) -> Parameters:
        """Measure the slopes and improve, until that gains little. `slopes` are at `start`."""
        for turn in range(MAX_ROUNDS):
            slopes = slopes or self.evidence.slopes(start, SLOPE_STEP_SDS * (-1) ** turn)
            before, start, slopes = self.misfit(start), self.improved(start, slopes), None
            if before - self.misfit(start) < NEGLIGIBLE_GAIN:
                break
        return start


def best_step(
    z: np.ndarray, priors_z: np.ndarray, answers: tuple, slopes: tuple, damping: float
) -> np.ndarray:
    """The step that would be best if the answers were linear."""
    (errors, places), (of_errors, of_places) = answers, slopes
    linear = np.linalg.cholesky(of_errors.T @ of_errors + (1 + damping) * np.eye(len(z))).T
    offset = np.linalg.solve(linear.T, of_errors.T @ errors + z - priors_z)

    def residuals(step: np.ndarray) -> np.ndarray:
        return np.concatenate([offset + linear @ step, outside(places + of_places @ step)])

    def jacobian(step: np.ndarray) -> np.ndarray:
        binding = outside(places + of_places @ step) != 0
        return np.vstack([linear, SDS_PER_HALF_RANGE * binding[:, None] * of_places])

    bounds = (LOWEST - z - 0.01, HIGHEST - z + 0.01)
    step = least_squares(residuals, 0 * z, jacobian, bounds, max_nfev=15).x
    return np.clip(z + step, LOWEST, HIGHEST) - z
