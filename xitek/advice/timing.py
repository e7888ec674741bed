"""The day that suits a pass, from the real weather so far and its continuations."""

from dataclasses import dataclass

import numpy as np

from crop_model import Crop, Input
from xitek.advice.doses import Window
from xitek.language import Note
from xitek.wheat.calendar import day_month

# Further ahead than this, the weather so far says nothing of the state of the soil.
FORESEEN_DAYS = 7
LONGEST_WAIT_DAYS = 14
# What carries fertiliser to the roots (Arvalis).
USEFUL_RAIN_MM, USEFUL_RAIN_DAYS = 15, 15


@dataclass(frozen=True)
class Timing:
    """The day for a pass, `notes` on why it is not the one asked for, and `tips` on the rain."""

    day: float
    notes: tuple[Note, ...] = ()
    tips: tuple[Note, ...] = ()


def suiting_day(crop: Crop, window: Window, day: float, today: int) -> Timing:
    """The first day from `day` by which the pass is made in half the seasons of that crop.

    The crop model holds a pass back while it rains or freezes, or while the soil is too wet.
    """
    resource = next((each.resource for each in window.stage.decisions if each.resource), None)
    if resource is None or day > today + FORESEEN_DAYS:
        return Timing(day)
    input, crop, notes, tips = resource.inputs[0], crop.advance(day), [], []
    passes, planned = crop.passes(input), crop.plan(input, day, 1)
    for wait_days in range(LONGEST_WAIT_DAYS + 1):
        planned = planned.advance(day + wait_days + 1)
        if np.mean(planned.passes(input) > passes) >= 0.5:
            break
    if wait_days:
        note = Note("Rain, frost or wet soil on {day}: wait for a fit day, likely {later}.")
        notes.append(note.format(day=day_month(day), later=day_month(day + wait_days)))
    if Input.NITROGEN in resource.inputs:
        rain_mm = crop.forcing.total("rain_mm", day + wait_days, USEFUL_RAIN_DAYS)
        note = Note(
            "Spread just before rain is forecast: {rain} mm fall within {days} days "
            "in {share:.0f} seasons in 10."
        )
        share = 10 * np.mean(rain_mm >= USEFUL_RAIN_MM)
        tips.append(note.format(rain=USEFUL_RAIN_MM, days=USEFUL_RAIN_DAYS, share=float(share)))
    return Timing(day + wait_days, tuple(notes), tuple(tips))
