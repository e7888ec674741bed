import csv
import html
import json
import zipfile
from dataclasses import replace

import pytest
from openpyxl import load_workbook
from openpyxl.styles import Font, PatternFill

from rules import Printer, RuleError
from xitek.language import Language, translated
from xitek.sheets.reading import read_rules
from xitek.sheets.writing import Export

N3 = "SI INN < 0,9 ET reserve_eau > 50 ALORS qt_N3 = 60\nSINON qt_N3 = 30"
N3_ROW = 5  # below the header and the three stages before


@pytest.fixture
def sheet(sheet_with):
    return sheet_with(N3=N3)


@pytest.fixture
def written(tmp_path, sheet):
    def write(ending, sheet=sheet, lang="fr"):
        path = tmp_path / f"rules.{ending}"
        Export(sheet, (), say=Language(lang)).write(path, force=True)
        return path

    return write


@pytest.fixture
def edited_workbook(written):
    def edit(change):
        path = written("xlsx")
        workbook = load_workbook(path)
        change(workbook.active)
        workbook.save(path)
        return path

    return edit


def test_a_workbooks_rows_are_tall_enough_for_their_clauses(written):
    heights = load_workbook(written("xlsx")).active.row_dimensions
    two_clauses, one_clause = heights[N3_ROW].height, heights[N3_ROW + 1].height
    assert two_clauses >= 2 * 14 > one_clause


def test_a_reviewers_edits_are_read_back(edited_workbook, vocabulary, sheet_with):
    def review(page):
        page.insert_rows(N3_ROW + 1)
        page.cell(N3_ROW + 1, 3, "si inn > 1.1\nN_sol > 80")
        page.cell(N3_ROW + 1, 4, "qt_N3 = 0")
        page.cell(N3_ROW + 1, 5, "trop vert")
        page.insert_rows(1, 2)
        page["A1"] = "Relu en mars"
        page.cell(500, 1).fill = PatternFill("solid", fgColor="FFFF00")

    added = "\nSI INN > 1,1 ET N_sol > 80 ALORS qt_N3 = 0 # trop vert\n"
    assert read_rules(edited_workbook(review), vocabulary) == sheet_with(N3=N3.replace("\n", added))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda page: page.cell(N3_ROW, 4, "qt_N3 = soixante"), "row 5: unknown name"),
        (lambda page: page.cell(N3_ROW, 4, 60), "row 5: expected a name"),
        (lambda page: page.cell(N3_ROW, 2, 3), "row 6: rule 2 of stage N3 stands below rule 3"),
        (
            lambda page: setattr(page.cell(N3_ROW, 4), "font", Font(strike=True)),
            "row 5: .*struck out",
        ),
        (lambda page: page.delete_rows(N3_ROW + 1), "row 5: uncovered"),
        (lambda page: page.delete_cols(4), "no worksheet has the columns"),
    ],
)
def test_a_faulty_workbook_names_the_row(edited_workbook, vocabulary, change, cause):
    with pytest.raises(RuleError, match=cause):
        read_rules(edited_workbook(change), vocabulary)


@pytest.mark.parametrize(
    ("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8")]
)
def test_csv_as_spreadsheets_save_it(written, vocabulary, sheet, separator, encoding):
    path = written("csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = (row[::-1] for row in csv.reader(file, delimiter=";"))
    with path.open("w", encoding=encoding, newline="") as file:
        table = [["Règles révisées"], [], [name.upper() for name in header], *rows, [""] * 5]
        csv.writer(file, delimiter=separator).writerows(table)
    assert read_rules(path, vocabulary) == sheet


def test_a_decimal_comma_that_splits_a_cell_is_refused(written, vocabulary):
    path = written("csv", lang="en")
    path.write_bytes(path.read_bytes().replace(b"recolte = 15", b"recolte = 15,5"))
    with pytest.raises(RuleError, match=r"line 7: .*quotation marks"):
        read_rules(path, vocabulary)


def test_edited_json(written, vocabulary, sheet_with):
    path = written("json")
    content = json.loads(path.read_text(encoding="utf-8"))
    content["rules"][3]["if"] = "INN < 0.8"
    path.write_text(json.dumps(content))
    assert read_rules(path, vocabulary) == sheet_with(
        N3="SI INN < 0,8 ALORS qt_N3 = 60\nSINON qt_N3 = 30"
    )
    path.write_text(json.dumps(content | {"format_version": 2}))
    with pytest.raises(RuleError, match="upgrade"):
        read_rules(path, vocabulary)


def test_damaged_and_oversized_workbooks(tmp_path, written, vocabulary):
    path = written("xlsx")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(RuleError, match="not a readable workbook"):
        read_rules(path, vocabulary)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 31_000_000)
    with pytest.raises(RuleError, match="limit of 30 MB"):
        read_rules(path, vocabulary)


