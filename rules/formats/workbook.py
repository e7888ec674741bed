"""The reviewer's workbook: a row a rule, its evidence, and a column for comments."""

import io
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from rules.errors import RuleError
from rules.formats.rows import Row, column_of, draft_of_table, is_header
from rules.formats.wording import WORDING
from rules.statements import Draft

MAX_UNPACKED_BYTES = 30_000_000
_EXCEL_ROWS = 1_048_576
_COLUMNS_READ = 50
_WIDTHS = {"rule": 7, "if": 32, "then": 70, "at_edge": 20, "comment": 40}
_EDITABLE = ("if", "then", "comment")
_FOR_XITEK_ONLY = ("heading", "format_version")

_Table = list[tuple[int, list[str]]]


def write_workbook(rows: Sequence[Row], notes: Sequence[str], lang: str) -> bytes:
    words, columns = WORDING[lang], list(rows[0])
    workbook = Workbook()
    page = workbook.worksheets[0]
    page.title = words["title"]
    _append(page, [words.get(column, column) for column in columns])
    for row in rows:
        _append(page, [row.get(column) for column in columns])
    for index, column in enumerate(columns, start=1):
        letter = get_column_letter(index)
        page.column_dimensions[letter].width = _WIDTHS.get(column, 11)
        page.column_dimensions[letter].hidden = column in _FOR_XITEK_ONLY
        header, *cells = page[letter]
        header.font = Font(bold=True, color="FFFFFF")
        header.fill = PatternFill("solid", fgColor="2F4F3E")
        for cell, row in zip(cells, rows, strict=True):
            cell.border = Border(top=Side("thin" if row["rule"] == 1 else "hair"))
            if column in _EDITABLE:
                cell.fill = PatternFill("solid", fgColor="FFFBEA")
                cell.number_format = "@"  # what the reviewer types stays text too
            elif column == "fires_share" or column.startswith("gain"):
                cell.number_format = "0%" if column == "fires_share" else "0.0"
            elif column in _FOR_XITEK_ONLY:
                cell.alignment = Alignment(wrap_text=False)
    page.freeze_panes = "C2"
    page.page_setup.orientation = "landscape"
    page.page_setup.fitToHeight = 0
    page.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    guide = workbook.create_sheet(words["notes"])
    guide.column_dimensions["A"].width = 120
    for note in notes:
        _append(guide, [note])
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def _append(page: Worksheet, values: Sequence[object]) -> None:
    page.append([None if value == "" else value for value in values])
    for cell in page[page.max_row]:
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        if isinstance(cell.value, str):
            cell.data_type = "s"  # never a formula


def read_workbook(path: Path) -> Draft:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise RuleError(f"{path}: over {MAX_UNPACKED_BYTES // 10**6} MB once unpacked")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions
            closing(load_workbook(io.BytesIO(path.read_bytes()), read_only=True)) as workbook,
        ):
            tables = {page.title: _table(page, path) for page in workbook.worksheets}
    except RuleError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise RuleError(
            f"{path} is not a readable workbook ({error}). Save it again as .xlsx"
        ) from None
    titles = [title for title, table in tables.items() if any(is_header(row) for _, row in table)]
    if not titles:
        raise RuleError(
            f"{path}: no worksheet has the columns Étape, SI and ALORS. "
            "`xitek rules export RULES --out rules.xlsx` writes a workbook to start from"
        )
    if any(tables[title] != tables[titles[0]] for title in titles):
        raise RuleError(f"{path}: worksheets {' and '.join(titles)} hold different rules. Keep one")
    return draft_of_table(tables[titles[0]], str(path), "row")


def _table(page: Any, path: Path) -> _Table:
    page.reset_dimensions()  # some programs store a wrong size
    table: _Table = []
    rule_columns: list[int] = []
    for number, cells in enumerate(page.iter_rows(max_row=_EXCEL_ROWS), start=1):
        texts = ["" if cell.value is None else str(cell.value) for cell in cells[:_COLUMNS_READ]]
        if not any(texts):
            continue
        table.append((number, texts))
        if any(cells[i].font.strike for i in rule_columns if i < len(texts) and texts[i]):
            raise RuleError(
                f"{path}, row {number}: this rule is struck out. Delete it, or clear the strike"
            )
        if is_header(texts):
            rule_columns = [i for i, text in enumerate(texts) if column_of(text) in ("if", "then")]
    return table
