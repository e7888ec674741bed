"""A policy that is linear in the observations, as `cma` and `reinforce` search it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xitek.learning.branching import survey
from xitek.learning.encoding import Encoder, decisions_from
from xitek.learning.settings import LinearSettings
from xitek.learning.training import Training
from xitek.process import Categorical, Floats, Policy, Stage, Values, Variable

UNIT = 0.1  # share of a quantity's range that an output of 1 stands for


@dataclass(frozen=True, eq=False)
class LinearPolicy:
    stages: tuple[Stage, ...]
    encoders: tuple[Encoder, ...]
    weights: tuple[Floats, ...]  # [inputs, outputs] for each stage

    @classmethod
    def imitating(cls, training: Training, start: Policy, settings: LinearSettings) -> Self:
        """The policy that ignores its inputs and takes the usual decisions of `start`."""
        stages, met = training.stages, survey(training, start)
        encoders, weights = [], []
        for index, stage in enumerate(stages):
            seen = stages[0 if settings.memory else index : index + 1]
            encoders.append(Encoder([v for s in seen for v in s.observations], met))
            count = len(met[stage.decisions[0].name])
            asked = start.decide(index, met, count)
            usual = np.concatenate([_usual_outputs(d, asked[d.name]) for d in stage.decisions])
            weights.append(np.vstack([usual, np.zeros((encoders[-1].width - 1, len(usual)))]))
        return cls(stages, tuple(encoders), tuple(weights))

    @property
    def parameters(self) -> Floats:
        return np.concatenate([matrix.ravel() for matrix in self.weights])

    def with_parameters(self, parameters: Floats) -> Self:
        parts = np.split(parameters, np.cumsum([matrix.size for matrix in self.weights])[:-1])
        weights = (part.reshape(old.shape) for part, old in zip(parts, self.weights, strict=True))
        return replace(self, weights=tuple(weights))

    def decide(self, stage: int, known: Values, count: int) -> Values:
        outputs = self.encoders[stage](known, count) @ self.weights[stage]
        return decisions_from(self.stages[stage], outputs * UNIT)


def _usual_outputs(decision: Variable, asked: Floats) -> Floats:
    if isinstance(decision, Categorical):
        return np.array([np.mean(asked == level) for level in decision.levels])
    span = UNIT * (decision.high - decision.low) or 1.0
    return np.array([(np.mean(asked) - decision.low) / span])
