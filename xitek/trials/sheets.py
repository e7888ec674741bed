"""One table of a trial, from a file or a workbook, with checks that name the faulty line."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from weather.tables import Table, parse_dates, parse_numbers, plain
from xitek.errors import InputError
from xitek.farm.cells import EMPTY, NUMBER, is_total, is_unit, with_units, worth
from xitek.farm.columns import Heading, Schema
from xitek.farm.record import error_at
from xitek.language import Note

Dates: TypeAlias = "pd.Series[pd.Timestamp]"

MAX_ROWS = 100_000
TESTED_CM = (0, 90)


def key(text: str) -> str:
    """A name without its case, accents or punctuation."""
    return re.sub(r"[^a-z0-9]+", "_", plain(text.replace("²", "2"))).strip("_")


@dataclass(frozen=True, eq=False)
class Sheet:
    """The `cells` of a schema's columns, as text by line number, and the unit of each header."""

    source: str
    cells: pd.DataFrame
    schema: Schema
    units: Mapping[str, str]
    notes: Sequence[str] = ()
    told: Sequence[str] = ()  # the entries of `columns` that it took

    @classmethod
    def of(
        cls, table: Table, schema: Schema, required: Sequence[str], told: Sequence[str] = ()
    ) -> Self:
        """The known columns of a table. One that is absent and not required is empty."""
        headers, first = table.header, list(islice(table.rows, 1))
        under = [*first[0][1], *[""] * len(headers)] if first else []
        if any(map(is_unit, under)) and not any(re.search(r"(?<![\w-])\d", cell) for cell in under):
            headers, first = with_units(headers, under), []
        headings = [
            Heading(each.text) if each.year or each.layer_cm not in (None, TESTED_CM) else each
            for each in schema.headings(headers, told)
        ]
        table = replace(table, rows=chain(first, table.rows))
        names = [each.column.name if each.column else "" for each in headings]
        try:
            schema.check(headings)
            for column in schema.columns:
                if names.count(column) > 1:
                    raise InputError("two columns give {column}: keep one", column=column)
                if column in required and column not in names:
                    raise InputError("there is no column '{column}'. Add it.", column=column)
        except InputError as cause:
            raise error_at(table.source, "", cause) from None
        cells = table.read({name: place for place, name in enumerate(names) if name})
        if len(cells) > MAX_ROWS:
            raise InputError("{source}: over {most:,} rows. Split the trials.").format(
                source=table.source, most=MAX_ROWS
            )
        comments = cells.iloc[:, 0].str.startswith("#") & (cells.iloc[:, 1:] == "").all(axis=1)
        cells = cells[~comments].reindex(columns=[*schema.columns], fill_value="").astype(object)
        # A total has no sowing date, input or variable.
        totals = cells["plot"].map(is_total).astype(bool) & (cells[required[2]] == "")
        notes = []
        if totals.any():
            lines = [str(line) for line in cells.index[totals]]
            said = Note("{source}: these lines are totals, and are left out: {lines}.")
            notes.append(said.format(source=table.source, lines=lines))
        if unread := [each.text for each in headings if each.text and not each.column]:
            said = Note("{source}: columns not used: {columns}.")
            notes.append(said.format(source=table.source, columns=unread))
        units = {name: each.unit for name, each in zip(names, headings, strict=True)}
        return cls(table.source, cells[~totals], schema, units, notes, told)

    def text(self, column: str) -> "pd.Series[str]":
        cells = self.cells[column].str.normalize("NFC").str.split().str.join(" ")
        cells = cells.str.removeprefix("'")  # how a spreadsheet is told that a cell is text
        return cells.mask(cells.str.lower().isin(EMPTY), "")

    def choice(
        self, column: str, choices: Collection[str], others: Mapping[str, str] | None = None
    ) -> "pd.Series[str]":
        """The column's words among `choices`, which `others` give under other names."""
        keys = self.cells[column].map(key).replace(others or {})
        self.refuse(~keys.isin(choices), column, Note("is not one of {choices}.", choices=choices))
        return keys

    def numbers(self, name: str) -> "pd.Series[float]":
        """A column in the schema's unit, and within its range."""
        column = self.schema.columns[name]
        numbers = self.amounts(name, pd.Series(column.unit, self.cells.index))
        cause = Note("is not between {low:g} and {high:g}. Check its unit.")
        outside = (numbers < column.low) | (numbers > column.high)
        self.refuse(outside, name, Note(cause, low=column.low, high=column.high))
        return numbers

    def amounts(self, name: str, ours: "pd.Series[str]") -> "pd.Series[float]":
        """A column in each row's own unit, from that of its cell, its row or its header."""
        parts = self.cells[name].str.extract(rf"^({NUMBER}) ?([^\d\s.,'eE-].*)$").fillna("")
        cells = parts[0].mask(parts[0] == "", self.cells[name]).rename(name)
        numbers, written = parse_numbers(cells, self.source), parts[1]
        if name in ("amount", "value"):
            written = written.mask(written == "", self.text("unit"))
        written = written.replace("", self.units.get(name, ""))
        pairs = list(zip(written, ours, strict=True))
        factors = {pair: worth(*pair) or np.nan for pair in set(pairs)}
        converted = numbers * np.array([factors[pair] for pair in pairs])
        for line in numbers.index[numbers.notna() & converted.isna()][:1]:
            cause = Note("is in {unit}: give it in {ours}.", unit=written[line], ours=ours[line])
            self.refuse(numbers.index.to_series() == line, name, cause)
        return converted

    def dates(
        self, column: str, is_possible: Callable[[Dates], "pd.Series[bool]"] | None = None
    ) -> Dates:
        """Where day and month could be read either way, `is_possible` may rule one way out."""

        def is_plausible(days: NDArray[np.datetime64]) -> bool:
            dates = pd.Series(days.astype("datetime64[s]"), self.cells.index)
            return is_possible is None or bool((is_possible(dates) | dates.isna()).all())

        return parse_dates(self.text(column), self.source, is_plausible)

    def places(self) -> "pd.Series[str]":
        lines, place = self.cells.index, Note("{source}, line {number}")
        places = [Note(place, source=self.source, number=str(line)) for line in lines]
        return pd.Series(places, lines, dtype=object)

    def refuse(self, faulty: "pd.Series[bool]", column: str, cause: str) -> None:
        """Raise on the first faulty row, if there is one."""
        if faulty.any():
            line = faulty.index[faulty][0]
            cell = str(self.cells[column][line])[:60]
            raise InputError(
                "{source}, line {line}, column '{column}': {cell} {cause}",
                source=self.source,
                line=str(line),
                column=column,
                cell=Note("'{cell}'", cell=cell) if cell else Note("the empty cell"),
                cause=cause,
            )
