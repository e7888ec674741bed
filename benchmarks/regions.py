"""Does the model know a bad French year from a good one?

Run: python benchmarks/regions.py FOLDER [PARAMETER_FILE]

The folder holds sites.csv, yields.csv (of each site's département), stages.csv (Céré'Obs) and
weather/. One plan is replayed on the default soil and averaged over the hidden draws. Simulated and
real yields are each taken as a percentage of their own trend. A département averages many fields,
so only the ranking of years and the signs carry over, and not the level or the spread.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from usual_plan import antithetic_draws, grow

import crop_model
import weather
import xitek
from crop_model import Parameters
from weather.warming import CO2_PPM, at_middle_of

BAD_YEARS = (2007, 2016, 2024)
QUADRATIC_FROM_YEARS = 25
REGION_OF_SITE = {"lille": "Hauts-de-France", "paris_montsouris": "Ile-de-France"}
STAGES = ("emergence", "ear_1cm", "heading", "harvest")
VARIABLES = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
NOVEMBER, JANUARY, APRIL, MAY, JULY = 61, 122, 212, 242, 303  # the season day that opens each
WEATHER_MEANS = {
    "rain_nov_mar_mm_day": ("rain_mm", slice(NOVEMBER, APRIL)),
    "rain_may_jun_mm_day": ("rain_mm", slice(MAY, JULY)),
    "temperature_nov_dec_c": ("tmean_c", slice(NOVEMBER, JANUARY)),
    "temperature_may_jun_c": ("tmean_c", slice(MAY, JULY)),
}


def anomalies_pct(years: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """Each value as a percentage above its site's trend."""
    anomalies = np.empty(len(years))
    for rows in years.groupby("site").indices.values():
        year = years["harvest_year"].to_numpy()[rows]
        degree = 2 if len(rows) >= QUADRATIC_FROM_YEARS else 1
        trend = np.polynomial.Polynomial.fit(year, values[rows], degree)(year)
        anomalies[rows] = 100 * (values[rows] / trend - 1)
    return anomalies


@dataclass(frozen=True)
class RegionScore:
    years: pd.DataFrame  # a row a site and year, with real_pct and simulated_pct
    stages: pd.DataFrame  # simulated less real, in days

    @property
    def long(self) -> pd.DataFrame:
        return self.years[self.years["group"] == "long"]

    @property
    def correlation(self) -> float:
        return self.long["real_pct"].corr(self.long["simulated_pct"])

    @property
    def bad_years(self) -> pd.DataFrame:
        bad = self.long[self.long["harvest_year"].isin(BAD_YEARS)]
        table = bad.groupby("harvest_year")[["real_pct", "simulated_pct"]].mean()
        return pd.concat([table, bad[table.columns].mean().to_frame("mean").T])

    @property
    def slopes(self) -> pd.DataFrame:
        """Of yield on four weather means together, in % a unit, and that regression's r."""
        means = self.long[list(WEATHER_MEANS)]
        centred = (means - means.groupby(self.long["site"]).transform("mean")).to_numpy()
        table = {}
        for side in ("real_pct", "simulated_pct"):
            slopes = np.linalg.lstsq(centred, self.long[side])[0]
            table[side] = [*slopes, np.corrcoef(centred @ slopes, self.long[side])[0, 1]]
        return pd.DataFrame(table, index=[*WEATHER_MEANS, "r of that regression"])

    def __str__(self) -> str:
        sites = self.years.groupby(["group", "site"]).apply(
            lambda site: pd.Series(
                {
                    "years": len(site),
                    "r": site["real_pct"].corr(site["simulated_pct"]),
                    "real_sd_pct": site["real_pct"].std(),
                    "simulated_sd_pct": site["simulated_pct"].std(),
                    "simulated_worst_pct": site["simulated_pct"].min(),
                    "simulated_q_ha": site["simulated_q_ha"].mean(),
                }
            )
        )
        tables = (sites, self.bad_years, self.slopes, self.stages)
        heading = f"Long series: r = {self.correlation:.2f} on {len(self.long)} years"
        return "\n\n".join([heading, *(table.round(2).to_string() for table in tables)])


