import datetime

import openpyxl
import pandas as pd
import pytest

import crop_model
import xitek
from xitek.errors import MISTAKES
from xitek.fields import MAX_FIELDS, farm_notes, farm_of, inline_rows, read_fields
from xitek.wheat.calendar import day_month

USUAL = xitek.load_study().problem().field
CLEAN = """\
field,area_ha,soil,previous_crop,yield_objective_q_ha,manure,reliquat
007,12.5,limon-profond,ble,85,slurry 30,45
Les Prés,4,craie,mais-grain,,,60
"""
AS_SAVED = """\
Assolement 2024;;;;;;
Nom;Dupont;;;;;

Parcelle;Surface (ha);Type de sol;Précédent;Objectif de rendement (q/ha);Lisier (m3/ha);RSH
007;12,5 ha;Limon profond;Blé tendre;85 q;30;45
Les Prés ;4;CRAIE;Maïs grain;-;non;60
Total;16,5;;;;;

Source : coopérative;;;;;;
"""


def farm(fields):
    return farm_of(read_fields(fields), USUAL)


def written(tmp_path, text, encoding="utf-8"):
    (tmp_path / "fields.csv").write_text(text, encoding=encoding)
    return tmp_path / "fields.csv"


def test_a_row_is_a_parcel_and_its_observations(tmp_path):
    rows = read_fields(written(tmp_path, CLEAN))
    first, second = farm_of(rows, USUAL).parcels
    assert (first.name, first.area_ha, first.kind) == ("007", 12.5, ("limon-profond", "ble"))
    assert first.own_keys["yield_objective_q_ha"] == 85
    assert (second.kind, second.keys) == (("craie", "mais-grain"), ())
    assert [row.cells["reliquat"] for row in rows] == ["45", "60"]


def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path):
    clean = inline_rows(read_fields(written(tmp_path, CLEAN)))
    first, second = farm(written(tmp_path, AS_SAVED, "cp1252")).parcels
    assert (first, second.field) == (farm(clean).parcels[0], farm(clean).parcels[1].field)
    assert (second.name, second.own_keys) == ("Les Prés", {"manure": ()})


def test_workbooks_frames_and_inline_rows_agree(tmp_path):
    path = written(tmp_path, CLEAN)
    frame = pd.read_csv(path, dtype={"field": str})
    book = openpyxl.Workbook()
    book.active.append(["Mes parcelles", datetime.date(2024, 2, 1)])
    book.active.append(list(frame))
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
        book.active.append(row)
    book.save(tmp_path / "fields.xlsx")
    assert farm(path) == farm(tmp_path / "fields.xlsx") == farm(frame)
    assert farm(path) == farm(inline_rows(read_fields(path)))


def test_an_empty_cell_takes_the_value_of_the_study():
    rows = read_fields([{"field": "a", "surface": 3}, {"field": "b", "sol": None}])
    made = farm_of(rows, USUAL)
    assert [(p.field, p.area_ha) for p in made.parcels] == [(USUAL, 3), (USUAL, 3)]
    assert "such as b" in next(farm_notes(rows, made))


def test_half_the_reserve_is_half_the_depth():
    soil = farm([{"field": "a", "sol": "craie", "RU": "90 mm"}]).fields[0].soil
    chalk = crop_model.SOILS["craie"]
    assert (soil.name, soil.available_water_mm) == ("craie", 90)
    assert soil.depth_cm == pytest.approx(chalk.depth_cm * 90 / chalk.available_water_mm)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("30 m3 de lisier le 15/02/2024", [("slurry", 30, "15/02")]),
        ("Fumier 22,5 t/ha + lisier 20m³", [("manure", 22.5, "10/09"), ("slurry", 20, "01/03")]),
        ("compost 10, slurry 15 10/03", [("compost", 10, "10/09"), ("slurry", 15, "10/03")]),
        (25, [("manure", 25, "10/09")]),
        ("aucun", []),
    ],
)
def test_manure_as_people_write_it(typed, expected):
    (parcel,) = farm([{"field": "a", "manure": typed}]).parcels
    assert [(s.product, s.t_ha, day_month(s.day)) for s in parcel.own_keys["manure"]] == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("craie", "crai", r"line 3 \(Les Prés\): soil .* did you mean craie"),
        ("ble,", "colsa,", "line 2 .* did you mean colza"),
        ("Les Prés", "007", "line 3 .* already on line 2"),
        ("Les Prés", "", "line 3: give the field a name"),
        (",4,", ",-4,", "line 3 .* area_ha = -4"),
        (",85,", ",850,", "line 2 .* less than or equal to 200"),
        (",85,", ",8.5,", "give it in q/ha"),
        ("slurry 30", "lisiet 30", "did you mean lisier"),
        ("slurry 30", "lisier", "t/ha"),
        ("slurry 30", "lisier 80 kg N", "t/ha"),
        ("slurry 30", "lisier 3000", "150"),
        ("reliquat", "Sol", "two columns give soil"),
        ("previous_crop", "precedant", "did you mean précédent"),
        ("field", "x", "no column field or parcelle"),
        ("12.5", "12,5", "decimal commas"),
    ],
)
def test_a_mistake_is_named_with_its_row(tmp_path, old, new, cause):
    with pytest.raises(MISTAKES, match=cause):
        farm(written(tmp_path, CLEAN.replace(old, new, 1)))


def test_too_many_fields_are_refused(tmp_path):
    lines = "".join(f"{n},craie\n" for n in range(MAX_FIELDS + 1))
    with pytest.raises(xitek.InputError, match="20,000 fields"):
        read_fields(written(tmp_path, f"field,soil\n{lines}"))
