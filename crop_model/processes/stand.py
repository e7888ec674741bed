"""Establishment and winter survival: how many plants there are."""

from typing import NamedTuple

from crop_model.engine.lanes import equation, process
from crop_model.engine.maths import (
    KG_HA_PER_G_M2,
    ONE,
    ZERO,
    awaited,
    fraction,
    happened,
    ramp,
    updated,
    where,
)
from crop_model.state import Real, Season


class Stand(NamedTuple):
    germination: Real
    seed_loss: Real
    winter_loss: Real
    waterlogging_loss: Real
    crowding_density: Real
    seedling_frost_onset: Real
    hardened_frost_onset: Real
    hardening_days: Real
    frost_lethal_range: Real
    seedling_mass: Real
    seedling_nitrogen: Real
    tiller_interval: Real
    starved_index: Real
    half_stand: Real
    full_vegetative_time: Real
    short_season_loss: Real


@equation
def frost_kill(tmin_c: Real, cold_days: Real, stand: Stand) -> Real:
    """Share of plants that a night kills. Weeks of cold harden them."""
    hardened = ramp(cold_days, ZERO, stand.hardening_days)
    onset_c = stand.seedling_frost_onset + hardened * (
        stand.hardened_frost_onset - stand.seedling_frost_onset
    )
    severity = fraction((onset_c - tmin_c) / stand.frost_lethal_range)
    return severity * severity


@process
def bury_seeds(season: Season, stand: Stand) -> None:
    viable_m2 = season.seeds_m2 * stand.germination
    seedlings_m2 = viable_m2 / (ONE + viable_m2 / stand.crowding_density)
    season.plants_m2 = updated(season.plants_m2, season.sowing_day == season.day, seedlings_m2)


@process
def overwinter(season: Season, stand: Stand) -> None:
    """Seeds die each day that they wait in the ground, so a cold or wet seedbed costs plants."""
    emerged = happened(season.emergence_day)
    wintering = awaited(season.ear_1cm_day)
    frozen = where(
        emerged & wintering, frost_kill(season.tmin_c, season.vernalisation_days, stand), ZERO
    )
    attrition = where(emerged, stand.winter_loss, stand.seed_loss) * (
        ONE + stand.waterlogging_loss * season.waterlogging
    )
    season.plants_m2 *= (ONE - where(wintering, attrition, ZERO)) * (ONE - frozen)
    season.biomass_g_m2 -= season.biomass_g_m2 * frozen
    dead_n_kg_ha = season.crop_n_kg_ha * frozen
    season.crop_n_kg_ha -= dead_n_kg_ha
    season.litter_n_kg_ha += dead_n_kg_ha


@process
def emerge(season: Season, stand: Stand) -> None:
    emerging = season.emergence_day == season.day
    seedlings_g_m2 = where(emerging, season.plants_m2 * stand.seedling_mass, ZERO)
    seed_n_kg_ha = seedlings_g_m2 * KG_HA_PER_G_M2 * stand.seedling_nitrogen
    season.biomass_g_m2 += seedlings_g_m2
    season.crop_n_kg_ha += seed_n_kg_ha
    season.seed_n_kg_ha += seed_n_kg_ha


@process
def tiller(season: Season, stand: Stand) -> None:
    fed = ramp(season.nitrogen_index, stand.starved_index, ONE)
    new_shoots = fed * season.degree_days / stand.tiller_interval
    season.shoots_per_plant += where(awaited(season.ear_1cm_day), new_shoots, ZERO)


@process
def finish_tillering(season: Season, stand: Stand) -> None:
    """On the day of ear 1 cm, fix how well the stand will use the spring.

    Few plants make up for it by tillering, given time and nitrogen. Late-sown plants also
    have fewer leaves, roots and spikelets, which no seed rate makes up for.
    """
    shoots_m2 = season.plants_m2 * season.shoots_per_plant
    fullness = shoots_m2 / (shoots_m2 + stand.half_stand)
    time_lacking = fraction(ONE - season.vegetative_degree_days / stand.full_vegetative_time)
    vigour = fullness * (ONE - stand.short_season_loss * time_lacking * time_lacking)
    season.stand_vigour = updated(season.stand_vigour, season.ear_1cm_day == season.day, vigour)
