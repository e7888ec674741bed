import io
import re

import openpyxl
import pytest

import xitek
from xitek.sheets.opening import open_rules
from xitek.sheets.writing import Export


@pytest.fixture
def export(path, edit):
    edit("SI INN < 0,8", "SI INN < 1")
    setting, sheet, _ = open_rules(path)
    return Export.of(sheet, setting, "en")


def dose_at(table, row, balance):
    ends = [[float(end) for end in cell.split("–")] for cell in table.rows[0].cells]
    return next(d for d, e in zip(row.cells, ends, strict=True) if e[0] <= balance <= e[-1])


def test_the_balance_caps_the_first_dose(export):
    assert [(row.label, list(row.cells)) for row in export.dose_tables[0].rows] == [
        ("bilan", ["40", "50–280"]),
        ("reliquat ≤ 70", [40, 50]),
        ("reliquat > 70", [0, 0]),
    ]


def test_the_last_dose_is_what_advise_gives_on_each_side_of_the_laws_threshold(export, path):
    table, readings = (
        export.dose_tables[-1],
        {"INN < 0.9": 0.85, "0.9 ≤ INN < 1": 0.95, "INN ≥ 1": 1},
    )
    first, second, *rows = table.rows[1:6]
    assert [row.label for row in rows] == list(readings)
    for balance in (120, 170, 200):
        given = {"qt_N1": dose_at(table, first, balance), "qt_N2": dose_at(table, second, balance)}
        for row in rows:
            known = given | {"bilan": balance, "INN": readings[row.label], "variete": "LG Absalon"}
            assert (
                dose_at(table, row, balance) == xitek.advise(path, "N3", known).decisions["qt_N3"]
            )


def test_the_page_and_the_workbook_hold_the_tables(export, tmp_path):
    for name in ("sheet.html", "sheet.xlsx"):
        export.write(tmp_path / name)
    assert (
        len(re.findall('<table class="doses">', (tmp_path / "sheet.html").read_text("utf-8"))) == 3
    )
    doses = openpyxl.load_workbook(io.BytesIO((tmp_path / "sheet.xlsx").read_bytes()))["Doses"]
    assert ("reliquat ≤ 70", 40, 50) in [row[:3] for row in doses.values]
    assert xitek.check_rules(tmp_path / "sheet.xlsx").sheet == export.sheet
