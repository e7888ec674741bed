"""Sowing, spreading and spraying, which wait for a workable day. The rules are ours."""

from typing import NamedTuple

from crop_model.engine.lanes import ledger_of
from crop_model.engine.maths import ONE, ZERO, Condition, first_day, where
from crop_model.inputs import Input
from crop_model.processes.stages import after, between
from crop_model.state import OneSeason, Real

FUNGICIDE, REGULATOR, WATER = Input.FUNGICIDE.ledger, Input.REGULATOR.ledger, Input.WATER.ledger


class FieldWork(NamedTuple):
    max_rain: Real
    sowing_max_free_water: Real
    sowing_impatience: Real
    spreading_max_free_water: Real


def is_workable(season: OneSeason, accepted_water_mm: Real, work: FieldWork) -> Condition:
    """Whether it neither rains nor freezes, and the soil can carry a tractor (ours)."""
    fair = (season.rain_mm < work.max_rain) & (season.tmean_c > ZERO)
    return (season.keeps_exact_dates > ZERO) | (fair & (season.free_water_mm < accepted_water_mm))


def deliver(season: OneSeason, input_index: int, possible: Real) -> Real:
    """Book what is due of an input as applied, where `possible` is 1, and return that amount."""
    ledger = ledger_of(season, input_index)
    amount = possible * ledger.due
    ledger.due -= amount
    ledger.applied += amount
    ledger.passes += where(amount > ZERO, ONE, ZERO)
    return amount


def sow(season: OneSeason, work: FieldWork) -> None:
    """Sow if due. The longer a farmer has waited, the wetter the seedbed they accept (ours)."""
    days_late = season.day - season.planned_sowing_day
    accepted_mm = work.sowing_max_free_water + work.sowing_impatience * days_late
    sowing = (days_late >= ZERO) & is_workable(season, accepted_mm, work)
    season.sowing_day = first_day(season.sowing_day, sowing, season.day)


def assess_trafficability(season: OneSeason, work: FieldWork) -> None:
    """Whether a spreader or a sprayer can go out today (ours)."""
    season.trafficable = where(is_workable(season, work.spreading_max_free_water, work), ONE, ZERO)


def irrigate(season: OneSeason, _work: FieldWork) -> None:
    """Give the water that is due, whatever the weather, with its nitrate (ours)."""
    season.irrigation_mm = deliver(season, WATER, ONE)
    season.surface_fertiliser_kg_ha += season.irrigation_mm * season.irrigation_n_kg_ha_mm


def spray(season: OneSeason, _work: FieldWork) -> None:
    """A fungicide reaches the upper leaves from ear 1 cm, and the ears from heading. A regulator
    shortens the stems while they grow (ours)."""
    dose = deliver(season, FUNGICIDE, season.trafficable)
    season.leaf_fungicide += dose * after(season.ear_1cm_day, season)
    season.ear_fungicide += dose * after(season.heading_day - ONE, season)
    dose = deliver(season, REGULATOR, season.trafficable)
    season.regulator_dose += dose * between(season.ear_1cm_day, season.heading_day, season)


def clear_field(season: OneSeason, _work: FieldWork) -> None:
    """Harvest the field on the last day, whatever its state (ours)."""
    season.harvest_day = first_day(season.harvest_day, season.day >= season.last_day, season.day)
