"""What rules are fitted on: cases, and what each decision would earn in each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from rules.execution import Floats, Known, Mask, action_values, first_match
from rules.sheet import Action, Rule
from rules.vocabulary import Vocabulary


@dataclass(frozen=True)
class Response:
    """`gains[case, level]` is what one decision earns at each of its increasing `levels`.

    Only differences within a case matter. Between two levels, gains are interpolated.
    """

    levels: Floats
    gains: Floats

    def at(self, values: Floats) -> Floats:
        place = np.interp(values, self.levels, np.arange(len(self.levels)))
        below = place.astype(np.intp)
        above = np.minimum(below + 1, len(self.levels) - 1)
        case, share = np.arange(len(values)), place - below
        return (1 - share) * self.gains[case, below] + share * self.gains[case, above]


@dataclass(frozen=True)
class Cases:
    """One stage's cases. The gains of its decisions are taken to add up.

    `price` is what a condition or a term must earn, summed over the cases, to be worth reading.
    """

    vocabulary: Vocabulary
    stage: int
    known: Known
    responses: Mapping[str, Response]
    price: float

    @property
    def count(self) -> int:
        return len(next(iter(self.responses.values())).gains)

    def where(self, kept: Mask) -> "Cases":
        rows = np.flatnonzero(kept)
        return replace(
            self,
            known={name: values[rows] for name, values in self.known.items()},
            responses={n: Response(r.levels, r.gains[rows]) for n, r in self.responses.items()},
        )

    def fired(self, rules: Sequence[Rule]) -> NDArray[np.intp]:
        return first_match(rules, self.vocabulary, self.known, self.count)

    def action_gains(self, action: Action) -> Floats:
        values = action_values(action, self.vocabulary, self.known, self.count)
        return self.responses[action.decision].at(values)

    def rule_gains(self, rule: Rule) -> Floats:
        """What the rule's actions earn in each case, whether or not it fires there."""
        return np.asarray(np.sum([self.action_gains(action) for action in rule.actions], axis=0))

    def gains(self, rules: Sequence[Rule]) -> Floats:
        by_rule = np.array([self.rule_gains(rule) for rule in rules])
        return np.asarray(by_rule[self.fired(rules), np.arange(self.count)])


def sum_by_group(table: Floats, groups: NDArray[np.intp], group_count: int) -> Floats:
    """The rows of `table` added up by group."""
    rows = len(groups)
    membership = csc_array((np.ones(rows), groups, np.arange(rows + 1)), shape=(group_count, rows))
    return np.asarray(membership @ table)
