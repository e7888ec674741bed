"""A regret tree, grown as a list of rules.

Splitting a leaf puts a rule with one more condition just above the leaf's own rule. Each
step takes the split, or the term of a linear dose, that most reduces the regret: what the
rules earn less than the best decision in each case. Imitating that best decision instead
would spend rules on differences that cost nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rules.editing import reading_effort
from rules.execution import Floats, holds
from rules.fitting.cases import Cases, sum_by_group
from rules.fitting.doses import total_gain, with_term
from rules.fitting.round_numbers import round_thresholds
from rules.fitting.tuning import DEPARTURE_PRICE, best_constant, tune_rules
from rules.sheet import Condition, Operator, Rule, constant_action, tidy
from rules.vocabulary import NOT_YET, Kind, Variable

MAX_CONDITIONS = 3
MAX_TERMS = 3
SMALLEST_SHARE = 0.02  # of the cases, for a rule to be worth a line
# Today's observation explains a rule better than an older one that says nearly the same.
OLD_NEWS_WEIGHT = 0.7
# One formula is shorter than the staircase of rules that a first split would lead to.
FORMULA_WEIGHT = 1.3


@dataclass(frozen=True)
class _Proposal:
    """`rules` would take the place of one rule."""

    merit: float
    rules: tuple[Rule, ...]


_Move = Callable[[Cases, Rule, float], Iterator[_Proposal]]


def grow_rules(cases: Cases, max_rules: int) -> list[tuple[Rule, ...]]:
    """Ever longer rule lists, from a single constant rule until no addition earns its price."""
    decisions = cases.vocabulary.stages[cases.stage].decisions
    path: list[tuple[Rule, ...]] = [
        (Rule((), tuple(best_constant(cases, d.name) for d in decisions)),)
    ]
    while True:
        rules = path[-1]
        moves = [(_terms, _splits), (_corners,)] if len(rules) < max_rules else [(_terms,)]
        attempts = (tune_rules(cases, _best_change(cases, rules, kinds)) for kinds in moves)
        grown = next((new for new in attempts if _worth(cases, new) > _worth(cases, rules)), None)
        if grown is None:
            return path
        path.append(grown)


def _best_change(cases: Cases, rules: tuple[Rule, ...], moves: Sequence[_Move]) -> tuple[Rule, ...]:
    best, fired = _Proposal(cases.price, rules), cases.fired(rules)
    smallest = max(SMALLEST_SHARE * cases.count, 1)
    for rank, rule in enumerate(rules):
        leaf = cases.where(fired == rank)
        for move in moves if leaf.count >= smallest else ():
            for proposal in move(leaf, rule, smallest):
                if proposal.merit > best.merit:
                    best = _Proposal(
                        proposal.merit, rules[:rank] + proposal.rules + rules[rank + 1 :]
                    )
    return best.rules


def _worth(cases: Cases, rules: tuple[Rule, ...]) -> float:
    return (
        float(cases.gains(rules).sum()) - cases.price * reading_effort(rules, cases.vocabulary) / 2
    )


def _clues(cases: Cases) -> Iterator[tuple[Variable, float]]:
    """What rules may use, and its weight. Of past decisions, only amounts describe the field."""
    vocabulary = cases.vocabulary
    for variable in vocabulary.known_at(cases.stage):
        if variable.searched and (variable.resource or not vocabulary.is_decision(variable)):
            is_fresh = variable in vocabulary.stages[cases.stage].observations
            yield variable, 1.0 if is_fresh else OLD_NEWS_WEIGHT


def _terms(leaf: Cases, rule: Rule, _smallest: float) -> Iterator[_Proposal]:
    for action in rule.actions:
        if not leaf.vocabulary[action.decision].resource or len(action.terms) >= MAX_TERMS:
            continue
        used, before = [term.variable for term in action.terms], total_gain(leaf, action)
        for variable, weight in _clues(leaf):
            if variable.kind is Kind.NUMBER and variable.name not in used:
                longer = with_term(leaf, action, variable)
                merit = FORMULA_WEIGHT * weight * (total_gain(leaf, longer) - before)
                yield _Proposal(merit, (rule.with_action(longer),))


def _splits(leaf: Cases, rule: Rule, smallest: float) -> Iterator[_Proposal]:
    """The best threshold of each variable. Each side keeps an action or takes a constant."""
    tables = []
    for action in rule.actions:
        advantage = leaf.responses[action.decision].gains - leaf.action_gains(action)[:, None]
        tables.append(advantage)
    for variable, weight in _clues(leaf):
        values = leaf.known[variable.name]
        cuts, sums_below = _cuts(variable, values)
        count_below = sums_below(np.ones((leaf.count, 1)))[:-1, 0]
        allowed = np.minimum(count_below, leaf.count - count_below) >= smallest
        if not allowed.any():
            continue
        # By decision: [below or above, threshold, level], what taking that constant would gain.
        sides = []
        for table in tables:
            running = sums_below(table)
            sides.append(
                np.array([running[:-1], running[-1] - running[:-1]])
                - DEPARTURE_PRICE * leaf.price / 2
            )
        gains = np.sum([side.max(axis=2).clip(0).sum(axis=0) for side in sides], axis=0)
        cut = np.where(allowed, gains, -np.inf).argmax()
        below, above = (
            _with_constants(leaf, rule, [side[i, cut] for side in sides]) for i in (0, 1)
        )
        is_below, is_above = _tests(variable, tidy(cuts[cut]))
        options = [
            (_narrowed(below, is_below), above, count_below[cut]),
            (_narrowed(above, is_above), below, leaf.count - count_below[cut]),
        ]
        # The exception comes first, unless the other order takes fewer conditions.
        first, second, _ = min(options, key=lambda option: (len(option[0].conditions), option[2]))
        if len(first.conditions) <= MAX_CONDITIONS:
            yield _Proposal(weight * float(gains[cut]), (first, second))


def _cuts(variable: Variable, values: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Where to split, and how to sum a table's rows below each cut, then over all cases.

    For a choice, each label is a cut, and its own cases are those below it.
    """
    if variable.kind is Kind.CHOICE:
        count = len(variable.labels)
        return np.arange(count, dtype=np.float64), lambda table: np.vstack(
            [sum_by_group(table, values.astype(np.intp), count), table.sum(axis=0)]
        )
    cuts = round_thresholds(variable, values)
    piece = np.searchsorted(cuts, values, side="right")
    return cuts, lambda table: sum_by_group(table, piece, len(cuts) + 1).cumsum(axis=0)


