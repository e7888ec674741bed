"""Field-seasons advised at one stage, with no weather to date the stages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from dataclasses import field as attribute
from typing import Any

from rules import StageVocabulary
from xitek.advice.deciding import Decided, decide
from xitek.advice.display import listed
from xitek.advice.doses import FRESH_DAYS, Record, Window
from xitek.advice.fields import Numbers, RealFields, numbers_of, obstacle_to
from xitek.advice.suitability import Choice, Sheet, Suitability
from xitek.errors import MISTAKES
from xitek.farm import FieldSeason
from xitek.farm.schema import NAME
from xitek.language import Language, Note
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month
from xitek.wheat.outlook import observed_opening

USUALLY_FRESH_DAYS = 30  # for a reading, when only the stage's usual day is known
ON_RECORD = Note(
    "{amount} is already on record: this advice takes its place, and does not add to it."
)


@dataclass(frozen=True)
class Advised:
    """A field's `notes`, and its place among the fields that were `decided` with it, if it was."""

    season: FieldSeason
    notes: Sequence[str]
    decided: Decided | None = None
    place: int = 0
    is_practice: bool = False
    known: Numbers = attribute(default_factory=dict)

    def row(self, stage: StageVocabulary, say: Language) -> dict[str, Any]:
        """Its cells in a table of advice."""
        if self.decided:
            return {NAME: self.season.field, **self.decided.row(self.place, self.notes, say)}
        empty = {decision.name: None for decision in stage.decisions} | {"balance_kg_ha": math.nan}
        return {NAME: self.season.field, **empty, "rule": "", "note": say(*self.notes)}


def advise_at_stage(
    sheet: Sheet,
    index: int,
    seasons: Sequence[FieldSeason],
    insist: bool,
    suitability: Suitability | None = None,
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
    suitability = suitability or Suitability(sheet, sheet.setting.problem, fields.site, insist)
    groups: dict[int, tuple[Choice, dict[int, Numbers]]] = {}
    for field, parcel in enumerate(fields.site.farm.parcels):
        season = fields.seasons[field]
        try:
            values, notes = known_at(season, fields.process, index)
        except MISTAKES as cause:
            raise season.error(cause) from None
        choice = suitability.choose(parcel) if is_checked else Choice(sheet.rules)
        groups.setdefault(id(choice.sheet), (choice, {}))[1][field] = values
        notes = [*choice.notes, *fields.notes[field], *notes]
        advised[rows[field]] = Advised(season, notes, is_practice=choice.is_practice, known=values)
    for choice, known in groups.values():
        decided = decide(choice.sheet, index, fields.process, fields.book(known))
        for place, field in enumerate(known):
            advised[rows[field]] = replace(advised[rows[field]], decided=decided, place=place)
    return advised


def known_at(season: FieldSeason, process: WheatProcess, index: int) -> tuple[Numbers, list[str]]:
    """The record's values, with those that follow from its dated doses, and notes on them."""
    given = numbers_of(season, process.vocabulary)
    seen = [observed_opening(stage, given) for stage in process.declared]
    pairs = zip(process.declared, seen, strict=True)
    windows = [Window(s, s.opens.usual_day if math.isnan(day) else day) for s, day in pairs]
    now = windows[index]
    record = Record.of(season, process, windows, now, {})
    values, notes = record.values | record.totals(Window(now.stage, seen[index])), record.notes
    # A list of doses is a whole one: an earlier stage that has none of them had no dose.
    listed_kinds = {each.kind for each in season.operations if not each.stage}
    for window in windows[:index]:
        if window.amount and window.amount.resource in listed_kinds and not window.stage.visits:
            values.setdefault(window.name, 0.0)
    names = (v.name for v in process.vocabulary.variables.values() if v.resource or v.totals)
    if amounts := {n: values[n] for n in names if n in values and values[n] != given.get(n)}:
        notes.append(Note("From the dated doses: {amounts}.", amounts=listed(amounts)))
    if values.get(now.name):
        notes.append(Note(ON_RECORD, amount=listed({now.name: values[now.name]})))
    fresh_days = USUALLY_FRESH_DAYS if math.isnan(seen[index]) else FRESH_DAYS
    for name, day in record.stale_readings(now, now.opens - fresh_days, math.inf).items():
        del values[name]
        note = Note("The {name} of {day} is too old for stage {stage}: measure it again.")
        notes.append(note.format(name=name, day=day_month(day), stage=now.stage.name))
    return values, notes
