"""A study's soil, previous crop and varieties: built in, or described by the user."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

import crop_model
from rules.names import did_you_mean, fold
from weather.causes import validation_cause
from xitek.errors import InputError
from xitek.farm.varieties import BQ, LISTED, B, variety_named, variety_notes
from xitek.language import Note
from xitek.study.sections import Described, FieldSection

_FIGURES = {each.name for each in dataclasses.fields(crop_model.Variety)} | {"based_on"}

Thing = TypeVar("Thing", crop_model.Soil, crop_model.PreviousCrop, crop_model.Variety)


def field_of(section: FieldSection) -> crop_model.Field:
    known = known_varieties(section)
    varieties = tuple(variety_of(each, known, "field.varieties") for each in section.varieties)
    if len({fold(variety.name) for variety in varieties}) < len(varieties):
        raise InputError("field.varieties names a variety twice: give each its own name")
    return crop_model.Field(
        described(section.soil, crop_model.SOILS, "field.soil"),
        described(section.previous_crop, crop_model.PREVIOUS_CROPS, "field.previous_crop"),
        varieties,
        section.disease_control,
        section.weed_pressure,
    )


def known_varieties(section: FieldSection) -> dict[str, crop_model.Variety]:
    """Those that XITEK lists, as the study's table corrects them, and those that it adds."""
    known, given = dict(LISTED), set()
    names = {fold(name): name for name in LISTED}
    for row in section.variety_table or ():
        figures = {key: value for key, value in row.items() if value != ""}
        if (key := fold(str(row.get("name", "")))) in given:
            raise InputError("field.variety_table gives {name} twice: keep one", name=row["name"])
        given.add(key)
        if key in names:
            figures |= {"based_on": names[key], "name": names[key]}
        variety = described(figures, LISTED, "field.variety_table")
        if B in figures and BQ not in figures:
            own_bq = variety.n_need_quality_kg_q if key in names else 0
            variety = dataclasses.replace(
                variety, n_need_quality_kg_q=max(variety.n_need_kg_q, own_bq)
            )
        known[variety.name] = variety
    return known


def variety_of(
    description: Described, known: Mapping[str, crop_model.Variety], key: str
) -> crop_model.Variety:
    if not isinstance(description, str):
        return described(description, known, key)
    try:
        return variety_named(description, known)
    except InputError as cause:
        raise InputError("{place}: {cause}", place=key, cause=cause) from None


def notes_on_varieties(section: FieldSection, field: crop_model.Field) -> Iterator[Note]:
    """What is assumed of the study's varieties, and what its table holds that is not read."""
    known = known_varieties(section)
    for given, variety in zip(section.varieties, field.varieties, strict=True):
        if isinstance(given, str):
            yield from variety_notes(variety, known)
    if unread := {key for row in section.variety_table or () for key in row} - _FIGURES:
        yield Note("These columns of the varieties are not read: {names}.", names=sorted(unread))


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
