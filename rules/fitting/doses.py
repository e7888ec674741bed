"""Amounts that are linear in what is known, as on a balance sheet."""

from dataclasses import replace

import numpy as np

from rules.balances import within_range
from rules.execution import Floats, to_step
from rules.fitting.cases import Cases, GainCurve, sum_by_group
from rules.fitting.round_numbers import next_round, round_coefficients, round_origin
from rules.sheet import Action, Term, tidy
from rules.vocabulary import Variable

BINS = 12
FINALISTS = 3
FINEST_CONSTANT = 5.0
FIRST_SMALLEST_PASS = 30.0  # a first guess, which tuning then moves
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
    rivals = [action]
    for bounded in _bounds_to_try(action, decision):
        for constant, slope in _best_lines(cases, bounded, others, values - (term.origin or 0)):
            terms[variable.name] = replace(term, coefficient=tidy(slope))
            rivals.append(replace(bounded, constant=tidy(constant), terms=tuple(terms.values())))
    return max(rivals, key=lambda rival: total_gain(cases, rival))


def with_best_steepness(cases: Cases, action: Action) -> Action:
    """Try all coefficients steeper or gentler at once: set one by one, each holds the others."""
    first, *others = action.terms
    rivals = [action]
    step = cases.vocabulary[action.decision].step
    for way in (-1, 1):
        moved = (replace(t, coefficient=next_round(t.coefficient, way)) for t in others)
        start = replace(action, terms=(first, *moved))
        # A steep line stands in for a skipped pass, so a gentler one may skip more.
        skip_below = action.skip_below and max(action.skip_below - way * step, 2 * step)
        for rival in dict.fromkeys([start, replace(start, skip_below=skip_below)]):
            rivals.append(with_term(cases, rival, cases.vocabulary[first.variable]))
    return max(rivals, key=lambda rival: total_gain(cases, rival))


def _bounds_to_try(action: Action, decision: Variable) -> list[Action]:
    """A formula keeps its bounds. A new one is tried with and without skipping small doses."""
    plain = within_range(action, decision)
    smallest_pass = decision.step * np.ceil(FIRST_SMALLEST_PASS / decision.step)
    is_settled = action.terms or decision.low > 0 or decision.smallest
    if is_settled or not decision.step < smallest_pass < decision.high:
        return [plain]
    return [plain, replace(plain, floor=None, skip_below=tidy(smallest_pass))]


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
    cell_gains = GainCurve(response.levels, sums[:, 3:]).at_each(doses)
    cell_gains[:, doses < (action.skip_below or 0)] = cell_gains[:, :1]

    span = decision.high - decision.low
    slopes = round_coefficients(
        WEAKEST_TERM * span / values.std(), STRONGEST_TERM * span / values.std()
    )
    spacing = max(decision.step / 2, min(FINEST_CONSTANT, span / 4))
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
    """The best ceiling, and the best floor or dose under which the pass is skipped.

    Floor and ceiling stay at the ends of the range unless another value pays.
    """
    decision = cases.vocabulary[action.decision]
    levels = [tidy(level) for level in cases.responses[action.decision].levels]

    def worth(rival: Action) -> float:
        special = (rival.floor not in (None, decision.low)) + (rival.ceiling != decision.high)
        special += (rival.skip_below or 0) > decision.smallest > 0
        return total_gain(cases, rival) - special * cases.price / 2

    ceiling = decision.high if action.ceiling is None else action.ceiling
    action = replace(action, floor=None, ceiling=ceiling, skip_below=None)
    below = [level for level in levels if level < ceiling]
    rivals = [replace(action, floor=floor) for floor in (decision.low, *below)]
    if decision.low == 0:
        rivals += [replace(action, skip_below=level) for level in below if level > decision.step]
    action = max(dict.fromkeys(within_range(rival, decision) for rival in rivals), key=worth)
    lowest = action.floor or action.skip_below or 0
    ceilings = [decision.high, *(level for level in levels if level > lowest)]
    return max((replace(action, ceiling=ceiling) for ceiling in ceilings), key=worth)
