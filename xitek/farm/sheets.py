"""The rows of a fields table as text, from a file, a DataFrame or a list of dictionaries."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from rules.names import fold
from weather import tables
from xitek.errors import InputError
from xitek.farm.cells import EMPTY, NUMBER, is_total, is_unit, read_number, text_of, with_units
from xitek.farm.columns import Heading, Schema, places_of, split_layer
from xitek.farm.layout import Layout, layout_of
from xitek.farm.names import CROPS, crop_named
from xitek.farm.operations import list_text
from xitek.farm.record import error_at
from xitek.farm.schema import AREA, BLOCK, COLUMNS, CROP, HORIZON, NAME, PREVIOUS_CROP, SOIL, YEAR
from xitek.language import Note

MAX_ROWS = 200_000
MAX_FILE_BYTES = 20_000_000
MAX_CELLS = 10_000_000
SEPARATORS = ";\t,|"


class Row(NamedTuple):
    place: str
    layout: Layout
    texts: Sequence[str]


def cell_text(cell: object) -> str:
    return list_text(cell) if isinstance(cell, list | tuple | Mapping) else text_of(cell)


def records_as_text(table: Any, source: str) -> list[dict[str, str]]:
    """The rows of a DataFrame or of a list of dictionaries, with every cell as text."""
    records = table if isinstance(table, Sequence) else table.to_dict("records")
    for number, record in enumerate(records, start=1):
        if not isinstance(record, Mapping):
            cause = Note("write a table such as {example}", example='{field = "A", soil = "craie"}')
            raise error_at(_row_place(source, number), "", cause)
    return [{str(header): cell_text(cell) for header, cell in each.items()} for each in records]


def rows_of_records(table: Any, source: str, known: Schema, told: Sequence[str] = ()) -> list[Row]:
    """Rows that are dictionaries. Without a `source`, they are typed, and have no place."""
    layout = cache(lambda headers: layout_of(headers, known, told))
    rows, records = [], records_as_text(table, source)
    _check_told(told, [*dict.fromkeys(chain(*records))], known, source)
    for number, record in enumerate(records, start=1):
        place = _row_place(source, number)
        try:
            rows.append(Row(place, layout(tuple(record)), list(record.values())))
        except InputError as cause:
            raise error_at(place, "", cause) from None
    return [row for row in rows if any(row.texts) or not source]


def _row_place(source: str, number: int) -> str:
    return source and Note("{source}, row {number}", source=source, number=str(number))


def rows_of_file(path: Path, known: Schema, told: Sequence[str], notes: list[str]) -> list[Row]:
    """The rows that are fields. Totals and remarks are named in `notes`."""
    table = _table_in(path, known, told)
    headers, body = _grid(table)
    _check_told(told, headers, known, table.source)
    for place, header in enumerate(headers):  # a depth that reads "0-30" is a horizon
        is_depth = (
            fold(header).startswith(("profondeur", "depth")) and not known.heading(header).column
        )
        if is_depth and any(split_layer(texts[place])[1] for _, texts in body):
            told = [f"{header}={HORIZON}", *told]
        elif (heading := known.heading(header)).year and heading.column in (None, COLUMNS[YEAR]):
            crops = [crop_named(t[place]) in CROPS for _, t in body[:200] if t[place]]
            if (heading.column or fold(header).isdecimal()) and 2 * sum(crops) > len(crops):
                told = [f"{header}={CROP}", *told]  # a rotation, with a column for each year
    try:
        layout = layout_of(headers, known, told)
        if body and not layout.name(first := body[0][1]).strip("-") and any(map(is_unit, first)):
            layout = layout_of(with_units(headers, body.pop(0)[1]), known, told)
    except InputError as cause:
        raise error_at(table.source, "", cause) from None
    where = Note("{source}, line {number}" if table.separator else "{source}, row {number}")
    rows, left, remarks = list[Row](), [], _remarks(body)
    for number, texts in body:
        if number in remarks or _is_total(layout, texts, rows if number == body[-1][0] else ()):
            left.append(f'"{next(filter(None, texts), "")[:40]}" ({number})')
        elif any(text.lower() not in EMPTY for text in texts):
            rows.append(Row(where.format(source=table.source, number=str(number)), layout, texts))
    if left:
        said = Note("{source}: these lines are totals or remarks, and not fields: {lines}.")
        notes.append(said.format(source=table.source, lines=some(left)))
    return rows


def some(names: Sequence[str], most: int = 30) -> list[str]:
    """The first names of a list that may be too long to read."""
    rest = [Note("{count:,} more", count=len(names) - most)] if len(names) > most else []
    return [*names[:most], *rest]


def _grid(table: "tables.Table") -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The headers, and each row's number and cells. A filled column with no header is "[7]"."""
    lines = dict(islice((row for row in table.rows if any(row[1])), MAX_ROWS + 1))
    filled = {place for cells in lines.values() for place, c in enumerate(cells) if c.strip()}
    headed = {place: text_of(header) for place, header in enumerate(table.header) if header}
    places = sorted({*filled, *range(max(headed) + 1)})
    if len(lines) > MAX_ROWS or len(lines) * len(places) > MAX_CELLS:
        raise InputError(
            "{path} is over the limit of {rows:,} rows or {cells:,} cells: split it"
        ).format(path=table.source, rows=MAX_ROWS, cells=MAX_CELLS)
    # Reading refuses rows that a decimal comma has shifted, and leaves out repeats of the header.
    read = replace(table, rows=iter(lines.items())).read(
        {str(n): n for n in range(max(headed) + 1)}
    )
    body = [
        (number, [text_of(cells[place]) if place < len(cells) else "" for place in places])
        for number, cells in ((number, lines[number]) for number in read.index)
    ]
    return [headed.get(n, f"[{n + 1}]" if n in filled else "") for n in places], body


