"""A climate model's files: reading them, their CO₂, and the scenario that a pair of them gives."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import weather
import xitek
from weather import Record, WeatherError
from weather.projection import Projection
from xitek.cli.weather import app

MODEL = "CLMcom-CCLM4-8-17 - MOHC-HadGEM2-ES"  # at +4 °C in 2062
PAST, FUTURE = (1976, 2005), (2052, 2071)


def dated(days, first_year):
    dates = pd.date_range(f"{first_year}-01-01", periods=len(days), name="date", unit="s")
    return days.set_axis(dates).loc[: str(dates[-10].year)]


@pytest.fixture(scope="module")
def pair():
    """A made-up model, whose future has another climate's rain and unrelated years."""
    past = xitek.generate_weather("rennes", 30, seed=1)
    future = xitek.generate_weather("toulouse", 20, seed=2)
    future["tmax"] += 2 * future.index.month.isin([6, 7, 8])
    return dated(past, PAST[0]), dated(future, FUTURE[0])


def drias(path, days, model=MODEL, pathway="rcp8.5", cells=("45.1733 -1.0716",)):
    head = f"# Origine : DRIAS\n# Modele : {model} (RCM - GCM)\n# Scenario : {pathway}\n"
    names = {"tasminAdjust": "K", "tasmaxAdjust": "K", "prtotAdjust": "kg/m2/s"}
    for rank, (name, unit) in enumerate(names.items(), 1):
        head += f"# Mnemonique {rank} : {name}\n# Unite {rank} : {unit}\n"
    head += f'# Format de la ligne :\n#   "Date Latitude Longitude  {" ".join(names)}"\n'
    rows = (
        f"{date} {cell} {tmin + zero_k:.2f} {tmax + zero_k:.2f} {mm / 86400:.9f}\n"
        for zero_k, cell in zip((273.15, 274.15), cells, strict=False)
        for date, tmin, tmax, mm in zip(
            days.index.strftime("%Y%m%d"), days.tmin, days.tmax, days.rain, strict=True
        )
    )
    path.write_text(head + "".join(rows), "utf-8")
    return path


