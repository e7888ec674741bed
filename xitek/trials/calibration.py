"""Fit the model to trials, and measure its error on years left out of the fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from crop_model import DEFINITIONS, Parameters
from xitek.errors import InputError
from xitek.language import Language, Note
from xitek.runtime.parallel import open_workers
from xitek.runtime.progress import Progress, Silent, counted
from xitek.storage.files import write_file
from xitek.storage.parameters import parameters_toml
from xitek.trials.choices import FITTED_NAMES
from xitek.trials.data import Trials
from xitek.trials.fitting import Fit
from xitek.trials.guard import DEFAULT_FOLDS, folds_of
from xitek.trials.parameters import chosen_names
from xitek.trials.prediction import open_inputs
from xitek.trials.ranges import RANGED, remaining_errors, simulated_sds
from xitek.trials.replay import Floats, replay_observations
from xitek.trials.scoring import Score, as_text, score_of

MAX_TERM_OWNERS = 300


@dataclass(frozen=True, eq=False)
class Calibration:
    """Fitted parameters, with the errors before the fit, after it, and on unseen years.

    `parameters` come with their own variants. `cross_validated` is the figure to quote.
    It is None where there is a single trial.
    `estimates` has a row per unknown: its prior, value, approximate SD and bounds.
    """

    parameters: Parameters
    estimates: pd.DataFrame
    before: Score
    fitted: Score
    cross_validated: Score | None
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return self.text()

    def text(self, lang: str = "en") -> str:
        """The estimates that moved and the tables of errors, for a reader."""
        say = Language(lang)
        moved = self.estimates[self.estimates["value"] != self.estimates["prior"]]
        errors = self.fitted.errors[["variable", "source", "count"]].assign(
            rmse_before=self.before.errors["rmse"], rmse_fitted=self.fitted.errors["rmse"]
        )
        title = say("Errors")
        if self.cross_validated:
            unseen = self.cross_validated.errors[["rmse", "bias", "mae", "naive_unseen_rmse"]]
            errors = errors.join(unseen.rename(columns=lambda name: f"{name}_cv"))
            errors = errors.rename(columns={"naive_unseen_rmse_cv": "naive_rmse_cv"})
            title = say("Errors (_cv: cross-validated, the figure to quote)")
        estimates = as_text(moved, say, ".4g") if len(moved) else say("None moved.")
        text = f"{say('Estimates')}\n{estimates}\n\n{title}\n{as_text(errors, say)}"
        if self.cross_validated:
            return text + self.cross_validated.decisions_as_text(say, say("Cross-validated. "))
        return text + self.fitted.decisions_as_text(say, say("As fitted. "))

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write a parameter file, for `--parameters` or for a study to name."""
        pairs = self.fitted.pairs
        heading = (
            "Wheat model parameters, written by `xitek trials calibrate`.\n"
            f"Fitted on {pairs['plot'].nunique()} plots in {pairs['trial'].nunique()} trials."
        )
        write_file(path, parameters_toml(self.parameters, heading), force)


def calibrate_trials(
    trials: Trials | str | Path,
    parameters: Parameters | str | Path | None = None,
    *,
    fit: Sequence[str] | None = None,
    terms: bool = True,
    from_priors: bool = False,
    folds: int = DEFAULT_FOLDS,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Fit parameters within their bounds, each pulled towards its starting value.

    Parameters
    ----------
    parameters
        Where to start, and what to pull towards. By default, the shipped values.
    fit
        Names such as `growth.radiation_use_efficiency`, or groups such as `phenology`.
        By default, those whose status is `fitted`. An empty list fits the terms alone.
    terms
        Also fit terms for each named variety, and for what each site did not measure.
    from_priors
        Start from the values that the shipped model had before it met any trial.
    folds
        Groups of whole years to leave out in turn; 0 skips the cross-validation.
    """
    if folds < 0 or folds == 1:
        raise InputError(
            "folds is {folds}: give 2 or more, or 0 for no cross-validation.", "folds", folds=folds
        )
    names = FITTED_NAMES if fit is None else chosen_names(fit)
    trials, centre, notes = open_inputs(trials, parameters)
    if from_priors:
        priors = {name: DEFINITIONS[name].prior for name in FITTED_NAMES}
        centre = centre.with_values({n: prior for n, prior in priors.items() if prior is not None})
    if terms and trials.plots[["site", "variety"]].nunique().sum() > MAX_TERM_OWNERS:
        raise InputError(
            "Over {most} sites and varieties: group them, or fit no terms.", most=MAX_TERM_OWNERS
        )
    replay, table = replay_observations(trials)
    replay.check_season_is_covered(centre)
    problem = Fit(replay, table, centre, names, terms)
    if not problem.unknowns:
        raise InputError("There is nothing to fit: name some parameters, or allow terms.")

    unit = "harvest_year" if table["harvest_year"].nunique() > 1 else "trial"
    left_out = folds_of(table[unit], folds)
    subsets = [np.ones(len(table), dtype=bool), *(~rows for rows in left_out)]
    with open_workers(jobs if left_out else 1) as workers:
        solving = workers.run(partial(problem.solve, used) for used in subsets)
        (z, spread), *others = counted(
            solving, len(subsets), Note("Calibrating"), progress or Silent()
        )
    unseen = np.empty(len(table))
    for rows, (fold_z, _) in zip(left_out, others, strict=True):
        unseen[rows] = replay.simulated(problem.parameters(problem.rounded(fold_z)))[rows]

    if folds and not left_out:
        notes += (
            Note("A single trial cannot be cross-validated, so the fitted errors are flattering."),
        )
    if left_out and unit == "trial":
        notes += (
            Note(
                "These trials share one year, so whole trials are left out in turn. The error in "
                "another year may be larger."
            ),
        )
    if left_out and not from_priors:
        notes += (
            Note(
                "The cross-validation is fair only if the starting values were not fitted on "
                "these trials. If they were, start from the priors."
            ),
        )
    fitted = replace(problem.parameters(problem.rounded(z)), variants=problem.variants(z, unit))
    errors = remaining_errors(table, unseen, simulated_sds(replay, fitted)) if left_out else {}
    fitted = replace(fitted, remaining_errors={**centre.remaining_errors, **errors})
    if len(errors) < len(RANGED):
        notes += (
            Note(
                "Too few harvests are cross-validated to size the ranges of {variables}, which "
                "keep the remaining error of the starting values.",
                variables=[name for name in RANGED if name not in errors],
            ),
        )
    return Calibration(
        fitted,
        _estimates(problem, z, spread),
        before=score_of(table, replay.simulated(centre)),
        fitted=score_of(table, replay.simulated(fitted)),
        cross_validated=score_of(table, unseen) if left_out else None,
        notes=notes,
    )


def _estimates(problem: Fit, z: Floats, spread: Floats) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "name": each.full_name,
            "prior": each.prior,
            "value": value,
            "sd": each.sd * width,
            "low": each.low,
            "high": each.high,
        }
        for each, value, width in zip(problem.unknowns, problem.rounded(z), spread, strict=True)
    )
