"""Grain number, grain filling and grain nitrogen."""

from typing import NamedTuple

from crop_model.engine.maths import (
    KG_HA_PER_G_M2,
    ONE,
    ZERO,
    colimited,
    fraction,
    maximum,
    minimum,
    ramp,
    where,
)
from crop_model.processes.stages import after, between
from crop_model.state import OneSeason, Real

EAR_ONSET_SPAN = Real(0.05)  # of elongation: the shoots of a field do not all start together
HOT_DAY_C = Real(25.0)  # agronomists' "jour échaudant"


class GrainSet(NamedTuple):
    ear_growth_onset: Real
    capacity_per_ear_growth: Real
    max_capacity: Real
    deficiency_threshold: Real
    deficiency_sensitivity: Real
    thirst_weight: Real
    dull_day: Real
    sugar_reserve: Real
    dull_sterility: Real
    flowering_rain: Real
    rain_sterility: Real
    sterilising_heat: Real
    lethal_heat: Real


class GrainFilling(NamedTuple):
    stem_reserves: Real
    heat_threshold: Real
    heat_sensitivity: Real
    straw_nitrogen: Real
    lesion_retention: Real
    structural_nitrogen: Real
    storage: Real
    late_storage: Real
    max_grain_nitrogen: Real


def set_grains(season: OneSeason, grain: GrainSet) -> None:
    """Sum ear growth, and nitrogen deficiency by depth and length once stems elongate.

    After Jeuffroy and Bouchard (1999). That drought counts in the same way is ours.
    """
    onset = ramp(
        season.elongation,
        grain.ear_growth_onset - EAR_ONSET_SPAN,
        grain.ear_growth_onset + EAR_ONSET_SPAN,
    )
    season.ear_growth_g_m2 += onset * (ONE - season.grain_set) * season.growth_g_m2
    elongating = between(season.ear_1cm_day, season.anthesis_day, season)
    deficiency = maximum(grain.deficiency_threshold - season.nitrogen_index, ZERO)
    water_stress = grain.thirst_weight * (ONE - season.water_satisfaction)
    season.deficiency_degree_days += elongating * (deficiency + water_stress) * season.degree_days


def sterilise_florets(season: OneSeason, grain: GrainSet) -> None:
    """Florets abort in a dull spell from meiosis to grain set, and in heavy rain at flowering.

    The causes are those that Nóia Júnior et al. (2023) found for 2016. The equation is ours.
    """
    unset = ONE - season.grain_set
    flowering = after(season.flag_leaf_day, season) * unset
    dull_today = ramp(season.radiation_mj_m2, grain.dull_day, ZERO)
    gap = dull_today - season.low_light_stress
    season.low_light_stress += flowering * gap * (ONE / grain.sugar_reserve)
    starved = grain.dull_sterility * season.low_light_stress * season.low_light_stress
    downpour = ramp(season.rain_mm, ZERO, grain.flowering_rain)
    washed = grain.rain_sterility * downpour * after(season.heading_day, season)
    season.fertile_share *= ONE - unset * (starved + washed)


def heat_sterility(tmin_c: Real, tmax_c: Real, grain: GrainSet) -> Real:
    """The share of a day's open florets that its heat sterilises (MONICA, `crop-growth.cpp`)."""
    daytime_c = tmax_c - Real(0.25) * (tmax_c - tmin_c)
    return ramp(daytime_c, grain.sterilising_heat, grain.lethal_heat)


def scorch_florets(season: OneSeason, grain: GrainSet) -> None:
    """Heat strikes the florets that open today (MONICA)."""
    sterile = season.flowering_share * heat_sterility(season.tmin_c, season.tmax_c, grain)
    season.fertile_share *= ONE - sterile


def count_grains(season: OneSeason, grain: GrainSet) -> None:
    """Grain number follows growth while ears form (after STICS), less hunger and sterility."""
    capacity_g_m2 = (
        colimited(
            grain.capacity_per_ear_growth * season.ear_growth_g_m2,
            grain.max_capacity
            * season.variety_vigour
            * season.growth_potential
            * season.soil_fertility
            * season.stand_vigour,
        )
        * season.fertile_share
        / (ONE + grain.deficiency_sensitivity * season.deficiency_degree_days)
    )
    season.grains_m2 = capacity_g_m2 / season.max_grain_weight_g


def fill_grains(season: OneSeason, grain: GrainFilling) -> None:
    """Growth after anthesis goes to the grains, and hot afternoons shrivel them (after Arvalis)."""
    season.filling_growth_g_m2 += after(season.anthesis_day, season) * season.growth_g_m2
    filling_now = season.grain_set * (ONE - after(season.maturity_day, season))
    heat = fraction(grain.heat_sensitivity * (season.tmax_c - grain.heat_threshold))
    season.attainable_weight_share *= ONE - filling_now * heat
    filling_share = between(season.anthesis_day, season.maturity_day, season)
    season.hot_filling_days += where(season.tmax_c > HOT_DAY_C, filling_share, ZERO)


def weigh_grains(season: OneSeason, grain: GrainFilling) -> None:
    """Set grain mass, limited by what grains can hold and the crop can supply (ours)."""
    grain_weight_g = season.max_grain_weight_g * season.attainable_weight_share * season.filling
    reserves_g_m2 = grain.stem_reserves * season.ear_growth_g_m2 * season.filling
    supply_g_m2 = season.filling_growth_g_m2 + reserves_g_m2
    sound = ONE - season.fusarium_share
    season.grain_g_m2 = sound * colimited(season.grains_m2 * grain_weight_g, supply_g_m2)


def move_nitrogen_to_grains(season: OneSeason, grain: GrainFilling) -> None:
    """Grains take the nitrogen that their structure needs, and store a share of what the straw can
    spare beyond that, up to what they can hold (ours, after the two pools of SiriusQuality).

    What comes in after flag leaf builds no leaf, so more of it reaches the grain. Leaves that
    disease has killed keep some of theirs.
    """
    grain_kg_ha = season.grain_g_m2 * KG_HA_PER_G_M2
    straw_kg_ha = season.biomass_g_m2 * KG_HA_PER_G_M2 - grain_kg_ha
    mobile_kg_ha = maximum(season.crop_n_kg_ha - grain.straw_nitrogen * straw_kg_ha, ZERO)
    mobile_kg_ha *= ONE - grain.lesion_retention * season.diseased_share
    richness_kg_ha = season.protein_aptitude * grain_kg_ha
    structural_kg_ha = minimum(grain.structural_nitrogen * richness_kg_ha, mobile_kg_ha)
    spare_kg_ha = mobile_kg_ha - structural_kg_ha
    stored_kg_ha = grain.storage * season.protein_aptitude * spare_kg_ha
    stored_kg_ha = minimum(stored_kg_ha + grain.late_storage * season.late_n_kg_ha, spare_kg_ha)
    room_kg_ha = grain.max_grain_nitrogen * richness_kg_ha - structural_kg_ha
    season.grain_n_kg_ha = structural_kg_ha + colimited(stored_kg_ha * season.filling, room_kg_ha)
