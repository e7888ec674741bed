"""From a built-in name or a TOML file to a study, with each mistake named by its key."""

import difflib
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import tomlkit
from charset_normalizer import from_bytes
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from tomlkit.exceptions import TOMLKitError

from xitek.errors import InputError
from xitek.study.model import FORMAT_VERSION, Study
from xitek.wheat.goal import Limit

MAX_STUDY_BYTES = 200_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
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
        return _anchored(_parsed(_text_of(path), path.stem, name), path.resolve().parent)
    if name.lower() in built_in_names():
        name = name.lower()
        return _parsed((_BUILT_IN / f"{name}.toml").read_text(encoding="utf-8"), name, name)
    if (path / "study.toml").is_file():
        return load_study(path / "study.toml")
    raise InputError(
        f"{name} is neither a study file nor a built-in study{nearest(name, built_in_names())}"
    )


def study_for_rules(rule_path: str | Path, study: Study | str | Path | None = None) -> Study:
    """The study given, else the study.toml beside the rule file, else the default study."""
    folder = Path(rule_path).resolve().parent
    if folder.name == "alternatives" and not (folder / "study.toml").exists():
        folder = folder.parent
    beside = folder / "study.toml"
    return load_study(beside if study is None and beside.is_file() else study)


def revise(study: Study | str | Path | None = None, /, **changes: Any) -> Study:
    """A copy with some keys changed, as in `revise("1998", prices={"wheat_eur_t": 150})`."""
    content = load_study(study).model_dump()
    for key, change in changes.items():
        is_section = isinstance(change, Mapping) and isinstance(content.get(key), dict)
        content[key] = {**content[key], **change} if is_section else change
    return _validated(content, f"study {content['name']}")


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    return f": did you mean {close[0]}?" if close else f": choose among {', '.join(names)}"


def _text_of(path: Path) -> str:
    if path.stat().st_size > MAX_STUDY_BYTES:
        raise InputError(f"{path} is over {MAX_STUDY_BYTES // 1000} kB: it is not a study file")
    readings = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS)
    if not readings:
        raise InputError(f"{path} is not a text file: `xitek init` writes a study to start from")
    # By order, not by score: UTF-8 with few accents scores better as cp1252.
    text = str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))
    return "\n".join(text.replace("\N{NO-BREAK SPACE}", " ").splitlines())


def _parsed(text: str, name: str, source: str) -> Study:
    try:
        content = tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        raise InputError(
            f"{source}: {error}. In TOML, decimals take a point (1.2), names and dates take "
            'straight quotes ("15/10"), and paths take / between folders'
        ) from None
    stored = content.get("format_version")
    if isinstance(stored, int) and stored > FORMAT_VERSION:
        raise InputError(
            f"{source} has format version {stored}, and this XITEK reads up to "
            f"{FORMAT_VERSION}: upgrade XITEK"
        )
    return _validated({"name": name, **_in_our_case(content, Study, source)}, source)


def _in_our_case(content: dict[str, Any], model: type[BaseModel], source: str) -> dict[str, Any]:
    """Keys are read in any letter case."""
    ours = {key.lower(): key for key in model.model_fields}
    respelt: dict[str, Any] = {}
    for written, value in content.items():
        key = ours.get(written.lower(), written)
        if key in respelt:
            raise InputError(f"{source}: {key} is given twice: keep one")
        section = _section_model(model, key)
        is_section = section is not None and isinstance(value, dict)
        respelt[key] = _in_our_case(value, section, source) if section and is_section else value
    return respelt


def _section_model(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    default = model.model_fields[key].default if key in model.model_fields else None
    return type(default) if isinstance(default, BaseModel) else None


def _validated(content: Mapping[str, Any], source: str) -> Study:
    try:
        return Study.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{source}: {_explained(error.errors()[0])}") from None


def _explained(problem: ErrorDetails) -> str:
    place = problem["loc"]
    key = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key}{_mend_for_unknown(place)}"
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not place:
        return cause
    if problem["type"] in ("tuple_type", "missing", "too_long") and place[0] == "ranges":
        cause = "write a range as [lowest, highest], with a point in decimals"
    elif problem["type"] == "tuple_type":
        cause = "write a list in square brackets, even of one item"
    return f"{key} = {problem['input']!r}: {cause}"


def _mend_for_unknown(place: tuple[int | str, ...]) -> str:
    name = str(place[-1])
    for section in Study.model_fields:
        model = _section_model(Study, section)
        if model is not None and name in model.model_fields:
            return f": it belongs under [{section}]"
    if len(place) > 1 and name in Study.model_fields:
        return ": it belongs at the top of the file, before any [section]"
    model = Limit if "limits" in place[:-1] else _section_model(Study, str(place[0])) or Study
    return nearest(name, model.model_fields)


def _anchored(study: Study, folder: Path) -> Study:
    """Paths in a study are relative to its file, wherever the command is run from."""

    def path(name: str | None) -> str | None:
        return name and str(folder / name.replace("\\", "/"))

    def path_or_name(name: str | None) -> str | None:
        is_path = name is not None and (Path(name).suffix or (folder / name).is_file())
        return path(name) if is_path else name

    return revise(
        study,
        current_rules=path(study.current_rules),
        field={"parameters": path(study.field.parameters)},
        weather={
            "climate": path_or_name(study.weather.climate),
            "files": [path(name) for name in study.weather.files],
            "scenarios": [path_or_name(name) for name in study.weather.scenarios],
        },
    )
