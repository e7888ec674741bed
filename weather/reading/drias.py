"""The daily text exports of DRIAS, whose comments describe the columns."""

import re

from weather.errors import WeatherError
from weather.reading.headers import is_header
from weather.tables import Table, numbered_lines, plain

_COMMENTS = re.compile(r"(?:^[ \t\ufeff]*#.*\n\s*)+", re.MULTILINE)
_ORDER = re.compile(r"format de la ligne.*\n+(.+)")
_OF_THE_SERIES = ("latitude", "modele", "scenario")


def _plain_comments(lines: list[str]) -> str:
    return "\n".join(plain(line.lstrip("# \t\ufeff")) for line in lines if "#" in line)


def _header(comments: str, order: str) -> list[str]:
    """Each column with its unit. Of the three ways to state one, the later prevails."""
    names = dict(re.findall(r"mnemonique ?(\d*) ?: (\w+)", comments))

    def by_rank(label: str) -> dict[str, str]:
        stated = re.findall(rf"{label} ?(\d*) ?: (.+)", comments)
        return {names.get(rank, ""): unit for rank, unit in stated}

    in_legend = dict(re.findall(r"(\w+) ?: .*\[(.+)\]", comments))
    units = by_rank("unite") | in_legend | by_rank("unite restituee")
    return [f"{name} ({units.get(name, '')})" for name in re.findall(r"\w+", order)]


def _cells(line: str) -> list[str]:
    return line.strip(" \t;\n").split(";" if ";" in line else "," if "," in line else None)


def _table(text: str, source: str, comments: str, order: str, lines_above: int) -> Table:
    rows = (
        (lines_above + number, _cells(line))
        for number, line in numbered_lines(text, source)
        if line.lstrip(" \t\ufeff")[:1] not in "#\n" and "date" not in line.lower()
    )
    above = [[line] for line in comments.splitlines() if line.startswith(_OF_THE_SERIES)]
    return Table(source, _header(comments, order), rows, above, " ")


def drias_tables(text: str, source: str, head: list[str]) -> list[Table]:
    """A table for each export in the text, as several may be put end to end. Maybe none."""
    opening = _plain_comments(head)
    if "drias" not in opening:
        return []
    if re.search(r"contexte ?; ?periode", opening):
        raise WeatherError(
            "{source} holds DRIAS's indicators by horizon, not daily weather. Order the corrected "
            "daily data: minimum and maximum temperature, and total precipitation."
        ).format(source=source)
    exports = []
    for block in _COMMENTS.finditer(text):
        comments = _plain_comments(block[0].splitlines())
        if order := _ORDER.search(comments):
            exports.append((block.start(), comments, order[1]))
    ends = [*(start for start, _, _ in exports[1:]), len(text)]
    tables = [
        _table(text[start:end], source, comments, order, text.count("\n", 0, start))
        for (start, comments, order), end in zip(exports, ends, strict=False)
    ]
    return tables if all(is_header(table.header) for table in tables) else []
