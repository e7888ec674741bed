"""Tables as CSV that is safe in a spreadsheet."""

from pathlib import Path
from typing import TextIO

import pandas as pd

import rules

DECIMALS = 4


def write_csv(
    table: pd.DataFrame, file: Path | TextIO, header: bool = True, digits: int | None = None
) -> None:
    """The same on every platform, and with users' names kept from becoming formulas.

    Numbers keep four decimals, or so many significant `digits`.
    """
    written = table.copy() if digits else table.round(DECIMALS)
    for column in written.select_dtypes(exclude=["number", "bool", "datetime"]):
        names = written[column].dropna().unique()
        written[column] = written[column].map({name: rules.as_text(str(name)) for name in names})
    written.to_csv(
        file,
        index=False,
        header=header,
        float_format=f"%.{digits}g" if digits else None,
        date_format="%Y-%m-%d",
        lineterminator="\n",
        encoding="utf-8",
    )
