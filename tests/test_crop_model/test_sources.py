"""One value from each source of the bibliography in docs/crop-model.md, under its number there."""

import numpy as np
import pytest

import crop_model
from crop_model.processes.crop_nitrogen import critical_n_pct
from crop_model.processes.disease import rust_warmth
from crop_model.processes.grain import heat_sterility
from crop_model.processes.residues import decay_rate, humified_share, microbial_c_n
from crop_model.processes.stand import crown_temperature_c

F = np.float32
SHIPPED = crop_model.load_parameters()
MODEL = SHIPPED.processes


@pytest.mark.parametrize(
    ("c_n", "decay", "microbes", "humified"),
    [
        pytest.param(80, 0.1075, 14.45, 0.3525, id="straw"),
        pytest.param(10, 0.174, 7.8, 0.6386, id="young leaves"),
    ],
)
def test_1_residues_decay_as_in_stics(c_n, decay, microbes, humified):
    """0.098 + 0.76/R, max(15.4 − 76/R, 7.8) and 1 − 0.73 R/(10.2 + R), worked by hand."""
    found = [f(F(1 / c_n), MODEL.residues) for f in (decay_rate, microbial_c_n, humified_share)]
    assert found == pytest.approx([decay, microbes, humified], rel=1e-3)


def test_2_the_dilution_curve_is_that_of_the_wheat_of_stics():
    """`adil` is 5.35 and `bdil` 0.44, which Justes gives as 0.442."""
    assert critical_n_pct(F(100 * 5), MODEL.crop_nitrogen) == pytest.approx(2.635, rel=0.005)


def test_3_the_crown_is_as_warm_as_in_apsim():
    """With no snow, 2 − 10 × (0.4 + 0.0018 × 15²)."""
    assert crown_temperature_c(F(-10), F(0)) == pytest.approx(-6.05)


def test_4_a_drying_surface_evaporates_as_in_fao_56(bare_field):
    """Equation 74: Kr = (TEW − De) / (TEW − REW), held between 0 and 1."""

    def no_rain(days):
        days["rain_mm"][:] = 0

    field = bare_field(count=4, edit=no_rain)
    total_mm, readily_mm = SHIPPED["water.total_evaporable"], SHIPPED["water.readily_evaporable"]
    depleted_mm = field.advance(4).read("evaporated_mm")
    expected = (total_mm - depleted_mm) / (total_mm - readily_mm)
    assert ((expected > 0) & (expected < 1)).all()
    assert field.advance(5).read("surface_wetness") == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("tmin_c", "tmax_c", "share"), [(18, 34, 0), (22, 40, 0.5), (40, 44, 1)])
def test_5_heat_sterilises_florets_as_in_monica(tmin_c, tmax_c, share):
    """From 31 to 40 °C of a daytime temperature, a quarter of the range below the maximum."""
    assert heat_sterility(F(tmin_c), F(tmax_c), MODEL.grain_set) == pytest.approx(share)


@pytest.mark.parametrize(("tmean_c", "fitness"), [(2, 0), (11.085, 0.9224), (14.217, 1), (21, 0)])
def test_6_yellow_rust_infects_in_cool_weather(tmean_c, fitness):
    """2.24 x^0.87 (1 − x)^0.41, which peaks at x = 0.87 / 1.28."""
    assert rust_warmth(F(tmean_c), MODEL.rust) == pytest.approx(fitness, abs=0.005)


def test_7_septoria_shows_after_the_latent_period_of_hobbelen(bare_field, manage):
    """γ = 1/266: on an unsprayed day, that share of the latent area shows for each degree."""
    morning = manage(bare_field(count=4, disease_control=0)).advance(275)
    evening = morning.advance(276)
    shown = evening.read("lesion_share") - morning.read("lesion_share")
    warmth_c = (morning.forcing.read("tmin_c", 275) + morning.forcing.read("tmax_c", 275)) / 2
    latent = evening.read("latent_share") + shown
    assert shown / latent == pytest.approx(warmth_c / 266, rel=1e-3)
