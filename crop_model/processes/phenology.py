"""Development, from germination to maturity.

Between emergence and heading, degree days are slowed by short days and by want of cold, as
in STICS. Before and after, plain degree days count.
"""

from typing import NamedTuple

from crop_model.engine.lanes import equation, process
from crop_model.engine.maths import (
    ONE,
    ZERO,
    awaited,
    first_day,
    fraction,
    happened,
    maximum,
    ramp,
    where,
)
from crop_model.state import Real, Season


class Phenology(NamedTuple):
    emergence: Real
    moist_seedbed: Real
    dry_seedbed_rate: Real
    tillering: Real
    vernalisation_optimum: Real
    vernalisation_half_range: Real
    vernalisation_minimum: Real
    base_daylength: Real
    saturating_daylength: Real
    second_node_elongation: Real
    flag_leaf_elongation: Real
    heading_to_anthesis: Real
    filling_lag: Real
    anthesis_to_maturity: Real
    drought_hastening: Real


@equation
def vernalising_value(tmean_c: Real, phenology: Phenology) -> Real:
    """Share of a fully vernalising day: a parabola around the best temperature."""
    distance = (tmean_c - phenology.vernalisation_optimum) / phenology.vernalisation_half_range
    return maximum(ONE - distance * distance, ZERO)


@equation
def development_rate(season: Season, phenology: Phenology) -> Real:
    """Degree days × vernalisation factor × photoperiod factor."""
    vernalised = ramp(
        season.vernalisation_days, phenology.vernalisation_minimum, season.vernalisation_need_days
    )
    long_days = ramp(season.daylength_h, phenology.base_daylength, phenology.saturating_daylength)
    return season.degree_days * vernalised * long_days


@process
def germinate(season: Season, phenology: Phenology) -> None:
    in_the_ground = (season.sowing_day < season.day) & awaited(season.emergence_day)
    moisture = ramp(season.topsoil_moisture, ZERO, phenology.moist_seedbed)
    germination = season.degree_days * maximum(moisture, phenology.dry_seedbed_rate)
    season.germination_degree_days += where(in_the_ground, germination, ZERO)
    germinated = season.germination_degree_days >= phenology.emergence
    season.emergence_day = first_day(season.emergence_day, germinated, season.day)


@process
def develop(season: Season, phenology: Phenology) -> None:
    """Cold counts from sowing, and development from emergence. Both end at heading."""
    unheaded = awaited(season.heading_day)
    sown = unheaded & (season.sowing_day < season.day)
    emerged = unheaded & (season.emergence_day < season.day)
    season.vernalisation_days += where(sown, vernalising_value(season.tmean_c, phenology), ZERO)
    season.development += where(emerged, development_rate(season, phenology), ZERO)


@process
def elongate(season: Season, phenology: Phenology) -> None:
    season.elongation = ramp(
        season.development, season.ear_1cm_development, season.heading_development
    )
    two_nodes = season.elongation >= phenology.second_node_elongation
    flag_leaf_out = season.elongation >= phenology.flag_leaf_elongation
    headed = season.development >= season.heading_development
    season.ear_1cm_day = first_day(season.ear_1cm_day, season.elongation > ZERO, season.day)
    season.second_node_day = first_day(season.second_node_day, two_nodes, season.day)
    season.flag_leaf_day = first_day(season.flag_leaf_day, flag_leaf_out, season.day)
    season.heading_day = first_day(season.heading_day, headed, season.day)


@process
def start_tillering(season: Season, phenology: Phenology) -> None:
    vegetative = (season.emergence_day < season.day) & (season.day <= season.ear_1cm_day)
    season.vegetative_degree_days += where(vegetative, season.degree_days, ZERO)
    due = (season.vegetative_degree_days >= phenology.tillering) | happened(season.ear_1cm_day)
    season.tillering_day = first_day(season.tillering_day, due, season.day)


@process
def flower_and_mature(season: Season, phenology: Phenology) -> None:
    # A crop short of water runs warmer than the air, and ripens sooner.
    hastening = ONE + phenology.drought_hastening * (ONE - season.water_satisfaction)
    ripening = season.degree_days * where(happened(season.anthesis_day), hastening, ONE)
    season.degree_days_since_heading += where(season.heading_day < season.day, ripening, ZERO)
    since_anthesis = season.degree_days_since_heading - phenology.heading_to_anthesis
    filling_span = phenology.anthesis_to_maturity - phenology.filling_lag
    season.filling = fraction((since_anthesis - phenology.filling_lag) / filling_span)
    season.anthesis_day = first_day(season.anthesis_day, since_anthesis >= ZERO, season.day)
    season.maturity_day = first_day(season.maturity_day, season.filling >= ONE, season.day)
