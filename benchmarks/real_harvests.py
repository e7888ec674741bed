"""Real trial series as ordinary farm records: each year is predicted from those before it.

    python benchmarks/real_harvests.py FOLDER_OF_TRIALS

A series is one treatment of a site over the years: sown in autumn, protected and fertilised. It
goes through `farm add`, `farm review` and `outlook`, on a built-in soil and with no variety.
Broadbalk's years up to 1999 served to develop the method, so they are never predicted.
"""

import re
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import xitek
from xitek.trials.defaults import conditions_of
from xitek.trials.variables import PROTEIN, YIELD
from xitek.wheat.outlook import Q_PER_DRY_T

# By the start of a site's name: the nearest built-in soil, and a wrong one.
SOILS = {
    "Rothamsted Broadbalk": ("limon-argileux", "argilo-calcaire-superficiel"),
    "Thyrow": ("sable", "limon-profond"),
    "Gross-Gerau": ("sable", "limon-profond"),
    "Klein-Altendorf": ("limon-profond", "argilo-calcaire-superficiel"),
    "Ruthe": ("limon-profond", "argilo-calcaire-superficiel"),
    "Arvalis site 2": ("craie", "argilo-calcaire-superficiel"),
    "Arvalis site 10": ("limon-profond", "argilo-calcaire-superficiel"),
}
FIRST_PREDICTED, FEWEST_YEARS, LEAST_NITROGEN_KG_HA, HIGH_RATE_KG_HA = 2000, 2, 60, 130
OUTLOOK = {"climate": "lille", "seasons": 400}  # the climate draws only the last days
HARVEST = ["yield_q_ha", "protein_pct"]


def series_of(folder: Path) -> pd.DataFrame:
    """A fields table, with each row's site, weather and latitude."""
    trials = xitek.read_trials(folder)
    plots, work = trials.plots, trials.applications
    passes = work.assign(text=work["date"].dt.strftime("%d/%m=") + work["amount"].astype(str))
    lists = passes.groupby(["plot", "input"])["text"].agg(" ".join).unstack()
    totals = work.groupby(["plot", "input"])["amount"].sum().unstack().reindex(plots.index)
    harvests = trials.observations.query("at_harvest").groupby(["plot", "variable"])["value"]
    harvests = harvests.mean().unstack()
    crops = (each.previous_crop.name for each in conditions_of(plots))
    names = plots.index.str.replace(r"-\d{4}", "", regex=True)
    # BRIWECS names a treatment by its dose, which follows each year's soil test.
    rates = np.where(totals["nitrogen"] >= HIGH_RATE_KG_HA, "high", "low")
    names = [re.sub(r"(?<=^briwecs-...-)N\d+", *pair) for pair in zip(rates, names, strict=True)]
    table = plots[["site", "weather", "latitude", "harvest_year"]].assign(
        field=names,
        previous_crop=[None if name == "unknown" else name for name in crops],
        date_semis=plots["sowing_date"].dt.date,
        nitrogen=lists["nitrogen"],
        irrigation=lists["irrigation"],
        yield_q_ha=(harvests[YIELD] * Q_PER_DRY_T).round(1),
        protein_pct=harvests[PROTEIN],
    )
    is_protected = plots["has_usual_fungicides"] | totals["fungicide"].notna()
    is_fed = (totals["nitrogen"] >= LEAST_NITROGEN_KG_HA) & totals["manure"].isna()
    is_autumn_sown = plots["sowing_date"].dt.month >= 9
    return table[is_protected & is_fed & is_autumn_sown].dropna(subset="yield_q_ha")


def predictions(rows: pd.DataFrame, weather: dict) -> Iterator[pd.DataFrame]:
    """For each year, the harvests of the fields that have enough earlier ones, with outlooks."""
    for year, coming in rows[rows["harvest_year"] >= FIRST_PREDICTED].groupby("harvest_year"):
        earlier = rows[rows["harvest_year"] < year]
        counts = earlier["field"].value_counts()
        if (coming := coming[coming["field"].map(counts) >= FEWEST_YEARS]).empty:
            continue
        found = {
            "observed": coming.set_index("field")[HARVEST].stack(),
            "own mean": earlier.groupby("field")[HARVEST].mean().stack(),
        }
        with TemporaryDirectory() as folder:
            farm = Path(folder) / "farm.sqlite"
            weighed = earlier.assign(yield_q_ha=earlier["yield_q_ha"].astype(str) + " q")
            xitek.add_to_farm(farm, pd.concat([weighed, coming.drop(columns=HARVEST)]))
            for name in ("untaught", "taught"):
                if name == "taught":
                    xitek.review_farm(farm, **weather)
                outlook = xitek.outlook(today=f"{year}-07-15", fields=farm, **OUTLOOK, **weather)
                ranges = outlook.table.set_index(["field", "quantity"])
                found |= {name: ranges["p50"], "low": ranges["p10"], "high": ranges["p90"]}
        table = pd.DataFrame(found).dropna(subset=["observed", "own mean"]).astype(float)
        yield table.rename_axis(["field", "quantity"]).reset_index().assign(year=year)


def errors(pairs: pd.DataFrame) -> pd.Series:
    """Root mean squares, in which each year of a site counts once."""
    squares = pairs[["untaught", "taught", "own mean"]].sub(pairs["observed"], axis=0) ** 2
    held = pairs["observed"].between(pairs["low"], pairs["high"])
    by_year = squares.assign(held=held).groupby([pairs["site"], pairs["year"]]).mean()
    means = by_year.mean() ** [0.5, 0.5, 0.5, 1]
    return pd.Series({"site-years": len(by_year), "harvests": len(pairs), **means})


def main(folder: Path) -> None:
    table, found = series_of(folder), []
    for (site, soils), is_wrong, is_alone in product(SOILS.items(), (False, True), (False, True)):
        rows = table[table["site"].str.startswith(site)]
        first = rows.iloc[0]
        weather = {"weather": folder / "weather" / first["weather"], "latitude": first["latitude"]}
        rows = rows.drop(columns=["site", "weather", "latitude"]).assign(soil=soils[is_wrong])
        if is_alone:  # the middle one of the longest series
            counts = rows.groupby("field").size()
            longest = counts.index[counts == counts.max()]
            rows = rows[rows["field"] == longest[len(longest) // 2]]
        case = {"site": site, "wrong soil": is_wrong, "alone": is_alone}
        found += [each.assign(**case) for each in predictions(rows, weather)]
    pairs = pd.concat(found, ignore_index=True)
    for keys in (["wrong soil", "site"], ["wrong soil", "alone"], []):
        groups = pairs.groupby(["quantity", *keys])[[*pairs]]
        print(groups.apply(errors).round(2).to_string(), end="\n\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
