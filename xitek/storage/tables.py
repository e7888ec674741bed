"""Tables as CSV that is safe in a spreadsheet."""

from typing import TextIO

import pandas as pd

from xitek.storage.cells import as_text

DECIMALS = 4
_ROWS_AT_ONCE = 50_000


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
    table: pd.DataFrame, file: TextIO, header: bool = True, digits: int | None = None
) -> None:
    """Write to a stream, a part at a time, so that a long table is not held twice."""
    for first in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        file.write(
            csv_text(table.iloc[first : first + _ROWS_AT_ONCE], header and not first, digits)
        )
