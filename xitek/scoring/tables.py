"""Seasons as rows that a person can read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import rules
from xitek.process import Floats, Values
from xitek.scoring.playing import Played, visit_columns
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month

MAX_ROWS_IN_MEMORY = 3_000_000


def season_table(
    strategies: Mapping[str, Played],
    process: WheatProcess,
    labels: Mapping[str, str],
    seasons: NDArray[np.int64],
) -> pd.DataFrame:
    """A row for each strategy in each season, with its outcomes, observations and decisions.

    A season that was played many times has one row: the mean of its figures and dates, and the
    commonest of its labels. A visit that was not due is left empty.
    """
    fields, columns = process.problem.farm.names, visit_columns(process.vocabulary)
    variables = {column: variable for column, (_, variable) in columns.items()}
    times = len(seasons) // len(np.unique(seasons))

    def mean(values: Floats) -> Floats:
        if times == 1:
            return values
        means = np.ma.masked_invalid(values.reshape(-1, times)).mean(axis=1)
        return np.asarray(means.filled(np.nan))

    def readable(variable: rules.Variable, values: Floats, known: Values) -> NDArray[Any]:
        if variable.kind is rules.Kind.CHOICE:
            labels = np.array([*variable.labels, None], dtype=object)
            index = np.nan_to_num(values, nan=len(variable.labels)).reshape(-1, times, 1)
            counts = (index == np.arange(len(labels))).sum(axis=1)
            return np.asarray(labels[counts.argmax(axis=1)])
        if variable.kind is rules.Kind.DATE:
            return dates_of(
                np.rint(mean(values + known[variable.anchor] if variable.anchor else values))
            )
        return mean(values)

    def rows(name: str, played: Played) -> pd.DataFrame:
        known = played.known
        return pd.DataFrame(
            {
                "strategy": name,
                **labels,
                "season": seasons[::times],
                **(
                    {}
                    if fields is None
                    else {"field": fields[played.field_index] if times == 1 else ""}
                ),
                **{column: mean(values) for column, values in played.outcomes.items()},
                **{column: readable(v, known[column], known) for column, v in variables.items()},
                **({} if played.variants is None or times > 1 else {"variant": played.variants}),
            }
        )

    return pd.concat([rows(*each) for each in strategies.items()], ignore_index=True)


def dates_of(days: Floats) -> NDArray[np.object_]:
    distinct, places = np.unique(days, return_inverse=True)
    return np.array([None if np.isnan(d) else day_month(d) for d in distinct], object)[places]
