"""A study's soil, previous crop and varieties: built in, or described by the user."""

import dataclasses
from collections.abc import Mapping
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

import crop_model
from rules.names import did_you_mean, fold
from weather.causes import validation_cause
from xitek.errors import InputError
from xitek.study.sections import Described, FieldSection

Thing = TypeVar("Thing", crop_model.Soil, crop_model.PreviousCrop, crop_model.Variety)


def field_of(section: FieldSection) -> crop_model.Field:
    varieties = tuple(
        described(variety, crop_model.VARIETIES, "field.varieties") for variety in section.varieties
    )
    if len({fold(variety.name) for variety in varieties}) < len(varieties):
        raise InputError("field.varieties names a variety twice: give each its own name")
    return crop_model.Field(
        described(section.soil, crop_model.SOILS, "field.soil"),
        described(section.previous_crop, crop_model.PREVIOUS_CROPS, "field.previous_crop"),
        varieties,
        section.disease_control,
        section.weed_pressure,
    )


def described(description: Described, built_in: Mapping[str, Thing], key: str) -> Thing:
    """A built-in soil, crop or variety by name, or the user's own from a table of figures."""
    if isinstance(description, str):
        for name, thing in built_in.items():
            if fold(name) == fold(description):
                return thing
        remedy = did_you_mean(description, built_in)
        raise InputError(
            "{key}: {name} is unknown{remedy}", key=key, name=description, remedy=remedy
        )
    kind = type(next(iter(built_in.values())))
    figures = {name.lower(): value for name, value in description.items()}
    if "based_on" in figures:
        base = dataclasses.asdict(described(str(figures.pop("based_on")), built_in, key))
        figures = {**base, "name": f"{base['name']} modified", **figures}
    known = [field.name for field in dataclasses.fields(kind)]
    for name in figures.keys() - set(known):
        raise InputError(
            "unknown key {key}.{name}{remedy}", key=key, name=name, remedy=did_you_mean(name, known)
        )
    try:
        return TypeAdapter(kind).validate_python(figures)
    except ValidationError as error:
        first: ErrorDetails = error.errors()[0]
        place = ".".join([key, *map(str, first["loc"])])
        raise InputError(
            "{place}: give it, or start from based_on"
            if first["type"] == "missing"
            else "{place}: {cause}"
        ).format(place=place, cause=validation_cause(first)) from None
