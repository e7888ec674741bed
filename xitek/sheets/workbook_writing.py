"""The reviewer's workbook: a row a rule, its evidence, and a column for comments."""

import io
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Literal

from openpyxl import Workbook
from openpyxl.cell import Cell, MergedCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from xitek.language import Language
from xitek.sheets.dose_tables import HOW_TO_READ, DoseTable
from xitek.sheets.rows import HIDDEN_COLUMNS, TITLES, Row

_WIDTHS = {
    "rule": 9,
    "if": 32,
    "then": 70,
    "weighed_against": 26,
    "at_edge": 20,
    "comment": 40,
    "reading": 50,
}
_LINE_PT, _PADDING_PT, _TALLEST_ROW_PT = 15, 4, 409
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # in a workbook, _x000D_ is a line end
_EDITABLE = ("if", "then", "comment")


def write_workbook(
    rows: Sequence[Row],
    grids: Mapping[str, Sequence[Sequence[str]]],
    dose_tables: Sequence[DoseTable],
    notes: Sequence[str],
    say: Language,
) -> bytes:
    columns = list(rows[0])
    workbook = Workbook()
    page = workbook.worksheets[0]
    page.title = say("Management rules")
    _append(page, [c if c in HIDDEN_COLUMNS else say(TITLES[c]) for c in columns])
    for row in rows:
        _append(page, [row.get(column) for column in columns])
    for index, column in enumerate(columns, start=1):
        letter = get_column_letter(index)
        page.column_dimensions[letter].width = _WIDTHS.get(column, 14)
        page.column_dimensions[letter].hidden = column in HIDDEN_COLUMNS
        header, *cells = page[letter]
        style_header(header)
        for cell, row in zip(cells, rows, strict=True):
            cell.border = Border(top=Side("thin" if row.get("rule") == 1 else "hair"))
            if column in _EDITABLE:
                cell.fill = PatternFill("solid", fgColor="FFFBEA")
                cell.number_format = "@"  # what the reviewer types stays text too
            elif column == "fires_share" or column.startswith("gain"):
                cell.number_format = "0%" if column == "fires_share" else "0.0"
            elif column in HIDDEN_COLUMNS:
                cell.alignment = Alignment(wrap_text=False)
    for number, row in enumerate(rows, start=2):
        page.row_dimensions[number].hidden = "rule" not in row  # it holds a part of the study
    page.freeze_panes = "C2"
    if dose_tables:
        _fill_doses(workbook.create_sheet(say("Doses")), dose_tables, say)
    if grids:
        _fill_grids(workbook.create_sheet(say("At a glance")), grids)
    guide = workbook.create_sheet(say("Notes"))
    guide.column_dimensions["A"].width = 120
    for note in notes:
        _append(guide, [note])
    for each in workbook.worksheets:
        if each.title != say("Doses"):  # whose titles run across its narrow columns
            _fit_rows(each)
        fit_paper(each)
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def _fill_doses(page: Worksheet, tables: Sequence[DoseTable], say: Language) -> None:
    def add_text(text: str, is_bold: bool) -> None:
        for line in textwrap.wrap(text, 140):
            _append(page, [line])
            page.cell(page.max_row, 1).alignment = Alignment(wrap_text=False)
            page.cell(page.max_row, 1).font = Font("Calibri", 11, b=is_bold)

    add_text(say(HOW_TO_READ), is_bold=False)
    for table in tables:
        add_text(say(table.title), is_bold=True)
        for row in table.rows:
            _append(page, [say(row.label), *row.cells])
            label, *cells = page[page.max_row][: len(row.cells) + 1]
            lines = len(textwrap.wrap(str(label.value), _WIDTHS["if"] - 3))
            lines = max(lines, 2 * (row.kind == "heading"))
            page.row_dimensions[page.max_row].height = _LINE_PT * lines + _PADDING_PT
            for place, cell in enumerate(cells, start=2):
                cell.alignment = Alignment("center", "top", wrap_text=True)
                page.column_dimensions[get_column_letter(place)].width = 5
            for cell in (label, *cells):
                cell.border = boxed(Side("thin", color="AAB4AD"))
                if row.kind == "heading":
                    style_header(cell)
                elif row.kind == "given":
                    cell.fill = PatternFill("solid", fgColor="E9EFEA")
    page.column_dimensions["A"].width = _WIDTHS["if"]
    page.protection.sheet = True  # as an edit here would not be read back


def _fill_grids(page: Worksheet, grids: Mapping[str, Sequence[Sequence[str]]]) -> None:
    for title, grid in grids.items():
        for row in [[title], *grid]:
            _append(page, row)
    for index in range(1, page.max_column + 1):
        page.column_dimensions[get_column_letter(index)].width = 40
    page.protection.sheet = True  # as an edit here would not be read back


def _append(page: Worksheet, values: Sequence[object]) -> None:
    page.append([(cell_text(v) or None) if isinstance(v, str) else v for v in values])
    for cell in page[page.max_row]:
        cell.alignment = Alignment(wrap_text=True, vertical="top", horizontal="left", indent=1)
        if isinstance(cell.value, str):
            cell.data_type = "s"  # never a formula


def cell_text(text: str) -> str:
    """The text without the control characters that a workbook cannot hold, safe from escapes."""
    return _LIKE_AN_ESCAPE.sub("_x005F_", ILLEGAL_CHARACTERS_RE.sub("", text))


def style_header(cell: Cell | MergedCell) -> None:
    cell.font = Font("Calibri", 11, b=True, color="FFFFFF")
    cell.fill = PatternFill("solid", fgColor="2F4F3E")


def boxed(side: Side) -> Border:
    return Border(side, side, side, side)


def fit_paper(page: Worksheet, orientation: Literal["landscape", "portrait"] = "landscape") -> None:
    page.page_setup.orientation, page.page_setup.paperSize = orientation, Worksheet.PAPERSIZE_A4
    # In inches.
    page.page_margins = PageMargins(
        left=0.4, right=0.4, top=0.7, bottom=0.7, header=0.3, footer=0.3
    )
    page.page_setup.fitToHeight = 0
    page.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)


def _fit_rows(page: Worksheet) -> None:
    """Raise each row to its text. LibreOffice does not, and would show only the first clause."""
    for number, cells in enumerate(page.iter_rows(), start=1):
        line_counts = [
            sum(len(textwrap.wrap(line, int(column.width) - 3)) for line in cell.value.splitlines())
            for index, cell in enumerate(cells, start=1)
            if isinstance(cell.value, str)
            and not (column := page.column_dimensions[get_column_letter(index)]).hidden
        ]
        height_pt = _LINE_PT * max([1, *line_counts]) + _PADDING_PT
        page.row_dimensions[number].height = min(height_pt, _TALLEST_ROW_PT)
