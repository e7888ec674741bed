"""The best numbers for rules whose shape is given: decisions, coefficients and thresholds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rules.balances import is_balance
from rules.editing import action_effort, merged, reading_effort, telling_actions, with_usual_dates
from rules.execution import Known, adapts, as_written, holds, matches
from rules.fitting.cases import Cases
from rules.fitting.doses import total_gain, with_best_steepness, with_bounds, with_term
from rules.fitting.round_numbers import round_thresholds
from rules.monotony import shape_of
from rules.sheet import Action, Condition, Operator, Rule, tidy
from rules.vocabulary import NOT_YET, Kind, Vocabulary

MAX_ROUNDS = 3
# A rule departs from the default rule on a decision only for this share of a condition's price.
DEPARTURE_PRICE = 0.4
SMOOTHING_OPTIONS = 12  # the best balances that are tried for each rule, beside every constant
THRESHOLD_MOVES = (-3, -1, 1, 3)  # in round values
_ONE_SIDED = (Operator.BELOW, Operator.AT_MOST, Operator.ABOVE, Operator.AT_LEAST)


def tune_rules(cases: Cases, rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """Set each number in turn to its best round value, until none moves."""
    tuned = list(rules)
    for _ in range(MAX_ROUNDS):
        before = tuned.copy()
        fired = cases.fired(tuned)
        for rank in reversed(range(len(tuned))):
            if (fired == rank).any():
                default = tuned[-1] if rank < len(tuned) - 1 else None
                tuned[rank] = _tune_actions(cases.where(fired == rank), tuned[rank], default)
        if not tuned[-1].conditions:  # otherwise a moved threshold could uncover a case
            for rank in range(len(tuned) - 1):
                tuned[rank] = _tune_thresholds(cases, tuned, rank)
        if tuned == before:
            break
    return _smoothed(cases, merged(with_usual_dates(tuned, cases.vocabulary)))


def worth(cases: Cases, rules: tuple[Rule, ...]) -> float:
    """What the rules earn in the cases, net of their length and of their shape."""
    length = reading_effort(rules, cases.vocabulary)
    return float(cases.gains(rules).sum()) - cases.price * length / 2 - _shape_price(cases, rules)


def _shape_price(cases: Cases, rules: tuple[Rule, ...]) -> float:
    shape = shape_of(rules, cases.vocabulary, cases.stage)
    return cases.cliff_price * shape.cliff_steps if shape.is_monotone else math.inf


def _smoothed(cases: Cases, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """The rules with one amount changed, if that mends a wrong direction or a cliff."""
    if not (price := _shape_price(cases, rules)):
        return rules
    fired, options = cases.fired(rules), []
    for rank, rule in enumerate(rules):
        own = cases.where(fired == rank)
        for action in (a for a in rule.actions if cases.vocabulary[a.decision].resource):
            menu, first_level = (
                own.menus[action.decision],
                own.responses[action.decision].gains[:, 0],
            )
            losses = total_gain(own, action) - first_level.sum() - menu.gains.sum(axis=0)
            options += [
                (float(losses[index]), rank, menu.actions[index])
                for order, index in enumerate(np.argsort(losses))
                if order < SMOOTHING_OPTIONS or not menu.actions[index].terms
            ]
    best = rules
    for loss, rank, action in sorted(options, key=lambda option: option[0]):
        if loss >= price:
            break
        moved = merged((*rules[:rank], rules[rank].with_action(action), *rules[rank + 1 :]))
        if (total := loss + _shape_price(cases, moved)) < price:
            best, price = moved, total
    return best


def best_plain_action(cases: Cases, name: str) -> Action:
    """The constant or the balance that earns most, net of its length."""
    menu = cases.menus[name]
    worths = menu.gains.sum(axis=0, dtype=np.float64) - menu.efforts * cases.price / 2
    return menu.actions[int(worths.argmax())]


def _tune_actions(cases: Cases, rule: Rule, default: Rule | None) -> Rule:
    def worth(action: Action) -> float:
        return total_gain(cases, action) - action_effort(action, cases.vocabulary) * cases.price / 2

    actions = []
    for index, action in enumerate(rule.actions):
        rivals = [best_plain_action(cases, action.decision), _tune_formula(cases, action)]
        if is_balance(rivals[0], cases.vocabulary):
            rivals.insert(0, with_bounds(cases, rivals[0]))
        best = max(rivals, key=worth)
        if default:
            usual = default.actions[index]
            if total_gain(cases, best) - total_gain(cases, usual) < DEPARTURE_PRICE * cases.price:
                best = usual
        actions.append(best)
    return replace(rule, actions=tuple(actions))


def _tune_formula(cases: Cases, action: Action) -> Action:
    variables = [cases.vocabulary[term.variable] for term in action.terms]
    is_linear_dose = cases.vocabulary[action.decision].resource and variables
    if not is_linear_dose or any(variable.kind is not Kind.NUMBER for variable in variables):
        return action
    if is_balance(action, cases.vocabulary):
        return action
    for variable in variables:
        action = with_term(cases, action, variable)
    return with_bounds(cases, with_best_steepness(cases, action))


def _tune_thresholds(cases: Cases, rules: Sequence[Rule], rank: int) -> Rule:
    advantage = cases.rule_gains(rules[rank]) - cases.gains(rules[rank + 1 :])
    reached = cases.fired(rules) >= rank
    conditions = list(rules[rank].conditions)
    for index, condition in enumerate(conditions):
        if condition.operator in _ONE_SIDED:
            others = conditions[:index] + conditions[index + 1 :]
            at_stake = reached & matches(others, cases.vocabulary, cases.known, cases.count)
            variable = cases.vocabulary[condition.variable]
            values, stakes = as_written(variable, cases.known)[at_stake], advantage[at_stake]
            cuts = (cut for cut in round_thresholds(variable, values) if cut != NOT_YET)
            rivals = [Condition(variable.name, condition.operator, (tidy(cut),)) for cut in cuts]
            rivals.insert(0, condition)
            earned = [stakes @ holds(rival, variable, values) for rival in rivals]
            conditions[index] = rivals[np.argmax(earned)]
    return replace(rules[rank], conditions=tuple(conditions))


def neighbours(
    rules: tuple[Rule, ...], vocabulary: Vocabulary, known: Known
) -> Iterator[tuple[int, Rule]]:
    """Each rule, with its rank, with one threshold or one constant moved to a nearby value."""
    for rank, rule in enumerate(rules):
        nearby = _nearby_rules(rule, vocabulary, known, moves_thresholds=not rules[-1].conditions)
        yield from ((rank, moved) for moved in dict.fromkeys(nearby) if moved != rule)


def _nearby_rules(
    rule: Rule, vocabulary: Vocabulary, known: Known, moves_thresholds: bool
) -> Iterator[Rule]:
    for index, condition in enumerate(rule.conditions):
        if moves_thresholds and condition.operator in _ONE_SIDED:
            variable = vocabulary[condition.variable]
            cuts = round_thresholds(variable, as_written(variable, known))
            cuts = np.union1d(cuts[cuts != NOT_YET], condition.values)
            places = np.searchsorted(cuts, condition.values[0]) + np.array(THRESHOLD_MOVES)
            for cut in cuts.take(places, mode="clip"):
                conditions = list(rule.conditions)
                conditions[index] = replace(condition, values=(tidy(cut),))
                yield replace(rule, conditions=tuple(conditions))
    for action in telling_actions(rule, vocabulary):
        yield from map(rule.with_action, nearby_actions(action, vocabulary))


def nearby_actions(action: Action, vocabulary: Vocabulary) -> Iterator[Action]:
    """The action with its constant, or a formula's ceiling, a step higher or lower."""
    decision = vocabulary[action.decision]
    for way in (-decision.step, decision.step):
        constant = tidy(action.constant + way)
        if adapts(action, vocabulary):
            yield replace(action, constant=constant)
            ceiling, least = tidy((action.ceiling or 0) + way), action.skip_below or action.floor
            if action.ceiling and (least or 0) < ceiling <= decision.high:
                yield replace(action, ceiling=ceiling)
        elif decision.low <= constant <= decision.high:
            if 0 < constant < decision.smallest:
                constant = decision.smallest if way > 0 else 0.0
            yield replace(action, constant=constant)
