"""Rows of a CSV text."""

import csv
from collections.abc import Iterator

from weather.errors import TableError
from weather.tables.files import Row, numbered_lines


def _swallows_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether a cell that spans these lines comes from a stray quote, and not from a remark."""
    if sum(bool(line.strip()) for line in lines) < 2:
        return False
    try:
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # Two stray quotes close each other, but the lines between them still look like rows.
    bare = separator.join(cell if "\n" in cell else "-" for cell in cells)
    first, *others = (line.count(separator) for line in bare.split("\n") if line.strip())
    looks_like_a_row = max(others, default=0) >= max(width - 2, min(width - 1, 2))
    return width > 1 and first >= width - 1 and looks_like_a_row


def csv_rows(text: str, separator: str, source: str) -> Iterator[Row]:
    """Each row of a `read_text`, with the number of its first line. Blank lines have no cells."""
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for _, line in numbered_lines(text, source):
            lines.append(line)
            yield line

    number, width = 1, 0
    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(lines) > 1 and _swallows_rows(lines, separator, min(width, len(cells))):
                raise csv.Error
            yield number, cells
            number, width = number + len(lines), len(cells) or width
            lines.clear()
    except csv.Error:
        raise TableError(
            '{source}, line {line}: a quote (") opens here and is not closed, so the next lines '
            "would be lost. Remove it, or close it."
        ).format(source=source, line=number) from None
