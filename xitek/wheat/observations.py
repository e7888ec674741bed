"""What an agronomist can know of the field: readings with their error, rounded as noted down."""

import numpy as np

import crop_model
from xitek.process import Floats
from xitek.wheat.luck import Luck
from xitek.wheat.management import MeasurementError


def measure(name: str, crop: crop_model.Crop, luck: Luck, error: MeasurementError) -> Floats:
    def noisy(truth: Floats, sd: Floats | float, decimals: int = 0) -> Floats:
        return np.maximum(truth + sd * luck.measurement_normals[name], 0).round(decimals)

    match name:
        case "date_libre":
            return luck.free_day
        case "J_tallage":
            return crop.tillering_day
        case "J_1cm":
            return crop.ear_1cm_day
        case "J_maturite":
            return crop.maturity_day
        case "Nb_pieds":
            return noisy(crop.plants_m2, crop.plants_m2 * error.plants_pct / 100)
        case "reliquat" | "N_sol":
            return noisy(crop.soil_mineral_n_kg_ha, error.soil_n_kg_ha)
        case "BA_1cm":
            return noisy(crop.biomass_g_m2, crop.biomass_g_m2 * error.biomass_pct / 100)
        case "INN":
            return noisy(crop.nitrogen_index, error.inn, decimals=2)
        case "reserve_eau":
            return noisy(crop.available_water_mm, error.soil_water_mm)
        case "humidite":
            return crop.grain_moisture_pct.round(1)
        case "verse":
            return (100 * crop.lodged_fraction).round()
    raise KeyError(name)
