"""The only thresholds and coefficients that fitted rules may use: those a person would write."""

import numpy as np

from rules.dates import write_date
from rules.execution import Floats, to_step
from rules.sheet import DECIMALS
from rules.vocabulary import NOT_YET, Kind, Variable

ROUND_DAYS_OF_MONTH = ("01", "05", "10", "15", "20", "25")
ROUND_DIGITS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_SIZES = np.outer(10.0 ** np.arange(-3, 5), ROUND_DIGITS).ravel().round(DECIMALS)
_SPACINGS = np.outer(10.0 ** np.arange(-3, 5), (1, 2, 5)).ravel()


def round_thresholds(variable: Variable, values: Floats) -> Floats:
    """Round values of `variable`, within its usual range, that cut `values` in two."""
    seen = values[np.isfinite(values)]
    if not len(seen):
        return np.empty(0)
    if variable.kind is Kind.DATE:
        days = range(int(seen.min()), int(seen.max()) + 1)
        cuts = np.array([day for day in days if write_date(day)[:2] in ROUND_DAYS_OF_MONTH], float)
    else:
        spacing = _spacing(variable, seen)
        first, last = np.quantile(seen, (0.01, 0.99)) // spacing
        cuts = (spacing * np.arange(first, last + 2)).round(DECIMALS)
    cuts = cuts[(cuts > max(seen.min(), variable.low)) & (cuts <= variable.high)]
    return cuts if len(seen) == len(values) else np.append(cuts, NOT_YET)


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
