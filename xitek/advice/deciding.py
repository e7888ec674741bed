"""A stage's rules applied to real fields, of which some observations may be missing."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rules
from rules import Kind, Rule, RuleSheet, Variable
from rules.execution import Mask, as_written, carried_form, holds
from xitek.advice.display import FORMS, Shown, shown, usual_range
from xitek.advice.regulation import FieldNotes, explain_changes, unchecked_clauses
from xitek.language import Language, Note
from xitek.process import Floats, Values
from xitek.wheat import WheatProcess
from xitek.wheat.bounds import bind
from xitek.wheat.lever import Term
from xitek.wheat.outlook import simulated_objectives_q_ha
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import WheatStage, WorkedOut

ASSUMED_LABELS = Note("The balance assumes {labels}, as the rules advise.")
SIMULATED_OBJECTIVE = Note(
    "No yield objective is given: the balance takes {objective:g} q/ha, "
    "simulated in the climate {climate}, which has no legal standing."
)


@dataclass(frozen=True)
class Decided:
    """The advice of the stage `index` of a sheet. Each array has an element for each field.

    `rank` is that of the rule that fired, from 0, or −1 where none could: `needed` then tells
    what is missing. `balance_kg_ha` is NaN where it is not known, and so are its `terms`.
    """

    sheet: RuleSheet
    index: int
    stage: WheatStage
    book: FieldBook
    rank: NDArray[np.intp]
    applied: Values
    needed: Mapping[str, Mask]
    terms: list[Term]
    balance_kg_ha: Floats
    notes: list[list[str]]

    def decisions(self, field: int) -> dict[str, Shown]:
        """By name, with None for no decision, and for the date and form of a pass not made."""
        return {v.name: self._shown(v, field) for v in self.stage.words.decisions}

    def needs(self, field: int) -> tuple[str, ...]:
        return tuple(name for name, is_needed in self.needed.items() if is_needed[field])

    def day(self, field: int) -> float:
        """The day that is decided, or NaN if the stage decides none or its anchor is not known."""
        for each in (v for v in self.stage.words.decisions if v.kind is Kind.DATE):
            anchor_day = self.book[each.anchor][field] if each.anchor else 0
            return float(self.applied[each.name][field] + anchor_day)
        return math.nan

    @cached_property
    def capped(self) -> tuple[Floats, Floats]:
        """The sum of the earlier doses, and the cap on the season's, or NaN where there is none."""
        vocabulary, nothing = self.sheet.vocabulary, np.zeros(self.book.count)
        for decision in self.stage.decisions:
            for ceiling in decision.ceilings(self.book, self.applied):
                needs = [vocabulary[name] for name in ceiling.needs if name in self.book.known]
                if any(need.budget for need in needs):
                    doses = (np.fmax(self.book[v.name], 0) for v in needs if v.resource or v.totals)
                    given = sum(doses, nothing)
                    return given, given + ceiling.most
        return nothing, nothing + np.nan

    def missing(self, field: int) -> str:
        """A clause on what keeps the field from having a whole decision, or else nothing."""
        if needs := [self.sheet.vocabulary[name] for name in self.needs(field)]:
            names = [
                Note("{name} ({unit})", name=v.name, unit=v.unit or FORMS[v.kind]) for v in needs
            ]
            return Note("stage {stage} still needs {names}", stage=self.stage.name, names=names)
        if self.rank[field] >= 0:
            return ""
        return Note(
            "no rule of stage {stage} covers these values: check them, or add a SINON rule"
        ).format(stage=self.stage.name)

    def row(self, field: int, notes: Sequence[str], say: Language) -> dict[str, Any]:
        """A table's cells: each decision, `balance_kg_ha`, `rule`, and `notes` with its own."""
        missing = say(self.missing(field))
        opening = [f"{missing[0].upper()}{missing[1:]}."] if missing else []
        return {
            **self.decisions(field),
            "balance_kg_ha": float(self.balance_kg_ha[field]),
            "rule": self.rule_texts.get(int(self.rank[field]), ""),
            "note": " ".join([*opening, *map(say, (*notes, *self.notes[field]))]),
        }

    @cached_property
    def rule_texts(self) -> dict[int, str]:
        printer, held = rules.Printer(self.sheet.vocabulary), self.sheet.stages[self.index]
        return {rank: printer.rule(rule, rank) for rank, rule in enumerate(held)}

    def under_rule(self, rule: Rule) -> "Decided":
        """The same fields, had this rule fired."""
        sheet = self.sheet.with_stage(self.index, [rule])
        asked = _apply_rules(sheet, self.index, self.book, self.rank >= 0)
        return replace(self, applied=bind(self.stage, asked, self.book).applied)

    def _shown(self, variable: Variable, field: int) -> Shown:
        if self.rank[field] < 0 or (variable.dates and not self.applied[variable.dates][field]):
            return None
        anchor_day = float(self.book[variable.anchor][field]) if variable.anchor else 0.0
        return shown(variable, float(self.applied[variable.name][field]), anchor_day)


