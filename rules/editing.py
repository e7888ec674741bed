"""Small changes to a sheet, each giving a new one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rules.execution import Known, action_values, to_step
from rules.sheet import Action, Rule, RuleSheet, constant_action, tidy
from rules.vocabulary import Kind, Vocabulary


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
    """Every rule takes this constant, or this delay for an anchored date."""
    decision = sheet.vocabulary[name]
    stage = sheet.vocabulary.stage_index(decision)
    action = constant_action(decision, value)
    return sheet.with_stage(stage, merged(rule.with_action(action) for rule in sheet.stages[stage]))


def without_ranges(sheet: RuleSheet) -> RuleSheet:
    def bare(rule: Rule) -> Rule:
        return replace(rule, actions=tuple(replace(a, nearly_as_good=()) for a in rule.actions))

    return replace(sheet, stages=tuple(tuple(map(bare, rules)) for rules in sheet.stages))


def telling_actions(rule: Rule, vocabulary: Vocabulary) -> tuple[Action, ...]:
    """A rule's actions, less the date of a pass that it does not make."""
    amounts = [action for action in rule.actions if vocabulary[action.decision].resource]
    if amounts and all(amount.constant == 0 and not amount.terms for amount in amounts):
        return tuple(a for a in rule.actions if vocabulary[a.decision].kind is not Kind.DATE)
    return rule.actions


def shorter(
    rules: tuple[Rule, ...], vocabulary: Vocabulary, known: Known
) -> Iterator[tuple[Rule, ...]]:
    """Each way to drop one rule, one condition, one term or one bound from a stage.

    A dropped term is replaced by its usual value in the `known` cases.
    """
    for rank, rule in enumerate(rules):
        above, below = rules[:rank], rules[rank + 1 :]
        if below:
            yield merged((*above, *below))
        for index in range(len(rule.conditions)):
            conditions = rule.conditions[:index] + rule.conditions[index + 1 :]
            yield merged((*above, replace(rule, conditions=conditions), *below))
        for action in rule.actions:
            for simpler in _simpler_amounts(action, vocabulary, known):
                yield merged((*above, rule.with_action(simpler), *below))


def _simpler_amounts(action: Action, vocabulary: Vocabulary, known: Known) -> Iterator[Action]:
    decision = vocabulary[action.decision]
    kinds = {vocabulary[term.variable].kind for term in action.terms}
    if not decision.resource or kinds != {Kind.NUMBER}:
        return
    for dropped in action.terms:
        usual = np.median(known[dropped.variable]) - (dropped.origin or 0)
        constant = to_step(
            np.array(action.constant + dropped.coefficient * usual), decision.step / 2
        )
        terms = tuple(term for term in action.terms if term != dropped)
        simpler = replace(action, constant=tidy(float(constant)), terms=terms)
        yield (
            simpler
            if terms
            else constant_action(decision, action_values(simpler, vocabulary, {}, 1)[0])
        )
    if action.floor is not None and action.floor > decision.low:
        yield replace(action, floor=decision.low)
    if action.ceiling is not None and action.ceiling < decision.high:
        yield replace(action, ceiling=decision.high)


def reading_effort(rules: Iterable[Rule], vocabulary: Vocabulary) -> float:
    """How much there is to read: 1 for a condition or a term, ½ for a rule or a special bound."""
    effort = 0.0
    for rule in rules:
        effort += 0.5 + len(rule.conditions)
        for action in rule.actions:
            decision = vocabulary[action.decision]
            if decision.resource:
                effort += len(action.terms)
                effort += 0.5 * (action.floor not in (None, decision.low))
                effort += 0.5 * (action.ceiling not in (None, decision.high))
    return effort
