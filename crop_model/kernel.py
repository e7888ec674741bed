"""The compiled loop over blocks of seasons and over days.

Every lane of a block is computed every day, with no mask. A season is copied into its lane on
the morning that it resumes and copied out on the morning that it stops; what the lane computes
before and after is thrown away. So a season's result cannot depend on its neighbours.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numba

from crop_model.day import assess_grain, simulate_day
from crop_model.lanes import (
    COMPILER_OPTIONS,
    LANES,
    Block,
    aligned_block,
    equation,
    highest,
    lowest,
    prefetch,
)
from crop_model.maths import NOT_YET, ONE, ZERO, happened, maximum, minimum, where
from crop_model.processes import Processes
from crop_model.state import GIVEN_ROWS, ROW_NAMES, ROWS, STORED_ROWS, Real

DAY = ROWS["day"]
HARVEST_DAY = ROWS["harvest_day"]
NITROGEN_DUE = ROWS["nitrogen_due_kg_ha"]
IRRIGATION = ROWS["irrigation_mm"]

# Two more rows of the working block. Both hold infinity once a lane has stopped.
RESUME_DAY, STOP_MORNING = len(ROW_NAMES), len(ROW_NAMES) + 1


@equation
def _copy_lane(source: Block, target: Block, lane: int) -> None:
    for row in range(GIVEN_ROWS, STORED_ROWS):
        target[row, lane] = source[row, lane]


@equation
def _copy_rows(source: Block, target: Block, first_row: int) -> None:
    for row in range(source.shape[0]):
        for lane in range(source.shape[1]):  # with LANES here, LLVM unrolls and does not vectorise
            target[first_row + row, lane] = source[row, lane]


@equation
def _stop_morning(block: Block, lane: int, deadline_day: Real, event_row: int) -> Real:
    """As far as is known: the deadline, or the morning after the event or the harvest."""
    event_day = minimum(block[event_row, lane], block[HARVEST_DAY, lane])
    return minimum(event_day + ONE, deadline_day)


@equation
def _period_of(schedule: Block, from_day: Real) -> tuple[Real, Real]:
    """The first and last days of the entries that are not past in every lane."""
    first, last = NOT_YET, ZERO
    for entry in schedule:
        if highest(entry, 0) >= from_day:
            first, last = minimum(first, lowest(entry, 0)), maximum(last, highest(entry, 0))
    return first, last


@equation
def _add_inputs_due(work: Block, row: int, schedule: Block, today: Real) -> None:
    for entry in range(schedule.shape[0]):
        for lane in range(LANES):
            due = schedule[entry, 0, lane] == today
            work[row, lane] += where(due, schedule[entry, 1, lane], ZERO)


@equation
def _load(stored: Block, work: Block, deadlines: Block, event_row: int) -> Real:
    """Bring a block in, and return the day on which its last lane resumes."""
    _copy_rows(stored, work, 0)
    last_resumption = ZERO
    for lane in range(LANES):
        day = stored[DAY, lane]
        resumes = day < _stop_morning(stored, lane, deadlines[lane], event_row)
        work[RESUME_DAY, lane] = where(resumes, day, NOT_YET)
        last_resumption = maximum(last_resumption, where(resumes, day, ZERO))
    return last_resumption


@equation
def _store_stopped(work: Block, stored: Block, deadlines: Block, event_row: int) -> bool:
    """Copy out the lanes that stop this morning, and say whether any other is still to stop."""
    morning = work[DAY, 0]
    for lane in range(LANES):
        stop = _stop_morning(work, lane, deadlines[lane], event_row)
        work[STOP_MORNING, lane] = maximum(stop, work[RESUME_DAY, lane] + ONE)
    if lowest(work, STOP_MORNING) > morning:
        return True
    for lane in range(LANES):
        if work[STOP_MORNING, lane] <= morning:
            _copy_lane(work, stored, lane)
            work[RESUME_DAY, lane] = NOT_YET
    return bool(happened(lowest(work, RESUME_DAY)))


def _advance(
    states: Block,
    weather: Block,
    nitrogen: Block,
    irrigation: Block,
    deadline_days: Block,
    event_row: int,
    parameters: Processes,
    work: Block,
) -> None:
    for index in range(len(states)):
        stored, days, deadlines = states[index], weather[index], deadline_days[index]
        last_resumption = _load(stored, work, deadlines, event_row)
        first_resumption = today = lowest(work, RESUME_DAY)
        first_dose, last_dose = _period_of(nitrogen[index], today)
        running = happened(today)
        while running:
            if first_resumption < today <= last_resumption:
                for lane in range(LANES):
                    if work[RESUME_DAY, lane] == today:
                        _copy_lane(stored, work, lane)
            _copy_rows(days[int(today)], work, STORED_ROWS)
            prefetch(days[min(int(today) + 1, len(days) - 1)])
            work[IRRIGATION] = ZERO
            _add_inputs_due(work, IRRIGATION, irrigation[index], today)
            if first_dose <= today <= last_dose:
                _add_inputs_due(work, NITROGEN_DUE, nitrogen[index], today)

            simulate_day(work, today, parameters)

            today += ONE
            work[DAY] = today
            running = _store_stopped(work, stored, deadlines, event_row)
        assess_grain(stored, parameters)


def _compile(function: Callable[..., None]) -> Callable[..., None]:
    """Compile on first use, and cache under a digest of the package's sources.

    Numba alone would notice an edit to this file, but not to an equation in another.
    """
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    function.__qualname__ += "_" + hashlib.sha256(sources).hexdigest()[:16]
    options = {"nogil": True, "no_cfunc_wrapper": True, "_nrt": False, **COMPILER_OPTIONS}
    try:
        compiled: Callable[..., None] = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        compiled = numba.njit(**options)(function)
    return compiled


_compiled_advance = _compile(_advance)


def advance(
    states: Block,
    weather: Block,
    nitrogen: Block,
    irrigation: Block,
    deadline_days: Block,
    event_row: int,
    parameters: Processes,
) -> None:
    """Move `states` [blocks, rows, lanes] on, in place, each to its event or its deadline.

    `weather` is [blocks, days, variable, lanes]. The schedules `nitrogen` and `irrigation` are
    [blocks, entries, day or amount, lanes].
    """
    work = aligned_block(STOP_MORNING + 1)
    _compiled_advance(
        states, weather, nitrogen, irrigation, deadline_days, event_row, parameters, work
    )
