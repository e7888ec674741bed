"""Climates and scenarios as TOML files, validated on reading."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import tomlkit
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, ValidationError

from weather.errors import WeatherError
from weather.notes import Note
from weather.tables import read_text

MAX_BYTES = 1_000_000


def _as_note(value: object) -> Note:
    match value:
        case Note():
            return value
        case str(en):
            return Note(en)
        case {"en": str(en), "fr": str(fr)}:
            return Note(en, fr)
    raise ValueError("text is expected")


Text = Annotated[
    Note, PlainValidator(_as_note), PlainSerializer(lambda note: {"en": str(note), "fr": note.fr})
]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    # From format 1 to 2, from 2 to 3, and so on: adding one is what raises the format's version.
    migrations: ClassVar[tuple[Callable[[dict[str, Any]], dict[str, Any]], ...]] = ()


Model = TypeVar("Model", bound=Stored)


def validated(model: type[Model], content: dict[str, Any], source: str) -> Model:
    """Build a model, or say which key of `source` is wrong."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key is also a missing one, and the misspelling is the better clue.
        fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
        key = ", value ".join(
            [".".join(part for part in fault["loc"] if isinstance(part, str))]
            + [str(part + 1) for part in fault["loc"] if isinstance(part, int)]
        )
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "unknown key"
            if len(fault["loc"]) == 1:
                cause += f"; the keys are {', '.join(model.model_fields)}"
        raise WeatherError(f"{source}: {key + ': ' if key else ''}{cause}.") from None


def read_toml_text(path: Path, kind: str, max_bytes: int) -> str:
    """A file that was typed by hand, with spaces and line ends as TOML wants them."""
    if path.stat().st_size > max_bytes:
        raise WeatherError(f"{path} is over {max_bytes // 1000:,} kB: it is not a {kind} file.")
    text = read_text(path)
    return text.replace("\N{NO-BREAK SPACE}", " ")


def load(model: type[Model], path: Path) -> Model:
    """Read a file; its stem is the name unless it gives one."""
    kind = model.__name__.lower()
    try:
        content = tomllib.loads(read_toml_text(path, kind, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise WeatherError(f"{path} is not a {kind} file in TOML: {error}.") from None
    if not content.keys() - {"format_version"}:
        raise WeatherError(f"{path} is empty: it gives none of the keys of a {kind}.")
    return from_table(model, {"name": path.stem} | content, str(path))


def from_table(model: type[Model], table: Mapping[str, Any], source: str) -> Model:
    """Build a model from the content of a file of this format, or of any earlier one."""
    content = dict(table)
    latest = len(model.migrations) + 1
    version = content.pop("format_version", latest)
    if type(version) is not int or version < 1:
        raise WeatherError(f"{source}: format_version is {version!r}. Write a whole number from 1.")
    if version > latest:
        raise WeatherError(
            f"{source} has format version {version}, and this XITEK reads up to version {latest}. "
            "Upgrade XITEK."
        )
    for migration in model.migrations[version - 1 :]:
        content = migration(content)
    return validated(model, content, source)


def as_toml(stored: Stored, heading: str) -> str:
    content = {"format_version": len(stored.migrations) + 1}
    content |= stored.model_dump(mode="json", exclude_none=True)
    return f"# {heading}\n{tomlkit.dumps(content)}"
