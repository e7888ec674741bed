"""Mineral nitrogen in the soil: what humus and manure bring, and what is lost."""

from typing import NamedTuple

from crop_model.engine.lanes import layer_of
from crop_model.engine.maths import (
    ONE,
    ZERO,
    exp,
    fraction,
)
from crop_model.processes.stages import cleared
from crop_model.state import LAYERS, OneSeason, Real


class SoilNitrogen(NamedTuple):
    warmth_ceiling: Real
    warmth_offset: Real
    warmth_slope: Real
    sunlit_warming: Real
    dry_soil_activity: Real
    manure_decay: Real
    microbial_decay: Real
    denitrification: Real
    nitrate_mobility: Real


def microbial_warmth(tmean_c: Real, soil: SoilNitrogen) -> Real:
    """STICS's logistic response of mineralisation to temperature, which is 1 at 15 °C."""
    return soil.warmth_ceiling / (ONE + soil.warmth_offset * exp(-soil.warmth_slope * tmean_c))


def assess_microbial_activity(season: OneSeason, soil: SoilNitrogen) -> None:
    """The effects of temperature and moisture on mineralisation multiply (STICS).

    A soil in the sun is warmer than the air. Nothing counts while the previous crop stands, since
    it takes up what is released (both ours).
    """
    moisture = soil.dry_soil_activity + (ONE - soil.dry_soil_activity) * season.topsoil_moisture
    sunlight_mj_m2 = season.radiation_mj_m2 * (ONE - season.soil_shading)
    soil_c = season.tmean_c + soil.sunlit_warming * sunlight_mj_m2
    season.microbial_activity = microbial_warmth(soil_c, soil) * moisture * cleared(season)


def mineralise(season: OneSeason, soil: SoilNitrogen) -> None:
    """Humus, manure and the microbes that fed on residues release nitrogen, at rates that follow
    microbial activity (STICS, `mineral.f90`). A waterlogged topsoil denitrifies (after NEMIS)."""
    topsoil = layer_of(season, 0)
    activity = season.microbial_activity
    from_manure_kg_ha = season.manure_n_kg_ha * soil.manure_decay * activity
    season.manure_n_kg_ha -= from_manure_kg_ha
    from_microbes_kg_ha = season.microbial_n_kg_ha * soil.microbial_decay * activity
    season.microbial_n_kg_ha -= from_microbes_kg_ha
    from_humus_kg_ha = season.potential_mineralisation_kg_ha * activity
    mineralised_kg_ha = from_humus_kg_ha + from_manure_kg_ha + from_microbes_kg_ha
    denitrified_kg_ha = topsoil.mineral_n_kg_ha * fraction(
        soil.denitrification * activity * season.waterlogging
    )
    topsoil.mineral_n_kg_ha += mineralised_kg_ha - denitrified_kg_ha
    season.mineralised_n_kg_ha += mineralised_kg_ha
    season.denitrified_n_kg_ha += denitrified_kg_ha


def leach(season: OneSeason, soil: SoilNitrogen) -> None:
    """Leach each layer as a mixing cell, whose outflow has its concentration (Burns, 1974)."""
    carried_kg_ha = ZERO
    for index in range(LAYERS):
        layer = layer_of(season, index)
        present_kg_ha = layer.mineral_n_kg_ha + carried_kg_ha
        carrying_mm = soil.nitrate_mobility * layer.outflow_mm
        solution_mm = layer.bound_water_mm + layer.water_mm + carrying_mm
        carried_kg_ha = present_kg_ha * (carrying_mm / solution_mm)
        layer.mineral_n_kg_ha = present_kg_ha - carried_kg_ha
    season.leached_n_kg_ha += carried_kg_ha
