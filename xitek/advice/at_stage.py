"""Field-seasons advised at one stage, with no weather to date the stages."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rules import StageVocabulary
from xitek.advice.deciding import Decided, decide
from xitek.advice.display import listed
from xitek.advice.doses import (
    Dose,
    Window,
    decisions_from,
    itinerary_of,
    name_doses,
    read_doses,
    totals_from,
    unplaced,
)
from xitek.advice.fields import Numbers, RealFields, numbers_of, obstacle_to
from xitek.advice.suitability import Choice, Sheet, Suitability
from xitek.errors import MISTAKES
from xitek.farm import FieldSeason
from xitek.farm.schema import NAME
from xitek.language import Language, Note
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month
from xitek.wheat.outlook import RELIQUAT, observed_opening, reliquat_warning
from xitek.wheat.stages import Observation

# A reading of the crop stands for so many days; and for more if the stage's day is only usual.
FRESH_DAYS, USUALLY_FRESH_DAYS = 10, 30


@dataclass(frozen=True)
class Advised:
    """A field's `notes`, and its place among the fields that were `decided` with it, if it was."""

    season: FieldSeason
    notes: Sequence[str]
    decided: Decided | None = None
    place: int = 0
    is_practice: bool = False

    def row(self, stage: StageVocabulary, say: Language) -> dict[str, Any]:
        """Its cells in a table of advice."""
        if self.decided:
            return {NAME: self.season.field, **self.decided.row(self.place, self.notes, say)}
        empty = {decision.name: None for decision in stage.decisions} | {"balance_kg_ha": math.nan}
        return {NAME: self.season.field, **empty, "rule": "", "note": say(*self.notes)}


def advise_at_stage(
    sheet: Sheet, index: int, seasons: Sequence[FieldSeason], insist: bool
) -> list[Advised]:
    """The advice for each field, in order. Those that follow the same rules are decided at once."""
    obstacles = [obstacle_to(season, sheet.setting) for season in seasons]
    advised = [Advised(s, [note or ""]) for s, note in zip(seasons, obstacles, strict=True)]
    if not (rows := [row for row, note in enumerate(obstacles) if note is None]):
        return advised
    fields = RealFields.of([seasons[row] for row in rows], sheet.setting)
    decisions = sheet.rules.vocabulary.stages[index].decisions
    is_checked = sheet.rules.stages[index] and any(decision.resource for decision in decisions)
    sheet = sheet if sheet.rules.stages[index] else sheet.completed()
    suitability = Suitability(sheet, sheet.setting.problem, insist)
    groups: dict[int, tuple[Choice, dict[int, Numbers]]] = {}
    for field, (season, parcel) in enumerate(
        zip(fields.seasons, fields.site.farm.parcels, strict=True)
    ):
        try:
            values, notes = _known_at(season, fields.process, index)
        except MISTAKES as cause:
            raise season.error(cause) from None
        choice = suitability.choose(parcel) if is_checked else Choice(sheet.rules)
        groups.setdefault(id(choice.sheet), (choice, {}))[1][field] = values
        notes = [*choice.notes, *fields.notes[field], *notes]
        advised[rows[field]] = Advised(season, notes, is_practice=choice.is_practice)
    for choice, known in groups.values():
        decided = decide(choice.sheet, index, fields.process, fields.book(known))
        for place, field in enumerate(known):
            advised[rows[field]] = replace(advised[rows[field]], decided=decided, place=place)
    return advised


def _known_at(season: FieldSeason, process: WheatProcess, index: int) -> tuple[Numbers, list[str]]:
    """The record's values, with those that follow from its dated doses, and notes on them."""
    vocabulary = process.vocabulary
    values = numbers_of(season, vocabulary)
    seen = [observed_opening(stage, values) for stage in process.declared]
    windows = [
        Window(stage, stage.opens.usual_day if math.isnan(day) else day)
        for stage, day in zip(process.declared, seen, strict=True)
    ]
    now, given = windows[index], read_doses(season, process)
    doses = name_doses(given, windows, now.opens, now.stage.name)
    derived = totals_from(doses, Window(now.stage, seen[index]), values)
    notes: list[str] = [] if now.stage.visits else [*unplaced(season, process)]
    for rank, window in enumerate(windows):
        derived |= decisions_from(doses, window, values)
        is_listed = any(
            window.takes(d) and not d.name and (d.is_dated or not d.amount) for d in given
        )
        if is_listed and rank < index and not window.stage.visits:
            derived.setdefault(window.name, values.get(window.name, 0.0))
    amounts = {n: v for n, v in derived.items() if vocabulary[n].resource or vocabulary[n].totals}
    if any(values.get(name) != amount for name, amount in amounts.items()):
        notes.append(Note("From the dated doses: {amounts}.", amounts=listed(amounts)))
    values |= derived
    if values.get(now.name):
        note = Note(
            "{amount} is already on record: this advice takes its place, and does not add to it."
        ).format(amount=listed({now.name: values[now.name]}))
        notes.append(note)
    earlier = [d for d in doses if now.stage.visits or d.name != now.name]
    fresh_days = USUALLY_FRESH_DAYS if math.isnan(seen[index]) else FRESH_DAYS
    for name, note in stale_readings(season, now, now.opens - fresh_days, earlier):
        values.pop(name, None)
        notes.append(note)
    return values, [*notes, *reliquat_notes(season, doses)]


def stale_readings(
    season: FieldSeason, window: Window, since: float, doses: Sequence[Dose]
) -> Iterator[tuple[str, Note]]:
    """The stage's dated readings that come before the day `since`, or before one of its doses."""
    stage = window.stage
    for each in stage.observations if stage.opens.event or stage.visits else ():
        reading = season.measured(name := each.variable.name)
        if reading and reading.date and isinstance(each, Observation) and name != RELIQUAT:
            day = season.day(reading.date)
            if day < since or any(window.takes(d) and d.amount and d.day >= day for d in doses):
                note = Note(
                    "The {name} of {day} is too old for stage {stage}: measure it again."
                ).format(name=name, day=day_month(day), stage=stage.name)
                yield name, note


def reliquat_notes(season: FieldSeason, doses: Sequence[Dose]) -> list[Note]:
    if not ((reading := season.measured(RELIQUAT)) and reading.date):
        return []
    return reliquat_warning(season.day(reading.date), itinerary_of(doses))
