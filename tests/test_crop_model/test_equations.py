import math

import numpy as np
import pytest

import crop_model
from crop_model.engine import maths
from crop_model.forcing import daylength_h
from crop_model.processes.atmosphere import reference_et_mm
from crop_model.processes.canopy import (
    Canopy,
    intercepted_share,
    nitrogen_factor,
    temperature_factor,
)
from crop_model.processes.crop_nitrogen import critical_n_pct
from crop_model.processes.fertiliser import immobilisation_odds
from crop_model.processes.phenology import vernalising_value
from crop_model.processes.soil_nitrogen import microbial_warmth
from crop_model.processes.stand import crown_temperature_c, frost_kill

F = np.float32
MODEL = crop_model.load_parameters().processes


def test_exp_is_within_a_hundred_thousandth():
    x = np.linspace(-80, 80, 20001, dtype=F)
    assert [maths.exp(value) for value in x] == pytest.approx(
        np.exp(x.astype(float)), rel=1e-5, abs=0
    )


def test_log_is_within_a_hundred_thousandth():
    x = np.geomspace(1e-9, 1e9, 10001, dtype=F)
    assert [maths.log(value) for value in x] == pytest.approx(np.log(x.astype(float)), abs=1e-5)


@pytest.mark.parametrize(
    ("first", "second", "expected"), [(0, 0, 0), (0, 5, 0), (3, 3, 3 * 2**-0.25), (1, 1000, 1)]
)
def test_colimitation_never_exceeds_either_limit(first, second, expected):
    assert maths.colimited(F(first), F(second)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("lai", "expected"),
    [
        pytest.param(0, 0, id="bare soil catches nothing"),
        pytest.param(2 * math.log(2), 0.45, id="half the gaps closed"),
        pytest.param(50, 0.9, id="a closed canopy reaches the ceiling"),
    ],
)
def test_interception(lai, expected):
    canopy = Canopy(*MODEL.canopy)._replace(extinction=F(0.5), max_interception=F(0.9))
    assert intercepted_share(F(lai), canopy) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("biomass_t_ha", "percent"), [(0.5, 4.41), (1.55, 4.41), (10, 5.35 * 10**-0.442)]
)
def test_critical_nitrogen_follows_the_dilution_curve(biomass_t_ha, percent):
    critical = critical_n_pct(F(100 * biomass_t_ha), MODEL.crop_nitrogen)
    assert critical == pytest.approx(percent, rel=1e-3)


@pytest.mark.parametrize(("tmean_c", "value"), [(6.5, 1), (11.5, 0.75), (16.5, 0), (-10, 0)])
def test_vernalisation_peaks_in_the_cold(tmean_c, value):
    assert vernalising_value(F(tmean_c), MODEL.phenology) == pytest.approx(value)


def test_microbes_work_at_their_reference_rate_at_15_degrees():
    assert microbial_warmth(F(15), MODEL.soil_nitrogen) == pytest.approx(1, abs=0.01)


def test_a_summer_day_evaporates_four_to_five_millimetres():
    assert 4 < reference_et_mm(F(19), F(22), MODEL.atmosphere) < 5


def test_daylength_includes_twilight():
    # At the equator the sun takes 24 minutes to climb 6°, morning and evening.
    assert daylength_h(80, 0) == pytest.approx(12.8, abs=0.02)
    assert daylength_h(172, 66) == 24


@pytest.mark.parametrize(("snow_cm", "crown_c"), [(0, -14.1), (15, -6), (60, -6)])
def test_soil_and_snow_shelter_the_crown_from_a_night_of_minus_20(snow_cm, crown_c):
    assert crown_temperature_c(F(-20), F(snow_cm)) == pytest.approx(crown_c, abs=0.01)


def test_hardened_plants_survive_a_frost_that_kills_seedlings():
    assert frost_kill(F(-12), F(0), MODEL.stand) > 0.1
    assert frost_kill(F(-12), F(60), MODEL.stand) == 0
    assert frost_kill(F(-35), F(60), MODEL.stand) == 1


def test_growth_stops_in_frost_and_gains_nothing_from_luxury_nitrogen():
    assert temperature_factor(F(-2), MODEL.growth) == 0
    assert temperature_factor(F(16), MODEL.growth) == 1
    assert nitrogen_factor(F(1.3), MODEL.growth) == 1 > nitrogen_factor(F(0.5), MODEL.growth)


def test_a_growing_crop_leaves_less_fertiliser_to_microbes():
    idle, busy = (immobilisation_odds(F(growth), MODEL.fertiliser) for growth in (0, 20))
    assert busy < idle / 3
