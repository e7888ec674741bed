"""The text of a file, gzipped or not: the one place where bytes become text."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from weather.errors import TableError
from weather.notes import Note

Row = tuple[int, list[str]]  # the line or row number that the user sees, and the cells

MAX_ROWS = 5_000_000
MAX_TEXT_BYTES = 1_000_000_000
MAX_LINE_CHARACTERS = 100_000
_CHUNK_BYTES = 1 << 20
_NETCDF = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
# A version, the date of the last change, and the name and type of the first column.
_DBASE = re.compile(
    rb"[\x03-\x05\x30-\x32\x83\x8b\xf5].[\x00-\x0c][\x00-\x1f].{39}[A-Z]", re.DOTALL
)
_MARKUP = re.compile(
    r"\s*<(\?xml|!--|!doctype|[a-z][\w:.-]*[^<>]{0,2000}>[^<]{0,2000}<[/\w])", re.I
)


def signature(path: Path) -> bytes:
    if not path.is_file():
        raise TableError(
            "{file} is a folder: name the files in it."
            if path.is_dir()
            else "{file} does not exist.",
            file=path,
        )
    with path.open("rb") as file:
        return file.read(4)


def too_large(source: Path | str, limit: str) -> TableError:
    return TableError(
        "{source} is over the limit of {limit}. Keep only what you need of it."
    ).format(source=source, limit=limit)


def check_size(path: Path, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        size = max_bytes // (10**6 if max_bytes >= 10**6 else 1000)
        raise too_large(path, Note("{size:,} MB" if max_bytes >= 10**6 else "{size} kB", size=size))


def _content(path: Path, max_bytes: int) -> bytes:
    """Measured first, so that an oversized file is refused before any of it is kept in memory."""
    size = feeds = returns = 0
    try:
        with gzip.open(path) if signature(path)[:2] == b"\x1f\x8b" else path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                size += len(chunk)
                feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
                check_size(path, size, max_bytes)
                if max(feeds, returns) > MAX_ROWS:
                    raise too_large(path, Note("{most:,} lines", most=MAX_ROWS))
            file.seek(0)
            return file.read(size)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise TableError(
            "{file} is a damaged gzip file ({detail}). Fetch it again.", file=path, detail=error
        ) from None


def read_text(path: str | Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252, with every line ending in a line feed."""
    # Tables are too unlike prose to be scored. With no sample to score, the first encoding that
    # decodes the whole file is taken.
    content = _content(Path(path), max_bytes)
    if _DBASE.match(content):
        raise TableError(
            "{file} is a dBase file: open it in a spreadsheet, and save it as CSV.", file=path
        )
    if content.startswith(_NETCDF):
        raise TableError(
            "{file} is a NetCDF file. Order the data as text, or export one cell as CSV.", file=path
        )
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise TableError(
            "{file} is not a text file that XITEK can read. Save it as UTF-8.", file=path
        )
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    if _MARKUP.match(text):
        raise TableError(
            "{file} is XML or a web page, and not a table: export it as CSV from the program that "
            "wrote it, or open it in a spreadsheet and save it as CSV."
        ).format(file=path)
    return text


def numbered_lines(text: str, source: str) -> Iterator[tuple[int, str]]:
    """Each line of `read_text`, one at a time and with its end, so that the text is not copied."""
    for number, line in enumerate(re.finditer(r".*\n|.+", text), start=1):
        if line.end() - line.start() > MAX_LINE_CHARACTERS:
            raise too_large(source, Note("{most:,} characters in a line", most=MAX_LINE_CHARACTERS))
        yield number, line[0]
