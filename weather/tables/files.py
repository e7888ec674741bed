"""Lines of a text file, gzipped or not, and rows of a workbook, within stated limits."""

import gzip
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import charset_normalizer

from weather.errors import WeatherError

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

Row = tuple[int, list[str]]  # the line or row number that the user sees, and the cells

MAX_ROWS = 5_000_000
MAX_TEXT_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_LINE_CHARACTERS = 100_000
HEAD_LINES = 300  # a header must start within these
_CHUNK_BYTES = 1 << 20


def _signature(path: Path) -> bytes:
    if not path.is_file():
        cause = "is a folder: name the files in it" if path.is_dir() else "does not exist"
        raise WeatherError(f"{path} {cause}.")
    with path.open("rb") as file:
        return file.read(4)


def is_workbook(path: Path) -> bool:
    if _signature(path) == b"\xd0\xcf\x11\xe0":
        raise WeatherError(f"{path} is an old .xls or a locked workbook. Save it as .xlsx or CSV.")
    return _signature(path) == b"PK\x03\x04"


@contextmanager
def _unpacked(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    try:
        with gzip.open(path) if _signature(path)[:2] == b"\x1f\x8b" else path.open("rb") as file:
            yield file
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise WeatherError(f"{path} is a damaged gzip file ({error}). Fetch it again.") from None


def _encoding(content: bytes, path: Path) -> str:
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=100)
    if not matches:
        raise WeatherError(f"{path} is not text that XITEK can read. Save it as CSV UTF-8.")
    # By order, not by score: tables are too unlike prose, and UTF-8 also decodes as cp1252.
    return min((match.encoding for match in matches), key=encodings.index)


def decode(content: bytes, path: Path) -> str:
    return content.decode(_encoding(content, path)).removeprefix("\ufeff")


def _too_large(path: Path, limit: str) -> WeatherError:
    return WeatherError(f"{path} is over the limit of {limit}. Keep only the rows that you need.")


def check_size(path: Path) -> None:
    """Refuse an oversized text file before any of it is kept in memory."""
    size = feeds = returns = 0
    with _unpacked(path) as file:
        while chunk := file.read(_CHUNK_BYTES):
            size += len(chunk)
            feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
            if size > MAX_TEXT_BYTES:
                raise _too_large(path, f"{MAX_TEXT_BYTES // 10**6:,} MB unpacked")
            if max(feeds, returns) > MAX_ROWS:
                raise _too_large(path, f"{MAX_ROWS:,} lines")


def lines(path: Path) -> Iterator[str]:
    with _unpacked(path) as file:
        sample = file.read(_CHUNK_BYTES)
        if len(sample) == _CHUNK_BYTES:
            sample = sample[: sample.rfind(b"\n")]  # never in the middle of a character
        file.seek(0)
        text = io.TextIOWrapper(file, _encoding(sample, path), errors="replace")
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise _too_large(path, f"{MAX_LINE_CHARACTERS:,} characters in a line")
            yield line.removeprefix("\ufeff")


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a text file that are not blank, with their numbers."""
    check_size(path)
    for number, line in enumerate(lines(path), start=1):
        if line.strip():
            yield number, line.rstrip()


def first_lines(path: Path) -> list[str]:
    """The top of a text file; nothing for a workbook."""
    return [] if is_workbook(path) else [line.rstrip() for line in islice(lines(path), HEAD_LINES)]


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


def _sheet_rows(sheet: "Worksheet", path: Path) -> Iterator[Row]:
    sheet.reset_dimensions()  # type: ignore[attr-defined]  # some programs state a wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
    while True:
        with _reading_workbook(path):
            batch = list(islice(rows, 100))
        if not batch:
            return
        for number, values in batch:
            if number > MAX_ROWS:
                raise _too_large(path, f"{MAX_ROWS:,} rows")
            yield number, ["" if value is None else str(value) for value in values]


def sheets(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """The title and the rows, as text, of each visible sheet."""
    import openpyxl  # slow to import, and most files are text

    with _reading_workbook(path):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise _too_large(path, f"{MAX_WORKBOOK_BYTES // 10**6} MB unpacked for a workbook")
        content = io.BytesIO(path.read_bytes())
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _sheet_rows(sheet, path)
