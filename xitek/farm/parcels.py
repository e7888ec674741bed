"""From field-seasons to the parcels that are simulated and advised, and what that assumes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Annotated, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

import crop_model
from rules.names import did_you_mean, fold, nearest
from weather.causes import validation_cause
from xitek.errors import MISTAKES, InputError
from xitek.farm import names
from xitek.farm.history import is_winter_wheat
from xitek.farm.operations import ANALYSIS, NITROGEN_UNIT
from xitek.farm.record import FieldSeason, Operation, Work
from xitek.farm.schema import (
    AREA,
    COLUMNS,
    CROP,
    LEVER_OF,
    MANURE,
    PREVIOUS_CROP,
    RAIN_SINCE_TEST,
    RESERVE,
    SOIL,
    column_named,
    usual_ranges,
)
from xitek.language import Note
from xitek.language.labels import label
from xitek.wheat.calendar import day_month
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.lever import Lever
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.manuring import Manuring
from xitek.wheat.levers.nitrogen.products import FRENCH_NAMES, OTHER, Spreading
from xitek.wheat.levers.nitrogen.programme import BASE, built_in
from xitek.wheat.levers.nitrogen.remarks import remarks
from xitek.wheat.levers.nitrogen.soil_test import CHART_CM, SOIL_TEST, SoilTest, even_layers
from xitek.wheat.records import with_reserve

Thing = TypeVar("Thing", crop_model.Soil, crop_model.PreviousCrop)

LEAST_TESTED_CM = 60  # a soil test covers the rooted depth, and at least this much
EARLY_TEST_DAYS = 10  # before the balance opens
_IN_WORDS = {SOIL: Note("soil"), PREVIOUS_CROP: Note("previous_crop")}


def obstacle(season: FieldSeason, usual: crop_model.Field | None = None) -> Note | None:
    """Why the field can have no dose.

    `usual` is the study's field, which may describe a previous crop of its own.
    """
    if not is_winter_wheat(season):
        crop = label("choice", season.description[CROP])
        return Note("Its crop is not winter wheat: {crop}.", crop=crop)
    for column in (column for column in season.unread if column.split(" (")[0] in COLUMNS):
        note = Note('Its {column}, "{text}", cannot be used: correct it or empty it.')
        return note.format(column=column_named(column), text=season.unread[column][:60])
    for each in (each for each in season.work(Work.ORGANIC) if each.amount):
        if each.product not in FRENCH_NAMES and not {"n_kg_t", "keq"} <= dict(each.analysis).keys():
            return Note(
                'XITEK cannot value the nitrogen of "{product}": add its analysis, as in "N=6 '
                'Keq=0.3". It knows {known}.',
                product=each.product,
                known=list({key: name for name, key in FRENCH_NAMES.items()}.values()),
            )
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


def with_record(parcel: Parcel, season: FieldSeason) -> Parcel:
    """The parcel with what that one season changes in its balance: its soil test and fertiliser."""
    keys = dict(parcel.keys)
    if any(each.amount and each.product == "ammonitrate" for each in season.work(Work.NITROGEN)):
        keys["fertiliser"] = ("ammonitrate",)  # which earns no allowance
    if (test := season.measured("reliquat")) and isinstance(test.value, float):
        layers: tuple[tuple[float, float, float], ...] = tuple(
            (*each.layer_cm, each.value)
            for each in season.measurements
            if (each.name, each.date) == (test.name, test.date)
            and each.layer_cm
            and isinstance(each.value, float)
        )
        if len(layers) < 2:
            tested_cm = layers[0][1] if layers else min(parcel.field.soil.depth_cm, CHART_CM)
            layers = even_layers(test.value, tested_cm)
        day = season.day(test.date) if test.date else None
        if (rain_mm := season.description.get(RAIN_SINCE_TEST, 0)) or day:
            keys[SOIL_TEST] = SoilTest(day, layers, rain_mm)
    return replace(parcel, keys=tuple(keys.items()))


def parcel_notes(season: FieldSeason, parcel: Parcel, levers: Sequence[Lever]) -> Iterator[str]:
    """What was assumed of a field, and a question for each value that looks like a slip."""
    keys = Nitrogen.among(levers)
    for dose in (each for each in season.work(Work.NITROGEN) if each.amount):
        if dose.date and 0 <= season.day(dose.date) < keys.law.spreading_from:
            yield Note(
                "Fertiliser on {date:%d/%m}: the programme bans it on wheat before {first}."
            ).format(date=dose.date, first=day_month(keys.law.spreading_from))
    yield from remarks(keys, parcel)
    yield from season.notes
    for key, value in parcel.keys:
        for usual in usual_ranges(key):
            yield from usual.doubts(key, value)
    crop, taken = season.description.get(PREVIOUS_CROP, ""), parcel.field.previous_crop.name
    if names.STAND_INS.get(crop) == taken:
        yield Note("Its previous crop, {crop}, counts as {other}.").format(
            crop=label("choice", crop), other=label("choice", taken)
        )
    spread = (each for each in season.work(Work.ORGANIC) if each.amount)
    for each, valued in zip(spread, keys.spreadings(parcel), strict=False):
        if each.unit == NITROGEN_UNIT:
            yield Note(
                "The {amount:g} kg N/ha of {product} are read as total nitrogen, of which the "
                "balance counts {counted:.0f}."
            ).format(amount=each.amount, product=each.product, counted=valued.effective_kg_ha)
        elif each.analysis or valued.product not in ("slurry", "manure", "compost"):
            yield Note(
                "For {product} ({content:g} kg N/t, Keq {keq:g}), the balance counts "
                "{counted:.0f} kg N/ha.",
                product=each.product,
                content=valued.n_kg_t,
                keq=valued.keq,
                counted=valued.effective_kg_ha,
            )
    yield from _notes_on_soil_test(season, parcel, keys)


def _notes_on_soil_test(season: FieldSeason, parcel: Parcel, keys: Nitrogen) -> Iterator[Note]:
    test, taken = season.measured("reliquat"), SoilTest.of(parcel)
    if taken.rain_mm:
        yield Note(
            "The {rain:g} mm of rain since the reliquat are taken to have leached {kg_ha:.0f} kg "
            "N/ha, which the balance adds (L)."
        ).format(rain=taken.rain_mm, kg_ha=taken.leached_kg_ha(parcel.field.soil, keys.law))
        if sum(each.name == "reliquat" and bool(each.layer_cm) for each in season.measurements) < 2:
            yield Note("That supposes an even profile: give the reliquat by layer.")
    elif (
        RAIN_SINCE_TEST not in season.description
        and taken.opening_day
        and taken.opening_day < keys.soil_test_day - EARLY_TEST_DAYS
    ):
        yield Note(
            "Rain may have leached part of the reliquat of {day}: give {column} to correct it."
        ).format(day=day_month(taken.opening_day), column=column_named(RAIN_SINCE_TEST))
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
    product, t_ha = FRENCH_NAMES.get(operation.product, OTHER), operation.amount or 0.0
    law, analysis = built_in(BASE).law, dict(operation.analysis)
    try:
        date = operation.date and f"{operation.date:%d/%m}"
        given = Spreading.model_validate({"product": product, "t_ha": 1, "date": date, **analysis})
    except ValidationError as error:
        fault = error.errors()[0]
        name = ANALYSIS.get("".join(map(str, fault["loc"])), operation.product)
        raise InputError("{place}: {cause}", place=name, cause=validation_cause(fault)) from None
    own = {"t_ha": t_ha}
    if operation.unit == NITROGEN_UNIT:  # whatever the programme, this is its nitrogen
        n_kg_t = given.n_kg_t or law.n_kg_t[product]
        own = {"t_ha": t_ha / n_kg_t, "n_kg_t": n_kg_t}
    spreading = given.model_copy(update=own)
    if excess := Manuring.of(spreading, law, 0).excess:
        raise InputError(excess)
    return spreading


def _key(key: str, value: Any) -> Any:
    try:
        return _adapter(key).validate_python(value)
    except ValidationError as error:
        cause = validation_cause(error.errors()[0])
        raise InputError("{name} = {text}: {cause}", name=key, text=value, cause=cause) from None


@cache
def _adapter(key: str) -> TypeAdapter[Any]:
    field = LEVER_OF[key].model_fields[key]
    kind: Any = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    return TypeAdapter(kind)
