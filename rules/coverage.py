"""Which rules of a stage can fire, and which cases none covers. The answer is exact.

The thresholds cut each variable into pieces, and one witness value stands for each piece.
A box is a set of witnesses for each variable, held as the bits of an integer.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rules.execution import Floats, holds
from rules.sheet import Rule
from rules.vocabulary import NOT_YET, Kind, Variable, Vocabulary

MAX_BOXES = 5_000

_Box = dict[str, int]


@dataclass(frozen=True)
class Coverage:
    """`uncovered` is an example of a case that no rule takes. Ranks count from 0."""

    contradictory: tuple[int, ...]
    shadowed: tuple[int, ...]
    uncovered: dict[str, float] | None
    is_complete: bool  # False when the rules are too entangled to follow to the end


def find_coverage(vocabulary: Vocabulary, rules: Sequence[Rule]) -> Coverage:
    thresholds: dict[str, set[float]] = {}
    for condition in (condition for rule in rules for condition in rule.conditions):
        thresholds.setdefault(condition.variable, set()).update(condition.values)
    witnesses = {n: _witnesses(vocabulary, vocabulary[n], cuts) for n, cuts in thresholds.items()}
    left: list[_Box] = [{name: (1 << len(values)) - 1 for name, values in witnesses.items()}]
    contradictory: list[int] = []
    shadowed: list[int] = []
    for rank, rule in enumerate(rules):
        if len(left) > MAX_BOXES:
            return Coverage(tuple(contradictory), tuple(shadowed), None, is_complete=False)
        taken = _box(vocabulary, rule, witnesses)
        if not all(taken.values()):
            contradictory.append(rank)
        elif not any(_overlap(box, taken) for box in left):
            shadowed.append(rank)
        left = [piece for box in left for piece in _without(box, taken)]
    example = None
    if left:
        example = {n: float(witnesses[n][(b & -b).bit_length() - 1]) for n, b in left[0].items()}
    return Coverage(tuple(contradictory), tuple(shadowed), example, is_complete=True)


def _witnesses(vocabulary: Vocabulary, variable: Variable, thresholds: set[float]) -> Floats:
    if variable.kind is Kind.CHOICE:
        return np.arange(len(variable.labels), dtype=np.float64)
    cuts = sorted({*filter(math.isfinite, thresholds), *vocabulary.span(variable)})
    if variable.kind is Kind.DATE:
        days = {day + shift for day in cuts for shift in (-1, 0, 1)}
        return np.array([*sorted(days), NOT_YET])
    if variable.resource:
        steps = {cut // variable.step + shift for cut in cuts for shift in (-1, 0, 1)}
        values = variable.step * np.array(sorted(steps), dtype=np.float64)
    else:
        between = [(low + high) / 2 for low, high in pairwise(cuts)]
        values = np.array(sorted([cuts[0] - 1, *cuts, *between, cuts[-1] + 1]), dtype=np.float64)
    possible = values >= (0 if variable.low >= 0 else -math.inf)
    if vocabulary.is_decision(variable):
        possible &= values <= variable.high
    return values[possible]


def _box(vocabulary: Vocabulary, rule: Rule, witnesses: dict[str, Floats]) -> _Box:
    box: _Box = {}
    for condition in rule.conditions:
        name = condition.variable
        met = np.packbits(holds(condition, vocabulary[name], witnesses[name]), bitorder="little")
        box[name] = box.get(name, -1) & int.from_bytes(met.tobytes(), "little")
    return box


def _overlap(box: _Box, taken: _Box) -> bool:
    return all(box[name] & bits for name, bits in taken.items())


def _without(box: _Box, taken: _Box) -> Iterator[_Box]:
    if not _overlap(box, taken):
        yield box
        return
    for name, bits in taken.items():
        if outside := box[name] & ~bits:
            yield {**box, name: outside}
        box = {**box, name: box[name] & bits}
