"""The study's ranges, steps and regulation, which bind every strategy alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import rules
from rules.execution import to_step
from xitek.process import Values
from xitek.wheat.itinerary import Figure
from xitek.wheat.stages import Resource, WheatStage


@dataclass(frozen=True)
class Bound:
    """Decisions as applied; `changed` is 1 where a range or the regulation altered one."""

    applied: Values
    changed: Values


def bind(
    stage: WheatStage, decisions: Values, seen: Values, spent: Callable[[Resource], Figure]
) -> Bound:
    """`seen` holds the dates that decisions wait for, and `spent` gives earlier amounts."""
    applied, changed = {}, {}
    for decision in stage.decisions:
        variable, resource = decision.variable, decision.resource
        asked = np.asarray(decisions[variable.name], dtype=np.float64)
        if np.isnan(asked).any():
            raise ValueError(f"the policy gave no value for {variable.name}")
        if resource or variable.kind is not rules.Kind.NUMBER:
            asked = to_step(asked, resource.step if resource else 1)
        value = np.clip(asked, variable.low, variable.high)
        if resource:
            left = resource.whole_steps(resource.max_total) - spent(resource)
            value = np.minimum(value, np.maximum(left, 0))
            value = np.where(value < variable.smallest, 0.0, value)
        changed[variable.name] = (value != asked).astype(np.float64)
        if decision.not_before in seen:  # waiting for the field is no fault of the strategy
            value = np.maximum(value, seen[decision.not_before])
        applied[variable.name] = value
    return Bound(applied, changed)
