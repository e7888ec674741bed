"""The figures by which the wheat model is judged, in one table.

Run: python benchmarks/model_targets.py REFERENCE_FOLDER [PARAMETER_FILE] [--details]

The folder holds trials_full/ and regions/. Errors on trials are those of the plots that the shipped
values were fitted to; trial_errors.py cross-validates them.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from regions import Regions, RegionScore
from usual_plan import antithetic_draws, grow

import crop_model
import weather
import xitek
from crop_model import Parameters
from xitek.trials import Score
from xitek.trials.curves import NITROGEN_EUR_KG, WHEAT_EUR_T
from xitek.trials.decisions import harvested_yields

SEASONS = 1024
RATES_KG_HA = np.arange(0, 361, 10)
SHALLOW_SOIL = "argilo-calcaire-superficiel"
IRRIGATION_MM = {265: 40}  # on 24 May


@cache
def generated(climate: str, count: int = SEASONS) -> crop_model.Forcing:
    seasons = weather.generate_seasons(weather.load_climate(climate), 1, 0, 0, count)
    days = (seasons.tmin_c, seasons.tmax_c, seasons.rain_mm, seasons.radiation_mj_m2)
    return crop_model.prepare_forcing(
        *days, weather.DAY_OF_YEAR, seasons.latitude_deg, seasons.co2_ppm
    )


def default_field(parameters: Parameters) -> dict[str, float]:
    """Each season's best rate in hindsight, with no curve fitted and no protein premium."""
    forcing, draws = generated(weather.DEFAULT_CLIMATE), antithetic_draws(SEASONS)
    yields_q_ha = [
        grow(forcing, parameters, draws, nitrogen_kg_ha=n).yield_q_ha for n in RATES_KG_HA
    ]
    margins = WHEAT_EUR_T * np.array(yields_q_ha) / 10 - NITROGEN_EUR_KG * RATES_KG_HA[:, None]
    best_kg_ha = RATES_KG_HA[margins.argmax(axis=0)]
    return {
        "mean of the best rate, kg N/ha": best_kg_ha.mean(),
        "SD of the best rate, kg N/ha": best_kg_ha.std(),
        "loss from one flat rate, €/ha": margins.max(axis=0).mean() - margins.mean(axis=1).max(),
    }


def shallow_soil(parameters: Parameters, climate: str) -> dict[str, float]:
    def yields_q_ha(**plan: object) -> np.ndarray:
        draws = antithetic_draws(SEASONS)
        return grow(generated(climate), parameters, draws, soil=SHALLOW_SOIL, **plan).yield_q_ha

    fed, watered = yields_q_ha(), yields_q_ha(irrigation_mm=IRRIGATION_MM)
    return {
        "unfertilised, q/ha": yields_q_ha(nitrogen_kg_ha=0).mean(),
        "with 180 kg N, q/ha": fed.mean(),
        "CV, %": 100 * fed.std() / fed.mean(),
        "q/ha a mm of irrigation": (watered - fed).mean() / sum(IRRIGATION_MM.values()),
    }


def french_years(score: RegionScore) -> dict[str, float]:
    return {
        "r on long series": score.correlation,
        "2007, 2016 and 2024, %": score.bad_years.loc["mean", "simulated_pct"],
        "harvest date, bias in days": score.stages["bias_days"][:, "harvest"].mean(),
    }


def trials(score: Score) -> dict[str, dict[str, float]]:
    errors = score.errors.set_index(["variable", "source"])["rmse"]
    yields, protein = errors["grain_yield_dry_t_ha"], errors["protein_pct"]
    rates = score.best_rate_errors.query("source == 'broadbalk' and group == 'first_wheat'")
    fungicide = score.contrast_errors.set_index(["contrast", "source", "nitrogen"]).sort_index()
    briwecs = fungicide.loc["fungicide", "briwecs", "high"]
    plots = harvested_yields(score.pairs).query("source == 'broadbalk' and manure_t_ha == 0")
    means = plots.groupby("nitrogen_kg_ha")[["observed", "simulated"]].mean()
    gain = means.loc[240] - means.loc[96]
    return {
        "Trials": {
            "dry yield RMSE, t/ha": yields["all"],
            "the same, sources weighed alike": (yields.drop("all") ** 2).mean() ** 0.5,
            "protein RMSE, points": protein["all"],
            "Broadbalk: gain from 96 to 240 kg N, % of the measured": 100
            * gain.iloc[1]
            / gain.iloc[0],
            "protein, sources weighed alike": (protein.drop("all") ** 2).mean() ** 0.5,
        },
        **{
            f"Broadbalk first wheat, {row.curve}": {
                "bias of the best rate, kg N/ha": row.bias,
                "SD of the best rate, kg N/ha": row.simulated_sd,
                "following it, over a flat rate, €/ha": row.gain_eur_ha,
            }
            for row in rates.itertuples()
        },
        "Fungicide in BRIWECS, high N": {
            "bias, dry t/ha": briwecs["bias"],
            "rank correlation of years": briwecs["years_ranked"],
        },
    }


def targets(parameters: Parameters, score: Score, regions: RegionScore) -> pd.Series:
    groups = {
        "French years": french_years(regions),
        **trials(score),
        "Default field": default_field(parameters),
        "Shallow soil, Chartres": shallow_soil(parameters, "chartres"),
        "Shallow soil, Toulouse": shallow_soil(parameters, "toulouse"),
    }
    return pd.concat({name: pd.Series(figures) for name, figures in groups.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parameters", type=Path, nargs="?")
    parser.add_argument("--details", action="store_true", help="also print the tables behind it")
    options = parser.parse_args()
    parameters = xitek.load_parameters(options.parameters)
    score = xitek.score_trials(options.folder / "trials_full", parameters)
    regions = Regions(options.folder / "regions").score(parameters)
    if options.details:
        print(score, regions, sep="\n\n", end="\n\n")
    print(targets(parameters, score, regions).round(2).to_string())


if __name__ == "__main__":
    main()
