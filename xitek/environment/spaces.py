"""A process's named values as Gymnasium's vectors.

Gymnasium wants one space for all stages. An observation therefore has a place for every
variable of the process, 0 until it is known, after a flag for each stage. An action has a place
for every decision, and a stage reads only its own. Quantities span −1 to 1 over their range;
a choice has one place for each label, and takes the highest.
"""

from typing import Any, TypeAlias

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from xitek.errors import InputError
from xitek.learning import check_stages
from xitek.learning.encoding import decisions_from, output_slices, place_count
from xitek.process import Categorical, Stage, Values

Array: TypeAlias = NDArray[Any]
FARTHEST = 3.0  # observations may leave their usual range; "not yet" is put here


class Spaces:
    """Translates between a process's named values and Gymnasium's vectors."""

    def __init__(self, stages: tuple[Stage, ...]) -> None:
        check_stages(stages)
        self._stages = stages
        self._variables = [v for stage in stages for v in stage.observations + stage.decisions]
        whole = Stage("", (), tuple(decision for stage in stages for decision in stage.decisions))
        self.action_places = {decision.name: places for decision, places in output_slices(whole)}
        size = len(stages) + sum(place_count(variable) for variable in self._variables)
        self.observation = Box(-FARTHEST, FARTHEST, (size,), np.float32)
        self.action = Box(-1, 1, (sum(map(place_count, whole.decisions)),), np.float32)

    def observations(self, stage: int, known: Values, count: int) -> Array:
        columns = [np.full(count, float(index == stage)) for index in range(len(self._stages))]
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
            raise InputError(f"An action is {self.action.shape[0]} finite numbers from −1 to 1.")
        space = self._stages[stage]
        own = np.hstack([actions[:, self.action_places[d.name]] for d in space.decisions])
        return decisions_from(space, (own + 1) / 2)
