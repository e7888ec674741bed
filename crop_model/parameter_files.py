"""Files that override the shipped parameters, as a calibration writes them."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from charset_normalizer import from_bytes

from crop_model.errors import ParameterError
from crop_model.parameters import (
    DEFINITIONS,
    TERM_BOUNDS,
    Parameters,
    Terms,
    check_names,
    checked_number,
)

FORMAT_VERSION = 1
MAX_FILE_BYTES = 5_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits, since UTF-8 also decodes as cp1252


def load_parameters(path: Path | None = None) -> Parameters:
    """The shipped parameters, overridden by those that the file gives."""
    shipped = Parameters({name: float(entry.value) for name, entry in DEFINITIONS.items()})
    if path is None:
        return shipped
    try:
        return _override(shipped, _read_toml(Path(path)))
    except ParameterError as error:
        raise ParameterError(f"{path}: {error}") from None


def save_parameters(parameters: Parameters, path: Path, heading: str = "") -> None:
    """Write every value, so that the file means the same to a later release."""
    document = tomlkit.document()
    for line in heading.splitlines():
        document.add(tomlkit.comment(line))
    document["format_version"] = FORMAT_VERSION
    for full_name, definition in DEFINITIONS.items():
        group, name = full_name.split(".")
        value = tomlkit.item(parameters[full_name])
        value.comment(f"{definition.meaning} [{definition.unit}]")
        document.setdefault(group, tomlkit.table())[name] = value
    for kind, terms in (("varieties", parameters.varieties), ("sites", parameters.sites)):
        if terms:
            document[kind] = {owner: dict(values) for owner, values in terms.items()}
    Path(path).write_text(tomlkit.dumps(document), encoding="utf-8")


def _read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise ParameterError("no such file; `xitek trials calibrate` writes one.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ParameterError(f"larger than {MAX_FILE_BYTES:,} bytes, so not a parameter file.")
    readings = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=100)
    if not readings:
        raise ParameterError("not a text file; a parameter file is TOML.")
    text = str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))
    try:
        return tomllib.loads("\n".join(text.replace("\N{NO-BREAK SPACE}", " ").splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise ParameterError(f"not valid TOML: {error}.") from None


def _override(shipped: Parameters, document: dict[str, Any]) -> Parameters:
    version = document.pop("format_version", FORMAT_VERSION)
    if checked_number("format_version", version, 1, np.inf) > FORMAT_VERSION:
        raise ParameterError(
            f"format_version is {version!r}, and this XITEK reads {FORMAT_VERSION}; upgrade XITEK."
        )
    if not document:
        raise ParameterError("holds no parameter; write `name = value` under its [group].")
    terms = {kind: _terms(kind, document.pop(kind, {})) for kind in TERM_BOUNDS}
    values: dict[str, Any] = {
        f"{group}.{name}": entry.get("value") if isinstance(entry, dict) else entry
        for group, entries in document.items()
        for name, entry in _table(group, entries).items()
    }
    return replace(shipped.with_values(values), varieties=terms["varieties"], sites=terms["sites"])


def _terms(kind: str, owners: object) -> Terms:
    limits = TERM_BOUNDS[kind]
    terms = {}
    for owner, entries in _table(kind, owners).items():
        place = f"{kind}.{owner}"
        given = _table(place, entries)
        check_names((f"{place}.{name}" for name in given), (f"{place}.{name}" for name in limits))
        terms[owner] = {
            name: checked_number(f"{place}.{name}", value, -limits[name], limits[name])
            for name, value in given.items()
        }
    return terms


def _table(name: str, entries: object) -> dict[str, Any]:
    if not isinstance(entries, dict):
        raise ParameterError(f"{name} stands alone; write each value under its [group] heading.")
    return entries
