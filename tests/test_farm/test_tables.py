import datetime

import openpyxl
import pandas as pd
import pytest

import xitek
from xitek.errors import MISTAKES
from xitek.farm import MAX_FIELDS, Work, cells_of, read_fields, read_season, read_year
from xitek.farm.years import coming_harvest

CLEAN = """\
field,area_ha,soil,previous_crop,yield_objective_q_ha,manure,reliquat
007,12.5,limon-profond,ble,85,slurry 30,45
Les Prés,4,craie,mais-grain,,non,60
"""
AS_SAVED = """\
Assolement;;;;;;
Nom;Dupont;;;;;

Parcelle;SAU;Nature du sol;Culture N-1;Rdt objectif;Lisier;RSH
;ares;;;t/ha;m3/ha;u
007;1 250;Limon profond;BTH;8,5;30;45
Les Prés ;4 ha;CRAIE;Maïs grain;-;non;60
Surface totale;1 650;;;;;

Source : coopérative;;;;;;
"""


@pytest.fixture
def rows(written):
    """The cells of each record of a table, which must read back as that record."""

    def read(text, **options):
        seasons = read_fields(written(text), **{"year": 2027, **options}).seasons
        cells = [cells_of(season) for season in seasons]
        assert read_fields(cells).seasons == seasons
        return [{k: v for k, v in row.items() if (k, v) != ("harvest_year", 2027)} for row in cells]

    return read


def test_a_table_as_people_save_it_reads_like_a_clean_one(written):
    table = read_fields(written(AS_SAVED, encoding="cp1252"))
    assert table.seasons == read_fields(written(CLEAN)).seasons
    first = table.seasons[0]
    assert (first.field, first.description["area_ha"], first.values()) == (
        "007",
        12.5,
        {"reliquat": 45},
    )
    assert '"Surface totale" (8), "Source : coopérative" (10)' in table.notes[0]


def test_workbooks_frames_and_dictionaries_agree(written, tmp_path):
    path = written(CLEAN)
    frame = pd.read_csv(path, dtype={"field": str})
    book = openpyxl.Workbook()
    book.active.append(["Mes parcelles", datetime.date(2024, 2, 1)])
    book.active.append(list(frame))
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
        book.active.append(row)
    book.save(tmp_path / "fields.xlsx")
    for other in (tmp_path / "fields.xlsx", frame, frame.to_dict("records")):
        assert read_fields(other).seasons == read_fields(path).seasons


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Nom;Surface|Le Clos;4|Champ Long;3|Les Vaux;5", ["Le Clos", "Champ Long", "Les Vaux"]),
        ("Nom,Réf|Champ du bas,P1|Les Vaux,P2", ["Champ du bas", "Les Vaux"]),
        ("Nom;Parcelle|Dupont;A|Dupont;B", ["A", "B"]),
        ("Parcelle;Nom parcelle;Culture;Code culture|1;Le Clos;Blé;BTH", ["Le Clos"]),
        ("Parcelle|A||B|Somme nord", ["A", "B", "Somme nord"]),
        ("Parcelle;Surface|A;3||B;|C;2|Total blé;5", ["A", "B", "C"]),
        ("```|Parcelle;Surface|A;3|```", ["A"]),
        ("Parcelle;Surface|A;3|B;4|;7", ["A", "B"]),
        ("Îlot;Parcelle|4;1|4;2|5;1|5;Le Clos", ["4-1", "4-2", "5-1", "Le Clos"]),
        ("N° îlot;N° parcelle;Nom de la parcelle|4;1;Le Clos|4;2;", ["Le Clos", "4-2"]),
    ],
)
def test_every_field_is_found_under_its_whole_name(rows, text, names):
    assert [row["field"] for row in rows(text)] == names


