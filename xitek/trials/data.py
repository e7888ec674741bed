"""Trials, once read and checked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TRIAL_DAYS = 395  # from 1 September to the end of the next September, on the real calendar


@dataclass(frozen=True, eq=False)
class Trials:
    """Plots, what was spread on them, what was measured, and their weather.

    The three tables have the columns of their files, with NaN or "" for what is unknown, and
    `place`, the file and line of the row. `plots` is indexed by plot, and also has `day_zero`,
    the 1 September that opens the season, with `first_day` and `end_day`, which bound the
    unbroken weather around sowing. The other two have `day`, counted from `day_zero`.
    """

    plots: pd.DataFrame
    applications: pd.DataFrame
    observations: pd.DataFrame
    weather: NDArray[np.float32]  # [tmin tmax rain radiation, TRIAL_DAYS, plots]
    notes: tuple[str, ...] = ()


def days_after(
    dates: "pd.Series[pd.Timestamp]", zero: "pd.Series[pd.Timestamp]"
) -> "pd.Series[float]":
    return (dates - zero).dt.days.astype(float)
