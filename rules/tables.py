"""A stage's rules as a table of two observations, such as the date and a reading of the crop."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rules.coverage import find_coverage
from rules.editing import merged
from rules.execution import holds
from rules.printer import Printer
from rules.sheet import Condition, Rule, RuleSheet
from rules.vocabulary import Kind, StageVocabulary, Variable, Vocabulary


@dataclass(frozen=True)
class DecisionTable:
    """A stage as a table. `cells[row][column]` holds a decision, or rules, as lines of text.

    `rows` and `columns` are headings such as "0,8 <= INN < 0,9". One that is a bare name
    stands for all its values.
    """

    stage: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[tuple[str, ...], ...], ...]


class Band(NamedTuple):
    """Values that no rule tells apart: one of them, their ends, and whether each is included."""

    variable: Variable
    example: float
    ends: tuple[float, float]
    included: tuple[bool, bool]

    def up_to(self, last: "Band") -> "Band":
        ends, included = (self.ends[0], last.ends[1]), (self.included[0], last.included[1])
        return self._replace(ends=ends, included=included)

    def heading(self, printer: Printer) -> str:
        name = self.variable.name
        low, high = (printer.value(self.variable, e) if math.isfinite(e) else "" for e in self.ends)
        from_sign, to_sign = ("=" * is_included for is_included in self.included)
        if low and high:
            return (
                f"{name} = {low}" if low == high else f"{low} <{from_sign} {name} <{to_sign} {high}"
            )
        if low:
            return f"{name} >{from_sign} {low}"
        return f"{name} <{to_sign} {high}" if high else name


def deciding_names(rules: Sequence[Rule], decision: str) -> list[str]:
    """The variables that a decision depends on: those that are tested, then those of formulas."""
    tested = (condition.variable for rule in rules for condition in rule.conditions)
    used = (term.variable for rule in rules for term in rule.action(decision).terms)
    return list(dict.fromkeys((*tested, *used)))


def decision_table(
    sheet: RuleSheet,
    stage: str,
    lang: str = "fr",
    rows: str | None = None,
    columns: str | None = None,
) -> DecisionTable:
    """A stage as a table that decides exactly as its rules do.

    By default its columns are the dates of a repeated stage, and its rows are the stage's
    observation that most conditions test.
    """
    vocabulary = sheet.vocabulary
    index = vocabulary.find_stage(stage)
    rules, words, printer = sheet.stages[index], vocabulary.stages[index], Printer(vocabulary, lang)
    columns = columns or words.clock or _most_tested(rules, words, rows)
    rows = rows or _most_tested(rules, words, columns)
    conditions = [condition for rule in rules for condition in rule.conditions]
    down, across = (list(bands_of(vocabulary[name], conditions)) for name in (rows, columns))
    cells = tuple(
        tuple(_lines(_rules_within(rules, (row, column), vocabulary), printer) for column in across)
        for row in down
    )
    headings = [tuple(band.heading(printer) for band in bands) for bands in (down, across)]
    return DecisionTable(words.name, headings[0], headings[1], cells)


def _most_tested(rules: Sequence[Rule], words: StageVocabulary, taken: str | None) -> str:
    tests = Counter(condition.variable for rule in rules for condition in rule.conditions)
    names = [v.name for v in words.observations if v.kind is not Kind.CHOICE]
    return max(names, key=lambda name: (name != taken, tests[name]))


def bands_of(variable: Variable, conditions: Sequence[Condition]) -> Iterator[Band]:
    conditions = [each for each in conditions if each.variable == variable.name]
    cuts = sorted({value for c in conditions for value in c.values if math.isfinite(value)})
    # Each cut is a piece, and so is each gap beside one: (an example, its two ends).
    pieces = [(cut, cut, cut) for cut in cuts]
    for low, high in itertools.pairwise([-math.inf, *cuts, math.inf]):
        inside = low + min((high - low) / 2, 1) if math.isfinite(low) else min(high, 0) - 1
        if variable.kind is not Kind.DATE or high - low > 1:
            pieces.append((inside, low, high))

    def answers(piece: tuple[float, float, float]) -> list[bool]:
        return [bool(holds(c, variable, np.array(piece[0]))) for c in conditions]

    for _, run in itertools.groupby(sorted(pieces), answers):
        alike = list(run)
        (example, low, _), (last, _, high) = alike[0], alike[-1]
        yield Band(variable, example, (low, high), (example == low, last == high))


def _rules_within(
    rules: Sequence[Rule], bands: Sequence[Band], vocabulary: Vocabulary
) -> tuple[Rule, ...]:
    """The rules that can fire in a cell, less the conditions that the cell settles."""
    settled = {band.variable.name: band for band in bands}
    left = merged(
        replace(rule, conditions=tuple(c for c in rule.conditions if c.variable not in settled))
        for rule in rules
        if all(
            holds(condition, band.variable, np.array(band.example))
            for condition in rule.conditions
            if (band := settled.get(condition.variable))
        )
    )
    shadowed = find_coverage(vocabulary, left).shadowed
    return merged(rule for rank, rule in enumerate(left) if rank not in shadowed)


def _lines(rules: Sequence[Rule], printer: Printer) -> tuple[str, ...]:
    if len(rules) == 1 and not rules[0].conditions:
        return (printer.actions(rules[0]),)
    return tuple(printer.rule(rule, rank) for rank, rule in enumerate(rules))
