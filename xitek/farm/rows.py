"""From the cells of a row to a field-season, and back."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rules.names import did_you_mean, fold
from xitek.errors import InputError
from xitek.farm import names, schema
from xitek.farm.cells import NO, YES, read_date, read_number, text_of
from xitek.farm.columns import Column, Heading, Holds, split_layer
from xitek.farm.operations import (
    NO_MANURE,
    dated_parts,
    operations_text,
    product_of,
    read_doses,
    read_spreadings,
    within,
)
from xitek.farm.record import (
    Delay,
    FieldSeason,
    Layer,
    Measurement,
    Operation,
    Work,
    decision_names,
    error_at,
)
from xitek.farm.schema import COLUMNS, CROP, DECISIONS, HORIZON, MANURE
from xitek.language import Note

Cell = tuple[Heading, str]

MOST_CHARACTERS = 5000  # in a cell that is read
NOT_YET = "not yet"
LEAST_YIELD_Q_HA = 12.5  # a lower figure is more likely in tonnes than a failed crop


def season_of(
    field: str, year: int, cells: Sequence[Cell], place: str, keeps_faults: bool = False
) -> FieldSeason:
    """The record of a row's filled cells.

    One that cannot be read stays text if it `keeps_faults`, or if the crop is not wheat.
    """
    crops = (_read(h, text, year) for h, text in cells if h.column is COLUMNS[CROP])
    is_wheat = next(crops, names.WINTER_WHEAT[0]) in names.WINTER_WHEAT
    values: dict[str, Any] = {}
    found: list[Operation | Measurement | Note] = []
    unread = {}
    for heading, text in cells:
        if not (column := heading.column):
            unread[heading.text] = text
            continue
        try:
            value = _read(heading, text, year)
        except InputError as cause:
            if keeps_faults or not is_wheat:
                has_unit = heading.unit in ("", column.unit) or not text[-1].isdigit()
                unread[column.name] = text if has_unit else f"{text} {heading.unit}"
                continue
            said = Note("{name} = {text}: {cause}", name=heading.text, text=text[:60], cause=cause)
            raise error_at(place, field, InputError(said, cause.code)) from None
        if isinstance(value, list):
            found += value
        else:
            values[column.name] = value
    description = {name: values.pop(name) for name in schema.DESCRIPTION if name in values}
    operations = [*_staged(values), *(each for each in found if isinstance(each, Operation))]
    notes = [each for each in found if isinstance(each, Note)]
    notes += _doubts_on_kilograms(cells, values)
    measurements = [each for each in found if isinstance(each, Measurement)]
    if layer := values.pop(HORIZON, None):
        measurements = [
            replace(m, layer_cm=layer) if m.name in schema.LAYERED else m for m in measurements
        ]
    for name in (name for name in schema.DATED if f"date_{name}" in values):
        date = values.pop(f"date_{name}")
        if all(each.name != name for each in measurements):
            notes.append(Note("{name} has a date but no value.", name=name))
        measurements = [
            replace(m, date=m.date or date) if m.name == name else m for m in measurements
        ]
    return FieldSeason(
        field,
        year,
        description,
        tuple(_without_needless_none(operations)),
        tuple(measurements),
        unread,
        tuple(notes),
        place,
    )


def _doubts_on_kilograms(cells: Sequence[Cell], values: dict[str, Any]) -> Iterator[Note]:
    """Beside a fertiliser's name, plain kilograms may have been meant as product."""
    for heading, text in cells:
        name = heading.column.name if heading.column else ""
        if name.startswith("qt_") and name in values and f"engrais_{name[3:]}" in values:
            unit = text.lstrip("0123456789., ") or heading.unit
            if fold(unit) in ("kg", "kgha"):
                note = Note('The {amount:g} kg under "{header}" are read as nitrogen, not product.')
                yield note.format(amount=values[name], header=heading.text)


def _without_needless_none(operations: Sequence[Operation]) -> list[Operation]:
    """Under "lisier", "non" only says that the field had no slurry."""
    others = [each for each in operations if each is not NO_MANURE]
    is_said = len(others) < len(operations) and all(o.kind is not Work.ORGANIC for o in others)
    return [*others, NO_MANURE] if is_said else others


def _staged(values: dict[str, Any]) -> Iterator[Operation]:
    for stage in dict.fromkeys(DECISIONS[name][0] for name in values if name in DECISIONS):
        names = decision_names(stage)
        when, amount, product = map(values.get, names)
        date, delay = (None, when) if isinstance(when, Delay) else (when, None)
        unit = COLUMNS[names[1]].unit
        yield Operation(schema.STAGES[stage], stage, date, amount, product or "", unit, delay)


