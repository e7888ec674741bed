"""Texts for the user, which read as English and can be translated afterwards."""

from collections.abc import Collection, Iterable
from typing import Any, cast


class Note(str):
    """An English text that remembers its `template` and the `values` of its blanks."""

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: object) -> "Note":
        if hasattr(template, "template") and not values:
            return cast(Note, template)
        values = {
            name: joined(", ", v) if isinstance(v, Collection) and not isinstance(v, str) else v
            for name, v in values.items()
        }
        note = super().__new__(cls, template.format(**values) if values else template)
        note.template, note.values = template, values
        return note

    def format(self, /, *_: object, **values: object) -> "Note":
        return Note(str(self), **values)


def joined(separator: str, parts: Iterable[object]) -> Note:
    """The parts as one note. Unlike `str.join` and `+`, this leaves them translatable."""
    blanks = {f"part_{rank}": part for rank, part in enumerate(parts)}
    template = "{separator}".join(f"{{{name}}}" for name in blanks)
    return Note(template, separator=separator, **blanks)
