"""Texts for the user, which read as English and can be translated afterwards."""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any, cast


class Note(str):
    """An English text that remembers its `template` and the `values` of its blanks.

    The template is the key of its French in the catalogues. A text that no catalogue holds,
    as in a stored climate or a user's lever, carries its own in `fr`. Without values, the blanks
    are left for later. A value that holds several things is listed with commas.
    """

    template: str
    values: dict[str, Any]
    fr: str

    def __new__(cls, template: str, fr: str = "", /, **values: object) -> "Note":
        if hasattr(template, "template"):  # a note already, of this package or of another
            given = cast(Note, template)
            if not values:
                return given
            template, fr, values = given.template, getattr(given, "fr", ""), given.values | values
        values = {
            name: joined(", ", v) if isinstance(v, Collection) and not isinstance(v, str) else v
            for name, v in values.items()
        }
        has_values = values.keys() - {"context"}  # which only tells two French meanings apart
        note = super().__new__(cls, template.format(**values) if has_values else template)
        note.template, note.values, note.fr = template, values, fr
        return note

    def format(self, /, *_: object, **values: object) -> "Note":
        """The same note, with these blanks filled in."""
        return Note(self, **values)


def plural(one: str, several: str, count: float, /, **values: object) -> Note:
    """A note that agrees with `count`, which also fills the blank of that name."""
    note = Note(one if count == 1 else several, count=count, **values)
    note.template = one
    return note


def joined(separator: str, parts: Iterable[object]) -> Note:
    """The parts as one note. Unlike `str.join` and `+`, this leaves them translatable."""
    blanks = {f"part_{rank}": part for rank, part in enumerate(parts)}
    template = "{separator}".join(f"{{{name}}}" for name in blanks)
    return Note(template, separator=separator, **blanks)


def days_of(count: int) -> Note:
    return plural("{count} day", "{count} days", count)


def spans(years: list[int]) -> str:
    """[1990, 1991, 1992, 1995] as '1990–1992, 1995'."""
    grouped = groupby(enumerate(years), lambda pair: pair[1] - pair[0])
    runs = [[year for _, year in run] for _, run in grouped]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
