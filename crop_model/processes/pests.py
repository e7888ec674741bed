"""Weeds, aphids and diseases of the roots, which settle in autumn and cost growth in spring.

The equations are ours.
"""

from typing import NamedTuple

from crop_model.engine.maths import ONE, ZERO, exp, fraction, maximum, updated, where
from crop_model.processes.stages import between, is_today
from crop_model.state import OneSeason, Real


class Pests(NamedTuple):
    autumn_end: Real
    aphid_flight_temperature: Real
    aphid_temperature_range: Real
    virus_loss: Real
    mild_night: Real
    foot_rot_loss: Real
    take_all_loss: Real
    reference_autumn: Real
    weed_loss: Real
    weed_reference_day: Real
    weed_flush: Real
    smothering_density: Real


def weed_damage(season: OneSeason, pests: Pests) -> Real:
    """The damage of the grass weeds that escape both sowing and a dense crop (ours)."""
    still_to_emerge = exp((pests.weed_reference_day - season.sowing_day) / pests.weed_flush)
    openness = pests.smothering_density / (pests.smothering_density + season.plants_m2)
    return pests.weed_loss * season.weed_pressure * still_to_emerge * openness


def accumulate_exposure(season: OneSeason, pests: Pests) -> None:
    """Aphids fly on warm autumn afternoons, and fungi multiply on mild days until spring (ours)."""
    wintering = between(season.emergence_day, season.ear_1cm_day, season)
    autumn = where(season.day < pests.autumn_end, wintering, ZERO)
    flight = fraction(
        (season.tmax_c - pests.aphid_flight_temperature) / pests.aphid_temperature_range
    )
    season.aphid_days += autumn * flight
    season.autumn_degree_days += autumn * season.degree_days
    season.mild_degree_days += wintering * maximum(season.tmin_c - pests.mild_night, ZERO)


def set_pest_loss(season: OneSeason, pests: Pests) -> None:
    """At ear 1 cm, the growth lost to weeds, yellow dwarf virus and foot rots, and the roots lost
    to take-all (ours)."""
    today = is_today(season.ear_1cm_day, season)
    virus = pests.virus_loss * season.aphid_pressure * season.aphid_days
    foot_rot = pests.foot_rot_loss * season.mild_degree_days
    damage = virus + foot_rot + weed_damage(season, pests)
    season.pest_loss = updated(season.pest_loss, today, damage / (ONE + damage))

    earliness = ONE + season.autumn_degree_days / pests.reference_autumn
    take_all = pests.take_all_loss * season.take_all_pressure * earliness
    rotten = (season.root_damage + take_all) / (ONE + take_all)
    season.root_damage = updated(season.root_damage, today, rotten)
