"""Rows of a workbook, within stated limits."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from weather.errors import WeatherError
from weather.tables.files import MAX_ROWS, Row, too_large

MAX_WORKBOOK_BYTES = 100_000_000


@contextmanager
def _reading_workbook(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            yield
    except WeatherError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise WeatherError(
            f"{path} is not a readable .xlsx workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


def _sheet_rows(sheet: Any, path: Path) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
    while True:
        with _reading_workbook(path):
            batch = list(islice(rows, 100))
        if not batch:
            return
        for number, values in batch:
            if number > MAX_ROWS:
                raise too_large(path, f"{MAX_ROWS:,} rows")
            yield number, ["" if value is None else str(value) for value in values]


def sheets(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """The title and the rows, as text, of each visible sheet."""
    import openpyxl  # slow to import, and most files are text

    with _reading_workbook(path):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise too_large(path, f"{MAX_WORKBOOK_BYTES // 10**6} MB unpacked for a workbook")
        content = io.BytesIO(path.read_bytes())
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _sheet_rows(sheet, path)
