"""Field-seasons in the terms of a study: as parcels of its farm, and as values of its variables."""

import datetime
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

import crop_model
import rules
from rules import Kind, Variable, Vocabulary
from rules.names import fold
from xitek.advice.display import FORMS, shown, usual_range, written
from xitek.errors import MISTAKES, InputError
from xitek.farm import Delay, FieldSeason, FieldTable, Work, cells_of, read_season, table_notes
from xitek.farm.learned import with_learned
from xitek.farm.parcels import farm_of, obstacle, parcel_notes, with_record
from xitek.farm.record import Value
from xitek.farm.schema import AREA, PREVIOUS_CROP, RAIN_SINCE_TEST, SOIL, YEAR
from xitek.farm.varieties import variety_named, variety_notes
from xitek.language import Note
from xitek.language.labels import label
from xitek.study.field import field_of, known_varieties
from xitek.study.setting import Setting
from xitek.wheat import WheatProcess
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.field_terms import site_notes
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.soil_test import RELIQUAT_DAYS
from xitek.wheat.outlook import MEASUREMENTS, RELIQUAT
from xitek.wheat.season import FieldBook
from xitek.wheat.site import Site

if TYPE_CHECKING:
    from weather import SeasonToDate  # which brings pandas and numba

# So far past its usual range, a value is in another unit, or has day and month swapped.
IMPLAUSIBLE_WIDTHS = 3
IMPLAUSIBLE_DAYS = 60

_RAIN = 2  # among the variables of a season's real weather

Numbers = dict[str, float]


@dataclass(frozen=True)
class RealFields:
    """Field-seasons, and the study's process on a farm that has a parcel for each, in order.

    `notes` tell, for each, what was assumed in reading it.
    """

    seasons: Sequence[FieldSeason]
    process: WheatProcess
    site: Site
    notes: list[list[str]]

    @classmethod
    def of(cls, seasons: Sequence[FieldSeason], setting: Setting) -> Self:
        problem, study = setting.problem, setting.problem.farm
        farm = farm_of(seasons, field_of(setting.study.field), study.parcels)
        farm = Farm(tuple(map(with_record, farm.parcels, seasons)))
        farm, on_learning = with_learned(farm, setting.study.field.learned or ())
        notes = [
            [*parcel_notes(season, parcel, problem.levers), *own]
            for season, parcel, own in zip(seasons, farm.parcels, on_learning, strict=True)
        ]
        if len({parcel.kind for parcel in study.parcels}) > 1:
            for field, note in _assumed_kinds(seasons, farm, study):
                notes[field].append(note)
        known = known_varieties(setting.study.field) | {v.name: v for v in study.varieties}
        sown = _varieties(seasons, known)
        for own, season in zip(notes, seasons, strict=True):
            for each in (each for each in season.work(Work.SOWING) if each.product):
                own.extend(variety_notes(sown[each.product], known))
        seasons = [_with_full_names(season, sown) for season in seasons]
        # The study's come first, in the order that its rules rely on.
        if (
            varieties := tuple(dict.fromkeys((*study.varieties, *sown.values())))
        ) != farm.varieties:
            farm = farm.with_varieties(varieties)

        def ordinary_crop(parcel: Parcel) -> crop_model.Crop:
            """With the study's varieties, so that no field's advice depends on another's."""
            own = replace(parcel.field, varieties=study.varieties)
            return problem.site.ordinary_crop(replace(parcel, field=own))

        site = replace(problem.site, farm=farm, ordinary_crop=ordinary_crop, _records={})
        return cls(seasons, WheatProcess(replace(problem, farm=farm)), site, notes)

    def likeness(self, field: int) -> Hashable:
        """What fields share if they differ only by name, area and columns that are not read."""
        season, parcel = self.seasons[field], self.site.farm.parcels[field]
        name = parcel.name if self.process.problem.parameters.sites else ""
        described = {key: value for key, value in season.description.items() if key != AREA}
        record = described, season.operations, season.measurements, self.notes[field]
        return replace(parcel, name=name, area_ha=1.0), repr(record)

    def book(self, values: Mapping[int, Numbers]) -> FieldBook:
        """Those of the fields that have `values`. What one of them lacks is NaN."""
        names = dict.fromkeys(name for own in values.values() for name in own)
        known = {n: np.array([own.get(n, np.nan) for own in values.values()]) for n in names}
        return FieldBook(self.site, np.array(list(values), np.intp), known)


def read_typed(
    typed: Mapping[str, object], year: int | None, vocabulary: Vocabulary
) -> FieldSeason:
    """The record of values that are typed by name. Unlike a table's columns, each must be known."""
    season = read_season(typed, year, vocabulary.variables.values())
    for name in (*season.unread, *_unused([season], vocabulary)):
        vocabulary.find_variable(name)
    return season


def with_rain_since_test(
    season: FieldSeason, so_far: "SeasonToDate", setting: Setting
) -> FieldSeason:
    """The record with the real rain from an early reliquat to the opening of the balance."""
    test = season.measured(RELIQUAT)
    is_asked = RAIN_SINCE_TEST not in season.description
    if not (test and test.date and is_asked) or season.harvest_year != so_far.harvest_year:
        return season
    day, opening_day = season.day(test.date), Nitrogen.among(setting.problem.levers).soil_test_day
    rain_mm = so_far.real[_RAIN, day + 1 : opening_day + 1]
    if day < RELIQUAT_DAYS[0] or not len(rain_mm) or np.isnan(rain_mm).any():
        return season
    return replace(
        season, description={**season.description, RAIN_SINCE_TEST: round(rain_mm.sum())}
    )


def obstacle_to(season: FieldSeason, setting: Setting) -> Note | None:
    """Why a field can have no advice."""
    return obstacle(season, setting.problem.farm.fields[0])