def decide(sheet: RuleSheet, index: int, process: WheatProcess, given: FieldBook) -> Decided:
    """The advice of stage `index` for the fields of a book, from what that stage may know."""
    vocabulary, stage, count = process.vocabulary, process.declared[index], given.count
    notes: list[list[str]] = [[] for _ in range(count)]
    typed = {variable.name: given[variable.name] for variable in vocabulary.known_at(index)}
    derived = {
        seen.variable.name: seen
        for earlier in process.declared[: index + 1]
        for seen in earlier.observations
        if isinstance(seen, WorkedOut) and seen.variable.name in typed
    }
    book = replace(given, known=typed)
    usual = _usual_choices(sheet, book, derived)
    resources = {decision.resource for decision in stage.words.decisions} - {None}
    budgets = [name for name, seen in derived.items() if seen.variable.budget in resources]
    used = {*budgets, *(name for rule in sheet.stages[index] for name in rule.variables)}
    found = {n: _derive(derived[n], book, usual, vocabulary, notes) for n in derived if n in used}
    book = replace(book, known=typed | found)

    def instead(name: str) -> dict[str, Mask]:
        """What to ask for in place of a derived variable, and where."""
        needs = [n for n in derived[name].needs if n not in usual] if name in derived else []
        return {need: np.isnan(book[need]) for need in needs or [name]}

    rank, lacking = _match_rules(sheet, index, book)
    needed: dict[str, Mask] = {}
    for name, where in lacking.items():
        for need, is_missing in instead(name).items():
            needed[need] = needed.get(need, np.False_) | where & is_missing
    asked = _apply_rules(sheet, index, book, rank >= 0)
    # The regulation takes the variety that the balance took.
    took = {
        n: np.where(np.isnan(typed[budget]), usual[n], np.nan) for n in usual for budget in budgets
    }
    book = _assuming(book, took)
    bound = bind(stage, asked, book)
    for each in stage.words.decisions:
        if each.anchor:
            is_undated = np.isnan(book[each.anchor]) & (bound.is_made(each) | (rank < 0))
            needed[each.anchor] = needed.get(each.anchor, np.False_) | is_undated
    for field, note in (
        *explain_changes(stage, asked, bound, book),
        *unchecked_clauses(stage, bound, book, vocabulary, instead),
    ):
        if rank[field] >= 0:
            notes[field].append(note)
    terms, balance_kg_ha = [], np.full(count, np.nan)
    for name in budgets:
        is_derived = np.isnan(typed[name]) & ~np.isnan(book[name])
        if is_derived.any():
            workings = process.levers[index].workings(book)
            terms = [replace(t, value=np.where(is_derived, t.value, np.nan)) for t in workings]
        balance_kg_ha = np.where(is_derived, terms[-1].value if terms else np.nan, book[name])
    for field, objective in simulated_objectives_q_ha(process.problem, book, terms):
        climate = process.problem.climate.name
        notes[field].append(Note(SIMULATED_OBJECTIVE, objective=objective, climate=climate))
    for field, note in unusual_values(vocabulary, {n: typed[n] for n in typed if n not in derived}):
        notes[field].append(note)
    applied = bound.applied
    decided = Decided(sheet, index, stage, book, rank, applied, needed, terms, balance_kg_ha, notes)
    for field, (total, cap) in enumerate(zip(*decided.capped, strict=True)):
        if total > cap:
            note = Note("The earlier doses add up to {total:g}, over the season's cap of {cap:g}.")
            notes[field].append(note.format(total=float(total), cap=float(cap)))
    return decided


