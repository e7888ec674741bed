"""Tables as CSV that is safe in a spreadsheet."""

from pathlib import Path
from typing import TextIO

import pandas as pd

DECIMALS = 4
_GUARDED_OPENINGS = ("=", "+", "-", "@", "'", "\t", "\r", "\n")


def as_text(text: str) -> str:
    """A leading apostrophe tells a spreadsheet that the cell is text, not a formula to run."""
    return f"'{text}" if text.lstrip(" ").startswith(_GUARDED_OPENINGS) else text


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell == as_text(cell[1:]) and cell else cell


def csv_text(table: pd.DataFrame, header: bool = True, digits: int | None = None) -> str:
    """The same on every platform, and with users' names kept from becoming formulas.

    Numbers keep four decimals, or so many significant `digits`.
    """
    written = table.copy() if digits else table.round(DECIMALS)
    for column in written.select_dtypes(exclude=["number", "bool", "datetime"]):
        names = written[column].dropna().unique()
        written[column] = written[column].map({name: as_text(str(name)) for name in names})
    return written.to_csv(
        index=False,
        header=header,
        float_format=f"%.{digits}g" if digits else None,
        date_format="%Y-%m-%d",
        lineterminator="\n",
    )


def write_csv(
    table: pd.DataFrame, file: Path | TextIO, header: bool = True, digits: int | None = None
) -> None:
    """Write to a stream, a part at a time, so that a long table is not held twice."""
    if isinstance(file, Path):
        file.write_text(csv_text(table, header, digits), "utf-8")
        return
    for first in range(0, max(len(table), 1), 50_000):
        file.write(csv_text(table.iloc[first : first + 50_000], header and not first, digits))
