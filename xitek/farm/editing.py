"""Cells that are typed in a farm file one by one. One that cannot be read is kept as typed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from xitek.errors import MISTAKES, InputError
from xitek.farm.cells import EMPTY, text_of
from xitek.farm.columns import Heading, Schema
from xitek.farm.reading import MAX_NAME_CHARACTERS
from xitek.farm.reconciling import reconciled
from xitek.farm.record import FieldSeason
from xitek.farm.rows import cells_of, season_of
from xitek.farm.schema import DATED, NAME, YEAR

Cells = Mapping[str, str]


def texts_of(season: FieldSeason) -> dict[str, str]:
    """The cells of a record but its name and year. Those that were not read come last."""
    cells = cells_of(season, "%d/%m")
    return {name: text_of(cell) for name, cell in cells.items() if name not in (NAME, YEAR)}


def sift(
    season: FieldSeason,
    cells: Cells,
    known: Schema,
    check: Callable[[FieldSeason], object] = lambda _: None,
) -> tuple[FieldSeason, dict[str, Exception]]:
    """The record with these cells, and the fault of each that fails to be read or checked.

    Those go to its `unread`. Of two cells that disagree, the later one is at fault.
    """

    def read(names: Sequence[str]) -> FieldSeason:
        filled = [(heading(name), cells[name]) for name in names]
        found = reconciled(season_of(season.field, season.harvest_year, filled, ""))
        check(found)
        return found

    def heading(name: str) -> Heading:
        is_own = name in season.unread and name.split(" (")[0] not in known.columns
        return Heading(name) if is_own else known.heading(name)

    faults: dict[str, Exception] = {}
    try:
        found = read([*cells])
    except MISTAKES:
        found, sound = read([]), list[str]()
        for name in cells:
            try:
                found = read([*sound, name])
                sound.append(name)
            except MISTAKES as fault:
                faults[name] = fault
    for name in (name for name in DATED if f"date_{name}" in cells and not found.measured(name)):
        faults.setdefault(f"date_{name}", InputError("{name} has a date but no value.", name=name))
    unread = {**found.unread, **{name: cells[name] for name in faults}}
    return replace(found, unread=unread, place=season.place), faults


def edited(
    seasons: Sequence[FieldSeason], year: int, edits: Sequence[tuple[str, Cells]], known: Schema
) -> list[FieldSeason]:
    """The farm once each field named has those cells. An empty text clears its cell.

    A field that has no row for that year gets one. A new name holds for all the field's years.
    """
    rows = {(each.field.casefold(), each.harvest_year): each for each in seasons}
    spellings = {each.field.casefold(): each.field for each in seasons}
    for field, typed in edits:
        cells = {name: text_of(text) for name, text in typed.items()}
        key, name = _checked(field).casefold(), _checked(cells.pop(NAME, field))
        spellings[key] = name if NAME in typed else spellings.get(key, name)
        old = rows.get((key, year), FieldSeason(name, year))
        # A total that is typed replaces its layers, and a layer its total.
        replaced = {*cells, *(column.split(" (")[0] for column in cells)}
        kept = (item for item in texts_of(old).items() if item[0].split(" (")[0] not in cells)
        filled = {column: text for column, text in kept if column not in replaced}
        filled |= {column: text for column, text in cells.items() if text.lower() not in EMPTY}
        rows[key, year] = sift(old, filled, known)[0] if cells else old
    farm: dict[tuple[str, int], FieldSeason] = {}
    for (key, harvest_year), season in rows.items():
        named = replace(season, field=spellings[key])
        if farm.setdefault((named.field.casefold(), harvest_year), named) is not named:
            raise InputError("{name} already exists: choose another name", name=named.field)
    return list(farm.values())


def _checked(name: str) -> str:
    if not 0 < len(name := text_of(name)) <= MAX_NAME_CHARACTERS:
        raise InputError("Give the field a name of 1 to {most} characters.").format(
            most=MAX_NAME_CHARACTERS
        )
    return name
