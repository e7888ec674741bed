"""Calibrate the shipped model, or measure its errors on years left out of the fit.

Run: python benchmarks/trial_errors.py REFERENCE_FOLDER [--cross-validate]

The folder holds trials_full/, regions/ and responses/. The fit of shipped_fit.py resumes from the
shipped values, and rewrites them in crop_model/parameters.toml and docs/parameters.md.
Cross-validation changes no value: it fits each fold afresh from the priors. Each writes its errors
in crop_model/accuracy.toml. Run both after any change to an equation, a prior or an assumed value.
"""

import argparse
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit
from model_targets import french_years, trials
from regions import Regions
from shipped_fit import PRIORS, SHIPPED, Evidence, ShippedFit, parameters_at

from crop_model import Parameters
from xitek.trials import Score
from xitek.trials.choices import FITTED_NAMES
from xitek.trials.scoring import score_of

FOLDS = 5
PACKAGE = Path(__file__).parents[1] / "crop_model"
PARAMETERS = PACKAGE / "parameters.toml"
PAGE = PACKAGE.parent / "docs" / "parameters.md"
TABLE_MARK = "<!-- benchmarks/trial_errors.py writes what follows. -->\n"
TABLE_HEADER = "| Name | Value | Unit | Bounds | Status | Meaning | Source |\n" + "|---" * 7 + "|"
ACCURACY = PACKAGE / "accuracy.toml"


def headline(score: Score) -> dict[str, float]:
    errors = score.errors[score.errors["source"] == "all"].set_index("variable")
    figures = {
        "yield_rmse_t_ha": errors["rmse"]["grain_yield_dry_t_ha"],
        "protein_rmse_pct": errors["rmse"]["protein_pct"],
        "stage_mae_days": errors["mae"]["all_stages"],
    }
    return {name: round(float(value), 2) for name, value in figures.items()}


def write_accuracy(kind: str, score: Score) -> None:
    document = tomlkit.parse(ACCURACY.read_text(encoding="utf-8"))
    counts = {"plots": score.pairs["plot"].nunique(), "trials": score.pairs["trial"].nunique()}
    document.update({**counts, kind: headline(score)})
    ACCURACY.write_text(tomlkit.dumps(document), encoding="utf-8")


def write_parameter_table() -> None:
    lines = []
    for group, entries in tomllib.loads(PARAMETERS.read_text(encoding="utf-8")).items():
        lines += [f"\n### `{group}`\n", TABLE_HEADER]
        for name, entry in entries.items():
            status = f"fitted from {entry['prior']:g}" if "prior" in entry else entry["status"]
            bounds = "{:g} to {:g}".format(*entry["bounds"])
            source = "" if entry["source"] == "Assumed" else entry["source"]
            cells = (f"{entry['value']:g}", entry["unit"], bounds, status, entry["meaning"], source)
            lines.append(f"| `{name}` | {' | '.join(cells)} |")
    prose = PAGE.read_text(encoding="utf-8").partition(TABLE_MARK)[0]
    PAGE.write_text(prose + TABLE_MARK + "\n".join(lines) + "\n", encoding="utf-8")


def write_shipped_values(parameters: Parameters) -> None:
    table = tomlkit.parse(PARAMETERS.read_text(encoding="utf-8"))
    for full_name in FITTED_NAMES:
        group, name = full_name.split(".")
        table[group][name]["value"] = parameters[full_name]
    PARAMETERS.write_text(tomlkit.dumps(table), encoding="utf-8")
    write_parameter_table()


def calibrate(folder: Path) -> None:
    evidence = Evidence(folder)
    replay, table = evidence.replay, evidence.table
    shipped = ShippedFit(evidence).solve(SHIPPED)
    write_shipped_values(shipped)
    write_accuracy("fitted", score_of(table, replay.simulated(shipped)))


def cross_validate(folder: Path) -> None:
    evidence, regions = Evidence(folder), Regions(folder / "regions")
    replay, table, priors = evidence.replay, evidence.table, parameters_at(0 * PRIORS)
    first_slopes = evidence.slopes(priors)
    unseen, unseen_pct = np.empty(len(table)), np.empty(len(regions.years))
    for fold in range(FOLDS):
        years = range(1900 + fold, 2100, FOLDS)
        parameters = ShippedFit(evidence, np.setdiff1d(evidence.years, years)).solve(
            priors, first_slopes
        )
        for values, simulated, rows in (
            (unseen, replay.simulated(parameters), table),
            (unseen_pct, regions.simulated_pct(parameters), regions.years),
        ):
            np.copyto(values, simulated, where=rows["harvest_year"].isin(years))
    score, regional = score_of(table, unseen), regions.score(SHIPPED)
    write_accuracy("unseen", score)
    regional = replace(regional, years=regional.years.assign(simulated_pct=unseen_pct))
    figures = {"French years": french_years(regional), **trials(score)}
    print(score, regional.bad_years.round(1), sep="\n\n")
    print(pd.concat({name: pd.Series(each) for name, each in figures.items()}).round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cross-validate", action="store_true")
    options = parser.parse_args()
    (cross_validate if options.cross_validate else calibrate)(options.folder)
