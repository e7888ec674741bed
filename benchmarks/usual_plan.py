"""The plan that the model's benchmarks replay: 15 October, 250 seeds, and three dressings."""

import numpy as np

import crop_model
from crop_model import Input, Parameters
from weather import SEASON_DAYS

SOWING_DAY = 44
SEEDS_M2 = 250
DRESSING_DAYS = (172, 205, 246)  # 20 February, 25 March and 5 May
SIDE_DRESSING_KG_HA = 40
HARVEST_MOISTURE_PCT = 15
DISEASE_CONTROL = 0.8


def antithetic_draws(count: int, repeats: int = 1) -> dict[str, np.ndarray]:
    """Hidden draws in opposite pairs, so that a few of them average out; repeated end to end."""
    halves = {
        name: np.random.default_rng(list(name.encode())).normal(size=count // 2)
        for name in crop_model.DRAWS
    }
    return {name: np.tile([*half, *-half], repeats) for name, half in halves.items()}


def grow(
    forcing: crop_model.Forcing,
    parameters: Parameters,
    draws: dict[str, np.ndarray],
    variety: str = "Rubisko",
    soil: str = "limon-profond",
    nitrogen_kg_ha: float = 180,
    irrigation_mm: dict[int, float] | None = None,
) -> crop_model.Crop:
    """The crop at harvest, after rapeseed."""
    field = crop_model.Field(
        crop_model.SOILS[soil],
        crop_model.PREVIOUS_CROPS["colza"],
        (crop_model.VARIETIES[variety],),
        DISEASE_CONTROL,
    )
    crop = crop_model.start(forcing, field, parameters, draws).plan_sowing(SOWING_DAY, 0, SEEDS_M2)
    side = min(SIDE_DRESSING_KG_HA, nitrogen_kg_ha / 4)
    for day, dose in zip(DRESSING_DAYS, (side, nitrogen_kg_ha - 2 * side, side), strict=True):
        crop = crop.plan(Input.NITROGEN, day, dose)
    for day, mm in (irrigation_mm or {}).items():
        crop = crop.plan(Input.WATER, day, mm)
    return crop.plan_harvest(0, HARVEST_MOISTURE_PCT).advance(SEASON_DAYS)
