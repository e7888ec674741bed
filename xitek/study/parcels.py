"""A study's own fields: those of its table that can be simulated, in no particular year."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xitek.errors import InputError
from xitek.farm import (
    FieldSeason,
    FieldTable,
    cells_of,
    farm_of,
    obstacle,
    parcel_notes,
    read_year,
    table_notes,
)
from xitek.farm.learned import with_learned
from xitek.farm.schema import AREA, CROP, MANURE, OF_THE_PARCEL, YEAR
from xitek.farm.sheets import some
from xitek.language import Note
from xitek.study.field import field_of, notes_on_varieties
from xitek.study.sections import FieldSection
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.lever import Lever
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.remarks import remarks

MAX_STUDY_FIELDS = 2000


class StudyFarm(NamedTuple):
    """`rows` are the parcels as a stored study holds them, so that it needs no other file."""

    farm: Farm
    notes: Sequence[str] = ()
    rows: tuple[dict[str, Any], ...] | None = None
    table: FieldTable | None = None


def study_farm(section: FieldSection, levers: Sequence[Lever]) -> StudyFarm:
    usual, given = field_of(section), section.fields
    keys, on_varieties = Nitrogen.among(levers), [*notes_on_varieties(section, usual)]
    if given is None:
        return StudyFarm(Farm((Parcel(usual),)), [*on_varieties, *remarks(keys, Parcel(usual))])
    fields = given if isinstance(given, str) else [*map(_without_years, given)]
    table = read_year(fields, columns=section.columns, source="field.fields")
    seasons, left_out = [], dict[str, list[str]]()
    for season in table.seasons:
        if cause := obstacle(season, usual):
            left_out.setdefault(cause, []).append(season.field)
        else:
            seasons.append(season)
    omissions = [
        Note("Left out of the study: {names}. {cause}", names=some(names), cause=cause)
        for cause, names in left_out.items()
    ]
    if not seasons:
        raise InputError("fields: none can be simulated. {cause}", cause=omissions[0])
    if len(seasons) > MAX_STUDY_FIELDS:
        raise InputError(
            "fields: a study is limited to {most:,}, and this one has {count:,}. Keep a sample of "
            "them: the rules can then advise them all",
            "fields",
        ).format(most=MAX_STUDY_FIELDS, count=len(seasons))
    farm, cells = farm_of(seasons, usual), [cells_of(season, "%d/%m") for season in seasons]
    for season, parcel in zip(seasons, farm.parcels, strict=True):
        for fault in filter(None, map(keys.refusal_of, keys.spreadings(parcel))):
            raise season.error(fault)
    farm, on_learning = with_learned(farm, section.learned or ())
    notes = [*on_varieties, *table_notes(table, usual, levers), *omissions]
    notes += _notes(seasons, farm, levers, on_learning)
    unused = {column: None for row in cells for column in row}
    if others := [c for c in unused if c not in {*OF_THE_PARCEL, YEAR, CROP, *table.unread}]:
        notes.append(Note("A study does not use the columns {columns}.", columns=some(others)))
    if isinstance(given, str) or any(row.keys() - set(OF_THE_PARCEL) for row in given):
        given = tuple({c: row[c] for c in OF_THE_PARCEL if c in row} for row in cells)
    return StudyFarm(farm, notes, given, table)


def _without_years(row: dict[str, Any]) -> dict[str, Any]:
    """A study's own rows stand for any year, whichever their manure was written down in."""
    if row.keys() - set(OF_THE_PARCEL) or not isinstance(manure := row.get(MANURE), str):
        return row
    return row | {MANURE: re.sub(r"(\d/\d\d?)/\d{2,4}", r"\1", manure)}


def _notes(
    seasons: Sequence[FieldSeason], farm: Farm, levers: Sequence[Lever], others: list[list[Note]]
) -> Iterator[Note]:
    if 0 < len(unknown := [s.field for s in seasons if AREA not in s.description]) < len(seasons):
        yield Note(
            "Fields with no area ({count}, such as {first}) count for the others' mean area."
        ).format(count=len(unknown), first=unknown[0])
    by_note: dict[str, list[str]] = {}
    for season, parcel, own in zip(seasons, farm.parcels, others, strict=True):
        for note in (*parcel_notes(season, parcel, levers), *own):
            by_note.setdefault(note, []).append(season.field)
    for note, names in by_note.items():
        yield Note("{field}: {note}", field=some(names), note=note)