def _check_told(told: Sequence[str], headers: Sequence[str], known: Schema, source: str) -> None:
    for header, _ in map(known.told, told):
        if not places_of(header, headers):
            raise InputError(
                '{source} has no column "{header}". Its columns are {headers}', "column"
            ).format(source=source, header=header, headers=some([*filter(None, headers)]))


def _remarks(body: Sequence[tuple[int, list[str]]]) -> set[int]:
    """The lines that start with #, and those of one cell that stand apart under the others."""
    lone = {number for number, texts in body if sum(map(bool, texts)) == 1}
    remarks = {n for n, texts in body if texts[0].startswith("#" if n in lone else "# ")}
    last = max((n for n, _ in body if n not in lone and n not in remarks), default=math.inf)
    while last + 1 in lone and last < math.inf:
        last += 1
    return remarks | {number for number in lone if number > last}


def _is_total(layout: Layout, texts: Sequence[str], above: Sequence[Row]) -> bool:
    """Whether the row is called a total, or is the bare sum of those `above`."""
    if layout.text(SOIL, texts) or layout.text(PREVIOUS_CROP, texts):
        return False
    if above and not layout.name(texts):
        areas = [layout.text(AREA, each) for each in (texts, *(row.texts for row in above))]
        total, *parts = (read_number(a, "") if re.fullmatch(NUMBER, a) else 0 for a in areas)
        if total and math.isclose(total, sum(parts), rel_tol=0.01):
            return True
    return is_total(layout.name(texts) or next(filter(None, texts), ""))


def check_table_size(path: Path) -> None:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError("{path} is over the limit of {most} MB: split it").format(
            path=path, most=MAX_FILE_BYTES // 10**6
        )


def _table_in(path: Path, known: Schema, told: Sequence[str]) -> "tables.Table":
    """The table under the first line that names the field and another column, or the field."""

    def names_in(cells: list[str]) -> tuple[list[Heading], int]:
        """The headings that name a field, and how many name any column."""
        said = [meant for header, meant in map(known.told, told) if places_of(header, cells)]
        found = [each for each in (*map(known.heading, cells[:500]), *said) if each.column]
        return [h for h in found if h.column and h.column.name in (NAME, BLOCK)], len(found)

    def is_header(cells: list[str], least: int, is_plain: bool = False) -> bool:
        names, count = names_in(cells)
        numbers = [cell for cell in cells if re.fullmatch(NUMBER, cell)]
        if is_plain or numbers:  # "Nom;Dupont;Campagne;2027" is a title
            names = [each for each in names if not each.vagueness]
        return bool(names) and count >= least and all(re.fullmatch(r"20\d\d", n) for n in numbers)

    def widest(accepts: Callable[[list[str]], bool]) -> list["tables.Table"]:
        found = (tables.find_tables(path, accepts, mark) for mark in SEPARATORS)
        return max(found, key=lambda each: len(each[0].header) if each else 0)

    def is_first(table: "tables.Table") -> bool:
        return all(sum(map(bool, row)) < max(2, len(table.header)) for row in table.above)

    check_table_size(path)
    found = (
        tables.find_tables(path, lambda cells: is_header(cells, 2), SEPARATORS)
        or widest(lambda cells: is_header(cells, 1, is_plain=True))
        or [*filter(is_first, widest(lambda cells: is_header(cells, 1)))]
        # Blanks also separate the words of a name, so they separate only columns that are known.
        or tables.find_tables(path, lambda cells: is_header(cells, max(2, len(cells))), " ")
    )
    if len(found) > 1:
        sheets = [table.source for table in found]
        raise InputError("{sheets} each list fields: keep one, or hide the others", sheets=sheets)
    if not found:
        seen = widest(lambda cells: sum(map(bool, cells)) > 1) or widest(any)
        headers = [cell[:40] for table in seen[:1] for cell in table.header if cell]
        if not headers:
            raise InputError("{source} holds no field: give a row for each", source=path)
        raise InputError(
            "{path} has no column field or parcelle, only {headers}. Give that header to the "
            'column that names the fields, or declare it as "{first}=field"',
            "no-field-column",
        ).format(path=path, headers=some(headers), first=headers[0])
    return found[0]
