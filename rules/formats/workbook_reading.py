"""Read a workbook back, as a reviewer left it."""

import io
import warnings
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from rules.errors import RuleError
from rules.formats.rows import column_of, draft_of_table, is_header
from rules.statements import Draft

MAX_UNPACKED_BYTES = 30_000_000
_EXCEL_ROWS = 1_048_576
_COLUMNS_READ = 50

_Table = list[tuple[int, list[str]]]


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
