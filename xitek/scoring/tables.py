"""Seasons as rows that a person can read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import rules
from xitek.process import Floats
from xitek.scoring.playing import Played
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month

MAX_ROWS_IN_MEMORY = 3_000_000


def season_table(
    strategies: Mapping[str, Played],
    process: WheatProcess,
    labels: Mapping[str, str],
    seasons: NDArray[np.int64],
) -> pd.DataFrame:
    """A repeated stage has no column: its amounts are added up among the outcomes.

    An observation that is taken at several stages has its last value.
    """
    fields = process.problem.farm.names
    single = [stage for stage in process.vocabulary.stages if stage.clock is None]
    listed = (v for stage in single for v in (*stage.observations, *stage.decisions))
    variables = [v for v in listed if v.searched]

    def readable(variable: rules.Variable, played: Played) -> NDArray[Any]:
        values = played.known[variable.name]
        if variable.kind is rules.Kind.CHOICE:
            return np.array(variable.labels, dtype=object)[values.astype(np.intp)]
        if variable.kind is rules.Kind.DATE:
            return dates_of(values + played.known[variable.anchor] if variable.anchor else values)
        return values

    return pd.concat(
        [
            pd.DataFrame(
                {
                    "strategy": name,
                    **labels,
                    "season": seasons,
                    **({} if fields is None else {"field": fields[played.field_index]}),
                    **played.outcomes,
                    **{variable.name: readable(variable, played) for variable in variables},
                }
            )
            for name, played in strategies.items()
        ],
        ignore_index=True,
    )


def dates_of(days: Floats) -> NDArray[np.object_]:
    distinct, places = np.unique(days, return_inverse=True)
    return np.array([day_month(day) for day in distinct], dtype=object)[places]
