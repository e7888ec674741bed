"""A process's named values as Gymnasium's vectors.

Gymnasium wants one space for all stages. An observation therefore has a place for every
variable of the process, 0 until it is known, after a flag for each stage. A repeated stage has
one flag, raised at the visits that are due. An action has a place for every decision, and a stage
reads only its own. Quantities span −1 to 1 over their range; a choice has one place for each
label, and takes the highest.
"""

from typing import Any, TypeAlias

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from xitek.errors import InputError
from xitek.learning import check_stages
from xitek.learning.encoding import decisions_from, output_slices, place_count
from xitek.process import Categorical, Stage, Values, first_visits, is_due

Array: TypeAlias = NDArray[Any]
FARTHEST = 3.0  # observations may leave their usual range; "not yet" is put here


class Spaces:
    """Translates between a process's named values and Gymnasium's vectors."""

    def __init__(self, stages: tuple[Stage, ...]) -> None:
        check_stages(stages)
        self._stages = stages
        self._distinct = [stages[position] for position in first_visits(stages)]
        named = {v.name: v for s in self._distinct for v in s.observations + s.decisions}
        self._variables = list(named.values())
        whole = Stage("", (), tuple(decision for s in self._distinct for decision in s.decisions))
        self.action_places = {decision.name: places for decision, places in output_slices(whole)}
        size = len(self._distinct) + sum(place_count(variable) for variable in self._variables)
        self.observation = Box(-FARTHEST, FARTHEST, (size,), np.float32)
        self.action = Box(-1, 1, (sum(map(place_count, whole.decisions)),), np.float32)

    def observations(self, stage: int, known: Values, count: int) -> Array:
        current = self._stages[stage : stage + 1]  # none once the episode has ended
        columns = [1.0 * is_due(known, count) * (other in current) for other in self._distinct]
        for variable in self._variables:
            if variable.name not in known:
                columns += [np.zeros(count)] * place_count(variable)
            elif isinstance(variable, Categorical):
                columns += [known[variable.name] == level for level in variable.levels]
            else:
                span = variable.high - variable.low or 1.0
                columns.append(2 * (known[variable.name] - variable.low) / span - 1)
        return np.stack(columns, axis=1).clip(-FARTHEST, FARTHEST).astype(np.float32)

    def decisions(self, stage: int, actions: Array) -> Values:
        if actions.shape[1:] != self.action.shape or not np.isfinite(actions).all():
            raise InputError(
                "An action is {shape} finite numbers from −1 to 1.", shape=self.action.shape[0]
            )
        space = self._stages[stage]
        own = np.hstack([actions[:, self.action_places[d.name]] for d in space.decisions])
        return decisions_from(space, (own + 1) / 2)
