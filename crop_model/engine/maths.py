"""Arithmetic that vectorises: float32 throughout, without branches or library calls.

An equation may use these functions, the four operations, comparisons, `&`, `|` and `np.sqrt`.
"""

from functools import singledispatch
from typing import TypeAlias

import numpy as np

from crop_model.state import Real

Condition: TypeAlias = bool | np.bool_

ZERO = Real(0.0)
HALF = Real(0.5)
ONE = Real(1.0)
TINY = Real(1e-6)  # keeps 0/0 out of a field with no crop
NOT_YET = Real(np.inf)
KG_HA_PER_G_M2 = Real(10.0)
LN_2 = Real(np.log(2))
MANTISSA_BITS = np.int32(23)


@singledispatch
def where(condition: Condition, if_true: Real, if_false: Real) -> Real:
    return if_true if condition else if_false


def updated(current: Real, condition: Condition, new: Real) -> Real:
    """`new` where the condition holds. For a state variable that is otherwise left as it is."""
    return where(condition, new, current)


def minimum(first: Real, second: Real) -> Real:
    return where(first < second, first, second)


def maximum(first: Real, second: Real) -> Real:
    return where(first > second, first, second)


def fraction(value: Real) -> Real:
    """The value, held between 0 and 1."""
    return minimum(maximum(value, ZERO), ONE)


def ramp(value: Real, zero_at: Real, one_at: Real) -> Real:
    """A straight line from 0 to 1, level beyond both ends. It may rise or fall."""
    return fraction((value - zero_at) * (ONE / (one_at - zero_at)))


def happened(event_day: Real) -> Condition:
    return event_day < NOT_YET


def awaited(event_day: Real) -> Condition:
    return event_day >= NOT_YET


def first_day(event_day: Real, reached: Condition, today: Real) -> Real:
    """The day of an event: today if it is reached for the first time."""
    return minimum(event_day, where(reached, today, NOT_YET))


def colimited(first: Real, second: Real) -> Real:
    """A minimum with its corner rounded, as in a field whose plants are not all alike.

    (a⁻⁴ + b⁻⁴)^(−1/4): 84 % of two equal limits, 98.5 % of one that is half the other.
    """
    lesser = minimum(first, second)
    ratio = lesser / (maximum(first, second) + TINY)
    square = ratio * ratio
    root: Real = np.sqrt(np.sqrt(ONE + square * square))
    return lesser / root


def exp(exponent: Real) -> Real:
    """eˣ within 10⁻⁵, level beyond ±80: 2ⁿ times the Taylor series of what is left of x."""
    x = minimum(maximum(exponent, Real(-80.0)), Real(80.0))
    doublings: Real = np.rint(x * (ONE / LN_2))
    rest = x - doublings * LN_2
    square = rest * rest
    tail = (HALF + rest * Real(1 / 6)) + square * (Real(1 / 24) + rest * Real(1 / 120))
    return _doubled((ONE + rest) + square * tail, doublings.astype(np.int32))


def log(value: Real) -> Real:
    """ln x within 10⁻⁵, for x > 0: n ln 2, plus the series of 2 artanh z for x / 2ⁿ near 1."""
    doublings = (value.view(np.int32) - Real(0.5**0.5).view(np.int32)) >> MANTISSA_BITS
    near_one = _doubled(value, -doublings)
    z = (near_one - ONE) / (near_one + ONE)
    square = z * z
    series = z * (Real(2) + square * (Real(2 / 3) + square * Real(2 / 5)))
    return doublings.astype(Real) * LN_2 + series


def _doubled(value: Real, times: np.int32) -> Real:
    """value × 2ⁿ, by adding n to the exponent as it is stored."""
    return (value.view(np.int32) + (times << MANTISSA_BITS)).view(Real)
