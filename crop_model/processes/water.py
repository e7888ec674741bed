"""Soil water: a cascade of buckets, dried by the sun and by roots."""

from typing import NamedTuple

from crop_model.engine.lanes import equation, layer_of, process
from crop_model.engine.maths import (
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
    """The topsoil takes in rain and gives up vapour. What it cannot hold takes days to leave."""
    received_mm = season.rain_mm + season.irrigation_mm
    topsoil = layer_of(season, 0)
    held_mm = topsoil.water_mm + received_mm
    evaporation_mm = minimum(soil_evaporation_mm(season, water), held_mm)
    held_mm -= evaporation_mm
    excess_mm = maximum(held_mm - topsoil.capacity_mm, ZERO)
    season.free_water_mm = minimum(excess_mm * (ONE - season.drainage_rate), water.air_capacity)
    topsoil.outflow_mm = excess_mm - season.free_water_mm
    topsoil.water_mm = held_mm - topsoil.outflow_mm

    season.surface_deficit_mm = maximum(
        season.surface_deficit_mm + evaporation_mm - received_mm, ZERO
    )
    season.water_received_mm += received_mm
    season.evaporated_mm += evaporation_mm


@process
def percolate(season: Season, water: Water) -> None:
    """Water fills each deeper layer in turn."""
    topsoil = layer_of(season, 0)
    season.waterlogging = season.free_water_mm / water.air_capacity
    season.topsoil_moisture = minimum(topsoil.water_mm / topsoil.capacity_mm, ONE)
    flow_mm = topsoil.outflow_mm
    for index in range(1, LAYERS):
        layer = layer_of(season, index)
        held_mm = layer.water_mm + flow_mm
        layer.water_mm = minimum(held_mm, layer.capacity_mm)
        flow_mm = layer.outflow_mm = held_mm - layer.water_mm
    season.drained_mm += flow_mm


@process
def deepen_roots(season: Season, water: Water) -> None:
    descending = happened(season.emergence_day) & awaited(season.anthesis_day)
    season.root_depth_cm += where(descending, water.root_descent * season.degree_days, ZERO)
    capacity_mm = TINY
    for index in range(LAYERS):
        layer = layer_of(season, index)
        layer.rooted_share = fraction((season.root_depth_cm - layer.top_cm) / layer.thickness_cm)
        layer.root_grip = layer.rooted_share * layer.root_activity
        capacity_mm += layer.rooted_share * layer.capacity_mm
    season.rooted_capacity_mm = capacity_mm


@process
def feel_drought(season: Season, water: Water) -> None:
    """Roots meet the canopy's demand until the soil that they have reached is mostly dry."""
    reached_mm = ZERO
    for index in range(LAYERS):
        layer = layer_of(season, index)
        reached_mm += layer.rooted_share * layer.water_mm
    comfortable_mm = water.stress_threshold * season.rooted_capacity_mm
    season.water_satisfaction = minimum(reached_mm / comfortable_mm, ONE)


@process
def transpire(season: Season, water: Water) -> None:
    """Each layer gives in proportion to its water and to the roots' grip on it."""
    pull_mm = ZERO
    for index in range(LAYERS):
        layer = layer_of(season, index)
        pull_mm += layer.root_grip * layer.water_mm

    demand_mm = water.crop_coefficient * season.reference_et_mm * season.interception
    drawn_share = minimum(demand_mm * season.water_satisfaction / (pull_mm + TINY), ONE)
    for index in range(LAYERS):
        layer = layer_of(season, index)
        layer.water_mm -= drawn_share * layer.root_grip * layer.water_mm
    season.transpired_mm += drawn_share * pull_mm
