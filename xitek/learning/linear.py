"""A policy that is linear in the observations, as `cma` and `reinforce` search it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xitek.learning.branching import survey
from xitek.learning.encoding import Encoder, decisions_from
from xitek.learning.layout import known_variables
from xitek.learning.settings import LinearSettings
from xitek.learning.training import Training
from xitek.process import Categorical, Floats, Policy, Stage, Values, Variable, first_visits

UNIT = 0.1  # share of a quantity's range that an output of 1 stands for


@dataclass(frozen=True, eq=False)
class LinearPolicy:
    stages: tuple[Stage, ...]
    encoders: dict[int, Encoder]  # by the position of a stage's first visit, like the next
    weights: dict[int, Floats]  # [inputs, outputs]

    @classmethod
    def imitating(cls, training: Training, start: Policy, settings: LinearSettings) -> Self:
        """The policy that ignores its inputs and takes the usual decisions of `start`."""
        stages, met = training.stages, survey(training, start)
        decided = [decision for stage in stages for decision in stage.decisions]
        encoders, weights = {}, {}
        for stage in first_visits(stages):
            seen = [v for v in known_variables(stages, stage, settings.memory) if v not in decided]
            encoders[stage] = Encoder(seen, met[stage])
            count = max(map(len, met[stage].values()), default=1)
            asked, decisions = start.decide(stage, met[stage], count), stages[stage].decisions
            usual = np.concatenate([_usual_outputs(d, asked[d.name]) for d in decisions])
            weights[stage] = np.vstack([usual, np.zeros((encoders[stage].width - 1, len(usual)))])
        return cls(stages, encoders, weights)

    @property
    def parameters(self) -> Floats:
        return np.concatenate([matrix.ravel() for matrix in self.weights.values()])

    def with_parameters(self, parameters: Floats) -> Self:
        ends = np.cumsum([matrix.size for matrix in self.weights.values()])
        parts = zip(self.weights.items(), np.split(parameters, ends[:-1]), strict=True)
        return replace(self, weights={stage: new.reshape(old.shape) for (stage, old), new in parts})

    def decide(self, stage: int, known: Values, count: int) -> Values:
        first = self.stages.index(self.stages[stage])
        outputs = self.encoders[first](known, count) @ self.weights[first]
        return decisions_from(self.stages[stage], outputs * UNIT)


def _usual_outputs(decision: Variable, asked: Floats) -> Floats:
    if isinstance(decision, Categorical):
        return np.array([np.mean(asked == level) for level in decision.levels])
    span = UNIT * (decision.high - decision.low) or 1.0
    return np.array([(np.mean(asked) - decision.low) / span])
