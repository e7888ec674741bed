"""Tests for faulty values, one variable at a time. Each takes the values that exist, by date.

The thresholds are ours. They lie beyond anything in some 600 years of sound European series,
the droughts of 1976 and 2003 included.
"""

import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from weather.notes import Note
from weather.year import YEAR_DAYS, day_index, day_length_h, extraterrestrial_mj_m2

Values: TypeAlias = "pd.Series[float]"
Mask: TypeAlias = "pd.Series[bool]"

# A stuck sensor: pairs of a threshold, and the days in a row with one same value above it.
STUCK_RUNS = {
    "tmin": ((-np.inf, 10),),
    "tmax": ((-np.inf, 10),),
    "rain": ((0, 30), (1, 20)),
    "radiation": ((0, 10), (8, 6)),
    "sunshine": ((-np.inf, 40),),
}
FROZEN_LOGGER_DAYS = 5
NO_RANGE_C, NO_RANGE_DAYS = 1.0, 10
CEILINGS_C = {"tmin": (24, 35), "tmax": (32, 50)}  # in midwinter and in midsummer
MIDSUMMER_DAY = 200
COLDEST_C = -55
SPIKE_C = 22  # from the median of the days around
JUMP_C = 18  # from the day before and from the day after
MOST_RAIN_MM = 600
PROJECTED_RANGES = {"tmin": (COLDEST_C, 45), "tmax": (COLDEST_C, 60), "rain": (0, 1000)}
LONGEST_SHELTER_DAYS = 150
# What the clearness index is multiplied by when the radiation is in another unit.
RADIATION_UNITS = {"kWh/m²": 1 / 3.6, "W/m²": 1 / 0.0864, "J/cm²": 100, "kJ/m²": 1000}


class Fault(NamedTuple):
    days: Mask
    symptom: Note  # follows the variable's name
    is_other_unit: bool = False


def in_runs(mask: Mask, min_days: float) -> Mask:
    marked = mask.to_numpy()
    run = np.cumsum(~marked)
    return pd.Series(marked & (np.bincount(run, marked)[run] >= min_days), mask.index)


def _stretches(mask: Mask, gap_days: int, min_count: int) -> Mask:
    """The runs from the first to the last of at least `min_count` closely marked days."""
    joined = ~in_runs(~mask, gap_days) & mask.cummax() & mask[::-1].cummax()[::-1]
    return joined & (mask.groupby((~joined).cumsum()).transform("sum") >= min_count)


def _stuck(values: Values, variable: str) -> Fault:
    run = (values != values.shift()).cumsum()
    run_days = run.groupby(run).transform("size")
    stuck = [(values > threshold) & (run_days >= days) for threshold, days in STUCK_RUNS[variable]]
    return Fault(reduce(operator.or_, stuck), _STUCK)


def thermometer_faults(tmin_c: Values, tmax_c: Values) -> Iterator[Fault]:
    """The faults that show only in the two temperatures together."""
    range_c = tmax_c - tmin_c
    run = ((tmin_c != tmin_c.shift()) | (tmax_c != tmax_c.shift())).cumsum()
    run_days = run.groupby(run).transform("size")
    # A logger that is off writes zeros, or a code such as -9.9.
    is_off = (range_c == 0) & ((tmin_c == 0) | ((tmin_c < 0) & (run_days > 1)))
    yield Fault(is_off, Note("equals tmax at 0 or a code"))
    yield Fault((range_c != 0) & (run_days >= FROZEN_LOGGER_DAYS), _STUCK)
    yield Fault(
        in_runs(range_c.abs() < NO_RANGE_C, NO_RANGE_DAYS) & ~is_off,
        Note("hardly differs from tmax, as from a dead probe"),
    )


def _in_unit(unit: str) -> Note:
    return Note("seems to change unit, to {unit}", unit=unit)


_STUCK = Note("is constant, as from a stuck sensor")
_IMPOSSIBLE = Note("holds impossible values")


def _temperature_faults(values: Values, _: float) -> Iterator[Fault]:
    variable = str(values.name)
    yield _stuck(values, variable)
    day = day_index(pd.DatetimeIndex(values.index))
    summer = (1 + np.cos(2 * np.pi * (day - MIDSUMMER_DAY) / YEAR_DAYS)) / 2
    too_warm = values > np.interp(summer, (0, 1), CEILINGS_C[variable])
    other = _stretches(too_warm, gap_days=20, min_count=15)
    unit = "K" if values[other].min() > 220 else "°F" if values[other].max() < 115 else "1/10 °C"
    yield Fault(other, _in_unit(unit), is_other_unit=True)
    departure_c = (values - values.rolling("21D", center=True).median()).abs()
    # A cold wave takes days to come or to go, and its frost must be kept.
    is_sudden = np.minimum(values.diff().abs(), values.diff(-1).abs()) > JUMP_C
    is_spike = departure_c > np.where(is_sudden, SPIKE_C, 1.5 * SPIKE_C)
    yield Fault(too_warm | (values < COLDEST_C) | is_spike, _IMPOSSIBLE)


