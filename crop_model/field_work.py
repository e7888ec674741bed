"""Sowing and spreading, which wait for a workable day."""

from typing import NamedTuple

from crop_model.lanes import process
from crop_model.maths import ZERO, first_day, where
from crop_model.state import Real, Season


class FieldWork(NamedTuple):
    max_rain: Real
    sowing_max_free_water: Real
    sowing_impatience: Real
    spreading_max_free_water: Real


@process
def do_field_work(season: Season, work: FieldWork) -> None:
    """Do the work that is due, unless it rains, freezes or the soil is too wet to carry it.

    On the last day the field is cleared, whatever its state.
    """
    regardless = season.keeps_exact_dates > ZERO
    fair = (season.rain_mm < work.max_rain) & (season.tmean_c > ZERO)

    # The longer a farmer has waited, the wetter the seedbed that they accept.
    days_late = season.day - season.planned_sowing_day
    accepted_mm = work.sowing_max_free_water + work.sowing_impatience * days_late
    can_sow = regardless | (fair & (season.free_water_mm < accepted_mm))
    season.sowing_day = first_day(season.sowing_day, can_sow & (days_late >= ZERO), season.day)

    can_spread = regardless | (fair & (season.free_water_mm < work.spreading_max_free_water))
    spread_kg_ha = where(can_spread, season.nitrogen_due_kg_ha, ZERO)
    season.nitrogen_due_kg_ha -= spread_kg_ha
    season.surface_fertiliser_kg_ha += spread_kg_ha
    season.nitrogen_applied_kg_ha += spread_kg_ha

    season.harvest_day = first_day(season.harvest_day, season.day >= season.last_day, season.day)
