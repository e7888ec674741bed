import numpy as np
import pytest

import weather
import xitek
from weather import Record, WeatherError
from weather.generator import generate_years
from weather.year import MONTH_DAYS, daily_curve, extraterrestrial_mj_m2, monthly_mean
from xitek.language import translated


def stacked(seasons):
    return np.array([seasons.tmin_c, seasons.tmax_c, seasons.rain_mm, seasons.radiation_mj_m2])


def test_a_season_depends_only_on_seed_stream_and_index(chartres):
    def draw(seed, stream, first, count):
        return stacked(weather.generate_seasons(chartres, seed, stream, first, count))

    batch = draw(1, 0, 0, 600)
    assert (batch.shape, batch.dtype) == ((4, 380, 600), np.float32)
    np.testing.assert_array_equal(draw(1, 0, 250, 300), batch[..., 250:550])
    np.testing.assert_array_equal(draw(1, 0, 599, 1), batch[..., 599:])
    tmax_c = np.concatenate([batch, draw(2, 0, 0, 600), draw(1, 1, 0, 600)], axis=-1)[1]
    assert np.unique(tmax_c, axis=1).shape[1] == 1800


def test_generated_days_are_possible_and_keep_the_monthly_means(chartres):
    tmin_c, tmax_c, rain_mm, radiation = generate_years(chartres, 4000, seed=3)
    assert (tmin_c <= tmax_c).all()
    assert ((rain_mm == 0) | (rain_mm > 0.1999)).all()
    clearness = radiation / extraterrestrial_mj_m2(chartres.latitude_deg)[:, None]
    assert 0 <= clearness.min() < clearness.max() < 0.9
    monthly = chartres.monthly
    np.testing.assert_allclose(monthly_mean(tmin_c.mean(1)), monthly.tmin_c, atol=0.12)
    np.testing.assert_allclose(monthly_mean(tmax_c.mean(1)), monthly.tmax_c, atol=0.12)
    np.testing.assert_allclose(monthly_mean(rain_mm.mean(1)) * MONTH_DAYS, monthly.rain_mm, 0.04)
    np.testing.assert_allclose(monthly_mean(radiation.mean(1)), monthly.radiation_mj_m2, 0.01)


def test_the_first_day_varies_as_much_as_the_same_date_a_year_later(chartres):
    sd = stacked(weather.generate_seasons(chartres, 0, 0, 0, 8192))[[0, 1, 3]].std(axis=-1)
    np.testing.assert_allclose(sd[:, 0], sd[:, 365], rtol=0.05)


def test_rainy_days_are_dull_cool_in_summer_and_mild_in_winter(chartres):
    tmin_c, tmax_c, rain_mm, radiation = generate_years(chartres, 500, seed=3)

    def wet_minus_dry(values, days):
        is_wet = rain_mm[days] > 0
        return values[days][is_wet].mean() - values[days][~is_wet].mean()

    january, july = slice(0, 31), slice(181, 212)
    assert wet_minus_dry(radiation, july) < -3
    assert wet_minus_dry(tmax_c, july) < -1
    assert wet_minus_dry(tmin_c, january) > 1


def test_the_daily_curve_keeps_monthly_means():
    monthly = np.random.default_rng(0).normal(size=12)
    np.testing.assert_allclose(monthly_mean(daily_curve(monthly)), monthly)


@pytest.mark.parametrize("name", weather.built_in_climates())
def test_a_climate_survives_its_file(tmp_path, name):
    climate = weather.load_climate(name)
    xitek.save_climate(climate, tmp_path / "copy.toml")
    copy = weather.load_climate(tmp_path / "copy.toml")
    assert copy == climate
    assert "Météo-France à" in translated(copy.description, "fr")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format_version = 2", "format_version = 3", "Upgrade XITEK"),
        ("co2_ppm", "co2", "co2: unknown key"),
        ("rain_mm = [49.9", "rain_mm = [-1", "monthly.rain_mm, value 1"),
        ("tmin_c = [1.8", "tmin_c = [20", "tmin_c must be below"),
        ("[monthly]", "[monthly", "not a climate file"),
    ],
)
def test_a_damaged_climate_names_its_fault(tmp_path, chartres, old, new, message):
    path = tmp_path / "site.toml"
    xitek.save_climate(chartres, path)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(WeatherError, match=message):
        weather.load_climate(path)


