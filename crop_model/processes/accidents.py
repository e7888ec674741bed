"""Spring frost and lodging. The equations are ours, set to what advisers report."""

from typing import NamedTuple

from crop_model.engine.maths import ONE, ZERO, exp, fraction, maximum, ramp, updated
from crop_model.processes.stages import after, between, is_today
from crop_model.state import OneSeason, Real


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
    regulator_effect: Real
    regulator_half_dose: Real


def freeze_ears(season: OneSeason, accidents: Accidents) -> None:
    """Kill ears by frost, from when the stem lifts them off the ground until flowering (ours)."""
    frost_c = maximum(accidents.ear_frost_onset - season.tmin_c, ZERO)
    lifted = ramp(season.elongation, ZERO, accidents.ear_exposure)
    exposure = lifted * (ONE - after(season.anthesis_day, season))
    season.fertile_share *= ONE - fraction(accidents.ear_frost_loss * frost_c * exposure)


def form_stem_bases(season: OneSeason, accidents: Accidents) -> None:
    """Stem bases form at ear 1 cm, and are thin in a crowded or early-fed crop (ours)."""
    crowding = (
        season.crop_n_kg_ha / accidents.lush_nitrogen + season.plants_m2 / accidents.lodging_plants
    )
    today = is_today(season.ear_1cm_day, season)
    season.stem_weakness = updated(season.stem_weakness, today, crowding * crowding)


def lengthen_stems(season: OneSeason, _accidents: Accidents) -> None:
    """Nitrogen makes stems long and leaves dense until flag leaf. Later doses do neither (ours)."""
    building = between(season.ear_1cm_day, season.flag_leaf_day, season)
    change = season.nitrogen_index - ONE - season.nitrogen_excess
    season.nitrogen_excess = season.nitrogen_excess + building * change


def lodging_risk(season: OneSeason, accidents: Accidents) -> Real:
    """Odds of lodging relative to a reference crop: weak stems, rich feeding, a heavy top, less
    what a regulator takes off their height (ours, with the factors of Berry et al., 2004)."""
    feeding = exp(accidents.lodging_nitrogen_effect * season.nitrogen_excess)
    load = season.biomass_g_m2 / accidents.heavy_crop
    shortening = season.regulator_dose / (season.regulator_dose + accidents.regulator_half_dose)
    height = ONE - accidents.regulator_effect * shortening
    exposure = season.lodging_susceptibility * height * season.storm_exposure
    return exposure * season.stem_weakness * feeding * load * load


def lodge(season: OneSeason, accidents: Accidents) -> None:
    """Flatten, at each downpour, part of what still stands of a headed crop (ours)."""
    downpour_mm = maximum(season.rain_mm - accidents.lodging_rain, ZERO)
    flattened = fraction(accidents.lodging_rate * downpour_mm * lodging_risk(season, accidents))
    standing = ONE - season.lodged_fraction
    season.lodged_fraction += after(season.heading_day, season) * flattened * standing
