"""The ways in which one condition can cut cases in two, and the sums on either side."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rules.execution import Floats
from rules.fitting.cases import sum_by_group
from rules.fitting.round_numbers import round_thresholds
from rules.sheet import Condition, Operator, tidy
from rules.vocabulary import NOT_YET, Kind, Variable

MAX_LABELS = 3  # that one condition lists


@dataclass(frozen=True)
class Cuts:
    """A variable cut into `pieces`, one for each case: labels, or spans between thresholds.

    A cut is at one of the `thresholds`, or sets one of the `groups` of labels apart.
    """

    variable: Variable
    pieces: NDArray[np.intp]
    piece_count: int
    thresholds: Sequence[float] = ()
    groups: Sequence[tuple[int, ...]] = ()

    def __len__(self) -> int:
        return len(self.thresholds) + len(self.groups)

    def conditions(self, cut: int) -> tuple[Condition, Condition]:
        if self.groups:
            return _label_tests(self.variable, self.groups[cut])
        return threshold_tests(self.variable, self.thresholds[cut])

    def passing(self, sums_by_piece: Floats) -> Floats:
        """For each cut, the sum of the pieces that pass its first condition."""
        if self.groups:
            return np.array([sums_by_piece[list(group)].sum(axis=0) for group in self.groups])
        return sums_by_piece[: len(self)].cumsum(axis=0)


def cuts_of(variable: Variable, values: Floats) -> Cuts:
    if variable.kind is not Kind.CHOICE:
        thresholds = round_thresholds(variable, values)
        pieces = np.searchsorted(thresholds, values, side="right")
        return Cuts(variable, pieces, len(thresholds) + 1, thresholds.tolist())
    labels = values.astype(np.intp)
    met = np.flatnonzero(np.bincount(labels)).tolist()
    sizes = range(1, min(len(met) // 2, MAX_LABELS) + 1)
    groups = [group for size in sizes for group in itertools.combinations(met, size)]
    return Cuts(variable, labels, len(variable.labels), groups=groups)


def sums_on_each_side(cuts: Sequence[Cuts], table: NDArray[np.float32]) -> Floats:
    """[side, cut, column]: the table's rows added up, for all the variables' cuts end to end."""
    edges = np.cumsum([0, *(own.piece_count for own in cuts)])
    pieces = np.column_stack([own.pieces for own in cuts]) + edges[:-1]
    by_variable = np.split(sum_by_group(table, pieces, edges[-1]), edges[1:-1])
    passing = np.vstack([own.passing(sums) for own, sums in zip(cuts, by_variable, strict=True)])
    return np.array([passing, by_variable[0].sum(axis=0) - passing])


def threshold_tests(variable: Variable, cut: float) -> tuple[Condition, Condition]:
    """The two conditions of a cut: below it, and from it on."""
    below, above = Operator.BELOW, Operator.AT_LEAST
    if cut == NOT_YET:
        below, above = Operator.DIFFERENT, Operator.EQUAL
    values = (tidy(cut),)
    return Condition(variable.name, below, values), Condition(variable.name, above, values)


def _label_tests(variable: Variable, group: tuple[int, ...]) -> tuple[Condition, Condition]:
    """The two conditions of a cut: one of these labels, and any other."""
    name, inside = variable.name, tuple(map(float, group))
    if len(inside) == 1:
        return Condition(name, Operator.EQUAL, inside), Condition(name, Operator.DIFFERENT, inside)
    outside = tuple(float(label) for label in range(len(variable.labels)) if label not in group)
    return Condition(name, Operator.WITHIN, inside), Condition(name, Operator.WITHIN, outside)