@lru_cache(maxsize=16_384)  # cells repeat, and reading each anew makes a large merge twice as slow
def _read(heading: Heading, text: str, year: int) -> Any:
    """The value of a cell, or a list of its operations, measurements and notes."""
    column, unit = heading.column or Column(""), heading.unit
    name = column.name
    if len(text) > MOST_CHARACTERS:
        raise InputError("give at most {most:,} characters", most=MOST_CHARACTERS)
    if name == MANURE:
        return list(read_spreadings(text, year, product_of(heading.name), unit))
    if name == Work.IRRIGATION and not (re.search("[=:]", text) or fold(text) in NO):
        return [Note('Its irrigation, "{text}", gives no dated amount and is not used.', text=text)]
    if name in schema.LISTS:
        return list(read_doses(text, year, schema.LISTS[name], column.unit, unit))
    if name in (CROP, schema.PREVIOUS_CROP):
        return names.crop_named(text)
    if name == schema.SOIL:
        return names.soil_named(text)
    if name == HORIZON:
        return _layer(text)
    if name in schema.DATED and "=" in text:
        parts = dated_parts(text, year)
        layer = heading.layer_cm
        return [Measurement(name, _value(column, v, unit, year), day, layer) for day, v in parts]
    value = _value(column, text, unit, year)
    if name in schema.DESCRIPTION or name in DECISIONS or name[5:] in schema.DATED:
        return value
    return [Measurement(name, value, None, heading.layer_cm)]


def _value(column: Column, text: str, unit: str, year: int) -> Any:
    name = column.name
    if column.holds is Holds.NUMBER:
        is_none = fold(text) in NO and text[0].isalpha() and name not in schema.DATED
        number = 0.0 if is_none else read_number(text, column.unit, unit)
        if name == "yield_q_ha" and 0 < number < LEAST_YIELD_Q_HA and text[-1].isdigit():
            raise InputError('that is very low for q/ha: write its unit, as in "8 t" or "8 q"')
        return within(number, column.low, column.high, column.unit)
    if column.holds is Holds.YES_OR_NO:
        if fold(text) not in (*YES, *NO):
            raise InputError("write yes or no")
        return fold(text) in YES
    if column.holds is Holds.DATE:
        delay = re.fullmatch(r"(J_\w+)(?: ?([+-]) ?(\d\d?))?", text, re.IGNORECASE)
        if delay and (name in DECISIONS or name not in COLUMNS):
            return Delay(f"J_{delay[1][2:].lower()}", int(f"{delay[2] or ''}{delay[3] or 0}"))
        is_a_stage = name not in DECISIONS and name[5:] not in schema.DATED
        if is_a_stage and fold(text) in ("notyet", "pasencore"):
            return math.inf
        return read_date(text, year, schema.OPENING_MONTHS.get(name, 9))
    if name.startswith("engrais_") and name in DECISIONS:
        if not (fertiliser := names.fertiliser_named(text)):
            hint = did_you_mean(text, ("ammonitrate", "uree", "solution"))
            raise InputError("this fertiliser is unknown{hint}", hint=hint)
        return fertiliser
    return text


def _layer(text: str) -> Layer | None:
    rest, layer = split_layer(f"H{text}" if text.isdecimal() else text)
    if fold(rest) not in (("",) if layer else ("total", "somme", "profil")):
        raise InputError('give the layer in cm, as in "0-30"')
    return layer


def cells_of(season: FieldSeason, date_format: str = "%d/%m/%Y") -> dict[str, Any]:
    """The record as a row of numbers and texts, by column, which reads back as the same."""
    cells: dict[str, Any] = {schema.NAME: season.field, schema.YEAR: season.harvest_year}
    cells |= season.description
    for each in season.operations:
        if each.stage:
            cells |= each.values()
        elif each.kind not in cells:
            listed = (other for other in season.work(each.kind) if not other.stage)
            cells[each.kind.value] = operations_text(listed, date_format)
    for name in dict.fromkeys(each.name for each in season.measurements):
        readings = season.readings(name)
        by_header = {name: readings}
        for part in (m for m in season.measurements if m.name == name and m.layer_cm):
            by_header.setdefault("{} ({}-{} cm)".format(name, *part.layer_cm or ()), []).append(
                part
            )
        for header, parts in by_header.items():
            dated = (f"{m.date:{date_format}}={text_of(m.value)}" for m in parts)
            cells[header] = " + ".join(dated) if len(readings) > 1 else parts[0].value
        if len(readings) == 1 and readings[0].date:
            cells[f"date_{name}"] = readings[0].date
    if 0 < cells.get("yield_q_ha", 0) < LEAST_YIELD_Q_HA:
        cells["yield_q_ha"] = f"{cells['yield_q_ha']:g} q"
    own = {header: text for header, text in season.unread.items() if header not in cells}
    return {name: _written(value, date_format) for name, value in cells.items()} | own


def _written(value: object, date_format: str) -> object:
    if isinstance(value, str):
        return value
    if isinstance(value, datetime.date):
        return f"{value:{date_format}}"
    return NOT_YET if value == math.inf else str(value) if isinstance(value, Delay) else value
