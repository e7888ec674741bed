"""Learning must not hurt: years are left out in turn, and what predicts them worse is dropped."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

DEFAULT_FOLDS = 10
UNSEEN_COLUMNS = ["variable", "count", "rmse_without", "rmse_with"]


def folds_of(units: "pd.Series[int] | pd.Series[str]", count: int) -> list[NDArray[np.bool_]]:
    """The rows of each fold. Years are dealt out in turn, so each period is spread over all."""
    ranks, distinct = pd.factorize(units, sort=True)
    count = min(count, len(distinct)) if len(distinct) > 1 else 0
    return [ranks % count == fold for fold in range(count)]


def unseen_errors(errors: pd.DataFrame) -> pd.DataFrame:
    """The `UNSEEN_COLUMNS`, of rows with a `variable` and its errors `without` and `with`."""
    squares = (errors[["without", "with"]] ** 2).groupby(errors["variable"], sort=False)
    table = (squares.mean() ** 0.5).add_prefix("rmse_").assign(count=squares.size())
    return table.reset_index()[UNSEEN_COLUMNS]


def error_ratio(errors: pd.DataFrame) -> float:
    """The error with learning over that without, each row in units of the `sd` expected of it."""
    without, learned = (np.linalg.norm(errors[each] / errors["sd"]) for each in ("without", "with"))
    return float(learned / without) if without else 1.0


def does_worse(errors: pd.DataFrame, yields: str) -> bool:
    """Whether learning raises the error on all the rows, or on those of the variable `yields`."""
    return max(error_ratio(errors), error_ratio(errors[errors["variable"] == yields])) > 1
