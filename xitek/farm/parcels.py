"""From field-seasons to the parcels that are simulated and advised, and what that assumes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Annotated, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

import crop_model
from rules.names import did_you_mean, fold, nearest
from xitek.errors import MISTAKES, InputError
from xitek.farm import names
from xitek.farm.history import is_winter_wheat
from xitek.farm.operations import NITROGEN_UNIT
from xitek.farm.record import FieldSeason, Operation, Work
from xitek.farm.schema import (
    AREA,
    COLUMNS,
    CROP,
    LEVER_OF,
    MANURE,
    PREVIOUS_CROP,
    RESERVE,
    SOIL,
    VARIETY,
    usual_ranges,
)
from xitek.language import Note
from xitek.language.labels import label
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.levers.nitrogen.products import ALL_PRODUCTS, ORGANIC_PRODUCTS, Spreading
from xitek.wheat.records import with_reserve

Thing = TypeVar("Thing", crop_model.Soil, crop_model.PreviousCrop, crop_model.Variety)

LEAST_TESTED_CM = 60  # a soil test covers the rooted depth, and at least this much
# The products that the balance can value, by their name in a record.
PRODUCTS = {
    **dict.fromkeys(("lisier", "lisier de porcs"), "slurry"),
    **dict.fromkeys(("fumier", "fumier de bovins"), "manure"),
    **dict.fromkeys(("compost", "compost vert"), "compost"),
    **dict.fromkeys(("fientes", "fientes de volailles"), "droppings"),
    "lisier de bovins": "cattle-slurry",
    "fumier de porcs": "pig-manure",
    "fumier de volailles": "poultry-manure",
    "compost de fumier de bovins": "cattle-compost",
    "compost de bovins": "cattle-compost",
    "digestat": "digestate",
    "vinasse": "vinasse",
}
_IN_WORDS = {SOIL: Note("soil"), PREVIOUS_CROP: Note("previous_crop"), VARIETY: Note("variete")}


def obstacle(
    season: FieldSeason, simulated: bool = False, usual: crop_model.Field | None = None
) -> Note | None:
    """Why the field can have no dose or, if it is `simulated`, no simulation either.

    `usual` is the study's field, which may describe a previous crop of its own.
    """
    if not is_winter_wheat(season):
        crop = label("choice", season.description[CROP])
        return Note("Its crop is not winter wheat: {crop}.", crop=crop)
    for column in (column for column in season.unread if column.split(" (")[0] in COLUMNS):
        note = Note('Its {column}, "{text}", cannot be used: correct it or empty it.')
        return note.format(column=column, text=season.unread[column][:60])
    for product in (each.product for each in season.work(Work.ORGANIC) if each.amount):
        if product not in PRODUCTS:
            return Note(
                'XITEK cannot value the nitrogen of "{product}". It knows {known}.',
                product=product,
                known=list({key: name for name, key in PRODUCTS.items()}.values()),
            )
        if simulated and PRODUCTS[product] not in ORGANIC_PRODUCTS:
            return Note(
                'The crop model cannot simulate "{product}": only pig slurry, cattle manure and '
                "green compost."
            ).format(product=product)
    if lacks_figures(crop := season.description.get(PREVIOUS_CROP, ""), usual):
        return Note(
            "XITEK has no figures for a wheat after {crop}: give the nearest built-in crop, or "
            "describe this one in the study, under field.previous_crop."
        ).format(crop=label("choice", crop))
    return None


def lacks_figures(crop: str, usual: crop_model.Field | None) -> bool:
    """Whether a previous crop is none that the model or the study has, nor a misspelling of one."""
    known = {"", *crop_model.PREVIOUS_CROPS, *names.STAND_INS}
    if crop in known or (usual and _is_own(crop, usual.previous_crop)):
        return False
    return crop in names.CROPS or not nearest(crop, known)


def farm_of(
    seasons: Sequence[FieldSeason], usual: crop_model.Field, own: Sequence[Parcel] = ()
) -> Farm:
    """Their parcels. What a record lacks takes the study's value, and its area the mean one.

    That value is in `usual`, the study's field, or in the one of its `own` parcels that has the
    record's name.
    """
    namesakes = {parcel.name.casefold(): parcel for parcel in own if parcel.name}
    fields: dict[tuple[object, ...], crop_model.Field] = {}
    areas_ha = [s.description[AREA] for s in seasons if AREA in s.description]
    blank, parcels = Parcel(usual, area_ha=fmean(areas_ha or [1.0])), []
    for season in seasons:
        base, described = namesakes.get(season.field.casefold(), blank), season.description
        kind = base.name, *map(described.get, (SOIL, PREVIOUS_CROP, RESERVE))
        try:
            if kind not in fields:
                fields[kind] = field_of(described, base.field)
            keys = dict(base.keys) | {k: _key(k, v) for k, v in described.items() if k in LEVER_OF}
            if spread := season.work(Work.ORGANIC):
                keys[MANURE] = tuple(_spreading(each) for each in spread if each.amount)
        except MISTAKES as cause:
            raise season.error(cause) from None
        area_ha, keys = (
            described.get(AREA, base.area_ha),
            {k: keys[k] for k in LEVER_OF if k in keys},
        )
        parcels.append(Parcel(fields[kind], season.field, area_ha, tuple(keys.items())))
    return Farm(tuple(parcels))


def field_of(described: Mapping[str, Any], usual: crop_model.Field) -> crop_model.Field:
    """The study's field, with the soil and the previous crop of a record's description."""
    soil, before = usual.soil, usual.previous_crop
    if typed := described.get(SOIL):
        soils = {**crop_model.SOILS, soil.name: soil}
        if not any(fold(typed) == fold(name) for name in soils) and not nearest(typed, soils):
            raise InputError(
                'soil "{soil}" is unknown: choose the nearest among {soils}, and give its own '
                "available water in a column RU"
            ).format(soil=typed[:60], soils=list(soils))
        soil = named(typed, soils, SOIL)
    if typed := described.get(PREVIOUS_CROP):
        crops = {**crop_model.PREVIOUS_CROPS, before.name: before}
        if typed in crops or not _is_own(typed, before):
            typed = typed if typed in crops else names.STAND_INS.get(typed, typed)
            before = named(typed, crops, PREVIOUS_CROP)
    if RESERVE in described:
        soil = with_reserve(soil, described[RESERVE])
    return replace(usual, soil=soil, previous_crop=before)


def named(typed: object, known: Mapping[str, Thing], column: str) -> Thing:
    for name, thing in known.items():
        if fold(str(typed)) == fold(name):
            return thing
    raise InputError(
        '{column} "{name}" is unknown{hint}',
        column=_IN_WORDS.get(column, column),
        name=str(typed)[:60],
        hint=did_you_mean(str(typed), known),
    )


def parcel_notes(season: FieldSeason, parcel: Parcel) -> Iterator[str]:
    """What was assumed of a field, and a question for each value that looks like a slip."""
    yield from season.notes
    for key, value in parcel.keys:
        for usual in usual_ranges(key):
            yield from usual.doubts(key, value)
    crop, taken = season.description.get(PREVIOUS_CROP, ""), parcel.field.previous_crop.name
    if names.STAND_INS.get(crop) == taken:
        yield Note("Its previous crop, {crop}, counts as {other}.").format(
            crop=label("choice", crop), other=label("choice", taken)
        )
    for each in (each for each in season.work(Work.ORGANIC) if each.amount):
        spreading = _spreading(each)
        if each.unit == NITROGEN_UNIT:
            yield Note(
                "The {amount:g} kg N/ha of {product} are read as total nitrogen, of which the "
                "balance counts {counted:.0f}."
            ).format(amount=each.amount, product=each.product, counted=spreading.equivalent_kg_ha)
        elif spreading.product not in ORGANIC_PRODUCTS:
            yield Note(
                "With usual figures for {product} ({content:g} kg N/t, spread on {day}), the "
                "balance counts {counted:.0f} kg N/ha.",
                product=each.product,
                content=spreading.organic.n_kg_t,
                day=day_month(spreading.date or spreading.day),
                counted=spreading.equivalent_kg_ha,
            )
    test = season.measured("reliquat")
    if (
        test
        and test.layer_cm
        and test.layer_cm[1] < min(parcel.field.soil.depth_cm, LEAST_TESTED_CM)
    ):
        yield Note(
            "Its reliquat covers only the top {tested} cm of a soil {depth:.0f} cm deep, so the "
            "balance is too high: add the other layers."
        ).format(tested=test.layer_cm[1], depth=parcel.field.soil.depth_cm)


def _is_own(crop: str, own: crop_model.PreviousCrop) -> bool:
    return fold(crop) == fold(names.crop_named(own.name))


def _spreading(operation: Operation) -> Spreading:
    product, t_ha, date = PRODUCTS[operation.product], operation.amount or 0.0, operation.date
    if operation.unit == NITROGEN_UNIT:
        t_ha /= ALL_PRODUCTS[product].n_kg_t
    day = season_day(f"{date.day}/{date.month}") if date else None
    # A record may hold a product that a study may not name.
    return Spreading.model_construct(product=product, t_ha=t_ha, date=day)


def _key(key: str, value: Any) -> Any:
    try:
        return _adapter(key).validate_python(value)
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise InputError("{name} = {text}: {cause}", name=key, text=value, cause=cause) from None


@cache
def _adapter(key: str) -> TypeAdapter[Any]:
    field = LEVER_OF[key].model_fields[key]
    kind: Any = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    return TypeAdapter(kind)
