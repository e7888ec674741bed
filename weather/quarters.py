"""The four quarters of the year: winter (December–February), spring, summer and autumn."""

import numpy as np
from numpy.typing import ArrayLike

from weather.year import MONTH_DAYS, Floats

QUARTERS = ("winter", "spring", "summer", "autumn")
QUARTER_OF_MONTH = (np.arange(12) + 1) // 3 % 4
# [quarter, month]: straight lines between the middle months, January, April, July and October.
_LINES = np.array([np.interp(range(12), [0, 3, 6, 9], knot, period=12) for knot in np.eye(4)])


def quarterly_mean(monthly: ArrayLike, weights: ArrayLike = MONTH_DAYS) -> Floats:
    totals = np.bincount(QUARTER_OF_MONTH, np.multiply(monthly, weights))
    return np.asarray(totals / np.bincount(QUARTER_OF_MONTH, weights))


def through_quarters(quarterly: ArrayLike, shape: ArrayLike = (0.0,) * 12) -> Floats:
    """Twelve values with these quarterly means: `shape`, plus a broken line."""
    means = np.array([quarterly_mean(line) for line in _LINES])
    missing = np.subtract(quarterly, quarterly_mean(shape))
    return np.asarray(shape + missing @ np.linalg.solve(means, _LINES))


def ratios_through_quarters(
    quarterly: ArrayLike, shape: ArrayLike = (1.0,) * 12, weights: ArrayLike = MONTH_DAYS
) -> Floats:
    """As `through_quarters`, for ratios, which stay positive. `weights` are what they multiply."""
    ratios = np.maximum(shape, 1e-3)
    for _ in range(20):
        missing = np.maximum(quarterly, 1e-3) / quarterly_mean(ratios, weights)
        ratios = ratios * np.exp(np.log(missing) @ _LINES)
    return np.asarray(ratios)
