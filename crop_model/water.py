"""Soil water: a cascade of buckets, dried by the sun and by roots."""

from typing import NamedTuple

from crop_model.lanes import equation, layer_of, process
from crop_model.maths import (
    ONE,
    TINY,
    ZERO,
    awaited,
    fraction,
    happened,
    maximum,
    minimum,
    ramp,
    where,
)
from crop_model.state import LAYERS, Real, Season


class Water(NamedTuple):
    air_capacity: Real
    readily_evaporable: Real
    total_evaporable: Real
    root_descent: Real
    crop_coefficient: Real
    stress_threshold: Real


@equation
def soil_evaporation_mm(season: Season, water: Water) -> Real:
    """Unshaded soil evaporates freely, then ever less as its surface dries (as in FAO-56)."""
    wetness = ramp(season.surface_deficit_mm, water.total_evaporable, water.readily_evaporable)
    return season.reference_et_mm * (ONE - season.soil_shading) * wetness


@process
def infiltrate(season: Season, water: Water) -> None:
    """Water fills each layer in turn. What the topsoil cannot hold takes some days to leave."""
    received_mm = season.rain_mm + season.irrigation_mm
    topsoil = layer_of(season, 0)
    held_mm = topsoil.water_mm + received_mm
    evaporation_mm = minimum(soil_evaporation_mm(season, water), held_mm)
    held_mm -= evaporation_mm
    excess_mm = maximum(held_mm - topsoil.capacity_mm, ZERO)
    free_mm = minimum(excess_mm * (ONE - season.drainage_rate), water.air_capacity)
    flow_mm = excess_mm - free_mm
    topsoil.water_mm = held_mm - flow_mm
    topsoil.outflow_mm = flow_mm

    for index in range(1, LAYERS):
        layer = layer_of(season, index)
        held_mm = layer.water_mm + flow_mm
        flow_mm = maximum(held_mm - layer.capacity_mm, ZERO)
        layer.water_mm = held_mm - flow_mm
        layer.outflow_mm = flow_mm

    season.surface_deficit_mm = maximum(
        season.surface_deficit_mm + evaporation_mm - received_mm, ZERO
    )
    season.free_water_mm = free_mm
    season.waterlogging = free_mm / water.air_capacity
    season.topsoil_moisture = fraction(topsoil.water_mm / topsoil.capacity_mm)
    season.water_received_mm += received_mm
    season.evaporated_mm += evaporation_mm
    season.drained_mm += flow_mm


@process
def transpire(season: Season, water: Water) -> None:
    """Roots meet the canopy's demand until the soil that they have reached is mostly dry."""
    descending = happened(season.emergence_day) & awaited(season.anthesis_day)
    season.root_depth_cm += where(descending, water.root_descent * season.degree_days, ZERO)

    reached_mm = ZERO
    reached_capacity_mm = TINY
    pull_mm = TINY
    for index in range(LAYERS):
        layer = layer_of(season, index)
        layer.rooted_share = fraction((season.root_depth_cm - layer.top_cm) / layer.thickness_cm)
        reached_mm += layer.rooted_share * layer.water_mm
        reached_capacity_mm += layer.rooted_share * layer.capacity_mm
        pull_mm += layer.rooted_share * layer.water_mm * layer.root_activity

    satisfaction = fraction(reached_mm / (water.stress_threshold * reached_capacity_mm))
    demand_mm = water.crop_coefficient * season.reference_et_mm * season.interception
    drawn_share = fraction(demand_mm * satisfaction / pull_mm)
    transpiration_mm = ZERO
    for index in range(LAYERS):
        layer = layer_of(season, index)
        drawn_mm = drawn_share * layer.rooted_share * layer.water_mm * layer.root_activity
        layer.water_mm -= drawn_mm
        transpiration_mm += drawn_mm

    season.water_satisfaction = satisfaction
    season.transpired_mm += transpiration_mm
