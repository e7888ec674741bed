"""Development, from germination to maturity.

Between emergence and heading, degree days are slowed by short days and by want of cold, as
in STICS. Before and after, plain degree days count.
"""

from typing import NamedTuple

from crop_model.engine.maths import (
    HALF,
    ONE,
    ZERO,
    Condition,
    awaited,
    fraction,
    maximum,
    minimum,
    ramp,
    where,
)
from crop_model.processes.stages import after, between, dated
from crop_model.state import OneSeason, Real

USUAL_RIPENING_C = Real(17.0)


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
    erect_elongation: Real
    second_node_elongation: Real
    flag_leaf_elongation: Real
    heading_to_anthesis: Real
    flowering_span: Real
    filling_lag: Real
    ripening_base: Real
    anthesis_to_maturity: Real
    dry_down: Real
    drought_hastening: Real


def vernalising_value(tmean_c: Real, phenology: Phenology) -> Real:
    """Share of a fully vernalising day: a parabola around the best temperature.

    It is `jvi` in `Besoins_en_froid.f90` of STICS.
    """
    distance = (tmean_c - phenology.vernalisation_optimum) / phenology.vernalisation_half_range
    return maximum(ONE - distance * distance, ZERO)


def development_rate(season: OneSeason, phenology: Phenology) -> Real:
    """Degree days × vernalisation factor × photoperiod factor (STICS)."""
    vernalised = ramp(
        season.vernalisation_days, phenology.vernalisation_minimum, season.vernalisation_need_days
    )
    long_days = ramp(season.daylength_h, phenology.base_daylength, phenology.saturating_daylength)
    return season.degree_days * vernalised * long_days


def germinate(season: OneSeason, phenology: Phenology) -> None:
    """Seeds emerge after a sum of degree days, which a dry seedbed slows (after STICS)."""
    in_the_ground = (season.sowing_day < season.day) & awaited(season.emergence_day)
    moisture = ramp(season.topsoil_moisture, ZERO, phenology.moist_seedbed)
    germination = season.degree_days * maximum(moisture, phenology.dry_seedbed_rate)
    season.germination_degree_days += where(in_the_ground, germination, ZERO)
    excess = season.germination_degree_days - phenology.emergence
    season.emergence_day = dated(season.emergence_day, excess, germination, season)


def develop(season: OneSeason, phenology: Phenology) -> None:
    """Cold counts from sowing, and development from emergence, until heading (STICS)."""
    unheaded = awaited(season.heading_day)
    sown = unheaded & (season.sowing_day < season.day)
    season.vernalisation_days += where(sown, vernalising_value(season.tmean_c, phenology), ZERO)
    season.development_rate = development_rate(season, phenology)
    developing = where(unheaded, after(season.emergence_day, season), ZERO)
    season.development += developing * season.development_rate


def stem_growth(season: OneSeason) -> tuple[Real, Real]:
    """The share of the way from ear 1 cm to heading, negative before, and today's part of it."""
    span = season.heading_development - season.ear_1cm_development
    return (season.development - season.ear_1cm_development) / span, season.development_rate / span


def is_rising(season: OneSeason, phenology: Phenology) -> Condition:
    """Whether the sheaths are erect, which is the first stage that `elongate` dates."""
    way, _ = stem_growth(season)
    return way >= phenology.erect_elongation


def elongate(season: OneSeason, phenology: Phenology) -> None:
    """Ear 1 cm and heading come at the variety's sums of development, as in STICS. Second node and
    flag leaf come at fixed shares of the way between them (ours)."""
    way, gain = stem_growth(season)
    season.elongation = fraction(way)
    season.erect_sheaths_day = dated(
        season.erect_sheaths_day, way - phenology.erect_elongation, gain, season
    )
    season.ear_1cm_day = dated(season.ear_1cm_day, way, gain, season)
    season.second_node_day = dated(
        season.second_node_day, way - phenology.second_node_elongation, gain, season
    )
    season.flag_leaf_day = dated(
        season.flag_leaf_day, way - phenology.flag_leaf_elongation, gain, season
    )
    season.heading_day = dated(season.heading_day, way - ONE, gain, season)


def start_tillering(season: OneSeason, phenology: Phenology) -> None:
    """Tillering starts a sum of degree days after emergence, or at ear 1 cm if sooner (ours)."""
    vegetative = between(season.emergence_day, season.ear_1cm_day, season)
    season.vegetative_degree_days += vegetative * season.degree_days
    excess = season.vegetative_degree_days - phenology.tillering
    tillering_day = dated(season.tillering_day, excess, season.degree_days, season)
    season.tillering_day = minimum(tillering_day, season.ear_1cm_day)


def flower_and_mature(season: OneSeason, phenology: Phenology) -> None:
    """Anthesis, filling and maturity follow heading by sums of degree days (STICS).

    Grain fills only above `ripening_base`, and degree days are scaled so that a day at 17 °C
    counts as 17. A crop short of water runs warmer than the air, and ripens sooner (both ours).
    """
    hastening = phenology.drought_hastening * (ONE - season.water_satisfaction)
    scale = USUAL_RIPENING_C / (USUAL_RIPENING_C - phenology.ripening_base)
    ripening = maximum(season.degree_days - phenology.ripening_base, ZERO) * scale
    ripening *= ONE + hastening
    gain = season.degree_days + after(season.anthesis_day, season) * (ripening - season.degree_days)
    season.degree_days_since_heading += after(season.heading_day, season) * gain
    since_anthesis = season.degree_days_since_heading - phenology.heading_to_anthesis
    since_maturity = since_anthesis - phenology.anthesis_to_maturity
    flowered = fraction(HALF + since_anthesis / phenology.flowering_span)
    flowered *= where(season.degree_days_since_heading > ZERO, ONE, ZERO)
    season.flowering_share = flowered - season.flowered_share
    season.flowered_share = flowered
    season.filling = ramp(since_anthesis, phenology.filling_lag, phenology.anthesis_to_maturity)
    season.grain_set = ramp(since_anthesis, ZERO, phenology.filling_lag)
    season.sap_flow = ramp(since_maturity, phenology.dry_down, ZERO)
    season.anthesis_day = dated(season.anthesis_day, since_anthesis, gain, season)
    season.maturity_day = dated(season.maturity_day, since_maturity, gain, season)
    season.degree_days *= ONE - after(season.maturity_day, season)  # a ripe crop ages no more
