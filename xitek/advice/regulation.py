"""What the ranges and the regulation did to a decision, and what they might still do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from rules import Vocabulary
from rules.execution import Mask
from xitek.advice.cells import shown, written
from xitek.language import Language
from xitek.process import Floats, Values
from xitek.wheat.bounds import Bound, whole_pass
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import Decision, WheatStage

FieldNotes = Iterator[tuple[int, str]]


def changes(
    stage: WheatStage, asked: Values, bound: Bound, book: FieldBook, say: Language
) -> FieldNotes:
    """For each decision that is not what its rule gives, the clause that changed it."""
    for decision in stage.decisions:
        variable, name = decision.variable, decision.variable.name
        applied, zeros = bound.applied[name], np.zeros(book.count)
        anchor_days = book[variable.anchor] if variable.anchor else zeros
        allowed = [(c.clause, zeros + whole_pass(c.most, variable)) for c in bound.ceilings[name]]
        waits = book[decision.not_before] > asked[name] if decision.not_before else zeros > 0
        least = decision.earliest[1](book) if decision.earliest else zeros - np.inf
        is_held_back = bound.is_made(variable) & (asked[name] < applied) & (applied <= least)
        for row in np.flatnonzero((bound.changed[name] > 0) | waits | is_held_back):
            clauses = [
                say(clause)
                for clause, most in allowed
                if most[row] <= applied[row] < asked[name][row]
            ]
            if decision.earliest and is_held_back[row]:
                clauses = [say(decision.earliest[0])]
            if waits[row] and decision.not_before:
                clauses = [decision.not_before]
            value = shown(variable, float(asked[name][row]), float(anchor_days[row]))
            cause = say("advice.nor").join(clauses) or say("advice.range_of_study")
            yield int(row), say("advice.changed", name=name, value=written(value, say), cause=cause)


def unchecked(
    stage: WheatStage,
    bound: Bound,
    book: FieldBook,
    vocabulary: Vocabulary,
    instead: Callable[[str], Mapping[str, Mask]],
    say: Language,
) -> FieldNotes:
    """Each clause that could still bind, for some value of what is missing.

    `instead` gives the names to ask for in place of a missing one, and where.
    """
    for decision in stage.decisions:
        name, applied = decision.variable.name, bound.applied[decision.variable.name]
        if awaited := decision.not_before:
            may_wait = np.isnan(book[awaited]) & (applied < vocabulary[awaited].high)
            note = say("advice.may_wait", awaited=awaited)
            yield from ((int(row), note) for row in np.flatnonzero(may_wait))
        yield from _may_be_too_early(decision, bound, book, vocabulary, say)
        doubts: dict[int, tuple[dict[str, None], dict[str, None]]] = {}
        for clause, missing, matters in _open_clauses(decision, bound, book, vocabulary):
            for need, is_missing in instead(missing).items():
                for row in np.flatnonzero(matters & is_missing):
                    clauses, needs = doubts.setdefault(int(row), ({}, {}))
                    clauses[say(clause)] = needs[need] = None
        for each, (clauses, needs) in doubts.items():
            words = {"clauses": say("separator").join(clauses), "names": ", ".join(needs)}
            yield each, say("advice.unchecked", name=name, **words)


@dataclass(frozen=True)
class _WatchedBook(FieldBook):
    read: dict[str, None] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Floats:
        self.read[name] = None
        return super().__getitem__(name)


def read_by_regulation(decision: Decision, book: FieldBook, decided: Values) -> list[str]:
    watched = _WatchedBook(book.site, book.field_index, book.known)
    list(decision.ceilings(watched, decided))
    return list(watched.read)


def _may_be_too_early(
    decision: Decision, bound: Bound, book: FieldBook, vocabulary: Vocabulary, say: Language
) -> FieldNotes:
    """Earlier decisions that are missing are tried at their latest and largest."""
    if not decision.earliest:
        return
    (clause, least), variable = decision.earliest, decision.variable
    watched = _WatchedBook(book.site, book.field_index, book.known)
    least(watched)
    names = [n for n in watched.read if n in book.known and vocabulary.is_decision(vocabulary[n])]
    latest = {n: np.where(np.isnan(book[n]), vocabulary[n].high, book[n]) for n in names}
    may_bind = least(replace(book, known={**book.known, **latest})) > bound.applied[variable.name]
    for row in np.flatnonzero(may_bind & bound.is_made(variable)):
        missing = ", ".join(name for name in names if np.isnan(book[name][row]))
        yield (
            int(row),
            say("advice.may_delay", name=variable.name, clause=say(clause), names=missing),
        )


def _open_clauses(
    decision: Decision, bound: Bound, book: FieldBook, vocabulary: Vocabulary
) -> Iterator[tuple[str, str, Mask]]:
    """A clause, a missing name, and the fields where that name decides whether the clause binds.

    Each missing value is tried at both ends of its range.
    """
    variable, applied = decision.variable, bound.applied[decision.variable.name]
    read = read_by_regulation(decision, book, bound.applied)
    missing = [name for name in read if name in book.known and np.isnan(book[name]).any()]
    allowed: dict[str, Floats] = {}
    for corner in product((0, 1), repeat=len(missing)):
        known = dict(book.known)
        for name, is_high in zip(missing, corner, strict=True):
            end = vocabulary[name].high if is_high else vocabulary[name].low
            known[name] = np.where(np.isnan(book[name]), end, book[name])
        for ceiling in decision.ceilings(replace(book, known=known), bound.applied):
            corners = allowed.setdefault(ceiling.clause, np.tile(applied, (*[2] * len(missing), 1)))
            corners[corner] = np.fmin(whole_pass(ceiling.most, variable), applied)
    for clause, corners in allowed.items():
        for axis, name in enumerate(missing):
            effects = np.diff(corners, axis=axis).reshape(-1, book.count)
            yield clause, name, np.count_nonzero(effects, axis=0) > 0
