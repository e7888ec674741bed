"""Rules worded so that what a reader works out by hand is what runs."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rules.execution import to_step
from rules.notes import Note
from rules.sheet import Action, tidy
from rules.vocabulary import Kind, Variable

# These notes follow from the study, so they are printed afresh and never read back as comments.
# Files keep them, so this is syntax: their wording must go on fitting it in both languages.
READING_NOTE = re.compile(
    r"(Pour calculer|To work out) .{1,99}: .*"
    r"(tenir entre|hold between|attendre au moins|wait at least"
    r"|la réglementation permet|the regulation allows) .{1,2000}\."
)


def reading_note(decision: Variable, ends: tuple[str, str], number: Callable[[float], str]) -> Note:
    note = Note("To work out {name}: hold between {low} and {high}.")
    if decision.resource:
        note = Note(
            "To work out {name}: round to the nearest {step} (halves go up), then hold between "
            "{low} and {high}."
        )
    elif decision.kind is Kind.DATE:
        note = Note("To work out {name}: round to the day, then hold between {low} and {high}.")
    return note.format(name=decision.name, step=number(decision.step), low=ends[0], high=ends[1])


def waiting_note(name: str, earlier: str, days: float) -> Note:
    note = Note("To work out {name}: after a pass on {earlier}, wait at least {days} days.")
    return note.format(name=name, earlier=earlier, days=days)


def caps_note(decision: Variable) -> Note:
    note = Note("To work out {name}: the regulation allows {caps}.")
    return note.format(name=decision.name, caps=decision.caps)


def as_it_runs(action: Action, decision: Variable) -> Action:
    """The same amounts, under bounds that read alike in any order, before or after rounding.

    An amount is held between min and max, rounded to the step, and then skipped if small. With
    a step of 10, "0 sous 40" thus lets 36 through as 40, and is worded "0 sous 35".
    """
    if decision.resource is None:
        return action

    def rounded(bound: float | None) -> float | None:
        return None if bound is None else tidy(float(to_step(np.array(bound), decision.step)))

    floor, ceiling, skip_below = rounded(action.floor), rounded(action.ceiling), action.skip_below
    if skip_below is not None:
        skip_below = tidy((math.ceil(tidy(skip_below / decision.step)) - 0.5) * decision.step)
        if floor is not None and floor > skip_below:
            skip_below = None
        elif ceiling is not None and ceiling < skip_below:
            return Action(decision.name, 0.0)
        else:
            floor = None
    return replace(action, floor=floor, ceiling=ceiling, skip_below=skip_below)
