"""What punishes a crop sown too early, too thick or fed too well.

These are empirical risks, set to orders of magnitude that advisers report. No trial tests them.
"""

from typing import NamedTuple

from crop_model.engine.lanes import equation, process
from crop_model.engine.maths import (
    ONE,
    ZERO,
    awaited,
    exp,
    fraction,
    happened,
    maximum,
    ramp,
    updated,
    where,
)
from crop_model.state import Real, Season


class Pests(NamedTuple):
    autumn_end: Real
    aphid_flight_temperature: Real
    aphid_temperature_range: Real
    virus_loss: Real
    take_all_loss: Real
    reference_autumn: Real
    weed_loss: Real
    weed_reference_day: Real
    weed_flush: Real
    smothering_density: Real


class Disease(NamedTuple):
    infection_rate: Real
    splashing_rain: Real
    dew_infection: Real
    nitrogen_effect: Real
    early_sowing_effect: Real
    half_infection: Real


class Accidents(NamedTuple):
    ear_frost_onset: Real
    ear_frost_loss: Real
    ear_exposure: Real
    lush_nitrogen: Real
    lodging_plants: Real
    lodging_nitrogen_effect: Real
    lodging_rate: Real
    lodging_rain: Real
    heavy_crop: Real


@equation
def weed_damage(season: Season, pests: Pests) -> Real:
    """Grass weeds that come up before sowing are destroyed by it. A dense crop smothers more."""
    still_to_emerge = exp((pests.weed_reference_day - season.sowing_day) / pests.weed_flush)
    openness = pests.smothering_density / (pests.smothering_density + season.plants_m2)
    return pests.weed_loss * season.weed_pressure * still_to_emerge * openness


@process
def catch_pests(season: Season, pests: Pests) -> None:
    """A warm autumn gives aphids, take-all and septoria time to settle in a young crop."""
    exposed = happened(season.emergence_day) & (season.day < pests.autumn_end)
    flight = fraction(
        (season.tmax_c - pests.aphid_flight_temperature) / pests.aphid_temperature_range
    )
    season.aphid_days += where(exposed, flight, ZERO)
    season.autumn_degree_days += where(exposed, season.degree_days, ZERO)


@process
def suffer_pests(season: Season, pests: Pests) -> None:
    """On the day of ear 1 cm, fix the toll of weeds, barley yellow dwarf virus and take-all."""
    virus = pests.virus_loss * season.aphid_pressure * season.aphid_days
    earliness = ONE + season.autumn_degree_days / pests.reference_autumn
    take_all = pests.take_all_loss * season.take_all_pressure * earliness
    damage = virus + take_all + weed_damage(season, pests)
    today = season.ear_1cm_day == season.day
    season.pest_loss = updated(season.pest_loss, today, damage / (ONE + damage))


@process
def suffer_disease(season: Season, disease: Disease) -> None:
    """Foliar disease climbs the plant in warm rain, faster in a lush or early-sown crop."""
    # Nitrogen makes leaves dense and stems long until flag leaf. Later doses do neither.
    building = happened(season.ear_1cm_day) & awaited(season.flag_leaf_day)
    season.lushness = updated(season.lushness, building, season.nitrogen_index - ONE)

    wetness = maximum(ramp(season.rain_mm, ZERO, disease.splashing_rain), disease.dew_infection)
    density = maximum(ONE + disease.nitrogen_effect * season.lushness, ZERO)
    inoculum = ONE + disease.early_sowing_effect * season.autumn_degree_days
    favour = season.disease_pressure * season.disease_susceptibility * density * inoculum
    season.infection += (
        disease.infection_rate * favour * wetness * season.degree_days * season.elongation
    )
    square = season.infection * season.infection
    untreated_share = square / (square + disease.half_infection * disease.half_infection)
    season.diseased_share = untreated_share * (ONE - season.disease_control)


@equation
def lodging_risk(season: Season, accidents: Accidents) -> Real:
    """Odds of lodging relative to a reference crop: weak stems, rich feeding, a heavy top."""
    feeding = exp(accidents.lodging_nitrogen_effect * season.lushness)
    load = season.biomass_g_m2 / accidents.heavy_crop
    exposure = season.lodging_susceptibility * season.storm_exposure
    return exposure * season.stem_weakness * feeding * load * load


@process
def suffer_spring_frost(season: Season, accidents: Accidents) -> None:
    """The ear is sheltered near the ground at first, and exposed once the stem has lifted it."""
    frost_c = maximum(accidents.ear_frost_onset - season.tmin_c, ZERO)
    lifted = ramp(season.elongation, ZERO, accidents.ear_exposure)
    exposure = where(season.filling > ZERO, ZERO, lifted)
    season.fertile_ear_share *= ONE - fraction(accidents.ear_frost_loss * frost_c * exposure)


@process
def form_stem_bases(season: Season, accidents: Accidents) -> None:
    """Stem bases form as elongation starts, and are thin in a crowded or early-fed crop."""
    crowding = (
        season.crop_n_kg_ha / accidents.lush_nitrogen + season.plants_m2 / accidents.lodging_plants
    )
    today = season.ear_1cm_day == season.day
    season.stem_weakness = updated(season.stem_weakness, today, crowding * crowding)


@process
def lodge(season: Season, accidents: Accidents) -> None:
    """Each downpour flattens part of what still stands of a headed crop."""
    downpour_mm = maximum(season.rain_mm - accidents.lodging_rain, ZERO)
    flattened = fraction(accidents.lodging_rate * downpour_mm * lodging_risk(season, accidents))
    standing = ONE - season.lodged_fraction
    season.lodged_fraction += where(happened(season.heading_day), flattened * standing, ZERO)
