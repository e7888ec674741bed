"""A regret tree, grown as a list of rules.

Splitting a leaf puts a rule with one more condition just above the leaf's own rule. Each
step takes the split, or the term of a linear dose, that most reduces the regret: what the
rules earn less than the best decision in each case. Imitating that best decision instead
would spend rules on differences that cost nothing.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rules.editing import narrowed, shorter
from rules.execution import Floats, holds
from rules.fitting.cases import Cases, Menu
from rules.fitting.cuts import cuts_of, sums_on_each_side, threshold_tests
from rules.fitting.doses import total_gain, with_term
from rules.fitting.round_numbers import round_thresholds
from rules.fitting.tuning import DEPARTURE_PRICE, best_plain_action, tune_rules, worth
from rules.sheet import Rule
from rules.vocabulary import Kind, Variable

MAX_CONDITIONS = 3
MAX_TERMS = 3
SMALLEST_SHARE = 0.02  # of the cases, for a rule to be worth a line
# Today's observation explains a rule better than an older one that says nearly the same.
OLD_NEWS_WEIGHT = 0.7
# One formula is shorter than the staircase of rules that a first split would lead to.
FORMULA_WEIGHT = 1.3


@dataclass(frozen=True)
class _Proposal:
    """Some `rules` that would take the place of one rule."""

    merit: float
    rules: tuple[Rule, ...]


_Move = Callable[[Cases, Rule, float], Iterator[_Proposal]]


def grow_rules(
    cases: Cases, max_rules: int, start: tuple[Rule, ...] | None = None
) -> list[tuple[Rule, ...]]:
    """Ever longer rule lists, from `start` or one plain rule until no addition earns its price."""
    decisions = cases.vocabulary.stages[cases.stage].decisions
    path = [start or (Rule((), tuple(best_plain_action(cases, d.name) for d in decisions)),)]
    terms: tuple[_Move, ...] = (_terms,) if cases.free_formulas else ()
    while True:
        rules = path[-1]
        moves = [(*terms, _splits), (_corners,)] if len(rules) < max_rules else [terms]
        attempts = (tune_rules(cases, _best_change(cases, rules, kinds)) for kinds in moves)
        grown = next((new for new in attempts if worth(cases, new) > worth(cases, rules)), None)
        if grown is None:
            return path
        path.append(_trimmed(cases, grown))


def _trimmed(cases: Cases, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """The same decisions in fewer rules, where a split has left one that its neighbour can say."""
    for fewer in shorter(rules, cases.vocabulary, cases.known):
        is_as_good = (
            len(fewer) < len(rules) and cases.gains(fewer).sum() >= cases.gains(rules).sum()
        )
        if is_as_good and worth(cases, fewer) >= worth(cases, rules):
            return _trimmed(cases, fewer)
    return rules


def _best_change(cases: Cases, rules: tuple[Rule, ...], moves: Sequence[_Move]) -> tuple[Rule, ...]:
    best, fired = _Proposal(cases.price, rules), cases.fired(rules)
    smallest = max(SMALLEST_SHARE * cases.count, 1)
    for rank, rule in enumerate(rules):
        is_own = fired == rank
        for move in moves if is_own.sum() >= smallest else ():
            # A step changes one rule, so most leaves were searched at the step before.
            if (key := (move, rule, is_own.tobytes())) not in cases.searched:
                cases.searched[key] = list(move(cases.where(is_own), rule, smallest))
            for proposal in cases.searched[key]:
                if proposal.merit > best.merit:
                    best = _Proposal(
                        proposal.merit, rules[:rank] + proposal.rules + rules[rank + 1 :]
                    )
    return best.rules


def _clues(cases: Cases) -> Iterator[tuple[Variable, float]]:
    """What rules may use, and its weight.

    Of past decisions, only amounts and choices describe the field. What was seen in order to apply
    another resource is left out: as a proxy, it would make a rule that nobody could explain.
    """
    vocabulary = cases.vocabulary
    today = vocabulary.stages[cases.stage]
    own = {decision.resource for decision in today.decisions}
    for variable in (v for v in vocabulary.known_at(cases.stage) if v.searched):
        resources = {d.resource for d in vocabulary.stage_of(variable).decisions} - {None}
        is_telling = variable.resource or (variable.kind is Kind.CHOICE and not variable.dates)
        if variable in today.observations:
            yield variable, 1.0
        elif resources <= own and (is_telling or not vocabulary.is_decision(variable)):
            yield variable, OLD_NEWS_WEIGHT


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
    """The best threshold of each variable. Each side keeps an action or takes a plain one."""
    if not (clues := list(_clues(leaf))):
        return
    menus = [leaf.menus[action.decision] for action in rule.actions]
    held = [leaf.action_gains(a) - leaf.responses[a.decision].gains[:, 0] for a in rule.actions]
    counts_and_held = np.array([np.ones(leaf.count), *held], np.float32).T
    table = np.hstack([counts_and_held, *(menu.gains for menu in menus)])
    ends = np.cumsum([1 + len(menus), *(len(menu.actions) for menu in menus)])
    cuts = [cuts_of(variable, leaf.known[variable.name]) for variable, _ in clues]
    sums = sums_on_each_side(cuts, table)  # [side, cut, column]
    # By decision: [side, cut, plain action], what taking that action would gain.
    sides = [
        sums[:, :, ends[i] : ends[i + 1]]
        - sums[:, :, 1 + i, None]
        - (DEPARTURE_PRICE + menu.efforts) * leaf.price / 2
        for i, menu in enumerate(menus)
    ]
    gains = np.sum([side.max(axis=2).clip(0).sum(axis=0) for side in sides], axis=0)
    gains[sums[:, :, 0].min(axis=0) < smallest] = -np.inf
    firsts = itertools.accumulate((len(own) for own in cuts), initial=0)
    for (_, weight), own, start in zip(clues, cuts, firsts, strict=False):
        merits = weight * gains[start : start + len(own)]
        if merits.max(initial=0) <= leaf.price:
            continue
        tests, cut = own.conditions(int(merits.argmax())), start + merits.argmax()
        parts = [_with_best(rule, menus, [side[i, cut] for side in sides]) for i in (0, 1)]
        options = [(narrowed(parts[i], tests[i]), parts[1 - i], sums[i, cut, 0]) for i in (0, 1)]
        # The exception comes first, unless the other order takes fewer conditions.
        first, second, _ = min(options, key=lambda option: (len(option[0].conditions), option[2]))
        if len(first.conditions) <= MAX_CONDITIONS:
            yield _Proposal(float(merits.max()), (first, second))


def _corners(leaf: Cases, rule: Rule, smallest: float) -> Iterator[_Proposal]:
    """Two conditions at once, for an exception that neither of them reveals alone."""
    for variable in leaf.vocabulary.stages[leaf.stage].observations:
        values = leaf.known[variable.name]
        cuts = round_thresholds(variable, values)
        if variable.kind is Kind.CHOICE or not variable.searched or not len(cuts):
            continue
        for test in threshold_tests(variable, cuts[len(cuts) // 2]):
            half = leaf.where(holds(test, variable, values))
            for split in _splits(half, narrowed(rule, test), smallest):
                exception, rest = split.rules
                if rest.actions == rule.actions:
                    yield _Proposal(split.merit - leaf.price, (exception, rule))


def _with_best(rule: Rule, menus: Sequence[Menu], gains_by_decision: Sequence[Floats]) -> Rule:
    for menu, gains in zip(menus, gains_by_decision, strict=True):
        if gains.max() > 0:
            rule = rule.with_action(menu.actions[gains.argmax()])
    return rule
