"""Grain number, grain filling and grain nitrogen."""

from typing import NamedTuple

from crop_model.engine.lanes import process
from crop_model.engine.maths import (
    KG_HA_PER_G_M2,
    ONE,
    ZERO,
    awaited,
    colimited,
    fraction,
    happened,
    maximum,
    minimum,
    updated,
    where,
)
from crop_model.state import Real, Season


class GrainSet(NamedTuple):
    ear_growth_onset: Real
    capacity_per_ear_growth: Real
    max_capacity: Real
    deficiency_threshold: Real
    deficiency_sensitivity: Real


class GrainFilling(NamedTuple):
    stem_reserves: Real
    heat_threshold: Real
    heat_sensitivity: Real
    straw_nitrogen: Real
    remobilisation: Real
    max_grain_nitrogen: Real


@process
def set_grains(season: Season, grain: GrainSet) -> None:
    """Nitrogen deficiency counts by its depth and its length, and only once stems elongate.

    After Jeuffroy and Bouchard (1999).
    """
    setting = (season.elongation > grain.ear_growth_onset) & (season.filling == ZERO)
    season.ear_growth_g_m2 += where(setting, season.growth_g_m2, ZERO)
    elongating = happened(season.ear_1cm_day) & awaited(season.anthesis_day)
    deficiency = maximum(grain.deficiency_threshold - season.nitrogen_index, ZERO)
    season.deficiency_degree_days += where(elongating, deficiency * season.degree_days, ZERO)


@process
def count_grains(season: Season, grain: GrainSet) -> None:
    """Grain number follows growth while ears form, less the toll of hunger and frost."""
    capacity_g_m2 = (
        colimited(
            grain.capacity_per_ear_growth * season.ear_growth_g_m2,
            grain.max_capacity
            * season.variety_vigour
            * season.growth_potential
            * season.stand_vigour,
        )
        * season.fertile_ear_share
        / (ONE + grain.deficiency_sensitivity * season.deficiency_degree_days)
    )
    season.grains_m2 = capacity_g_m2 / season.max_grain_weight_g


@process
def fill_grains(season: Season, grain: GrainFilling) -> None:
    """Growth after anthesis goes to the grains, and hot afternoons shrivel them."""
    season.anthesis_biomass_g_m2 = updated(
        season.anthesis_biomass_g_m2, season.anthesis_day == season.day, season.biomass_g_m2
    )
    filling_now = (season.filling > ZERO) & (season.filling < ONE)
    heat = fraction(grain.heat_sensitivity * (season.tmax_c - grain.heat_threshold))
    season.attainable_weight_share *= ONE - where(filling_now, heat, ZERO)


@process
def weigh_grains(season: Season, grain: GrainFilling) -> None:
    """Grain mass is limited both by what the grains can hold and by what the crop can supply."""
    grain_weight_g = season.max_grain_weight_g * season.attainable_weight_share * season.filling
    new_growth_g_m2 = maximum(season.biomass_g_m2 - season.anthesis_biomass_g_m2, ZERO)
    reserves_g_m2 = grain.stem_reserves * season.ear_growth_g_m2 * season.filling
    season.grain_g_m2 = colimited(
        season.grains_m2 * grain_weight_g, new_growth_g_m2 + reserves_g_m2
    )


@process
def move_nitrogen_to_grains(season: Season, grain: GrainFilling) -> None:
    """Grains take most of the nitrogen that straw does not need, up to what they can hold."""
    straw_kg_ha = (season.biomass_g_m2 - season.grain_g_m2) * KG_HA_PER_G_M2
    mobile_kg_ha = maximum(season.crop_n_kg_ha - grain.straw_nitrogen * straw_kg_ha, ZERO)
    moved_share = minimum(grain.remobilisation * season.protein_aptitude, ONE) * season.filling
    room_kg_ha = grain.max_grain_nitrogen * season.grain_g_m2 * KG_HA_PER_G_M2
    season.grain_n_kg_ha = colimited(
        mobile_kg_ha * moved_share, room_kg_ha * season.protein_aptitude
    )
