"""REINFORCE: θ += α (return − baseline) ∇ log π(d | s), on a linear policy.

Choices are drawn by softmax and quantities from a Gaussian. The baseline is the return of the
policy's most likely decisions on the same draws, and those are what the result takes.
"""

import numpy as np
from scipy.special import softmax

from xitek.learning.encoding import decisions_from, output_slices
from xitek.learning.linear import UNIT, LinearPolicy
from xitek.learning.settings import ReinforceSettings
from xitek.learning.training import Training
from xitek.process import Categorical, Floats, Policy, Values, is_due

MIN_UPDATES = 300
MEMORY = 0.9  # of the running mean square that scales each parameter's step


class _Sampler:
    """Draws decisions, and keeps each stage's inputs and ∇ log π with respect to its outputs."""

    def __init__(self, policy: LinearPolicy, spread: float, rng: np.random.Generator) -> None:
        self._policy = policy
        self._spread = spread
        self._rng = rng
        self._draws: dict[int, list[tuple[Floats, Floats]]] = {s: [] for s in policy.weights}

    def decide(self, stage: int, known: Values, count: int) -> Values:
        stage = self._policy.stages.index(self._policy.stages[stage])
        inputs = self._policy.encoders[stage](known, count)
        outputs = inputs @ self._policy.weights[stage]
        scores = np.empty_like(outputs)
        for decision, columns in output_slices(self._policy.stages[stage]):
            centre = outputs[:, columns]
            if isinstance(decision, Categorical):
                chances = softmax(centre / self._spread, axis=1)
                # The highest of scores with Gumbel noise is a draw from their softmax.
                drawn = centre + self._spread * self._rng.gumbel(size=centre.shape)
                taken = drawn == drawn.max(axis=1, keepdims=True)
                scores[:, columns] = (taken - chances) / self._spread
            else:
                spread = self._spread
                if self._policy.stages[stage].clock:  # most visits sit at 0: draws must leave it
                    spread = max(spread, 0.5 / (UNIT * max(decision.level_count - 1, 1)))
                drawn = self._rng.normal(centre, spread)
                scores[:, columns] = (drawn - centre) / spread**2
            outputs[:, columns] = drawn
        self._draws[stage].append((inputs, scores * is_due(known, count)[:, None]))
        return decisions_from(self._policy.stages[stage], outputs * UNIT)

    def gradient(self, advantages: Floats) -> Floats:
        parts = [
            np.sum([inputs.T @ (scores * advantages[:, None]) for inputs, scores in visits], axis=0)
            for visits in self._draws.values()
        ]
        return np.concatenate([part.ravel() / len(advantages) for part in parts], dtype=np.float64)


def learn_by_reinforce(
    training: Training, start: Policy, settings: ReinforceSettings
) -> LinearPolicy:
    policy = LinearPolicy.imitating(training, start, settings)
    count = training.batch_size(2 * MIN_UPDATES)
    mean_square, weight = np.zeros_like(policy.parameters), 0.0
    while training.progress < 1:
        position, sampler = training.begin(count), _Sampler(policy, settings.spread, training.rng)
        baseline = training.rollout(policy, position).earned
        advantages = training.rollout(sampler, position).earned - baseline
        gradient = sampler.gradient(advantages - advantages.mean())
        # Dividing by the gradient's usual size frees the step from the reward's unit.
        mean_square, weight = MEMORY * mean_square + gradient**2, MEMORY * weight + 1
        direction = gradient / np.sqrt(mean_square / weight + np.finfo(np.float64).tiny)
        step = settings.learning_rate * (1 - training.progress)
        policy = policy.with_parameters(policy.parameters + step * direction)
        training.record_if_due(policy)
    return policy
