"""What the ranges and the regulation did to a decision, and what they might still do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from rules import Vocabulary
from rules.execution import Mask
from xitek.advice.display import listed, shown
from xitek.language import Note, joined
from xitek.process import Floats, Values
from xitek.wheat.bounds import Bound, whole_pass
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import Decision, WheatStage

FieldNotes = Iterator[tuple[int, str]]


def explain_changes(stage: WheatStage, asked: Values, bound: Bound, book: FieldBook) -> FieldNotes:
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
            clauses: list[str] = [
                clause for clause, most in allowed if most[row] <= applied[row] < asked[name][row]
            ]
            if decision.earliest and is_held_back[row]:
                clauses = [decision.earliest[0]]
            if waits[row] and decision.not_before:
                clauses = [decision.not_before]
            note = Note(
                "The rule gives {decision}, which {clauses} does not allow.",
                decision=listed({name: shown(variable, asked[name][row], anchor_days[row])}),
                clauses=joined(Note(" or ", context="nor"), clauses or [Note("the study's range")]),
            )
            yield int(row), note


def unchecked_clauses(
    stage: WheatStage,
    bound: Bound,
    book: FieldBook,
    vocabulary: Vocabulary,
    instead: Callable[[str], Mapping[str, Mask]],
) -> FieldNotes:
    """Each clause that could still bind, for some value of what is missing.

    `instead` gives the names to ask for in place of a missing one, and where.
    """
    for decision in stage.decisions:
        name, applied = decision.variable.name, bound.applied[decision.variable.name]
        if awaited := decision.not_before:
            may_wait = np.isnan(book[awaited]) & (applied < vocabulary[awaited].high)
            note = Note("If {awaited} is later than that, wait for it.", awaited=awaited)
            yield from ((int(row), note) for row in np.flatnonzero(may_wait))
        yield from _may_be_too_early(decision, bound, book, vocabulary)
        unchecked: dict[int, tuple[dict[str, None], dict[str, None]]] = {}
        for clause, missing, matters in _open_clauses(decision, bound, book, vocabulary):
            for need, is_missing in instead(missing).items():
                for row in np.flatnonzero(matters & is_missing):
                    clauses, needs = unchecked.setdefault(int(row), ({}, {}))
                    clauses[clause] = needs[need] = None
        for each, (clauses, needs) in unchecked.items():
            note = Note(
                "The regulation could lower {name} ({clauses}): give {names} to have it checked."
            ).format(name=name, clauses=clauses, names=needs)
            yield each, note


def legal_needs(
    decision: Decision, book: FieldBook, decided: Values, vocabulary: Vocabulary
) -> list[str]:
    """The names from which the regulation bounds a decision."""
    needs = [need for ceiling in decision.ceilings(book, decided) for need in ceiling.needs]
    if follows := decision.variable.follows:
        needs += [follows[0], str(vocabulary[follows[0]].dates)]
    return [need for need in dict.fromkeys(needs) if need in book.known]


def _may_be_too_early(
    decision: Decision, bound: Bound, book: FieldBook, vocabulary: Vocabulary
) -> FieldNotes:
    """Notes on a waiting time, with what is missing of the last pass at its latest and largest."""
    if not decision.earliest:
        return
    (clause, least), variable = decision.earliest, decision.variable
    names = legal_needs(decision, book, bound.applied, vocabulary)
    latest = {n: np.where(np.isnan(book[n]), vocabulary[n].high, book[n]) for n in names}
    may_bind = least(replace(book, known={**book.known, **latest})) > bound.applied[variable.name]
    for row in np.flatnonzero(may_bind & bound.is_made(variable)):
        note = Note(
            "The regulation could delay {name} ({clause}): give {names} to have it checked.",
            name=variable.name,
            clause=clause,
            names=[name for name in names if np.isnan(book[name][row])],
        )
        yield int(row), note


def _open_clauses(
    decision: Decision, bound: Bound, book: FieldBook, vocabulary: Vocabulary
) -> Iterator[tuple[str, str, Mask]]:
    """A clause, a missing name, and the fields where that name decides whether the clause binds.

    Each missing value is tried at both ends of its range.
    """
    variable, applied = decision.variable, bound.applied[decision.variable.name]

    def at_ends(are_high: Mapping[str, int]) -> FieldBook:
        ends = {
            n: vocabulary[n].high if is_so else vocabulary[n].low for n, is_so in are_high.items()
        }
        filled = {name: np.where(np.isnan(book[name]), ends[name], book[name]) for name in ends}
        return replace(book, known={**book.known, **filled})

    # Some clauses only bind early in the season, and declare their needs only then.
    needs = legal_needs(decision, at_ends(dict.fromkeys(book.known, 0)), bound.applied, vocabulary)
    missing = [name for name in needs if np.isnan(book[name]).any()]
    allowed: dict[str, Floats] = {}
    for corner in product((0, 1), repeat=len(missing)):
        filled = at_ends(dict(zip(missing, corner, strict=True)))
        for ceiling in decision.ceilings(filled, bound.applied):
            corners = allowed.setdefault(ceiling.clause, np.tile(applied, (*[2] * len(missing), 1)))
            corners[corner] = np.fmin(whole_pass(ceiling.most, variable), applied)
    for clause, corners in allowed.items():
        for axis, name in enumerate(missing):
            effects = np.diff(corners, axis=axis).reshape(-1, book.count)
            yield clause, name, np.count_nonzero(effects, axis=0) > 0
