"""From what a trial recorded to the model's field, with a stated default for all the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crop_model import DEFINITIONS, PREVIOUS_CROPS, Field, Parameters, PreviousCrop, Soil
from xitek.language import Note, plural
from xitek.trials.sheets import key
from xitek.trials.varieties import catalogue_spelling, is_built_in, variety_of

# The only parameters that a plot's field may depend on.
PARAMETER_NAMES = tuple(name for name in DEFINITIONS if name.startswith("trial_defaults."))
DEFAULTS = {"seeds_per_m2": 330.0, "clay_pct": 15.0, "organic_n_pct": 0.12}
# A soil is a sand up to the first figure and a loam from the second, and in between it is a mix.
SAND_AND_LOAM_CLAY_PCT = (5.0, 14.0)
SAND_AND_LOAM_DEPTH_CM = (90.0, 130.0)
HEAVY_CLAY_EXCESS_PCT = 12.0
USUAL_AVAILABLE_MM_PER_CM = 1.6
DISEASE_CONTROL = 0.85
RESIDUAL_N_KG_HA = 30.0
ESTABLISHMENT = 0.8  # plants counted per seed sown

UNKNOWN_CROP = PreviousCrop("unknown")
CROP_NAMES = {
    "colza": "rapeseed rape oilseed_rape winter_oilseed_rape winter_rapeseed canola osr",
    "pois": "pea peas field_pea field_peas pois_proteagineux",
    "feverole": "faba faba_bean faba_beans beans field_beans winter_beans spring_beans",
    "luzerne": "lucerne alfalfa",
    "betterave": "beet sugar_beet sugarbeet betteraves betterave_sucriere",
    "pomme-de-terre": "potato potatoes pommes_de_terre",
    "ble": "wheat winter_wheat ble_tendre",
    "orge": "barley winter_barley spring_barley summer_barley escourgeon",
    "avoine": "oat oats winter_oats",
    "mais-grain": "maize corn grain_maize mais",
    "mais-fourrage": "forage_maize silage_maize mais_ensilage",
    "tournesol": "sunflower",
    "lin": "flax linseed",
    "soja": "soya soybean soybeans",
    "lupin": "lupins",
    "sorgho": "sorghum",
    "ble-dur": "durum durum_wheat",
    "haricot": "haricots green_beans",
    "prairie": "grass grassland ley",
}
_CROPS = {key(name): crop for name, crop in PREVIOUS_CROPS.items()} | {
    alias: PREVIOUS_CROPS[name] for name, aliases in CROP_NAMES.items() for alias in aliases.split()
}


@dataclass(frozen=True)
class Conditions:
    """What decides a plot's field, with defaults filled in. Plots that share one share a field."""

    site: str
    depth_cm: float
    available_water_mm: float | None
    wilting_point_pct: float
    clay_pct: float
    organic_n_pct: float
    previous_crop: PreviousCrop
    wheat_number: int
    variety: str
    harvest_year: int
    latitude_deg: float

    def field(self, parameters: Parameters) -> Field:
        variety = variety_of(self.variety, self.harvest_year, self.latitude_deg, parameters)
        previous_crop = self._previous_crop(parameters)
        weeds = parameters["trial_defaults.later_wheat_weeds"] if self.wheat_number > 2 else 1.0
        return Field(self._soil(parameters), previous_crop, (variety,), DISEASE_CONTROL, weeds)

    def _previous_crop(self, parameters: Parameters) -> PreviousCrop:
        """A crop leaves less behind it on an exhausted soil, and more on a rich one."""
        crop, richness = self.previous_crop, self._richness(parameters)
        share = richness + (1 - richness) * parameters["trial_defaults.leftover"]
        extra_kg_ha = richness * parameters["trial_defaults.rich_leftover"]
        risk = crop.take_all_risk * parameters["trial_defaults.second_wheat_risk"]
        if self.wheat_number > 2:
            risk = parameters["trial_defaults.later_wheat_risk"]
        return replace(
            crop,
            mineral_n_left_kg_ha=share * crop.mineral_n_left_kg_ha + extra_kg_ha,
            take_all_risk=risk,
        )

    def _soil(self, parameters: Parameters) -> Soil:
        return Soil(
            self.site,
            depth_cm=self.depth_cm,
            available_water_mm=min(max(self._water_mm(parameters), 15), 3.5 * self.depth_cm, 450),
            humus_mineralisation_kg_ha=min(self._mineralisation_kg_ha(parameters), 200),
            residual_n_kg_ha=RESIDUAL_N_KG_HA,
            wilting_point_pct=self.wilting_point_pct,
            drainage_rate=max(
                np.exp(-parameters["trial_defaults.slow_drainage_per_clay"] * self.clay_pct), 0.1
            ),
            fertility_pct=max(self._fertility_pct(parameters), 40),
        )

    @property
    def _sandiness(self) -> float:
        return float(np.interp(self.clay_pct, SAND_AND_LOAM_CLAY_PCT, (1, 0)))

    def _water_mm(self, parameters: Parameters) -> float:
        """A clay gives up less of its water than a laboratory finds in it."""
        if self.available_water_mm is not None:
            heaviness = min(max(self.clay_pct - DEFAULTS["clay_pct"], 0), HEAVY_CLAY_EXCESS_PCT)
            tight = parameters["trial_defaults.tight_water_per_clay"] * heaviness
            return self.available_water_mm * (1 - tight)
        sand, loam = (
            parameters["trial_defaults.sand_water"],
            parameters["trial_defaults.loam_water"],
        )
        of_site = np.exp(parameters.term("sites", self.site, "available_water"))
        return float(self.depth_cm * (loam + (sand - loam) * self._sandiness) * of_site)

    def _richness(self, parameters: Parameters) -> float:
        """From 0 to 1, with the organic nitrogen beyond what is inert or protected by clay."""
        protected_pct = (
            parameters["trial_defaults.inert_organic_n"]
            + parameters["trial_defaults.protected_n_per_clay"] * self.clay_pct
        )
        excess = (self.organic_n_pct - protected_pct) / parameters["trial_defaults.organic_n_span"]
        return float(1 / (1 + np.exp(-excess)))

    def _mineralisation_kg_ha(self, parameters: Parameters) -> float:
        gain_kg_ha = parameters["trial_defaults.rich_mineralisation"] * self._richness(parameters)
        return parameters["trial_defaults.base_mineralisation"] + gain_kg_ha

    def _fertility_pct(self, parameters: Parameters) -> float:
        """A sand or an exhausted soil grows less, whatever it is given."""
        exhaustion = parameters["trial_defaults.poor_soil_loss"] * (1 - self._richness(parameters))
        sand = parameters["trial_defaults.sand_loss"] * self._sandiness
        return parameters["trial_defaults.fertility"] * (1 - exhaustion) * (1 - sand)


