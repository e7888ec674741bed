"""The study's ranges, steps and regulation, which bind every strategy alike."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

import rules
from rules.execution import to_step
from xitek.process import Floats, Values
from xitek.wheat.itinerary import Figure
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import Ceiling, WheatStage


@dataclass(frozen=True)
class Bound:
    """Decisions as applied; `changed` is 1 where a range or the regulation altered one."""

    applied: Values
    changed: Values
    ceilings: dict[str, list[Ceiling]]

    def is_made(self, decision: rules.Variable) -> NDArray[np.bool_] | np.bool_:
        """Where the pass that a decision dates is made. One that dates none always counts."""
        return self.applied[decision.dates] > 0 if decision.dates else np.True_


def bind(stage: WheatStage, decisions: Values, book: FieldBook) -> Bound:
    """A ceiling or a date to wait for that the book does not give holds nothing back."""
    applied: dict[str, Floats] = {}
    changed, ceilings = {}, {}
    for decision in stage.decisions:
        variable, name = decision.variable, decision.variable.name
        asked = np.asarray(decisions[name], dtype=np.float64)
        if np.isnan(asked).any():
            raise ValueError(f"the policy gave no value for {name}")
        if variable.resource or variable.kind is not rules.Kind.NUMBER:
            asked = to_step(asked, variable.step if variable.resource else 1)
        value = np.clip(asked, variable.low, variable.high)
        ceilings[name] = list(decision.ceilings(book, applied))
        if mosts := [ceiling.most for ceiling in ceilings[name]]:
            value = np.fmin(value, whole_pass(reduce(np.fmin, mosts), variable))
        changed[name] = (value != asked).astype(np.float64)
        if decision.earliest:  # the sheet says so beside its rules
            value = np.fmax(value, decision.earliest[1](book))
        if decision.not_before:  # waiting for the field is no fault of the strategy
            value = np.fmax(value, book[decision.not_before])
        applied[name] = value
    for variable in stage.words.decisions:
        if variable.dates:  # the date of a pass that is not made is of no account
            changed[variable.name] *= applied[variable.dates] > 0
    return Bound(applied, changed, ceilings)


def whole_pass(most: Figure, amount: rules.Variable) -> Floats:
    """The most that a ceiling allows: whole steps, and nothing if too little is left for a pass."""
    left = np.floor(np.asarray(most) / amount.step) * amount.step
    return np.where(left < amount.smallest, 0.0, left)
