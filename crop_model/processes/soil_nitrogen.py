"""Mineral nitrogen in the soil: what fertiliser and humus bring, and what is lost."""

from typing import NamedTuple

from crop_model.engine.lanes import equation, layer_of, process
from crop_model.engine.maths import ONE, ZERO, exp, fraction
from crop_model.state import LAYERS, Real, Season


class Fertiliser(NamedTuple):
    dissolving_rain: Real
    dissolution_by_dew: Real
    volatilisation: Real
    idle_crop_immobilisation: Real
    competing_growth: Real


class SoilNitrogen(NamedTuple):
    warmth_ceiling: Real
    warmth_offset: Real
    warmth_slope: Real
    dry_soil_activity: Real
    denitrification: Real
    nitrate_mobility: Real


@equation
def immobilised_share(growth_g_m2: Real, fertiliser: Fertiliser) -> Real:
    """Microbes take more of a dressing when the crop is growing slowly (after Limaux, 1999)."""
    return fertiliser.idle_crop_immobilisation / (ONE + growth_g_m2 / fertiliser.competing_growth)


@process
def dissolve_fertiliser(season: Season, fertiliser: Fertiliser) -> None:
    """Granules lie on the surface, losing ammonia, until rain washes them in."""
    volatilised_kg_ha = (
        season.surface_fertiliser_kg_ha * fertiliser.volatilisation * season.degree_days
    )
    lying_kg_ha = season.surface_fertiliser_kg_ha - volatilised_kg_ha
    wetting = (season.rain_mm + season.irrigation_mm) / fertiliser.dissolving_rain
    dew = fertiliser.dissolution_by_dew * season.topsoil_moisture
    dissolved_kg_ha = lying_kg_ha * fraction(wetting + dew)
    immobilised_kg_ha = dissolved_kg_ha * immobilised_share(season.recent_growth_g_m2, fertiliser)

    season.surface_fertiliser_kg_ha = lying_kg_ha - dissolved_kg_ha
    layer_of(season, 0).mineral_n_kg_ha += dissolved_kg_ha - immobilised_kg_ha
    season.volatilised_n_kg_ha += volatilised_kg_ha
    season.immobilised_n_kg_ha += immobilised_kg_ha


@equation
def microbial_warmth(tmean_c: Real, soil: SoilNitrogen) -> Real:
    """STICS's logistic response of mineralisation to temperature, which is 1 at 15 °C."""
    return soil.warmth_ceiling / (ONE + soil.warmth_offset * exp(-soil.warmth_slope * tmean_c))


@process
def warm_microbes(season: Season, soil: SoilNitrogen) -> None:
    season.microbial_warmth = microbial_warmth(season.tmean_c, soil)


@process
def mineralise(season: Season, soil: SoilNitrogen) -> None:
    """Microbes release nitrogen from humus and residues, and denitrify a waterlogged topsoil."""
    topsoil = layer_of(season, 0)
    warmth = season.microbial_warmth
    moisture = soil.dry_soil_activity + (ONE - soil.dry_soil_activity) * season.topsoil_moisture
    mineralised_kg_ha = season.potential_mineralisation_kg_ha * warmth * moisture
    denitrified_kg_ha = topsoil.mineral_n_kg_ha * fraction(
        soil.denitrification * warmth * season.waterlogging
    )
    topsoil.mineral_n_kg_ha += mineralised_kg_ha - denitrified_kg_ha
    season.mineralised_n_kg_ha += mineralised_kg_ha
    season.denitrified_n_kg_ha += denitrified_kg_ha


@process
def leach(season: Season, soil: SoilNitrogen) -> None:
    """Each layer is a mixing cell: the water that leaves it has the layer's concentration."""
    carried_kg_ha = ZERO
    for index in range(LAYERS):
        layer = layer_of(season, index)
        present_kg_ha = layer.mineral_n_kg_ha + carried_kg_ha
        carrying_mm = soil.nitrate_mobility * layer.outflow_mm
        solution_mm = layer.bound_water_mm + layer.water_mm + carrying_mm
        carried_kg_ha = present_kg_ha * (carrying_mm / solution_mm)
        layer.mineral_n_kg_ha = present_kg_ha - carried_kg_ha
    season.leached_n_kg_ha += carried_kg_ha