def conditions_of(plots: pd.DataFrame) -> list[Conditions]:
    soil = _shared_within_sites(plots)
    clay_pct = soil["clay_pct"].fillna(DEFAULTS["clay_pct"])
    usual_depth_cm = np.interp(clay_pct, SAND_AND_LOAM_CLAY_PCT, SAND_AND_LOAM_DEPTH_CM)
    depth_cm = soil["soil_depth_cm"].fillna(soil["available_water_mm"] / USUAL_AVAILABLE_MM_PER_CM)
    depth_cm = depth_cm.fillna(pd.Series(usual_depth_cm, plots.index)).clip(20, 250)
    water_mm = soil["available_water_mm"].fillna(USUAL_AVAILABLE_MM_PER_CM * depth_cm)
    wilting_pct = 10 * (soil["field_capacity_mm"] - water_mm) / depth_cm
    columns = (
        plots["site"],
        depth_cm,
        [None if np.isnan(mm) else mm for mm in soil["available_water_mm"]],
        wilting_pct.fillna(3 + 0.55 * clay_pct).clip(1, 40),
        clay_pct,
        soil["organic_n_pct"].fillna(DEFAULTS["organic_n_pct"]),
        map(previous_crop_of, plots["previous_crop"]),
        plots["wheat_number"],
        map(catalogue_spelling, plots["variety"]),
        plots["harvest_year"],
        plots["latitude"],
    )
    return [Conditions(*figures) for figures in zip(*columns, strict=True)]


