"""What a scenario does to seasons, and how names and folders become ensembles."""

import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import weather
import xitek
from weather import Record, WeatherError
from weather.basins import BASINS
from weather.quarters import QUARTER_OF_MONTH, quarterly_mean
from weather.year import MONTH_OF_DAY
from xitek.sheets.carried import carried_lines, parse_carried
from xitek.study.reading import load_study, revise
from xitek.study.setting import resolve

DAILY = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
MONTH = MONTH_OF_DAY[weather.DAY_OF_YEAR - 1]
IS_SUMMER = QUARTER_OF_MONTH[MONTH] == 2


def scenario(**keys):
    return weather.load_scenario({"name": "s", **keys})


@pytest.fixture(params=["generated", "real"])
def seasons(request, chartres, days):
    if request.param == "real":
        record = Record(days.round(1))  # with a gauge's ties
        return lambda *change: weather.replay_seasons(record, chartres, *change).seasons
    return lambda *change: weather.generate_seasons(chartres, 1, 0, 0, 512, *change)


@pytest.mark.parametrize(("rain_pct", "days_pct"), [(-45, -50), (0, -30), (30, 0), (40, 80)])
def test_wet_days_and_the_total_change_apart_on_the_same_days(seasons, rain_pct, days_pct):
    now = seasons().rain_mm
    then = seasons(scenario(rain_change_pct=rain_pct, wet_days_change_pct=days_pct)).rain_mm
    assert then.mean() / now.mean() == pytest.approx(1 + rain_pct / 100, abs=0.015)
    assert (then >= 1).mean() / (now >= 1).mean() == pytest.approx(1 + days_pct / 100, abs=0.02)
    # The rainy days of the drier climate are among those of the wetter one.
    drier, wetter = (then, now) if days_pct < 0 else (now, then)
    assert (wetter[drier >= 1.2] >= 1).all()


@pytest.mark.parametrize(("rain_pct", "days_pct"), [(-100, 0), (-95, 100), (300, 300), (0, -95)])
def test_where_both_cannot_be_met_the_total_prevails(seasons, rain_pct, days_pct):
    then = seasons(scenario(rain_change_pct=rain_pct, wet_days_change_pct=days_pct)).rain_mm
    assert then.min() >= 0
    assert then.mean() == pytest.approx(seasons().rain_mm.mean() * (1 + rain_pct / 100), rel=0.1)


def test_no_wet_day_is_no_rain(seasons):
    assert seasons(scenario(wet_days_change_pct=-100)).rain_mm.mean() < 0.01


def test_nights_and_days_warm_apart_and_never_cross(seasons):
    now, then = seasons(), seasons(scenario(temperature_change_c=1, tmin_change_c=3))
    assert (then.tmin_c - now.tmin_c).mean() == pytest.approx(4, abs=0.05)
    assert (then.tmax_c - now.tmax_c).mean() == pytest.approx(1, abs=0.05)
    assert (then.tmin_c <= then.tmax_c).all()
    assert then.warming_c == 2.5


def test_variability_stretches_departures_and_keeps_the_mean(seasons):
    now, then = (
        (each.tmin_c + each.tmax_c)[IS_SUMMER] / 2
        for each in (seasons(), seasons(scenario(temperature_sd_change_pct=20)))
    )
    np.testing.assert_allclose(then.std(axis=1) / now.std(axis=1), 1.2, rtol=1e-4)
    assert then.mean() == pytest.approx(now.mean(), abs=0.05)


def test_a_member_shifts_any_of_today_s_seasons_alike_and_leaves_them_whole(chartres):
    member = weather.load_scenarios("tracc-2100-models", chartres)[9]
    today = weather.generate_seasons(chartres, 1, 0, 0, 20)
    some = replace(today, **{name: getattr(today, name)[:, 3::5] for name in DAILY})
    shifted = weather.under_scenario(some, chartres, member)
    whole = weather.generate_seasons(chartres, 1, 0, 0, 20, member)
    again = weather.generate_seasons(chartres, 1, 0, 0, 20)
    for name in DAILY:
        np.testing.assert_array_equal(getattr(shifted, name), getattr(whole, name)[:, 3::5])
        np.testing.assert_array_equal(getattr(today, name), getattr(again, name))


@pytest.mark.parametrize("version", ["", "format_version = 1\n"])
def test_a_stored_level_keeps_its_cosine_and_its_wet_days(tmp_path, chartres, version):
    (tmp_path / "old.toml").write_text(f"{version}warming_level_c = 4.0\nrain_change_pct = -10")
    stored = weather.load_scenario(tmp_path / "old.toml")
    now, then = (weather.generate_seasons(chartres, 1, 0, 0, 9, each) for each in (None, stored))
    # April lies midway between winter and summer, and 2.7 of the pattern's 3.3 °C are to come.
    ratio = 0.9 * (1 + 2.7 / 3.3 * (0.15 - 0.20) / 2)
    np.testing.assert_allclose(then.rain_mm[MONTH == 3], ratio * now.rain_mm[MONTH == 3], 1e-6)
    assert stored.monthly_changes(chartres)[0][3] == pytest.approx(2.7)


def test_a_study_of_format_2_keeps_the_scenario_that_it_named(tmp_path):
    (tmp_path / "s.toml").write_text('format_version = 2\n[weather]\nscenarios = ["tracc-2100"]')
    (kept,) = resolve(load_study(tmp_path / "s.toml")).problem.scenarios
    assert kept == scenario(name="tracc-2100", warming_level_c=4, co2_ppm=650)


