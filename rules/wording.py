"""Rules worded so that what a reader works out by hand is what runs."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rules.execution import to_step
from rules.sheet import Action, tidy
from rules.vocabulary import Kind, Variable

_NOTES = {
    "fr": {
        "opening": "Pour calculer {} : ",
        "step": "arrondir à {} près (la moitié vers le haut), puis ",
        "day": "arrondir au jour, puis ",
        "range": "tenir entre {} et {}.",
        "wait": "après un apport à {}, attendre au moins {} jours.",
    },
    "en": {
        "opening": "To work out {}: ",
        "step": "round to the nearest {} (halves go up), then ",
        "day": "round to the day, then ",
        "range": "hold between {} and {}.",
        "wait": "after a pass on {}, wait at least {} days.",
    },
}
# These notes follow from the study, so they are printed afresh and never read back as comments.
READING_NOTE = re.compile(
    "|".join(
        f"{words['opening']}.*{words[ending]}".replace("{}", ".{1,99}")
        for words in _NOTES.values()
        for ending in ("range", "wait")
    )
)


def reading_note(
    decision: Variable, ends: tuple[str, str], number: Callable[[float], str], lang: str
) -> str:
    words = _NOTES[lang]
    note = words["opening"].format(decision.name)
    if decision.resource:
        note += words["step"].format(number(decision.step))
    return note + words["day"] * (decision.kind is Kind.DATE) + words["range"].format(*ends)


def waiting_note(decision: Variable, lang: str) -> str:
    assert decision.follows is not None
    words = _NOTES[lang]
    return words["opening"].format(decision.name) + words["wait"].format(*decision.follows)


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
