"""What sets a trial's plots apart, so that plots alike in all but one respect can be compared."""

import pandas as pd

from xitek.trials.data import Trials
from xitek.trials.defaults import previous_crop_of
from xitek.trials.sheets import key

SAME_SOWING_DAYS = 7
WHEATS = ("ble", "ble-paille-enlevee", "ble-dur")
SECOND_WHEAT_GROUP = "second_wheat"
CONTINUOUS_WHEAT_GROUP = "continuous"
TOTALS = {
    "nitrogen_kg_ha": ["nitrogen", "urea", "solution"],
    "irrigation_mm": ["irrigation"],
    "manure_t_ha": ["manure", "slurry", "compost"],
}
# Plots that share these, and their group, lie on one curve of response to nitrogen.
FACTORS = (
    "trial",
    "variety",
    "sowing",
    "seeds_per_m2",
    "previous_crop",
    "wheat_number",
    "protected",
    "irrigation_mm",
    "manure_t_ha",
)


def treatments_of(trials: Trials) -> pd.DataFrame:
    """A row a plot: its factors, its total of nitrogen, and the number of its `series`."""
    plots = trials.plots
    table = plots[
        ["trial", "site", "source", "harvest_year", "group", "variety", "protected"]
    ].assign(
        soil_is_measured=plots["available_water_mm"].notna(),
        sowing=_sowings(plots),
        seeds_per_m2=plots["seeds_per_m2"].fillna(0),
        previous_crop=plots["previous_crop"].map(key),
        wheat_number=plots["wheat_number"],
    )
    for column, inputs in TOTALS.items():
        spread = trials.applications[trials.applications["input"].isin(inputs)]
        table[column] = spread.groupby("plot")["amount"].sum().reindex(plots.index, fill_value=0.0)
    return table.assign(series=table.groupby([*FACTORS, "group"]).ngroup())


def _sowings(plots: pd.DataFrame) -> "pd.Series[int]":
    """Each trial's sowings, numbered. Drilling a trial may take a few days."""
    dates = plots["sowing_date"].sort_values()
    is_new = dates.groupby(plots["trial"]).diff() > pd.Timedelta(days=SAME_SOWING_DAYS)
    return is_new.astype(int).groupby(plots["trial"]).cumsum()


def wheat_numbers(plots: pd.DataFrame) -> "pd.Series[int]":
    """1 for a first wheat, 2 for a second, and 3 for any later one.

    Where the column is empty, a wheat after wheat is a second, unless its group is called
    continuous or its trial keeps the second wheats in a group of their own.
    """
    after_wheat = plots["previous_crop"].map(lambda name: previous_crop_of(name).name in WHEATS)
    group = plots["group"].map(key)
    is_second = group == SECOND_WHEAT_GROUP
    is_apart = ~is_second & is_second.groupby(plots["trial"]).transform("any")
    is_later = after_wheat & (is_apart | (group == CONTINUOUS_WHEAT_GROUP))
    inferred = 1 + (after_wheat | is_second).astype(int) + is_later.astype(int)
    return plots["wheat_number"].clip(upper=3).fillna(inferred).astype(int)
