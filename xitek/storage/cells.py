"""Cells as a spreadsheet expects them: in its language, and with no text run as a formula."""

import re
from collections.abc import Iterable
from typing import NamedTuple

BOM = "\N{BOM}"  # tells Excel that a file is in UTF-8
DECIMALS = 4
_GUARDED_OPENINGS = ("=", "+", "-", "@", "'", "\t", "\r", "\n")


def as_text(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_GUARDED_OPENINGS) else text


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell == as_text(cell[1:]) and cell else cell


class Marks(NamedTuple):
    """How a language writes CSV. `start` opens the file."""

    separator: str
    decimal: str
    start: str

    def cell(self, value: object, digits: int | None = None) -> str:
        if isinstance(value, float):
            number = f"{value:.{digits}g}" if digits else str(round(value, DECIMALS))
            return number.replace(".", self.decimal)
        if isinstance(value, int):
            return str(value)
        text = "" if value is None else as_text(str(value))
        is_quoted = re.search(f'[{self.separator},"\r\n]', text)
        return '"{}"'.format(text.replace('"', '""')) if is_quoted else text

    def line(self, values: Iterable[object]) -> str:
        return self.separator.join(map(self.cell, values))


def marks_of(lang: str) -> Marks:
    return Marks(";", ",", BOM) if lang == "fr" else Marks(",", ".", "")
