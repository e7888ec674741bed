"""What is written down about real fields, in the words of a study."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

import crop_model
from rules import Kind, Variable, Vocabulary
from rules.names import fold
from xitek.advice.cells import as_typed, read_value
from xitek.errors import MISTAKES, InputError
from xitek.fields import FieldRow, farm_of
from xitek.fields.columns import OF_THE_PARCEL, is_ours, misspelt
from xitek.fields.parcels import named, parcel_doubts
from xitek.language import Language
from xitek.process import Floats
from xitek.study.field import field_of
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.parcel_words import PREVIOUS_CROP, SOIL, VARIETY
from xitek.wheat.site import Site


@dataclass(frozen=True)
class Records:
    """`process` is the study's, on these fields. `known` has an element for each, or NaN.

    A decision that counts from a date is held there as a delay, as in the simulation, and
    `days` has every decided date as a day of the season. `parcels` index the site's farm.
    """

    rows: Sequence[FieldRow]
    process: WheatProcess
    site: Site
    parcels: NDArray[np.intp]
    known: Mapping[str, Floats]
    days: Mapping[str, Floats]
    field_notes: list[list[str]]
    notes: list[str]

    @property
    def count(self) -> int:
        return len(self.rows)

    def of_one(self, field: int) -> "Records":
        one = slice(field, field + 1)
        return replace(
            self,
            rows=self.rows[one],
            parcels=self.parcels[one],
            known={name: values[one] for name, values in self.known.items()},
            days={name: values[one] for name, values in self.days.items()},
            field_notes=self.field_notes[one],
        )


def records_of(
    rows: Sequence[FieldRow],
    setting: Setting,
    say: Language,
    extra: Sequence[Variable] = (),
    read_elsewhere: Sequence[str] = (),
) -> Records:
    """Columns that name neither a variable of the study nor one of `extra` are left aside."""
    problem = setting.problem
    farm = farm_of(rows, field_of(setting.study.field), problem.farm.parcels)
    farm = _offering(farm, _varieties(rows, problem.farm.varieties))
    process = WheatProcess(replace(problem, farm=farm))
    variables = {fold(v.name): v for v in (*extra, *process.vocabulary.variables.values())}
    columns: dict[Variable, list[str]] = {}
    unread = []
    for column in dict.fromkeys(column for row in rows for column in row.cells):
        if variable := variables.get(fold(column)):
            columns.setdefault(variable, []).append(column)
        elif column not in (*OF_THE_PARCEL, *read_elsewhere):
            if not is_ours(column) and (
                meant := misspelt(column, (v.name for v in variables.values()))
            ):
                raise InputError(say("advice.misspelt", column=column, meant=meant))
            unread.append(column)
    known: dict[str, Floats] = {}
    days = {}
    for variable in sorted(columns, key=lambda each: each.anchor is not None):
        cells = _cells(rows, variable, columns[variable], say)
        values, own_days = _column(rows, cells, variable, process.vocabulary, known, say)
        known[variable.name] = values
        if variable.kind is Kind.DATE:
            days[variable.name] = own_days
    notes = [say("advice.unread", columns=", ".join(unread))] if unread else []
    field_notes = [[say.note(doubt) for doubt in parcel_doubts(p)] for p in farm.parcels]
    if len({parcel.kind for parcel in problem.farm.parcels}) > 1:
        for row, note in _of_assumed_kinds(rows, farm, problem.farm, say):
            field_notes[row].append(note)
    site, parcels = _site(problem.site, farm), np.arange(len(rows))
    return Records(rows, process, site, parcels, known, days, field_notes, notes)


def _varieties(
    rows: Sequence[FieldRow], offered: tuple[crop_model.Variety, ...]
) -> tuple[crop_model.Variety, ...]:
    """The study's, in the order that its rules rely on, then any other that is sown."""
    known = crop_model.VARIETIES | {variety.name: variety for variety in offered}
    sown = []
    for text, row in {str(r.cells[VARIETY]): r for r in rows[::-1] if VARIETY in r.cells}.items():
        try:
            sown.append(named(text, known, VARIETY))
        except ValueError as cause:
            remedy = "Any other is described in the study, under field.varieties"
            raise row.error(f"{cause}{' ' if str(cause).endswith('?') else '. '}{remedy}") from None
    return tuple(dict.fromkeys((*offered, *sown)))


def _offering(farm: Farm, varieties: tuple[crop_model.Variety, ...]) -> Farm:
    if varieties == farm.varieties:
        return farm
    return Farm(tuple(_sown(parcel, varieties) for parcel in farm.parcels))


def _sown(parcel: Parcel, varieties: tuple[crop_model.Variety, ...]) -> Parcel:
    return replace(parcel, field=replace(parcel.field, varieties=varieties))


def _site(study: Site, farm: Farm) -> Site:
    """Ordinary years keep the study's varieties, so that no field's advice depends on another's."""

    def ordinary_crop(parcel: Parcel) -> crop_model.Crop:
        return study.ordinary_crop(_sown(parcel, study.farm.varieties))

    return replace(study, farm=farm, ordinary_crop=ordinary_crop, _records={})


def _of_assumed_kinds(
    rows: Sequence[FieldRow], farm: Farm, study: Farm, say: Language
) -> Iterator[tuple[int, str]]:
    names = {parcel.name.casefold() for parcel in study.parcels}
    for index, (row, parcel) in enumerate(zip(rows, farm.parcels, strict=True)):
        if not {SOIL, PREVIOUS_CROP} <= row.cells.keys() and row.name.casefold() not in names:
            yield index, say("advice.assumed_kind", soil=parcel.kind[0], crop=parcel.kind[1])


def _cells(
    rows: Sequence[FieldRow], variable: Variable, columns: list[str], say: Language
) -> Iterator[object]:
    for row in rows:
        cell, *others = [row.cells[c] for c in columns if c in row.cells] or [None]
        if others:
            raise row.error(say("advice.twice", name=variable.name))
        yield cell


def _column(
    rows: Sequence[FieldRow],
    cells: Iterator[object],
    variable: Variable,
    vocabulary: Vocabulary,
    known: Mapping[str, Floats],
    say: Language,
) -> tuple[Floats, Floats]:
    """Its values, and the same as typed: a calendar date is kept even if its anchor is missing."""
    read: Callable[[str], float] = cache(lambda text: read_value(text, variable, vocabulary, say))
    values, days = np.full((2, len(rows)), np.nan)
    anchor_days = known.get(variable.anchor or "", values.copy())
    for index, cell in enumerate(cells):
        if cell is None:
            continue
        try:
            text = as_typed(variable, cell, say)
            if not variable.anchor:
                values[index] = days[index] = read(text)
            elif delay := re.fullmatch(rf"{variable.anchor}( ?[+-] ?\d\d?)?", text, re.IGNORECASE):
                values[index] = float((delay[1] or "0").replace(" ", ""))
            else:
                days[index] = read(text)
                if np.isfinite(days[index] + anchor_days[index]):
                    values[index] = days[index] - anchor_days[index]
        except MISTAKES as cause:
            raise rows[index].error(cause) from None
    if variable.budget and variable.kind is Kind.NUMBER:
        values -= values % variable.step  # as when it is worked out
    return values, days
