"""A cover crop or volunteers, after the wheat. The equations are ours.

They send down roots, transpire and take up nitrogen as a young wheat does.
"""

from typing import NamedTuple

from crop_model.engine.maths import ONE, TINY, ZERO, awaited, exp, minimum, ramp, where
from crop_model.processes.stages import after, dated
from crop_model.processes.stand import add_seedlings
from crop_model.state import OneSeason, Real


class CoverGrowth(NamedTuple):
    emergence: Real
    moist_seedbed: Real
    establishment: Real
    dry_day_loss: Real
    seedling_mass: Real
    seedling_nitrogen: Real
    light_per_nitrogen: Real
    shelter: Real
    efficiency: Real
    root_efficiency: Real
    optimum_temperature: Real
    flowering: Real
    ageing: Real


def establish(season: OneSeason, cover: CoverGrowth) -> None:
    """Seeds germinate only in a moist seedbed, and each dry day leaves gaps in a young stand."""
    sown = (season.sowing_day < season.day) & (season.covered_share > ZERO)
    germination = where(sown & awaited(season.emergence_day), season.degree_days, ZERO)
    moisture = ramp(season.topsoil_moisture, ZERO, cover.moist_seedbed)
    moisture = minimum(moisture, season.surface_wetness)
    germination *= moisture
    season.germination_degree_days += germination
    excess = season.germination_degree_days - cover.emergence
    season.emergence_day = dated(season.emergence_day, excess, germination, season)
    season.vegetative_degree_days += after(season.emergence_day, season) * season.degree_days
    frail = where(sown & (season.vegetative_degree_days < cover.establishment), ONE, ZERO)
    season.covered_share *= ONE - frail * cover.dry_day_loss * (ONE - moisture)
    add_seedlings(season, season.covered_share * cover.seedling_mass, cover.seedling_nitrogen)


def intercept_light(season: OneSeason, cover: CoverGrowth) -> None:
    """Leaves follow nitrogen on the ground that is covered, and fade once the cover flowers."""
    density_kg_ha = season.crop_n_kg_ha / (season.covered_share + TINY)
    closure = ONE - exp(-cover.light_per_nitrogen * density_kg_ha)
    season.soil_shading = cover.shelter * season.covered_share * closure
    season.green_share = ramp(
        season.vegetative_degree_days, cover.flowering + cover.ageing, cover.flowering
    )
    season.interception = season.covered_share * closure * season.green_share
    season.root_health = season.covered_share + TINY  # no root reaches into the gaps


def grow(season: OneSeason, cover: CoverGrowth) -> None:
    """Grow by efficiency × light caught, less what cold, drought and hunger take.

    Its young roots then draw nitrogen less thoroughly than those of a wheat.
    """
    stress = (
        ramp(season.tmean_c, ZERO, cover.optimum_temperature)
        * season.water_satisfaction
        * ramp(season.nitrogen_index, ZERO, ONE)
    )
    season.biomass_g_m2 += cover.efficiency * season.radiation_mj_m2 * season.interception * stress
    season.root_health *= cover.root_efficiency
