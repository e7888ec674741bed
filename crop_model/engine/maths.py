"""Arithmetic that vectorises: float32 throughout, without branches or library calls.

A bare literal such as 1.0 is a float64 and would halve the speed of all that it touches, so
equations use these constants, or their own made with `Real`.
"""

from typing import TypeAlias

import numpy as np

from crop_model.engine.lanes import equation
from crop_model.state import Real

Condition: TypeAlias = bool | np.bool_

ZERO = Real(0.0)
HALF = Real(0.5)
ONE = Real(1.0)
TINY = Real(1e-6)  # keeps 0/0 out of a field with no crop
NOT_YET = Real(np.inf)
KG_HA_PER_G_M2 = Real(10.0)
LN_2 = Real(np.log(2))
MANTISSA_BITS = 23


@equation
def where(condition: Condition, if_true: Real, if_false: Real) -> Real:
    return if_true if condition else if_false


@equation
def stored(value: Real) -> Real:
    """A state variable's new value, in a form that is safe where it may be its old one.

    Adding zero stops LLVM from writing with a masked store, which is very slow on AMD processors.
    """
    return value + ZERO


@equation
def updated(current: Real, condition: Condition, new: Real) -> Real:
    """`new` where the condition holds. For a state variable that is otherwise left as it is."""
    return stored(where(condition, new, current))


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
    return stored(minimum(event_day, where(reached, today, NOT_YET)))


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
    """eˣ within 10⁻⁵, level beyond ±80: 2ⁿ times the Taylor series of what is left of x."""
    x = minimum(maximum(exponent, Real(-80.0)), Real(80.0))
    doublings: Real = np.rint(x * (ONE / LN_2))
    rest = x - doublings * LN_2
    square = rest * rest
    tail = (HALF + rest * Real(1 / 6)) + square * (Real(1 / 24) + rest * Real(1 / 120))
    return _doubled((ONE + rest) + square * tail, np.int32(doublings))


@equation
def log(value: Real) -> Real:
    """ln x within 10⁻⁵, for x > 0: n ln 2, plus the series of 2 artanh z for x / 2ⁿ near 1."""
    doublings = np.int32(np.int32(_bits(value) - _bits(Real(0.5**0.5))) >> MANTISSA_BITS)
    near_one = _doubled(value, np.int32(-doublings))
    z = (near_one - ONE) / (near_one + ONE)
    square = z * z
    return Real(doublings) * LN_2 + z * (Real(2) + square * (Real(2 / 3) + square * Real(2 / 5)))


@equation
def _bits(value: Real) -> np.int32:
    return Real(value).view(np.int32)


@equation
def _doubled(value: Real, times: np.int32) -> Real:
    """value × 2ⁿ, by adding n to the exponent as it is stored."""
    return np.int32(_bits(value) + (times << MANTISSA_BITS)).view(Real)
