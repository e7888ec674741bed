"""The rows of a fields table, from a file or from Python."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias
from unicodedata import normalize

from rules.names import fold
from weather import tables
from xitek.errors import InputError
from xitek.fields.columns import column_of, is_ours, misspelt
from xitek.storage.cells import from_text
from xitek.wheat.parcel_words import (
    AREA,
    MANURE,
    NAME,
    NOTHING,
    PREVIOUS_CROP,
    PRODUCTS,
    SOIL,
    products_in,
)

if TYPE_CHECKING:
    import pandas as pd

Fields: TypeAlias = "str | Path | pd.DataFrame | Sequence[Mapping[str, Any]]"

MAX_FIELDS = 20_000
MAX_FILE_BYTES = 20_000_000
MAX_NAME_CHARACTERS = 200
_EMPTY = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "nd"}
_TOTAL = re.compile(r"(sous.?)?(totale?|totaux|somme|sum)\b", re.IGNORECASE)


@dataclass(frozen=True)
class FieldRow:
    """`cells` are those that are filled, by `column_of` their header. `place` starts a message."""

    place: str
    cells: Mapping[str, Any]

    @property
    def name(self) -> str:
        return str(self.cells.get(NAME, ""))

    def error(self, cause: object) -> InputError:
        place = f"{self.place} ({self.name})" if self.place and self.name else self.place
        return InputError(f"{place}: {cause}" if place else str(cause))

    def over(self, common: "FieldRow") -> "FieldRow":
        """With its empty cells taken from `common`."""
        filled = set(map(fold, self.cells)) if common.cells else ()
        taken = {
            column: cell for column, cell in common.cells.items() if fold(column) not in filled
        }
        return replace(self, cells={**self.cells, **taken})


def read_fields(fields: Fields, source: str = "fields") -> tuple[FieldRow, ...]:
    """From CSV or a workbook, a DataFrame, or a list of rows, which messages call `source`."""
    if isinstance(fields, str | Path):
        source, rows = str(fields), _rows_of_file(Path(fields))
    else:
        records: Any = fields if isinstance(fields, Sequence) else fields.to_dict("records")
        rows = (row_of(each, f"{source}, row {n}") for n, each in enumerate(records, start=1))
    found = tuple(islice(rows, MAX_FIELDS + 1))
    if len(found) > MAX_FIELDS:
        raise _too_many(source)
    if not found:
        raise InputError(f"{source} holds no field: give a row for each")
    for column in dict.fromkeys(column for row in found for column in row.cells):
        if not is_ours(column) and (meant := misspelt(column)):
            raise InputError(f'{source}: unknown column "{column}": did you mean {meant}?')
    _check_names(found)
    return found


def row_of(typed: Mapping[Any, Any], place: str = "") -> FieldRow:
    """None, NaN and a dash stand for an empty cell."""
    if not isinstance(typed, Mapping):
        raise InputError(f'{place}: write a table such as {{field = "A", soil = "craie"}}')
    cells: dict[str, Any] = {}
    for header, cell in typed.items():
        column = column_of(str(header))
        if isinstance(cell, str):
            cell = " ".join(normalize("NFC", from_text(cell.strip(" \0"))).split())
        is_named = column == NAME and isinstance(cell, str) and cell
        if not is_named and (cell is None or str(cell).lower() in _EMPTY):
            continue
        if column in PRODUCTS and not isinstance(cell, list | tuple | Mapping):
            cells[MANURE] = _with_spreading(cells.get(MANURE), column, str(cell))
        elif column in cells:
            raise FieldRow(place, cells).error(f"{column} is given twice: keep one")
        else:
            cells[column] = cell
    return FieldRow(place, cells)


def _with_spreading(earlier: str | None, product: str, cell: str) -> str:
    """Under the header "lisier", 30 is "lisier 30"."""
    if fold(cell) in NOTHING:
        return earlier or cell
    is_bare = re.match(r"-?\d", cell) and not products_in(cell)
    spreading = f"{product} {cell}" if is_bare else cell
    return f"{earlier} + {spreading}" if earlier and fold(earlier) not in NOTHING else spreading


def _check_names(rows: Iterable[FieldRow]) -> None:
    first: dict[str, FieldRow] = {}
    for row in rows:
        if not 0 < len(row.name) <= MAX_NAME_CHARACTERS:
            raise InputError(
                f"{row.place}: give the field a name of at most {MAX_NAME_CHARACTERS} characters, "
                f"under {NAME} or parcelle"
            )
        if (twin := first.setdefault(row.name.casefold(), row)) is not row:
            place = twin.place.rpartition(", ")[2]
            raise row.error(f"this field is already on {place}: give each its own name")


def _too_many(source: str) -> InputError:
    return InputError(f"{source} is over the limit of {MAX_FIELDS:,} fields: split it")


def _rows_of_file(path: Path) -> Iterator[FieldRow]:
    table = _table_in(path)
    headers = [header for header in table.header if header]
    columns = [fold(column_of(header)) for header in headers]
    for header, column in zip(headers, columns, strict=True):
        if columns.count(column) > 1:
            raise InputError(f"{table.source}: two columns give {column_of(header)}: keep one")
    filled = (row for row in table.rows if any(row[1]))
    lines = list(islice(filled, 2 * MAX_FIELDS))
    if len(lines) == 2 * MAX_FIELDS:
        raise _too_many(table.source)
    places = {header: place for place, header in enumerate(table.header) if header}
    cells = replace(table, rows=iter(lines)).read(places)
    word, last = "line" if table.separator else "row", len(table.above) + 1
    for rank, (number, *texts) in enumerate(cells.itertuples(name=None)):
        row = row_of(dict(zip(headers, texts, strict=True)), f"{table.source}, {word} {number}")
        is_remark = not any(texts[1:]) and (texts[0].startswith("#") or number > last + 1)
        if row.cells and not (is_remark or _is_total(row) or (not rank and _gives_units(row))):
            last = number
            yield row


def _is_total(row: FieldRow) -> bool:
    first = str(next(iter(row.cells.values())))
    return bool(_TOTAL.match(first)) and not {SOIL, PREVIOUS_CROP} & row.cells.keys()


def _gives_units(row: FieldRow) -> bool:
    return NAME not in row.cells and fold(str(row.cells.get(AREA))) == "ha"


def _table_in(path: Path) -> "tables.Table":
    def names_fields(cells: list[str]) -> bool:
        return NAME in map(column_of, cells)

    def describes_fields(cells: list[str]) -> bool:
        return names_fields(cells) and sum(is_ours(column_of(cell)) for cell in cells) > 1

    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB: split it")
    found = tables.find_tables(path, describes_fields) or tables.find_tables(path, names_fields)
    if not found:
        raise InputError(
            f"{path} has no column {NAME} or parcelle: head the table with {NAME}, {AREA}, "
            f"{SOIL} and {PREVIOUS_CROP}, or parcelle, surface, sol and précédent"
        )
    if len(found) > 1:
        sheets = " and ".join(table.source.removeprefix(f"{path}, ") for table in found)
        raise InputError(f"{path} lists fields in {sheets}: keep one, or hide the others")
    return found[0]
