"""Sowing and spreading, which wait for a workable day."""

from typing import NamedTuple

from crop_model.engine.lanes import equation, process
from crop_model.engine.maths import ONE, ZERO, Condition, first_day, where
from crop_model.state import Real, Season


class FieldWork(NamedTuple):
    max_rain: Real
    sowing_max_free_water: Real
    sowing_impatience: Real
    spreading_max_free_water: Real


@equation
def is_workable(season: Season, accepted_water_mm: Real, work: FieldWork) -> Condition:
    """It neither rains nor freezes, and the soil is dry enough to carry a tractor."""
    fair = (season.rain_mm < work.max_rain) & (season.tmean_c > ZERO)
    return (season.keeps_exact_dates > ZERO) | (fair & (season.free_water_mm < accepted_water_mm))


@process
def sow(season: Season, work: FieldWork) -> None:
    """The longer a farmer has waited, the wetter the seedbed that they accept."""
    days_late = season.day - season.planned_sowing_day
    accepted_mm = work.sowing_max_free_water + work.sowing_impatience * days_late
    sowing = (days_late >= ZERO) & is_workable(season, accepted_mm, work)
    season.sowing_day = first_day(season.sowing_day, sowing, season.day)


@equation
def one_pass(amount: Real) -> Real:
    return where(amount > ZERO, ONE, ZERO)


@process
def spread_fertiliser(season: Season, work: FieldWork) -> None:
    can_spread = is_workable(season, work.spreading_max_free_water, work)
    spread_kg_ha = where(can_spread, season.nitrogen_due, ZERO)
    season.nitrogen_due -= spread_kg_ha
    season.nitrogen_applied += spread_kg_ha
    season.nitrogen_passes += one_pass(spread_kg_ha)
    season.surface_fertiliser_kg_ha += spread_kg_ha


@process
def irrigate(season: Season, _work: FieldWork) -> None:
    """Water is given on its day, whatever the weather."""
    season.irrigation_mm = season.water_due
    season.water_due = ZERO
    season.water_applied += season.irrigation_mm
    season.water_passes += one_pass(season.irrigation_mm)


@process
def spray_fungicide(season: Season, work: FieldWork) -> None:
    can_spray = is_workable(season, work.spreading_max_free_water, work)
    dose = where(can_spray, season.fungicide_due, ZERO)
    season.fungicide_due -= dose
    season.fungicide_applied += dose
    season.fungicide_passes += one_pass(dose)


@process
def spread_manure(season: Season, work: FieldWork) -> None:
    can_spread = is_workable(season, work.spreading_max_free_water, work)
    spread_t_ha = where(can_spread, season.manure_due, ZERO)
    season.manure_due -= spread_t_ha
    season.manure_applied += spread_t_ha
    season.manure_passes += one_pass(spread_t_ha)


@process
def clear_field(season: Season, _work: FieldWork) -> None:
    """On the last day the field is harvested, whatever its state."""
    season.harvest_day = first_day(season.harvest_day, season.day >= season.last_day, season.day)
