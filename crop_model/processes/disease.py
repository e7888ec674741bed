"""Two epidemics on the upper leaves, fusarium on the ears, and the fungicides that slow them.

Septoria comes every year, and stands for brown rust too. Yellow rust comes in some years. For each,
leaf area is healthy, latent (infected, but green), sporulating or dead, as in Hobbelen et al.
(2011). The effects of rain, nitrogen and new leaves are ours.
"""

from typing import NamedTuple

from crop_model.engine.maths import ONE, TINY, ZERO, exp, fraction, log, maximum, minimum, ramp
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


class Rust(NamedTuple):
    transmission: Real
    coldest: Real
    warmest: Real
    dew_infection: Real
    wetting_rain: Real
    nitrogen_effect: Real
    winter_build_up: Real
    latent_period: Real
    infectious_period: Real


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


def dose_response(dose: Real, fungicide: FungicideAction) -> Real:
    """Share of a fungicide's greatest effect that the dose left on the leaves has: a logistic
    curve in the logarithm of the dose, of slope 2 (ours)."""
    return dose * dose / (dose * dose + fungicide.half_dose * fungicide.half_dose)


def infection_weather(season: OneSeason, disease: Disease) -> Real:
    """The day's fitness for infection, from 0 to 1: rain or dew, and a mild night (ours)."""
    wetness = maximum(ramp(season.rain_mm, ZERO, disease.splashing_rain), disease.dew_infection)
    return wetness * ramp(season.tmin_c, disease.base_temperature, disease.best_temperature)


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


def epidemic_step(
    season: OneSeason,
    shares: tuple[Real, Real, Real],
    rate: Real,
    inoculum: Real,
    periods: tuple[Real, Real],
) -> tuple[Real, Real, Real]:
    """Tonight's latent, sporulating and lesion shares, from this morning's (Hobbelen).

    Healthy area turns latent in proportion to the spores of old and new lesions. It shows after the
    first of the `periods`, sporulates for the second, and never heals.
    """
    latent, sporulating, lesions = shares
    rate *= (ONE - season.leaf_protection) * between(
        season.ear_1cm_day, season.maturity_day, season
    )
    latent += (ONE - latent - lesions) * minimum(rate * (sporulating + inoculum), ONE)
    showing = latent * (ONE - season.leaf_cure) * season.degree_days * (ONE / periods[0])
    spent = sporulating * season.degree_days * (ONE / periods[1])
    return latent - showing, sporulating + showing - spent, lesions + showing


def spread_septoria(season: OneSeason, disease: Disease) -> None:
    """Septoria climbs from the lower leaves with rain, the more after a mild winter."""
    inoculum = disease.winter_inoculum * (ONE + disease.winter_build_up * season.mild_degree_days)
    density = maximum(ONE + disease.nitrogen_effect * season.nitrogen_excess, ZERO)
    rate = disease.transmission * season.disease_pressure * season.disease_susceptibility
    season.latent_share, season.sporulating_share, season.lesion_share = epidemic_step(
        season,
        (season.latent_share, season.sporulating_share, season.lesion_share),
        rate * density * infection_weather(season, disease),
        inoculum,
        (disease.latent_period, disease.infectious_period),
    )


def rust_warmth(tmean_c: Real, rust: Rust) -> Real:
    """Yellow rust's fitness to infect, which peaks at 1 near 14 °C (`YellowRust_Wheat`)."""
    x = ramp(tmean_c, rust.coldest, rust.warmest)
    powers = Real(0.87) * log(x + TINY * TINY) + Real(0.41) * log(ONE - x + TINY * TINY)
    return Real(2.24) * exp(powers)


def spread_rust(season: OneSeason, rust: Rust) -> None:
    """Yellow rust needs only dew, cycles fast in a cool spring, and stops in the heat."""
    inoculum = season.rust_inoculum * (ONE + rust.winter_build_up * season.mild_degree_days)
    density = maximum(ONE + rust.nitrogen_effect * season.nitrogen_excess, ZERO)
    wetness = maximum(ramp(season.rain_mm, ZERO, rust.wetting_rain), rust.dew_infection)
    rate = rust.transmission * season.rust_susceptibility
    shares = epidemic_step(
        season,
        (season.rust_latent_share, season.rust_sporulating_share, season.rust_lesion_share),
        rate * density * wetness * rust_warmth(season.tmean_c, rust),
        inoculum,
        (rust.latent_period, rust.infectious_period),
    )
    season.rust_latent_share, season.rust_sporulating_share, season.rust_lesion_share = shares


def renew_leaves(season: OneSeason, disease: Disease) -> None:
    """Until flag leaf, new leaves come out clean and unsprayed. A field's usual programme is not
    sprayed day by day: it spares the share `disease_control` of the untreated lesions (ours)."""
    unfolding = between(season.ear_1cm_day, season.flag_leaf_day, season)
    old_leaves = ONE - disease.leaf_renewal * season.degree_days * unfolding
    season.latent_share *= old_leaves
    season.sporulating_share *= old_leaves
    season.lesion_share *= old_leaves
    season.rust_latent_share *= old_leaves
    season.rust_sporulating_share *= old_leaves
    season.rust_lesion_share *= old_leaves
    season.leaf_fungicide *= old_leaves
    lesions = season.lesion_share + season.rust_lesion_share * (ONE - season.lesion_share)
    season.diseased_share = lesions * (ONE - season.disease_control)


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
