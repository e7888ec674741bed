"""The compiled loop over blocks of seasons and over days.

At each step every lane of a block lives its own next day, with no mask. A season is copied out
on the morning that it stops, and what its lane computes after that is thrown away. So a season's
result cannot depend on its neighbours.
"""

import numpy as np
from numpy.typing import NDArray

from crop_model.engine import twins
from crop_model.engine.compiling import Kernel
from crop_model.engine.lanes import LANES, Block, aligned_block, equation, highest, lowest, prefetch
from crop_model.engine.maths import NOT_YET, ONE, ZERO, first_day, happened, maximum, minimum, where
from crop_model.parameters import KERNEL_NAMES, parameters_in
from crop_model.processes.day import Today, assess_grain, simulate_day
from crop_model.processes.groups import ProcessParameters
from crop_model.state import CONSTANT_ROWS, ROW_NAMES, ROWS, STORED_ROWS, WEATHER_NAMES, Real

DAY = ROWS["day"]
DAYLENGTH = ROWS["daylength_h"]
HARVEST_DAY = ROWS["harvest_day"]
WEATHER_ROWS = len(WEATHER_NAMES)

# More rows of the working block. The first two hold infinity once a lane has stopped.
START_DAY, DAYS_LEFT, DEADLINE, DAYS_TO_INPUT = range(len(ROW_NAMES), len(ROW_NAMES) + 4)


@equation
def _copy_lane(source: Block, target: Block, lane: int) -> None:
    for row in range(CONSTANT_ROWS, STORED_ROWS):
        target[row, lane] = source[row, lane]


@equation
def _copy_rows(source: Block, target: Block, first_row: int) -> None:
    for row in range(source.shape[0]):
        for lane in range(source.shape[1]):  # with LANES here, LLVM unrolls and does not vectorise
            target[first_row + row, lane] = source[row, lane]


@equation
def _days_left(block: Block, lane: int, deadline_day: Real, event_row: int) -> Real:
    """The days known to remain: to the deadline, or the morning after the event or harvest."""
    event_day = minimum(block[event_row, lane], block[HARVEST_DAY, lane])
    return maximum(minimum(event_day + ONE, deadline_day) - block[DAY, lane], ZERO)


@equation
def _load(stored: Block, work: Block, event_row: int) -> Today:
    """Bring a block in. The first day is infinity if no season has to move."""
    for lane in range(LANES):
        moves = _days_left(stored, lane, work[DEADLINE, lane], event_row) > ZERO
        work[START_DAY, lane] = where(moves, stored[DAY, lane], NOT_YET)
    first = lowest(work, START_DAY)
    if happened(first):
        _copy_rows(stored, work, 0)
    for lane in range(LANES):  # idle lanes join the first, so that they call for no more processes
        work[DAY, lane] = where(happened(work[START_DAY, lane]), work[START_DAY, lane], first)
    return Today(first, highest(work, DAY))


@equation
def _read_weather(days: Block, daylengths: Block, work: Block, today: Today) -> None:
    last_day = len(days) - 1
    if today.first == today.last:
        _copy_rows(days[int(today.first)], work, STORED_ROWS)
        _copy_rows(daylengths[int(today.first)], work, DAYLENGTH)
    else:
        for lane in range(LANES):
            day = np.uint32(minimum(work[DAY, lane], Real(last_day)))
            for row in range(WEATHER_ROWS):
                work[STORED_ROWS + row, lane] = days[day, row, lane]
            work[DAYLENGTH, lane] = daylengths[day, 0, lane]
    prefetch(days[min(int(today.last) + 1, last_day)])


@equation
def _add_inputs_due(work: Block, schedule: Block, due_rows: NDArray[np.intp]) -> Real:
    """Add today's entries to what is due, and return the days until a lane has another."""
    for lane in range(LANES):
        work[DAYS_TO_INPUT, lane] = NOT_YET
    for entry in range(schedule.shape[0]):
        row = due_rows[entry]
        for lane in range(schedule.shape[2]):
            day, amount = schedule[entry, 0, lane], schedule[entry, 1, lane]
            work[row, lane] += where(day == work[DAY, lane], amount, ZERO)
        for lane in range(schedule.shape[2]):
            wait = schedule[entry, 0, lane] - work[DAY, lane]
            work[DAYS_TO_INPUT, lane] = first_day(work[DAYS_TO_INPUT, lane], wait > ZERO, wait)
    return lowest(work, DAYS_TO_INPUT)


