"""A stage's rules applied to real fields, of which some observations may be missing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

import rules
from rules import Kind, Rule, RuleSheet, Variable, Vocabulary
from rules.execution import Mask, as_written, carried_form, holds
from xitek.advice.cells import form, shown, usual_range
from xitek.advice.records import Records
from xitek.advice.regulation import changes, unchecked
from xitek.language import Language
from xitek.process import Floats, Values
from xitek.wheat.bounds import bind
from xitek.wheat.lever import Term
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import WheatStage, WorkedOut

Shown = float | str | None


@dataclass(frozen=True)
class Decided:
    """Each array has an element for each field.

    `rank` is that of the rule that fired, from 0, or −1 where none could: `needed` then tells
    what is missing. `balance_kg_ha` is NaN where it is not known, and so are its `terms`.
    """

    stage: WheatStage
    book: FieldBook
    rank: NDArray[np.intp]
    applied: Values
    needed: Mapping[str, Mask]
    terms: list[Term]
    balance_kg_ha: Floats
    notes: list[list[str]]

    def decisions(self, field: int) -> dict[str, Shown]:
        """None where there is no decision, and for the date and form of a pass that is not made."""
        return {v.name: self._shown(v, field) for v in self.stage.words.decisions}

    def needs(self, field: int) -> tuple[str, ...]:
        return tuple(name for name, is_needed in self.needed.items() if is_needed[field])

    def _shown(self, variable: Variable, field: int) -> Shown:
        if self.rank[field] < 0 or (variable.dates and not self.applied[variable.dates][field]):
            return None
        anchor_day = float(self.book[variable.anchor][field]) if variable.anchor else 0.0
        return shown(variable, float(self.applied[variable.name][field]), anchor_day)


def decide(sheet: RuleSheet, index: int, records: Records, say: Language) -> Decided:
    """What stage `index` cannot know yet is left aside."""
    process, count = records.process, records.count
    vocabulary, stage = process.vocabulary, process.declared[index]
    notes = [list(own) for own in records.field_notes]
    names = [variable.name for variable in vocabulary.known_at(index)]
    typed = {name: records.known.get(name, np.full(count, np.nan)) for name in names}
    worked = {
        seen.variable.name: seen
        for earlier in process.declared[: index + 1]
        for seen in earlier.observations
        if isinstance(seen, WorkedOut) and seen.variable.name in typed
    }
    book = FieldBook(records.site, records.parcels, typed)
    usual = _usual_choices(sheet, book, worked)
    used = {name for rule in sheet.stages[index] for name in rule.variables}
    own = {
        name: seen
        for name, seen in worked.items()
        if any(seen.variable.budget == d.variable.resource is not None for d in stage.decisions)
    }
    found = {
        name: _worked_out(seen, book, usual, vocabulary, notes, say)
        for name, seen in worked.items()
        if name in used or name in own
    }
    book = replace(book, known=typed | found)

    def instead(name: str) -> dict[str, Mask]:
        """What to ask for in place of a figure that is worked out, and where."""
        needs = [need for need in worked[name].needs if need not in usual] if name in worked else []
        return {need: np.isnan(book[need]) for need in needs or [name]}

    rank, lacking = _fired(sheet, index, book)
    needed: dict[str, Mask] = {}
    for name, where in lacking.items():
        for need, is_missing in instead(name).items():
            needed[need] = needed.get(need, np.False_) | where & is_missing
    asked = _asked(sheet, index, book, rank >= 0)
    bound = bind(stage, asked, book)
    for each in stage.words.decisions:
        if each.anchor:
            is_undated = np.isnan(book[each.anchor]) & (bound.is_made(each) | (rank < 0))
            needed[each.anchor] = needed.get(each.anchor, np.False_) | is_undated
    for field, note in (
        *changes(stage, asked, bound, book, say),
        *unchecked(stage, bound, book, vocabulary, instead, say),
    ):
        if rank[field] >= 0:
            notes[field].append(note)
    for field, note in _unusual(records, [name for name in names if name not in worked], say):
        notes[field].append(note)
    terms, balance_kg_ha = [], np.full(count, np.nan)
    for name in own:
        is_worked_out = np.isnan(typed[name]) & ~np.isnan(book[name])
        if is_worked_out.any():
            workings = process.levers[index].workings(_assuming(book, usual))
            terms = [replace(t, value=np.where(is_worked_out, t.value, np.nan)) for t in workings]
        balance_kg_ha = np.where(is_worked_out, terms[-1].value if terms else np.nan, book[name])
    return Decided(stage, book, rank, bound.applied, needed, terms, balance_kg_ha, notes)


def under_rule(decided: Decided, sheet: RuleSheet, index: int, rule: Rule) -> Decided:
    """The same fields, had this rule fired."""
    asked = _asked(sheet.with_stage(index, [rule]), index, decided.book, decided.rank >= 0)
    return replace(decided, applied=bind(decided.stage, asked, decided.book).applied)


def what_is_missing(decided: Decided, records: Records, field: int, say: Language) -> str:
    stage, vocabulary = decided.stage.name, records.process.vocabulary
    if needs := decided.needs(field):
        asks = (
            f"{name} ({vocabulary[name].unit or form(vocabulary[name], say)})" for name in needs
        )
        return say("advice.needs", stage=stage, names=", ".join(asks))
    return say("advice.uncovered", stage=stage) if decided.rank[field] < 0 else ""


def _usual_choices(sheet: RuleSheet, book: FieldBook, worked: Mapping[str, WorkedOut]) -> Values:
    """What the rules would have chosen earlier, such as a variety, for figures that need it."""
    vocabulary, usual = sheet.vocabulary, {}
    for name in (need for seen in worked.values() for need in seen.needs):
        if (variable := vocabulary[name]).kind is Kind.CHOICE and vocabulary.is_decision(variable):
            earlier = sheet.stages[vocabulary.stage_index(variable)]
            known = {each: book[each] for each in vocabulary.variables}
            for seen in worked.values():
                if not seen.needs:
                    known[seen.variable.name] = seen.work_out(book)
            fired = rules.first_match(earlier, vocabulary, known, book.count)
            usual[name] = np.array([rule.action(name).constant for rule in earlier])[fired]
    return usual


def _assuming(book: FieldBook, usual: Values) -> FieldBook:
    filled = {name: np.where(np.isnan(book[name]), usual[name], book[name]) for name in usual}
    return replace(book, known={**book.known, **filled})


def _worked_out(
    seen: WorkedOut,
    book: FieldBook,
    usual: Values,
    vocabulary: Vocabulary,
    notes: list[list[str]],
    say: Language,
) -> Floats:
    """A typed value stands. Nothing is simulated if no field has all that the figure needs."""
    name, assumed = seen.variable.name, _assuming(book, usual)
    is_wanted = np.isnan(book[name] if seen.needs else np.full(book.count, np.nan))
    for need in seen.needs:
        is_wanted &= ~np.isnan(assumed[need])
    if not is_wanted.any():
        return book[name]
    if choices := [need for need in seen.needs if need in usual]:
        for field in np.flatnonzero(is_wanted & np.isnan(seen.work_out(book))):
            for need in choices:
                label = vocabulary[need].labels[round(assumed[need][field])]
                notes[field].append(say("advice.assumed_choice", name=name, need=need, label=label))
    return np.where(is_wanted, seen.work_out(assumed), book[name])


def _fired(
    sheet: RuleSheet, index: int, book: FieldBook
) -> tuple[NDArray[np.intp], dict[str, Mask]]:
    """Ask only for what matters: a rule with one false condition needs none of its others."""
    vocabulary = sheet.vocabulary
    rank, is_open = np.full(book.count, -1), np.ones(book.count, np.bool_)
    lacking: dict[str, Mask] = {}
    for place, rule in enumerate(sheet.stages[index]):
        may_fire, is_sure, used = is_open.copy(), is_open.copy(), []
        for condition in rule.conditions:
            variable = vocabulary[condition.variable]
            values = as_written(variable, book.known)
            is_met = holds(condition, variable, values)
            may_fire &= is_met | np.isnan(values)
            is_sure &= is_met
            used += [variable.name, *filter(None, [variable.anchor])]
        used += [name for action in rule.actions for name in carried_form(action, vocabulary)[1]]
        for name in used:
            lacking[name] = lacking.get(name, np.False_) | may_fire & np.isnan(book[name])
        rank[is_sure] = place
        is_open &= ~is_sure
    for is_lacking in lacking.values():
        rank[is_lacking] = -1
    return rank, lacking


def _asked(sheet: RuleSheet, index: int, book: FieldBook, is_decided: Mask) -> Values:
    asked = rules.decide(sheet, index, book.known, book.count)
    decisions = sheet.vocabulary.stages[index].decisions
    return {v.name: np.where(is_decided, asked[v.name], v.low) for v in decisions}


def _unusual(records: Records, names: list[str], say: Language) -> Iterator[tuple[int, str]]:
    vocabulary = records.process.vocabulary
    for name in (name for name in names if name in records.known):
        seen, values = vocabulary[name], records.known[name]
        is_unusual = np.isfinite(values) & ((values < seen.low) | (values > seen.high))
        if is_unusual.any() and not vocabulary.is_decision(seen):
            note = say("advice.unusual", name=name, usual=usual_range(vocabulary, seen, say))
            yield from ((int(field), note) for field in np.flatnonzero(is_unusual))
