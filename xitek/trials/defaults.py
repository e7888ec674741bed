"""From what a trial recorded to the model's field, with a stated default for all the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crop_model import (
    DEFINITIONS,
    PREVIOUS_CROPS,
    VARIETIES,
    Field,
    Parameters,
    PreviousCrop,
    Soil,
    Variety,
)
from xitek.trials.sheets import key

# The only parameters that a plot's field may depend on.
PARAMETER_NAMES = tuple(name for name in DEFINITIONS if name.startswith("trial_defaults."))
DEFAULTS = {
    "seeds_per_m2": 330.0,
    "soil_depth_cm": 130.0,
    "clay_pct": 18.0,
    "organic_n_pct": 0.12,
}
AVAILABLE_MM_PER_CM = 1.6
DISEASE_CONTROL = 0.85
RESIDUAL_N_KG_HA = 30.0
ESTABLISHMENT = 0.8  # plants counted per seed sown
CURRENT_VARIETIES_YEAR = 2020
OLDEST_VARIETIES_YEAR = 1970
PARIS_BASIN_LATITUDE_DEG = 48.0
TYPICAL_HEADING_NOTE = 6.5

UNKNOWN_CROP = PreviousCrop("unknown")
CROP_NAMES = {
    "colza": "rapeseed rape oilseed_rape winter_oilseed_rape winter_rapeseed canola osr",
    "pois": "pea peas field_pea field_peas pois_proteagineux",
    "feverole": "faba faba_bean faba_beans beans field_beans winter_beans spring_beans",
    "luzerne": "lucerne alfalfa",
    "betterave": "beet sugar_beet sugarbeet betteraves betterave_sucriere",
    "pomme-de-terre": "potato potatoes pommes_de_terre",
    "ble": "wheat winter_wheat ble_tendre ble_dur durum_wheat",
    "orge": "barley winter_barley spring_barley summer_barley escourgeon",
    "avoine": "oat oats winter_oats",
    "mais-grain": "maize corn grain_maize mais",
    "mais-fourrage": "forage_maize silage_maize mais_ensilage",
    "tournesol": "sunflower",
    "lin": "flax linseed",
}
_CROPS = {key(name): crop for name, crop in PREVIOUS_CROPS.items()} | {
    alias: PREVIOUS_CROPS[name] for name, aliases in CROP_NAMES.items() for alias in aliases.split()
}
_VARIETIES = {key(name): variety for name, variety in VARIETIES.items()}


@dataclass(frozen=True)
class Conditions:
    """What decides a plot's field, with defaults filled in. Plots that share one share a field."""

    site: str
    depth_cm: float
    available_water_mm: float
    water_is_measured: bool
    wilting_point_pct: float
    clay_pct: float
    organic_n_pct: float
    previous_crop: PreviousCrop
    variety: str
    harvest_year: int
    latitude_deg: float

    def field(self, parameters: Parameters) -> Field:
        return Field(
            self._soil(parameters),
            self.previous_crop,
            (self._variety(parameters),),
            DISEASE_CONTROL,
        )

    def _soil(self, parameters: Parameters) -> Soil:
        """Humus mineralises in proportion to the organic nitrogen that clay does not protect.

        An exhausted soil also grows less, whatever it is fed.
        """
        protected_pct = parameters["trial_defaults.protected_n_per_clay"] * self.clay_pct
        decomposable_pct = max(self.organic_n_pct - protected_pct, 0)
        humus_kg_ha = (
            parameters["trial_defaults.base_mineralisation"]
            + parameters["trial_defaults.mineralisation_per_organic_n"] * decomposable_pct
        )
        lack = max(1 - self.organic_n_pct / parameters["trial_defaults.sufficient_organic_n"], 0)
        fertility_pct = 100 * (1 - parameters["trial_defaults.poor_soil_loss"] * lack)
        water_mm = self.available_water_mm
        if not self.water_is_measured:
            water_mm *= np.exp(parameters.term("sites", self.site, "available_water"))
        return Soil(
            self.site,
            depth_cm=self.depth_cm,
            available_water_mm=min(max(water_mm, 15), 3.5 * self.depth_cm, 450),
            humus_mineralisation_kg_ha=min(humus_kg_ha, 200),
            residual_n_kg_ha=RESIDUAL_N_KG_HA,
            wilting_point_pct=self.wilting_point_pct,
            fertility_pct=fertility_pct,
        )

    def _variety(self, parameters: Parameters) -> Variety:
        """A variety that is not built in is typical of its time and place."""
        if self.variety in VARIETIES:
            return VARIETIES[self.variety]
        year = min(max(self.harvest_year, OLDEST_VARIETIES_YEAR), CURRENT_VARIETIES_YEAR)
        lag = parameters["trial_defaults.breeding_progress"] * (CURRENT_VARIETIES_YEAR - year)
        north_deg = min(max(self.latitude_deg - PARIS_BASIN_LATITUDE_DEG, -4), 6)
        lateness = parameters["trial_defaults.lateness_with_latitude"] * north_deg
        return Variety(
            self.variety,
            heading_note=TYPICAL_HEADING_NOTE - lateness,
            protein_note=parameters["trial_defaults.protein_note"],
            vigour_pct=100 * np.exp(-lag),
        )


