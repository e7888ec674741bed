"""Known variables as numbers of unit scale, for linear policies and neural networks."""

from collections.abc import Sequence

import numpy as np

from xitek.process import Categorical, Floats, Values, Variable

FARTHEST = 3.0  # standard deviations; "not yet" is put there


class Encoder:
    """Standardises quantities on the values in `met`, and gives each label its own column."""

    def __init__(self, variables: Sequence[Variable], met: Values) -> None:
        self._labelled = [v for v in variables if isinstance(v, Categorical) and v.level_count > 1]
        self._scales: dict[str, tuple[float, float]] = {}
        for variable in variables:
            values = met[variable.name]
            if not isinstance(variable, Categorical) and values.min() < values.max():
                finite = values[np.isfinite(values)]
                self._scales[variable.name] = (float(finite.mean()), float(finite.std()) or 1.0)
        self.width = 1 + len(self._scales) + sum(v.level_count for v in self._labelled)

    def __call__(self, known: Values, count: int) -> Floats:
        """[count, width]; the first column is 1."""
        columns = [np.ones(count)]
        columns += [(known[name] - mean) / spread for name, (mean, spread) in self._scales.items()]
        columns += [1.0 * (known[v.name] == level) for v in self._labelled for level in v.levels]
        return np.array(columns).T.clip(-FARTHEST, FARTHEST)
