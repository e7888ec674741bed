"""Tables as CSV that is safe in a spreadsheet."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any, TextIO

import numpy as np
import pandas as pd

from xitek.storage.cells import as_text

DECIMALS = 4
_ROWS_AT_ONCE = 50_000


def csv_text(table: pd.DataFrame, header: bool = True, digits: int | None = None) -> str:
    """The same on every platform, and with users' names kept from becoming formulas.

    Numbers keep four decimals, or so many significant `digits`.
    """
    parts: list[Iterable[str]] = []
    columns = (column for _, column in table.items())
    for is_plain, run in groupby(columns, lambda column: not digits and _is_plain(column)):
        alike = list(run)
        parts += (
            [_numbers(pd.concat(alike, axis=1))] if is_plain else [_cells(c, digits) for c in alike]
        )
    titles = [",".join(_quoted(str(title)) for title in table.columns)] * header
    rows = map(",".join, zip(*parts, strict=True)) if len(table) else ()
    return "\n".join([*titles, *rows, ""])


def _is_plain(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "fi" and not np.isinf(column).any()


def _numbers(columns: pd.DataFrame) -> list[str]:
    """Each row's cells, joined. pandas writes numbers much faster as JSON than as CSV."""
    text = columns.round(DECIMALS).to_json(orient="values", double_precision=DECIMALS)
    return text[2:-2].replace("null", "").split("],[")


def _cells(column: "pd.Series[Any]", digits: int | None) -> Iterable[str]:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.{digits}g}" if digits else str(round(value, DECIMALS))
        if isinstance(value, pd.Timestamp):
            return value.date().isoformat()
        return str(value) if isinstance(value, int) else _quoted(as_text(str(value)))

    places, distinct = pd.factorize(column)  # a missing value has the place -1
    cells: list[str] = np.array([*map(cell, distinct), ""], dtype=object)[places].tolist()
    return cells


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if re.search('[,"\r\n]', text) else text


def write_csv(
    table: pd.DataFrame, file: TextIO, header: bool = True, digits: int | None = None
) -> None:
    """Write to a stream, a part at a time, so that a long table is not held twice."""
    for first in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        file.write(
            csv_text(table.iloc[first : first + _ROWS_AT_ONCE], header and not first, digits)
        )
