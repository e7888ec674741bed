"""Climates and scenarios as TOML files, validated on reading."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tomlkit
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, ValidationError

from weather.errors import WeatherError
from weather.notes import Note
from weather.tables import read_text

FORMAT_VERSION = 1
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
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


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
    text = read_toml_text(path, kind, MAX_BYTES)
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise WeatherError(f"{path} is not a {kind} file in TOML: {error}.") from None
    version = content.pop("format_version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise WeatherError(
            f"{path} has format version {version!r}, and this XITEK reads version "
            f"{FORMAT_VERSION}. Upgrade XITEK."
        )
    if not content:
        raise WeatherError(f"{path} is empty: it gives none of the keys of a {kind}.")
    return validated(model, {"name": path.stem} | content, str(path))


def as_toml(stored: Stored, heading: str) -> str:
    content = {"format_version": FORMAT_VERSION} | stored.model_dump(mode="json", exclude_none=True)
    return f"# {heading}\n{tomlkit.dumps(content)}"
