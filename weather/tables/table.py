"""Find a table under whatever stands above it."""

import re
import sys
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from weather.errors import TableError
from weather.notes import Note
from weather.tables.cells import is_number
from weather.tables.delimited import csv_rows
from weather.tables.files import Row, numbered_lines, read_text
from weather.tables.workbooks import is_workbook, workbook_rows

HEAD_LINES = 300  # a header must start within these
SEPARATORS = (";", "\t", ",", "|", " ")
_DECIMAL_COMMAS = Note(
    "If its numbers have decimal commas, use points, or semicolons between columns."
)
_JSON = re.compile(r'\s*(\[\s*)?(\{\s*"|\[\s*["\d])')
_SPLIT_NUMBER = re.compile(r", ?-?\d+,\d+(,|$)")


@dataclass(eq=False)
class Table:
    source: str  # the file, and the sheet if there are several
    header: list[str]
    rows: Iterator[Row]  # can be read once
    above: list[list[str]] = field(default_factory=list)
    separator: str = ""  # none in a workbook
    head: list[str] = field(default_factory=list)  # a text's lines, down to the header

    def read(self, columns: Mapping[str, int]) -> pd.DataFrame:
        """The cells as text, indexed by line number, of the columns given as {name: position}.

        Empty rows, repeats of the header and the fence around a pasted table are left out.
        """
        width = max(place for place, name in enumerate(self.header, start=1) if name)
        places = list(columns.values())
        titles = [self.header[place] for place in places]
        numbers = array("q")
        kept: list[str] = []
        for number, cells in self._unshifted(width, places) if self.separator == "," else self.rows:
            if len(cells) != width:
                cells = self._fitted(number, cells, width)
            # Few cells differ, so sharing equal ones keeps millions of rows in little memory.
            chosen = [sys.intern(cells[place].strip()) for place in places]
            if any(chosen) and chosen != titles and not cells[0].startswith("```"):
                numbers.append(number)
                kept += chosen
        grid = np.array(kept, dtype=object).reshape(-1, len(places))
        return pd.DataFrame(grid, np.array(numbers), list(columns), dtype=object, copy=False)

    def _unshifted(self, width: int, places: list[int]) -> Iterator[Row]:
        """The rows, checked for a decimal comma that pushes values into a spare last column."""
        shapes: Counter[tuple[int, int]] = Counter()  # cells, and cells up to the last filled one
        suspects: dict[tuple[int, int], int] = {}
        for number, cells in self.rows:
            yield number, cells
            filled = len(cells)
            while filled and not cells[filled - 1].strip():
                filled -= 1
            if filled > 1 and not cells[0].startswith("#"):
                shape = len(cells), filled
                shapes[shape] += 1
                if (
                    shape not in suspects
                    and _SPLIT_NUMBER.search(",".join(cells))
                    and is_number(cells[filled - 1])
                ):
                    suspects[shape] = number
        for (count, filled), number in suspects.items():
            usual, usual_filled = max(shapes, key=lambda shape: (shapes[shape], -shape[0]))
            # Rows typed by hand may rightly stop short of a last column that is often empty.
            is_optional = (
                count <= width
                and filled - 1 in places
                and 5 * shapes[count, filled] > shapes.total()
            )
            if count > usual and filled > usual_filled and not is_optional:
                raise TableError(
                    "{source}, line {line}: {count} values, where most rows have {usual}. "
                    "{decimal_commas} Otherwise, give every row the same number of commas.",
                    source=self.source,
                    line=number,
                    count=count,
                    usual=usual,
                    decimal_commas=_DECIMAL_COMMAS,
                )

    def _fitted(self, number: int, cells: list[str], width: int) -> list[str]:
        overflows = self.separator and any(map(is_number, cells[width:]))
        has_hole = self.separator == " " and len(cells) < width and any(map(is_number, cells[1:]))
        if (overflows or has_hole) and not cells[0].startswith("#"):
            remedy = (
                _DECIMAL_COMMAS if self.separator == "," else Note("Give each column one value.")
            )
            raise TableError(
                "{source}, line {line}: {count} values for {width} columns. {remedy}"
            ).format(source=self.source, line=number, count=len(cells), width=width, remedy=remedy)
        return cells + [""] * (width - len(cells))


def _text_rows(text: str, separator: str, source: str) -> Iterator[Row]:
    if separator != " ":
        return csv_rows(text, separator, source)
    return ((n, line.partition("!")[0].split()) for n, line in numbered_lines(text, source))


def _under_header(
    source: str, rows: Iterator[Row], is_header: Callable[[list[str]], bool], separator: str = ""
) -> Table | None:
    above: list[list[str]] = []
    for _, cells in islice(rows, HEAD_LINES):
        cells = [cell.strip() for cell in cells]
        if is_header(cells):
            return Table(source, cells, rows, above, separator)
        above.append(cells)
    return None


def find_table(
    text: str,
    source: str,
    is_header: Callable[[list[str]], bool],
    separators: Iterable[str] = SEPARATORS,
) -> Table | None:
    """The table of a text. Its separator is the one that splits a line into such a header."""
    if _JSON.match(text):
        raise TableError(
            "{file} is JSON, and not a table: export or download it as CSV or as a workbook."
        ).format(file=source)
    faults = []
    for separator in separators:
        try:
            rows = _text_rows(text, separator, source)
            if table := _under_header(source, rows, is_header, separator):
                lines = islice(numbered_lines(text, source), len(table.above) + 1)
                return replace(table, head=[line for _, line in lines])
        except TableError as fault:  # quotes may only look wrong with the wrong separator
            faults.append(fault)
    if faults:
        raise faults[0]
    return None


def find_tables(
    path: Path, is_header: Callable[[list[str]], bool], separators: Iterable[str] = SEPARATORS
) -> list[Table]:
    """The table of a text file, or of each sheet, whose header `is_header` accepts; maybe none."""
    if not is_workbook(path):
        table = find_table(read_text(path), str(path), is_header, separators)
        return [table] if table else []
    sheets = workbook_rows(path)
    found = (
        _under_header(
            Note("{file}, sheet '{title}'", file=path, title=title)
            if len(sheets) > 1
            else str(path),
            rows,
            is_header,
        )
        for title, rows in sheets.items()
    )
    return [table for table in found if table]