def test_a_telepac_table_gives_names_years_and_crops(rows):
    header = '"NUMERO_I,N,10,0";"NUMERO_P,N,10,0";"CAMPAGNE,N,4,0";"TYPE,C,3";"SURF,N,10,2"'
    assert rows(f"{header}|3;1;2026;BTH;2.5|3;2;2026;CZH;4") == [
        {"field": "3-1", "harvest_year": 2026, "area_ha": 2.5, "crop": "ble"},
        {"field": "3-2", "harvest_year": 2026, "area_ha": 4, "crop": "colza"},
    ]


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("Surface (m²)", "25000", {"area_ha": 2.5}),
        ("Surface", "1.204,25", {"area_ha": 1204.25}),
        ("surface_ares", "250", {"area_ha": 2.5}),
        ("Objectif_Rendement_Qx_Ha", "80", {"yield_objective_q_ha": 80}),
        ("Objectif (q/ha)", "8 t/ha", {"yield_objective_q_ha": 80}),
        ("RU en cm", "12", {"available_water_mm": 120}),
        ("Rendement (t/ha);Protéines (%)", "7,4;11,5", {"yield_q_ha": 74, "protein_pct": 11.5}),
        ("Rendement", "8 q", {"yield_q_ha": "8 q"}),
        ("Précédent 2026", "Pois de printemps", {"previous_crop": "pois"}),
        ("Culture", "BTH - Blé tendre d'hiver", {"crop": "ble"}),
        ("Culture", "Blé tendre de printemps", {"crop": "ble-de-printemps"}),
        ("Culture;Rendement", "BTN;900", {"crop": "betterave", "yield_q_ha": "900"}),
        ("Date de semis", "15-oct", {"date_semis": "15/10/2026"}),
        ("Date de semis", "46310", {"date_semis": "15/10/2026"}),
        ("J_1cm", "2027-03-28 00:00:00", {"J_1cm": "28/03/2027"}),
        ("J_1cm;date_N2", "pas encore;J_1cm+5", {"J_1cm": "not yet", "date_N2": "J_1cm + 5"}),
        ("INN", "20/04=0,9 05/05=0,8", {"INN": "20/04/2027=0.9 + 05/05/2027=0.8"}),
        ("Effluent", "30 m3 de lisier le 1er mars", {"manure": "lisier 30 01/03/2027"}),
        ("Effluent", "Fumier 22,5 t/ha et slurry 20m³", {"manure": "fumier 22.5 + lisier 20"}),
        ("Effluent", "lisier 30 en octobre", {"manure": "lisier 30 15/10/2026"}),
        ("Effluent", "fumier 25 20/08", {"manure": "fumier 25 20/08/2026"}),
        ("Effluent", "fumier de mouton 20", {"manure": "fumier de mouton 20"}),
        ("Lisier de bovins (m3/ha)", "30", {"manure": "lisier de bovins 30"}),
        ("Lisier (kg N/ha)", "70", {"manure": "lisier 70 kg N"}),
        ("Lisier;Fumier;Date fumier", "0;25;10/09", {"manure": "fumier 25 10/09/2026"}),
        ("Effluent;Dose;Unité;Date", "lisier;70;u;46275", {"manure": "lisier 70 kg N 10/09/2026"}),
        ("nitrogen", "20/02=40 urée", {"nitrogen": "20/02/2027=40 uree"}),
        (
            "qt_N1;nitrogen",
            "40;20/02=40 05/03=60",
            {"qt_N1": 40, "date_N1": "20/02/2027", "nitrogen": "05/03/2027=60"},
        ),
        ("Date;Sol;Date", "x;craie;y", {"soil": "craie", "Date [2]": "x", "Date [4]": "y"}),
        ("Sol", "craie;humide", {"soil": "craie", "[3]": "humide"}),
    ],
)
def test_a_cell_is_read_with_its_unit_its_date_and_its_words(rows, header, cell, expected):
    assert rows(f"Parcelle;{header}|A;{cell}") == [{"field": "A", **expected}]


