"""Field-seasons from a table, a farm file or typed values, and those of one harvest among them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from rules import Variable
from weather.notes import spans
from xitek.errors import InputError
from xitek.farm import schema
from xitek.farm.history import with_history
from xitek.farm.objective import Harvests
from xitek.farm.reconciling import merged, reconciled
from xitek.farm.record import FieldSeason
from xitek.farm.rows import cells_of, season_of
from xitek.farm.schema import (
    CROP,
    HORIZON,
    NAME,
    OBJECTIVE,
    schema_with,
)
from xitek.farm.sheets import Row, rows_of_file, rows_of_records, some
from xitek.farm.store import is_farm_file, open_farm
from xitek.farm.years import (
    cells_by_year,
    coming_harvest,
    harvest_years,
    stated_year,
    told_year,
    year_of_column,
)
from xitek.language import LANGUAGES, Language, Note

if TYPE_CHECKING:
    import pandas as pd

Fields: TypeAlias = "str | Path | pd.DataFrame | Sequence[Mapping[str, Any]] | FieldTable"

MAX_FIELDS = 20_000
MAX_NAME_CHARACTERS = 200


@dataclass(frozen=True)
class FieldTable:
    """Field-seasons, with `notes` on what else their table held.

    `assumed_year` is the harvest that rows were given because nothing told theirs, and `farm` the
    farm file that they come from.
    """

    seasons: tuple[FieldSeason, ...]
    notes: tuple[str, ...] = ()
    assumed_year: int | None = None
    farm: Path | None = None

    @property
    def harvest_year(self) -> int:
        return max(season.harvest_year for season in self.seasons)

    @property
    def unread(self) -> list[str]:
        headers = dict.fromkeys(header for season in self.seasons for header in season.unread)
        return [header for header in headers if header not in schema.COLUMNS]


def read_fields(
    fields: Fields,
    *,
    year: int | None = None,
    columns: Sequence[str] = (),
    variables: Iterable[Variable] = (),
    source: str = "fields",
    keeps_faults: bool = False,
) -> FieldTable:
    """Every field-season of a table, as it is written. `year` is for rows that give none.

    `columns` say what unknown headers hold. Messages call a table that is no file `source`.
    If it `keeps_faults`, a cell that cannot be read goes to `unread` under its column's name.
    """
    if isinstance(fields, FieldTable):
        return fields
    known, notes = schema_with(variables), list[str]()
    if isinstance(fields, str | Path) and is_farm_file(Path(fields)):
        if columns:
            raise InputError("columns are declared when a table is added, and not for a farm file")
        with open_farm(Path(fields)) as farm:
            seasons = farm.seasons(known=known)
        check_held(None, seasons, fields)
        return _without_old_advice(FieldTable(tuple(seasons), farm=Path(fields)))
    if isinstance(fields, str | Path):
        source, rows = str(fields), rows_of_file(Path(fields), known, columns, notes)
    else:
        rows = rows_of_records(fields, source, known, columns)
    if not rows:
        raise InputError("{source} holds no field: give a row for each", source=source)
    names = list(_names(rows))
    if len(set(map(str.casefold, names))) > MAX_FIELDS:
        raise InputError("{source} is over the limit of {most:,} fields: split it").format(
            source=source, most=MAX_FIELDS
        )
    years, assumed = harvest_years(rows, year)
    moved = (h for h in rows[0].layout.headings if year_of_column(h, years[0]) != years[0])
    if headers := [heading.text for heading in moved]:
        notes.append(Note("These columns are of other harvests: {columns}.", columns=headers))
    by_key: dict[tuple[str, int], FieldSeason] = {}
    for row, name, own_year in zip(rows, names, years, strict=True):
        for harvest_year, filled in cells_by_year(row, own_year).items():
            season, key = (
                season_of(name, harvest_year, filled, row.place, keeps_faults),
                (name.casefold(), harvest_year),
            )
            by_key[key] = _joined(by_key[key], season) if key in by_key else season
    for each in by_key.values() if keeps_faults else ():
        if each.unread.keys() & cells_of(replace(each, unread={})):
            # The fault is in one of several parts of a cell, such as a layer: it is refused.
            read_fields(fields, year=year, columns=columns, variables=variables)
    table = FieldTable(tuple(map(reconciled, by_key.values())), tuple(notes), assumed)
    return _without_old_advice(table)


def _without_old_advice(table: FieldTable) -> FieldTable:
    """The table without the totals, balances, rules and notes of the advice that it holds."""
    for say in map(Language, LANGUAGES) if len(headers := table.unread) > 1 else ():
        answers, total = {*map(say, schema.ANSWERS.values())}, say(schema.TOTAL, name="*", unit="*")
        if len(answers.intersection(headers)) > 1:
            old = answers | {header for header in headers if fnmatch(header, total)}
            seasons = (
                replace(season, unread={k: v for k, v in season.unread.items() if k not in old})
                for season in table.seasons
            )
            return replace(table, seasons=tuple(seasons))
    return table


def read_season(
    typed: Mapping[Any, Any], year: int | None = None, variables: Iterable[Variable] = ()
) -> FieldSeason:
    """The record of values that are typed by name, or of one row of a form. It may have no name."""
    (row,) = rows_of_records([typed], "", schema_with(variables))
    (year,), _ = harvest_years([row], year)
    return reconciled(
        season_of(row.layout.name(row.texts), year, [*row.layout.cells(row.texts)], "")
    )


def read_year(
    fields: Fields,
    typed: Mapping[Any, Any] | None = None,
    *,
    year: int | None = None,
    columns: Sequence[str] = (),
    variables: Iterable[Variable] = (),
    source: str = "fields",
) -> FieldTable:
    """The fields of one harvest, `year` or the latest, with what they keep from other years.

    What is `typed` fills their empty cells, and past harvests give a missing yield objective.
    """
    variables = tuple(variables)
    (row,) = rows_of_records([typed or {}], "", schema_with(variables))
    year = year or stated_year(row) or told_year([row])
    table = read_fields(fields, year=year, columns=columns, variables=variables, source=source)
    check_held(year, table.seasons, fields if isinstance(fields, str | Path) else source)
    year = year or table.harvest_year
    completed = with_history(table.seasons)
    harvests, seasons = Harvests.before(year, completed), []
    common = read_season(typed or {}, year, variables) if any(row.texts) else None
    for given, season in zip(table.seasons, completed, strict=True):
        if season.harvest_year == year:
            has_own = any(each and OBJECTIVE in each.description for each in (given, common))
            seasons.append(
                harvests.applied_to(merged(common, season) if common else season, has_own)
            )
    notes = [*table.notes]
    if 0 < len(blank := [s.field for s in seasons if CROP not in s.description]) < len(seasons):
        notes.append(Note("These have no crop, and count as wheat: {names}.", names=some(blank)))
    if len(seasons) < len(table.seasons) or year != coming_harvest():
        notes.append(Note("These are the fields of the {year} harvest.", year=str(year)))
    present = {season.field.casefold() for season in seasons}
    if absent := {s.field: None for s in table.seasons if s.field.casefold() not in present}:
        notes.append(
            Note("These have no row for it, and are left out: {names}.", names=some([*absent]))
        )
    return replace(table, seasons=tuple(seasons), notes=tuple(notes))


def check_held(year: int | None, seasons: Sequence[FieldSeason], source: object) -> None:
    """Refuses a farm or a table that has no field, or none for that harvest."""
    if not (years := sorted({season.harvest_year for season in seasons})):
        raise InputError("{source} holds no field: give a row for each", source=source)
    if year is not None and year not in years:
        raise InputError(
            "{source} has no field for the {year} harvest, only for {years}: add that year's rows"
        ).format(source=source, year=str(year), years=spans(years))


def _names(rows: Sequence[Row]) -> Iterator[str]:
    """The field of each row. A laboratory names it only beside the first of its horizons."""
    name = ""
    for place, layout, texts in rows:
        name = layout.name(texts) or (name if layout.text(HORIZON, texts) else "")
        if not 0 < len(name) <= MAX_NAME_CHARACTERS:
            raise InputError(
                "{place}: give the field a name of at most {most} characters, under {column} or "
                "parcelle"
            ).format(place=place, most=MAX_NAME_CHARACTERS, column=NAME)
        yield name


def _joined(first: FieldSeason, more: FieldSeason) -> FieldSeason:
    """Two rows of one field and year, of which the second adds a layer or something dated."""
    operations = [each for each in more.operations if each not in first.operations]
    readings = [each for each in more.measurements if each not in first.measurements]
    is_a_part = any(each.date and not each.stage for each in operations) or any(
        each.date or each.layer_cm or any(m.layer_cm for m in first.measurements)
        for each in readings
    )
    differ = [
        k for k, value in more.description.items() if first.description.get(k, value) != value
    ]
    stages = {each.stage for each in first.operations if each.stage}
    if differ or not is_a_part or any(each.stage in stages for each in operations):
        raise more.error(
            Note(
                "this field is already on line {line}: give each its own name, or its harvest_year"
            ).format(line=Note(first.place).values["number"])
        )
    others = {
        header: f"{first.unread[header]} | {text}"
        for header, text in more.unread.items()
        if first.unread.get(header, text) != text
    }
    return replace(
        first,
        description={**first.description, **more.description},
        operations=(*first.operations, *operations),
        measurements=(*first.measurements, *readings),
        unread={**more.unread, **first.unread, **others},
        notes=(*first.notes, *more.notes),
    )
