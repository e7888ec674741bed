"""Leaves and growth: Monteith's light-use efficiency, with leaf area built from nitrogen."""

from typing import NamedTuple

from crop_model.engine.maths import (
    ONE,
    TINY,
    ZERO,
    exp,
    fraction,
    maximum,
    minimum,
    ramp,
)
from crop_model.processes.stages import after
from crop_model.state import OneSeason, Real

USUAL_PAR_MJ_M2 = Real(9.0)


class Canopy(NamedTuple):
    leaf_area_per_nitrogen: Real
    max_useful_nitrogen_index: Real
    senescence_span: Real
    stay_green: Real
    drought_scorch: Real
    extinction: Real
    max_interception: Real


class Growth(NamedTuple):
    par_share: Real
    radiation_use_efficiency: Real
    bright_light_loss: Real
    juvenile_efficiency: Real
    filling_efficiency: Real
    optimum_temperature: Real
    warm_temperature: Real
    lethal_temperature: Real
    nitrogen_sensitivity: Real
    drought_tolerance: Real
    drought_stunting: Real
    night_respiration: Real
    cool_night: Real
    lodging_sensitivity: Real
    max_juvenile_plant_mass: Real
    memory: Real


def intercepted_share(lai: Real, canopy: Canopy) -> Real:
    """The share of light caught: Monsi and Saeki (1953), with a ceiling for reflection."""
    return canopy.max_interception * (ONE - exp(-canopy.extinction * lai))


def green_share(filling: Real, nitrogen_index: Real, canopy: Canopy) -> Real:
    """The share of leaf still green. It falls as grains fill, sooner without nitrogen (ours)."""
    shortage = maximum(canopy.max_useful_nitrogen_index - nitrogen_index, ZERO)
    return fraction((ONE - filling) / (canopy.senescence_span + canopy.stay_green * shortage))


def spread_leaves(season: OneSeason, canopy: Canopy) -> None:
    """Set leaf area: it follows the crop's nitrogen until anthesis (AZODYN), then ages."""
    useful_n_kg_ha = minimum(
        season.crop_n_kg_ha, canopy.max_useful_nitrogen_index * season.critical_n_kg_ha
    )
    built_lai = canopy.leaf_area_per_nitrogen * useful_n_kg_ha / season.nitrogen_need
    building = ONE - after(season.anthesis_day, season)
    season.formed_lai += building * (built_lai - season.formed_lai)
    scorch = canopy.drought_scorch * (ONE - season.water_satisfaction) * season.degree_days
    season.unscorched_share *= ONE - scorch * season.elongation
    season.green_share = green_share(season.filling, season.nitrogen_index, canopy)
    season.leaf_area = season.formed_lai * season.unscorched_share * season.green_share


def intercept_light(season: OneSeason, canopy: Canopy) -> None:
    """The light that green leaf catches. What falls on a lesion is lost (after WHEATPEST)."""
    shading = intercepted_share(season.leaf_area, canopy)
    season.soil_shading = maximum(season.soil_shading, shading)
    season.interception = shading * (ONE - season.diseased_share)
    season.lai = season.leaf_area * (ONE - season.diseased_share)


def temperature_factor(tmean_c: Real, growth: Growth) -> Real:
    """The effect of temperature on growth: a trapezium, as in STICS."""
    return minimum(
        ramp(tmean_c, ZERO, growth.optimum_temperature),
        ramp(tmean_c, growth.lethal_temperature, growth.warm_temperature),
    )


def nitrogen_factor(nitrogen_index: Real, growth: Growth) -> Real:
    """The effect of nitrogen on photosynthesis. A mild shortage mostly costs leaves (ours)."""
    shortage = maximum(ONE - nitrogen_index, ZERO)
    return fraction(ONE - growth.nitrogen_sensitivity * shortage * shortage)


def water_factor(satisfaction: Real, growth: Growth) -> Real:
    """The effect of closing stomata on growth, less than that on transpiration (ours)."""
    return satisfaction * (ONE + growth.drought_tolerance * (ONE - satisfaction))


def night_factor(tmin_c: Real, growth: Growth) -> Real:
    """The effect on growth of a warm night, in which respiration burns more sugar (ours)."""
    return fraction(ONE - growth.night_respiration * (tmin_c - growth.cool_night))


def stage_factor(season: OneSeason, growth: Growth) -> Real:
    """The effect of age on growth: young plants feed their roots, old leaves work less (ours)."""
    room = ONE - season.biomass_g_m2 / (season.plants_m2 * growth.max_juvenile_plant_mass + TINY)
    juvenile = growth.juvenile_efficiency * fraction(room)
    vigour = season.variety_vigour * season.stand_vigour * season.growth_potential
    ageing = ONE + season.grain_set * (growth.filling_efficiency - ONE)
    adult = vigour * ageing * (ONE - season.pest_loss) * (ONE - season.root_damage)
    return juvenile + after(season.ear_1cm_day, season) * (adult - juvenile)


def grow(season: OneSeason, growth: Growth) -> None:
    """Grow the shoots by efficiency × light caught (Monteith, 1977), less each stress in turn.

    Efficiency falls in bright light, as in STICS.
    """
    par_mj_m2 = growth.par_share * season.radiation_mj_m2
    unhindered_g_m2 = (
        growth.radiation_use_efficiency
        * (ONE - growth.bright_light_loss * (par_mj_m2 - USUAL_PAR_MJ_M2))
        * par_mj_m2
        * season.interception
        * temperature_factor(season.tmean_c, growth)
        * night_factor(season.tmin_c, growth)
        * nitrogen_factor(season.nitrogen_index, growth)
        * stage_factor(season, growth)
        * (ONE - growth.lodging_sensitivity * season.lodged_fraction)
    )
    soil = ONE + after(season.ear_1cm_day, season) * (season.soil_fertility - ONE)
    season.growth_g_m2 = unhindered_g_m2 * soil * water_factor(season.water_satisfaction, growth)
    lost_to_drought_g_m2 = unhindered_g_m2 * soil - season.growth_g_m2
    season.stunting_g_m2 += unhindered_g_m2 * (ONE - soil)
    season.stunting_g_m2 += growth.drought_stunting * lost_to_drought_g_m2
    season.biomass_g_m2 += season.growth_g_m2
    renewal = (ONE - after(season.maturity_day, season)) / growth.memory
    season.recent_growth_g_m2 += renewal * (season.growth_g_m2 - season.recent_growth_g_m2)