def conditions_of(plots: pd.DataFrame) -> list[Conditions]:
    soil = _shared_within_sites(plots)
    depth_cm = soil["soil_depth_cm"].fillna(soil["available_water_mm"] / AVAILABLE_MM_PER_CM)
    depth_cm = depth_cm.fillna(DEFAULTS["soil_depth_cm"]).clip(20, 250)
    water_mm = soil["available_water_mm"].fillna(AVAILABLE_MM_PER_CM * depth_cm)
    clay_pct = soil["clay_pct"].fillna(DEFAULTS["clay_pct"])
    wilting_pct = 10 * (soil["field_capacity_mm"] - water_mm) / depth_cm
    columns = (
        plots["site"],
        depth_cm,
        water_mm,
        soil["available_water_mm"].notna(),
        wilting_pct.fillna(3 + 0.55 * clay_pct).clip(1, 40),
        clay_pct,
        soil["organic_n_pct"].fillna(DEFAULTS["organic_n_pct"]),
        [previous_crop_of(name) for name in plots["previous_crop"]],
        [
            _VARIETIES[key(name)].name if key(name) in _VARIETIES else name
            for name in plots["variety"]
        ],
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
    unknown = {
        f"the seed rate is {DEFAULTS['seeds_per_m2']:g}/m²": (
            plots["seeds_per_m2"].isna() & plots["plants_per_m2"].isna()
        ),
        f"the soil is {DEFAULTS['soil_depth_cm']:g} cm deep": (
            soil["soil_depth_cm"].isna() & soil["available_water_mm"].isna()
        ),
        f"the soil holds {AVAILABLE_MM_PER_CM:g} mm of available water a cm": (
            soil["soil_depth_cm"].isna() | soil["available_water_mm"].isna()
        ),
        "the wilting point follows clay": soil["field_capacity_mm"].isna(),
        f"clay is {DEFAULTS['clay_pct']:g} %": soil["clay_pct"].isna(),
        f"organic N is {DEFAULTS['organic_n_pct']:g} %": soil["organic_n_pct"].isna(),
        "the soil is like that of its trial's or site's other plots": (
            soil.notna() & plots[soil.columns].isna()
        ).any(axis=1),
        "the crop had a usual fungicide programme": plots["has_usual_fungicides"],
        "mineral N at sowing follows the soil and previous crop": plots["mineral_n_kg_ha"].isna(),
    }
    for assumption, lacking in unknown.items():
        if lacking.any():
            yield f"Assumed for {lacking.sum()} plots: {assumption}."
    for column, known, assumption in (
        (
            "variety",
            _VARIETIES,
            "Varieties taken as typical of their time and place, but for fitted terms",
        ),
        ("previous_crop", _CROPS, "Previous crops taken to have no effect"),
    ):
        if names := [name for name in plots[column].unique() if key(name) not in known]:
            yield f"{assumption}: {', '.join(name or '(not given)' for name in names)}."


def _shared_within_sites(plots: pd.DataFrame) -> pd.DataFrame:
    """Soil figures, where an empty cell takes the mean of its trial, else of its site."""
    soil = plots[
        ["soil_depth_cm", "available_water_mm", "field_capacity_mm", "clay_pct", "organic_n_pct"]
    ]
    by_trial = soil.groupby(plots["trial"]).transform("mean")
    return soil.fillna(by_trial).fillna(soil.groupby(plots["site"]).transform("mean"))