@pytest.mark.parametrize(
    "text",
    [
        "Parcelle;RSH 0/30;RSH 30-60 cm;Date de prélèvement|A;12;25;02/02",
        "Parcelle;Reliquat H1;Reliquat H2;Reliquat total;Date|A;12;25;37;02/02/2027",
        "Parcelle;Horizon;Azote minéral (kg/ha);Date|A;0-30 cm;12;02/02|;30-60 cm;25;",
        "Parcelle;Profondeur;Reliquat;Date RSH|A;30-60;25;02/02|a;0-30;12;02/02",
    ],
)
def test_a_reliquat_is_summed_over_its_horizons_and_keeps_its_date(rows, text):
    layers = {"reliquat (0-30 cm)": 12, "reliquat (30-60 cm)": 25}
    assert rows(text) == [{"field": "A", "reliquat": 37, **layers, "date_reliquat": "02/02/2027"}]


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("Reliquat (mg/kg)", "5", "is in mg/kg"),
        ("Densité (kg/ha)", "140", "is in kg/ha"),
        ("Surface (m²)", "42.000", "decimals or not"),
        ("Surface", "-4", r"line 2 \(A\): Surface = -4"),
        ("Objectif", "8,5", "12.5 to 200 q/ha"),
        ("Rendement", "8,5", "write its unit"),
        ("precedant", "colza", "did you mean précédent"),
        ("Sol;soil", "craie;craie", "two columns give soil"),
        ("Effluent", "lisiet 30", "did you mean lisier"),
        ("Effluent", "lisier", "t/ha"),
        ("Effluent", "30", "write a product"),
        ("Effluent", "lisier 30 kg", "not kg"),
        ("Effluent", "lisier 30 l", "not l"),
        ("Effluent", "lisier 3000", "150"),
        ("Effluent", "lisier 30 fin février", "the day of spreading"),
        ("Effluent", "lisier 30 15/06", "not in June"),
        ("Effluent", "lisier 30 01/03/2011", "01/03/2011 is not in the season"),
        ("nitrogen", "20/02/2023=40 25/03/2024=80 25/04/2024=40", "20/02/2023 is not in"),
        ("nitrogen", "20/02=120 kg ammonitrate", "nitrogen, .* or product"),
        ("Date;Produit;Dose", "20/02;Ammonitrate;150", "nitrogen, .* or product"),
        ("Date;Produit;Dose (kg/ha)", "20/02;Solution 39;150", "120 L of Solution 39"),
        ("Date;Produit;Dose (u)", "20/02;urée;40|A;20/02;urée;40", "already on line 2"),
        ("qt_N1;nitrogen", "60;20/02=40", "qt_N1 = 60 contradicts the dose of 40"),
        ("qt_N2;date_N2;nitrogen", "60;28/03;28/03=80", "qt_N2 = 60 contradicts"),
        ("qt_N1;nitrogen", "40;non", "nothing was spread"),
        ("J_1cm;J_epiaison", "28/04;20/04", "must come after J_1cm"),
        ("Reliquat;Reliquat 0-30;Reliquat 30-60", "50;14;20", "as 34 and as 50"),
        ("Reliquat 0-30;Reliquat 60-90", "14;20", "end at 30 cm"),
        ("Sol", "craie|a;craie", "line 3 .* already on line 2"),
        ("Sol", "craie|;craie", "line 3: give the field a name"),
        ("Récolte", "2025|B;2026|C;", r"line 4 \(C\): give its harvest_year"),
    ],
)
def test_a_mistake_is_refused_with_its_place(written, header, cell, cause):
    with pytest.raises(xitek.InputError, match=cause):
        read_fields(written(f"Parcelle;{header}|A;{cell}"))


def test_a_decimal_comma_among_commas_is_refused(written):
    with pytest.raises(MISTAKES, match="decimal commas"):
        read_fields(written(CLEAN.replace("12.5", "12,5")))


