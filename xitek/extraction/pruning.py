"""Keeping a sheet short: whatever a reader must read has to pay, on validation seasons."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import rules
from rules import Action, Condition, Kind, Operator, Rule, RuleSheet, Term
from rules.execution import holds
from rules.monotony import shapes_of
from xitek.estimate import STANDARD_ERRORS_95
from xitek.extraction.evaluator import SheetEvaluator, seasons_for
from xitek.extraction.responses import (
    CLIFF_PRICE_EUR_HA,
    LEAST_PRICE_EUR_HA,
    PRICE_EUR_HA,
    SHORTFALL_PRICE_EUR_HA,
)
from xitek.process import Process, Stream, Values

LEAST_EFFORT = 0.25  # on fewer seasons, noise passes for a gain too often
NEAR_A_BOUND_STEPS = 2
_AGAINST_NOTHING = {Operator.BELOW: Operator.EQUAL, Operator.AT_LEAST: Operator.ABOVE}


def _length(sheet: RuleSheet) -> float:
    return sum(rules.reading_effort(stage, sheet.vocabulary) for stage in sheet.stages)


def _cliffs_eur_ha(sheet: RuleSheet) -> float:
    return CLIFF_PRICE_EUR_HA * sum(shape.cliff_steps for shape in shapes_of(sheet))


def choose(
    validation: SheetEvaluator,
    sheets: Sequence[RuleSheet],
    price_eur_ha: float = LEAST_PRICE_EUR_HA,
) -> RuleSheet:
    """The sheet that earns most, net of the price of its length and of its cliffs."""
    return validation.ranked(sheets, lambda s: price_eur_ha * _length(s) + _cliffs_eur_ha(s))[0]


def keeps_direction(rival: RuleSheet, held: RuleSheet) -> bool:
    """Whether no dose of `rival` goes the wrong way at a stage where those of `held` do not."""
    pairs = zip(shapes_of(rival), shapes_of(held), strict=True)
    return all(new.is_monotone or not old.is_monotone for new, old in pairs)


class _Cut(NamedTuple):
    """A sheet with so much reading `saved`. A loss that is not real is tiny, or may be noise."""

    sheet: RuleSheet
    stage: int
    saved: float
    loss_eur_ha: float
    is_real: bool


def prune_sheet(
    process: Process[Any],
    sheet: RuleSheet,
    seed: int,
    effort: float = 1.0,
    allowance_eur_ha: float = math.inf,
) -> RuleSheet:
    """Drop ranges and, cheapest first, each rule, condition, term or bound that does not pay.

    What earns next to nothing, nothing significant, or nothing in half the model's variants, always
    goes. What earns less than its price goes too, until those losses add up to `allowance_eur_ha`.
    A sheet with no allowance has fallen short, so a gain need not be significant there: a spray
    that saves a few seasons pays on average long before it can be proved to.
    """
    seasons = seasons_for(seed, Stream.VALIDATION, max(effort, LEAST_EFFORT))
    validation = SheetEvaluator(process, seasons, rules.without_ranges(sheet))
    may_lose = allowance_eur_ha > 0
    cuts: dict[int, list[_Cut]] = {}
    stale: set[int] = set()  # what one stage drops changes what the others' rules earn
    while True:
        for stage in set(validation.due_stages()) - cuts.keys():
            cuts[stage] = list(_cuts(validation, stage, may_lose))
        affordable = [
            cut
            for stage in sorted(cuts)
            for cut in cuts[stage]
            if not cut.is_real or cut.loss_eur_ha <= allowance_eur_ha
        ]
        cut = min(affordable, key=lambda c: (c.is_real, c.loss_eur_ha / c.saved), default=None)
        if cut is None and not stale:
            return plainly_worded(validation)
        if cut is None or cut.stage in stale:
            for stage in [cut.stage] if cut else list(stale):
                stale.remove(stage)
                del cuts[stage]
        else:
            validation.adopt(cut.sheet)
            allowance_eur_ha -= cut.loss_eur_ha
            del cuts[cut.stage]
            stale = set(cuts)


def _cuts(validation: SheetEvaluator, stage: int, may_lose: bool) -> Iterator[_Cut]:
    sheet = validation.sheet
    shorter = rules.shorter(sheet.stages[stage], sheet.vocabulary, validation.known(stage))
    rivals, length = (sheet.with_stage(stage, held) for held in shorter), _length(sheet)
    savings = {
        rival: min(length - _length(rival), 1.5)
        for rival in rivals
        if keeps_direction(rival, sheet)
    }
    price, least, errors = (
        (PRICE_EUR_HA, LEAST_PRICE_EUR_HA, STANDARD_ERRORS_95)
        if may_lose
        else (SHORTFALL_PRICE_EUR_HA, SHORTFALL_PRICE_EUR_HA, 0)
    )
    bearable = {rival: -saved * price for rival, saved in savings.items() if saved > 0}
    for rival, gain in validation.gains_against(bearable).items():
        steeper_eur_ha = _cliffs_eur_ha(rival) - _cliffs_eur_ha(sheet)
        saved, loss = savings[rival], steeper_eur_ha - gain
        if not loss.exceeds(saved * price, errors):
            yield _Cut(rival, stage, saved, loss.mean, loss.exceeds(saved * least, errors))


def plainly_worded(evaluator: SheetEvaluator) -> RuleSheet:
    """The same decisions in the evaluator's seasons, in the words that say best what happens."""
    sheet = evaluator.sheet
    for stage in evaluator.due_stages():
        fired = evaluator.fired(stage)
        after = {**evaluator.known(stage), **evaluator.applied(stage)}
        for rank in np.unique(fired):
            rule = sheet.stages[stage][rank]
            own = {name: values[fired == rank] for name, values in after.items()}
            actions = (_plain_bounds(_plain_date(a, sheet, own), sheet, own) for a in rule.actions)
            above = sheet.stages[stage][:rank]
            tests = tuple(
                _plain_test(_labels_left(c, above, sheet), sheet) for c in rule.conditions
            )
            sheet = sheet.with_rule(
                stage, rank, replace(rule, conditions=tests, actions=tuple(actions))
            )
    return rules.without_idle_dates(sheet)


