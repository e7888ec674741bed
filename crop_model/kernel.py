"""The compiled loop over blocks of seasons and over days.

At each step every running season of a block lives its own next day. It is copied out on the
morning that it stops, and whatever its lane computes after that is thrown away. So a season's
result cannot depend on its neighbours.
"""

from dataclasses import replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crop_model.engine.compiling import Kernel, on_lanes
from crop_model.engine.lanes import EVERY_LANE, LANES, Block, Seasons, aligned_block, value_in
from crop_model.engine.maths import ONE, awaited, minimum
from crop_model.parameters import KERNEL_NAMES, parameters_in
from crop_model.processes.day import assess_grain, simulate_day
from crop_model.state import (
    CONSTANT_ROWS,
    ROW_NAMES,
    ROWS,
    STORED_ROWS,
    WEATHER_NAMES,
    OneSeason,
    Real,
)

DAY = ROWS["day"]
WEATHER_ROWS = range(STORED_ROWS, STORED_ROWS + len(WEATHER_NAMES))
DAYLENGTH_ROWS = range(ROWS["daylength_h"], ROWS["daylength_h"] + 1)
NEVER = 10_000  # days


@on_lanes
def _running(seasons: Seasons, event_row: int) -> Seasons:
    """Those that have not come to their deadline, nor to the morning after the event or harvest."""

    def stopping_day(season: OneSeason) -> Real:
        event_day = minimum(value_in(season, event_row), season.harvest_day)
        return minimum(event_day + ONE, season.deadline_day)

    return seasons.where(lambda season: season.day < stopping_day(season))


@on_lanes
def _load(stored: Seasons, work: Block) -> Seasons:
    stored.copy_to(work, range(STORED_ROWS))
    return stored


def _pass_the_night(season: OneSeason, days: Real) -> None:
    season.day += days


@on_lanes
def _live_a_day(
    seasons: Seasons, due_lanes: int, weather: Block, daylength: Block, parameters: Block
) -> Seasons:
    seasons.read_today(weather, WEATHER_ROWS)
    seasons.where(lambda season: awaited(season.heading_day)).read_today(daylength, DAYLENGTH_ROWS)
    due = simulate_day(seasons, replace(seasons, lanes=due_lanes), parameters_in(parameters))
    seasons.run(_pass_the_night, ONE)
    return due


@on_lanes
def _store(seasons: Seasons, stored: Block) -> Seasons:
    seasons.copy_to(stored, range(CONSTANT_ROWS, STORED_ROWS))
    return seasons


@on_lanes
def _assess_grain(stored: Seasons, parameters: Block) -> Seasons:
    assess_grain(stored, parameters_in(parameters))
    return stored


@njit(inline="always")
def _add_inputs_due(work: Block, running: int, schedule: Block, due_rows: NDArray[np.intp]) -> int:
    """Add today's entries to what is due, and return the days until a season has another."""
    soonest = Real(NEVER)
    for entry in range(len(schedule)):
        for lane in range(LANES):
            wait = schedule[entry, 0, lane] - work[DAY, lane]
            if running >> lane & 1 and wait == 0:
                work[due_rows[entry], lane] += schedule[entry, 1, lane]
            elif running >> lane & 1 and 0 < wait < soonest:
                soonest = wait
    return int(soonest)


def _advance(
    states: Block,
    weather: Block,
    daylength: Block,
    schedule: Block,
    due_rows: NDArray[np.intp],
    event_row: int,
    parameter_rows: Block,
    work: Block,
) -> None:
    for index in range(len(states)):
        stored, days, daylengths = states[index], weather[index], daylength[index % len(daylength)]
        parameters = parameter_rows[index % len(parameter_rows)]
        running, due, days_to_input = _running(stored, EVERY_LANE, event_row), 0, 0
        if running:
            _load(stored, EVERY_LANE, work)
        while running:
            if days_to_input == 0:
                days_to_input = _add_inputs_due(work, running, schedule[index], due_rows)
                due = running
            due = _live_a_day(work, running, due & running, days, daylengths, parameters)
            going_on = _running(work, running, event_row)
            _store(work, running & ~going_on, stored)
            running, days_to_input = going_on, days_to_input - 1
        _assess_grain(stored, EVERY_LANE, parameters)


_compiled_advance = Kernel(_advance)


def advance(
    states: Block,
    weather: Block,
    daylength: Block,
    schedule: Block,
    due_rows: NDArray[np.intp],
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
        event_row,
        np.ascontiguousarray(parameter_rows, Real),
        aligned_block(len(ROW_NAMES)),
    )
