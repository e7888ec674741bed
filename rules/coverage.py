"""Which rules of a stage can fire, and which cases none covers. The answer is exact.

The thresholds cut each variable into pieces, and one witness value stands for each piece.
A box is a set of witnesses for each variable, held as bits.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rules.execution import Floats, holds
from rules.sheet import Rule
from rules.vocabulary import NOT_YET, Kind, Variable, Vocabulary

MAX_BOXES = 5_000

_Bits = NDArray[np.uint8]
_Boxes = dict[str, _Bits]  # for each variable, a row a box
_ANY = ""  # a variable that no rule tests, so that there are rows to count even without any


@dataclass(frozen=True)
class Coverage:
    """What a stage's rules cover. `uncovered` is an example of a case that no rule takes. Ranks
    count from 0.
    """

    contradictory: tuple[int, ...]
    shadowed: tuple[int, ...]
    uncovered: dict[str, float] | None
    is_complete: bool  # False when the rules are too entangled to follow to the end


def find_coverage(vocabulary: Vocabulary, rules: Sequence[Rule]) -> Coverage:
    thresholds: dict[str, set[float]] = {}
    for condition in (condition for rule in rules for condition in rule.conditions):
        thresholds.setdefault(condition.variable, set()).update(condition.values)
    witnesses = {n: _witnesses(vocabulary, vocabulary[n], cuts) for n, cuts in thresholds.items()}
    left = {name: np.packbits([[True] * len(w)], axis=1) for name, w in witnesses.items()}
    left[_ANY] = np.ones((1, 1), np.uint8)
    contradictory: list[int] = []
    shadowed: list[int] = []
    for rank, rule in enumerate(rules):
        if len(left[_ANY]) > MAX_BOXES:
            return Coverage(tuple(contradictory), tuple(shadowed), None, is_complete=False)
        taken = _box(vocabulary, rule, witnesses)
        met = np.arange(len(left[_ANY]))
        for name, bits in taken.items():
            met = met[(left[name][met] & bits).any(axis=1)]
        if not all(bits.any() for bits in taken.values()):
            contradictory.append(rank)
        elif not len(met):
            shadowed.append(rank)
        else:
            left = _without(left, met, taken)
    example = None
    if len(left[_ANY]):
        example = {n: float(w[np.unpackbits(left[n][0]).argmax()]) for n, w in witnesses.items()}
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


def _box(vocabulary: Vocabulary, rule: Rule, witnesses: dict[str, Floats]) -> dict[str, _Bits]:
    box: dict[str, _Bits] = {}
    for condition in rule.conditions:
        name = condition.variable
        bits = np.packbits(holds(condition, vocabulary[name], witnesses[name]))
        box[name] = box.get(name, bits) & bits
    return box


def _without(boxes: _Boxes, met: NDArray[np.intp], taken: dict[str, _Bits]) -> _Boxes:
    """The boxes, with each that is `met` cut down to its parts outside `taken`."""
    inside, parts = {name: bits[met] for name, bits in boxes.items()}, []
    for name, bits in taken.items():
        outside = inside | {name: inside[name] & ~bits}
        kept = outside[name].any(axis=1)
        parts.append({other: rows[kept] for other, rows in outside.items()})
        inside[name] = inside[name] & bits
    return {
        name: np.concatenate([*(part[name] for part in parts), np.delete(bits, met, axis=0)])
        for name, bits in boxes.items()
    }