def notes_on_table(table: FieldTable, setting: Setting, vocabulary: Vocabulary) -> list[str]:
    """What a table holds that is not read or not used, and what stands in its place."""
    problem = setting.problem
    notes = table_notes(table, field_of(setting.study.field), problem.levers, problem.farm.parcels)
    if names := _unused(table.seasons, vocabulary):
        notes.append(Note("This study makes no use of {names}.", names=names))
    told = {parcel.name.casefold() for parcel in problem.farm.parcels}  # by the study's own notes
    others = [each.field for each in table.seasons if each.field.casefold() not in told]
    return [*notes, *site_notes(others, problem.parameters)]


def cells_as_given(season: FieldSeason, table: FieldTable) -> dict[str, Any]:
    """A record of that table as a row that reads back, with no year if the table told none."""
    if not table.assumed_year:
        return cells_of(season)
    return {name: cell for name, cell in cells_of(season, "%d/%m").items() if name != YEAR}


def _unused(seasons: Sequence[FieldSeason], vocabulary: Vocabulary) -> list[str]:
    names = dict.fromkeys(each.name for season in seasons for each in season.measurements)
    return [name for name in names if name not in vocabulary.variables and name not in MEASUREMENTS]


def numbers_of(
    season: FieldSeason, vocabulary: Vocabulary, expected: Mapping[str, float] | None = None
) -> Numbers:
    """A record's values as the simulation holds them: a label as its index, a date as a day.

    A date that counts from a stage is a delay. If that stage is neither in the record nor among
    the `expected` days, the date is left out.
    """
    numbers, dates = {}, []
    for name, value in season.values().items():
        if variable := vocabulary.variables.get(name) or MEASUREMENTS.get(name):
            if variable.dates and variable.labels and value not in variable.labels:
                continue  # a fertiliser that the study does not offer is still simulated
            numbers[name] = _number(value, variable, season, vocabulary)
            if variable.anchor and not isinstance(value, Delay):
                dates.append(variable)
    for variable in dates:
        numbers |= as_decided(variable, numbers.pop(variable.name), {**(expected or {}), **numbers})
    return numbers


def as_decided(date: Variable, day: float, known: Mapping[str, float]) -> Numbers:
    """A day of the season as a value of that date, or nothing if its anchor is not known."""
    value = day - known.get(date.anchor, math.nan) if date.anchor else day
    return {date.name: value} if math.isfinite(value) else {}


def _number(value: Value, variable: Variable, season: FieldSeason, vocabulary: Vocabulary) -> float:
    if isinstance(value, Delay) and value.anchor == variable.anchor:
        return float(value.days)
    if isinstance(value, str) and variable.kind is Kind.CHOICE:
        return rules.parse_value(value, variable, vocabulary)
    if isinstance(value, str | Delay):
        form = FORMS[variable.kind]
        raise InputError(
            '{name} takes {form}, not "{text}"', name=variable.name, form=form, text=str(value)
        )
    number = float(season.day(value) if isinstance(value, datetime.date) else value)
    if not _is_plausible(vocabulary, variable, number):
        text, usual = written(shown(variable, number)), usual_range(vocabulary, variable)
        raise InputError(
            "{name} = {value} is not plausible: it is usually {usual}. Check how it is written"
        ).format(name=variable.name, value=text, usual=usual)
    # A balance that is typed is rounded down like one that is worked out.
    return number - number % variable.step if variable.budget else number


def _is_plausible(vocabulary: Vocabulary, variable: Variable, value: float) -> bool:
    low, high = vocabulary.span(variable)
    if variable.kind is Kind.DATE:
        return math.isinf(value) or low - IMPLAUSIBLE_DAYS <= value <= high + IMPLAUSIBLE_DAYS
    if variable.resource:  # what was spread may well lie outside the study's range
        high = max(high, 10 * variable.step)
    return min(low, 0) <= value <= high + IMPLAUSIBLE_WIDTHS * (high - low or high or math.inf)


def _varieties(
    seasons: Sequence[FieldSeason], known: Mapping[str, crop_model.Variety]
) -> dict[str, crop_model.Variety]:
    """Those that are sown, by each way in which they are written."""
    first = {o.product: s for s in seasons[::-1] for o in s.work(Work.SOWING) if o.product}
    sown, by_letters = {}, dict[str, crop_model.Variety]()
    for text, season in first.items():
        try:
            sown[text] = by_letters.setdefault(fold(text), variety_named(text, known))
        except MISTAKES as cause:
            raise season.error(cause) from None
    return sown


def _with_full_names(season: FieldSeason, sown: Mapping[str, crop_model.Variety]) -> FieldSeason:
    operations = (
        replace(o, product=sown[o.product].name) if o.kind is Work.SOWING and o.product else o
        for o in season.operations
    )
    return replace(season, operations=tuple(operations))


def _assumed_kinds(
    seasons: Sequence[FieldSeason], farm: Farm, study: Farm
) -> Iterator[tuple[int, str]]:
    names = {parcel.name.casefold() for parcel in study.parcels}
    for index, (season, parcel) in enumerate(zip(seasons, farm.parcels, strict=True)):
        is_described = {SOIL, PREVIOUS_CROP} <= season.description.keys()
        if not is_described and season.field.casefold() not in names:
            note = Note(
                "The study has several kinds of field, and this one is taken as {kind}: "
                "give its soil and previous crop."
            ).format(kind=describe_kind(parcel.kind))
            yield index, note


def describe_kind(kind: tuple[str, str]) -> Note:
    soil, crop = (label("choice", name) for name in kind)
    return Note("{soil}, previous crop {crop}", soil=soil, crop=crop)
