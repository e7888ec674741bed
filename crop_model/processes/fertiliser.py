"""From the spreader to the soil: what each fertiliser brings, and what is lost on the way."""

from typing import NamedTuple

from crop_model.engine.lanes import layer_of
from crop_model.engine.maths import ONE, TINY, fraction, where
from crop_model.inputs import MINERAL_FERTILISERS, ORGANIC_FERTILISERS
from crop_model.processes.field_work import deliver
from crop_model.state import OneSeason, Real

AMMONIUM_NITRATE, UREA, SOLUTION = (each.ledger for each in MINERAL_FERTILISERS)
SLURRY, MANURE, COMPOST = (each.ledger for each in ORGANIC_FERTILISERS)
LAST_TRACE_KG_HA = Real(0.2)


class Fertiliser(NamedTuple):
    dissolving_rain: Real
    dissolution_by_dew: Real
    volatilisation: Real
    urea_volatility: Real
    solution_volatility: Real
    solution_immobilised: Real
    idle_crop_odds: Real
    competing_growth: Real


class OrganicProducts(NamedTuple):
    slurry_nitrogen: Real
    slurry_ammonium: Real
    manure_nitrogen: Real
    manure_ammonium: Real
    compost_nitrogen: Real
    compost_ammonium: Real
    compost_decomposable: Real
    ammonia_loss: Real


def spread_mineral(season: OneSeason, fertiliser: Fertiliser) -> None:
    """Mineral fertiliser lands on the surface. Urea and solution give off more ammonia there, as in
    STICS, and microbes take more of a solution (ours, from the trials of Arvalis)."""
    nitrate_kg_ha = deliver(season, AMMONIUM_NITRATE, season.trafficable)
    urea_kg_ha = deliver(season, UREA, season.trafficable)
    solution_kg_ha = deliver(season, SOLUTION, season.trafficable)
    immobilised_kg_ha = fertiliser.solution_immobilised * solution_kg_ha
    solution_kg_ha -= immobilised_kg_ha
    season.immobilised_n_kg_ha += immobilised_kg_ha
    season.surface_fertiliser_kg_ha += nitrate_kg_ha + urea_kg_ha + solution_kg_ha
    season.surface_ammonia_source_kg_ha += (
        nitrate_kg_ha
        + fertiliser.urea_volatility * urea_kg_ha
        + fertiliser.solution_volatility * solution_kg_ha
    )


def spread_organic(season: OneSeason, organic: OrganicProducts) -> None:
    """The ammonium of an organic product, less what escapes at spreading, acts as a fertiliser.
    Its organic nitrogen waits for the microbes (after STICS)."""
    slurry = deliver(season, SLURRY, season.trafficable)
    manure = deliver(season, MANURE, season.trafficable)
    compost = deliver(season, COMPOST, season.trafficable)
    ammonium_kg_ha = (
        slurry * organic.slurry_ammonium
        + manure * organic.manure_ammonium
        + compost * organic.compost_ammonium
    )
    compost_kg_ha = compost * (organic.compost_nitrogen - organic.compost_ammonium)
    season.manure_n_kg_ha += (
        slurry * (organic.slurry_nitrogen - organic.slurry_ammonium)
        + manure * (organic.manure_nitrogen - organic.manure_ammonium)
        + compost_kg_ha * organic.compost_decomposable
    )
    season.volatilised_n_kg_ha += ammonium_kg_ha * organic.ammonia_loss
    season.surface_fertiliser_kg_ha += ammonium_kg_ha * (ONE - organic.ammonia_loss)


def immobilisation_odds(growth_g_m2: Real, fertiliser: Fertiliser) -> Real:
    """The odds that microbes take a dressing, high in slow growth (after Limaux, 1999)."""
    return fertiliser.idle_crop_odds / (ONE + growth_g_m2 / fertiliser.competing_growth)


def dissolve(season: OneSeason, fertiliser: Fertiliser) -> None:
    """Fertiliser lies on the surface, out of the roots' reach, until rain washes it in or a moist
    soil slowly takes it up. Meanwhile it loses ammonia, the more on a warm day (ours)."""
    lying_kg_ha = season.surface_fertiliser_kg_ha
    volatility = season.alkalinity * season.surface_ammonia_source_kg_ha / (lying_kg_ha + TINY)
    staying = ONE - fraction(fertiliser.volatilisation * volatility * season.degree_days)
    wetting = (season.rain_mm + season.irrigation_mm) / fertiliser.dissolving_rain
    dew = fertiliser.dissolution_by_dew * season.topsoil_moisture * season.topsoil_moisture
    dissolving = where(lying_kg_ha > LAST_TRACE_KG_HA, fraction(wetting + dew), ONE)
    dissolved_kg_ha = lying_kg_ha * staying * dissolving
    odds = season.immobilisation_factor * immobilisation_odds(season.recent_growth_g_m2, fertiliser)
    immobilised_kg_ha = dissolved_kg_ha * odds / (ONE + odds)

    season.surface_fertiliser_kg_ha *= staying * (ONE - dissolving)
    season.surface_ammonia_source_kg_ha *= staying * (ONE - dissolving)
    layer_of(season, 0).mineral_n_kg_ha += dissolved_kg_ha - immobilised_kg_ha
    season.volatilised_n_kg_ha += lying_kg_ha * (ONE - staying)
    season.immobilised_n_kg_ha += immobilised_kg_ha
