"""The model's parameters: the shipped table, and values that stay within its bounds."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from typing import Literal, Self, get_type_hints

import numpy as np

from crop_model.errors import ParameterError
from crop_model.processes.groups import ProcessParameters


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
_GROUP_TYPES = get_type_hints(ProcessParameters)


@dataclass(frozen=True)
class Parameters:
    """A value for each `group.name`, and any terms fitted for named varieties and sites."""

    values: Mapping[str, float]
    varieties: Terms = field(default_factory=dict)
    sites: Terms = field(default_factory=dict)
    notes: tuple[str, ...] = field(default=(), compare=False)  # for the user, on the file read

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    @cached_property
    def processes(self) -> ProcessParameters:
        """The values that the kernel needs, in its own types."""
        return ProcessParameters._make(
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
        if unknown := values.keys() - DEFINITIONS.keys():
            raise ParameterError("{name} is not a parameter.", name=min(unknown))
        checked = {
            name: checked_number(name, value, *DEFINITIONS[name].bounds)
            for name, value in values.items()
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


def load_parameters() -> Parameters:
    """The shipped values."""
    return Parameters({name: float(entry.value) for name, entry in DEFINITIONS.items()})


def checked_number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ParameterError("{name} is {value!r}; give a number from {low:g} to {high:g}.").format(
            name=name, value=value, low=low, high=high
        )
    return float(value)