def _labels_left(condition: Condition, above: Sequence[Rule], sheet: RuleSheet) -> Condition:
    """A list of labels, without those that a rule above always takes."""
    variable = sheet.vocabulary[condition.variable]
    if variable.kind is not Kind.CHOICE or condition.operator is not Operator.WITHIN:
        return condition
    labels = np.array(condition.values)
    for (test,) in (rule.conditions for rule in above if len(rule.conditions) == 1):
        if test.variable == variable.name:
            labels = labels[~holds(test, variable, labels)]
    operator = Operator.WITHIN if len(labels) > 1 else Operator.EQUAL
    return Condition(variable.name, operator, tuple(labels.tolist()))


def _plain_test(condition: Condition, sheet: RuleSheet) -> Condition:
    """Less than the least pass is nothing at all."""
    variable, variables = sheet.vocabulary[condition.variable], sheet.vocabulary.variables.values()
    resource = variable.resource or variable.totals
    if resource is None or condition.operator not in _AGAINST_NOTHING:
        return condition
    least = min(max(v.step, v.smallest) for v in variables if v.resource == resource)
    if 0 < condition.values[0] <= least:
        return Condition(variable.name, _AGAINST_NOTHING[condition.operator], (0.0,))
    return condition


def _plain_date(action: Action, sheet: RuleSheet, seasons: Values) -> Action:
    """Name the observed date that the work waits for, where the rule's own is always past."""
    decision = sheet.vocabulary[action.decision]
    if decision.kind is Kind.DATE and decision.anchor is None:
        for seen in sheet.vocabulary.stage_of(decision).observations:
            if seen.kind is Kind.DATE and (seasons[decision.name] == seasons[seen.name]).all():
                return Action(decision.name, 0.0, (Term(seen.name),))
    return action


def _plain_bounds(action: Action, sheet: RuleSheet, seasons: Values) -> Action:
    """Leave out an end of the range that a formula never comes near."""
    decision = sheet.vocabulary[action.decision]
    if not decision.resource:
        return action
    amounts = rules.action_values(action, sheet.vocabulary, seasons, len(seasons[decision.name]))
    room = NEAR_A_BOUND_STEPS * decision.step
    if action.floor == decision.low and amounts.min() > decision.low + room:
        action = replace(action, floor=None)
    if action.ceiling == decision.high and amounts.max() < decision.high - room:
        action = replace(action, ceiling=None)
    return rules.as_it_runs(action, decision)
