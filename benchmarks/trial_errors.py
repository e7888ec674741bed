"""Calibrate the shipped model on the reference trials, and measure its errors.

Run: python benchmarks/trial_errors.py FOLDER_OF_TRIALS [--quick] [--jobs N]

It rewrites the fitted values in crop_model/parameters.toml, the errors in crop_model/accuracy.toml
and the table that ends docs/parameters.md. Run it after any change to an equation, a prior or an
assumed value. With --quick it skips the cross-validation, and leaves accuracy.toml as it is.
"""

import argparse
import tomllib
from pathlib import Path

import tomlkit

from xitek.trials import Parameters, Score, calibrate_trials, read_trials
from xitek.trials.choices import FITTED_NAMES

PACKAGE = Path(__file__).parents[1] / "crop_model"
PARAMETERS = PACKAGE / "parameters.toml"
PAGE = PACKAGE.parent / "docs" / "parameters.md"
TABLE_MARK = "<!-- benchmarks/trial_errors.py writes what follows. -->\n"
TABLE_HEADER = "| Name | Value | Unit | Bounds | Status | Meaning | Source |\n" + "|---" * 7 + "|"
HEADING = "# Written by benchmarks/trial_errors.py. accuracy.py says what each table means.\n"


def headline(score: Score | None) -> dict[str, float]:
    assert score is not None, "cross-validation needs several trials"
    errors = score.errors[score.errors["source"] == "all"].set_index("variable")
    figures = {
        "yield_rmse_t_ha": errors["rmse"]["grain_yield_dry_t_ha"],
        "protein_rmse_pct": errors["rmse"]["protein_pct"],
        "stage_mae_days": errors["mae"]["all_stages"],
    }
    return {name: round(float(value), 2) for name, value in figures.items()}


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


def main(folder: str, quick: bool, jobs: int | None) -> None:
    options = {"from_priors": True, "jobs": jobs} | ({"folds": 0} if quick else {})
    trials = read_trials(folder)
    shipped = calibrate_trials(trials, terms=False, **options)
    write_shipped_values(shipped.parameters)
    print(shipped)
    if quick:
        return

    with_terms = calibrate_trials(trials, **options)
    pairs = shipped.fitted.pairs
    accuracy = {
        "plots": pairs["plot"].nunique(),
        "trials": pairs["trial"].nunique(),
        "fitted": headline(shipped.fitted),
        "unseen": headline(shipped.cross_validated),
        "unseen_with_terms": headline(with_terms.cross_validated),
    }
    (PACKAGE / "accuracy.toml").write_text(HEADING + tomlkit.dumps(accuracy), encoding="utf-8")
    print(f"\nWith site and variety terms, cross-validated\n{with_terms.cross_validated}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--jobs", type=int)
    main(**vars(parser.parse_args()))
