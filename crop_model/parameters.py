"""The model's parameters: the shipped table, and values that stay within its bounds."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from importlib.resources import files
from itertools import islice
from typing import Any, Literal, Self, get_type_hints

import numpy as np
from numpy.typing import NDArray

from crop_model.errors import ParameterError
from crop_model.processes.groups import ProcessParameters
from crop_model.variants import (
    VARIANT_COUNT,
    VARIETY_SDS,
    Departures,
    normal_scores,
    shipped_variants,
)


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
KERNEL_NAMES = [f"{group}.{name}" for group, kind in _GROUP_TYPES.items() for name in kind._fields]


def parameters_in(row: NDArray[np.float32]) -> ProcessParameters:
    """The groups whose values lie end to end in a row, in the order of `KERNEL_NAMES`."""
    values = iter(row)
    return ProcessParameters._make(
        kind._make(islice(values, len(kind._fields))) for kind in _GROUP_TYPES.values()
    )


@dataclass(frozen=True)
class Parameters:
    """A value for each `group.name`, and any terms fitted for named varieties and sites.

    `variants` are other models that fit the evidence as well. They are numbered from 1, and 0 is
    this model. `remaining_errors` are what real plots show beyond variants and hidden variation.
    """

    values: Mapping[str, float]
    varieties: Terms = field(default_factory=dict)
    sites: Terms = field(default_factory=dict)
    notes: tuple[str, ...] = field(default=(), compare=False)  # for the user, on the file read
    variants: Departures | None = field(default=None, repr=False)
    remaining_errors: Mapping[str, float] = field(default_factory=lambda: shipped_variants()[1])

    def __reduce__(self) -> tuple[Any, ...]:
        # Without what was worked out, which may grow while it is being sent.
        return Parameters, tuple(getattr(self, each.name) for each in fields(self))

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    @cached_property
    def processes(self) -> ProcessParameters:
        """The values that the kernel needs, in its own types."""
        return parameters_in(self._kernel_row[0])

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

    def at(self, numbers: NDArray[np.intp] | None) -> "ByVariant":
        """The values of the variants so numbered, or with None, those of this model."""
        return ByVariant(self, None if self.variants is None else numbers)

    def variant(self, number: int) -> Self:
        """One variant as a model of its own, with the terms of the owners that this one names."""
        own = self.at(np.array([number]))
        terms: dict[str, Any] = {
            kind: {
                owner: {name: own.terms(kind, [owner], name).item() for name in names}
                for owner in getattr(self, kind)
            }
            for kind, names in TERM_BOUNDS.items()
        }
        values = {name: own[name].item() for name in self.values}
        return replace(self, values=values, variants=None, **terms)

    @cached_property
    def _departures(self) -> dict[str, NDArray[np.float64]]:
        return {name.casefold(): np.append(0.0, own) for name, own in (self.variants or {}).items()}

    @cached_property
    def _by_variant(self) -> dict[str, NDArray[np.float64]]:
        none = np.zeros(1 + VARIANT_COUNT)
        return {
            name: np.clip(value + self._departures.get(name, none), *DEFINITIONS[name].bounds)
            for name, value in self.values.items()
        }

    @cached_property
    def _kernel_row(self) -> NDArray[np.float32]:
        return np.array([[self.values[name] for name in KERNEL_NAMES]], np.float32)

    @cached_property
    def _kernel_rows(self) -> NDArray[np.float32]:
        return np.stack([self._by_variant[name] for name in KERNEL_NAMES], 1).astype(np.float32)

    def with_values(self, values: Mapping[str, float]) -> Self:
        """A copy with some values changed, each within its bounds. Any variants move with them."""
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


@dataclass(frozen=True, eq=False)
class ByVariant:
    """Parameters as arrays shaped like `numbers`, each of which names a variant."""

    model: Parameters
    numbers: NDArray[np.intp] | None

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        if self.numbers is None:
            return np.asarray(self.model[name])
        return self.model._by_variant[name][self.numbers]

    def terms(self, kind: str, owners: Sequence[str], name: str) -> NDArray[np.float64]:
        """The owners' terms, along a last axis. A variety that no trial has met is in doubt too."""
        model, sd = self.model, VARIETY_SDS.get(name, 0.0) if kind == "varieties" else 0.0
        fitted = np.array([model.term(kind, owner, name) for owner in owners])
        if self.numbers is None:
            return fitted
        distinct, places = np.unique(owners, return_inverse=True)
        keys = (f"{kind}.{owner}.{name}".casefold() for owner in distinct)
        departures = np.array([model._departures.get(key, sd * normal_scores(key)) for key in keys])
        return np.asarray(fitted + departures[places, self.numbers])

    def normal(self, name: str) -> NDArray[np.float64]:
        """A standard normal that each variant holds for good, such as the bias of a reading."""
        return np.zeros(()) if self.numbers is None else normal_scores(name)[self.numbers]

    @property
    def kernel_rows(self) -> NDArray[np.float32]:
        """`ProcessParameters` laid end to end, in a row for each number."""
        model = self.model
        return model._kernel_row if self.numbers is None else model._kernel_rows[self.numbers]


def load_parameters() -> Parameters:
    """The shipped values, with their variants."""
    values = {name: float(entry.value) for name, entry in DEFINITIONS.items()}
    return Parameters(values, variants=shipped_variants()[0])


def checked_number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ParameterError("{name} is {value!r}; give a number from {low:g} to {high:g}.").format(
            name=name, value=value, low=low, high=high
        )
    return float(value)
