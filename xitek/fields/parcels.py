"""From the rows of a fields table to the parcels of a farm."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from statistics import fmean
from typing import Annotated, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

import crop_model
from rules.names import did_you_mean, fold
from weather import Note
from xitek.fields.columns import LEVER_OF, OF_THE_PARCEL
from xitek.fields.table import FieldRow
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.keys import Usual
from xitek.wheat.parcel_words import (
    AREA,
    MANURE,
    NAME,
    NOTHING,
    PREVIOUS_CROP,
    RESERVE,
    SOIL,
    SYNONYMS,
    spreadings,
)
from xitek.wheat.records import with_reserve

Thing = TypeVar("Thing", crop_model.Soil, crop_model.PreviousCrop, crop_model.Variety)

MAX_AREA_HA = 100_000
_QUANTITY = re.compile(
    r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?)"
    r" ?(?:%|ha|mm|mg/l|(?:qx?|u|kg(?: ?N)?)(?:/ha)?)?",
    re.IGNORECASE,
)


def farm_of(rows: Sequence[FieldRow], usual: crop_model.Field, own: Sequence[Parcel] = ()) -> Farm:
    """An empty cell takes the study's value, and an empty area the mean one.

    That value is in `usual`, the study's field, or in the one of its `own` parcels that the
    row names.
    """
    namesakes = {parcel.name.casefold(): parcel for parcel in own if parcel.name}
    fields: dict[tuple[object, ...], crop_model.Field] = {}
    areas_ha = [area_ha(row) for row in rows]
    blank = Parcel(usual, area_ha=fmean([area for area in areas_ha if area] or [1.0]))
    parcels = []
    for row, area in zip(rows, areas_ha, strict=True):
        base, cells = namesakes.get(row.name.casefold(), blank), row.cells
        kind = base.name, *(str(cells.get(column)) for column in (SOIL, PREVIOUS_CROP, RESERVE))
        try:
            if kind not in fields:
                fields[kind] = _field(cells, base.field)
            keys = dict(base.keys) | {k: _key(k, cells[k]) for k in LEVER_OF if k in cells}
        except ValueError as cause:
            raise row.error(cause) from None
        parcels.append(Parcel(fields[kind], row.name, area or base.area_ha, tuple(keys.items())))
    return Farm(tuple(parcels))


def area_ha(row: FieldRow) -> float | None:
    if AREA not in row.cells:
        return None
    area = as_number(row.cells[AREA])
    if not (isinstance(area, float) and 0 < area <= MAX_AREA_HA):
        raise row.error(f"{AREA} = {row.cells[AREA]}: give the hectares, as a number above 0")
    return area


def parcel_doubts(parcel: Parcel) -> Iterator[Note]:
    """A question for each of its values that is allowed, but looks like a slip."""
    for key, value in parcel.keys:
        for usual in _usual(key):
            yield from usual.doubts(key, value)


def farm_notes(rows: Sequence[FieldRow], farm: Farm) -> Iterator[Note]:
    """What a search over these fields should tell of them."""
    if 0 < len(unknown := [row.name for row in rows if AREA not in row.cells]) < len(rows):
        count, first = len(unknown), unknown[0]
        yield Note(
            f"Fields with no area ({count}, such as {first}) count for the others' mean area.",
            f"Les parcelles sans surface ({count}, dont {first}) comptent pour la surface "
            "moyenne des autres.",
        )
    for parcel in farm.parcels:
        for doubt in parcel_doubts(parcel):
            yield Note(f"{parcel.name}: {doubt}", f"{parcel.name} : {doubt.fr or doubt}")


def inline_rows(rows: Sequence[FieldRow]) -> tuple[dict[str, Any], ...]:
    """The parcels as a study holds them, without this season's observations."""
    return tuple(
        {
            column: row.name if column == NAME else as_number(row.cells[column])
            for column in OF_THE_PARCEL
            if column in row.cells
        }
        for row in rows
    )


def named(typed: object, known: Mapping[str, Thing], column: str) -> Thing:
    for name, thing in known.items():
        if fold(str(typed)) in _spellings(name):
            return thing
    raise ValueError(f'{column} "{str(typed)[:60]}" is unknown{did_you_mean(str(typed), known)}')


@lru_cache(maxsize=256)
def _spellings(name: str) -> set[str]:
    return set(map(fold, (name, *SYNONYMS.get(name, ()))))


def _field(cells: Mapping[str, Any], usual: crop_model.Field) -> crop_model.Field:
    soil, previous_crop = usual.soil, usual.previous_crop
    if SOIL in cells:
        soil = named(cells[SOIL], {**crop_model.SOILS, soil.name: soil}, SOIL)
    if PREVIOUS_CROP in cells:
        crops = {**crop_model.PREVIOUS_CROPS, previous_crop.name: previous_crop}
        previous_crop = named(cells[PREVIOUS_CROP], crops, PREVIOUS_CROP)
    if RESERVE in cells:
        if not isinstance(reserve_mm := as_number(cells[RESERVE]), float):
            raise ValueError(f"{RESERVE} = {reserve_mm}: give a number of mm")
        soil = with_reserve(soil, reserve_mm)
    return replace(usual, soil=soil, previous_crop=previous_crop)


def as_number(cell: Any) -> Any:
    """As a float if it reads as a number, with or without its unit; otherwise as it is."""
    found = _QUANTITY.fullmatch(str(cell).replace("−", "-"))
    return float(found[1].replace(",", ".")) if found else cell


def _key(key: str, cell: Any) -> Any:
    return _key_of_text(key, cell) if isinstance(cell, str) else _validated(key, cell, cell)


@lru_cache(maxsize=4096)
def _key_of_text(key: str, text: str) -> Any:
    if key == MANURE:
        try:
            value: Any = list(spreadings(text))
        except ValueError as cause:
            raise ValueError(f"{key} = {text[:60]}: {cause}") from None
    elif LEVER_OF[key].model_fields[key].annotation is bool:
        value = {"oui": True, "vrai": True, "non": False, "faux": False}.get(fold(text), text)
    else:
        value = 0 if fold(text) in NOTHING else as_number(text)
    return _validated(key, value, text)


def _validated(key: str, value: Any, typed: Any) -> Any:
    try:
        valid = _adapter(key).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        subject = first["loc"][-1] if len(first["loc"]) > 1 else "it"
        cause = first["msg"].removeprefix("Value error, ").replace("Input", str(subject), 1)
        raise ValueError(f"{key} = {str(typed)[:60]}: {cause.partition(', unable')[0]}") from None
    for usual in _usual(key):
        if 0 < valid < usual.low / 2:  # tonnes for quintals would advise no fertiliser at all
            raise ValueError(f"{key} = {typed} is far too low: give it in {usual.unit}")
    return valid


@cache
def _adapter(key: str) -> TypeAdapter[Any]:
    field = LEVER_OF[key].model_fields[key]
    kind: Any = Annotated[field.annotation, *field.metadata]
    return TypeAdapter(kind)


def _usual(key: str) -> list[Usual]:
    return [mark for mark in LEVER_OF[key].model_fields[key].metadata if isinstance(mark, Usual)]
