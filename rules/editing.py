"""Small changes to a sheet, each giving a new one."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from rules.balances import is_balance, within_range
from rules.execution import Known, action_values, to_step
from rules.sheet import Action, Condition, Operator, Rule, RuleSheet, Term, constant_action, tidy
from rules.vocabulary import Kind, Vocabulary

_PAIRS = (
    (Operator.BELOW, Operator.AT_LEAST),
    (Operator.AT_MOST, Operator.ABOVE),
    (Operator.EQUAL, Operator.DIFFERENT),
)
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}


def merged(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """The same decisions without the rules that add nothing: those that repeat the default."""
    kept: list[Rule] = []
    for rule in rules:
        kept.append(rule)
        if not rule.conditions:
            break
    while len(kept) > 1 and kept[-2].actions == kept[-1].actions:
        kept[-2:] = [replace(kept[-1], conditions=())]
    return tuple(kept)


def set_decision(sheet: RuleSheet, name: str, value: float) -> RuleSheet:
    """The sheet with this constant in every rule, or this delay for an anchored date."""
    decision = sheet.vocabulary[name]
    stage = sheet.vocabulary.stage_index(decision)
    action = constant_action(decision, value)
    return sheet.with_stage(stage, merged(rule.with_action(action) for rule in sheet.stages[stage]))


def without_ranges(sheet: RuleSheet) -> RuleSheet:
    def bare(rule: Rule) -> Rule:
        return replace(rule, actions=tuple(replace(a, nearly_as_good=()) for a in rule.actions))

    return replace(sheet, stages=tuple(tuple(map(bare, rules)) for rules in sheet.stages))


def idle_actions(actions: Iterable[Action], vocabulary: Vocabulary) -> list[Action]:
    """What stands for each decision that accompanies an amount of 0: its lowest value."""
    zeros = {a.decision for a in actions if a == Action(a.decision, 0.0)}
    variables = vocabulary.variables.values()
    return [constant_action(v, v.low) for v in variables if v.dates in zeros]


def telling_actions(rule: Rule, vocabulary: Vocabulary) -> tuple[Action, ...]:
    """A rule's actions, less those that accompany a pass which it does not make."""
    idle = {action.decision for action in idle_actions(rule.actions, vocabulary)}
    return tuple(action for action in rule.actions if action.decision not in idle)


def without_idle_dates(sheet: RuleSheet) -> RuleSheet:
    """The sheet without the date of a pass that is not made, unless a later rule reads it."""
    read = {name for rules in sheet.stages for rule in rules for name in rule.variables}

    def cleared(rule: Rule) -> Rule:
        idle = (a for a in idle_actions(rule.actions, sheet.vocabulary) if a.decision not in read)
        return reduce(Rule.with_action, idle, rule)

    return replace(sheet, stages=tuple(tuple(map(cleared, rules)) for rules in sheet.stages))


def with_usual_dates(rules: Iterable[Rule], vocabulary: Vocabulary) -> tuple[Rule, ...]:
    """The rules, where one that makes no pass takes the date of the last that does."""
    telling = [(rule, telling_actions(rule, vocabulary)) for rule in rules]
    usual = {action.decision: action for _, actions in telling for action in actions}
    return tuple(
        replace(
            rule, actions=tuple(a if a in kept else usual.get(a.decision, a) for a in rule.actions)
        )
        for rule, kept in telling
    )


def narrowed(rule: Rule, test: Condition) -> Rule:
    """The rule with one more test. A tighter threshold or a shorter list replaces a looser one."""
    for former in rule.conditions:
        if former.variable == test.variable and former.operator is test.operator is Operator.WITHIN:
            test = replace(test, values=tuple(v for v in test.values if v in former.values))
    kept = (
        c
        for c in rule.conditions
        if (c.variable, c.operator) != (test.variable, test.operator)
        or c.operator is Operator.DIFFERENT
    )
    return replace(rule, conditions=(*kept, test))


def shorter(
    rules: tuple[Rule, ...], vocabulary: Vocabulary, known: Known
) -> Iterator[tuple[Rule, ...]]:
    """Each way to drop one rule, one condition, one term or one bound from a stage."""
    for rank, rule in enumerate(rules):
        above, below = rules[:rank], rules[rank + 1 :]
        if below:
            yield merged((*above, *below))
        if below[1:]:
            yield from ((*above, fused, *below[1:]) for fused in _fused(rule, below[0]))
        for index in range(len(rule.conditions)):
            conditions = rule.conditions[:index] + rule.conditions[index + 1 :]
            yield merged((*above, replace(rule, conditions=conditions), *below))
        for action in rule.actions:
            for simpler in _simpler_amounts(action, vocabulary, known):
                yield merged((*above, rule.with_action(simpler), *below))


def _fused(exception: Rule, rule: Rule) -> Iterator[Rule]:
    """A rule that leaves out the cases of the exception above it, if one condition can say so."""
    extra = [c for c in exception.conditions if c not in rule.conditions]
    if len(extra) == 1 and extra[0].operator in _OPPOSITES:
        opposite = replace(extra[0], operator=_OPPOSITES[extra[0].operator])
        fused = narrowed(rule, opposite)
        if len(fused.conditions) <= len(exception.conditions):
            yield fused


def _simpler_amounts(action: Action, vocabulary: Vocabulary, known: Known) -> Iterator[Action]:
    decision = vocabulary[action.decision]
    kinds = {vocabulary[term.variable].kind for term in action.terms}
    if not decision.resource or kinds != {Kind.NUMBER}:
        return
    if is_balance(action, vocabulary):
        amounts = action_values(action, vocabulary, known, len(known[action.terms[0].variable]))
        yield constant_action(decision, float(np.quantile(amounts, 0.5, method="lower")))
    else:
        yield from (without_terms(action, [term], vocabulary, known) for term in action.terms)
    if action.floor is not None and action.floor > decision.low:
        yield within_range(replace(action, floor=None), decision)
    if action.ceiling is not None and action.ceiling < decision.high:
        yield replace(action, ceiling=decision.high)


def without_terms(
    amount: Action, dropped: Collection[Term], vocabulary: Vocabulary, known: Known
) -> Action:
    """The action with each dropped term replaced by its usual value in the `known` cases."""
    decision = vocabulary[amount.decision]
    usual = sum(t.coefficient * (np.median(known[t.variable]) - (t.origin or 0)) for t in dropped)
    terms = tuple(term for term in amount.terms if term not in dropped)
    simpler = replace(amount, terms=terms)
    step = decision.step if is_balance(simpler, vocabulary) else decision.step / 2
    simpler = replace(
        simpler, constant=tidy(float(to_step(np.array(amount.constant + usual), step)))
    )
    if terms:
        return simpler
    return constant_action(decision, action_values(simpler, vocabulary, {}, 1)[0])


def reading_effort(rules: Iterable[Rule], vocabulary: Vocabulary) -> float:
    """How much there is to read: 1 for a condition or a term, ½ for a rule or a special bound."""
    return sum(
        0.5 + len(rule.conditions) + sum(action_effort(a, vocabulary) for a in rule.actions)
        for rule in rules
    )


def action_effort(action: Action, vocabulary: Vocabulary) -> float:
    """How much an action is to read. All the terms of a familiar balance count for ½."""
    decision = vocabulary[action.decision]
    if not (decision.resource and action.terms):
        return 0.0
    bounds = (action.floor not in (None, decision.low)) + (
        action.ceiling not in (None, decision.high)
    )
    return (0.5 if is_balance(action, vocabulary) else len(action.terms)) + bounds / 2
