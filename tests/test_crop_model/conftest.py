from functools import cache

import numba
import numpy as np
import pytest

import crop_model
import weather

MOST_UNCOMPILED_SEASONS = 8


@cache
def _seasons(climate, count):
    return weather.generate_seasons(weather.load_climate(climate), 1, 0, 0, count)


@pytest.fixture(scope="session")
def bare_field():
    """Makes unsown seasons. `edit` changes the weather, and `pick` keeps some seasons."""

    def make(
        count=96,
        climate="chartres",
        soil="limon-profond",
        previous_crop="colza",
        varieties=("Rubisko",),
        disease_control=0.8,
        weed_pressure=1.0,
        co2_ppm=420,
        warming_c=0,
        edit=None,
        pick=slice(None),
        parameters=None,
        field=None,
        **options,
    ):
        if numba.config.DISABLE_JIT and len(np.arange(count)[pick]) > MOST_UNCOMPILED_SEASONS:
            pytest.skip("too many seasons to run without the compiler")
        seasons = _seasons(climate, count)
        names = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
        days = {name: getattr(seasons, name)[:, pick].copy() for name in names}
        if edit:
            edit(days)
        forcing = crop_model.prepare_forcing(
            *days.values(), weather.DAY_OF_YEAR, seasons.latitude_deg, co2_ppm, warming_c
        )
        own = crop_model.Field(
            crop_model.SOILS[soil],
            crop_model.PREVIOUS_CROPS[previous_crop],
            tuple(crop_model.VARIETIES[name] for name in varieties),
            disease_control,
            weed_pressure,
            **(field or {}),
        )
        draws = {
            name: np.random.default_rng(list(name.encode())).normal(size=count)[pick]
            for name in crop_model.DRAWS
        }
        parameters = parameters or crop_model.load_parameters()
        return crop_model.start(forcing, own, parameters, draws, **options)

    return make


@pytest.fixture(scope="session")
def manage():
    """Plans a season: by default 15 October, 250 seeds and 180 kg N in three passes."""

    def plan(crop, total=180, sowing=44, seeds=250, doses=None, moisture=15, variety=0):
        side = min(40, total / 4)
        doses = {172: side, 207: total - 2 * side, 246: side} if doses is None else doses
        crop = crop.plan_sowing(sowing, variety, seeds).plan_harvest(0, moisture)
        for day, dose in doses.items():
            crop = crop.plan(crop_model.Input.NITROGEN, day, dose)
        return crop

    return plan
