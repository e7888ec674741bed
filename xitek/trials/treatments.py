"""What sets a trial's plots apart, so that plots alike in all but one respect can be compared."""

import pandas as pd

from xitek.trials.data import Trials
from xitek.trials.defaults import previous_crop_of
from xitek.trials.sheets import key

SAME_SOWING_DAYS = 7
SECOND_WHEAT_GROUP = "second_wheat"
TOTALS = {"nitrogen": "nitrogen_kg_ha", "irrigation": "irrigation_mm", "manure": "manure_t_ha"}
# Plots that share these, and their group, lie on one curve of response to nitrogen.
FACTORS = (
    "trial",
    "variety",
    "sowing",
    "seeds_per_m2",
    "previous_crop",
    "wheat_in_a_row",
    "protected",
    "irrigation_mm",
    "manure_t_ha",
)


def treatments_of(trials: Trials) -> pd.DataFrame:
    """A row a plot: its factors, its total of nitrogen, and the number of its `series`."""
    plots = trials.plots
    table = plots[["trial", "source", "harvest_year", "group", "variety", "protected"]].assign(
        sowing=_sowings(plots),
        seeds_per_m2=plots["seeds_per_m2"].fillna(0),
        previous_crop=plots["previous_crop"].map(key),
        wheat_in_a_row=_wheat_in_a_row(plots),
    )
    for name, column in TOTALS.items():
        spread = trials.applications[trials.applications["input"] == name]
        table[column] = spread.groupby("plot")["amount"].sum().reindex(plots.index, fill_value=0.0)
    return table.assign(series=table.groupby([*FACTORS, "group"]).ngroup())


def _sowings(plots: pd.DataFrame) -> "pd.Series[int]":
    """Each trial's sowings, numbered. Drilling a trial may take a few days."""
    dates = plots["sowing_date"].sort_values()
    is_new = dates.groupby(plots["trial"]).diff() > pd.Timedelta(days=SAME_SOWING_DAYS)
    return is_new.astype(int).groupby(plots["trial"]).cumsum()


def _wheat_in_a_row(plots: pd.DataFrame) -> "pd.Series[int]":
    """1, 2, or 3 for any later wheat: one after wheat, outside its trial's second wheats."""
    after_wheat = plots["previous_crop"].map(lambda name: previous_crop_of(name).name == "ble")
    is_named = plots["group"].map(key) == SECOND_WHEAT_GROUP
    is_later = after_wheat & ~is_named & is_named.groupby(plots["trial"]).transform("any")
    return 1 + (after_wheat | is_named).astype(int) + is_later.astype(int)
