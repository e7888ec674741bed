"""What each decision of a stage earns in each case: by a Q-function, or by simulation."""

import math

import numpy as np

import rules
from rules import Kind, Variable
from rules.fitting import Cases, GainCurve
from xitek.extraction.evaluator import SheetEvaluator
from xitek.learning import QFunction
from xitek.process import BATCH, Floats, Values

# What a condition or a term must earn to be worth reading, as a mean over all seasons.
PRICE_EUR_HA = 0.3
LEAST_PRICE_EUR_HA = 0.06  # below which it is never kept for the sake of a few cents
SHORTFALL_PRICE_EUR_HA = 0.03  # while the sheet still earns much less than what was learned
CLIFF_PRICE_EUR_HA = 0.3  # for each step by which a dose jumps more than gently at a threshold
MAX_LEVELS = 21
NEIGHBOURS = 2  # levels tried on either side of those in use, except for amounts
_TIE_BREAK_EUR_HA = 1e-3
_MAX_Q_CELLS = 4_000_000


def learned_cases(
    evaluator: SheetEvaluator, stage: int, q_function: QFunction, free_formulas: bool
) -> Cases:
    """Each level of a decision is valued with the stage's other decisions at their best."""
    visit = evaluator.sheet.vocabulary.order.index(stage)
    space, known = evaluator.process.stages[visit], evaluator.known(stage)
    total = len(evaluator.seasons(stage))
    shape = [decision.level_count for decision in space.decisions]
    parts: list[list[Floats]] = [[] for _ in shape]
    rows = min(max(_MAX_Q_CELLS // space.grid_size, 1), BATCH)
    for first in range(0, total, rows):
        batch = {name: values[first : first + rows] for name, values in known.items()}
        count = min(rows, total - first)
        values = q_function.values(visit, batch, count).reshape(count, *shape)
        for axis, part in enumerate(parts, start=1):
            part.append(values.max(axis=tuple(set(range(1, values.ndim)) - {axis})))
    responses = {
        decision.name: GainCurve(decision.levels, np.concatenate(part))
        for decision, part in zip(space.decisions, parts, strict=True)
    }
    return _priced(evaluator, stage, known, responses, free_formulas)


def simulated_cases(evaluator: SheetEvaluator, stage: int, free_formulas: bool) -> Cases:
    """Each level of a decision is played in every case, with the sheet deciding the rest."""
    sheet, known = evaluator.sheet, evaluator.known(stage)
    count = len(evaluator.seasons(stage))
    in_use = rules.decide(sheet, stage, known, count)
    responses = {}
    for decision in evaluator.process.stages[sheet.vocabulary.order.index(stage)].decisions:
        name = decision.name
        levels = _levels_to_try(sheet.vocabulary[name], decision.levels, in_use[name])
        is_in_use = in_use[name][:, None] == levels
        gains = evaluator.case_gains(stage, name, levels) + _TIE_BREAK_EUR_HA * is_in_use
        responses[name] = GainCurve(levels, gains)
    return _priced(evaluator, stage, known, responses, free_formulas)


def _priced(
    evaluator: SheetEvaluator,
    stage: int,
    known: Values,
    responses: dict[str, GainCurve],
    free_formulas: bool,
) -> Cases:
    price, cliff_price = (each * evaluator.count for each in (PRICE_EUR_HA, CLIFF_PRICE_EUR_HA))
    vocabulary = evaluator.sheet.vocabulary
    return Cases(vocabulary, stage, known, responses, price, free_formulas, cliff_price)


def spread_levels(levels: Floats) -> Floats:
    """Levels over the whole range. The first step is kept, as it bears the cost of a pass."""
    stride = math.ceil(len(levels) / MAX_LEVELS)
    stride = stride if stride <= 2 else 5 * math.ceil(stride / 5)
    return np.unique([*levels[:2], *levels[::stride], levels[-1]])


def _levels_to_try(decision: Variable, levels: Floats, in_use: Floats) -> Floats:
    if decision.kind is Kind.CHOICE:
        return levels
    if decision.resource:
        return spread_levels(levels)
    low, high = np.clip([in_use.min(), in_use.max()], decision.low, decision.high)
    reach = NEIGHBOURS * decision.step
    return np.extract((low - reach <= levels) & (levels <= high + reach), levels)
