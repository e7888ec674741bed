"""Words and numbers as people type them."""

import re
import unicodedata

import numpy as np
import pandas as pd

from weather.errors import TableError
from weather.notes import Note

MISSING = {
    "",
    "-",
    "--",
    "---",
    "------",
    "/",
    "//",
    "—",
    ".",
    "?",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "nd",
    "n.d.",
    "mq",
}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", re.ASCII)
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "’": "'"})
_SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}([\s']\d{3})+([.,]\d*)?")


def plain(text: str) -> str:
    """Lower case, without accents, symbols outside ASCII or extra spaces."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.translate(_TYPOGRAPHY).replace("º", ""))
        text = letters.encode("ascii", "ignore").decode()
    return " ".join(text.lower().split())


def _tidy(cell: str) -> str:
    cell = cell.translate(_TYPOGRAPHY).strip().removeprefix("'").lower()
    return re.sub(r"[\s']", "", cell) if _SPACED_THOUSANDS.fullmatch(cell) else cell


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_tidy(cell).replace(",", ".")))


def to_number(cell: str) -> float:
    """A lone cell that `is_number` accepts."""
    return float(_tidy(cell).replace(",", "."))


def fault_at(cells: "pd.Series[str]", cell: str, source: str, cause: str) -> TableError:
    """An error about the first line where a column holds this cell."""
    line = cells.index[int(np.argmax(cells.to_numpy() == cell))]
    return TableError("{source}, line {line}, column '{column}': '{cell}' {cause}").format(
        source=source, line=line, column=cells.name, cell=cell[:40], cause=cause
    )


def _groups_thousands(mark: str, texts: list[str]) -> bool | None:
    """Whether this mark separates thousands in a column; None if nothing tells."""
    other = "." if mark == "," else ","
    grouped = re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d*)?")
    marked = [text for text in texts if mark in text]
    if not marked or not all(grouped.fullmatch(text) for text in marked):
        return False
    if any(other in text or text.count(mark) > 1 for text in texts):
        return True
    # 1,234 beside 950 could be either; with no such neighbour it has three decimals.
    return None if any(re.fullmatch(r"\d{3}", text) for text in texts) else False


def parse_numbers(cells: "pd.Series[str]", source: str) -> "pd.Series[float]":
    """A column of `Table.read` as numbers, NaN where a value is missing."""
    codes, distinct = pd.factorize(cells)
    texts = ["" if (text := _tidy(cell)) in MISSING else text for cell in distinct]
    for mark in ",.":
        thousands = _groups_thousands(mark, texts)
        if thousands is None:
            cell = next(cell for cell in distinct if mark in cell)
            cause = Note(
                "is ambiguous: '{mark}' may mark decimals or thousands. Remove the grouping."
            ).format(mark=mark)
            raise fault_at(cells, cell, source, cause)
        if thousands:
            texts = [text.replace(mark, "") for text in texts]
            break
    texts = [text.replace(",", ".") for text in texts]
    for cell, text in zip(distinct, texts, strict=True):
        if text and not _NUMBER.fullmatch(text):
            raise fault_at(
                cells, cell, source, Note("is not a number. Correct it, or empty the cell.")
            )
    numbers = np.array([float(text or "nan") for text in texts])
    return pd.Series(numbers[codes], index=cells.index, name=cells.name)
