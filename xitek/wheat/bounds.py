"""The study's ranges, dose step and regulation, which bind every strategy alike."""

from dataclasses import dataclass

import numpy as np

import rules
from rules.execution import to_step
from xitek.process import Values
from xitek.wheat.management import Regulation, whole_steps

DOSES = ("qt_N1", "qt_N2", "qt_N3")


@dataclass(frozen=True)
class Bound:
    """Decisions as applied; `changed` is 1 where a range or the regulation altered one."""

    applied: Values
    changed: Values


def bind(
    stage: rules.StageVocabulary, decisions: Values, known: Values, regulation: Regulation
) -> Bound:
    """Bring decisions within bounds. Of `known`, only date_libre and earlier doses count."""
    applied, changed = {}, {}
    for variable in stage.decisions:
        asked = np.asarray(decisions[variable.name], dtype=np.float64)
        if np.isnan(asked).any():
            raise ValueError(f"the policy gave no value for {variable.name}")
        if variable.is_dose or variable.kind is not rules.Kind.NUMBER:
            asked = to_step(asked, variable.step if variable.is_dose else 1)
        value = np.clip(asked, variable.low, variable.high)
        if variable.is_dose:
            spread_kg_ha = sum(known.get(name, 0.0) for name in DOSES if name < variable.name)
            cap_kg_ha = whole_steps(regulation.max_total_kg_ha, int(variable.step))
            value = np.minimum(value, cap_kg_ha - spread_kg_ha)
        changed[variable.name] = (value != asked).astype(np.float64)
        if variable.name == "date_semis":  # waiting for the field is no fault of the strategy
            value = np.maximum(value, known["date_libre"])
        applied[variable.name] = value
    return Bound(applied, changed)
