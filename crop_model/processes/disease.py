"""An epidemic on the upper leaves, fusarium on the ears, and the fungicides that slow them.

One foliar disease, most like septoria, stands for them all. Leaf area is healthy, latent
(infected, but green), sporulating or dead, as in Hobbelen et al. (2011). The effects of weather,
nitrogen and new leaves are ours.
"""

from typing import NamedTuple

from crop_model.engine.lanes import equation, process
from crop_model.engine.maths import ONE, ZERO, fraction, maximum, minimum, ramp
from crop_model.processes.stages import after, between
from crop_model.state import OneSeason, Real


class Disease(NamedTuple):
    transmission: Real
    splashing_rain: Real
    dew_infection: Real
    base_temperature: Real
    best_temperature: Real
    nitrogen_effect: Real
    winter_inoculum: Real
    winter_build_up: Real
    latent_period: Real
    infectious_period: Real
    leaf_renewal: Real


class FungicideAction(NamedTuple):
    protection: Real
    cure: Real
    half_dose: Real
    decay: Real
    ear_protection: Real


class Fusarium(NamedTuple):
    infection_rate: Real
    wetting_rain: Real
    base_temperature: Real
    susceptible_filling: Real
    usual_control: Real


@equation
def dose_response(dose: Real, fungicide: FungicideAction) -> Real:
    """Share of a fungicide's greatest effect that the dose left on the leaves has: a logistic
    curve in the logarithm of the dose, of slope 2 (ours)."""
    return dose * dose / (dose * dose + fungicide.half_dose * fungicide.half_dose)


@equation
def infection_weather(season: OneSeason, disease: Disease) -> Real:
    """The day's fitness for infection, from 0 to 1: rain or dew, and a mild night (ours)."""
    wetness = maximum(ramp(season.rain_mm, ZERO, disease.splashing_rain), disease.dew_infection)
    return wetness * ramp(season.tmin_c, disease.base_temperature, disease.best_temperature)


@process
def decay_fungicide(season: OneSeason, fungicide: FungicideAction) -> None:
    """First-order decay (after Milne et al., 2007). A spray protects leaves, cures, and protects
    ears if they were out."""
    effect = dose_response(season.leaf_fungicide, fungicide)
    season.leaf_protection = fungicide.protection * effect
    season.leaf_cure = fungicide.cure * effect
    season.ear_protection = fungicide.ear_protection * dose_response(
        season.ear_fungicide, fungicide
    )
    left = ONE - fungicide.decay * season.degree_days
    season.leaf_fungicide *= left
    season.ear_fungicide *= left


@process
def infect_leaves(season: OneSeason, disease: Disease) -> None:
    """Healthy area turns latent, in proportion to the spores of old and new lesions (Hobbelen)."""
    lower_leaves = disease.winter_inoculum * (
        ONE + disease.winter_build_up * season.mild_degree_days
    )
    density = maximum(ONE + disease.nitrogen_effect * season.nitrogen_excess, ZERO)
    rate = (
        disease.transmission
        * season.disease_pressure
        * season.disease_susceptibility
        * density
        * infection_weather(season, disease)
        * (ONE - season.leaf_protection)
        * between(season.ear_1cm_day, season.maturity_day, season)
    )
    healthy = ONE - season.latent_share - season.lesion_share
    season.latent_share += healthy * minimum(rate * (season.sporulating_share + lower_leaves), ONE)


@process
def grow_lesions(season: OneSeason, disease: Disease) -> None:
    """Latent area turns to lesions, which sporulate for a time and never heal (Hobbelen).

    Until flag leaf, new leaves come out clean and unsprayed. A field's usual programme is not
    sprayed day by day: it spares the share `disease_control` of the untreated lesions (ours).
    """
    showing = season.latent_share * (ONE - season.leaf_cure) * season.degree_days
    showing *= ONE / disease.latent_period
    spent = season.sporulating_share * season.degree_days * (ONE / disease.infectious_period)
    unfolding = between(season.ear_1cm_day, season.flag_leaf_day, season)
    old_leaves = ONE - disease.leaf_renewal * season.degree_days * unfolding
    season.latent_share = (season.latent_share - showing) * old_leaves
    season.sporulating_share = (season.sporulating_share + showing - spent) * old_leaves
    season.lesion_share = (season.lesion_share + showing) * old_leaves
    season.leaf_fungicide *= old_leaves
    season.diseased_share = season.lesion_share * (ONE - season.disease_control)


@process
def infect_ears(season: OneSeason, fusarium: Fusarium) -> None:
    """Warm rain on flowering ears blights a share of the grain (ours, after the Arvalis grid)."""
    open_ears = after(season.heading_day, season) * ramp(
        season.filling, fusarium.susceptible_filling, ZERO
    )
    wetness = ramp(season.rain_mm, ZERO, fusarium.wetting_rain)
    warmth = maximum(season.tmean_c - fusarium.base_temperature, ZERO)
    unprotected = (ONE - season.ear_protection) * (
        ONE - fusarium.usual_control * season.disease_control
    )
    spores = season.fusarium_inoculum * season.fusarium_pressure
    risk = fusarium.infection_rate * spores * season.fusarium_susceptibility
    infected = fraction(risk * open_ears * wetness * warmth * unprotected)
    season.fusarium_share += infected * (ONE - season.fusarium_share)