class Regions:
    """The weather and the records, read once, against which any parameters can be scored."""

    def __init__(self, folder: str | Path, draws: int = 8, groups: tuple[str, ...] = ()) -> None:
        folder = Path(folder)
        sites = pd.read_csv(folder / "sites.csv")
        real = pd.read_csv(folder / "yields.csv")
        tables, days = [], []
        for site in (sites[sites["group"].isin(groups)] if groups else sites).itertuples():
            path = folder / "weather" / f"{site.site}.csv"
            replay = weather.replay_seasons(weather.read_weather(path, latitude_deg=site.latitude))
            names = {"site": site.site, "group": site.group, "latitude": site.latitude}
            tables.append(pd.DataFrame({**names, "harvest_year": replay.harvest_years}))
            days.append([getattr(replay.seasons, name) for name in VARIABLES])
        years = pd.concat(tables, ignore_index=True).merge(real, how="left")
        known = years["yield_q_ha"].notna().to_numpy()
        years = years[known].reset_index(drop=True)
        self.days = dict(zip(VARIABLES, np.concatenate(days, axis=2)[:, :, known], strict=True))

        daily = {**self.days, "tmean_c": (self.days["tmin_c"] + self.days["tmax_c"]) / 2}
        self.years = years.assign(
            real_pct=anomalies_pct(years, years["yield_q_ha"].to_numpy()),
            **{name: daily[of][span].mean(axis=0) for name, (of, span) in WEATHER_MEANS.items()},
        )
        stages = pd.read_csv(folder / "stages.csv", parse_dates=["date_50_pct"])
        zero = pd.to_datetime((stages["harvest_year"] - 1).astype(str) + "-09-01")
        leap_day = (stages["harvest_year"] % 4 == 0) & stages["date_50_pct"].dt.month.between(3, 8)
        self.stages = stages.assign(real_day=(stages["date_50_pct"] - zero).dt.days - leap_day)

        self.draws = draws
        co2_ppm = [at_middle_of(year, year, CO2_PPM) for year in years["harvest_year"]]
        self.forcing = crop_model.prepare_forcing(
            *(np.repeat(values, draws, axis=1) for values in self.days.values()),
            weather.DAY_OF_YEAR,
            np.repeat(years["latitude"].to_numpy(), draws),
            np.repeat(co2_ppm, draws),
        )

    def crop(self, parameters: Parameters) -> crop_model.Crop:
        """Every season at harvest. All years meet the same draws, so only their weather differs."""
        return grow(
            self.forcing, parameters, antithetic_draws(self.draws, len(self.years)), "Apache"
        )

    def by_year(self, reading: np.ndarray) -> np.ndarray:
        return reading.reshape(-1, self.draws).mean(axis=1)

    def simulated_pct(self, parameters: Parameters) -> np.ndarray:
        return anomalies_pct(self.years, self.by_year(self.crop(parameters).yield_q_ha))

    def score(self, parameters: Parameters) -> RegionScore:
        crop = self.crop(parameters)
        simulated_q_ha = self.by_year(crop.yield_q_ha)
        years = self.years.assign(
            simulated_q_ha=simulated_q_ha,
            simulated_pct=anomalies_pct(self.years, simulated_q_ha),
            **{stage: self.by_year(getattr(crop, f"{stage}_day")) for stage in STAGES},
        )
        dates = years.assign(region=years["site"].map(REGION_OF_SITE))
        dates = dates.melt(["region", "harvest_year"], STAGES, "stage", "day").merge(self.stages)
        stages = dates.groupby(["region", "stage"]).apply(
            lambda rows: pd.Series(
                {
                    "bias_days": (rows["day"] - rows["real_day"]).mean(),
                    "r": rows["day"].corr(rows["real_day"]),
                }
            )
        )
        return RegionScore(years, stages)


if __name__ == "__main__":
    print(Regions(sys.argv[1]).score(xitek.load_parameters(*sys.argv[2:])))
