"""Stored tables of fields open in every later release. Never edit or rebuild their files.

format_2/plans holds a table with the columns of release 0.2.0, and the plans that this release
wrote from it. farm_1 holds two farm files of format 1: farm.db after two merges, and reviewed.db
after a review of made-up harvests on generated weather.
"""

import shutil
from datetime import date
from pathlib import Path

import pytest

import xitek
from xitek.advice.learning import Lessons
from xitek.farm import Delay, Work, read_year
from xitek.farm.store import open_farm

PLANS = Path(__file__).parent / "format_2" / "plans"
RULES = PLANS / "rules.txt"


@pytest.mark.parametrize("name", ["fields.csv", "n1_en.xlsx", "n1_fr.xlsx"])
def test_a_table_or_a_plan_gives_the_balances_that_it_gave(name, tmp_path):
    (study := tmp_path / "study.toml").write_text("format_version = 2")  # these rules carry none
    seen = {"qt_N1": 40, "J_1cm": "28/03"}
    table = xitek.advise_fields(RULES, "N2", PLANS / name, seen, study=study).table
    assert list(table.field) == ["Le Bourg", "Les Noues", "007", "=Garenne"]
    assert list(table.balance_kg_ha[:3]) == [176, 155, 189]
    assert list(table.qt_N2[:3]) == [90, 70, 100]


@pytest.mark.parametrize("name", ["n2_en.xlsx", "n2_fr.xlsx"])
def test_a_plan_keeps_every_column_that_it_was_given(name):
    given, planned = (read_year(PLANS / each).seasons for each in ("fields.csv", name))
    doses = {"date_N1": date(2026, 2, 20), "qt_N1": 40, "date_N2": Delay("J_1cm", 0), "qt_N2": 70}
    assert [each.description for each in planned] == [each.description for each in given]
    assert planned[1].values() == given[1].values() | doses
    assert planned[1].work(Work.ORGANIC) == given[1].work(Work.ORGANIC)


def test_a_farm_file_of_format_1_opens_whole(tmp_path):
    farm = shutil.copy(Path(__file__).parent / "farm_1" / "farm.db", tmp_path)
    rape, wheat = xitek.read_farm(farm)
    assert (rape.values(), rape.unread) == ({"yield_q_ha": 38}, {"Commune": "Voves"})
    assert wheat.description == {
        **{"area_ha": 15, "soil": "craie", "crop": "ble"},
        **{"previous_crop": "colza", "yield_objective_q_ha": 80},
    }
    assert [(o.date or o.delay, o.amount, o.unit, o.product) for o in wheat.operations] == [
        (date(2025, 10, 15), None, "/m²", "Chevignon"),
        (None, 70, "kg N/ha", "lisier"),
        (date(2025, 8, 20), 6, "t/ha", "fumier de volailles"),
        (None, 40, "kg N/ha", ""),
        (Delay("J_1cm", 5), 80, "kg N/ha", ""),
        (date(2026, 5, 5), 40, "kg N/ha", "uree"),
    ]
    assert [(m.name, m.value, m.date, m.layer_cm) for m in wheat.measurements] == [
        ("INN", 0.9, date(2026, 4, 20), None),
        ("INN", 0.8, date(2026, 5, 5), None),
        ("J_1cm", date(2026, 3, 28), None, None),
        ("protein_pct", 11.5, None, None),
        ("reliquat", 14, date(2026, 2, 2), (0, 30)),
        ("reliquat", 20, date(2026, 2, 2), (30, 60)),
        ("yield_q_ha", 78, None, None),
    ]
    assert xitek.undo_farm(farm).table.after.tolist() == [14.2]


@pytest.fixture
def reviewed(tmp_path):
    return Path(shutil.copy(Path(__file__).parent / "farm_1" / "reviewed.db", tmp_path))


def test_a_reviewed_farm_file_keeps_what_it_learned(reviewed):
    with open_farm(reviewed) as farm:
        (content,) = farm.lessons().values()
    loam, chalk = Lessons.model_validate_json(content).applied
    assert (loam.field, loam.soil, loam.years) == ("Le Bourg", "limon-profond", (2024, 2025))
    assert (chalk.field, chalk.available_water_mm) == ("La Garenne", 180)
    assert chalk.terms.mean == (0.0501, -0.3523, -0.1353)


def test_a_reviewed_farm_file_is_reviewed_again_on_the_weather_that_it_keeps(reviewed):
    table = xitek.review_farm(reviewed).table
    assert list(table.yield_q_ha) == [70, 66, 58, 55]
    assert table.expected_yield_q_ha.between(40, 110).all()
    # These harvests are well below those of their soils, under any likely model.
    assert list(xitek.show_learned(reviewed).table.potential_pct < 100) == [True, True]
