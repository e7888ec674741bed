"""Merge a table into a farm file, or undo that, and tell what changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rules.names import fold
from xitek.farm.columns import Schema
from xitek.farm.editing import sift, texts_of
from xitek.farm.history import with_history
from xitek.farm.reconciling import merged
from xitek.farm.record import FieldSeason
from xitek.farm.rows import cells_of
from xitek.farm.schema import COLUMNS, schema_with
from xitek.farm.store import open_farm
from xitek.language import Note


class Change(NamedTuple):
    """A cell as it was and as it is, or None. A row that came or went has no `column`."""

    field: str
    harvest_year: int
    column: str
    before: object
    after: object


def merge(
    path: Path, seasons: Sequence[FieldSeason], source: str, whole: bool, is_preview: bool = False
) -> list[Change]:
    """Merges the records by field and year or, if `whole`, puts them in place of those stored."""
    with open_farm(path, writing=True, creating=True) as farm:
        seasons = list(_respelt(seasons, farm.names()))
        before = farm.seasons({season.field for season in seasons})
        stored = {(season.field, season.harvest_year): season for season in before}
        written = []
        for season in seasons:
            old = stored.get(key := (season.field, season.harvest_year))
            stored[key] = _merged(old, season) if old and not whole else season
            if stored[key] != old:
                written.append(stored[key])
        if (changes := list(_changes(before, list(stored.values())))) and not is_preview:
            farm.append(written, source)
    return changes


def _merged(old: FieldSeason, new: FieldSeason) -> FieldSeason:
    """A cell that was kept as typed gives way to the new one. A new one clears what it replaces."""
    cells = cells_of(new)
    old = replace(old, unread={name: t for name, t in old.unread.items() if name not in cells})
    if faulty := COLUMNS.keys() & new.unread:
        kept = {name: text for name, text in texts_of(old).items() if name not in faulty}
        old = sift(old, kept, schema_with())[0]
    return merged(old, new, adds_up=True)


def rewrite(
    path: Path,
    change: Callable[[list[FieldSeason]], Sequence[FieldSeason]],
    source: str,
    known: Schema | None = None,
) -> None:
    """Stores what `change` makes of all the records, as one merge that can be undone."""
    with open_farm(path, writing=True, creating=True) as farm:
        before = {(each.field, each.harvest_year): each for each in farm.seasons(known=known)}
        after = {(each.field, each.harvest_year): each for each in change([*before.values()])}
        written = [season for key, season in after.items() if season != before.get(key)]
        renamed = {
            old: new[0] for old, new in zip(before, after, strict=False) if new not in before
        }
        removed = {key: renamed.get(key) for key in before if key not in after}
        if written or removed:
            farm.append(written, source, removed)


def undo(path: Path) -> tuple[Note, list[Change]]:
    """Takes back the last merge. Returns which that was, and what changed back."""
    with open_farm(path, writing=True) as farm:
        source, made_at, fields = farm.last_merge()
        before = farm.seasons(fields)
        farm.drop_last_merge()
        changes = list(_changes(before, farm.seasons(fields)))
    note = Note("The merge of {source}, made on {time:%d/%m/%Y %H:%M}, is undone.").format(
        source=source, time=made_at
    )
    return note, changes


def _respelt(seasons: Sequence[FieldSeason], stored: Iterable[str]) -> Iterator[FieldSeason]:
    """The records under the names that the farm has for them, whatever their case and accents."""

    def plain(name: str) -> tuple[str, ...]:
        return tuple(map(fold, name.replace("-", " ").replace("’", "'").split()))

    spellings = {name.casefold(): name for name in stored}
    given = {season.field.casefold() for season in seasons}
    alike = {plain(name): name for key, name in spellings.items() if key not in given}
    for season in seasons:
        key = season.field.casefold()
        if key not in spellings:
            spellings[key] = alike.pop(plain(season.field), season.field) if alike else season.field
        yield season if spellings[key] == season.field else replace(season, field=spellings[key])


def _changes(before: Sequence[FieldSeason], after: Sequence[FieldSeason]) -> Iterator[Change]:
    """What differs for a reader, who also sees what a field keeps from its other years."""
    olds, news = ({(s.field, s.harvest_year): s for s in with_history(x)} for x in (before, after))
    for key in {**olds, **news}:
        if key not in olds or key not in news:
            yield Change(*key, "", key in olds or None, key in news or None)
        elif olds[key] != news[key]:
            old, new = cells_of(olds[key]), cells_of(news[key])
            for column in {**old, **new}:
                if old.get(column) != new.get(column):
                    yield Change(*key, column, old.get(column), new.get(column))