def test_an_unknown_header_is_listed_and_can_be_declared(written, rows):
    text = "Lieu;Taille (ares);Terre;Sole|Champ Rond;250;craie;x"
    with pytest.raises(xitek.InputError, match=r"only Lieu, Taille \(ares\), Terre"):
        read_fields(written(text))
    columns = ["1=parcelle", "Taille=area_ha", "terre=soil", "Sole=ignore"]
    assert rows(text, columns=columns) == [{"field": "Champ Rond", "area_ha": 2.5, "soil": "craie"}]
    with pytest.raises(xitek.InputError, match='no column "Tere"'):
        rows(text, columns=["Lieu=field", "Tere=soil"])


def test_a_year_in_a_header_makes_a_record_of_that_year(written):
    path = written("Parcelle;Sol;Culture 2030;Rdt 2030;Culture 2031|A;craie;colza;38;blé")
    table = read_year(path)
    assert (table.harvest_year, table.seasons[0].values()) == (2031, {})
    assert table.seasons[0].description == {
        "soil": "craie",
        "crop": "ble",
        "previous_crop": "colza",
    }
    assert "Culture 2030, Rdt 2030" in table.notes[0]
    before = next(s for s in read_fields(path).seasons if s.harvest_year == 2030)
    assert before.values() == {"yield_q_ha": 38}


@pytest.mark.parametrize("text", ["2.021E+03", "2,021E+03", "2 021", "2021,00"])
def test_a_year_is_read_in_any_format_of_a_number(written, text):
    assert read_fields(written(f"Parcelle;Campagne|A;{text}")).harvest_year == 2021


def test_an_area_whose_decimals_look_like_a_year_is_no_year(written):
    table = read_fields(written("Total;12,2010|Parcelle;Surface|A;12,2010"))
    assert table.seasons[0].description == {"area_ha": 12.201}


def test_a_year_that_a_spreadsheet_has_rounded_is_refused(written):
    with pytest.raises(xitek.InputError, match="as in 2027"):
        read_fields(written("Parcelle;Campagne|A;2,02E+03"))


def test_the_year_comes_from_the_dates_or_else_is_the_coming_harvest(written):
    dated = read_year(written("Parcelle;date_semis;date_N1|A;15/10/2019;20/02"))
    assert dated.seasons[0].values()["date_N1"] == datetime.date(2020, 2, 20)
    assert dated.notes == ("These are the fields of the 2020 harvest.",)
    assert read_fields(written("Parcelle|A")).assumed_year == coming_harvest()
    assert read_fields(written("Parcelle;Rendement|A;80")).assumed_year == coming_harvest() - 1


def test_typed_values_fill_only_the_empty_cells(written):
    path = written("Parcelle;qt_N1;reliquat;nitrogen|A;50;;|B;;30;25/04=60")
    typed = {"qt_N1": 40, "date_N1": "20/02", "reliquat": "45", "nitrogen": {"28/03": 80}}
    first, second = read_year(path, typed, year=2027).seasons
    assert [each.amount for each in first.work(Work.NITROGEN)] == [50, 80]
    assert [each.amount for each in second.work(Work.NITROGEN)] == [40, 60]
    assert [each.values()["reliquat"] for each in (first, second)] == [45, 30]


def test_days_of_the_season_count_from_september_in_leap_years_too():
    season = read_season({}, 2028)
    days = [datetime.date(2027, 8, 20), datetime.date(2027, 9, 1), datetime.date(2028, 3, 1)]
    assert list(map(season.day, days)) == [-12, 0, 30 + 31 + 30 + 31 + 31 + 28]


