"""The option `--column`, which a command shares between its weather and its fields."""

from collections.abc import Sequence

from xitek.farm.columns import IGNORE
from xitek.farm.schema import schema_with

_OF_THE_WEATHER = ("date", "year")  # a fields table says date_reliquat, say, and harvest_year


def field_columns(entries: Sequence[str]) -> list[str]:
    """The entries that are not the weather's. One that says `ignore` may be for either."""
    return [entry for entry in entries if entry not in weather_columns(entries) or _ignores(entry)]


def weather_columns(entries: Sequence[str]) -> list[str]:
    """The entries that name no column of a fields table."""
    headings = (schema_with().heading(entry.rpartition("=")[2]) for entry in entries)
    return [
        entry
        for entry, each in zip(entries, headings, strict=True)
        if not each.column or each.name.lower() in _OF_THE_WEATHER
    ]


def _ignores(entry: str) -> bool:
    return entry.rpartition("=")[2].strip().lower() == IGNORE
