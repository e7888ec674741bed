"""The model's errors on measured plots, beside those of a curve that knows only the N dose."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crop_model import Parameters
from xitek.storage.files import claim_file
from xitek.storage.tables import write_csv
from xitek.trials.data import TRIAL_DAYS, Trials
from xitek.trials.naive import naive_errors
from xitek.trials.prediction import open_inputs
from xitek.trials.replay import Floats, Replay, replay_observations
from xitek.trials.variables import DIGITS, STAGES, VARIABLES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAVED_FILES = ("errors.csv", "pairs.csv", "observed_vs_simulated.png")
ALL_SOURCES = "all"
ALL_STAGES = "all_stages"


@dataclass(frozen=True, eq=False)
class Score:
    """`pairs` holds each observation beside its simulated value; stages are in season days.

    `errors` has a row per variable and source: count, rmse, bias (simulated − observed) and mae.
    `naive_rmse` is that of a parabola in total N fitted per source on these very plots, and
    `naive_unseen_rmse` the same with each trial left out of its own fit.
    """

    errors: pd.DataFrame
    pairs: pd.DataFrame
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return as_text(self.errors)

    def plot(self) -> "Figure":
        """Observed against simulated, one panel a variable."""
        from xitek.trials.plots import observed_against_simulated  # matplotlib is slow to import

        return observed_against_simulated(self.pairs)

    def save(self, folder: str | Path, force: bool = False) -> Path:
        """Write errors.csv, pairs.csv and observed_vs_simulated.png."""
        folder = Path(folder)
        errors, pairs, image = (claim_file(folder / name, force) for name in SAVED_FILES)
        self.plot().savefig(image, dpi=130)
        write_csv(self.errors, errors, digits=DIGITS)
        write_csv(self.pairs, pairs, digits=DIGITS)
        return folder


def as_text(errors: pd.DataFrame) -> str:
    return errors.to_string(index=False, float_format="{:.2f}".format, na_rep="-")


def score_trials(
    trials: Trials | str | Path, parameters: Parameters | str | Path | None = None
) -> Score:
    """Compare the model with every observation."""
    trials, parameters, notes = open_inputs(trials, parameters)
    replay, table = replay_observations(trials)
    replay.check_season_is_covered(parameters)
    return score_of(table, simulated(replay, parameters), notes)


def simulated(replay: Replay, parameters: Parameters) -> Floats:
    """A stage that is never reached counts as the season's last day, a large error."""
    return np.nan_to_num(replay.answers(parameters), posinf=TRIAL_DAYS)


def score_of(table: pd.DataFrame, values: Floats, notes: tuple[str, ...] = ()) -> Score:
    pairs = table.assign(simulated=values)
    errors = pairs[["variable", "source"]].assign(error=values - pairs["observed"])
    errors = errors.join(naive_errors(pairs))
    stages = errors[errors["variable"].isin(STAGES)].assign(variable=ALL_STAGES)
    rows = [
        {"variable": variable, "source": source, **_summary(group)}
        for variable in (*VARIABLES, ALL_STAGES)
        for source, group in _by_source(
            stages if variable == ALL_STAGES else errors[errors["variable"] == variable]
        )
    ]
    return Score(pd.DataFrame(rows), pairs, notes)


def _by_source(errors: pd.DataFrame) -> list[tuple[object, pd.DataFrame]]:
    return [(ALL_SOURCES, errors), *errors.groupby("source")] if len(errors) else []


def _summary(errors: pd.DataFrame) -> dict[str, float]:
    def root_mean_square(column: str) -> float:
        return float(np.sqrt(np.mean(errors[column].to_numpy() ** 2)))

    return {
        "count": len(errors),
        "rmse": root_mean_square("error"),
        "bias": errors["error"].mean(),
        "mae": errors["error"].abs().mean(),
        "naive_rmse": root_mean_square("naive"),
        "naive_unseen_rmse": root_mean_square("naive_unseen"),
    }