def blocked_gauge(rain_mm: Values) -> Mask:
    """Spells without rain in which the station would usually count 30 days of it.

    The second level finds a gauge that only trickles, and inches or centimetres.
    """
    blocked = pd.Series(False, rain_mm.index)
    for level_mm, shortest_days, longest_days in ((0.0, 60, 150), (0.2, 75, 180), (3, 150, 220)):
        is_dry = rain_mm[~blocked] <= level_mm
        wet_share = (~is_dry[~in_runs(is_dry, shortest_days)]).mean()
        days = np.clip(30 / wet_share, shortest_days, longest_days) if wet_share > 0 else 150
        blocked |= in_runs(is_dry, days).reindex(blocked.index, fill_value=False)
    return blocked


def _rain_faults(values: Values, _: float) -> Iterator[Fault]:
    yield _stuck(values, "rain")
    yield Fault(~values.between(0, MOST_RAIN_MM), _IMPOSSIBLE)
    repeats = values == values.shift()
    running = _stretches(repeats & (values >= 5), gap_days=20, min_count=8)
    running |= repeats & (values >= 50)
    # A total starts to build up before its first repeat, and goes on after its last.
    climb = (~(values >= values.shift()) | (values.shift() == 0)).cumsum()
    yield Fault(
        running.groupby(climb).transform("any"),
        Note("repeats its amounts, as a running total or a code would"),
    )
    # In tenths, an ordinary wet day passes for a downpour.
    downpours = _stretches(values >= 40, gap_days=45, min_count=15)
    stretch = (~downpours).cumsum()
    tenths = downpours & (values.where(downpours).groupby(stretch).transform("mean") > 11)
    yield Fault(tenths, _in_unit("1/10 mm"), is_other_unit=True)
    yield Fault(blocked_gauge(values), BLOCKED_GAUGE)


BLOCKED_GAUGE = Note("is nil or nearly so, as from a blocked gauge")


def clearness_index(radiation_mj_m2: Values, latitude_deg: float) -> Values:
    """Radiation over that at the top of the atmosphere: 0.75 on a clear day, 0.15 on a dull one."""
    day = day_index(pd.DatetimeIndex(radiation_mj_m2.index))
    return radiation_mj_m2 / np.maximum(extraterrestrial_mj_m2(latitude_deg)[day], 1)


def _radiation_faults(values: Values, latitude_deg: float) -> Iterator[Fault]:
    clearness = clearness_index(values, latitude_deg)
    dead = Note("is nil or nearly so, as from a dead sensor")
    dim = clearness[values > 0] < 0.24
    bright = _stretches(clearness > 1, gap_days=45, min_count=8)
    for stretch in (in_runs(dim, 90), in_runs(bright, 90)):
        ratio = clearness[stretch[stretch].index].median() / 0.45
        for unit, scale in RADIATION_UNITS.items():
            if 0.6 < ratio / scale < 1.6:
                yield Fault(stretch, _in_unit(unit), is_other_unit=True)
    yield Fault((values <= 0) | in_runs(clearness[values > 0] < 0.06, 7), dead)
    yield _stuck(values, "radiation")
    yield Fault(
        in_runs(dim, 30) | in_runs(clearness[values > 0] < 0.42, 120),  # no clear day: PAR, or dirt
        Note("is too low, as from a dirty sensor"),
    )
    yield Fault(
        bright | (clearness > 1),
        Note("is more than the sun gives"),
    )


def _sunshine_faults(values: Values, latitude_deg: float) -> Iterator[Fault]:
    yield _stuck(values, "sunshine")
    longest_h = day_length_h(latitude_deg)[day_index(pd.DatetimeIndex(values.index))] + 2
    yield Fault((values < 0) | (values > longest_h), _IMPOSSIBLE)


_TESTS: dict[str, Callable[[Values, float], Iterator[Fault]]] = {
    "tmin": _temperature_faults,
    "tmax": _temperature_faults,
    "rain": _rain_faults,
    "radiation": _radiation_faults,
    "sunshine": _sunshine_faults,
}


def _projection_faults(values: Values, latitude_deg: float) -> Iterator[Fault]:
    """A model has no instrument to fail, and its droughts and heat may be beyond any record."""
    variable = str(values.name)
    if variable not in PROJECTED_RANGES:
        yield from _TESTS[variable](values, latitude_deg)
        return
    yield Fault(~values.between(*PROJECTED_RANGES[variable]), _IMPOSSIBLE)
    yield _stuck(values, variable)
    if variable == "rain":
        yield Fault(in_runs(values == 0, YEAR_DAYS), Note("is nil for a year or more"))


def find_faults(values: Values, latitude_deg: float, is_projected: bool = False) -> Iterator[Fault]:
    """The faults of a series that is named after its variable. A day has one at most."""
    values = values.dropna()
    found = pd.Series(False, values.index)
    if values.empty:
        return
    tests = _projection_faults if is_projected else _TESTS[str(values.name)]
    for fault in tests(values, latitude_deg):
        days = fault.days.reindex(values.index, fill_value=False) & ~found
        if days.any():
            found |= days
            yield fault._replace(days=days)
