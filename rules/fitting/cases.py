"""What rules are fitted on: cases, and what each decision would earn in each of them."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from rules.balances import remainder_terms, within_range
from rules.editing import action_effort
from rules.execution import Floats, Known, Mask, action_values, first_match
from rules.sheet import Action, Rule, Term, constant_action, tidy
from rules.vocabulary import Variable, Vocabulary

MENU_STEPS = 12  # in a decision's range, between the balances that are tried


@dataclass(frozen=True)
class GainCurve:
    """What a decision earns at each of its increasing `levels`, as `gains[case, level]`.

    Only differences within a case matter. Between two levels, gains are interpolated.
    """

    levels: Floats
    gains: Floats

    def at(self, values: Floats) -> Floats:
        """The gains of one value a case."""
        count, width = self.gains.shape
        place = np.interp(values, self.levels, np.arange(width))
        level = place.astype(np.intp)
        below, share = level + np.arange(0, count * width, width), place - level
        if not share.any():
            return self.gains.take(below)
        above = below + (share > 0)
        return np.asarray((1 - share) * self.gains.take(below) + share * self.gains.take(above))

    def at_each(self, values: Floats) -> Floats:
        """[cases, values]: the gains of each value in every case."""
        shares = [np.interp(values, self.levels, row) for row in np.eye(len(self.levels))]
        return np.asarray(self.gains @ shares)


@dataclass(frozen=True)
class Menu:
    """The plain actions open to a decision, what each earns [case, action], and its `efforts`."""

    actions: tuple[Action, ...]
    gains: NDArray[np.float32]
    efforts: Floats


@dataclass(frozen=True)
class Cases:
    """One stage's cases. The gains of its decisions are taken to add up.

    `price` is what a condition or a term must earn, summed over the cases, to be worth reading,
    and `cliff_price` what each step of a dose's cliff must earn.
    Without `free_formulas`, an amount is only ever given a constant or a balance.
    """

    vocabulary: Vocabulary
    stage: int
    known: Known
    responses: Mapping[str, GainCurve]
    price: float
    free_formulas: bool = True
    cliff_price: float = 0.0
    menus: dict[str, Menu] = field(default_factory=dict)
    searched: dict[Hashable, Any] = field(default_factory=dict, init=False)  # in these very cases

    def __post_init__(self) -> None:
        if not self.menus:
            self.menus.update({name: self._menu(name) for name in self.responses})

    @property
    def count(self) -> int:
        return len(next(iter(self.responses.values())).gains)

    def where(self, kept: Mask) -> "Cases":
        rows = np.flatnonzero(kept)
        return replace(
            self,
            known={name: values[rows] for name, values in self.known.items()},
            responses={n: GainCurve(r.levels, r.gains[rows]) for n, r in self.responses.items()},
            menus={n: Menu(m.actions, m.gains[rows], m.efforts) for n, m in self.menus.items()},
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

    def _menu(self, name: str) -> Menu:
        """Every constant and, if the resource has a budget, every balance under each ceiling."""
        decision, response = self.vocabulary[name], self.responses[name]
        actions = [constant_action(decision, level) for level in response.levels]

        def over_first_level(gains: Floats) -> NDArray[np.float32]:
            """Small enough for single precision, which halves the largest tables of a search."""
            return (gains - response.gains[:, :1]).astype(np.float32)

        tables = [over_first_level(response.gains)]
        terms = remainder_terms(decision, self.vocabulary)
        if terms and self.count and decision.low < decision.high:
            left = action_values(Action(name, 0.0, terms), self.vocabulary, self.known, self.count)
            lefts, place = np.unique(left, return_inverse=True)
            known = {term.variable: lefts * (term.coefficient > 0) for term in terms}
            balances = list(_balances(decision, terms, left))
            amounts = [action_values(b, self.vocabulary, known, len(lefts)) for b in balances]
            actions += balances
            doses, columns = np.unique(np.transpose(amounts), return_inverse=True)
            by_case = columns.reshape(len(lefts), len(balances)).astype(np.int32)[place]
            by_dose = over_first_level(response.at_each(doses))
            tables.append(np.take_along_axis(by_dose, by_case, axis=1))
        efforts = np.array([action_effort(action, self.vocabulary) for action in actions])
        return Menu(tuple(actions), np.hstack(tables), efforts)


def _balances(decision: Variable, terms: tuple[Term, ...], left: Floats) -> Iterator[Action]:
    """Balance actions, from holding back nearly all that is `left` to passing it by a dose."""
    spacing = decision.step * math.ceil(decision.high / decision.step / MENU_STEPS)
    ceilings = np.arange(decision.high, max(decision.low, decision.smallest - 1e-9, 0), -spacing)
    least, most = np.quantile(left, (0.05, 0.95))
    for steps in range(math.floor(-most / spacing), math.ceil((decision.high - least) / spacing)):
        for ceiling in (c for c in ceilings if c == decision.high or c - steps * spacing > least):
            balance = Action(decision.name, tidy(steps * spacing), terms, ceiling=tidy(ceiling))
            yield within_range(balance, decision)


def sum_by_group(table: NDArray[np.floating], groups: NDArray[np.intp], group_count: int) -> Floats:
    """The rows of `table` added up by group. `groups` is [rows], or [rows, groups of each]."""
    rows, ones = len(groups), np.ones(groups.size, table.dtype)
    starts = np.arange(rows + 1) * math.prod(groups.shape[1:])
    membership = csc_array((ones, groups.ravel(), starts), shape=(group_count, rows))
    return np.asarray(membership @ table, np.float64)
