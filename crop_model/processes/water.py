"""Soil water: a cascade of buckets, dried by the sun and by roots."""

from typing import NamedTuple

from crop_model.engine.lanes import layer_of
from crop_model.engine.maths import (
    ONE,
    TINY,
    ZERO,
    colimited,
    fraction,
    maximum,
    minimum,
    ramp,
)
from crop_model.processes.stages import after, between, cleared
from crop_model.state import LAYERS, OneSeason, Real

USUAL_RANGE_C = Real(11.0)  # between night and afternoon, in spring


class Water(NamedTuple):
    air_capacity: Real
    anoxic_water: Real
    readily_evaporable: Real
    total_evaporable: Real
    root_descent: Real
    crop_coefficient: Real
    dry_air_demand: Real
    extraction_rate: Real


class Roots(NamedTuple):
    drowning_water: Real
    winter_damage: Real
    spring_damage: Real
    uptake_sensitivity: Real


def infiltrate(season: OneSeason, water: Water) -> None:
    """The topsoil takes in rain. What it cannot hold takes days to leave (as in CERES).

    Unshaded soil evaporates freely, then ever less as its surface dries (FAO-56, equation 74).
    A previous crop that still stands keeps drawing on the topsoil (ours).
    """
    received_mm = season.rain_mm + season.irrigation_mm
    topsoil = layer_of(season, 0)
    held_mm = topsoil.water_mm + received_mm
    season.surface_wetness = ramp(
        season.surface_deficit_mm, water.total_evaporable, water.readily_evaporable
    )
    demand_mm = season.reference_et_mm * (ONE - season.soil_shading)
    standing = ONE - cleared(season)
    evaporation_mm = minimum(demand_mm * maximum(season.surface_wetness, standing), held_mm)
    held_mm -= evaporation_mm
    excess_mm = maximum(held_mm - topsoil.capacity_mm, ZERO)
    season.free_water_mm = minimum(excess_mm * (ONE - season.drainage_rate), water.air_capacity)
    topsoil.outflow_mm = excess_mm - season.free_water_mm
    topsoil.water_mm = held_mm - topsoil.outflow_mm

    deficit_mm = maximum(season.surface_deficit_mm + evaporation_mm - received_mm, ZERO)
    season.surface_deficit_mm = minimum(deficit_mm, water.total_evaporable)
    season.water_received_mm += received_mm
    season.evaporated_mm += evaporation_mm


def percolate(season: OneSeason, water: Water) -> None:
    """Water fills each deeper layer in turn: a tipping bucket, as in STICS. Some rises
    from the rock into the deepest layer as it dries (ours)."""
    topsoil = layer_of(season, 0)
    season.waterlogging = season.free_water_mm / (season.free_water_mm + water.anoxic_water)
    season.topsoil_moisture = minimum(topsoil.water_mm / topsoil.capacity_mm, ONE)
    flow_mm = topsoil.outflow_mm
    for index in range(1, LAYERS):
        layer = layer_of(season, index)
        held_mm = layer.water_mm + flow_mm
        layer.water_mm = minimum(held_mm, layer.capacity_mm)
        flow_mm = layer.outflow_mm = held_mm - layer.water_mm
    deepest = layer_of(season, LAYERS - 1)
    risen_mm = season.capillary_rate * (deepest.capacity_mm - deepest.water_mm)
    deepest.water_mm += risen_mm
    season.risen_mm += risen_mm
    season.drained_mm += flow_mm


def deepen_roots(season: OneSeason, water: Water) -> None:
    """Roots descend with degree days from emergence to anthesis, or to the rock (STICS)."""
    descending = between(season.emergence_day, season.anthesis_day, season)
    descent_cm = minimum(descending * water.root_descent * season.degree_days, season.unrooted_cm)
    season.root_depth_cm += descent_cm
    season.unrooted_cm -= descent_cm
    for index in range(LAYERS):
        layer = layer_of(season, index)
        rooted_share = fraction((season.root_depth_cm - layer.top_cm) / layer.thickness_cm)
        layer.root_weight = rooted_share * layer.root_activity


def drown_roots(season: OneSeason, roots: Roots) -> None:
    """Roots die for want of oxygen in a waterlogged topsoil, the faster as it is warm (ours).

    The crop never makes up for it.
    """
    winter = between(season.emergence_day, season.ear_1cm_day, season)
    spring = after(season.ear_1cm_day, season)
    rate = winter * roots.winter_damage + spring * roots.spring_damage
    saturation = season.free_water_mm / (season.free_water_mm + roots.drowning_water)
    lost = fraction(rate * saturation * season.degree_days)
    season.root_damage += lost * (ONE - season.root_damage)
    season.root_health = ONE / (ONE + roots.uptake_sensitivity * season.root_damage)


def transpire(season: OneSeason, water: Water) -> None:
    """Roots can draw a share of each layer's water in a day, less in deeper layers.

    That is equation `WaterSupply` of APSIM. The crop is short of water when it falls below the
    canopy's demand, which a wide daily range of temperature raises (ours).
    """
    pull_mm = TINY
    for index in range(LAYERS):
        layer = layer_of(season, index)
        pull_mm += layer.root_weight * layer.water_mm
    supply_mm = water.extraction_rate * season.root_health * pull_mm
    dry_air = ONE + water.dry_air_demand * (season.tmax_c - season.tmin_c - USUAL_RANGE_C)
    demand_mm = water.crop_coefficient * season.reference_et_mm * season.interception
    demand_mm *= maximum(dry_air, ZERO)
    transpired_mm = colimited(supply_mm, demand_mm)
    season.water_satisfaction = (transpired_mm + TINY) / (demand_mm + TINY)

    drawn_share = transpired_mm / pull_mm
    for index in range(LAYERS):
        layer = layer_of(season, index)
        layer.water_mm -= drawn_share * layer.root_weight * layer.water_mm
    season.transpired_mm += transpired_mm
    season.unmet_demand_mm += demand_mm - transpired_mm
