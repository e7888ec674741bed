"""Find a table's column names, on one line, on two or on none, or say why they are not there."""

import re
from collections.abc import Callable
from itertools import chain, zip_longest

from weather.errors import WeatherError
from weather.notes import Note
from weather.reading import preamble
from weather.reading.headers import MEASURES, Declared, dating, find_columns, is_header
from weather.tables import Table, is_number, plain
from weather.tables.dates import MONTHS

Finder = Callable[[Callable[[list[str]], bool]], list[Table]]
_STATISTIC = re.compile(r"m(in|ax)(i|imum)?\.?|avg|average|mean|moy(enne)?\.?|sum|somme|last|time")


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    numeric = sum(is_number(cell) or bool(re.match(r"\d+\W\w+\W\d\d", cell)) for cell in filled)
    return numeric >= max(2, len(filled) / 2)


def _line_above(table: Table) -> list[str]:
    """The line above the header, by column. A word belongs to the name beneath it."""
    if table.separator != " " or len(table.head) < 2:
        return table.above[-1] if table.above else []
    ends = [word.end() for word in re.finditer(r"\S+", table.head[-1])]
    cells = [""] * (len(ends) + 1)
    for word in re.finditer(r"\S+", table.head[-2]):
        cells[sum(end <= word.start() for end in ends)] += f" {word[0]}"
    return cells[:-1]


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names made of two lines. One above 'min' and 'max' stands for the columns that it spans."""
    names, spanning = [], ""
    for top, bottom in zip_longest(upper, lower, fillvalue=""):
        spanning = top or spanning * bool(_STATISTIC.fullmatch(plain(bottom)))
        names.append(f"{spanning} {bottom}".strip())
    return names


def _clarity(names: list[str], declared: Declared) -> int:
    """How many measures have one column that fits better than any other."""
    found = find_columns(names, declared)
    measures = (found[role] for role in MEASURES if role in found and dating(found))
    return sum(len(columns) == 1 or columns[0].rank < columns[1].rank for columns in measures)


def full_names(table: Table, declared: Declared) -> list[str]:
    """The header, with what the line above, the line below and a legend add to each name."""
    following = next(table.rows, None)
    table.rows = chain([following] if following else [], table.rows)
    below = [cell.strip() for cell in following[1]] if following else []
    if any(is_number(cell) or re.search(r"\d{4}|\d\W\w+\W\d\d", cell) for cell in below):
        below = []
    statistics = [cell * bool(_STATISTIC.fullmatch(plain(cell))) for cell in below]
    names = max(
        table.header,
        _joined(_line_above(table), table.header),
        _joined(table.header, statistics),
        key=lambda names: _clarity(names, declared),
    )
    full = []
    for name, under in zip_longest(names, below[: len(names)], fillvalue=""):
        is_unit = plain(under) not in plain(name).split() and re.search(r"\w", under)
        units = (
            re.sub(r"[][()]", "", under) if is_unit else "",
            preamble.legend_unit(table.above, name),
        )
        full.append(name + "".join(f" ({unit})" for unit in units if unit and name))
    return full if dating(find_columns(full, declared)) else names


def _spread_over_columns(row: list[str]) -> str | None:
    words = [re.findall(r"[a-z]+|\d+", plain(cell)) for cell in row]
    starts = [cell[0] for cell in words if cell and cell[0] != "max"]
    years = {int(word) for cell in words for word in cell if re.fullmatch(r"(19|20)\d\d", word)}
    if sum(any(map(month.match, starts)) for month in MONTHS) > 2:
        return Note("months", context="wide table")
    if len(row) > 2 and any(year + 1 in years for year in years):
        return Note("years", context="wide table")
    return Note("days", context="wide table") if "1,2,3,4,5,6,7,8,9,10" in ",".join(row) else None


def _refuse_wide(rows: list[list[str]], source: str) -> None:
    for row in rows:
        if spread := _spread_over_columns(row):
            raise WeatherError(
                "{source} has {spread} in columns, and XITEK needs one row a day. Stack them into "
                "a column of dates, with one column for each variable."
            ).format(source=source, spread=spread)


def named_tables(find: Finder, source: str, declared: Declared) -> list[Table]:
    """The tables that name a date and a weather variable, or whose columns the user numbers."""
    named = {key: said for key, said in declared.items() if not key.isdecimal()}
    if tables := find(lambda cells: is_header(cells, named)):
        if _clarity(tables[0].header, declared) == 0:
            _refuse_wide(tables[0].above[-1:], source)
        return tables
    # Whatever the names are, they stand above the first row of numbers.
    seen = ""
    for table in find(_is_data):
        first = table.header
        titled = [index for index, row in enumerate(table.above) if sum(map(bool, row)) > 1]
        titled = [index for index in titled[-3:] if len(table.above[index]) >= len(first) - 1]
        table.rows = chain([(len(table.above) + 1, first)], table.rows)
        above, head = table.above, table.head
        for index in titled:
            table.header, table.above, table.head = above[index], above[:index], head[: index + 1]
            if _clarity(full_names(table, declared), declared):
                return [table]
        if not titled:
            table.header = [f"column {number}" for number in range(1, len(first) + 1)]
            if is_header(table.header, declared):
                return [table]
        _refuse_wide([*(above[index] for index in titled), first], source)
        names = ", ".join(filter(None, above[titled[0]])) if titled else ""
        listed = Note(" Its columns are: {names}.", names=names[:600])
        seen = seen or (listed if names else Note(" Its columns have no names."))
    raise WeatherError(
        "{source} is not in a weather format that XITEK knows: no header names a date and a "
        "weather variable.{seen} Say what a column holds, by its name or its number, as '1=date' "
        "or 'strahl=radiation (J/cm2)'.",
        code="column",
    ).format(source=source, seen=seen)
