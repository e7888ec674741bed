"""Lines of a text file, gzipped or not, within stated limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import charset_normalizer

from weather.errors import WeatherError

Row = tuple[int, list[str]]  # the line or row number that the user sees, and the cells

MAX_ROWS = 5_000_000
MAX_TEXT_BYTES = 1_000_000_000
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
        raise WeatherError(f"{path} is not a text file that XITEK can read. Save it as UTF-8.")
    # By order, not by score: tables are too unlike prose, and UTF-8 also decodes as cp1252.
    return min((match.encoding for match in matches), key=encodings.index)


def decode(content: bytes, path: Path) -> str:
    return content.decode(_encoding(content, path)).removeprefix("\ufeff")


def too_large(path: Path, limit: str) -> WeatherError:
    return WeatherError(f"{path} is over the limit of {limit}. Keep only the rows that you need.")


def check_size(path: Path) -> None:
    """Refuse an oversized text file before any of it is kept in memory."""
    size = feeds = returns = 0
    with _unpacked(path) as file:
        while chunk := file.read(_CHUNK_BYTES):
            size += len(chunk)
            feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
            if size > MAX_TEXT_BYTES:
                raise too_large(path, f"{MAX_TEXT_BYTES // 10**6:,} MB unpacked")
            if max(feeds, returns) > MAX_ROWS:
                raise too_large(path, f"{MAX_ROWS:,} lines")


def lines(path: Path) -> Iterator[str]:
    with _unpacked(path) as file:
        sample = file.read(_CHUNK_BYTES)
        if len(sample) == _CHUNK_BYTES:
            sample = sample[: sample.rfind(b"\n")]  # never in the middle of a character
        file.seek(0)
        text = io.TextIOWrapper(file, _encoding(sample, path), errors="replace")
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise too_large(path, f"{MAX_LINE_CHARACTERS:,} characters in a line")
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
