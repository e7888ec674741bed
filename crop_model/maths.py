"""Arithmetic that vectorises: float32 throughout, without branches or library calls.

A bare literal such as 1.0 is a float64 and would halve the speed of all that it touches, so
equations use these constants, or their own made with `Real`.
"""

from typing import TypeAlias

import numpy as np

from crop_model.lanes import equation
from crop_model.state import Real

Condition: TypeAlias = bool | np.bool_

ZERO = Real(0.0)
HALF = Real(0.5)
ONE = Real(1.0)
TINY = Real(1e-6)  # keeps 0/0 out of a field with no crop
NOT_YET = Real(np.inf)
KG_HA_PER_G_M2 = Real(10.0)


@equation
def where(condition: Condition, if_true: Real, if_false: Real) -> Real:
    return if_true if condition else if_false


@equation
def updated(current: Real, condition: Condition, new: Real) -> Real:
    """`new` where the condition holds. For a state variable that is otherwise left as it is.

    Adding zero stops LLVM from making this a masked store, which is very slow on AMD processors.
    """
    return where(condition, new, current) + ZERO


@equation
def minimum(first: Real, second: Real) -> Real:
    return first if first < second else second


@equation
def maximum(first: Real, second: Real) -> Real:
    return first if first > second else second


@equation
def fraction(value: Real) -> Real:
    """The value, held between 0 and 1."""
    return minimum(maximum(value, ZERO), ONE)


@equation
def ramp(value: Real, zero_at: Real, one_at: Real) -> Real:
    """A straight line from 0 to 1, level beyond both ends. It may rise or fall."""
    return fraction((value - zero_at) * (ONE / (one_at - zero_at)))


@equation
def happened(event_day: Real) -> Condition:
    return event_day < NOT_YET


@equation
def awaited(event_day: Real) -> Condition:
    return event_day >= NOT_YET


@equation
def first_day(event_day: Real, reached: Condition, today: Real) -> Real:
    """The day of an event: today if it is reached for the first time."""
    return updated(event_day, reached & awaited(event_day), today)


@equation
def colimited(first: Real, second: Real) -> Real:
    """A minimum with its corner rounded, as in a field whose plants are not all alike.

    (a⁻⁴ + b⁻⁴)^(−1/4): 84 % of two equal limits, 98.5 % of one that is half the other.
    """
    lesser = minimum(first, second)
    ratio = lesser / (maximum(first, second) + TINY)
    square = ratio * ratio
    root: Real = np.sqrt(np.sqrt(ONE + square * square))
    return lesser / root


@equation
def exp(exponent: Real) -> Real:
    """eˣ within 10⁻⁵ for |x| ≤ 12, level beyond: the Taylor series of e^(x/64), squared 6 times."""
    x = minimum(maximum(exponent, Real(-12.0)), Real(12.0)) * Real(1 / 64)
    tail = Real(1 / 24) + x * (Real(1 / 120) + x * Real(1 / 720))
    result = ONE + x * (ONE + x * (HALF + x * (Real(1 / 6) + x * tail)))
    for _ in range(6):
        result *= result
    return result


@equation
def log(value: Real) -> Real:
    """ln x within 10⁻⁵ for 1/40 ≤ x ≤ 40: the series of 2 artanh z on the eighth root of x."""
    root: Real = np.sqrt(np.sqrt(np.sqrt(value)))
    z = (root - ONE) / (root + ONE)
    square = z * z
    series = ONE + square * (Real(1 / 3) + square * (Real(1 / 5) + square * Real(1 / 7)))
    return Real(16.0) * z * series
