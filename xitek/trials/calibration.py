"""Fit the model to trials, and measure its error on years left out of the fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crop_model import DEFINITIONS, Parameters
from xitek.errors import InputError
from xitek.language import Language, Note
from xitek.runtime.parallel import open_workers
from xitek.runtime.progress import Progress, Silent, counted
from xitek.storage.files import write_file
from xitek.storage.parameters import parameters_toml
from xitek.trials import guard
from xitek.trials.choices import FITTED_NAMES
from xitek.trials.data import Trials
from xitek.trials.fitting import Fit
from xitek.trials.parameters import chosen_names
from xitek.trials.prediction import open_inputs
from xitek.trials.ranges import RANGED, remaining_errors, simulated_sds
from xitek.trials.replay import Floats, replay_observations
from xitek.trials.scoring import Score, as_text, score_of
from xitek.trials.variables import YIELD
from xitek.trials.weights import expected_errors

MAX_TERM_OWNERS = 300
_NOTHING_APPLIED = Note(
    "So nothing is applied, and the file holds the starting values. Add years, or fit fewer "
    "parameters."
)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Fitted parameters, with the errors before the fit, after it, and on unseen years.

    `parameters` come with their own variants. `cross_validated` is the figure to quote.
    It is None where there is a single trial.
    `estimates` has a row per unknown: its prior, value, approximate SD and bounds.
    A fit that does worse on unseen years is not applied: `parameters` are then the starting ones.
    """

    parameters: Parameters
    estimates: pd.DataFrame
    before: Score
    fitted: Score
    cross_validated: Score | None
    notes: tuple[str, ...]
    is_applied: bool = True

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
        heading = say("Estimates") if self.is_applied else say("Estimates, which are not applied")
        text = f"{heading}\n{estimates}\n\n{title}\n{as_text(errors, say)}"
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
        if not self.is_applied:
            heading += "\nThe fit did worse on unseen years, so these are the starting values."
        write_file(path, parameters_toml(self.parameters, heading), force)


def calibrate_trials(
    trials: Trials | str | Path,
    parameters: Parameters | str | Path | None = None,
    *,
    fit: Sequence[str] | None = None,
    terms: bool = True,
    from_priors: bool = False,
    folds: int = guard.DEFAULT_FOLDS,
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
        Groups of whole years to leave out in turn; 0 skips the cross-validation, and with it the
        check that the fit does no worse than the starting values.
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
    left_out = guard.folds_of(table[unit], folds)
    notes += (*_notes_on_folds(folds, bool(left_out), unit, from_priors),)
    solve = partial(_solve, left_out=left_out, jobs=jobs, progress=progress or Silent())
    solved = solve(problem)
    if solved.does_worse and names and terms:  # a few trials often tell their sites, and no more
        notes += (solved.refusal, Note("The terms of sites and varieties were then fitted alone."))
        solved = solve(problem := Fit(replay, table, centre, [], terms))
    fitted = problem.parameters(problem.rounded(solved.z))
    if solved.does_worse:
        kept, notes = centre, (*notes, solved.refusal, _NOTHING_APPLIED)
    else:
        kept = replace(fitted, variants=problem.variants(solved.z, unit))
        errors = (
            remaining_errors(table, solved.unseen, simulated_sds(replay, kept)) if left_out else {}
        )
        kept = replace(kept, remaining_errors={**centre.remaining_errors, **errors})
        if unsized := [name for name in RANGED if name not in errors]:
            notes += (
                Note(
                    "Too few harvests are cross-validated to size the ranges of {variables}, which "
                    "keep the remaining error of the starting values.",
                    variables=unsized,
                ),
            )
    return Calibration(
        kept,
        _estimates(problem, solved.z, solved.spread),
        before=score_of(table, replay.simulated(centre)),
        fitted=score_of(table, replay.simulated(fitted)),
        cross_validated=score_of(table, solved.unseen) if left_out else None,
        notes=notes,
        is_applied=not solved.does_worse,
    )


@dataclass(frozen=True, eq=False)
class _Solved:
    """A fit on all the rows, and each row as predicted without its fold, with those `errors`."""

    z: Floats
    spread: Floats
    unseen: Floats
    errors: pd.DataFrame

    @property
    def does_worse(self) -> bool:
        return guard.does_worse(self.errors, YIELD)

    @property
    def refusal(self) -> Note:
        return Note(
            "The fit predicts the trials left out of it worse than the starting values do: its "
            "error is {overall:.2f} times theirs on all measurements, and {yields:.2f} on yield."
        ).format(
            overall=guard.error_ratio(self.errors),
            yields=guard.error_ratio(self.errors[self.errors["variable"] == YIELD]),
        )


def _solve(
    problem: Fit, left_out: Sequence[NDArray[np.bool_]], jobs: int | None, progress: Progress
) -> _Solved:
    table, replay = problem.table, problem.replay
    subsets = [np.ones(len(table), dtype=bool), *(~rows for rows in left_out)]
    with open_workers(jobs if left_out else 1) as workers:
        solving = workers.run(partial(problem.solve, used) for used in subsets)
        (z, spread), *others = counted(solving, len(subsets), Note("Calibrating"), progress)
    before, observed = replay.simulated(problem.centre), table["observed"]
    unseen = before.copy()
    for rows, (fold_z, _) in zip(left_out, others, strict=True):
        unseen[rows] = replay.simulated(problem.parameters(problem.rounded(fold_z)))[rows]
    errors = {"without": before - observed, "with": unseen - observed, "sd": expected_errors(table)}
    return _Solved(z, spread, unseen, table[["variable"]].assign(**errors))


def _notes_on_folds(folds: int, is_checked: bool, unit: str, from_priors: bool) -> Iterator[Note]:
    if not folds:
        yield Note("With no cross-validation, nothing checks that this fit does better than none.")
    elif not is_checked:
        yield Note("A single trial cannot be cross-validated, so the fitted errors are flattering.")
    elif unit == "trial":
        yield Note(
            "These trials share one year, so whole trials are left out in turn. The error in "
            "another year may be larger."
        )
    if is_checked and not from_priors:
        yield Note(
            "The cross-validation is fair only if the starting values were not fitted on "
            "these trials. If they were, start from the priors."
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
