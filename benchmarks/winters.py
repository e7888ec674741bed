"""Nitrate leached at Broadbalk in eight winters, measured and simulated.

Run: python benchmarks/winters.py REFERENCE_FOLDER [PARAMETER_FILE]

The measurements are those of Goulding et al. (2000), under continuous wheat with its straw baled.
Each is set against the winter that follows a simulated wheat at the same rate, on the station's
weather. The real field was sown again in autumn, while the simulated one stays bare.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import crop_model
import weather
import xitek
from crop_model import Input, Parameters
from crop_model.forcing import WINTER_DAYS
from xitek.trials import Trials, read_trials
from xitek.trials.defaults import conditions_of

VARIABLES = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
RATES_KG_HA = (0, 96, 192, 288)
BELOW_THE_DRAINS = np.array([0, 0, 0.5, 1])  # of each layer; their depth of 75 cm is recalled
LATITUDE_DEG, CO2_PPM = 51.81, 360
SOWING_DAY, SEEDS_M2, DRESSING_DAY = 48, 350, 226  # 19 October and 15 April


class Winters:
    def __init__(self, folder: Path, trials: Trials) -> None:
        measured = pd.read_csv(folder / "responses" / "broadbalk_leaching.csv")
        measured = measured[(measured["manure_t_ha"] == 0) & measured["n_kg_ha"].isin(RATES_KG_HA)]
        measured = measured.assign(harvest_year=measured["winter"].str[:4].astype(int))
        self.table = measured.groupby(["harvest_year", "n_kg_ha"], as_index=False)[
            ["n_leached_kg_ha", "drainage_mm"]
        ].mean()

        path = folder / "trials_full" / "weather" / "rothamsted_station.csv"
        replay = weather.replay_seasons(weather.read_weather(path, latitude_deg=LATITUDE_DEG))
        days = np.stack([getattr(replay.seasons, name) for name in VARIABLES], axis=1)
        ranks = np.searchsorted(replay.harvest_years, self.table["harvest_year"])
        forcing = crop_model.prepare_forcing(
            *days[..., ranks].swapaxes(0, 1), weather.DAY_OF_YEAR, LATITUDE_DEG, CO2_PPM
        )
        self.forcing = replace(forcing, next_winter=lambda: days[:WINTER_DAYS, :, ranks + 1])

        plots = trials.plots.query("trial == 'broadbalk-1993' and group == 'continuous'")
        self.strips = [
            conditions_of(plots[plots.index.str.contains(f"N{rate:03}")])[0] for rate in RATES_KG_HA
        ]

    def simulated(self, parameters: Parameters) -> pd.DataFrame:
        rates_kg_ha = self.table["n_kg_ha"].to_numpy()
        strips = [replace(each.field(parameters), is_straw_removed=True) for each in self.strips]
        fields = [strips[RATES_KG_HA.index(rate)] for rate in rates_kg_ha]
        crop = crop_model.start(self.forcing, fields, parameters, {})
        crop = crop.plan_sowing(SOWING_DAY, 0, SEEDS_M2).plan_harvest(0, 18)
        crop = crop.plan(Input.NITROGEN, DRESSING_DAY, rates_kg_ha).advance(weather.SEASON_DAYS)
        before, after = (
            each.leached_n_kg_ha + BELOW_THE_DRAINS @ each.read_layers("mineral_n_kg_ha")
            for each in (crop, crop.next_spring)
        )
        return self.table.assign(
            simulated_kg_ha=after - before,
            simulated_mm=crop.next_spring.drained_mm - crop.drained_mm,
        )

    def ranges(self, parameters: Parameters) -> list[tuple[str, float, float, float]]:
        """At each rate, the mean of the winters should be within 40 % of the measured one."""
        means = self.simulated(parameters).groupby("n_kg_ha").mean()
        return [
            (f"Leached at Broadbalk after {rate} kg N, kg/ha", simulated, 0.6 * real, 1.4 * real)
            for rate, real, simulated in means[["n_leached_kg_ha", "simulated_kg_ha"]].itertuples()
        ]


if __name__ == "__main__":
    data = Path(sys.argv[1])
    winters = Winters(data, read_trials(data / "trials_full"))
    table = winters.simulated(xitek.load_parameters(*sys.argv[2:]))
    for by in ("n_kg_ha", "harvest_year"):
        print(table.set_index(["n_kg_ha", "harvest_year"]).groupby(by).mean().round(), end="\n\n")
    print(f"Correlation: {table['n_leached_kg_ha'].corr(table['simulated_kg_ha']):.2f}")
