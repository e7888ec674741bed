"""Tables as CSV that is safe in a spreadsheet."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from xitek.storage.cells import BOM, DECIMALS, Marks, marks_of

_ROWS_AT_ONCE = 50_000


def csv_text(
    table: pd.DataFrame, header: bool = True, digits: int | None = None, lang: str = "en"
) -> str:
    """The table as CSV, in which users' names are kept from becoming formulas.

    Numbers keep four decimals, or so many significant `digits`. French text has the semicolons,
    decimal commas and byte order mark that a French Excel expects.
    """
    marks = marks_of(lang)
    parts: list[Iterable[str]] = []
    columns = (column for _, column in table.items())
    for is_plain, run in groupby(columns, lambda column: not digits and _is_plain(column)):
        alike = list(run)
        parts += (
            [_numbers(pd.concat(alike, axis=1), marks)]
            if is_plain
            else [_cells(column, digits, marks) for column in alike]
        )
    titles = marks.start + marks.line(map(str, table.columns))
    rows = map(marks.separator.join, zip(*parts, strict=True)) if len(table) else ()
    return "\n".join([titles, *rows, ""] if header else [*rows, ""])


def excel_csv(table: pd.DataFrame, lang: str, digits: int | None = None) -> str:
    """CSV with a byte order mark in either language, for a table that holds users' words."""
    return BOM + csv_text(table, True, digits, lang).removeprefix(BOM)


def read_csv(path: Path, **options: Any) -> pd.DataFrame:
    """A table that `csv_text` wrote, in either language."""
    with path.open(encoding="utf-8") as file:
        marks = marks_of("fr" if file.read(1) == BOM else "en")
    table: pd.DataFrame = pd.read_csv(path, sep=marks.separator, decimal=marks.decimal, **options)
    return table


def _is_plain(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "fi" and not np.isinf(column).any()


def _numbers(columns: pd.DataFrame, marks: Marks) -> list[str]:
    """Each row's cells, joined. pandas writes numbers much faster as JSON than as CSV."""
    text = columns.round(DECIMALS).to_json(orient="values", double_precision=DECIMALS)
    text = text[2:-2].replace("null", "").replace(",", marks.separator).replace(".", marks.decimal)
    return text.split(f"]{marks.separator}[")


def _cells(column: "pd.Series[Any]", digits: int | None, marks: Marks) -> Iterable[str]:
    def cell(value: object) -> str:
        return marks.cell(value.date() if isinstance(value, pd.Timestamp) else value, digits)

    places, distinct = pd.factorize(column)  # a missing value has the place -1
    cells: list[str] = np.array([*map(cell, distinct), ""], dtype=object)[places].tolist()
    return cells


def write_csv(
    table: pd.DataFrame,
    file: TextIO,
    header: bool = True,
    digits: int | None = None,
    lang: str = "en",
) -> None:
    """Write to a stream, a part at a time, so that a long table is not held twice."""
    for first in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        part = table.iloc[first : first + _ROWS_AT_ONCE]
        file.write(csv_text(part, header and not first, digits, lang))