def test_what_users_wrote_stays_text(written, sheet):
    text = "=SUM(A1) <b>x</b> [a](b) *c* | d"
    marked = replace(sheet, heading=text).with_rule(3, 0, replace(sheet.stages[3][0], comment=text))
    cells = [
        cell for page in load_workbook(written("xlsx", marked)) for row in page for cell in row
    ]
    assert {cell.data_type for cell in cells if cell.value == text} == {"s"}
    assert written("csv", marked).read_text(encoding="utf-8").count(f"'{text}") == 2
    assert written("html", marked).read_text(encoding="utf-8").count("&lt;b&gt;x&lt;/b&gt;") == 2
    escaped = r"\=SUM(A1) &lt;b>x&lt;/b> \[a\](b) \*c\* \| d"
    assert written("md", marked).read_text(encoding="utf-8").count(escaped) == 2


@pytest.mark.parametrize("ending", ["txt", "csv", "json", "xlsx", "md", "html"])
def test_every_format_says_how_a_formula_is_rounded(written, sheet_with, ending):
    sheet = sheet_with(N3="TOUJOURS qt_N3 = 90 - 0,4 * N_sol")
    notes = (
        note for held in sheet.stages for note in Printer(sheet.vocabulary).reading_notes(held)
    )
    (note,) = (translated(note, "fr") for note in notes)
    path = written(ending, sheet)
    if ending == "xlsx":
        assert note in [cell for row in load_workbook(path).active.values for cell in row]
    else:
        assert note in path.read_text("utf-8")


def test_a_workbook_keeps_text_that_looks_like_its_own_escapes(written, vocabulary, sheet):
    marked = replace(sheet, heading="a_x000D_b _x0041_x0042_ _x005F_")
    assert read_rules(written("xlsx", marked), vocabulary) == marked


def test_a_line_end_typed_in_excel_parts_two_clauses(edited_workbook, vocabulary, sheet):
    typed = "INN < 0,9_x000D_\nreserve_eau > 50"
    assert (
        read_rules(edited_workbook(lambda page: page.cell(N3_ROW, 3, typed)), vocabulary) == sheet
    )


def test_a_stray_quote_swallows_no_rule(written, vocabulary):
    path = written("csv")
    path.write_bytes(path.read_bytes().replace(b"qt_N3 = 60;", b'qt_N3 = 60;"see below'))
    with pytest.raises(RuleError, match=r"line 5: a quote"):
        read_rules(path, vocabulary)


def test_an_ods_workbook(tmp_path, written, vocabulary, sheet):
    def row(cells):
        texts = (f"<text:p>{html.escape(cell)}</text:p>" for cell in cells)
        tag = '<table:table-cell office:value-type="string">{}</table:table-cell>'
        return f"<table:table-row>{''.join(map(tag.format, texts))}</table:table-row>"

    def saved(style=""):
        with zipfile.ZipFile(tmp_path / "rules.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr(
                "content.xml", f'{style}<table:table table:name="R">{rows}</table:table>'
            )
        return tmp_path / "rules.ods"

    with written("csv").open(encoding="utf-8-sig", newline="") as file:
        rows = "".join(map(row, csv.reader(file, delimiter=";")))
    assert read_rules(saved(), vocabulary) == sheet
    with pytest.raises(RuleError, match="struck out"):
        read_rules(
            saved('<style:text-properties style:text-line-through-style="solid"/>'), vocabulary
        )
