"""The option `columns`, which a command shares between its weather and its fields."""

from collections.abc import Sequence
from pathlib import Path

from rules.names import fold
from weather import tables
from xitek.farm.columns import IGNORE, places_of
from xitek.farm.reading import Fields, FieldTable
from xitek.farm.schema import schema_with
from xitek.farm.store import is_farm_file

_OF_THE_WEATHER = ("date", "year")  # a fields table says date_reliquat, say, and harvest_year


def field_columns(entries: Sequence[str], fields: "Fields | None" = None) -> list[str]:
    """The entries that name a column of fields, or ignore a header that this table has."""

    def is_for_fields(entry: str) -> bool:
        header, _, holds = entry.rpartition("=")
        if fold(holds) in IGNORE:
            return fields is not None and not header.isdecimal() and _has_header(fields, header)
        return bool(schema_with().heading(holds).column) and fold(holds) not in _OF_THE_WEATHER

    return list(filter(is_for_fields, entries))


def weather_columns(entries: Sequence[str], fields: "Fields | None" = None) -> list[str]:
    return [entry for entry in entries if not field_columns([entry], fields)]


def _has_header(fields: Fields, header: str) -> bool:
    if isinstance(fields, str | Path):
        is_table = not is_farm_file(path := Path(fields))
        return is_table and bool(tables.find_tables(path, lambda row: bool(places_of(header, row))))
    if isinstance(fields, FieldTable):
        return False
    rows = fields if isinstance(fields, Sequence) else [fields]
    return any(places_of(header, [*map(str, row)]) for row in rows)
