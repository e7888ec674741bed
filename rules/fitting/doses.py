"""Doses that are linear in what is known, as on a nitrogen balance sheet."""

from dataclasses import replace

import numpy as np

from rules.execution import Floats, to_step
from rules.fitting.cases import Cases, sum_by_group
from rules.fitting.round_numbers import round_coefficients, round_origin
from rules.sheet import Action, Term, tidy
from rules.vocabulary import Variable

BINS = 12
FINALISTS = 3
FINEST_CONSTANT = 5.0
# One standard deviation of a variable moves the dose by this share of its range.
WEAKEST_TERM, STRONGEST_TERM = 0.02, 0.8


def total_gain(cases: Cases, action: Action) -> float:
    return float(cases.action_gains(action).sum())


def with_term(cases: Cases, action: Action, variable: Variable) -> Action:
    """`action` with the best round coefficient for `variable`, and its constant set again.

    It is returned as it is when no coefficient does better.
    """
    decision, values = cases.vocabulary[action.decision], cases.known[variable.name]
    if np.ptp(values) == 0:
        return action
    terms = {term.variable: term for term in action.terms}
    term = terms.get(variable.name) or Term(variable.name, 0.0, round_origin(variable, values))
    others = sum(
        (
            t.coefficient * (cases.known[t.variable] - (t.origin or 0))
            for t in action.terms
            if t != term
        ),
        start=np.zeros(cases.count),
    )
    bounded = replace(
        action,
        floor=decision.low if action.floor is None else action.floor,
        ceiling=decision.high if action.ceiling is None else action.ceiling,
    )
    rivals = [action]
    for constant, coefficient in _best_lines(cases, bounded, others, values - (term.origin or 0)):
        terms[variable.name] = replace(term, coefficient=tidy(coefficient))
        rivals.append(replace(bounded, constant=tidy(constant), terms=tuple(terms.values())))
    return max(rivals, key=lambda rival: total_gain(cases, rival))


def _best_lines(
    cases: Cases, action: Action, others: Floats, values: Floats
) -> list[tuple[float, float]]:
    """The best (constant, coefficient) pairs, all tried at once on cells of like cases."""
    decision, response = cases.vocabulary[action.decision], cases.responses[action.decision]
    cell = _bins(values) * BINS + _bins(others)
    table = np.column_stack([np.ones(cases.count), values, others, response.gains])
    sums = sum_by_group(table, cell, BINS**2)
    sums = sums[sums[:, 0] > 0]
    cell_values, cell_others = sums[:, 1] / sums[:, 0], sums[:, 2] / sums[:, 0]
    doses = decision.step * np.arange(np.ceil(decision.high / decision.step) + 1)
    shares = np.array(
        [np.interp(doses, response.levels, row) for row in np.eye(len(response.levels))]
    )
    cell_gains = sums[:, 3:] @ shares

    span = decision.high - decision.low
    slopes = round_coefficients(
        WEAKEST_TERM * span / values.std(), STRONGEST_TERM * span / values.std()
    )
    spacing = max(decision.step / 2, FINEST_CONSTANT)
    mean_doses = np.arange(decision.low - span / 2, decision.high + span / 2, spacing)
    constants = to_step(mean_doses - (slopes * values.mean() + others.mean())[:, None], spacing)
    wanted = constants[:, :, None] + (slopes[:, None] * cell_values + cell_others)[:, None, :]
    steps = (np.clip(wanted, action.floor, action.ceiling) / decision.step + 0.5).astype(np.intp)
    totals = cell_gains[np.arange(len(sums)), np.clip(steps, 0, len(doses) - 1)].sum(axis=2)
    best = np.unravel_index(np.argsort(-totals, axis=None)[:FINALISTS], totals.shape)
    return [(constants[slope, index], slopes[slope]) for slope, index in zip(*best, strict=True)]


def _bins(values: Floats) -> np.typing.NDArray[np.intp]:
    edges = values.mean() + values.std() * np.linspace(-2, 2, BINS - 1)
    return np.searchsorted(edges, values)


def with_bounds(cases: Cases, action: Action) -> Action:
    """The best floor and ceiling. They stay at the ends of the range unless another value pays."""
    decision = cases.vocabulary[action.decision]
    levels = [tidy(level) for level in cases.responses[action.decision].levels]

    def worth(rival: Action) -> float:
        special = (rival.floor != decision.low) + (rival.ceiling != decision.high)
        return total_gain(cases, rival) - special * cases.price / 2

    ceiling = decision.high if action.ceiling is None else action.ceiling
    floors = [decision.low, *(level for level in levels if level < ceiling)]
    action = max((replace(action, floor=floor, ceiling=ceiling) for floor in floors), key=worth)
    ceilings = [decision.high, *(level for level in levels if level > (action.floor or 0))]
    return max((replace(action, ceiling=ceiling) for ceiling in ceilings), key=worth)
