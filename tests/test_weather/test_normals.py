import numpy as np
import pytest

import weather
import xitek
from weather.generator import generate_years
from weather.reading.normals import read_normals
from weather.year import monthly_mean


def assert_gives_back(climate, sheet):
    rows = read_normals(sheet).rows
    tmin_c, tmax_c, rain_mm, _ = generate_years(climate, 1000, seed=4)
    np.testing.assert_allclose(monthly_mean(tmin_c.mean(1)), rows["tmin"], atol=0.4)
    np.testing.assert_allclose(monthly_mean(tmax_c.mean(1)), rows["tmax"], atol=0.4)
    for generated, row, tolerance in (
        (rain_mm, "rain", 0.04),
        (tmin_c <= 0, "tn <= 0c", 0.2),
        (tmax_c >= 25, "tx >= 25c", 0.2),
    ):
        assert generated.sum(0).mean() == pytest.approx(rows[row].sum(), rel=tolerance), sheet


def test_built_in_climates_give_back_their_sheets(reference_data):
    climates = {name: weather.load_climate(name) for name in weather.built_in_climates()}
    sheets = sorted((reference_data / "weather" / "normals").glob("*.data"))
    assert len(sheets) == 14
    for sheet in sheets:
        (climate,) = (c for c in climates.values() if c.origin.endswith(sheet.stem[-8:]))
        assert_gives_back(climate, sheet)


def test_a_mild_coast_with_dry_summers(days, normals_sheet):
    days[["tmin", "tmax"]] = 12.5 + 0.7 * (days[["tmin", "tmax"]] - 11.4)
    days.loc[days.index.month == 7, "rain"] *= 0.01
    sheet = normals_sheet(days)
    climate = weather.fit_normals(sheet, "coast")
    assert (climate.latitude_deg, climate.first_year, climate.last_year) == (48.5, 1991, 2020)
    july_mm = days["rain"][days.index.month == 7].sum() / 30
    assert climate.monthly.rain_mm[6] == pytest.approx(july_mm, abs=0.05)
    assert_gives_back(climate, sheet)


def test_a_study_takes_a_sheet_as_its_weather(days, normals_sheet):
    sheet = normals_sheet(days)
    study = xitek.revise(weather={"files": [str(sheet)]})
    assert study.problem().climate == weather.fit_normals(sheet, sheet.stem)
    with pytest.raises(xitek.InputError, match="whole climate"):
        xitek.revise(study, weather={"climate": "dijon"}).problem()


def test_missing_radiation_is_estimated_and_said(days, normals_sheet, chartres):
    climate = weather.fit_normals(normals_sheet(days, without="Rayonnement"), "x")
    assert "estimated from the temperature range" in climate.notes[1]
    assert sum(climate.monthly.radiation_mj_m2) == pytest.approx(
        sum(chartres.monthly.radiation_mj_m2), rel=0.08
    )


def test_a_rain_gauge_s_sheet_is_refused(days, normals_sheet):
    with pytest.raises(weather.WeatherError, match="mean tmin of every month"):
        weather.fit_normals(normals_sheet(days, without="Température"), "x")