def _corners(leaf: Cases, rule: Rule, smallest: float) -> Iterator[_Proposal]:
    """Two conditions at once, for an exception that neither of them reveals alone."""
    for variable in leaf.vocabulary.stages[leaf.stage].observations:
        values = leaf.known[variable.name]
        cuts = round_thresholds(variable, values)
        if variable.kind is Kind.CHOICE or not variable.searched or not len(cuts):
            continue
        for test in _tests(variable, tidy(cuts[len(cuts) // 2])):
            half = leaf.where(holds(test, variable, values))
            for split in _splits(half, _narrowed(rule, test), smallest):
                exception, rest = split.rules
                if rest.actions == rule.actions:
                    yield _Proposal(split.merit - leaf.price, (exception, rule))


def _with_constants(leaf: Cases, rule: Rule, gains_by_decision: list[Floats]) -> Rule:
    for action, gains in zip(rule.actions, gains_by_decision, strict=True):
        if gains.max() > 0:
            level = leaf.responses[action.decision].levels[gains.argmax()]
            rule = rule.with_action(constant_action(leaf.vocabulary[action.decision], level))
    return rule


def _tests(variable: Variable, cut: float) -> tuple[Condition, Condition]:
    """Below the cut, and from it on."""
    below, above = Operator.BELOW, Operator.AT_LEAST
    if variable.kind is Kind.CHOICE:
        below, above = Operator.EQUAL, Operator.DIFFERENT
    elif cut == NOT_YET:
        below, above = Operator.DIFFERENT, Operator.EQUAL
    elif variable.resource and cut == variable.step:
        below, above, cut = Operator.EQUAL, Operator.ABOVE, 0.0
    return Condition(variable.name, below, (cut,)), Condition(variable.name, above, (cut,))


def _narrowed(rule: Rule, test: Condition) -> Rule:
    """A tighter threshold takes the place of a looser one."""
    kept = (
        c
        for c in rule.conditions
        if (c.variable, c.operator) != (test.variable, test.operator)
        or c.operator is Operator.DIFFERENT
    )
    return replace(rule, conditions=(*kept, test))
