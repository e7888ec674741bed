"""One table of a trial, from a file or a workbook, with checks that name the faulty line."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rules.names import nearest
from weather.tables import Table, parse_dates, parse_numbers, plain
from xitek.errors import InputError

Dates: TypeAlias = "pd.Series[pd.Timestamp]"

MAX_ROWS = 100_000
UNKNOWN = ("", "na", "n/a", "#n/a", "nan", "null", "-", "?")


def key(text: str) -> str:
    """A name without its case, accents or punctuation."""
    return re.sub(r"[^a-z0-9]+", "_", plain(text.replace("²", "2"))).strip("_")


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    cells: pd.DataFrame  # text, indexed by line number
    ignored: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, columns: Collection[str], required: Collection[str]) -> Self:
        """The known columns of a table. One that is absent and not required is empty."""
        names = [key(title) for title in table.header]
        absent = [column for column in columns if column not in names]
        others = [name for name in names if name and name not in columns]
        for name in others:
            if meant := nearest(name, absent):
                raise InputError(
                    f"{table.source}: the column '{name}' is not known. If it is '{meant}', in "
                    "that unit, call it so; to have it ignored, name it quite differently."
                )
        for column in columns:
            if names.count(column) > 1:
                raise InputError(f"{table.source}: two columns are called '{column}'. Keep one.")
            if column in required and column in absent:
                raise InputError(f"{table.source}: there is no column '{column}'. Add it.")
        cells = table.read({name: place for place, name in enumerate(names) if name in columns})
        if len(cells) > MAX_ROWS:
            raise InputError(f"{table.source}: over {MAX_ROWS:,} rows. Split the trials.")
        comments = cells.iloc[:, 0].str.startswith("#") & (cells.iloc[:, 1:] == "").all(axis=1)
        cells = cells[~comments].reindex(columns=list(columns), fill_value="").astype(object)
        return cls(table.source, cells, tuple(others))

    def text(self, column: str) -> "pd.Series[str]":
        cells = self.cells[column].str.normalize("NFC").str.split().str.join(" ")
        cells = cells.str.removeprefix("'")  # how a spreadsheet is told that a cell is text
        return cells.mask(cells.str.lower().isin(UNKNOWN), "")

    def choice(self, column: str, choices: Collection[str]) -> "pd.Series[str]":
        keys = self.cells[column].map(key)
        self.refuse(~keys.isin(choices), column, f"is not one of {', '.join(choices)}.")
        return keys

    def numbers(self, column: str) -> "pd.Series[float]":
        return parse_numbers(self.cells[column], self.source)

    def numbers_within(self, column: str, low: float, high: float) -> "pd.Series[float]":
        numbers = self.numbers(column)
        outside = (numbers < low) | (numbers > high)
        self.refuse(outside, column, f"is not between {low:g} and {high:g}. Check its unit.")
        return numbers

    def dates(
        self, column: str, is_possible: Callable[[Dates], "pd.Series[bool]"] | None = None
    ) -> Dates:
        """Where day and month could be read either way, `is_possible` may rule one way out."""

        def is_plausible(days: NDArray[np.datetime64]) -> bool:
            dates = pd.Series(days.astype("datetime64[s]"), self.cells.index)
            return is_possible is None or bool((is_possible(dates) | dates.isna()).all())

        return parse_dates(self.text(column), self.source, is_plausible)

    def places(self) -> "pd.Series[str]":
        lines = self.cells.index
        return pd.Series([f"{self.source}, line {line}" for line in lines], lines, dtype=object)

    def refuse(self, faulty: "pd.Series[bool]", column: str, cause: str) -> None:
        """Raise on the first faulty row, if there is one."""
        if faulty.any():
            line = faulty.index[faulty][0]
            cell = str(self.cells[column][line])[:60]
            shown = f"'{cell}'" if cell else "the empty cell"
            raise InputError(f"{self.source}, line {line}, column '{column}': {shown} {cause}")
