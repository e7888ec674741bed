"""Development, from germination to maturity.

Between emergence and heading, degree days are slowed by short days and by want of cold, as
in STICS. Before and after, plain degree days count.
"""

from typing import NamedTuple

from crop_model.lanes import equation, process
from crop_model.maths import ONE, ZERO, awaited, first_day, fraction, happened, maximum, ramp, where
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
def develop(season: Season, phenology: Phenology) -> None:
    today = season.day
    sown = season.sowing_day < today
    emerged = happened(season.emergence_day)

    moisture = ramp(season.topsoil_moisture, ZERO, phenology.moist_seedbed)
    germination = season.degree_days * maximum(moisture, phenology.dry_seedbed_rate)
    season.germination_degree_days += where(sown, germination, ZERO)
    season.vernalisation_days += where(sown, vernalising_value(season.tmean_c, phenology), ZERO)
    vegetative = emerged & awaited(season.ear_1cm_day)
    season.vegetative_degree_days += where(vegetative, season.degree_days, ZERO)
    season.development += where(emerged, development_rate(season, phenology), ZERO)
    season.elongation = ramp(
        season.development, season.ear_1cm_development, season.heading_development
    )

    # A crop short of water runs warmer than the air, and ripens sooner.
    hastening = ONE + phenology.drought_hastening * (ONE - season.water_satisfaction)
    ripening = season.degree_days * where(happened(season.anthesis_day), hastening, ONE)
    season.degree_days_since_heading += where(happened(season.heading_day), ripening, ZERO)
    since_anthesis = season.degree_days_since_heading - phenology.heading_to_anthesis
    filling_span = phenology.anthesis_to_maturity - phenology.filling_lag
    season.filling = fraction((since_anthesis - phenology.filling_lag) / filling_span)

    germinated = season.germination_degree_days >= phenology.emergence
    elongating = season.elongation > ZERO
    tillering = (season.vegetative_degree_days >= phenology.tillering) | elongating
    flag_leaf_out = season.elongation >= phenology.flag_leaf_elongation
    season.emergence_day = first_day(season.emergence_day, germinated, today)
    season.tillering_day = first_day(season.tillering_day, tillering, today)
    season.ear_1cm_day = first_day(season.ear_1cm_day, elongating, today)
    season.flag_leaf_day = first_day(season.flag_leaf_day, flag_leaf_out, today)
    season.heading_day = first_day(
        season.heading_day, season.development >= season.heading_development, today
    )
    season.anthesis_day = first_day(season.anthesis_day, since_anthesis >= ZERO, today)
    season.maturity_day = first_day(season.maturity_day, season.filling >= ONE, today)
