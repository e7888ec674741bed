"""The model's errors on measured plots, beside those of a curve that knows only the N dose."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crop_model import Parameters
from xitek.language import Language, Note
from xitek.storage.files import write_files
from xitek.storage.tables import csv_text
from xitek.trials import decisions
from xitek.trials.curves import NITROGEN_EUR_KG, WHEAT_EUR_T
from xitek.trials.data import Trials
from xitek.trials.naive import naive_errors
from xitek.trials.prediction import open_inputs
from xitek.trials.replay import Floats, replay_observations
from xitek.trials.variables import DIGITS, STAGES, VARIABLES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAVED_TABLES = ("errors", "pairs", "best_rates", "best_rate_errors", "contrasts", "contrast_errors")
SAVED_IMAGE = "observed_vs_simulated.png"
ALL_SOURCES = "all"
ALL_STAGES = "all_stages"


@dataclass(frozen=True, eq=False)
class Score:
    """The model's errors on trials. `pairs` holds each observation beside its simulated value.

    `errors` has a row per variable and source: count, rmse, bias (simulated − observed) and mae.
    `naive_rmse` is that of a parabola in total N fitted per source on these very plots, and
    `naive_unseen_rmse` the same with each trial left out of its own fit.
    """

    errors: pd.DataFrame
    pairs: pd.DataFrame
    notes: tuple[str, ...] = ()

    @cached_property
    def best_rates(self) -> pd.DataFrame:
        """The best rate of nitrogen of each series, observed and simulated, in kg N/ha."""
        return decisions.best_rates(self.pairs)

    @cached_property
    def best_rate_errors(self) -> pd.DataFrame:
        """Errors on best rates by curve, source and group, with the gain over one flat rate."""
        return decisions.best_rate_errors(self.best_rates)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """Each trial's response to fungicide, irrigation, a second wheat and manure (dry t/ha)."""
        return decisions.contrasts(self.pairs)

    @cached_property
    def contrast_errors(self) -> pd.DataFrame:
        """Errors by contrast, source and nitrogen, with how well trials and years are ranked."""
        return decisions.contrast_errors(self.contrasts)

    def __str__(self) -> str:
        return self.text()

    def text(self, lang: str = "en") -> str:
        """The tables of errors, for a reader."""
        say = Language(lang)
        return as_text(self.errors, say) + self.decisions_as_text(say)

    def decisions_as_text(self, say: Language, prefix: str = "") -> str:
        """The errors on best rates and on contrasts, where the trials have any."""
        rates = Note(
            "Best rate of nitrogen, kg N/ha, at {wheat:g} €/t and {nitrogen:g} €/kg (gain: from "
            "following the model, over the best flat rate)"
        ).format(wheat=WHEAT_EUR_T, nitrogen=NITROGEN_EUR_KG)
        contrasts = Note("Paired contrasts, t/ha of dry grain (ranked: Spearman's correlation)")
        return "".join(
            f"\n\n{prefix}{say(title)}\n{as_text(table, say)}"
            for title, table in ((rates, self.best_rate_errors), (contrasts, self.contrast_errors))
            if len(table)
        )

    def plot(self, lang: str = "en") -> "Figure":
        """Observed against simulated, one panel a variable."""
        from xitek.trials.plots import observed_against_simulated  # matplotlib is slow to import

        return observed_against_simulated(self.pairs, Language(lang))

    def save(self, folder: str | Path, force: bool = False, lang: str = "en") -> Path:
        """Write each table that has rows as CSV, under its name, and the plot."""
        folder, image = Path(folder), io.BytesIO()
        self.plot(lang).savefig(image, format="png", dpi=130)
        tables = {
            f"{name}.csv": csv_text(getattr(self, name), digits=DIGITS, lang=lang)
            for name in SAVED_TABLES
            if len(getattr(self, name)) or (folder / f"{name}.csv").exists()
        }
        return write_files(folder, {SAVED_IMAGE: image.getvalue(), **tables}, force)


def as_text(table: pd.DataFrame, say: Language, shape: str = ".2f") -> str:
    return say.table(table).to_string(
        index=False, float_format=lambda value: say.digits(format(value, shape)), na_rep="-"
    )


def score_trials(
    trials: Trials | str | Path, parameters: Parameters | str | Path | None = None
) -> Score:
    """Compare the model with every observation."""
    trials, parameters, notes = open_inputs(trials, parameters)
    replay, table = replay_observations(trials)
    replay.check_season_is_covered(parameters)
    return score_of(table, replay.simulated(parameters), notes)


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
