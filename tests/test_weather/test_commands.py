import io

import pandas as pd
import pytest
from typer.testing import CliRunner

import weather
from xitek import check_climate, generate_weather
from xitek.cli.weather import app


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


def test_generate_fit_and_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "days.csv").write_text(run("generate", "dijon", "--years", 12))
    run("fit", "days.csv", "--latitude", 47.3, "--years", "2002-2011", "--out", "farm.toml")
    climate = weather.load_climate("farm.toml")
    assert (climate.name, climate.first_year, climate.last_year) == ("farm", 2002, 2011)
    with pytest.raises(ValueError, match="already exists"):
        run("fit", "days.csv", "--out", "farm.toml")
    assert weather.load_climate("farm.toml") == climate

    (tmp_path / "weather-check.png").write_text("mine")
    assert "SD of wheat yield" in run("check", "farm.toml", "days.csv")
    assert (tmp_path / "weather-check.png").read_text() == "mine"
    assert (tmp_path / "weather-check-2.png").read_bytes().startswith(b"\x89PNG")


def test_generate_prints_what_python_returns():
    printed = run("generate", "lille", "--years", 4, "--scenario", "tracc-2050")
    expected = generate_weather("lille", 4, scenario="tracc-2050")
    assert len(expected) == 4 * 365 + 1
    assert pd.read_csv(io.StringIO(printed)).iloc[:, 1:].equals(expected.reset_index(drop=True))


def test_the_check_tells_the_right_climate_from_a_wrong_one(days):
    right, wrong = (
        check_climate(name, weather.Record(days), years=(2001, 2030)).table.set_index(
            ["quantity", "statistic"]
        )["within_sampling_error"]
        for name in ("chartres", "toulouse")
    )
    assert right.mean() > 0.8
    assert not wrong["temperature (°C)", "mean"]
    assert not wrong["frost days", "mean"]


def test_list_shows_origins():
    lines = run("list").splitlines()
    assert len(lines) == 16
    assert any("chartres" in line and "Météo-France" in line for line in lines)


def test_read_prints_csv_and_keeps_notes_apart(tmp_path, run_xitek):
    (tmp_path / "a.csv").write_text("Jour;TN;Pluie\n13/01/2020;1,5;\n")
    result = run_xitek("weather", "read", tmp_path / "a.csv")
    assert result.stdout == "date,tmin,tmax,rain,radiation\n2020-01-13,1.5,,,\n"
    assert "Missing values" in result.stderr
    refused = run_xitek("weather", "read", tmp_path / "absent.csv")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "absent.csv does not exist" in refused.stderr


def test_an_unknown_column_is_read_once_it_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("date,tmin,strahl\n2020-06-13,11,2400\n")
    printed = run("read", tmp_path / "a.csv", "--column", "strahl=radiation (J/cm2)")
    assert printed.splitlines()[1] == "2020-06-13,11.0,,,24.0"