def test_tracc_counts_from_the_climate_s_own_period(chartres):
    scenario = weather.load_scenario("tracc-2100")
    older = chartres.model_copy(update={"first_year": 1976, "last_year": 2005})
    assert scenario.warming_c(chartres) == pytest.approx(4 - 1.3, abs=0.01)
    assert scenario.warming_c(older) == pytest.approx(4 - 0.7, abs=0.01)
    warming_c, rain_ratio, _ = scenario.monthly_changes(older)
    winter, summer = [11, 0, 1], [5, 6, 7]
    assert warming_c[summer].mean() - warming_c[winter].mean() == pytest.approx(1, abs=0.01)
    assert [rain_ratio[winter].mean(), rain_ratio[summer].mean()] == pytest.approx(
        [1.15, 0.8], abs=0.005
    )


def test_a_scenario_shifts_the_same_generated_and_real_seasons(tmp_path, chartres, days):
    path = tmp_path / "dry.toml"
    path.write_text(
        f"temperature_change_c = 2\nrain_change_pct = {[-50] + 11 * [0]}\nco2_ppm = 600"
    )
    scenario = weather.load_scenario(path)
    january = (weather.DAY_OF_YEAR <= 31)[:, None]
    for seasons in (
        lambda *scenario: weather.generate_seasons(chartres, 1, 0, 0, 9, *scenario),
        lambda *scenario: weather.replay_seasons(Record(days), chartres, *scenario).seasons,
    ):
        now, then = seasons(), seasons(scenario)
        np.testing.assert_allclose(then.tmin_c, now.tmin_c + 2, atol=1e-5)
        np.testing.assert_allclose(then.rain_mm, now.rain_mm * np.where(january, 0.5, 1))
        assert (now.co2_ppm, then.co2_ppm) == (382, 600)
        assert (now.warming_c, then.warming_c) == (0, 2)
    (tmp_path / "copy.toml").write_text(weather.scenario_toml(scenario), encoding="utf-8")
    assert weather.load_scenario(tmp_path / "copy.toml") == scenario
    assert scenario.name == "dry"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rain = -10", "rain: unknown key.*rain_change_pct"),
        ("rain_change_pct = [1, 2]", "twelve"),
        ("rain_change_pct = -120", "rain_change_pct"),
        ("temperature_change_c = 1,5", "line 1"),
        ("# nothing yet", "is empty"),
        ('name = "current"', "another `name`"),
    ],
)
def test_a_bad_scenario_names_its_key(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(WeatherError, match=message):
        weather.load_scenario(tmp_path / "s.toml")


@pytest.mark.parametrize(
    ("key", "slip", "meant"),
    [
        ("rain_change_pct", -0.2, -20),
        ("rain_change_pct", 80, [80] + 11 * [0]),
        ("radiation_change_pct", 1.05, 1),
        ("temperature_change_c", 12, 4),
        ("warming_level_c", 1, 2.7),
        ("wet_days_change_pct", -80, -30),
    ],
)
def test_a_likely_slip_in_a_scenario_is_questioned(key, slip, meant):
    (warning,) = weather.load_scenario({"name": "s", key: slip}).warnings
    assert key in warning
    assert "?" in translated(warning, "fr")
    assert weather.load_scenario({"name": "s", key: meant}).warnings == ()


def test_stored_files_open_whole_after_a_change_of_format(tmp_path, monkeypatch, chartres):
    scenario = weather.load_scenario({"name": "s", "rain_change_pct": -10, "co2_ppm": 500})
    for stored, load, as_toml in (
        (chartres, weather.load_climate, weather.climate_toml),
        (scenario, weather.load_scenario, weather.scenario_toml),
    ):
        # As if this format had called this key otherwise.
        old = as_toml(stored).replace("co2_ppm", "carbon")
        (tmp_path / "old.toml").write_text(old, "utf-8")
        rename = lambda table: {k.replace("carbon", "co2_ppm"): v for k, v in table.items()}  # noqa: E731
        monkeypatch.setattr(type(stored), "migrations", (*stored.migrations, rename))
        assert load(tmp_path / "old.toml") == stored
        assert "format_version = 3" in as_toml(stored)
        assert (tmp_path / "old.toml").read_text("utf-8") == old
