"""A study's own programme and varieties, read from their files into the study.

It then holds them whole, and so do the results and rule files that carry it.
"""

import tomllib
from pathlib import Path
from typing import Any

from rules.names import did_you_mean
from weather.causes import toml_cause
from weather.stored import read_toml_text
from xitek.errors import MISTAKES, InputError
from xitek.farm.varieties import read_varieties
from xitek.language import Note
from xitek.wheat.levers.nitrogen.programme import (
    PROGRAMMES,
    Programme,
    built_in,
    built_in_name,
    programme_of,
)

MAX_PROGRAMME_BYTES = 100_000


def with_own_files(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A study's keys, with what each of these files holds in place of its name."""
    match content:
        case {"regulation": {"programme": str() | Path() as name, **keys}}:
            own = built_in_name(str(name)) or load_programme(name, folder).table()
            content = content | {"regulation": {**keys, "programme": own}}
    match content:
        case {"field": {"variety_table": str() | Path() as name, **keys}}:
            rows = read_varieties(_path(name, folder))
            content = content | {"field": {**keys, "variety_table": rows}}
    return content


def load_programme(name: str | Path, folder: Path = Path()) -> Programme:
    """A built-in programme by name, or a file, whose stem is its name unless it gives one."""
    if own := built_in_name(str(name)):
        return built_in(own)
    if not (path := _path(name, folder)).is_file():
        raise InputError(
            "regulation.programme: {name} is neither a file nor a built-in programme{remedy}"
        ).format(name=name, remedy=did_you_mean(str(name), PROGRAMMES))
    text = read_toml_text(path, Note("programme"), MAX_PROGRAMME_BYTES)
    try:
        if not (content := tomllib.loads(text)):
            raise InputError("it gives no clause. Was it saved?")
        return programme_of(content if "name" in content else {"name": path.stem[:60]} | content)
    except tomllib.TOMLDecodeError as error:
        cause: Note | Exception = toml_cause(error)
    except MISTAKES as error:
        cause = error
    raise InputError("{source}: {cause}", source=path, cause=cause)


def _path(name: str | Path, folder: Path) -> Path:
    return folder / str(name).replace("\\", "/")
