"""The compiled loop over blocks of seasons and over days.

Every lane of a block is computed every day, with no mask. A season is copied into its lane on
the morning that it resumes and copied out on the morning that it stops; what the lane computes
before and after is thrown away. So a season's result cannot depend on its neighbours.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np

from crop_model.day import Processes, simulate_day
from crop_model.lanes import CACHE_LINE_BYTES, COMPILER_OPTIONS, LANES, Block, equation, prefetch
from crop_model.maths import NOT_YET, ZERO, where
from crop_model.state import ROW_COUNT, ROWS, Real

DAY = ROWS["day"]
HARVEST_DAY = ROWS["harvest_day"]
NITROGEN_DUE = ROWS["nitrogen_due_kg_ha"]
IRRIGATION = ROWS["irrigation_mm"]


@equation
def _copy_lane(source: Block, target: Block, lane: int) -> None:
    for row in range(ROW_COUNT):
        target[row, lane] = source[row, lane]


@equation
def _copy_first_rows(source: Block, target: Block) -> None:
    for row in range(source.shape[0]):
        for lane in range(source.shape[1]):  # with LANES here, LLVM unrolls and does not vectorise
            target[row, lane] = source[row, lane]


@equation
def _has_stopped(block: Block, lane: int, deadline_day: Real, event_row: int) -> bool:
    stopped: bool = (
        (block[DAY, lane] >= deadline_day)
        | (block[event_row, lane] < NOT_YET)
        | (block[HARVEST_DAY, lane] < NOT_YET)
    )
    return stopped


@equation
def _add_inputs_due(block: Block, row: int, schedule: Block, today: Real) -> None:
    for entry in range(schedule.shape[0]):
        for lane in range(LANES):
            due = schedule[entry, 0, lane] == today
            block[row, lane] += where(due, schedule[entry, 1, lane], ZERO)


def _advance(
    states: Block,
    weather: Block,
    nitrogen: Block,
    irrigation: Block,
    deadline_days: Block,
    event_row: int,
    parameters: Processes,
    work: Block,
    resume_days: Block,
) -> None:
    """Move `states` [blocks, rows, lanes] on, in place, each to its event or its deadline.

    `weather` is [blocks, days, variable, lanes]. The schedules `nitrogen` and `irrigation` are
    [blocks, entries, day or amount, lanes]. `work` and `resume_days` are scratch space.
    """
    for block_index in range(states.shape[0]):
        stored = states[block_index]
        deadlines = deadline_days[block_index]
        days = weather[block_index]
        doses = nitrogen[block_index]
        waterings = irrigation[block_index]

        unfinished = 0
        day = days.shape[0]
        last_resumption = 0
        for lane in range(LANES):
            resume_days[lane] = NOT_YET
            if not _has_stopped(stored, lane, deadlines[lane], event_row):
                resume_days[lane] = stored[DAY, lane]
                day = min(day, int(stored[DAY, lane]))
                last_resumption = max(last_resumption, int(stored[DAY, lane]))
                unfinished += 1

        first_resumption = day
        _copy_first_rows(stored, work)

        while unfinished > 0:
            today = Real(day)
            if first_resumption < day <= last_resumption:
                for lane in range(LANES):
                    if resume_days[lane] == today:
                        _copy_lane(stored, work, lane)
            _copy_first_rows(days[day], work)
            prefetch(days[min(day + 1, len(days) - 1)])
            for lane in range(LANES):
                work[IRRIGATION, lane] = ZERO
            _add_inputs_due(work, NITROGEN_DUE, doses, today)
            _add_inputs_due(work, IRRIGATION, waterings, today)

            simulate_day(work, today, parameters)

            day += 1
            for lane in range(LANES):
                work[DAY, lane] = Real(day)
            stopping = False
            for lane in range(LANES):
                running = resume_days[lane] <= today
                stopping |= running & _has_stopped(work, lane, deadlines[lane], event_row)
            if stopping:
                for lane in range(LANES):
                    running = resume_days[lane] <= today
                    if running & _has_stopped(work, lane, deadlines[lane], event_row):
                        _copy_lane(work, stored, lane)
                        resume_days[lane] = NOT_YET
                        unfinished -= 1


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
) -> Block:
    """The states after each season has reached its event, its deadline or its harvest."""
    moved = states.copy()
    work = _aligned_block()
    resume_days = np.empty(LANES, dtype=np.float32)
    _compiled_advance(
        moved,
        weather,
        nitrogen,
        irrigation,
        deadline_days,
        event_row,
        parameters,
        work,
        resume_days,
    )
    return moved


def _aligned_block() -> Block:
    """A block that starts on a cache line, so that no vector straddles two."""
    size = ROW_COUNT * LANES
    memory = np.empty(size + CACHE_LINE_BYTES, dtype=np.float32)
    first = -memory.ctypes.data % CACHE_LINE_BYTES // memory.itemsize
    return memory[first : first + size].reshape(ROW_COUNT, LANES)
