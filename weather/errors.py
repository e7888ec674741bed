"""The errors raised for a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from weather.notes import Note


class Mistake(ValueError):  # noqa: N818
    """An error whose message is a `Note`, and which a program can tell by its `code`.

    With no code of its own, it takes that of an error among its `values`, or else its class's.
    """

    code = "bad-input"

    def __init__(self, template: str = "", /, code: str = "", **values: object) -> None:
        note = Note(template, **values)
        super().__init__(note)
        causes = (v.code for v in note.values.values() if hasattr(v, "code"))
        self.code, self.values = code or next(causes, self.code), note.values

    def format(self, /, **values: object) -> Self:
        """The same error, with its blanks filled in."""
        return type(self)(self.args[0], self.code * (self.code != type(self).code), **values)

    def __str__(self) -> str:
        note: str = self.args[0]
        return note


class WeatherError(Mistake):
    """A weather file, climate or scenario cannot be used. The message gives cause and remedy."""

    code = "bad-weather"


class TableError(Mistake):
    """A file cannot be read as text or as a table, whatever it was to hold."""

    code = "bad-table"


@contextmanager
def as_weather_errors() -> Iterator[None]:
    """Decorates the functions that read weather with the shared reader of tables."""
    try:
        yield
    except TableError as error:
        raise WeatherError(error.args[0], error.code) from None
