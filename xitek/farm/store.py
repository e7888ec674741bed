"""The farm file: a SQLite database that keeps each field-season as every merge left it.

A merge only appends rows, so undoing it deletes them. A record is stored as its row of cells.
A review adds two tables: its weather, and what was learned under a digest of its inputs.
"""

import datetime
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from xitek.errors import InputError
from xitek.farm.cells import text_of
from xitek.farm.columns import Heading, Schema
from xitek.farm.reconciling import reconciled
from xitek.farm.record import FieldSeason
from xitek.farm.rows import cells_of, season_of
from xitek.farm.schema import COLUMNS, NAME, YEAR, schema_with
from xitek.language import Note
from xitek.storage.versions import migrated

Key = tuple[str, int]  # a field and its harvest year

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"XTEK")
WAIT_S = 120  # for another writer
_SIGNATURE = b"SQLite format 3\0"
_TABLES = (
    "CREATE TABLE merges (id INTEGER PRIMARY KEY, made_at TEXT NOT NULL, source TEXT NOT NULL)",
    """CREATE TABLE field_seasons (
        id INTEGER PRIMARY KEY,
        field TEXT NOT NULL,
        harvest_year INTEGER NOT NULL,
        merge INTEGER NOT NULL REFERENCES merges (id),
        cells TEXT NOT NULL,  -- JSON: the text of each column that XITEK reads, or null if removed
        unread TEXT NOT NULL,  -- JSON: the user's own columns or, if removed, any new name
        UNIQUE (field, harvest_year, merge)
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_REVIEW_TABLES = (
    """CREATE TABLE IF NOT EXISTS station (
        source TEXT NOT NULL,
        latitude_deg REAL,
        climate TEXT NOT NULL,  -- JSON
        days TEXT NOT NULL  -- CSV
    )""",
    "CREATE TABLE IF NOT EXISTS lessons (digest TEXT UNIQUE NOT NULL, content TEXT NOT NULL)",
)
KEPT_LESSONS = 8  # so that neither an undo nor another study has them learned again


class Station(NamedTuple):
    """The daily weather of a farm's reviews, and the climate that fills its gaps."""

    source: str
    latitude_deg: float | None
    climate: str
    days: str


def is_farm_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


@dataclass(frozen=True)
class FarmFile:
    """An open farm file, within one transaction."""

    path: Path
    database: sqlite3.Connection

    def _latest(self) -> list[tuple[str, int, str, str]]:
        """Each row as its last merge left it, in the order in which they were first added.

        A field keeps its place under a new name.
        """
        ranks: dict[Key, int] = {}
        texts: dict[Key, tuple[str, str]] = {}
        rows = self.database.execute("SELECT * FROM field_seasons ORDER BY id")
        for rank, field, year, _, cells, unread in rows:
            rank, texts[field, year] = ranks.setdefault((field, year), rank), (cells, unread)
            if cells == "null":
                del ranks[field, year]
                if new_name := json.loads(unread):
                    ranks[new_name, year] = rank
        return [(*key, *texts[key]) for key in sorted(ranks, key=ranks.__getitem__)]

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, *_ in self._latest()))

    def seasons(
        self, fields: Collection[str] | None = None, known: Schema | None = None
    ) -> list[FieldSeason]:
        """The records of those fields, or of all, as they were given."""
        known = known or schema_with()

        def own(header: str) -> Heading:
            """A user's column stays unread, unless it is a variable of their own lever."""
            heading = known.heading(header)
            is_theirs = heading.column and heading.column.name not in COLUMNS
            return heading if is_theirs else Heading(header)

        seasons = []
        for field, year, cells, unread in self._latest():
            if fields is None or field in fields:
                filled = [(known.heading(name), text) for name, text in json.loads(cells).items()]
                filled += [(own(header), text) for header, text in json.loads(unread).items()]
                place = Note("{source}, harvest {year}", source=self.path, year=str(year))
                seasons.append(reconciled(season_of(field, year, filled, place)))
        return seasons

    def append(
        self, seasons: Iterable[FieldSeason], source: str, removed: Mapping[Key, str | None] = {}
    ) -> None:
        """Store these records as one merge. Each row that is `removed` may give its new name."""
        now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        merge = self.database.execute("INSERT INTO merges VALUES (NULL, ?, ?)", (now, source))

        def row(season: FieldSeason) -> tuple[object, ...]:
            cells = cells_of(replace(season, unread={}), "%Y-%m-%d")
            texts = {name: text_of(c) for name, c in cells.items() if name not in (NAME, YEAR)}
            stored = (json.dumps(each, ensure_ascii=False) for each in (texts, season.unread))
            return season.field, season.harvest_year, merge.lastrowid, *stored

        rows = [
            *map(row, seasons),
            *((*key, merge.lastrowid, "null", json.dumps(removed[key])) for key in removed),
        ]
        self.database.executemany("INSERT INTO field_seasons VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    def last_merge(self) -> tuple[str, datetime.datetime, set[str]]:
        """Its source, its time and the fields that it changed."""
        found = self.database.execute("SELECT * FROM merges ORDER BY id DESC").fetchone()
        if not found:
            raise InputError("{farm} is empty: there is no merge to undo", farm=self.path)
        rows = self.database.execute("SELECT field FROM field_seasons WHERE merge = ?", found[:1])
        return found[2], datetime.datetime.fromisoformat(found[1]), {name for (name,) in rows}

    def drop_last_merge(self) -> None:
        last = "(SELECT max(id) FROM merges)"
        self.database.execute(f"DELETE FROM field_seasons WHERE merge = {last}")
        self.database.execute(f"DELETE FROM merges WHERE id = {last}")

    def is_reviewed(self) -> bool:
        query = "SELECT 1 FROM sqlite_master WHERE name = 'station'"
        return bool(self.database.execute(query).fetchone())

    def station(self) -> Station | None:
        rows = self.database.execute("SELECT * FROM station") if self.is_reviewed() else ()
        return next(map(Station._make, rows), None)

    def lessons(self) -> dict[str, str]:
        """What was learned, as JSON, by the digest of what it was learned from."""
        return dict(self.database.execute("SELECT * FROM lessons") if self.is_reviewed() else ())

    def keep_lessons(self, digest: str, content: str, station: Station | None) -> None:
        """Store what was learned. A `station` starts a review, or replaces the last one's."""
        if station:
            for statement in _REVIEW_TABLES:
                self.database.execute(statement)
            self.database.execute("DELETE FROM station")
            self.database.execute("INSERT INTO station VALUES (?, ?, ?, ?)", station)
        if self.is_reviewed():
            self.database.execute("REPLACE INTO lessons VALUES (?, ?)", (digest, content))
            old = "SELECT rowid FROM lessons ORDER BY rowid DESC LIMIT -1 OFFSET ?"
            self.database.execute(f"DELETE FROM lessons WHERE rowid IN ({old})", [KEPT_LESSONS])

    def forget(self) -> None:
        for table in ("station", "lessons"):
            self.database.execute(f"DROP TABLE IF EXISTS {table}")


@contextmanager
def open_farm(
    path: Path, writing: bool = False, creating: bool = False, wait_s: float | None = None
) -> Iterator[FarmFile]:
    """The file, for one transaction: all of it is written, or none. It is closed afterwards.

    SQLite's own journal undoes a write that was killed, when the file is next opened.
    """
    if path.exists() and not is_farm_file(path) and (path.is_dir() or path.stat().st_size):
        raise _not_a_farm(path)
    if not (path.exists() or creating):
        raise InputError("{farm} does not exist: `xitek farm add` creates it", farm=path)
    if creating:
        path.parent.mkdir(parents=True, exist_ok=True)
    wait_s = WAIT_S if wait_s is None else wait_s
    try:
        with closing(sqlite3.connect(path.absolute(), wait_s, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            _prepare(database, path, creating)
            yield FarmFile(path, database)
            database.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise InputError(
            "{farm} cannot be used ({cause}), and is as it was: close any program that holds it, "
            "and check that its folder can be written and has room"
        ).format(farm=path, cause=error) from None
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise InputError(
            "{farm} is damaged ({cause}): take a copy of it, or add its tables to a new one"
        ).format(farm=path, cause=error) from None


def _prepare(database: sqlite3.Connection, path: Path, creating: bool) -> None:
    """Gives a blank database its tables, and checks the kind and the format of any other."""
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        if not creating:
            raise InputError("{source} holds no field: give a row for each", source=path)
        for statement in _TABLES:
            database.execute(statement)
    if database.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise _not_a_farm(path)
    (version,) = database.execute("PRAGMA user_version").fetchone()
    migrated({"format_version": version}, steps=(), source=str(path))


def _not_a_farm(path: Path) -> InputError:
    return InputError(
        "{farm} is not a farm file: name the farm first, as in `xitek farm add farm.db fields.csv`"
    ).format(farm=path)
