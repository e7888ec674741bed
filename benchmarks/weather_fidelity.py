"""Generated over observed, for each long series and for each built-in climate from normals.

    python benchmarks/weather_fidelity.py FOLDER

FOLDER holds series/sites.csv with each site's daily CSV, and normals/FICHECLIM_<station>.data.
"""

import sys
from itertools import product
from pathlib import Path

import pandas as pd
from weather_climates import STATIONS

import weather
from weather.generator import generate_years
from weather.reading.normals import read_normals
from weather.year import monthly_mean
from xitek import check_climate


def against_series(folder: Path) -> pd.DataFrame:
    """Ratios, marked ! where the observed figure is outside sampling error."""
    columns = {}
    for site in pd.read_csv(folder / "sites.csv").to_dict("records"):
        record = weather.read_weather(folder / f"{site['site']}.csv", None, site["latitude"])
        if record.last_year - record.first_year >= 15:
            check = check_climate(weather.fit_climate(record, site["site"]), record)
            table = check.table.set_index(["quantity", "statistic"])
            marks = table["within_sampling_error"].map({True: " ", False: "!"})
            columns[site["site"]] = table["ratio"].map("{:.2f}".format) + marks
    return pd.DataFrame(columns)


def continuations(folder: Path) -> pd.DataFrame:
    """From 15 March and 15 May of each real year, how the 80 % ranges of the next days hold."""
    rows = []
    for site in pd.read_csv(folder / "sites.csv").to_dict("records"):
        record = weather.read_weather(folder / f"{site['site']}.csv", None, site["latitude"])
        if record.last_year - record.first_year < 15:
            continue
        climate = weather.fit_climate(record, site["site"])
        for year, month in product(range(climate.first_year + 1, climate.last_year + 1), (3, 5)):
            today = pd.Timestamp(year, month, 15)
            real = record.days.reindex(pd.date_range(today - pd.Timedelta(days=365), periods=426))
            if real.iloc[365:, :3].isna().any(axis=None):
                continue
            so_far = weather.season_to_date(weather.Record(real), today, climate)
            drawn = weather.continue_season(so_far, 1, 0, 0, 512)
            usual = weather.generate_seasons(climate, 1, 0, 0, 512)
            for days in (1, 7, 60):
                ahead = slice(so_far.today + 1, so_far.today + 1 + days)
                true_c = real.iloc[366 : 366 + days, :2].mean(axis=None)
                drawn_c, usual_c = (
                    (s.tmin_c + s.tmax_c)[ahead].mean(0) / 2 for s in (drawn, usual)
                )
                is_held = 0.1 < (drawn_c < true_c).mean() < 0.9
                rows.append(
                    (days, is_held, abs(drawn_c.mean() - true_c), abs(usual_c.mean() - true_c))
                )
    table = pd.DataFrame(rows, columns=["days", "held", "error, °C", "error of the normal, °C"])
    return table.groupby("days").mean().round(2).assign(count=len(table) // 3)


def against_normals(folder: Path) -> pd.DataFrame:
    rows = {}
    for name, station in STATIONS.items():
        sheet = read_normals(folder / f"FICHECLIM_{station}.data").rows
        tmin_c, tmax_c, rain_mm, _ = generate_years(weather.load_climate(name), 4000, seed=1)
        daily = {"rain": rain_mm, "tn <= 0c": tmin_c <= 0, "tn <= -5c": tmin_c <= -5}
        daily |= {"tx >= 25c": tmax_c >= 25, "tx >= 30c": tmax_c >= 30}
        rows[name] = {key: days.sum(0).mean() / sheet[key].sum() for key, days in daily.items()}
        rows[name]["worst month, °C"] = max(
            abs(monthly_mean(days.mean(1)) - sheet[key]).max()
            for key, days in (("tmin", tmin_c), ("tmax", tmax_c))
        )
    return pd.DataFrame(rows).T.agg(["min", "max"]).round(2)


if __name__ == "__main__":
    print(against_series(Path(sys.argv[1]) / "series").to_string())
    print(continuations(Path(sys.argv[1]) / "series").to_string())
    print(against_normals(Path(sys.argv[1]) / "normals").to_string())
