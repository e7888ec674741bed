"""Weeds, aphids and diseases of the roots, which settle in autumn and cost growth in spring.

The equations are ours.
"""

from typing import NamedTuple

from crop_model.engine.lanes import equation, process
from crop_model.engine.maths import ONE, ZERO, exp, fraction, updated, where
from crop_model.processes.stages import after, is_today
from crop_model.state import Real, Season


class Pests(NamedTuple):
    autumn_end: Real
    aphid_flight_temperature: Real
    aphid_temperature_range: Real
    virus_loss: Real
    foot_rot_loss: Real
    take_all_loss: Real
    reference_autumn: Real
    weed_loss: Real
    weed_reference_day: Real
    weed_flush: Real
    smothering_density: Real


@equation
def weed_damage(season: Season, pests: Pests) -> Real:
    """Grass weeds that come up before sowing are destroyed by it. A dense crop smothers more."""
    still_to_emerge = exp((pests.weed_reference_day - season.sowing_day) / pests.weed_flush)
    openness = pests.smothering_density / (pests.smothering_density + season.plants_m2)
    return pests.weed_loss * season.weed_pressure * still_to_emerge * openness


@process
def accumulate_autumn_exposure(season: Season, pests: Pests) -> None:
    """Aphids fly on warm afternoons, and fungi infect stem bases in warm, wet soil (ours)."""
    exposed = where(season.day < pests.autumn_end, after(season.emergence_day, season), ZERO)
    flight = fraction(
        (season.tmax_c - pests.aphid_flight_temperature) / pests.aphid_temperature_range
    )
    season.aphid_days += exposed * flight
    season.autumn_degree_days += exposed * season.degree_days
    season.wet_autumn_degree_days += exposed * season.degree_days * season.surface_wetness


@process
def set_pest_loss(season: Season, pests: Pests) -> None:
    """At ear 1 cm, the growth lost to weeds, yellow dwarf virus, foot rots and take-all (ours)."""
    virus = pests.virus_loss * season.aphid_pressure * season.aphid_days
    foot_rot = pests.foot_rot_loss * season.wet_autumn_degree_days
    earliness = ONE + season.autumn_degree_days / pests.reference_autumn
    take_all = pests.take_all_loss * season.take_all_pressure * earliness
    damage = virus + foot_rot + take_all + weed_damage(season, pests)
    today = is_today(season.ear_1cm_day, season)
    season.pest_loss = updated(season.pest_loss, today, damage / (ONE + damage))