def _usual_choices(sheet: RuleSheet, book: FieldBook, derived: Mapping[str, WorkedOut]) -> Values:
    """What the rules would have chosen earlier, such as a variety, for figures that need it."""
    vocabulary, usual = sheet.vocabulary, {}
    for name in (need for seen in derived.values() for need in seen.needs):
        if (variable := vocabulary[name]).kind is Kind.CHOICE and vocabulary.is_decision(variable):
            earlier = sheet.stages[vocabulary.stage_index(variable)]
            known = {each: book[each] for each in vocabulary.variables}
            known |= {n: seen.work_out(book) for n, seen in derived.items() if not seen.needs}
            fired = rules.first_match(earlier, vocabulary, known, book.count)
            usual[name] = np.array([rule.action(name).constant for rule in earlier])[fired]
    return usual


def _assuming(book: FieldBook, usual: Values) -> FieldBook:
    filled = {name: np.where(np.isnan(book[name]), usual[name], book[name]) for name in usual}
    return replace(book, known={**book.known, **filled})


def _derive(
    seen: WorkedOut,
    book: FieldBook,
    usual: Values,
    vocabulary: rules.Vocabulary,
    notes: list[list[str]],
) -> Floats:
    """A derived variable, where it is not typed. Nothing is simulated if no field can use it."""
    name, assumed = seen.variable.name, _assuming(book, usual)
    is_wanted = np.isnan(book[name] if seen.needs else np.full(book.count, np.nan))
    for need in seen.needs:
        is_wanted &= ~np.isnan(assumed[need])
    if not is_wanted.any():
        return book[name]
    if choices := [need for need in seen.needs if need in usual]:
        for field in np.flatnonzero(is_wanted & np.isnan(seen.work_out(book))):
            labels = [vocabulary[need].labels[round(assumed[need][field])] for need in choices]
            notes[field].append(Note(ASSUMED_LABELS, labels=labels))
    return np.where(is_wanted, seen.work_out(assumed), book[name])


def _match_rules(
    sheet: RuleSheet, index: int, book: FieldBook
) -> tuple[NDArray[np.intp], dict[str, Mask]]:
    """The rank of the rule that fires on each field, and where each name is lacking.

    Only what matters is lacking: a rule with one false condition needs none of its others.
    """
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


def _apply_rules(sheet: RuleSheet, index: int, book: FieldBook, is_decided: Mask) -> Values:
    asked = rules.decide(sheet, index, book.known, book.count)
    decisions = sheet.vocabulary.stages[index].decisions
    return {v.name: np.where(is_decided, asked[v.name], v.low) for v in decisions}


def unusual_values(vocabulary: rules.Vocabulary, typed: Values) -> FieldNotes:
    for name, values in typed.items():
        seen = vocabulary[name]
        is_unusual = np.isfinite(values) & ((values < seen.low) | (values > seen.high))
        if is_unusual.any() and not vocabulary.is_decision(seen):
            note = Note(
                "{name} is outside its usual range, {usual}: check it, "
                "as the rules may not suit such a field."
            ).format(name=name, usual=usual_range(vocabulary, seen))
            yield from ((int(field), note) for field in np.flatnonzero(is_unusual))
