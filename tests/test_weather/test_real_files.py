"""Real files, which belong to others: these tests skip where the reference data is absent."""

import numpy as np
import pandas as pd
import pytest

import weather


@pytest.fixture(scope="module")
def formats(reference_data):
    return reference_data / "weather" / "formats"


def test_every_format_gives_the_expected_totals(formats):
    expected = pd.read_csv(formats / "expected.csv", dtype={"station": str})
    for row in expected.dropna(subset="day_count").itertuples():
        station = row.station.split()[0] if isinstance(row.station, str) else None
        days = weather.read_weather([formats / row.file], station).days
        span = f"{days.index[0]:%Y-%m-%d}", f"{days.index[-1]:%Y-%m-%d}", len(days)
        assert span == (row.first_date, row.last_date, row.day_count), row.file
        missing = [row.missing_tmin, row.missing_tmax, row.missing_rain, row.missing_radiation]
        assert days.isna().sum().tolist()[:4] == missing, row.file
        means = days[["tmin", "tmax", "radiation"]].mean()
        wanted = [row.mean_tmin, row.mean_tmax, row.mean_radiation]
        np.testing.assert_allclose(means, wanted, atol=6e-4, err_msg=row.file)
        np.testing.assert_allclose(days.rain.sum(min_count=1), row.total_rain, atol=0.01)


def test_the_hourly_export_gives_daily_extremes(formats):
    path = formats / "openmeteo" / "open-meteo-48.82N2.29E43m.csv"
    hours = pd.read_csv(path, skiprows=3, index_col=0, parse_dates=True).squeeze()
    expected = hours.resample("D").agg(["min", "max"])
    np.testing.assert_allclose(weather.read_weather(path).days[["tmin", "tmax"]], expected)


def test_no_real_series_loses_a_day_of_temperature_or_rain(reference_data):
    """The droughts of 1976 and 2003 are among them."""
    series = reference_data / "weather" / "series"
    paths = [*series.glob("*_*.csv"), *(reference_data / "regions" / "weather").glob("*.csv")]
    assert len(paths) > 10
    for path in paths:
        record = weather.read_weather(path, latitude_deg=48)
        lost = record.days.count() - weather.quality_control(record).days.count()
        assert lost.drop("radiation").sum() == 0, path
        assert lost["radiation"] <= 2, path


@pytest.mark.parametrize(
    ("file", "latitude_deg"),
    [
        ("apsim/Ames.met", 42.03),
        ("cabo/NL1.990", 51.97),
        ("drias/T_Nantes8.txt", 47.17),
        ("dssat/AUZE0501.WTH", 43.53),
        ("nasapower/POWER_Point_Daily_19840101_20201231_035d0309N_024d8335E_LST.csv", 35.03),
        ("openmeteo/open-meteo-52.55N13.41E38m.csv", 52.55),
        ("pcse/01_weather.csv", 51.45),
        ("pcse/nl1.xlsx", 51.97),
        ("sim2/meteo.csv", 45.9),
    ],
)
def test_latitude_comes_from_the_file(formats, file, latitude_deg):
    found = weather.read_weather(formats / file).latitude_deg
    assert found == pytest.approx(latitude_deg, abs=0.05)


@pytest.mark.parametrize("file", ["09g_table.ods", "09h_table.xls"])
def test_other_workbooks_are_read(reference_data, file):
    days = weather.read_weather(reference_data / "faults" / "weather" / file).days
    assert days.iloc[:, :3].to_numpy().tolist() == [[11, 22, 0], [12, 19, 6.5]]
