"""Rules applied to a batch of cases: each quantity is an array with one element per case."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rules.errors import RuleError
from rules.sheet import Action, Condition, Operator, Rule, RuleSheet
from rules.vocabulary import Kind, Variable, Vocabulary

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Known: TypeAlias = Mapping[str, Floats]

_FAR_OFF_DAY = 1e6  # stands for "not yet" in a formula
# 0.1 + 0.2 is 0.3 on paper: values closer than this, a tenth of the last printed digit, are equal.
_HAIR = 1e-7


def as_written(variable: Variable, known: Known) -> Floats:
    """A known variable as rule text sees it: a delay becomes a calendar date."""
    values = known[variable.name]
    return values if variable.anchor is None else values + known[variable.anchor]


def holds(condition: Condition, variable: Variable, values: Floats) -> Mask:
    if variable.kind is Kind.CHOICE and condition.operator is Operator.WITHIN:
        return np.isin(values, condition.values)
    low, high = condition.values[0] - _HAIR, condition.values[-1] + _HAIR
    match condition.operator:
        case Operator.BELOW:
            return values < low
        case Operator.AT_MOST:
            return values <= high
        case Operator.ABOVE:
            return values > high
        case Operator.AT_LEAST:
            return values >= low
        case Operator.DIFFERENT:
            return (values < low) | (values > high)
        case _:
            return (low <= values) & (values <= high)


def matches(
    conditions: Sequence[Condition], vocabulary: Vocabulary, known: Known, count: int
) -> Mask:
    met = np.ones(count, dtype=np.bool_)
    for condition in conditions:
        variable = vocabulary[condition.variable]
        met &= holds(condition, variable, as_written(variable, known))
    return met


def first_match(
    rules: Sequence[Rule], vocabulary: Vocabulary, known: Known, count: int
) -> NDArray[np.intp]:
    """The rank of the rule that fires in each case. The last one takes whatever is left."""
    fired = np.full(count, len(rules) - 1, dtype=np.intp)
    for rank in reversed(range(len(rules) - 1)):
        fired[matches(rules[rank].conditions, vocabulary, known, count)] = rank
    return fired


def carried_form(action: Action, vocabulary: Vocabulary) -> tuple[float, dict[str, float]]:
    """An action's constant and coefficients, over delays instead of anchored dates.

    The anchor cancels out of "anchor + 5", which thus holds even when the anchor is not yet.
    """
    constant = action.constant
    coefficients: defaultdict[str, float] = defaultdict(float)
    for term in action.terms:
        constant -= term.coefficient * (term.origin or 0.0)
        coefficients[term.variable] += term.coefficient
        if anchor := vocabulary[term.variable].anchor:
            coefficients[anchor] += term.coefficient
    if anchor := vocabulary[action.decision].anchor:
        coefficients[anchor] -= 1.0
    return constant, {name: weight for name, weight in coefficients.items() if weight != 0}


def adapts(action: Action, vocabulary: Vocabulary) -> bool:
    """Whether an action is a formula. A date counted from its own anchor is not one."""
    return bool(carried_form(action, vocabulary)[1])


def to_step(values: Floats, step: float) -> Floats:
    """Values rounded to a step. Halves go up, even when binary arithmetic lands just below."""
    return np.floor(values / step + 0.5 + 1e-9) * step


def action_values(action: Action, vocabulary: Vocabulary, known: Known, count: int) -> Floats:
    """An action's value in each case: an end of its range if a date that it uses is not yet."""
    decision = vocabulary[action.decision]
    constant, coefficients = carried_form(action, vocabulary)
    values = np.full(count, constant, dtype=np.float64)
    waiting = np.zeros(count, dtype=np.bool_)
    for name, coefficient in coefficients.items():
        values += coefficient * np.minimum(known[name], _FAR_OFF_DAY)
        waiting |= np.isinf(known[name])
    if waiting.any():
        values[waiting] = np.clip(values[waiting], decision.low, decision.high)
    if action.floor is not None:
        values = np.maximum(values, action.floor)
    if action.ceiling is not None:
        values = np.minimum(values, action.ceiling)
    if decision.resource:
        amounts = to_step(values, decision.step)
        if action.skip_below is None:
            return amounts
        return np.where(amounts < action.skip_below - _HAIR, 0, amounts)
    return to_step(values, 1.0) if decision.kind is Kind.DATE else values


def decide(sheet: RuleSheet, stage: int, known: Known, count: int) -> dict[str, Floats]:
    """A stage's decisions: finite, with amounts in whole steps, but not yet held in range."""
    rules, words = sheet.stages[stage], sheet.vocabulary.stages[stage]
    if words.decisions and not rules:
        raise RuleError(
            "stage {stage} has no rule: complete the sheet before it is played", stage=words.name
        )
    fired = first_match(rules, sheet.vocabulary, known, count)
    decisions = {d.name: np.empty(count) for d in words.decisions}
    for rank, rule in enumerate(rules):
        fires = fired == rank
        if fires.any():
            for action in rule.actions:
                values = action_values(action, sheet.vocabulary, known, count)
                np.copyto(decisions[action.decision], values, where=fires)
    return decisions