def changes(before, after):
    """By quarter: tmin and tmax [°C], rain and days of 1 mm [%]."""
    old, new = (
        days[["tmin", "tmax", "rain"]]
        .assign(wet=days.rain >= 1)
        .groupby(days.index.month % 12 // 3)
        .mean()
        for days in (before, after)
    )
    return np.hstack([(new - old).iloc[:, :2], 100 * (new / old - 1).iloc[:, 2:]])


def assert_gives_back(scenario, before, after, climate="chartres"):
    generated = (xitek.generate_weather(climate, 200, scenario=each) for each in (None, scenario))
    errors = np.abs(changes(*generated) - changes(before, after)).max(axis=0)
    assert (errors < [0.1, 0.1, 6, 5]).all(), errors


def test_the_command_writes_a_smooth_scenario_that_gives_back_each_quarter(tmp_path, pair):
    files = [drias(tmp_path / f"{n}.txt", days) for n, days in enumerate(pair)]
    out = tmp_path / "member.toml"
    result = CliRunner().invoke(app, ["scenario", *map(str, files), "--level", "4", "--out", out])
    assert "2052–2071 against 1976–2005" in result.output
    assert "Radiation is left unchanged" in result.output
    scenario = weather.load_scenario(out)
    assert (scenario.name, scenario.co2_ppm) == ("member", 650)
    assert_gives_back(scenario, *pair)
    raw = np.divide(*(days.rain.groupby(days.index.month).mean() for days in pair[::-1]))
    smooth = scenario.ratios("rain_change_pct")
    assert np.abs(np.diff(smooth, 2)).sum() < np.abs(np.diff(raw, 2)).sum() / 2


def test_one_series_or_swapped_files_or_shared_dates_give_the_same_changes(pair):
    past, future = (Record(days) for days in pair)
    expected = xitek.fit_scenario(past, future, years=FUTURE)
    assert np.ptp(expected.radiation_change_pct) > 0
    relabelled = Record(future.days.set_axis(future.dates - pd.DateOffset(years=76)))
    for records, years in (
        ([Record(pd.concat(pair))], FUTURE),
        ([future, past], FUTURE),
        ([past, relabelled], (1976, 1995)),
    ):
        made = xitek.fit_scenario(*records, years=years)
        assert made.model_dump(exclude={"notes"}) == expected.model_dump(exclude={"notes"})


def test_an_unknown_model_has_the_co2_of_its_warming_whatever_its_years(pair):
    past = pair[0]
    warmer = past + np.array([3.3, 3.3, 0, 0])  # from the +0.7 °C of 1976–2005 to +4 °C
    for first_year in (2044, 2072):
        both, years = pd.concat([past, dated(warmer, first_year)]), (first_year, first_year + 29)
        assert xitek.fit_scenario(Record(both), years=years).co2_ppm == pytest.approx(650, abs=2)
        record = Record(both, 48, projection=Projection())
        assert record.co2_ppm_over(*years) == pytest.approx(650, abs=25)
        assert record.co2_ppm_over(*PAST) == 355
    alone = Record(dated(warmer, 2072), 48, projection=Projection())
    assert "only a guess" in weather.replay_seasons(alone).notes[-1]


def test_a_fit_and_real_years_take_the_warming_of_a_known_model(tmp_path, pair, chartres):
    record = weather.read_weather(drias(tmp_path / "w.txt", pair[1]))
    climate = xitek.fit_climate(record, basin="Garonne")
    assert (climate.co2_ppm, climate.warming_level_c, climate.basin) == (650, 4, "garonne")
    assert weather.load_scenario("tracc-2100").warming_c(climate) == pytest.approx(0, abs=0.01)
    co2_ppm = weather.replay_seasons(record, chartres).seasons.co2_ppm
    assert (np.diff(co2_ppm) > 0).all()
    assert co2_ppm.mean() == pytest.approx(650, abs=8)


@pytest.mark.parametrize(
    ("name", "first_year", "is_kept"),
    [("station.csv", 1990, False), ("site_ssp370.csv", 1990, True), ("model.csv", 2060, True)],
)
def test_a_projected_drought_and_its_heat_are_kept(tmp_path, days, name, first_year, is_kept):
    days = dated(days[: 3 * 365], first_year)
    days.iloc[485:645, 2] = 0
    days.iloc[560, :2] = 36, 52
    days.to_csv(tmp_path / name)
    checked = weather.quality_control(weather.read_weather(tmp_path / name), 45)
    assert checked.days.notna().all(axis=None) == is_kept
    assert bool(checked.faults) != is_kept


def test_a_projection_s_gross_faults_are_still_found(days):
    days.iloc[400:800, 2], days.iloc[900, 1] = 0, 75
    checked = weather.quality_control(Record(days, 48, projection=Projection()))
    assert checked.days.rain[400:800].isna().all()
    assert np.isnan(checked.days.tmax.iloc[900])


@pytest.mark.parametrize("spelling", ["{y}{m:02}{d:02}", "{y}-{m:02}-{d:02}", "{d}/{m}/{y}"])
def test_every_day_of_a_360_day_calendar_is_kept_in_order_within_its_year(read, days, spelling):
    labels = [
        spelling.format(y=y, m=m, d=d)
        for y in (2031, 2032)
        for m in range(1, 13)
        for d in range(1, 31)
    ]
    record = read(days[:720].set_axis(pd.Index(labels, name="date")))
    np.testing.assert_array_equal(record.days, days[:720])
    assert record.dates[[0, 359, 360, 719]].strftime("%y%m%d").tolist() == [
        *("310101", "311231", "320101", "321231")
    ]
    assert "360 days" in record.notes[0]


def test_exports_put_end_to_end_each_keep_their_own_columns(tmp_path, pair):
    past = drias(tmp_path / "a.txt", pair[0][:40], pathway="periode de reference").read_text()
    swapped = pair[1][:40].rename(columns={"tmin": "tmax", "tmax": "tmin"})
    future = drias(tmp_path / "b.txt", swapped).read_text()
    future = future.replace("tasminAdjust tasmaxAdjust", "tasmaxAdjust tasminAdjust")
    (tmp_path / "both.txt").write_text(past + future)
    record = weather.read_weather(tmp_path / "both.txt")
    np.testing.assert_allclose(record.days.tmin, [*pair[0].tmin[:40], *pair[1].tmin[:40]])
    assert record.projection == Projection("HadGEM2-ES_CCLM4-8-17", "rcp85")


def test_drias_s_indicators_are_refused_with_what_to_order(read):
    with pytest.raises(WeatherError, match="Order the corrected daily data"):
        read("# DRIAS\n# Point;Latitude;Longitude;Contexte;Période;NORTAV\n1;45;1;RCP8.5;H1;13\n")


def test_cells_in_degrees_are_listed_and_chosen(tmp_path, days):
    file = drias(tmp_path / "w.txt", days[:40], cells=("45.17 -1.07", "45.17 1.07"))
    with pytest.raises(WeatherError, match=r"(?s)2 stations.*45\.17_-1\.07"):
        weather.read_weather(file)
    west, east = (weather.read_weather(file, cell) for cell in ("45.17_-1.07", "45.17_1.07"))
    np.testing.assert_allclose(east.days.tmin - west.days.tmin, 1)
    assert east.position == (45.17, 1.07)


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ({}, {}, "either the future's years"),
        ({}, {"level_c": 12}, "from 2 to 4"),
        ({}, {"years": (2080, 2099)}, "0 whole years .* covers 1976–2005, 2052–2071"),
        ({}, {"years": (2060, 2063)}, "at least 10"),
        ({}, {"years": PAST, "against": FUTURE}, "must come after"),
        ({"pathway": "rcp4.5"}, {"level_c": 4}, "is not known"),
        ({"model": "MPI-CSC-REMO2009 - MPI-M-MPI-ESM-LR"}, {"years": FUTURE}, "mixes"),
        ({"cells": ["45.1733 2.5"]}, {"years": FUTURE}, "not of the same place"),
    ],
)
def test_a_pair_that_cannot_make_a_scenario_says_why(tmp_path, pair, header, options, message):
    past, future = (
        weather.read_weather(drias(tmp_path / "w.txt", pair[0][:9], **keys))
        for keys in ({"pathway": "periode de reference"}, header)
    )
    records = [replace(r, days=days) for r, days in zip((past, future), pair, strict=True)]
    with pytest.raises(xitek.InputError, match=message):
        xitek.fit_scenario(*records, **options)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["ALADIN63", "CCLM4", "REMO"])
def test_real_drias_pairs_are_kept_whole_and_given_back(model):
    folder = Path(os.environ.get("XITEK_REFERENCE_DATA", "absent")) / "projections"
    if not folder.is_dir():
        pytest.skip("XITEK_REFERENCE_DATA holds no projections")
    past, future = (weather.read_weather(file) for file in sorted(folder.glob(f"*{model}*")))
    assert weather.quality_control(future).days.iloc[:, :3].notna().all(axis=None)
    scenario = xitek.fit_scenario(past, future, years=(2063, 2082))
    assert_gives_back(scenario, past.days.loc["1976":], future.days.loc["2063":"2082"])
