"""A season day by day."""

import numpy as np
from numpy.typing import ArrayLike

from crop_model.crop import Crop
from crop_model.initial import Array

TRACED_WEATHER = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
TRACED_STATES = (
    "plants_m2",
    "lai",
    "biomass_g_m2",
    "grain_g_m2",
    "crop_n_kg_ha",
    "grain_n_kg_ha",
    "nitrogen_index",
    "water_satisfaction",
    "diseased_share",
    "lodged_fraction",
    "grain_moisture_pct",
)
# Each daily flux, and the running total whose rise it is.
TRACED_FLUXES = {
    "mineralisation_kg_ha": "mineralised_n_kg_ha",
    "immobilisation_kg_ha": "immobilised_n_kg_ha",
    "volatilisation_kg_ha": "volatilised_n_kg_ha",
    "denitrification_kg_ha": "denitrified_n_kg_ha",
    "leaching_kg_ha": "leached_n_kg_ha",
    "water_input_mm": "water_received_mm",
    "evaporation_mm": "evaporated_mm",
    "transpiration_mm": "transpired_mm",
    "drainage_mm": "drained_mm",
    "capillary_rise_mm": "risen_mm",
}


def trace(crop: Crop, deadline_day: ArrayLike) -> dict[str, Array]:
    """Each evening's states and each day's fluxes, as [days, seasons].

    Row d is day d. A day that is not simulated, such as one after harvest, holds NaN.
    """
    last_morning = int(min(np.max(np.asarray(deadline_day)), crop.forcing.days))
    soil = ("soil_mineral_n_kg_ha", "available_water_mm")
    names = (*TRACED_WEATHER, *TRACED_STATES, *soil, "fertiliser_kg_ha", *TRACED_FLUXES)
    daily = {name: np.full((last_morning, crop.forcing.seasons), np.nan) for name in names}
    morning = crop
    for day in range(int(crop.day.min()), last_morning):
        evening = morning.advance(np.minimum(deadline_day, day + 1))
        moved = evening.day > morning.day
        values = {name: crop.forcing.read(name, day) for name in TRACED_WEATHER}
        values |= {name: evening.read(name) for name in TRACED_STATES}
        values["nitrogen_index"] = evening.nitrogen_index
        values |= {name: getattr(evening, name) for name in soil}
        values["fertiliser_kg_ha"] = evening.nitrogen_applied_kg_ha - morning.nitrogen_applied_kg_ha
        for flux, total in TRACED_FLUXES.items():
            values[flux] = evening.read(total) - morning.read(total)
        for name, value in values.items():
            daily[name][day, moved] = value[moved]
        morning = evening
    return daily
