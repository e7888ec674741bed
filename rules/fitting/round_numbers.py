"""The only thresholds and coefficients that fitted rules may use: those a person would write."""

from functools import cache

import numpy as np

from rules.dates import YEAR_DAYS, write_date
from rules.execution import Floats, Mask, to_step
from rules.sheet import DECIMALS
from rules.vocabulary import NOT_YET, Kind, Variable

ROUND_DAYS_OF_MONTH = ("01", "05", "10", "15", "20", "25")
ROUND_DIGITS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_SIZES = np.outer(10.0 ** np.arange(-3, 5), ROUND_DIGITS).ravel().round(DECIMALS)
_TAILS = np.array([0.01, 0.99])  # the quantiles between which thresholds are sought
_SPACINGS = np.outer(10.0 ** np.arange(-3, 5), (1, 2, 5)).ravel()


def round_thresholds(variable: Variable, values: Floats) -> Floats:
    """Round values of `variable`, within its usual range, that cut `values` in two."""
    seen = np.sort(values[np.isfinite(values)])
    if not len(seen):
        return np.empty(0)
    if variable.kind is Kind.DATE:
        days = np.arange(int(seen[0]), int(seen[-1]) + 1)
        cuts = days[_round_days()[days % YEAR_DAYS]].astype(np.float64)
    else:
        spacing = _spacing(variable, seen)
        ranks = np.arange(len(seen))  # quantiles, read off values that are already sorted
        first, last = np.interp(_TAILS * ranks[-1], ranks, seen) // spacing
        cuts = (spacing * np.arange(first, last + 2)).round(DECIMALS)
    cuts = cuts[(cuts > max(seen[0], variable.low)) & (cuts <= variable.high)]
    return cuts if len(seen) == len(values) else np.append(cuts, NOT_YET)


@cache
def _round_days() -> Mask:
    return np.array([write_date(day)[:2] in ROUND_DAYS_OF_MONTH for day in range(YEAR_DAYS)])


def _spacing(variable: Variable, values: Floats) -> float:
    """The variable's step, or a coarser one where its values spread widely."""
    fine_enough = values.std() / 4 >= _SPACINGS
    return float(_SPACINGS.max(where=fine_enough, initial=variable.step))


def round_origin(variable: Variable, values: Floats) -> float | None:
    """A round value near the typical one, from which a formula counts.

    An amount that can be nil needs none, as in a balance: "130 - 0.8 * stock".
    """
    if variable.low == 0:
        return None
    return float(to_step(np.array(np.median(values)), _spacing(variable, values)).round(DECIMALS))


def round_coefficients(smallest: float, largest: float) -> Floats:
    """Round numbers of either sign whose size is between the two."""
    sizes = _SIZES[np.searchsorted(_SIZES, smallest) : np.searchsorted(_SIZES, largest)]
    return np.concatenate([-sizes, sizes])


def next_round(coefficient: float, way: int) -> float:
    """The round number of the same sign that is next larger (way 1) or smaller (way −1)."""
    rung = np.abs(_SIZES - abs(coefficient)).argmin() + way
    return float(np.sign(coefficient) * _SIZES.take(rung, mode="clip"))
