"""From a built-in name or a TOML file to a study."""

from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError
from tomlkit.exceptions import TOMLKitError

from rules.names import did_you_mean
from weather import is_built_in_scenario
from weather.causes import toml_cause
from weather.stored import read_toml_text
from xitek.errors import MISTAKES, InputError
from xitek.language import Note
from xitek.study.formats import migrate_study
from xitek.study.mistakes import explain, section_model
from xitek.study.model import Study
from xitek.study.own_files import with_own_files

MAX_STUDY_BYTES = 5_000_000
_BUILT_IN = resources.files("xitek.study") / "built_in"


def built_in_names() -> list[str]:
    names = [file.name.removesuffix(".toml") for file in _BUILT_IN.iterdir()]
    return sorted(names, key=lambda name: (name != "default", name))


def load_study(study: Study | str | Path | None = None) -> Study:
    """A built-in study by name, or a TOML file. By default, the default study."""
    if isinstance(study, Study):
        return study
    name = "default" if study is None else str(study)
    path = Path(name)
    if path.is_file():
        folder = path.resolve().parent
        return _anchor_paths(_parse(_text_of(path), path.stem, name, folder), folder)
    if name.lower() in built_in_names():
        name = name.lower()
        return _parse((_BUILT_IN / f"{name}.toml").read_text(encoding="utf-8"), name, name)
    if (path / "study.toml").is_file():
        return load_study(path / "study.toml")
    raise InputError(
        "{name} is neither a study file nor a built-in study{remedy}", "no-study"
    ).format(name=name, remedy=did_you_mean(name, built_in_names()))


def revise(study: Study | str | Path | None = None, /, **changes: Any) -> Study:
    """A copy with some keys changed, as in `revise("1998", prices={"wheat_eur_t": 150})`."""
    content = load_study(study).model_dump()
    for key, change in changes.items():
        is_section = isinstance(change, Mapping) and isinstance(content.get(key), dict)
        content[key] = {**content[key], **change} if is_section else change
    return _validate(with_own_files(content, Path()), Note("study {name}", name=content["name"]))


def _text_of(path: Path) -> str:
    try:
        return read_toml_text(path, Note("study"), MAX_STUDY_BYTES)
    except MISTAKES as error:
        raise InputError(
            "{cause} Have XITEK write a study to start from", "not-a-study", cause=error
        ) from None


def _parse(text: str, name: str, source: str, folder: Path | None = None) -> Study:
    try:
        content = tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        raise InputError(
            "{source}: {cause}. In TOML, decimals take a point (1.2), names and dates take "
            'straight quotes ("15/10"), and paths take / between folders'
        ).format(source=source, cause=toml_cause(error)) from None
    if not content:
        raise InputError(
            "{source} is empty: it gives none of the keys of a study. Was it saved?", source=source
        )
    return study_of(content, name, source, folder)


def study_of(content: dict[str, Any], name: str, source: str, folder: Path | None = None) -> Study:
    """The study that a file's keys describe, called `name` unless they say otherwise.

    Without a `folder` to find them in, it may name no programme file and no table of varieties.
    """
    content = migrate_study(_in_our_case(content, Study, source), source)
    content = with_own_files(content, folder) if folder else content
    return _validate({"name": name, **content}, source)


def _in_our_case(content: dict[str, Any], model: type[BaseModel], source: str) -> dict[str, Any]:
    """The content with its keys, typed in any letter case, spelt as the model has them."""
    ours = {key.lower(): key for key in model.model_fields}
    respelt: dict[str, Any] = {}
    for written, value in content.items():
        key = ours.get(written.lower(), written)
        if key in respelt:
            raise InputError("{source}: {key} is given twice: keep one", source=source, key=key)
        section = section_model(model, key)
        is_section = section is not None and isinstance(value, dict)
        respelt[key] = _in_our_case(value, section, source) if section and is_section else value
    return respelt


def _validate(content: Mapping[str, Any], source: str) -> Study:
    try:
        return Study.model_validate(content)
    except ValidationError as error:
        raise InputError(
            "{source}: {cause}", source=source, cause=explain(error.errors()[0])
        ) from None


def _anchor_paths(study: Study, folder: Path) -> Study:
    """The study with its paths counted from its file, wherever the command is run from."""

    def path(name: object) -> object:
        return str(folder / name.replace("\\", "/")) if isinstance(name, str) else name

    def path_or_name(name: object) -> object:
        is_path = isinstance(name, str) and (Path(name).suffix or (folder / name).is_file())
        return path(name) if is_path else name

    def scenario(name: object) -> object:
        if not isinstance(name, str) or is_built_in_scenario(name):
            return name
        return path(name) if (folder / name.replace("\\", "/")).is_dir() else path_or_name(name)

    return revise(
        study,
        current_rules=path(study.current_rules),
        field={"parameters": path(study.field.parameters), "fields": path(study.field.fields)},
        weather={
            "climate": path_or_name(study.weather.climate),
            "files": [path(name) for name in study.weather.files],
            "scenarios": [scenario(name) for name in study.weather.scenarios],
        },
    )
