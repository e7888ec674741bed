"""Variables as vectors of unit scale and back, for linear policies, networks and Gymnasium."""

from collections.abc import Sequence

import numpy as np

from xitek.learning.grid import nearest_level
from xitek.process import Categorical, Floats, Stage, Values, Variable

FARTHEST = 3.0  # standard deviations


class Encoder:
    """Standardises quantities on the values in `met`. Each label, and "not yet", gets a column."""

    def __init__(self, variables: Sequence[Variable], met: Values) -> None:
        self._labelled = [v for v in variables if isinstance(v, Categorical) and v.level_count > 1]
        self._scales: dict[str, tuple[float, float]] = {}
        for variable in variables:
            values = met[variable.name]
            if not isinstance(variable, Categorical) and values.min() < values.max():
                finite = values[np.isfinite(values)]
                self._scales[variable.name] = (float(finite.mean()), float(finite.std()) or 1.0)
        self._pending = [name for name in self._scales if np.isinf(met[name]).any()]
        labels = sum(variable.level_count for variable in self._labelled)
        self.width = 1 + len(self._scales) + len(self._pending) + labels

    def __call__(self, known: Values, count: int) -> Floats:
        """[count, width]; the first column is 1."""
        columns = [np.ones(count)]
        for name, (mean, spread) in self._scales.items():
            columns.append(np.where(np.isinf(known[name]), 0, (known[name] - mean) / spread))
        columns += [1.0 * np.isinf(known[name]) for name in self._pending]
        columns += [1.0 * (known[v.name] == level) for v in self._labelled for level in v.levels]
        return np.array(columns).T.clip(-FARTHEST, FARTHEST)


def place_count(decision: Variable) -> int:
    return decision.level_count if isinstance(decision, Categorical) else 1


def output_slices(stage: Stage) -> list[tuple[Variable, slice]]:
    """A quantity has one output; a choice has one for each label, and takes the highest."""
    ends = np.cumsum([place_count(decision) for decision in stage.decisions])
    return [
        (decision, slice(end - place_count(decision), end))
        for decision, end in zip(stage.decisions, ends.tolist(), strict=True)
    ]


def decisions_from(stage: Stage, outputs: Floats) -> Values:
    """A quantity's output is a share of its range, and goes to the nearest level."""
    decisions = {}
    for decision, columns in output_slices(stage):
        if isinstance(decision, Categorical):
            level = outputs[:, columns].argmax(axis=1)
        else:
            shift = outputs[:, columns.start] * (decision.high - decision.low)
            level = nearest_level(decision, decision.low + shift)
        decisions[decision.name] = decision.levels[level]
    return decisions
