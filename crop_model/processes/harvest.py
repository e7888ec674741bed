"""Ripe grain dries, weathers and sheds until it is combined."""

from typing import NamedTuple

from crop_model.engine.maths import (
    ONE,
    ZERO,
    first_day,
    fraction,
    happened,
    maximum,
    updated,
    where,
)
from crop_model.state import OneSeason, Real


class Ripening(NamedTuple):
    green_moisture: Real
    sap_exchange: Real
    equilibrium_moisture: Real
    drying_rate: Real
    rewetting: Real
    ripe_moisture: Real
    shedding: Real
    lodged_weathering: Real
    combining_max_rain: Real


def next_moisture_pct(season: OneSeason, ripening: Ripening) -> Real:
    """Tomorrow's grain moisture: dry air draws it to equilibrium, rain wets it (ours)."""
    above_equilibrium = season.grain_moisture_pct - ripening.equilibrium_moisture
    dried = above_equilibrium * fraction(ripening.drying_rate * season.reference_et_mm)
    moisture_pct = season.grain_moisture_pct - dried
    room_pct = maximum(ripening.green_moisture - moisture_pct, ZERO)
    return moisture_pct + room_pct * fraction(ripening.rewetting * season.rain_mm)


def ripen_and_harvest(season: OneSeason, ripening: Ripening) -> None:
    """Sap keeps the grain moist until it fades after maturity; then weather alone counts (ours)."""
    moisture_pct = next_moisture_pct(season, ripening)
    sap_pct = ripening.sap_exchange * (ripening.green_moisture - moisture_pct)
    moisture_pct += sap_pct * season.sap_flow
    season.grain_moisture_pct = updated(
        season.grain_moisture_pct, season.filling > ZERO, moisture_pct
    )
    ripe = (season.days_ripe > ZERO) | (season.grain_moisture_pct < ripening.ripe_moisture)
    weathering = where(ripe, ONE + ripening.lodged_weathering * season.lodged_fraction, ZERO)
    season.days_ripe += where(ripe, ONE, ZERO)
    season.rain_on_ripe_grain_mm += weathering * season.rain_mm
    season.shed_share += weathering * ripening.shedding * (ONE - season.shed_share)

    fit_to_combine = (
        happened(season.maturity_day)
        & (season.day >= season.planned_harvest_day)
        & (season.grain_moisture_pct <= season.harvest_moisture_pct)
        & ((season.rain_mm < ripening.combining_max_rain) | (season.keeps_exact_dates > ZERO))
    )
    season.harvest_day = first_day(season.harvest_day, fit_to_combine, season.day)
