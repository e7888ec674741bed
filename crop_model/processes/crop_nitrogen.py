"""Nitrogen uptake, and the crop's nitrogen nutrition index (INN)."""

from typing import NamedTuple

from crop_model.engine.lanes import layer_of
from crop_model.engine.maths import (
    ONE,
    TINY,
    ZERO,
    exp,
    log,
    maximum,
    minimum,
    ramp,
)
from crop_model.processes.stages import after
from crop_model.state import LAYERS, Layer, OneSeason, Real

T_HA_PER_G_M2 = Real(0.01)
KG_HA_PER_G_M2_PER_PCT = Real(0.1)


class CropNitrogen(NamedTuple):
    critical_concentration: Real
    dilution_exponent: Real
    dilution_onset: Real
    stunted_dilution: Real
    young_max_index: Real
    headed_max_index: Real
    refill_rate: Real
    max_uptake: Real
    filling_uptake: Real
    half_saturation: Real
    moist_soil: Real
    root_share: Real
    root_growth_end: Real


def critical_n_pct(biomass_g_m2: Real, crop: CropNitrogen) -> Real:
    """The least nitrogen that allows full growth: N% = 5.35 W^−0.442 (Justes et al., 1994)."""
    biomass_t_ha = maximum(biomass_g_m2 * T_HA_PER_G_M2, crop.dilution_onset)
    return crop.critical_concentration * exp(-crop.dilution_exponent * log(biomass_t_ha))


def assess_critical_nitrogen(season: OneSeason, crop: CropNitrogen) -> None:
    """The crop's need follows the curve of Justes. One that drought or a poor soil has stunted
    needs less than a young crop of its mass (ours, after Hoogmoed and Sadras, 2018)."""
    diluting_g_m2 = season.biomass_g_m2 + crop.stunted_dilution * maximum(
        season.stunting_g_m2, ZERO
    )
    need_pct = season.nitrogen_need * critical_n_pct(diluting_g_m2, crop)
    season.critical_n_kg_ha = need_pct * season.biomass_g_m2 * KG_HA_PER_G_M2_PER_PCT


def reachable_n_kg_ha(layer: Layer, crop: CropNitrogen) -> Real:
    """Nitrogen that roots have reached, and that has water to move in (ours)."""
    moisture = minimum(layer.water_mm / (crop.moist_soil * layer.capacity_mm), ONE)
    spare_kg_ha = maximum(layer.mineral_n_kg_ha - layer.unreachable_n_kg_ha, ZERO)
    return spare_kg_ha * layer.root_weight * moisture


def assess_nitrogen_supply(season: OneSeason, crop: CropNitrogen) -> None:
    """What each layer offers to the roots (ours)."""
    for index in range(LAYERS):
        layer = layer_of(season, index)
        layer.reachable_n_kg_ha = reachable_n_kg_ha(layer, crop)


def demand_kg_ha(season: OneSeason, crop: CropNitrogen) -> Real:
    """Uptake from a rich soil: part of the gap to the maximal dilution curve (after STICS)."""
    max_index = crop.young_max_index + season.elongation * (
        crop.headed_max_index - crop.young_max_index
    )
    ceiling_kg_ha = max_index * season.protein_aptitude * season.critical_n_kg_ha
    gap_kg_ha = maximum(ceiling_kg_ha - season.crop_n_kg_ha, ZERO)
    activity = season.green_share * (ONE + season.grain_set * (crop.filling_uptake - ONE))
    return minimum(crop.refill_rate * gap_kg_ha, crop.max_uptake) * season.degree_days * activity


def take_up_nitrogen(season: OneSeason, crop: CropNitrogen) -> None:
    """Take up demand × supply / (supply + half saturation + demand), below both (ours)."""
    supply_kg_ha = ZERO
    for index in range(LAYERS):
        supply_kg_ha += layer_of(season, index).reachable_n_kg_ha

    wanted_kg_ha = demand_kg_ha(season, crop)
    half_saturation_kg_ha = crop.half_saturation / season.root_health
    taken_share = wanted_kg_ha / (supply_kg_ha + half_saturation_kg_ha + wanted_kg_ha)
    for index in range(LAYERS):
        layer = layer_of(season, index)
        layer.mineral_n_kg_ha -= taken_share * layer.reachable_n_kg_ha

    uptake_kg_ha = taken_share * supply_kg_ha
    root_growth = ramp(season.elongation, crop.root_growth_end, ZERO)
    kept_by_roots_kg_ha = uptake_kg_ha * crop.root_share * root_growth
    season.root_n_kg_ha += kept_by_roots_kg_ha
    season.crop_n_kg_ha += uptake_kg_ha - kept_by_roots_kg_ha
    season.late_n_kg_ha += after(season.flag_leaf_day, season) * uptake_kg_ha
    season.nitrogen_index = season.crop_n_kg_ha / (season.critical_n_kg_ha + TINY)
