"""Whether a stage's doses move the way that an agronomist expects, and how abruptly."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rules.execution import Floats, action_values, first_match
from rules.sheet import Rule, RuleSheet
from rules.vocabulary import Kind, Variable, Vocabulary

CASES = 192  # combinations of the other variables, along which each variable is swept
GENTLE_STEPS = 5  # of a dose: the largest jump that needs no gain to justify it


class Shape(NamedTuple):
    """`cliff_steps` is by how many of its steps the largest jump of a dose passes a gentle one."""

    is_monotone: bool = True
    cliff_steps: float = 0.0


def shape_of(rules: Sequence[Rule], vocabulary: Vocabulary, stage: int) -> Shape:
    """The shape of the amounts that have a budget, over the usual ranges of what the rules read.

    A repeated stage has no cliff: there, a threshold says when to make a pass.
    """
    words = vocabulary.stages[stage]
    budgets = {variable.budget for variable in vocabulary.variables.values()} - {None}
    read = {name for rule in rules for name in rule.variables}
    amounts = [decision for decision in words.decisions if decision.resource in budgets]
    if not amounts or not read:
        return Shape()
    shape = _swept(tuple(rules), vocabulary, tuple(amounts), tuple(sorted(read)))
    return Shape(shape.is_monotone) if words.clock else shape


def shapes_of(sheet: RuleSheet) -> list[Shape]:
    return [shape_of(held, sheet.vocabulary, stage) for stage, held in enumerate(sheet.stages)]


@lru_cache(maxsize=4096)
def _swept(
    rules: tuple[Rule, ...],
    vocabulary: Vocabulary,
    amounts: tuple[Variable, ...],
    read: tuple[str, ...],
) -> Shape:
    anchors = {anchor for name in read if (anchor := vocabulary[name].anchor)}
    values = {name: _telling_values(vocabulary[name], rules) for name in sorted({*read, *anchors})}
    draw = np.random.default_rng(0)
    others = {name: draw.choice(own, CASES) for name, own in values.items()}
    is_monotone, cliff_steps = True, 0.0
    for variable in (vocabulary[name] for name in read if vocabulary[name].kind is Kind.NUMBER):
        width = len(values[variable.name])
        known = {name: np.repeat(own, width) for name, own in others.items()}
        known[variable.name] = np.tile(values[variable.name], CASES)
        fired = first_match(rules, vocabulary, known, CASES * width)
        # Two thresholds within one step of the variable make a single cliff.
        swept = values[variable.name]
        a_step_on = np.searchsorted(swept, swept + 1.01 * variable.step) - 1
        crosses = fired.reshape(CASES, width)[:, a_step_on] != fired.reshape(CASES, width)
        for amount in amounts:
            by_rule = [
                action_values(r.action(amount.name), vocabulary, known, len(fired)) for r in rules
            ]
            doses = np.array(by_rule)[fired, np.arange(len(fired))].clip(amount.low, amount.high)
            steps = doses.reshape(CASES, width) / amount.step
            is_monotone &= bool((variable.calls_for_more * np.diff(steps) >= 0).all())
            jumps = np.abs(steps[:, a_step_on] - steps)[crosses]
            cliff_steps = max(cliff_steps, jumps.max(initial=0) - GENTLE_STEPS)
    return Shape(is_monotone, float(cliff_steps))


def _telling_values(variable: Variable, rules: Sequence[Rule]) -> Floats:
    """Each step of a variable that a formula reads. Of any other, both sides of each threshold."""
    if variable.kind is Kind.CHOICE:
        return np.arange(len(variable.labels), dtype=np.float64)
    tests = (c for rule in rules for c in rule.conditions if c.variable == variable.name)
    thresholds = np.array([value for test in tests for value in test.values if np.isfinite(value)])
    sides = np.add.outer(thresholds, [-variable.step, 0, variable.step]).ravel()
    terms = {term.variable for rule in rules for action in rule.actions for term in action.terms}
    if variable.name in terms or variable.anchor or not len(sides):
        return np.union1d(
            sides, np.arange(variable.low, variable.high + variable.step / 2, variable.step)
        )
    return np.unique(sides)
