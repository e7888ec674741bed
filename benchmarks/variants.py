"""Build the shipped variants of the model, and size the error that they leave.

Run: python benchmarks/variants.py REFERENCE_FOLDER [--fresh SEED FILE]

Each variant draws the assumed values and the priors, resamples whole harvest years, and is fitted
again on one set of slopes. A year is left out of about a third of them, whose mean prediction gives
its residuals. This rewrites crop_model/variants.toml: run it after trial_errors.py. With --fresh,
other variants go to a parameter file, on which to score rules that have not met them.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from shipped_fit import PRIORS, SHIPPED, Evidence, ShippedFit

from crop_model import SOILS, VARIANT_COUNT, VARIETIES, Field, Parameters, PreviousCrop, Variety
from crop_model.variants import VARIETY_SDS
from xitek.estimate import SDS_80
from xitek.storage.parameters import parameters_toml, variants_toml
from xitek.trials import read_trials
from xitek.trials.ranges import (
    RANGED,
    half_widths,
    remaining_error,
    remaining_errors,
    simulated_sds,
)
from xitek.trials.replay import Replay, replay_observations
from xitek.trials.variables import STAGES

SHIPPED_FILE = Path(__file__).parents[1] / "crop_model" / "variants.toml"
HEADING = "# Written by benchmarks/variants.py. variants.py says what these figures are.\n\n"
FARM_NITROGEN_KG_HA = 90  # a plot that gets less is not managed like a farm's field


class AsAdvised(Replay):
    """The plots as an adviser would describe them: the built-in soil whose available water is
    nearest, and a typical variety unless theirs is built in."""

    def _fields(self, parameters: Parameters) -> list[Field]:
        def advised(own: Field, previous_crop: PreviousCrop) -> Field:
            water_mm = own.soil.available_water_mm
            soil = min(SOILS.values(), key=lambda each: abs(each.available_water_mm - water_mm))
            name = own.varieties[0].name
            variety = VARIETIES.get(name, Variety(name))
            return Field(soil, previous_crop, (variety,), own.disease_control)

        fields = {
            each: advised(each.field(SHIPPED), each.previous_crop) for each in {*self.conditions}
        }
        return [fields[each] for each in self.conditions]


def refits(evidence: Evidence, seed: int) -> list[tuple[Parameters, np.ndarray]]:
    """Each variant, with the years on which it was fitted."""
    slopes, found = evidence.slopes(SHIPPED), []
    for rank in range(VARIANT_COUNT):
        rng = np.random.default_rng([seed, rank])
        years = rng.choice(evidence.years, len(evidence.years))
        fit = ShippedFit(evidence, years, rng.standard_normal(len(PRIORS)))
        found.append((fit.improved(SHIPPED.draw_assumed(rng), slopes), years))
    return found


def with_variants(models: list[Parameters]) -> Parameters:
    departures = {
        name: tuple(float(f"{model[name] - value:.3g}") for model in models)
        for name, value in SHIPPED.values.items()
    }
    return replace(SHIPPED, variants={name: own for name, own in departures.items() if any(own)})


def unseen(replay: Replay, table: pd.DataFrame, fits: list) -> np.ndarray:
    """Each observation as predicted by the variants that were fitted without its year."""
    answers = np.array([replay.simulated(model) for model, _ in fits])
    is_unseen = np.array([~table["harvest_year"].isin(years) for _, years in fits])
    return np.average(answers, axis=0, weights=is_unseen)


def print_coverage(
    title: str, table: pd.DataFrame, residuals: np.ndarray, halves: np.ndarray
) -> None:
    rows = table.assign(
        held=abs(residuals) <= halves, bias=residuals, rmse=residuals**2, half=halves
    )
    rows = pd.concat([rows, rows.assign(source="all")]).groupby(["variable", "source"])
    means = rows[["held", "half", "bias", "rmse"]].mean().assign(count=rows.size())
    by_trial = rows.apply(lambda own: own.groupby("trial")["held"].mean().mean())
    means.insert(1, "held_by_trial", by_trial)
    print(title, means.eval("rmse = rmse ** 0.5").round(2).to_string(), sep="\n", end="\n\n")


def build(folder: Path) -> None:
    evidence = Evidence(folder)
    replay, table, fits = evidence.replay, evidence.table, refits(evidence, 0)
    shipped, observed = with_variants([model for model, _ in fits]), table["observed"].to_numpy()
    whole = ShippedFit(evidence)
    own, *others = (np.linalg.norm(whole.errors(m)[0]) for m in (SHIPPED, *(m for m, _ in fits)))
    print(
        f"Weighted errors: {min(others) / own:.2f} to {max(others) / own:.2f} times the shipped\n"
    )

    predicted, sds = unseen(replay, table, fits), simulated_sds(replay, shipped)
    errors = remaining_errors(table, predicted, sds)
    is_harvest = (table["variable"].isin(RANGED) & table["at_harvest"]).to_numpy()
    halves = half_widths(table["variable"], sds, replace(shipped, remaining_errors=errors))
    residuals = predicted - observed
    print_coverage("Plots", table[is_harvest], residuals[is_harvest], halves[is_harvest])

    advised, _ = replay_observations(read_trials(folder / "trials_full"), AsAdvised)
    residuals, sds = unseen(advised, table, fits) - observed, simulated_sds(advised, shipped)
    is_farmed = table.eval("protected & nitrogen_kg_ha >= @FARM_NITROGEN_KG_HA & wheat_number < 3")
    kinds = {
        f"field_{name}": is_harvest & is_farmed & table["variable"].eq(name) for name in RANGED
    }
    kinds["field_stage_days"] = table["variable"].isin([*STAGES][1:])
    for key, rows in kinds.items():
        errors[key] = remaining_error(residuals[rows], sds[rows], table["trial"][rows])
        print_coverage(key, table[rows], residuals[rows], SDS_80 * np.hypot(sds[rows], errors[key]))
    text = variants_toml(replace(shipped, remaining_errors=errors))
    SHIPPED_FILE.write_text(HEADING + text, encoding="utf-8")


def write_fresh(folder: Path, seed: int, path: Path) -> None:
    fresh = with_variants([model for model, _ in refits(Evidence(folder), seed)])
    rng = np.random.default_rng(seed)
    terms = {
        f"varieties.{variety}.{name}": tuple(rng.normal(0, sd, VARIANT_COUNT).round(4).tolist())
        for variety in VARIETIES
        for name, sd in VARIETY_SDS.items()
    }
    path.write_text(parameters_toml(replace(fresh, variants=fresh.variants | terms)), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fresh", nargs=2, metavar=("SEED", "FILE"))
    options = parser.parse_args()
    if options.fresh:
        write_fresh(options.folder, int(options.fresh[0]), Path(options.fresh[1]))
    else:
        build(options.folder)
