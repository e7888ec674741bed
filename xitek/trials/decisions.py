"""The errors that matter to a decision: on the best rate of nitrogen, and on paired contrasts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xitek.trials.curves import SHAPES, best_rate_kg_ha, can_draw_curve, margins_eur_ha
from xitek.trials.treatments import FACTORS
from xitek.trials.variables import YIELD

SAME_RATE_KG_HA = 15.0
HIGH_RATE_KG_HA = 120.0
MIN_RANKED = 3
# The factor that differs, and its level on the control plots.
CONTRASTS = {
    "fungicide": ("protected", False),
    "irrigation": ("irrigation_mm", 0),
    "second_wheat": ("wheat_number", 1),
    "manure": ("manure_t_ha", 0),
}
SIDES = ["observed", "simulated"]
RATE_GROUPS = ["curve", "source", "group"]
RATE_COLUMNS = [*RATE_GROUPS, "trial", "series", *SIDES, "flat", "gain_eur_ha", "possible_eur_ha"]
CONTRAST_GROUPS = ["contrast", "source", "nitrogen"]


def harvested_yields(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[(pairs["variable"] == YIELD) & pairs["at_harvest"]]


def nitrogen_series(pairs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The yields of each series that has rates enough for a curve."""
    for _, series in harvested_yields(pairs).groupby("series"):
        if can_draw_curve(series["nitrogen_kg_ha"].to_numpy()):
            yield series


def best_rates(pairs: pd.DataFrame) -> pd.DataFrame:
    """A row for each series and shape of curve, with its best rate as observed and as simulated.

    `flat` is the one rate that earns most over the measured curves of the source and group.
    Against it, on this series' measured curve, the simulated best rate earns `gain_eur_ha` and
    the observed one `possible_eur_ha`.
    """
    rows, measured_margins = [], []
    for series in nitrogen_series(pairs):
        rates_kg_ha = series["nitrogen_kg_ha"].to_numpy()
        names = {name: series[name].iloc[0] for name in ("source", "group", "trial", "series")}
        for shape, draw in SHAPES.items():
            curves = {side: draw(rates_kg_ha, series[side].to_numpy()) for side in SIDES}
            best = {side: best_rate_kg_ha(curve, rates_kg_ha) for side, curve in curves.items()}
            rows.append({"curve": shape, **names, **best})
            measured_margins.append(margins_eur_ha(curves["observed"], rates_kg_ha))
    table = pd.DataFrame(rows, columns=RATE_COLUMNS)
    for _, alike in table.groupby(RATE_GROUPS):
        margins = np.array([measured_margins[row] for row in alike.index])
        flat = max(int(np.argmax(margins.mean(axis=0))), alike["observed"].min())
        table.loc[alike.index, "flat"] = flat
        for column, side in (("gain_eur_ha", "simulated"), ("possible_eur_ha", "observed")):
            followed = margins[np.arange(len(alike)), alike[side]]
            table.loc[alike.index, column] = followed - margins[:, flat]
    return table.sort_values([*RATE_GROUPS, "trial"], ignore_index=True)


def best_rate_errors(rates: pd.DataFrame) -> pd.DataFrame:
    """`best_rates` summed up by curve, source and group."""

    def summary(rows: pd.DataFrame) -> dict[str, float]:
        # A lone series is its own flat rate, against which nothing can be won.
        earned = rows[["gain_eur_ha", "possible_eur_ha"]] * (1 if len(rows) > 1 else np.nan)
        return {
            "count": len(rows),
            "observed": rows["observed"].mean(),
            "observed_sd": rows["observed"].std(),
            "simulated_sd": rows["simulated"].std(),
            **_errors(rows),
            "r": _correlation(rows[SIDES]),
            "gain_eur_ha": earned["gain_eur_ha"].mean(),
            "gain_se": earned["gain_eur_ha"].std() / np.sqrt(len(rows)),
            "possible_eur_ha": earned["possible_eur_ha"].mean(),
        }

    return pd.DataFrame(
        dict(zip(RATE_GROUPS, names, strict=True)) | summary(rows)
        for names, rows in rates.groupby(RATE_GROUPS)
    )


def contrasts(pairs: pd.DataFrame) -> pd.DataFrame:
    """A row for each contrast, trial and level of nitrogen: the mean difference in dry yield."""
    yields = harvested_yields(pairs)
    cell = ["source", "harvest_year", *FACTORS, "nitrogen_kg_ha"]
    cells = yields.groupby(cell, as_index=False)[SIDES].mean()
    tables = []
    for name, (factor, control) in CONTRASTS.items():
        differing, is_treated = {factor}, cells[factor] != control
        if factor == "wheat_number":
            differing, is_treated = {factor, "previous_crop"}, cells[factor] == 2
        paired = cells[is_treated].merge(
            cells[cells[factor] == control],
            on=[column for column in FACTORS if column not in differing],
            suffixes=("", "_control"),
        )
        rate_kg_ha = paired["nitrogen_kg_ha"]
        differences = paired.assign(
            contrast=name,
            nitrogen=np.where(rate_kg_ha < HIGH_RATE_KG_HA, "low", "high"),
            **{side: paired[side] - paired[f"{side}_control"] for side in SIDES},
        )[(rate_kg_ha - paired["nitrogen_kg_ha_control"]).abs() <= SAME_RATE_KG_HA]
        by_trial = differences.groupby([*CONTRAST_GROUPS, "trial", "harvest_year"], as_index=False)
        tables.append(by_trial[SIDES].mean())
    return pd.concat(tables, ignore_index=True)


def contrast_errors(differences: pd.DataFrame) -> pd.DataFrame:
    """`contrasts` summed up, with Spearman's correlation over trials and over years' means."""
    return pd.DataFrame(
        {
            **dict(zip(CONTRAST_GROUPS, names, strict=True)),
            "count": len(rows),
            "observed": rows["observed"].mean(),
            "simulated": rows["simulated"].mean(),
            **_errors(rows),
            "trials_ranked": _correlation(rows[SIDES].rank()),
            "years_ranked": _correlation(rows.groupby("harvest_year")[SIDES].mean().rank()),
        }
        for names, rows in differences.groupby(CONTRAST_GROUPS, sort=False)
    )


def _errors(rows: pd.DataFrame) -> dict[str, float]:
    error = rows["simulated"] - rows["observed"]
    return {"bias": error.mean(), "rmse": (error**2).mean() ** 0.5}


def _correlation(sides: pd.DataFrame) -> float:
    return float(sides.corr(min_periods=MIN_RANKED).to_numpy()[0, 1])
