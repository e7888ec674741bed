"""What the day's weather amounts to: thermal time and evaporative demand."""

from typing import NamedTuple

from crop_model.engine.maths import HALF, ZERO, maximum, minimum
from crop_model.state import OneSeason, Real

MM_PER_MJ_M2 = Real(1 / 2.45)  # latent heat of vaporisation


class Atmosphere(NamedTuple):
    max_development_temperature: Real
    hargreaves_coefficient: Real
    hargreaves_offset: Real


def reference_et_mm(tmean_c: Real, radiation_mj_m2: Real, air: Atmosphere) -> Real:
    """Evapotranspiration of well-watered grass: Hargreaves's radiation formula (1975)."""
    warmth = maximum(tmean_c + air.hargreaves_offset, ZERO)
    return air.hargreaves_coefficient * warmth * radiation_mj_m2 * MM_PER_MJ_M2


def derive_weather(season: OneSeason, air: Atmosphere) -> None:
    """Degree days above 0 °C, as in STICS, and reference evapotranspiration."""
    tmean_c = HALF * (season.tmin_c + season.tmax_c)
    season.tmean_c = tmean_c
    season.degree_days = minimum(maximum(tmean_c, ZERO), air.max_development_temperature)
    season.reference_et_mm = season.air_dryness * reference_et_mm(
        tmean_c, season.radiation_mj_m2, air
    )
