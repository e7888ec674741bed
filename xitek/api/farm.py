"""The farm file: add a table to it, show it, and undo a merge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pandas as pd

from xitek.errors import MISTAKES
from xitek.farm import Fields, FieldSeason, cells_of, merging, read_fields
from xitek.farm.cells import text_of
from xitek.farm.history import is_winter_wheat, with_history
from xitek.farm.merging import Change
from xitek.farm.notes import COLUMN_REMEDY
from xitek.farm.parcels import field_of, lacks_figures
from xitek.farm.reading import check_held
from xitek.farm.schema import COLUMNS, PREVIOUS_CROP, header_of
from xitek.farm.sheets import some
from xitek.farm.store import open_farm
from xitek.language import Language, Note, joined, plural
from xitek.study import Study, load_study
from xitek.study import field as study_field
from xitek.study.options import listed

MOST_LINES = 100
_STILL_LEARNED = Note(
    "What was learned follows the records as they now are. `xitek farm forget` clears it."
)


@dataclass(frozen=True)
class FarmChanges:
    """What a merge, or undoing one, did to a farm file. Its text says so in words.

    `added`, `changed` and `removed` hold the field and the harvest year of each row concerned.
    `table` has each cell that changed: `field`, `harvest_year`, `column`, `before` and `after`.
    """

    added: tuple[tuple[str, int], ...]
    changed: tuple[tuple[str, int], ...]
    removed: tuple[tuple[str, int], ...]
    table: pd.DataFrame
    notes: tuple[str, ...]
    text: str

    def __str__(self) -> str:
        return self.text


def add_to_farm(
    farm: str | Path,
    fields: Fields,
    *,
    year: int | None = None,
    columns: Sequence[str] | str | None = None,
    replace: bool = False,
    study: Study | str | Path | None = None,
    lang: str = "en",
) -> FarmChanges:
    """Merge a fields table into a farm file, by field and harvest year. The file may be new.

    `year` is the harvest of the rows that give none. An empty cell leaves what is stored, unless
    the rows are to `replace` the stored ones. `study` may describe a soil or a crop of its own.
    """
    say, is_file = Language(lang), isinstance(fields, str | Path)
    table = read_fields(fields, year=year, columns=listed(columns))
    _check_names(table.seasons, study)
    source = Path(str(fields)).name if is_file else "fields"
    changes = merging.merge(Path(farm), table.seasons, source, replace)
    notes = [*table.notes]
    if table.assumed_year:
        notes.append(
            Note(
                "The table gives no year, and is taken for the {year} harvest. If it is of "
                "another, undo this merge and give its year."
            ).format(year=str(table.assumed_year))
        )
    if year and (others := {season.harvest_year for season in table.seasons} - {year}):
        years = [*map(str, sorted(others))]
        notes.append(Note("The table also gives years of its own: {years}.", years=years))
    if table.unread:
        kept = Note("These columns are kept, but not read: {columns}.", columns=some(table.unread))
        notes += [kept, COLUMN_REMEDY]
    assumed = [
        Note("{field}: {note}", field=s.field, note=n) for s in table.seasons for n in s.notes
    ]
    return _described(Path(farm), changes, [*notes, *some(assumed, MOST_LINES)], say)


def undo_farm(farm: str | Path, *, lang: str = "en") -> FarmChanges:
    """Take back the last merge that changed a farm file. Again, it takes back the one before."""
    say = Language(lang)
    note, changes = merging.undo(Path(farm))
    with open_farm(Path(farm)) as file:
        notes = [note, *([_STILL_LEARNED] if file.is_reviewed() else [])]
    return _described(Path(farm), changes, notes, say)


def read_farm(farm: str | Path, year: int | None = None) -> list[FieldSeason]:
    """The field-seasons of a farm file, each with what it keeps from its field's other years."""
    with open_farm(Path(farm)) as file:
        seasons = with_history(file.seasons())
    check_held(year, seasons, farm)
    return sorted(
        (season for season in seasons if year in (None, season.harvest_year)),
        key=lambda season: season.harvest_year,
    )


def show_farm(farm: str | Path, year: int | None = None, *, lang: str = "en") -> pd.DataFrame:
    """A farm file as a fields table, with a row for each field and harvest."""
    rows, code = [cells_of(season) for season in read_farm(farm, year)], Language(lang).code
    ranks = {name: rank for rank, name in enumerate(COLUMNS)}
    headers = dict.fromkeys(header for row in rows for header in row)
    order = sorted(headers, key=lambda header: ranks.get(header.partition(" (")[0], len(ranks)))
    return pd.DataFrame(rows, columns=order).rename(columns=lambda name: header_of(name, code))


def _check_names(seasons: Sequence[FieldSeason], study: Study | str | Path | None) -> None:
    """Refuses a wheat whose soil is unknown, or whose previous crop is misspelt."""
    usual = study_field.field_of(load_study(study).field)
    wheats = filter(is_winter_wheat, seasons)
    for season in {
        tuple(map(s.description.get, ("soil", PREVIOUS_CROP))): s for s in wheats
    }.values():
        described = dict(season.description)
        if lacks_figures(described.get(PREVIOUS_CROP, ""), usual):
            del described[PREVIOUS_CROP]
        try:
            field_of(described, usual)
        except MISTAKES as cause:
            raise season.error(cause) from None


def _described(
    farm: Path, changes: Sequence[Change], notes: Sequence[str], say: Language
) -> FarmChanges:
    cells = [each for each in changes if each.column]
    added = tuple(each[:2] for each in changes if not each.column and each.after)
    removed = tuple(each[:2] for each in changes if not each.column and each.before)
    changed = tuple(dict.fromkeys(each[:2] for each in cells))
    counts = [
        plural("{count:,} field-season added", "{count:,} field-seasons added", len(added)),
        plural("{count:,} changed", "{count:,} changed", len(changed)),
        *([plural("{count:,} removed", "{count:,} removed", len(removed))] if removed else []),
    ]
    lines: list[str] = [
        Note("{farm}: {counts}.", farm=farm, counts=counts)
        if changes
        else Note("{farm}: nothing changed.", farm=farm),
        *_by_year(Note("Added for {year}: {names}."), added),
        *_by_year(Note("Removed for {year}: {names}."), removed),
        *_cell_lines(cells, say),
    ]
    table = pd.DataFrame(cells, columns=Change._fields)
    said = tuple(map(say, notes))
    return FarmChanges(added, changed, removed, table, said, say(joined("\n", lines)))


def _by_year(template: Note, rows: Sequence[tuple[str, int]]) -> Iterator[Note]:
    for year, same in groupby(sorted(rows, key=lambda row: row[1]), lambda row: row[1]):
        yield Note(template, year=str(year), names=some([field for field, _ in same]))


def _cell_lines(cells: Sequence[Change], say: Language) -> Iterator[str]:
    """A line for each row, first those in which a stored value gave way to another."""

    def shown(value: object) -> str:
        return say.number(value, None) if isinstance(value, float) else text_of(value) or "–"

    rows = [list(same) for _, same in groupby(cells, lambda each: each[:2])]
    for row in sorted(rows, key=lambda row: all(each.before is None for each in row))[:MOST_LINES]:
        parts = (
            f"{header_of(each.column, say.code)} {shown(each.before)} → {shown(each.after)}"
            for each in row
        )
        yield f"  {row[0].field}, {row[0].harvest_year} | {' | '.join(parts)}"
    if len(rows) > MOST_LINES:
        yield Note("  and {count:,} more", count=len(rows) - MOST_LINES)
