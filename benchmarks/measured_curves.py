"""What the default sheet's total dose earns on 37 measured nitrogen curves near Paris.

    python benchmarks/measured_curves.py [RESULTS_FOLDER]

The curves are those of Makowski, Wallach and Meynard (1999), in responses/ of the folder that
XITEK_REFERENCE_DATA names. Nothing in XITEK is tuned on them. A trial tells only its soil N, so a
sheet is played on simulated seasons that are given that reliquat, and each of its totals is valued
on the trial's curve. Without a folder, the default study is explored first.
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import xitek
from xitek.estimate import Estimate
from xitek.trials import curves

SEASONS = xitek.Episodes(1, xitek.Stream.TEST, 0, 512)
SOIL_TEST_STAGE = 1


def outcomes(process, sheet, reliquat_kg_ha):
    policy = xitek.RulePolicy(sheet)
    opened = xitek.rollout(process, policy, xitek.begin(process, SEASONS), until=SOIL_TEST_STAGE)
    corrected = replace(opened.state, crop=opened.state.crop.with_soil_mineral_n(reliquat_kg_ha))
    season = process.observed(SOIL_TEST_STAGE, corrected)
    position = replace(opened, state=season, known=season.known)
    return xitek.rollout(process, policy, position).state.outcomes


def main(folder):
    results = xitek.open_results(folder)
    exact = xitek.revise(results.study, measurement_error={"soil_n_kg_ha": 0})
    process = xitek.WheatProcess(exact.problem())
    data = Path(os.environ["XITEK_REFERENCE_DATA"], "responses", "paris_basin_nitrogen.csv")
    margins, doses = [], []
    for _, trial in pd.read_csv(data).groupby("trial"):
        rates = trial.n_kg_ha.to_numpy(float)
        curve = curves.quadratic_plateau(rates, trial.yield85_t_ha.to_numpy() * curves.DRY_SHARE)
        margins.append(curves.margins_eur_ha(curve, rates))
        played = {
            name: outcomes(process, results.sheet(name), trial.soil_mineral_n_kg_ha.iloc[0])
            for name in ("rules", "practice")
        }
        totals = {name: each["nitrogen_kg_ha"] for name, each in played.items()}
        best = np.array([curves.best_rate_kg_ha(curve, rates)])
        doses.append({**totals, "balance": played["rules"]["balance_kg_ha"], "hindsight": best})
    flat = int(np.argmax(np.mean(margins, axis=0)))
    print(f"{len(margins)} trials; the best flat rate is {flat} kg N/ha")
    for name in doses[0]:
        pairs = zip(margins, doses, strict=True)
        gain = Estimate.of(np.array([m[d[name].astype(int)].mean() - m[flat] for m, d in pairs]))
        mean_kg_ha = np.mean([each[name].mean() for each in doses])
        print(f"{name}: {mean_kg_ha:.0f} kg N/ha, {gain.mean:+.1f} €/ha (SE {gain.se:.1f})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if not sys.argv[1:]:
            xitek.explore(out=Path(scratch, "default"))
        main(sys.argv[1] if sys.argv[1:] else Path(scratch, "default"))
