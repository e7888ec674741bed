"""What the model expects of each plot."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from crop_model import Parameters
from rules.names import nearest
from xitek.language import Note
from xitek.storage.parameters import load_parameters
from xitek.trials.data import Trials
from xitek.trials.defaults import stated_defaults
from xitek.trials.ranges import half_widths, simulated_sds
from xitek.trials.reading import read_trials
from xitek.trials.replay import Replay
from xitek.trials.variables import FERTILISERS, INPUTS, MEASURES, STAGES

HARVEST_VALUES = tuple(name for name in MEASURES if name != "lai")


@dataclass(frozen=True, eq=False)
class Prediction:
    """A `table` of plot, date, variable and value. Stages have a date, harvest values have none.

    A measured yield or protein should fall between `low` and `high` eight times in ten.
    """

    table: pd.DataFrame
    notes: tuple[str, ...]


def open_inputs(
    trials: Trials | str | Path, parameters: Parameters | str | Path | None
) -> tuple[Trials, Parameters, tuple[str, ...]]:
    """Trials and parameters, read if they are paths, with the notes that their user should see."""
    if not isinstance(parameters, Parameters):
        parameters = load_parameters(parameters)
    if not isinstance(trials, Trials):
        trials = read_trials(trials)
    notes = (*parameters.notes, *trials.notes, *stated_defaults(trials.plots))
    warnings = (*_doses_before_tests(trials), *_unmatched_terms(trials.plots, parameters))
    return trials, parameters, (*notes, *warnings)


def _doses_before_tests(trials: Trials) -> Iterator[str]:
    tested = trials.plots[trials.plots["mineral_n_kg_ha"].notna()]
    doses = trials.applications.join(tested[["start_date", "is_test_dated"]], "plot", how="inner")
    names = [name for name, (input, _) in INPUTS.items() if input in FERTILISERS]
    early = doses[doses["input"].isin(names) & (doses["date"] < doses["start_date"])]
    for is_dated, rows in early[early["amount"] > 0].groupby("is_test_dated"):
        yield Note(
            "Fertiliser was spread before the soil test on {plots}. The test is taken to include "
            "what had entered the soil."
            if is_dated
            else "Fertiliser was spread before sowing on {plots}, whose soil test has no date. It "
            "is added to the test. If the test came after it, give its day as start_date.",
            plots=rows["plot"].unique().tolist(),
        )


def _unmatched_terms(plots: pd.DataFrame, parameters: Parameters) -> Iterator[str]:
    for kind, column in (("varieties", "variety"), ("sites", "site")):
        fitted = {owner.casefold(): owner for owner in getattr(parameters, kind)}
        names = {name.casefold(): name for name in plots[column].unique() if name}
        new = {folded: name for folded, name in names.items() if folded not in fitted}
        if fitted and new:
            yield Note(
                "Sites with no fitted terms: {names}."
                if kind == "sites"
                else "Varieties with no fitted terms: {names}.",
                names=new.values(),
            )
        for unused in sorted(fitted.keys() - names):
            if near := nearest(unused, new):
                yield Note("No plot uses the terms of {kind}.{name}. Did you mean {meant}?").format(
                    kind=kind, name=fitted[unused], meant=new[near]
                )


def predict_trials(
    trials: Trials | str | Path, parameters: Parameters | str | Path | None = None
) -> Prediction:
    """Every stage's date and the harvest values of each plot. No observation is needed."""
    trials, parameters, notes = open_inputs(trials, parameters)
    asked = pd.MultiIndex.from_product(
        [trials.plots.index, [*STAGES, *HARVEST_VALUES]], names=["plot", "variable"]
    ).to_frame(index=False)
    replay = Replay(trials, asked.assign(day=np.nan))
    replay.check_season_is_covered(parameters)
    answers = pd.Series(replay.answers(parameters))

    is_stage = asked["variable"].isin(STAGES)
    days = pd.to_timedelta(answers.where(is_stage & np.isfinite(answers)), unit="D")
    asked["date"] = asked["plot"].map(trials.plots["day_zero"]) + days
    asked["value"] = answers.mask(is_stage)
    halves = half_widths(asked["variable"], simulated_sds(replay, parameters), parameters)
    asked["low"], asked["high"] = (asked["value"] - halves).clip(lower=0), asked["value"] + halves
    return Prediction(asked[["plot", "date", "variable", "value", "low", "high"]], notes)
