"""The harvest to which a table's rows and columns belong: stated, told by dates, or assumed."""

import datetime
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from xitek.errors import InputError
from xitek.farm import cells, schema
from xitek.farm.columns import Heading, Holds
from xitek.farm.record import error_at, harvest_year_of
from xitek.farm.rows import Cell
from xitek.farm.schema import (
    MANURE,
    NAME,
    PREVIOUS_CROP,
    YEAR,
)
from xitek.farm.sheets import Row
from xitek.language import Note

if TYPE_CHECKING:
    pass

from xitek.farm.schema import HARVESTED

YEARS = range(1900, 2101)
_OF_THE_YEAR_BEFORE = (PREVIOUS_CROP, "date_semis")  # "Précédent 2026" is for the 2027 harvest


def coming_harvest() -> int:
    return harvest_year_of(datetime.date.today(), opening_month=8)


def _checked_year(year: int) -> int:
    if year not in YEARS:
        raise InputError("{year} is not a harvest year: write it as in 2027", year=str(year))
    return year


def stated_year(row: Row) -> int | None:
    try:
        text = row.layout.text(YEAR, row.texts)
        return _checked_year(cells.read_year(text)) if text else None
    except InputError as cause:
        said = Note(
            "{name} = {text}: {cause}", name=schema.column_named(YEAR), text=text[:60], cause=cause
        )
        raise error_at(row.place, row.layout.name(row.texts), said) from None


def harvest_years(rows: Sequence[Row], year: int | None) -> tuple[list[int], int | None]:
    """The harvest of each row, and that which was assumed for want of any sign."""
    own = [stated_year(row) for row in rows]
    stated = set(filter(None, own))
    if year is None and len(stated) > 1 and None in own:
        row = rows[own.index(None)]
        cause = Note("give its harvest_year, as other rows do")
        raise error_at(row.place, row.layout.name(row.texts), cause)
    year = min(stated, default=None) or told_year(rows) if year is None else _checked_year(year)
    is_harvested = any(row.layout.text(name, row.texts) for row in rows for name in HARVESTED)
    usual = year or coming_harvest() - (is_harvested and not _has_headed_years(rows))
    return [each or usual for each in own], None if year else usual


def _has_headed_years(rows: Sequence[Row]) -> bool:
    return any(each.year and each.column for each in rows[0].layout.headings)


def told_year(rows: Sequence[Row]) -> int | None:
    """The harvest that most dates lead to or, failing dates, that the headers name."""
    dated, spread, headed = Counter[int](), Counter[int](), set()
    harvests = cache(cells.stated_harvests)
    for layout, texts in ((row.layout, row.texts) for row in rows):
        for heading, text in layout.cells(texts):
            if not (column := heading.column):
                continue
            if heading.year and column.name not in (*HARVESTED, MANURE):
                is_past = column.name in _OF_THE_YEAR_BEFORE and heading.year < coming_harvest()
                headed.add(heading.year + is_past)
            elif column.holds is Holds.DATE or column.name == MANURE or "=" in text:
                years = harvests(text, schema.OPENING_MONTHS.get(column.name, 9))
                (spread if column.name == MANURE else dated).update(y for y in years if y in YEARS)
    if dated:
        return max(dated, key=lambda year: (dated[year], year))
    # A spreading of years ago is a piece of the field's history, and does not date the table.
    return max(headed or (y for y in spread if y >= coming_harvest() - 1), default=None)


def year_of_column(heading: Heading, own_year: int) -> int:
    """The harvest of a column's cells: "Rendement 2025" is not of the row's own."""
    if not (heading.column and heading.year):
        return own_year
    return heading.year + (heading.column.name in _OF_THE_YEAR_BEFORE and heading.year != own_year)


def cells_by_year(row: Row, own_year: int) -> dict[int, list[Cell]]:
    """A row's cells by harvest. It has one of its own, unless every column is of another."""
    years: dict[int, list[Cell]] = {}
    for cell in row.layout.cells(row.texts):
        years.setdefault(year_of_column(cell[0], own_year), []).append(cell)
    if own_year not in years:
        read = [h for h in row.layout.headings if h.column and h.column.name != NAME]
        if not read or any(year_of_column(heading, own_year) == own_year for heading in read):
            years[own_year] = []
    return years
