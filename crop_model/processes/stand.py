"""Establishment and winter survival: how many plants there are."""

from typing import NamedTuple

from crop_model.engine.maths import (
    KG_HA_PER_G_M2,
    ONE,
    ZERO,
    fraction,
    maximum,
    minimum,
    ramp,
    updated,
    where,
)
from crop_model.processes.stages import after, between, is_today
from crop_model.state import OneSeason, Real

DEEP_SNOW_CM = Real(15.0)  # more insulates no better; 1 mm of water makes 1 cm of snow


class Stand(NamedTuple):
    germination: Real
    seed_loss: Real
    winter_loss: Real
    waterlogging_loss: Real
    crowding_density: Real
    seedling_crown_limit: Real
    hardened_crown_limit: Real
    hardening_days: Real
    snow_melt: Real
    frost_lethal_range: Real
    seedling_mass: Real
    seedling_nitrogen: Real
    tiller_interval: Real
    starved_index: Real
    half_stand: Real
    full_vegetative_days: Real
    short_winter_loss: Real


def crown_temperature_c(air_c: Real, snow_cm: Real) -> Real:
    """The crown's temperature, sheltered by soil and snow (APSIM, `CrownMinTemperature`)."""
    lacking_cm = DEEP_SNOW_CM - minimum(snow_cm, DEEP_SNOW_CM)
    return Real(2.0) + air_c * (Real(0.4) + Real(0.0018) * lacking_cm * lacking_cm)


def frost_kill(crown_c: Real, cold_days: Real, stand: Stand) -> Real:
    """Share of plants that a night kills. Weeks of cold harden them (ours)."""
    hardened = ramp(cold_days, ZERO, stand.hardening_days)
    limit_c = stand.seedling_crown_limit + hardened * (
        stand.hardened_crown_limit - stand.seedling_crown_limit
    )
    severity = fraction((limit_c - crown_c) / stand.frost_lethal_range)
    return severity * severity


def bury_seeds(season: OneSeason, stand: Stand) -> None:
    """On the day of sowing, the viable seeds less those that crowding will kill (ours)."""
    viable_m2 = season.seeds_m2 * stand.germination
    seedlings_m2 = viable_m2 / (ONE + viable_m2 / stand.crowding_density)
    season.plants_m2 = updated(season.plants_m2, season.sowing_day == season.day, seedlings_m2)


def overwinter(season: OneSeason, stand: Stand) -> None:
    """Seeds die each day that they wait in the ground, and plants of wet and frost (ours).

    Snow falls on a freezing day and melts by degree days. It only insulates: its water reaches
    the soil at once.
    """
    fallen_cm = where(season.tmean_c < ZERO, season.rain_mm, ZERO)
    lying_cm = maximum(season.snow_cm + fallen_cm - stand.snow_melt * season.degree_days, ZERO)
    season.snow_cm = where(season.day < season.ear_1cm_day, lying_cm, ZERO)
    crown_c = crown_temperature_c(season.tmin_c, season.snow_cm)
    wintering = between(season.emergence_day, season.ear_1cm_day, season)
    frozen = wintering * frost_kill(crown_c, season.vernalisation_days, stand)
    buried = ONE - after(season.emergence_day, season)
    attrition = (buried * stand.seed_loss + wintering * stand.winter_loss) * (
        ONE + stand.waterlogging_loss * season.waterlogging
    )
    season.plants_m2 *= (ONE - attrition) * (ONE - frozen)
    season.biomass_g_m2 -= season.biomass_g_m2 * frozen
    dead_n_kg_ha = season.crop_n_kg_ha * frozen
    season.crop_n_kg_ha -= dead_n_kg_ha
    season.litter_n_kg_ha += dead_n_kg_ha


def add_seedlings(season: OneSeason, mass_g_m2: Real, nitrogen_share: Real) -> None:
    """Seedlings come up over one day, with the mass and nitrogen that the seed gives (ours)."""
    emerging = between(season.emergence_day, season.emergence_day + ONE, season)
    seedlings_g_m2 = emerging * mass_g_m2
    seed_n_kg_ha = seedlings_g_m2 * KG_HA_PER_G_M2 * nitrogen_share
    season.biomass_g_m2 += seedlings_g_m2
    season.crop_n_kg_ha += seed_n_kg_ha
    season.seed_n_kg_ha += seed_n_kg_ha


def emerge(season: OneSeason, stand: Stand) -> None:
    add_seedlings(season, season.plants_m2 * stand.seedling_mass, stand.seedling_nitrogen)


def tiller(season: OneSeason, stand: Stand) -> None:
    """Until ear 1 cm a plant adds shoots with warmth, unless it is starved (ours)."""
    fed = ramp(season.nitrogen_index, stand.starved_index, ONE)
    tillering = between(season.emergence_day, season.ear_1cm_day, season)
    season.shoots_per_plant += tillering * fed * season.degree_days / stand.tiller_interval


def finish_tillering(season: OneSeason, stand: Stand) -> None:
    """At ear 1 cm, how well the stand will use the spring (ours).

    Few plants make up for it by tillering, given time and nitrogen. Plants that were sown late,
    or hurried by a mild winter, have fewer roots and spikelets, which no seed rate makes up for.
    """
    shoots_m2 = season.plants_m2 * season.shoots_per_plant
    fullness = shoots_m2 / (shoots_m2 + stand.half_stand)
    vegetative_days = season.ear_1cm_day - season.sowing_day
    lacking = fraction(ONE - vegetative_days / stand.full_vegetative_days)
    vigour = fullness * (ONE - stand.short_winter_loss * lacking)
    today = is_today(season.ear_1cm_day, season)
    season.stand_vigour = updated(season.stand_vigour, today, vigour)
