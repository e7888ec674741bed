"""A field's line: what to do, on what day, and its total beside its cap."""

import datetime

import pytest

import weather
import xitek
from xitek.advice.ensemble import Ensemble
from xitek.advice.lines import Adviser
from xitek.advice.suitability import Sheet
from xitek.advice.usual import usual_sheet
from xitek.farm import read_season
from xitek.farm.editing import edited
from xitek.farm.schema import schema_with
from xitek.sheets.writing import Export
from xitek.study.setting import resolve
from xitek.wheat import WheatProcess

RULES = """\
ÉTAPE semis
TOUJOURS date_semis = 15/10 ET variete = Apache ET densite = 250
ÉTAPE N1
TOUJOURS date_N1 = 20/02 ET qt_N1 = 40
ÉTAPE N2
TOUJOURS date_N2 = J_1cm + 5 ET qt_N2 = 80
ÉTAPE N3
SI reserve_eau < 20 ALORS qt_N3 = 0
SI INN < 0,9 ALORS qt_N3 = 50
SINON qt_N3 = 30
ÉTAPE recolte
TOUJOURS humidite_recolte = 15
"""
N1, N2, N3 = 1, 2, 3


@pytest.fixture(scope="module")
def adviser(tmp_path_factory):
    (path := tmp_path_factory.mktemp("lines") / "rules.txt").write_text(RULES, encoding="utf-8")
    return Adviser(Sheet.read(path, None), insist=False)


def field(**cells):
    return read_season({"field": "A", "reliquat": 40, "bilan": 200} | cells, 2027)


def season_to(today, tmp_path, frost_from=None):
    days = xitek.generate_weather("chartres", 2)
    days.index = days.index.map(lambda day: day.replace(year=day.year - days.index[0].year + 2026))
    if frost_from:
        days.loc[frost_from:, ["tmin", "tmax"]] = -6.0, -1.0
    days[:today].to_csv(tmp_path / "station.csv")
    record, day = (
        weather.read_weather([tmp_path / "station.csv"]),
        datetime.date.fromisoformat(today),
    )
    return Ensemble(weather.season_to_date(record, day, weather.load_climate("chartres")))


def test_a_line_has_the_total_beside_the_cap_and_names_what_it_assumed(adviser):
    (line,) = adviser.lines(N2, [field(qt_N1=40, sol="limon profond")])
    assert (line.amount, line.total_kg_ha, line.cap_kg_ha) == (80, 120, 200)
    assert (line.date, line.when) == (None, "at épi 1 cm, +5 days")
    assert {"previous_crop", "yield_objective_q_ha"} <= line.assumed.keys()
    assert "soil" not in line.assumed


def test_a_line_gives_the_dose_in_the_fertiliser_that_is_on_record(adviser):
    (line,) = adviser.lines(N2, [field(qt_N1=40, engrais_N2="solution")])
    assert line.in_product.endswith("205 L/ha")  # 80 kg at 39 kg in 100 L


def test_twice_the_balance_is_remarked_on_by_advise_too(adviser):
    doses = {"bilan": 100, "qt_N1": 100, "qt_N2": 100, "INN": 1, "reserve_eau": 90}
    (line,) = adviser.lines(N1, [field(**doses)])
    assert (line.is_done, line.total_kg_ha, line.cap_kg_ha) == (True, 200, 100)
    assert "200, over the season's cap of 100" in str(xitek.advise(adviser.sheet.path, "N3", doses))


def test_a_field_that_is_refused_holds_up_no_other(adviser):
    faulty, sound = adviser.lines(N1, [field(sol="lune"), field()])
    assert "lune" in faulty.obstacle
    assert sound.amount == 40


def test_the_weather_gives_soil_water_and_stages_but_no_inn(adviser, tmp_path):
    doses, april = {"qt_N1": 40, "qt_N2": 80}, season_to("2027-04-20", tmp_path)
    assert set(adviser.lines(N3, [field(**doses)])[0].needs) == {"reserve_eau", "INN"}
    unread, read = adviser.lines(N3, [field(**doses), field(**doses, INN=0.8)], april)
    assert unread.needs == ("INN",)
    assert read.amount == 50
    assert 20 <= read.assumed["reserve_eau"] <= 250
    flag_leaf = read.stages["J_derniere_feuille"]
    assert datetime.date(2027, 4, 20) < flag_leaf < read.stages["J_floraison"]
    assert 0 <= (read.date - flag_leaf).days <= 7


def test_a_pass_waits_out_a_frost_and_the_days_between_doses(adviser, tmp_path):
    (line,) = adviser.lines(N1, [field()], season_to("2027-02-20", tmp_path, "2027-02-18"))
    assert line.date > datetime.date(2027, 2, 20)
    assert "wait for a fit day" in line.notes[-1]
    late = field(qt_N1=40, date_N1="19/03", J_1cm="15/03")
    (line,) = adviser.lines(N2, [late], season_to("2027-03-20", tmp_path))
    assert line.date >= datetime.date(2027, 3, 26)


@pytest.mark.parametrize("study", ["whole-season", "steered"])
def test_every_stage_of_a_study_can_be_spread_as_advised(study, tmp_path):
    study = xitek.revise(stages={"nitrogen": ["N"]}) if study == "steered" else study
    setting = resolve(xitek.load_study(study))
    Export.of(usual_sheet(WheatProcess(setting.problem)), setting).write(tmp_path / "usual.txt")
    adviser = Adviser(Sheet.read(tmp_path / "usual.txt", setting.study), insist=False)
    ensemble, seasons = season_to("2027-03-25", tmp_path), [field()]
    for index in adviser.stages:
        (line,) = adviser.lines(index, seasons, ensemble)
        readings = {name: "0.7" if name == "INN" else "5" for name in line.needs}
        seasons = edited(seasons, 2027, [("A", readings)], schema_with())
        (line,) = adviser.lines(index, seasons, ensemble)
        cells = adviser.as_spread(index, line, None)
        seasons = edited(seasons, 2027, [("A", cells)], schema_with())
        (after,) = adviser.lines(index, seasons, ensemble)
        assert (seasons[0].unread, after.obstacle) == ({}, "")
        assert (after.amount, after.total_kg_ha) == (line.amount, line.total_kg_ha)
        assert after.is_done or not cells
    assert after.total_kg_ha > 0
