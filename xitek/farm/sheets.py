"""The rows of a fields table as text, from a file, a DataFrame or a list of dictionaries."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from weather import tables
from xitek.errors import InputError
from xitek.farm.cells import EMPTY, NUMBER, is_unit, text_of, words
from xitek.farm.columns import Schema, places_of
from xitek.farm.layout import Layout, layout_of
from xitek.farm.operations import list_text
from xitek.farm.record import error_at
from xitek.farm.schema import AREA, BLOCK, NAME, PREVIOUS_CROP, SOIL
from xitek.language import Note

MAX_ROWS = 200_000
MAX_FILE_BYTES = 20_000_000
_SUMS = {"somme", "sum", "moyenne", "mean", "average", "cumul", "ensemble"}
_OF_A_SUM = {"surface", "sau", "ha", "general", "generale", "exploitation", "parcelle", "area"}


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
    lines = list(islice((row for row in table.rows if any(row[1])), MAX_ROWS + 1))
    if len(lines) > MAX_ROWS:
        raise InputError(
            "{path} is over the limit of {most:,} rows: split it", path=path, most=MAX_ROWS
        )
    width = max([len(table.header), *(len(cells) for _, cells in lines)])
    headers = [text_of(header) for header in table.header]
    last = max(place for place, header in enumerate(headers) if header)
    if table.separator:  # where a cell too many tells of a decimal comma
        width = last + 1
    headers = [*headers, *[""] * width][:width]
    _check_told(told, headers, known, table.source)
    unheaded = {n for _, cells in lines for n in range(min(width, len(cells))) if cells[n].strip()}
    headers = [h or (f"[{n + 1}]" if n in unheaded else "") for n, h in enumerate(headers)]
    cells = replace(table, rows=iter(lines)).read({str(n): n for n in range(last + 1)})
    beyond = {number: [*cells[last + 1 :], *[""] * width] for number, cells in lines}
    body = [
        (number, [*map(text_of, [*texts, *beyond[number]][:width])])
        for number, *texts in cells.itertuples(name=None)
    ]
    if body and all(is_unit(text) or not text or "jj" in text.lower() for text in body[0][1]):
        units = (text.strip("()[]") for text in body.pop(0)[1])
        headers = [f"{h} ({u})" if h and u else h for h, u in zip(headers, units, strict=True)]
    try:
        layout = layout_of(headers, known, told)
    except InputError as cause:
        raise error_at(table.source, "", cause) from None
    template = (
        Note("{source}, line {number}") if table.separator else Note("{source}, row {number}")
    )
    rows, left = [], []
    remarks = _remarks(body)
    for number, texts in body:
        if number in remarks or _is_total(layout, texts):
            left.append(f'"{next(filter(None, texts), "")[:40]}" ({number})')
        elif any(text.lower() not in EMPTY for text in texts):
            place = Note(template, source=table.source, number=str(number))
            rows.append(Row(place, layout, texts))
    if left:
        notes.append(
            Note(
                "{source}: these lines are totals or remarks, and not fields: {lines}.",
                source=table.source,
                lines=some(left),
            )
        )
    return rows


def some(names: Sequence[str], most: int = 30) -> list[str]:
    """The first names of a list that may be too long to read."""
    rest = [Note("{count:,} more", count=len(names) - most)] if len(names) > most else []
    return [*names[:most], *rest]


def _check_told(told: Sequence[str], headers: Sequence[str], known: Schema, source: str) -> None:
    for header, _ in map(known.told, told):
        if not places_of(header, headers):
            raise InputError(
                '--column: {source} has no column "{header}". Its columns are {headers}',
                source=source,
                header=header,
                headers=some([*filter(None, headers)]),
            )


def _remarks(body: Sequence[tuple[int, list[str]]]) -> set[int]:
    """The lines that hold one cell, and start with # or stand apart under fuller rows."""
    lone = {number for number, texts in body if sum(map(bool, texts)) == 1}
    full = max((number for number, _ in body if number not in lone), default=None)
    numbers = {number for number, _ in body}
    gap = next(n for n in range(full, full + len(body) + 2) if n not in numbers) if full else None
    return {
        number
        for number, texts in body
        if (number in lone and gap and number > gap)
        or (texts[0].startswith("#") and number in lone)
    }


def _is_total(layout: Layout, texts: Sequence[str]) -> bool:
    """Whether the row is a "Total blé" or a "Somme des surfaces". "Somme Basse" is a field."""
    label = layout.name(texts) or next(filter(None, texts), "")
    if not re.search("(?i)tota|som|sum|moy|mean|aver|cumul|ensem", label):
        return False
    said = set(words(label))
    if said & _SUMS and said <= _SUMS | _OF_A_SUM:
        return True
    is_described = layout.text(SOIL, texts) or layout.text(PREVIOUS_CROP, texts)
    return not is_described and bool(said & {"total", "totale", "totaux", "soustotal", "subtotal"})


def _table_in(path: Path, known: Schema, told: Sequence[str]) -> "tables.Table":
    """The table under the first line that names the field and another column, or the field."""

    def is_header(cells: list[str], least: int) -> bool:
        said = [meant for header, meant in map(known.told, told) if places_of(header, cells)]
        found = [each for each in (*map(known.heading, cells[:500]), *said) if each.column]
        names = [each for each in found if each.column and each.column.name in (NAME, BLOCK)]
        numbers = [cell for cell in cells if re.fullmatch(NUMBER, cell)]
        is_plain = any(not each.vagueness for each in names)
        are_years = is_plain and all(re.fullmatch(r"20\d\d", cell) for cell in numbers)
        return bool(names) and len(found) >= least and (not numbers or are_years)

    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(
            "{path} is over the limit of {most} MB: split it",
            path=path,
            most=MAX_FILE_BYTES // 10**6,
        )
    found = tables.find_tables(path, lambda cells: is_header(cells, 2), _SEPARATORS)
    for separator in _SEPARATORS if not found else ():
        # A name alone could be any cell of a row, so it must be on the first full line.
        found = tables.find_tables(path, lambda cells: is_header(cells, 1), [separator])
        found = [
            t for t in found if all(sum(map(bool, row)) < max(2, len(t.header)) for row in t.above)
        ]
        if found:
            break
    found = found or [
        table
        for table in tables.find_tables(
            path, lambda cells: is_header(cells, max(2, len(cells))), " "
        )
        if table.separator
    ]
    if len(found) > 1:
        sheets = [table.source for table in found]
        raise InputError("{sheets} each list fields: keep one, or hide the others", sheets=sheets)
    if not found:
        widest = tables.find_tables(path, lambda cells: sum(map(bool, cells)) > 1, _SEPARATORS)
        raise InputError(
            "{path} has no column field or parcelle, only {headers}. Head the table with field, "
            "{area}, soil and previous_crop, or say which column names the field, as in "
            '--column "1=field"',
            "no-field-column",
            path=path,
            headers=some([cell[:40] for t in widest[:1] for cell in t.header if cell]) or "…",
            area=AREA,
        )
    return found[0]


_SEPARATORS = ";\t,|"
