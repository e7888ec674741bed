"""Derive the built-in ensembles again, from the projections of Explore2 and DRIAS.

    python benchmarks/weather_ensembles.py FOLDER

FOLDER holds explore2_changes.csv, each model's winter and summer changes by river sector;
sectors.csv, the sectors' areas; pivot_years.csv, the year in which each model reaches each level;
and pairs of DRIAS daily files, France_<model>_{Historical,rcp8.5}_*.txt.gz. The files of
weather/ensembles/ are replaced.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import weather
from weather.basins import BASINS, FRANCE
from weather.ensemble import BUILT_IN_FOLDER
from weather.projection import MODELS_FILE
from weather.quarters import quarterly_mean
from weather.year import Floats

LEVELS_C = (2.0, 2.7, 4.0)
CURVE_EXPONENT = 0.6  # of those in steps of 0.1, the one that best fits the pivot years
CARRIED_SHARE = 0.5  # of a member's departure in winter and summer rain, into spring and autumn
CREDIT = """\
# Derived by benchmarks/weather_ensembles.py from the projections of Explore2 (INRAE and
# Météo-France) and of DRIAS (Météo-France).
"""


class Level(NamedTuple):
    """Explore2's name for a level, and the medians of ten members' daily series at one cell of
    the Médoc, from winter to autumn. The SD of spring and autumn is the mean of the other two.
    """

    name: str
    warming_c: Floats
    rain_pct: Floats
    wet_days_pct: Floats
    sd_pct: Floats


ENSEMBLES = {
    "tracc-2050-models": Level(
        "GWL-20",
        warming_c=np.array([1.9, 1.6, 2.1, 2.5]),
        rain_pct=np.array([20, 6, -12, 1]),
        wet_days_pct=np.array([7, -2, -17, -12]),
        sd_pct=np.array([-4, 2.5, 9, 2.5]),
    ),
    "tracc-2100-models": Level(
        "GWL-30",
        warming_c=np.array([3.1, 2.6, 3.7, 3.8]),
        rain_pct=np.array([13, 11, -31, -8]),
        wet_days_pct=np.array([-2, -2, -28, -17]),
        sd_pct=np.array([-8, 3.5, 15, 3.5]),
    ),
}


class Slopes(NamedTuple):
    wet_days_on_rain: float  # between the logarithms of their ratios
    range_on_wet_days_c: float  # tmax less tmin, on that logarithm


def write_warming_curves(folder: Path) -> None:
    pivots = pd.read_csv(folder / "pivot_years.csv", index_col=["gcm", "rcm"])
    paces, starts = np.polyfit(np.power(LEVELS_C, CURVE_EXPONENT), pivots.to_numpy().T, 1)
    text = (
        "# Under RCP8.5, a model brings France to a level of warming in the year\n"
        "# a + b × level ** exponent. Each (a, b) is fitted by benchmarks/weather_ensembles.py on\n"
        f"# Météo-France's pivot years.\nexponent = {CURVE_EXPONENT}\n\n[models]\n"
    )
    for names, start, pace in zip(pivots.index, starts, paces, strict=True):
        text += f"{'_'.join(names)} = [{start:.2f}, {pace:.2f}]\n"
    MODELS_FILE.write_text(text, "utf-8", newline="\n")


def measure_slopes(folder: Path) -> Slopes:
    """How wet days follow rain between models, and the range wet days, in the daily files."""
    rows = []
    for history in sorted(folder.glob("France_*_Historical_*")):
        (projected,) = folder.glob(history.name.partition("Historical")[0] + "rcp8.5_*")
        past, future = weather.read_weather(history), weather.read_weather(projected)
        for level_c in LEVELS_C:
            scenario = weather.fit_scenario(past, future, "member", level_c=level_c)
            ratios = [scenario.ratios(key) for key in ("rain_change_pct", "wet_days_change_pct")]
            logs = [np.log(quarterly_mean(ratio)) for ratio in ratios]
            rows.append([*logs, quarterly_mean(scenario.range_change_c)])
    # [variable, model, level and quarter]
    changes = np.reshape(rows, (-1, len(LEVELS_C), 3, 4)).transpose(2, 0, 1, 3)
    rain, wet_days, _ = changes - changes.mean(axis=1, keepdims=True)
    return Slopes(
        np.sum(rain * wet_days) / np.sum(rain**2),
        np.sum(changes[1] * changes[2]) / np.sum(changes[1] ** 2),
    )


def basin_means(changes: pd.DataFrame, basin: str, level: Level) -> pd.DataFrame:
    """Each member's changes, averaged by area over the sectors of a basin."""
    own = changes[changes["SH"].str[0].isin([*BASINS[basin]]) & (changes["GWL"] == level.name)]
    member = own["GCM"] + "_" + own["RCM"]
    sums = own.filter(like="delta").mul(own["area_km2"], axis=0).groupby(member).sum()
    return sums.div(own["area_km2"].groupby(member).sum(), axis=0)


def member_changes(
    own: "pd.Series[float]", national: "pd.Series[float]", level: Level, slopes: Slopes
) -> dict[str, Floats]:
    """The four quarters. What Explore2 does not give is the Médoc's, moved with the member."""
    warming_c = level.warming_c.copy()
    own_c = own[["deltaTMm_DJF", "deltaTMm_JJA"]].to_numpy()
    warming_c[1::2] += np.mean(own_c - warming_c[::2])
    warming_c[::2] = own_c
    own_rain, national_rain = (
        np.log1p(each[["deltaRR_DJF", "deltaRR_JJA"]].to_numpy() / 100) for each in (own, national)
    )
    medoc_rain = np.log1p(level.rain_pct / 100)
    rain = medoc_rain + CARRIED_SHARE * np.mean(own_rain - national_rain)
    rain[::2] = own_rain
    wet_days = np.log1p(level.wet_days_pct / 100) + slopes.wet_days_on_rain * (rain - medoc_rain)
    range_c = slopes.range_on_wet_days_c * wet_days
    return {
        "tmin_change_c": (warming_c - range_c / 2).round(2),
        "tmax_change_c": (warming_c + range_c / 2).round(2),
        "temperature_sd_change_pct": level.sd_pct,
        "rain_change_pct": (100 * np.expm1(rain)).round(1),
        "wet_days_change_pct": (100 * np.expm1(wet_days)).round(1),
    }


def write_basin(basin: str, changes: pd.DataFrame, slopes: Slopes) -> None:
    text = (
        f"# The climate models of the TRACC in the basin {basin}. Lists are winter, spring,\n"
        f"# summer and autumn. Temperatures count from 1991–2020.\n{CREDIT}"
    )
    for ensemble, level in ENSEMBLES.items():
        text += f"\n[{ensemble}]\n"
        national = basin_means(changes, FRANCE, level).median()
        for member, own in basin_means(changes, basin, level).iterrows():
            keys = member_changes(own, national, level, slopes)
            table = ", ".join(f"{key} = {values.tolist()}" for key, values in keys.items())
            text += f"{member} = {{{table}}}\n"
    (BUILT_IN_FOLDER / f"{basin}.toml").write_text(text, "utf-8", newline="\n")


def write_all(folder: Path) -> None:
    write_warming_curves(folder)
    slopes = measure_slopes(folder)
    print(slopes)
    sectors = pd.read_csv(folder / "sectors.csv")
    changes = pd.read_csv(folder / "explore2_changes.csv").merge(sectors)
    for basin in BASINS:
        write_basin(basin, changes, slopes)


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