@pytest.mark.parametrize("read", [read_fields, xitek.read_weather, xitek.read_trials])
@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b'[{"field": "A", "date": "2020-01-01"}]', "JSON"),
        (b'<?xml version="1.0"?>\n<parcelle>\n<nom>A</nom>\n</parcelle>', "XML"),
        (b"<ilots>\n <parcelle numero='1'/>\n</ilots>", "XML"),
        (b"\x03\x7c\x02\x01" + bytes(28) + b"NOM".ljust(11, b"\0") + b"C" + bytes(20), "dBase"),
    ],
)
def test_other_formats_are_refused_by_name(tmp_path, read, content, name):
    (tmp_path / "plots.csv").write_bytes(content)
    with pytest.raises(MISTAKES, match=f"is (a )?{name}.*CSV"):
        read(tmp_path if read is xitek.read_trials else tmp_path / "plots.csv")


def test_too_many_fields_are_refused(written):
    lines = "".join(f"{n},craie\n" for n in range(MAX_FIELDS + 1))
    with pytest.raises(xitek.InputError, match="20,000 fields"):
        read_fields(written(f"field,soil\n{lines}"))


def test_a_log_with_a_row_for_each_pass_is_one_record(rows):
    (field,) = rows(
        "Parcelle;Date;Produit;Quantité;Unité|A;20/02/2027;Ammonitrate 27;200;kg/ha"
        "|A;01/03/2027;Lisier de porcs;30;m3/ha|A;25/03/2027;Solution 39;200;L/ha"
        "|A;02/05/2027;Urée;40;u"
    )
    assert field["manure"] == "lisier de porcs 30 01/03/2027"
    assert field["nitrogen"] == (
        "20/02/2027=54 ammonitrate 27 + 25/03/2027=78 solution + 02/05/2027=40 uree"
    )


@pytest.mark.parametrize(
    ("table", "cells"),
    [
        ("Date;Dose (kg N/ha)|A;20/02;40", {"nitrogen": "20/02/2027=40"}),
        ("Date apport;Engrais;N (kg/ha)|A;20/02;urée;40", {"nitrogen": "20/02/2027=40 uree"}),
        ("nitrogen|A;20/02=100 L solution", {"nitrogen": "20/02/2027=39 solution"}),
        ("nitrogen|A;20/02=100 kg d'urée", {"nitrogen": "20/02/2027=46 uree"}),
        ("nitrogen|A;20/02=100 kg N urée", {"nitrogen": "20/02/2027=100 uree"}),
        ("1er apport (u);Date 1er apport|A;40;20/02", {"qt_N1": 40, "date_N1": "20/02/2027"}),
        ("N1;Dose N2|A;40;80", {"qt_N1": 40, "qt_N2": 80}),
        ("Effluent|A;lisier 30m3 mars", {"manure": "lisier 30 15/03/2027"}),
        ("Contenance|A;12 ha 05 a 40 ca", {"area_ha": 12.054}),
        ("Campagne;Assolement|A;26/27;Colza associé", {"crop": "colza"}),
    ],
)
def test_an_advisers_own_wording_is_read(rows, table, cells):
    assert rows(f"Parcelle;{table}") == [{"field": "A", **cells}]


@pytest.mark.parametrize("years", ["2026;2027", "Récolte 2026;Récolte 2027"])
def test_a_rotation_gives_the_crop_and_the_previous_one(written, years):
    table = read_year(written(f"Parcelle;{years}|La Somme;blé;colza|B;pois;"))
    assert [dict(season.description) for season in table.seasons] == [
        {"previous_crop": "ble", "crop": "colza"},
        {"previous_crop": "pois"},
    ]
    assert "These have no crop, and count as wheat: B." in table.notes


@pytest.mark.parametrize(("unit", "is_asked"), [("kg/ha", True), ("kg N/ha", False), ("u", False)])
def test_plain_kilograms_beside_a_fertiliser_are_questioned(unit, is_asked):
    season = read_season({f"1er apport ({unit})": 150, "Produit 1er apport": "ammonitrate"})
    assert any("as nitrogen, not product" in note for note in season.notes) == is_asked


def test_a_year_that_was_guessed_from_a_yield_is_said():
    table = read_year([{"Parcelle": "A", "Rendement": 85}])
    assert table.notes == (f"These are the fields of the {coming_harvest() - 1} harvest.",)
