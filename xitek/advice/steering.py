"""How far the readings that are still to come may move a dose."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import rules
from rules import Condition, Kind, Variable
from rules.tables import deciding_names
from xitek.advice.deciding import Decided
from xitek.advice.display import short_label
from xitek.advice.doses import Window
from xitek.advice.fields import Numbers
from xitek.language import Note, joined
from xitek.process import Floats, Values
from xitek.wheat import WheatProcess
from xitek.wheat.bounds import bind, whole_pass
from xitek.wheat.outlook import allowance_conditions
from xitek.wheat.stages import WorkedOut

MOST_CASES = 500  # of a stage's readings; past that, as many are drawn
BESIDE = 1e-4  # a threshold


class Steering(NamedTuple):
    """A stage's dose on each field: the one to plan for, and the least and the most it may be.

    `readings` are the labels of what it depends on, by name. `cuts` tell, by field, of a dose that
    the regulation has lowered.
    """

    kg_ha: Floats
    low_kg_ha: Floats
    high_kg_ha: Floats
    readings: Mapping[str, str]
    cuts: Mapping[int, Note]


def steer(
    decided: Decided,
    process: WheatProcess,
    known: Sequence[Numbers],
    shifts: Sequence[Mapping[str, tuple[float, float]]],
    left_kg_ha: Floats,
) -> Steering:
    """`decided` took usual readings for what the fields have not `known`.

    `shifts` tell how far earlier doses may fall and rise. The dose to plan for is that of those
    readings, without any allowance that only a real one can justify. If that is nothing, a set
    stage plans for the least pass that a reading may call for, if that much is `left_kg_ha` of
    the balance.
    """
    sheet, stage, book = decided.sheet, decided.stage, decided.book
    name, legal = Window(stage, 0).name, allowance_conditions(process.problem.levers, stage)
    held = sheet.stages[decided.index]
    conditions = [*legal, *(condition for rule in held for condition in rule.conditions)]
    declared = {
        each.variable.name: each
        for earlier in process.declared[: decided.index + 1]
        for each in (*earlier.observations, *earlier.decisions)
    }
    is_open = {
        each: np.array([each not in own for own in known])
        for each in dict.fromkeys((*(c.variable for c in legal), *deciding_names(held, name)))
        if not isinstance(declared[each], WorkedOut) and any(each not in own for own in known)
    }

    def with_values(values: Mapping[str, float], base: Values = book.known) -> Values:
        return {**base, **{n: np.where(is_open[n], values[n], base[n]) for n in values}}

    def asked_on(values: Values) -> Values:
        asked = rules.decide(sheet, decided.index, values, book.count)
        return {n: np.where(decided.rank < 0, decided.applied[n], asked[n]) for n in asked}

    ends = [book.known]
    for end in (0, 1) if any(any(pair) for own in shifts for pair in own.values()) else ():
        moved = {
            each: book[each] + [own.get(each, (0, 0))[end] for own in shifts]
            for each in {each for own in shifts for each in own}
        }
        ends.append({**book.known, **moved})
    low, high, least = (np.full(book.count, start) for start in (np.inf, 0.0, np.inf))
    for case in _cases([sheet.vocabulary[each] for each in is_open], conditions):
        for values in (with_values(case, end) for end in ends):
            dose = bind(stage, asked_on(values), replace(book, known=values)).applied[name]
            low, high = np.minimum(low, dose), np.maximum(high, dose)
            least = np.where(dose > 0, np.minimum(least, dose), least)

    asked = dict(asked_on(book.known))
    if not stage.visits:
        asked[name] = np.where((asked[name] == 0) & (least <= left_kg_ha), least, asked[name])
    unread = {c.variable: math.nan for c in legal if c.variable in is_open}
    bound = bind(stage, asked, replace(book, known=with_values(unread)))
    kg_ha, amount, cuts = bound.applied[name], sheet.vocabulary[name], {}
    mosts = {c.clause: whole_pass(c.most + 0 * kg_ha, amount) for c in bound.ceilings[name]}
    for row in np.flatnonzero(bound.changed[name] * (kg_ha < asked[name])):
        clauses = [clause for clause, most in mosts.items() if most[row] <= kg_ha[row]]
        cuts[int(row)] = Note(
            "is cut from {asked:g} to {dose:g} kg N/ha by {clauses}",
            asked=float(asked[name][row]),
            dose=float(kg_ha[row]),
            clauses=joined(Note(" and "), clauses or [Note("the study's range")]),
        )
    readings = {each: short_label(declared[each]) for each in is_open}
    return Steering(kg_ha, np.minimum(low, kg_ha), np.maximum(high, kg_ha), readings, cuts)


def _cases(variables: Sequence[Variable], conditions: Sequence[Condition]) -> Iterator[Numbers]:
    """Each variable at the ends of its usual range, and on both sides of each threshold."""
    tried = []
    for each in variables:
        cuts = [value for c in conditions if c.variable == each.name for value in c.values]
        near = [cut + step for cut in cuts for step in (-BESIDE, 0, BESIDE)]
        is_choice = each.kind is Kind.CHOICE
        tried.append(range(len(each.labels)) if is_choice else sorted({each.low, each.high, *near}))
    shape = [len(values) for values in tried]
    count = math.prod(shape)
    for case in np.random.default_rng(0).choice(count, min(count, MOST_CASES), replace=False):
        places = np.unravel_index(case, shape)
        yield {v.name: values[p] for v, values, p in zip(variables, tried, places, strict=True)}
