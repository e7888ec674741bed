"""Climates and scenarios as TOML files, validated on reading."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import tomlkit
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationError,
)

from weather.causes import toml_cause, validation_cause
from weather.errors import WeatherError, as_weather_errors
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
    raise WeatherError("text is expected")


def _in_both_languages(note: Note, info: SerializationInfo) -> dict[str, str]:
    return {"en": str(note), "fr": info.context(note) if info.context else note.fr or str(note)}


Text = Annotated[Note, PlainValidator(_as_note), PlainSerializer(_in_both_languages)]


class StoredModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    # From format 1 to 2, from 2 to 3, and so on: adding one is what raises the format's version.
    migrations: ClassVar[tuple[Callable[[dict[str, Any]], dict[str, Any]], ...]] = ()


Model = TypeVar("Model", bound=StoredModel)


def validated(model: type[Model], content: dict[str, Any], source: str) -> Model:
    """Build a model, or say which key of `source` is wrong."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key is also a missing one, and the misspelling is the better clue.
        fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
        key = ".".join(part for part in fault["loc"] if isinstance(part, str))
        ranks = [Note("value {rank}", rank=p + 1) for p in fault["loc"] if isinstance(p, int)]
        cause = validation_cause(fault)
        if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
            cause = Note("unknown key; the keys are {keys}", keys=model.model_fields)
        if key:
            cause = Note("{place}: {cause}", place=[key, *ranks], cause=cause)
        raise WeatherError("{source}: {cause}.", source=source, cause=cause) from None


def read_toml_text(path: Path, kind: str, max_bytes: int) -> str:
    """A file that was typed by hand, with spaces and line ends as TOML wants them."""
    if path.stat().st_size > max_bytes:
        raise WeatherError("{file} is over {most:,} kB: it is not a {kind} file.").format(
            file=path, most=max_bytes // 1000, kind=kind
        )
    text = read_text(path)
    return text.replace("\N{NO-BREAK SPACE}", " ")


@as_weather_errors()
def load(model: type[Model], path: Path) -> Model:
    """Read a file; its stem is the name unless it gives one."""
    kind = Note("climate") if model.__name__ == "Climate" else Note("scenario")
    try:
        content = tomllib.loads(read_toml_text(path, kind, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise WeatherError("{file} is not a {kind} file in TOML: {cause}.").format(
            file=path, kind=kind, cause=toml_cause(error)
        ) from None
    if not content.keys() - {"format_version"}:
        raise WeatherError(
            "{file} is empty: it gives none of the keys of a {kind}.", file=path, kind=kind
        )
    return from_table(model, {"name": path.stem} | content, str(path))


def from_table(model: type[Model], table: Mapping[str, Any], source: str) -> Model:
    """Build a model from the content of a file of this format, or of any earlier one."""
    content = dict(table)
    latest = len(model.migrations) + 1
    version = content.pop("format_version", latest)
    if type(version) is not int or version < 1:
        raise WeatherError(
            "{source}: format_version is {version!r}. Write a whole number from 1."
        ).format(source=source, version=version)
    if version > latest:
        raise WeatherError(
            "{source} has format version {version}, and this XITEK reads up to version {latest}. "
            "Upgrade XITEK."
        ).format(source=source, version=version, latest=latest)
    for migration in model.migrations[version - 1 :]:
        content = migration(content)
    return validated(model, content, source)


def as_toml(
    stored: StoredModel, heading: str, in_french: Callable[[Note], str] | None = None
) -> str:
    content = {"format_version": len(stored.migrations) + 1}
    content |= stored.model_dump(mode="json", exclude_none=True, context=in_french)
    return f"# {heading}\n{tomlkit.dumps(content)}"
