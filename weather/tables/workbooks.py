"""Rows of an .xlsx, .xls or .ods workbook, within stated limits."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import python_calamine

from weather.errors import TableError
from weather.tables.files import Row, check_size, signature

MAX_WORKBOOK_BYTES = 300_000_000  # unpacked
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    return signature(path) in (_ZIP, _OLD_EXCEL)


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as a spreadsheet shows it: 40, not 40.0
    return value.value if isinstance(value, python_calamine.CellError) else str(value)


def _rows(sheet: python_calamine.CalamineSheet) -> Iterator[Row]:
    if sheet.start:
        margin = [""] * sheet.start[1]
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for number, values in enumerate(rows, start=1):
            yield number, [*margin, *map(_text, values)]


def workbook_rows(path: Path, max_bytes: int = MAX_WORKBOOK_BYTES) -> dict[str, Iterator[Row]]:
    """The rows of each visible sheet, by its title. Cells are text; formulas give their result."""
    check_size(path, path.stat().st_size, max_bytes)
    try:
        if signature(path) == _ZIP:
            with zipfile.ZipFile(path) as archive:
                check_size(path, sum(part.file_size for part in archive.infolist()), max_bytes)
        workbook = python_calamine.load_workbook(io.BytesIO(path.read_bytes()))
        return {
            sheet.name: _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
            for sheet in workbook.sheets_metadata
            if sheet.visible == python_calamine.SheetVisibleEnum.Visible
            and sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
        }
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise TableError(
            "{file} is not a readable workbook ({detail}). If it is an archive, unpack it; "
            "otherwise save it again as .xlsx or CSV, with no password."
        ).format(file=path, detail=error) from None
