"""Sound weather is spoilt as a sensor or a logger would spoil it."""

import numpy as np
import pandas as pd
import pytest

import weather
from weather import Record, WeatherError, quality_control
from xitek.language import translated

BOTH = ["tmin", "tmax"]
SPRING, YEAR = slice("2003-03-01", "2003-06-30"), slice("2002-09-16", "2003-08-31")
WEEKS, DAYS = slice("2003-05-01", "2003-05-25"), slice("2003-05-01", "2003-05-04")


def noise(values):
    return np.random.default_rng(0).random(values.shape)


@pytest.fixture
def days(days):
    return days.loc["2001-09-01":"2005-09-15"].copy()


@pytest.mark.parametrize(
    ("columns", "period", "spoil", "said", "is_season_kept"),
    [
        (["radiation"], SPRING, lambda v: 0.0, "dead sensor, on 122 days (2003-03-01", True),
        (["radiation"], WEEKS, lambda v: 0.3 * noise(v), "dead sensor, on 25 days", True),
        (["radiation"], WEEKS, lambda v: 12.3, "stuck sensor", True),
        (["radiation"], WEEKS, lambda v: 100 * v, "more than the sun gives", True),
        (["radiation"], YEAR, lambda v: 0.48 * v, "too low", True),
        (["radiation"], YEAR, lambda v: v / 3.6, "to kWh/m²", False),
        (["radiation"], YEAR, lambda v: 100 * v, "to J/cm²", False),
        (["rain"], SPRING, lambda v: 0.0, "blocked gauge", False),
        (["rain"], slice("2002-11", "2003-07"), lambda v: v / 25.4, "blocked gauge", False),
        (["rain"], YEAR, lambda v: 10 * v, "to 1/10 mm", False),
        (["rain"], SPRING, lambda v: v.cumsum(), "running total", False),
        (["rain"], WEEKS, lambda v: 2.4, "stuck sensor", False),
        (["rain"], DAYS, lambda v: 888.8, "impossible", True),
        (BOTH, YEAR, lambda v: 1.8 * v + 32, "to °F", False),
        (BOTH, YEAR, lambda v: v + 273.15, "to K", False),
        (BOTH, DAYS, lambda v: -40 + noise(v), "impossible", True),
        (BOTH, DAYS, lambda v: 0.0, "at 0 or a code", True),
        (BOTH, DAYS, lambda v: -9.9, "at 0 or a code", True),
        (BOTH, slice("2003-05-01", "2003-05-08"), lambda v: [7.1, 15.3], "stuck sensor", False),
        (BOTH, slice("2003-01-01", "2003-02-15"), lambda v: -8 + noise(v), "dead probe", False),
        (["tmax"], WEEKS, lambda v: 21.0, "stuck sensor", False),
    ],
)
def test_a_fault_is_named_and_never_simulated(days, columns, period, spoil, said, is_season_kept):
    sound = weather.replay_seasons(Record(days.copy(), 48.5))
    days.loc[period, columns] = spoil(days.loc[period, columns])
    checked = quality_control(Record(days, 48.5))
    assert said in " ".join(checked.faults)
    assert checked.days.loc[period, columns].isna().mean(axis=None) > 0.9

    replay = weather.replay_seasons(Record(days, 48.5))
    assert set(checked.faults) <= set(replay.notes)
    assert replay.harvest_years == (2002, *[2003] * is_season_kept, 2004, 2005)
    if is_season_kept:
        for name in ("tmax_c", "rain_mm", "radiation_mj_m2"):
            mended, true = (getattr(r.seasons, name)[:, 1].mean() for r in (replay, sound))
            assert mended == pytest.approx(true, rel=0.06)
    else:
        assert "faulty weather: harvest 2003." in replay.notes[-1]


@pytest.mark.parametrize("name", ["strasbourg", "toulouse", "caen"])
def test_a_century_of_sound_weather_loses_no_temperature_or_rain(name):
    record = weather.generate_record(weather.load_climate(name), 100, seed=2)
    assert quality_control(record).days[[*BOTH, "rain"]].notna().all(axis=None)


def test_a_cold_wave_and_a_drought_are_real(days):
    days.loc["2003-01-09":"2003-01-13", "tmin"] = [-9, -19, -24, -17, -6]
    days.loc["2003-06-01":"2003-07-20", "rain"] = 0
    assert quality_control(Record(days, 48.5)).faults == ()


def test_a_rain_shelter_may_explain_a_dry_spring_in_a_trial(days):
    days.loc[SPRING, "rain"] = 0
    checked = quality_control(Record(days, 48.5), may_be_sheltered=True)
    assert "rain shelter?" in checked.faults[0]
    pd.testing.assert_frame_equal(checked.days, days)


def test_a_fit_leaves_out_the_days_of_a_blocked_gauge(chartres):
    days = weather.generate_record(chartres, years=12, seed=7).days
    sound_mm = days["rain"].drop(days.loc["2003":"2005"].index).mean() * 365
    days.loc["2003":"2005", "rain"] = 0
    climate = weather.fit_climate(Record(days, 48.5), "x")
    assert sum(climate.monthly.rain_mm) == pytest.approx(sound_mm, rel=0.03)
    assert "blocked gauge" in climate.notes[0]


@pytest.mark.parametrize(
    ("latitude_deg", "spoil", "message"),
    [
        (-48.4, lambda days: days, "latitude is -48.4°"),
        (1.5, lambda days: days, "may be the longitude"),
        (48, lambda days: days.shift(182, freq="D"), "tropical or southern"),
        (48, lambda days: days.assign(**(days[BOTH] / 3 + 22)), "tropical or southern"),
        (64, lambda days: days, "more than the sun gives at latitude 64°"),
    ],
)
def test_a_site_outside_the_model_is_refused(days, latitude_deg, spoil, message):
    with pytest.raises(WeatherError, match=message):
        weather.replay_seasons(Record(spoil(days), latitude_deg))


@pytest.mark.parametrize("code", [99.9, 99.99, 999.9, 9999, -99, -999.9])
def test_a_code_for_a_missing_value_is_missing(read, days, code):
    days.loc[DAYS, ["rain", "tmax"]] = code
    assert read(days).days.isna().sum().tolist() == [0, 4, 4, 0]


def test_reading_tells_of_a_fault_and_changes_no_value(read, days):
    days.loc[WEEKS, "radiation"] = 0
    record = read(days)
    assert "radiation" in record.notes[0]
    assert "2003-05-01 to 2003-05-25" in record.notes[0]
    assert "rayonnement" in translated(record.notes[0], "fr")
    np.testing.assert_allclose(record.days, days)
