"""How often an outlook's 80 % ranges hold the stages of the season that really followed.

    python benchmarks/outlook_hindcasts.py FOLDER [EVERY]

FOLDER holds sites.csv and each site's daily CSV. With EVERY, one year in so many is kept.
The outcome is the same plan replayed on the whole real season, so this tests the continued
weather and the ranges, and not the crop model, whose variants and remaining error are left out.
Yield and protein cannot be tested so: their ranges hold hidden variation, which a replay lacks.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import weather
import xitek
from xitek.wheat.calendar import season_day

DOSES = {"20/02": 50, "25/03": 90, "05/05": 40}
TODAYS = ("02-01", "03-15", "04-25", "06-01")
STAGES = ("J_1cm", "J_epiaison", "J_maturite")
YEARS_TO_FIT = 8
REFIT_YEARS = 5
EXACT_MODEL = {"remaining_errors": dict.fromkeys(xitek.load_parameters().remaining_errors, 0)}


def seasons_of(record: weather.Record, folder: Path, every: int) -> Iterator[tuple[int, dict]]:
    """Each whole season, with a climate that is fitted on earlier years alone."""
    files = {"weather": folder / "days.csv", "climate": folder / "climate.toml"}
    fitted_in = 0
    for year in weather.replay_seasons(record).harvest_years[YEARS_TO_FIT::every]:
        if year >= fitted_in + REFIT_YEARS:
            past, fitted_in = record.until(pd.Timestamp(year - 1, 12, 31)), year
            files["climate"].write_text(weather.climate_toml(weather.fit_climate(past, "past")))
        record.days[f"{year - 1}" : f"{year}-08-31"].to_csv(files["weather"])
        yield year, files


def hindcasts(year: int, files: dict) -> Iterator[dict]:
    # Any yield objective spares simulating one, which nothing here uses.
    study = xitek.revise("default", field={"yield_objective_q_ha": 80, "parameters": EXACT_MODEL})
    real = xitek.simulate(nitrogen=DOSES, study=study, **files).iloc[-1]
    for today in TODAYS:
        table = xitek.outlook(today=f"{year}-{today}", nitrogen=DOSES, study=study, **files).table
        for row in table[table.quantity.isin(STAGES)].dropna().itertuples():
            low, high, outcome = map(season_day, (row.p10, row.p90, real[row.quantity]))
            if outcome > season_day(f"{today[3:]}/{today[:2]}"):
                figures = {"below": outcome < low, "above": outcome > high, "width": high - low}
                yield {"today": today, "quantity": row.quantity, **figures}


def main(folder: Path, every: int = 1) -> None:
    rows = []
    for site in pd.read_csv(folder / "sites.csv").itertuples():
        record = weather.read_weather(folder / f"{site.site}.csv", None, site.latitude)
        with TemporaryDirectory() as scratch:
            for year, files in seasons_of(record, Path(scratch), every):
                rows += [{"site": site.site, **row} for row in hindcasts(year, files)]
    table = pd.DataFrame(rows).eval("held = ~(below | above)")
    for keys in (["quantity", "today"], ["site"], ["today"]):
        groups = table.groupby(keys)
        means = groups[["held", "below", "above", "width"]].mean().assign(count=groups.size())
        print(means.round(2).to_string(), end="\n\n")
    print(f"All: {table.held.mean():.3f} of {len(table)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