def test_the_built_in_spring_warms_least_and_gets_wetter(chartres):
    for name in ("tracc-2100", "tracc-2100-models"):
        changes = xitek.scenario_changes(name, chartres).groupby("quarter")[["tmax_c", "rain_pct"]]
        assert changes.median()["tmax_c"].idxmin() == "spring"
        assert changes.median()["rain_pct"]["spring"] > 5


def test_a_stored_copy_of_a_built_in_climate_is_still_that_climate(chartres):
    table = tomllib.loads(weather.climate_toml(chartres)) | {"format_version": 1}
    del table["basin"]
    assert weather.load_climate(table) == chartres
    assert weather.load_climate(table | {"latitude_deg": 44.0}).basin is None


def test_every_basin_has_the_same_17_members_and_every_built_in_climate_a_basin(chartres):
    assert all(weather.load_climate(name).basin for name in weather.built_in_climates())
    for ensemble in weather.BUILT_IN_ENSEMBLES:
        climates = [chartres.model_copy(update={"basin": basin}) for basin in BASINS]
        members = [weather.load_scenarios(ensemble, climate) for climate in climates]
        (names,) = {tuple(member.name for member in each) for each in members}
        assert len(set(names)) == 17
        assert len({each[0].rain_change_pct for each in members}) == len(BASINS)
        assert not any(member.warnings for each in members for member in each)


def test_the_seine_s_members_span_explore2_s_winters_from_the_climate_s_own_period(chartres):
    members = weather.load_scenarios("tracc-2100-models", chartres)
    winters_pct = [quarterly_mean(member.rain_change_pct)[0] for member in members]
    assert (min(winters_pct), max(winters_pct)) == pytest.approx((9, 59), abs=0.6)
    older = chartres.model_copy(update={"first_year": 1976, "last_year": 2005})
    (from_older,) = weather.load_scenarios(members[0].name.upper(), older)
    assert from_older.warming_c(older) - members[0].warming_c(chartres) == pytest.approx(0.6, 0.01)


def test_a_climate_names_its_basin_in_any_spelling_or_is_told_of_the_default(chartres):
    table = tomllib.loads(weather.climate_toml(chartres))
    assert weather.load_climate(table | {"basin": " Rhône"}).basin == "rhone"
    with pytest.raises(WeatherError, match=r"basin: no river basin .* garonne"):
        weather.load_climate(table | {"basin": "Danube"})
    nowhere = chartres.model_copy(update={"basin": None})
    (note,) = weather.load_scenarios("tracc-2050-models", nowhere)[0].warnings_for(nowhere)
    assert "mean of France" in note
    seine = weather.load_scenarios("tracc-2050-models", chartres)[0]
    assert seine.warnings_for(chartres) == ()
    assert "garonne" in seine.warnings_for(weather.load_climate("toulouse"))[0]


def test_a_folder_is_an_ensemble_also_in_a_study_and_in_its_rules(tmp_path):
    (tmp_path / "mine").mkdir()
    for rank in range(30):
        (tmp_path / "mine" / f"m{rank:02}.toml").write_text(f"temperature_change_c = {rank / 10}")
    (tmp_path / "mine" / "._m00.toml").write_bytes(b"\0\5")
    (tmp_path / "s.toml").write_text('[weather]\nscenarios = ["mine", "tracc-2050-models"]')
    setting = resolve(load_study(tmp_path / "s.toml"))
    members = setting.problem.scenarios
    assert [each.ensemble for each in members] == 30 * ["mine"] + 17 * ["tracc-2050-models"]
    assert (members[7].name, members[7].member) == ("mine/m07", "m07")
    named = revise(setting.study, weather={"scenarios": ["mine", "current", "tracc-2050-models"]})
    assert xitek.study_files(named) == [Path("mine")]
    carried = parse_carried("\n".join(carried_lines(setting)), "rules")
    assert resolve(carried).problem.scenarios == members
    moved = resolve(revise(carried, weather={"climate": "toulouse"}))
    assert moved.problem.scenarios[-1].basin == "garonne"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "holds 0"),
        ({f"{rank}.toml": "co2_ppm = 500" for rank in range(201)}, "holds 201"),
        ({"a.toml": 'name = "x"', "b.toml": 'name = "x"'}, "both named 'x'"),
        ({"a.toml": "co2_ppm = 500", "b.toml": "rain = 1"}, r"b\.toml: rain: unknown key"),
    ],
)
def test_a_bad_folder_names_its_fault(tmp_path, chartres, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(WeatherError, match=message):
        weather.load_scenarios(tmp_path, chartres)


def test_one_series_needs_one_member_and_simulate_plays_them_all():
    with pytest.raises(xitek.InputError, match=r"is an ensemble.*NorESM1-M_WRF381P"):
        xitek.generate_weather("lille", 1, scenario="tracc-2050-models")
    table = xitek.simulate(scenario="tracc-2050-models", seasons=2)
    assert table.groupby("scenario")["season"].apply(list).tolist() == 17 * [[0, 1]]
    last = table["scenario"].iloc[-1]
    alone = xitek.simulate(scenario=last, seasons=2)
    assert alone["yield_q_ha"].tolist() == table["yield_q_ha"][-2:].tolist()
