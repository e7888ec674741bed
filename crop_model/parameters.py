"""The model's parameters: the shipped table, and the files that override it."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, Self, get_type_hints

import numpy as np
import tomlkit
from charset_normalizer import from_bytes

from crop_model.errors import ParameterError
from crop_model.processes import Processes

FORMAT_VERSION = 1
MAX_FILE_BYTES = 5_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits, since UTF-8 also decodes as cp1252


@dataclass(frozen=True)
class Definition:
    """A parameter as shipped. A fitted one keeps the prior that its calibration started from."""

    value: float
    unit: str
    bounds: tuple[float, float]
    status: Literal["published", "fitted", "assumed"]
    meaning: str
    source: str
    prior: float | None = None


def _shipped_definitions() -> dict[str, Definition]:
    text = files("crop_model").joinpath("parameters.toml").read_text(encoding="utf-8")
    return {
        f"{group}.{name}": Definition(**{**entry, "bounds": tuple(entry["bounds"])})
        for group, entries in tomllib.loads(text).items()
        for name, entry in entries.items()
    }


DEFINITIONS = _shipped_definitions()

# What a calibration may find about one variety or one site, with the bounds of each term.
# Notes are added to the variety's own; the other terms are logarithms of factors.
TERM_BOUNDS = {
    "varieties": {"heading_note": 4.0, "ear_1cm": 0.5, "protein_note": 6.0, "vigour": 0.4},
    "sites": {"nitrogen_supply": 2.0, "available_water": 1.0, "growth": 0.5},
}
Terms = Mapping[str, Mapping[str, float]]
_GROUP_TYPES = get_type_hints(Processes)


@dataclass(frozen=True)
class Parameters:
    """A value for each `group.name`, and any terms fitted for named varieties and sites."""

    values: Mapping[str, float]
    varieties: Terms = field(default_factory=dict)
    sites: Terms = field(default_factory=dict)

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    @cached_property
    def processes(self) -> Processes:
        """The values that the kernel needs, in its own types."""
        return Processes._make(
            kind._make(np.float32(self.values[f"{group}.{name}"]) for name in kind._fields)
            for group, kind in _GROUP_TYPES.items()
        )

    def term(self, kind: str, owner: str, name: str) -> float:
        """A fitted term, or 0 if there is none. The owner's letter case does not matter."""
        return self._terms.get((kind, owner.casefold(), name), 0.0)

    @cached_property
    def _terms(self) -> dict[tuple[str, str, str], float]:
        return {
            (kind, owner.casefold(), name): value
            for kind in TERM_BOUNDS
            for owner, own in getattr(self, kind).items()
            for name, value in own.items()
        }

    def with_values(self, values: Mapping[str, float]) -> Self:
        """A copy with some values changed, each within its bounds."""
        check_names(values, DEFINITIONS)
        checked = {
            name: _number(name, value, *DEFINITIONS[name].bounds) for name, value in values.items()
        }
        return replace(self, values={**self.values, **checked})

    def draw_assumed(self, rng: np.random.Generator) -> Self:
        """A copy whose assumed values are drawn from triangles that span their bounds."""
        return self.with_values(
            {
                name: rng.triangular(definition.bounds[0], self[name], definition.bounds[1])
                for name, definition in DEFINITIONS.items()
                if definition.status == "assumed"
            }
        )


def check_names(names: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a name that is not known, and suggest the nearest."""
    choices = list(known)
    for name in names:
        if name not in choices:
            nearest = difflib.get_close_matches(name, choices, n=1, cutoff=0)[0]
            raise ParameterError(f"{name} is not a parameter; the nearest is {nearest}.")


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
    try:
        return tomllib.loads(str(min(readings, key=lambda text: ENCODINGS.index(text.encoding))))
    except tomllib.TOMLDecodeError as error:
        raise ParameterError(f"not valid TOML: {error}.") from None


def _override(shipped: Parameters, document: dict[str, Any]) -> Parameters:
    version = document.pop("format_version", FORMAT_VERSION)
    if _number("format_version", version, 1, np.inf) > FORMAT_VERSION:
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
            name: _number(f"{place}.{name}", value, -limits[name], limits[name])
            for name, value in given.items()
        }
    return terms


def _table(name: str, entries: object) -> dict[str, Any]:
    if not isinstance(entries, dict):
        raise ParameterError(f"{name} stands alone; write each value under its [group] heading.")
    return entries


def _number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ParameterError(f"{name} is {value!r}; give a number from {low:g} to {high:g}.")
    return float(value)
