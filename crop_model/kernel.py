"""The compiled loop over blocks of seasons and over days.

Every lane of a block is computed every day, with no mask. A season is copied into its lane on
the morning that it resumes and copied out on the morning that it stops; what the lane computes
before and after is thrown away. So a season's result cannot depend on its neighbours.
"""

import numpy as np
from numpy.typing import NDArray

from crop_model.engine.compiling import Kernel
from crop_model.engine.lanes import LANES, Block, aligned_block, equation, highest, lowest, prefetch
from crop_model.engine.maths import NOT_YET, ONE, ZERO, first_day, happened, maximum, minimum, where
from crop_model.processes.day import assess_grain, simulate_day
from crop_model.processes.groups import Processes
from crop_model.state import GIVEN_ROWS, ROW_NAMES, ROWS, STORED_ROWS, Real

DAY = ROWS["day"]
DAYLENGTH = ROWS["daylength_h"]
HARVEST_DAY = ROWS["harvest_day"]

# More rows of the working block. The first two hold infinity once a lane has stopped.
RESUME_DAY, STOP_MORNING, NEXT_INPUT_DAY = range(len(ROW_NAMES), len(ROW_NAMES) + 3)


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
def _fill(block: Block, row: int, value: Real) -> None:
    for lane in range(LANES):
        block[row, lane] = value


@equation
def _stop_morning(block: Block, lane: int, deadline_day: Real, event_row: int) -> Real:
    """As far as is known: the deadline, or the morning after the event or the harvest."""
    event_day = minimum(block[event_row, lane], block[HARVEST_DAY, lane])
    return minimum(event_day + ONE, deadline_day)


@equation
def _add_inputs_due(work: Block, schedule: Block, due_rows: NDArray[np.intp], today: Real) -> Real:
    """Add today's entries to what is due, and return the next day that has any."""
    _fill(work, NEXT_INPUT_DAY, NOT_YET)
    for entry in range(schedule.shape[0]):
        row = due_rows[entry]
        for lane in range(schedule.shape[2]):
            day, amount = schedule[entry, 0, lane], schedule[entry, 1, lane]
            work[row, lane] += where(day == today, amount, ZERO)
        for lane in range(schedule.shape[2]):
            day = schedule[entry, 0, lane]
            work[NEXT_INPUT_DAY, lane] = first_day(work[NEXT_INPUT_DAY, lane], day > today, day)
    return lowest(work, NEXT_INPUT_DAY)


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
    if highest(work, STOP_MORNING) <= morning:  # on a fixed date, whole rows are quicker to copy
        _copy_rows(work[GIVEN_ROWS:STORED_ROWS], stored, GIVEN_ROWS)
        return False
    for lane in range(LANES):
        if work[STOP_MORNING, lane] <= morning:
            _copy_lane(work, stored, lane)
            work[RESUME_DAY, lane] = NOT_YET
    return bool(happened(lowest(work, RESUME_DAY)))


def _advance(
    states: Block,
    weather: Block,
    daylength: Block,
    schedule: Block,
    due_rows: NDArray[np.intp],
    deadline_days: Block,
    event_row: int,
    parameters: Processes,
    work: Block,
) -> None:
    for index in range(len(states)):
        stored, days, deadlines = states[index], weather[index], deadline_days[index]
        daylengths = daylength[index % len(daylength)]
        last_resumption = _load(stored, work, deadlines, event_row)
        first_resumption = next_input_day = today = lowest(work, RESUME_DAY)
        running, may_be_due = happened(today), True
        while running:
            if first_resumption < today <= last_resumption:
                for lane in range(LANES):
                    if work[RESUME_DAY, lane] == today:
                        _copy_lane(stored, work, lane)
                may_be_due = True
            _copy_rows(days[int(today)], work, STORED_ROWS)
            _copy_rows(daylengths[int(today)], work, DAYLENGTH)
            prefetch(days[min(int(today) + 1, len(days) - 1)])
            if today == next_input_day:
                next_input_day = _add_inputs_due(work, schedule[index], due_rows, today)
                may_be_due = True

            may_be_due = simulate_day(work, today, parameters, may_be_due)

            today += ONE
            _fill(work, DAY, today)
            running = _store_stopped(work, stored, deadlines, event_row)
        assess_grain(stored, parameters)


_compiled_advance = Kernel(_advance)


def advance(
    states: Block,
    weather: Block,
    daylength: Block,
    schedule: Block,
    due_rows: NDArray[np.intp],
    deadline_days: Block,
    event_row: int,
    parameters: Processes,
) -> None:
    """Move `states` [blocks, rows, lanes] on, in place, each to its event or its deadline.

    `weather` and `daylength` are as in a `Forcing`. `schedule` is [blocks, entries, day or amount,
    lanes], and `due_rows` [entries] names the row of the state to which each entry adds.
    """
    if not states.flags.c_contiguous or states.dtype != Real:
        raise TypeError("The kernel moves only contiguous states in single precision.")
    _compiled_advance(
        states,
        np.ascontiguousarray(weather, Real),
        np.ascontiguousarray(daylength, Real),
        np.ascontiguousarray(schedule, Real),
        np.ascontiguousarray(due_rows, np.intp),
        np.ascontiguousarray(deadline_days, Real),
        event_row,
        parameters,
        aligned_block(NEXT_INPUT_DAY + 1),
    )