@equation
def _store_stopped(work: Block, stored: Block, event_row: int) -> bool:
    """Copy out the lanes that stop this morning, and say whether any other is still to stop."""
    for lane in range(LANES):
        left = _days_left(work, lane, work[DEADLINE, lane], event_row)
        work[DAYS_LEFT, lane] = where(happened(work[START_DAY, lane]), left, NOT_YET)
    if lowest(work, DAYS_LEFT) > ZERO:
        return True
    if highest(work, DAYS_LEFT) == ZERO:  # when all stop together, whole rows are quicker to copy
        _copy_rows(work[CONSTANT_ROWS:STORED_ROWS], stored, CONSTANT_ROWS)
        return False
    for lane in range(LANES):
        if work[DAYS_LEFT, lane] == ZERO:
            _copy_lane(work, stored, lane)
            work[START_DAY, lane] = NOT_YET
    return bool(happened(lowest(work, START_DAY)))


@equation
def _run(
    stored: Block,
    days: Block,
    daylengths: Block,
    schedule: Block,
    due_rows: NDArray[np.intp],
    event_row: int,
    parameters: ProcessParameters,
    work: Block,
) -> None:
    today = _load(stored, work, event_row)
    running, may_be_due, days_to_input = happened(today.first), True, ZERO
    while running:
        _read_weather(days, daylengths, work, today)
        if days_to_input == ZERO:
            days_to_input, may_be_due = _add_inputs_due(work, schedule, due_rows), True

        may_be_due = simulate_day(work, today, parameters, may_be_due)

        today, days_to_input = Today(today.first + ONE, today.last + ONE), days_to_input - ONE
        for lane in range(LANES):
            work[DAY, lane] += ONE
        running = _store_stopped(work, stored, event_row)


def _advance(
    states: Block,
    weather: Block,
    daylength: Block,
    schedule: Block,
    due_rows: NDArray[np.intp],
    deadline_days: Block,
    event_row: int,
    parameter_rows: Block,
    work: Block,
) -> None:
    for index in range(len(states)):
        parameters = parameters_in(parameter_rows[index % len(parameter_rows)])
        stored, days, daylengths = states[index], weather[index], daylength[index % len(daylength)]
        # Weather is read faster on a shared day, so seasons bound for one date first draw level.
        date, end = lowest(deadline_days, index), Real(len(days))
        is_dated = event_row == HARVEST_DAY and date == highest(deadline_days, index) < end
        for is_last_leg in range(0 if is_dated else 1, 2):
            meeting_day = NOT_YET if is_last_leg else highest(stored, DAY)
            for lane in range(LANES):
                work[DEADLINE, lane] = minimum(deadline_days[index, lane], meeting_day)
            _run(stored, days, daylengths, schedule[index], due_rows, event_row, parameters, work)
        assess_grain(stored, parameters)


twins.load_as(parameters_in, parameters_in(np.zeros(len(KERNEL_NAMES), Real)))
_compiled_advance = Kernel(_advance)


def advance(
    states: Block,
    weather: Block,
    daylength: Block,
    schedule: Block,
    due_rows: NDArray[np.intp],
    deadline_days: Block,
    event_row: int,
    parameter_rows: Block,
) -> None:
    """Move `states` [blocks, rows, lanes] on, in place, each to its event or its deadline.

    `weather` and `daylength` are as in a `Forcing`. `schedule` is [blocks, entries, day or amount,
    lanes], and `due_rows` [entries] names the row of the state to which each entry adds.
    `parameter_rows` holds a row of parameters for each block, or one for all.
    """
    if not states.flags.c_contiguous or states.dtype != Real:
        raise TypeError("The kernel moves only contiguous states in single precision.")
    if parameter_rows.shape[1:] != (len(KERNEL_NAMES),):
        raise TypeError("The kernel reads every parameter of the processes from each row.")
    _compiled_advance(
        states,
        np.ascontiguousarray(weather, Real),
        np.ascontiguousarray(daylength, Real),
        np.ascontiguousarray(schedule, Real),
        np.ascontiguousarray(due_rows, np.intp),
        np.ascontiguousarray(deadline_days, Real),
        event_row,
        np.ascontiguousarray(parameter_rows, Real),
        aligned_block(DAYS_TO_INPUT + 1),
    )