def previous_crop_of(name: str) -> PreviousCrop:
    return _CROPS.get(key(name), UNKNOWN_CROP)


def seeds_m2(plots: pd.DataFrame) -> "pd.Series[float]":
    """A count of plants says more than the seed rate, so it comes first."""
    from_count = plots["plants_per_m2"] / ESTABLISHMENT
    return from_count.fillna(plots["seeds_per_m2"]).fillna(DEFAULTS["seeds_per_m2"])


def stated_defaults(plots: pd.DataFrame) -> Iterator[str]:
    """One sentence for each default that these plots need."""
    soil = _shared_within_sites(plots)
    sand_cm, loam_cm = SAND_AND_LOAM_DEPTH_CM
    no_depth, no_water = soil["soil_depth_cm"].isna(), soil["available_water_mm"].isna()
    unknown = {
        Note("the seed rate is {seeds_per_m2:g}/m²", **DEFAULTS): (
            plots["seeds_per_m2"].isna() & plots["plants_per_m2"].isna()
        ),
        Note("the soil is {sand:g} cm deep if it is a sand, and {loam:g} cm if not").format(
            sand=sand_cm, loam=loam_cm
        ): no_depth & no_water,
        Note(
            "the soil holds {mm:g} mm of available water a cm", mm=USUAL_AVAILABLE_MM_PER_CM
        ): no_depth & ~no_water,
        Note("the available water follows clay and depth"): no_water,
        Note("the wilting point follows clay"): soil["field_capacity_mm"].isna(),
        Note("clay is {clay_pct:g} %", **DEFAULTS): soil["clay_pct"].isna(),
        Note("organic N is {organic_n_pct:g} %", **DEFAULTS): soil["organic_n_pct"].isna(),
        Note("the soil is like that of its trial's or site's other plots"): (
            soil.notna() & plots[soil.columns].isna()
        ).any(axis=1),
        Note("the crop had a usual fungicide programme"): plots["has_usual_fungicides"],
        Note("mineral N at sowing follows the soil and previous crop"): plots[
            "mineral_n_kg_ha"
        ].isna(),
    }
    for assumption, lacking in unknown.items():
        if lacking.any():
            yield plural(
                "Assumed for {count} plot: {fact}.",
                "Assumed for {count} plots: {fact}.",
                lacking.sum(),
                fact=assumption,
            )
    varieties = [name for name in plots["variety"].unique() if not is_built_in(name)]
    crops = [name for name in plots["previous_crop"].unique() if key(name) not in _CROPS]
    for names, note in (
        (
            varieties,
            Note(
                "Varieties taken as typical of their time and place, but for fitted terms: {names}."
            ),
        ),
        (crops, Note("Previous crops taken to have no effect: {names}.")),
    ):
        if names:
            yield note.format(names=[name or Note("(not given)") for name in names])


def _shared_within_sites(plots: pd.DataFrame) -> pd.DataFrame:
    """Soil figures, where an empty cell takes the mean of its trial, else of its site."""
    soil = plots[
        ["soil_depth_cm", "available_water_mm", "field_capacity_mm", "clay_pct", "organic_n_pct"]
    ]
    by_trial = soil.groupby(plots["trial"]).transform("mean")
    return soil.fillna(by_trial).fillna(soil.groupby(plots["site"]).transform("mean"))
