"""Derive the built-in ensembles again, from the projections of Explore2 and DRIAS.

    python benchmarks/weather_ensembles.py FOLDER

FOLDER holds explore2_changes.csv, each model's winter and summer changes by river sector, and
sectors.csv, their areas. The files of weather/ensembles/ are replaced.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from weather.basins import BASINS
from weather.ensemble import BUILT_IN_FOLDER

LEVELS = {"tracc-2050-models": "GWL-20", "tracc-2100-models": "GWL-30"}
# Medians of ten of the members, in DRIAS's daily series at one cell of the Médoc, against
# 1976–2005. Lists run from winter to autumn.
MEDOC = {
    "GWL-20": {
        "warming_c": [1.9, 1.6, 2.1, 2.5],
        "rain_pct": [20, 6, -12, 1],
        "wet_days_pct": [7, -2, -17, -12],
        "sd_pct": [-4, 2.5, 9, 2.5],
    },
    "GWL-30": {
        "warming_c": [3.1, 2.6, 3.7, 3.8],
        "rain_pct": [13, 11, -31, -8],
        "wet_days_pct": [-2, -2, -28, -17],
        "sd_pct": [-8, 3.5, 15, 3.5],
    },
}
CARRIED_SHARE = 0.5  # of a member's departure in winter and summer rain, into spring and autumn
HEADING = """\
# The climate models of the TRACC in the basin {basin}. Lists are winter, spring, summer, autumn.
# Derived by benchmarks/weather_ensembles.py from the projections of Explore2 (INRAE, Météo-France)
# and DRIAS (Météo-France). Temperatures count from 1991–2020.
"""


def basin_means(changes: pd.DataFrame, letters: str) -> pd.DataFrame:
    """Each member's changes, averaged by area over the sectors of a basin."""
    own = changes[changes["SH"].str[0].isin(list(letters))]
    weighted = own.filter(like="delta").mul(own["area_km2"], axis=0).assign(area=own["area_km2"])
    sums = weighted.groupby([own["GWL"], own["GCM"] + "_" + own["RCM"]]).sum()
    return sums.div(sums["area"], axis=0)


def member_changes(row: pd.Series, medoc: dict, days_slope: float, range_slope: float) -> dict:
    """The four quarters. What Explore2 does not give is the Médoc's, moved with the member."""
    departure_c = np.array([row["deltaTMm_DJF"], row["deltaTMm_JJA"]]) - medoc["warming_c"][::2]
    warming_c = medoc["warming_c"] + np.insert(departure_c, [1, 2], departure_c.mean())
    usual_rain = np.log1p(np.array(medoc["rain_pct"]) / 100)
    departure = np.log1p(np.array([row["deltaRR_DJF"], row["deltaRR_JJA"]]) / 100) - usual_rain[::2]
    departure = np.insert(departure, [1, 2], CARRIED_SHARE * departure.mean())
    wet_days = np.log1p(np.array(medoc["wet_days_pct"]) / 100) + days_slope * departure
    range_c = range_slope * wet_days
    return {
        "tmin_change_c": (warming_c - range_c / 2).round(2),
        "tmax_change_c": (warming_c + range_c / 2).round(2),
        "temperature_sd_change_pct": np.array(medoc["sd_pct"], float),
        "rain_change_pct": (100 * np.expm1(usual_rain + departure)).round(1),
        "wet_days_change_pct": (100 * np.expm1(wet_days)).round(1),
    }


def write_all(folder: Path) -> None:
    changes = pd.read_csv(folder / "explore2_changes.csv").merge(
        pd.read_csv(folder / "sectors.csv")
    )
    slopes = 0.6, -1.5
    for basin, letters in BASINS.items():
        means, text = basin_means(changes, letters), HEADING.format(basin=basin)
        for ensemble, level in LEVELS.items():
            text += f"\n[{ensemble}]\n"
            for member, row in means.loc[level].iterrows():
                keys = member_changes(row, MEDOC[level], *slopes)
                table = ", ".join(f"{key} = {values.tolist()}" for key, values in keys.items())
                text += f"{member} = {{{table}}}\n"
        (BUILT_IN_FOLDER / f"{basin}.toml").write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
