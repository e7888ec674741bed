"""Soil water: a cascade of buckets, dried by the sun and by roots."""

from typing import NamedTuple

from crop_model.engine.lanes import layer_of, process
from crop_model.engine.maths import (
    ONE,
    TINY,
    ZERO,
    fraction,
    maximum,
    minimum,
    ramp,
)
from crop_model.processes.stages import after, between
from crop_model.state import LAYERS, Real, Season


class Water(NamedTuple):
    air_capacity: Real
    readily_evaporable: Real
    total_evaporable: Real
    root_descent: Real
    crop_coefficient: Real
    stress_threshold: Real


class Roots(NamedTuple):
    anoxic_water: Real
    seedling_damage: Real
    winter_damage: Real
    spring_damage: Real
    most_damage: Real


@process
def infiltrate(season: Season, water: Water) -> None:
    """The topsoil takes in rain. What it cannot hold takes days to leave (as in CERES).

    Unshaded soil evaporates freely, then ever less as its surface dries (as in FAO-56).
    """
    received_mm = season.rain_mm + season.irrigation_mm
    topsoil = layer_of(season, 0)
    held_mm = topsoil.water_mm + received_mm
    season.surface_wetness = ramp(
        season.surface_deficit_mm, water.total_evaporable, water.readily_evaporable
    )
    demand_mm = season.reference_et_mm * (ONE - season.soil_shading)
    evaporation_mm = minimum(demand_mm * season.surface_wetness, held_mm)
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
    """Water fills each deeper layer in turn: a tipping bucket, as in STICS."""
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
    """The root front descends with degree days from emergence to anthesis (STICS)."""
    descending = between(season.emergence_day, season.anthesis_day, season)
    season.root_depth_cm += descending * water.root_descent * season.degree_days
    capacity_mm = TINY
    for index in range(LAYERS):
        layer = layer_of(season, index)
        layer.rooted_share = fraction((season.root_depth_cm - layer.top_cm) / layer.thickness_cm)
        layer.root_grip = layer.rooted_share * layer.root_activity
        capacity_mm += layer.rooted_share * layer.capacity_mm
    season.rooted_capacity_mm = capacity_mm


@process
def drown_roots(season: Season, roots: Roots) -> None:
    """Roots die for want of oxygen in a waterlogged topsoil, the faster as it is warm (ours).

    The crop never makes up for it.
    """
    anoxia = season.free_water_mm / (season.free_water_mm + roots.anoxic_water)
    seedling = between(season.sowing_day, season.tillering_day, season)
    winter = between(season.tillering_day, season.ear_1cm_day, season)
    spring = after(season.ear_1cm_day, season)
    rate = (
        seedling * roots.seedling_damage
        + winter * roots.winter_damage
        + spring * roots.spring_damage
    )
    lost = fraction(rate * anoxia * season.degree_days)
    season.root_damage += lost * (roots.most_damage - season.root_damage)


@process
def assess_water_stress(season: Season, water: Water) -> None:
    """Roots meet the canopy's demand until the soil within their reach is mostly dry (FAO-56)."""
    reached_mm = ZERO
    for index in range(LAYERS):
        layer = layer_of(season, index)
        reached_mm += layer.rooted_share * layer.water_mm
    comfortable_mm = water.stress_threshold * season.rooted_capacity_mm
    season.water_satisfaction = minimum(reached_mm / comfortable_mm, ONE)


@process
def transpire(season: Season, water: Water) -> None:
    """Each layer gives in proportion to its water and to the roots' grip on it (ours)."""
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
