"""Faults that users meet with other crop models' weather readers."""

import numpy as np
import pandas as pd
import pytest

import weather
from weather import WeatherError
from weather.seasons import DAY_INDEX


@pytest.mark.parametrize(
    ("column", "scale", "zero", "likely", "stated"),
    [
        ("radiation", 10, 0, "1/10 MJ/m2", "0.1 MJ/m²"),
        ("radiation", 1 / 0.0864, 0, "W/m2", "W m-2"),
        ("radiation", 100, 0, "J/cm2", "J/cm²"),
        ("radiation", 1000, 0, "kJ/m2", "kJ/m2/day"),
        ("radiation", 1 / 3.6, 0, "kWh/m2", "kWh/m²/j"),
        ("tmin", 10, 0, "1/10 °C", "dixièmes de °C"),
        ("tmin", 1.8, 32, "°F", "°F"),
        ("tmax", 1.8, 32, "°F", "degF"),
        ("tmax", 1, 273.15, "K", "K"),
        ("rain", 10, 0, "1/10 mm", "1/10 mm"),
        ("rain", 1 / 25.4, 0, "inch", "in"),
    ],
)
def test_another_unit_is_converted_if_stated_else_refused(
    read, days, column, scale, zero, likely, stated
):
    days = days.loc["2001":"2002"]
    other = days.assign(**{column: days[column] * scale + zero})
    with pytest.raises(WeatherError, match=f"column '{column}'.*likely unit is [^:]*{likely}"):
        read(other)
    converted = read(other.rename(columns={column: f"{column} ({stated})"}))
    np.testing.assert_allclose(converted.days, days, atol=1e-3)


def test_a_storm_is_kept_and_dated(read, days):
    days.loc["2001-11-12", "rain"] = 411
    record = read(days.loc["2001"])
    assert record.days["rain"].max() == 411
    assert "2001-11-12 (411 mm)" in record.notes[0]


def test_swapped_temperatures_are_refused(read, days):
    with pytest.raises(WeatherError, match="swapped"):
        read(days.loc["2001"].rename(columns={"tmin": "tmax", "tmax": "tmin"}))


def test_monthly_rows_are_refused(read, days):
    with pytest.raises(WeatherError, match="needs daily weather"):
        read(days.resample("MS").mean())


def test_a_constant_column_is_flagged_and_not_fitted(read, days):
    record = read(days.assign(rain=1.0), latitude_deg=48)
    assert "rain is constant" in record.notes[0]
    with pytest.raises(WeatherError, match="rain is constant"):
        weather.fit_climate(record, "x")


def test_repeated_years_are_flagged_and_not_counted(read, days):
    days.iloc[1461:4383] = np.tile(days.iloc[:1461], (2, 1))
    record = read(days.loc[:"2012"], latitude_deg=48)
    assert "repeat earlier ones (2005–2012)" in record.notes[0]
    with pytest.raises(WeatherError, match=r"too short.*has 4"):
        weather.fit_climate(record, "x")


@pytest.mark.parametrize(("absent", "said"), [("12-31", "day 366"), ("02-29", "365-day calendar")])
def test_a_short_leap_year_is_reported(read, days, absent, said):
    assert said in read(days.loc["2003":"2005"].drop(pd.Timestamp(f"2004-{absent}"))).notes[0]


def test_stray_days_do_not_move_the_fit(read, days):
    whole = days.loc[:"2010"]
    record = read(pd.concat([whole, days.loc["2030-07":"2030-12"]]), latitude_deg=48)
    assert "Stray days (2030)" in record.notes[0]
    with_strays = weather.fit_climate(record, "x")
    without = weather.fit_climate(weather.Record(whole, 48), "x")
    assert (with_strays.last_year, with_strays.monthly) == (2010, without.monthly)


def test_a_season_runs_across_yearly_files_and_is_its_year(tmp_path, days):
    paths = [tmp_path / f"{year}.csv" for year in (2005, 2003, 2004)]
    for path in paths:
        days.loc[path.stem].to_csv(path)
    replay = weather.replay_seasons(weather.read_weather(paths, latitude_deg=48))
    assert replay.harvest_years == (2004, 2005)
    # Leap year or not, a day of the season is the same date.
    first_of_march = DAY_INDEX.tolist().index(59)
    expected = days.loc[["2004-03-01", "2005-03-01"], "tmax"]
    np.testing.assert_allclose(replay.seasons.tmax_c[first_of_march], expected)
    np.testing.assert_allclose(replay.seasons.tmin_c[:, 1], days.tmin["2004-09-01":"2005-09-15"])


@pytest.mark.parametrize("end", ["2003-10-14", "2003-10-15", "2003-10-16"])
def test_a_part_season_is_left_out_and_that_is_said(days, end):
    replay = weather.replay_seasons(weather.Record(days.loc["2001-09-01":end], 48))
    assert replay.harvest_years == (2002, 2003)
    assert "only part of the season: harvest 2004" in replay.notes[0]


def test_years_outside_the_record_are_refused_with_both_ranges(days):
    with pytest.raises(WeatherError, match=r"1991–2020.*2001–2030"):
        weather.fit_climate(weather.Record(days, 48), "x", years=(1991, 2020))


def test_a_dark_week_without_a_range_stays_finite(read, days):
    days.loc["2003-05-01":"2003-05-07", ["tmin", "tmax", "radiation"]] = [9, 9, 0]
    record = read(days.loc[:"2010"], latitude_deg=48)
    climate = weather.fit_climate(record, "x")
    assert np.isfinite(weather.generate_record(climate, 20, seed=0).days).all(axis=None)
    assert np.isfinite(weather.replay_seasons(record, climate).seasons.radiation_mj_m2).all()
