"""Rollout policy iteration with a small neural network in place of the CMAC.

A stage's network reads the state and gives the coefficients of a few smooth curves over each
decision. Their sum is the advantage of a decision, so one pass values the whole grid.
"""

from typing import Any

import numpy as np
from scipy import linalg

from xitek.learning.branching import Comparison, Patchwork, Wanderer, compare, survey
from xitek.learning.encoding import Encoder
from xitek.learning.errors import Diverged, LearningError
from xitek.learning.grid import decisions_at
from xitek.learning.layout import known_variables
from xitek.learning.settings import NeuralSettings
from xitek.learning.training import Training
from xitek.process import Categorical, Floats, Policy, Stage, Values

DEGREE = 3
MINIBATCH = 256
STEPS_AN_EPOCH = 32


def _curves(stage: Stage) -> Floats:
    """[grid, curves]: each label; or polynomials, and the lowest level, which may mean "none"."""
    curves = []
    for decision in stage.decisions:
        values = stage.grid[decision.name]
        if isinstance(decision, Categorical):
            curves += [values == level for level in decision.levels]
        else:
            scaled = 2 * (values - decision.low) / (decision.high - decision.low or 1) - 1
            curves += [values == decision.low, *(scaled**power for power in range(1, DEGREE + 1))]
    return np.array(curves, dtype=np.float64).T


class StageNetwork:
    def __init__(self, space: Stage, encoder: Encoder, network: Any) -> None:
        self._space = space
        self._encoder = encoder
        self._network = network
        self._curves = _curves(space)
        self._unit: float | None = None

    def decide(self, stage: int, known: Values, count: int) -> Values:
        inputs = self._encoder(known, count)
        chunks = np.array_split(inputs, 1 + count * self._space.grid_size // 1_000_000)
        best = [(self._predict(chunk) @ self._curves.T).argmax(axis=1) for chunk in chunks]
        return decisions_at(self._space, np.concatenate(best))

    def fit(self, comparisons: list[Comparison], epochs: int) -> None:
        inputs = np.vstack([self._encoder(c.known, len(c.choice)) for c in comparisons])
        own = np.concatenate([c.choice for c in comparisons])
        tried = np.hstack([c.tried for c in comparisons])
        roots = np.sqrt(np.hstack([c.weights for c in comparisons]) / len(tried))
        gains = np.hstack([c.gains for c in comparisons]) * roots
        if self._unit is None:
            self._unit = float(np.linalg.norm(gains) / np.sqrt(len(own))) or 1.0
            self._whiten((self._curves[tried] - self._curves[own]) * roots[..., None])
        contrasts = (self._curves[tried] - self._curves[own]) * roots[..., None]
        size = min(MINIBATCH * STEPS_AN_EPOCH, len(own))
        self._network.set_params(batch_size=max(size // STEPS_AN_EPOCH, 1))
        for _ in range(epochs):
            # Only differences between outputs are observed. Asking the network to move each
            # output down the squared error's slope turns that into an ordinary regression.
            outputs = self._predict(inputs)
            errors = gains / self._unit - np.einsum("knc,nc->kn", contrasts, outputs)
            targets = outputs + np.einsum("knc,kn->nc", contrasts, errors) / 2
            if not np.abs(targets).max() < 1e6:
                raise Diverged(f"its network at stage '{self._space.name}' ran away. Lower `step`.")
            self._network.partial_fit(inputs, targets)

    def _whiten(self, contrasts: Floats) -> None:
        """Recombine the curves so that each is about as well measured as the others."""
        flat = contrasts.reshape(-1, contrasts.shape[2])
        variances, vectors = linalg.eigh(flat.T @ flat / contrasts.shape[1])
        floor = 0.01 * variances.max() or 1.0
        self._curves = self._curves @ vectors / np.sqrt(variances + floor)

    def _predict(self, inputs: Floats) -> Floats:
        if not hasattr(self._network, "coefs_"):
            return np.zeros((len(inputs), self._curves.shape[1]))
        outputs: Floats = self._network.predict(inputs).reshape(len(inputs), -1)
        return outputs


def require_scikit_learn() -> Any:
    try:
        from sklearn.neural_network import MLPRegressor
    except ImportError:
        raise LearningError(
            "The learner 'neural' needs scikit-learn. Install it with: pip install 'xitek[neural]'"
        ) from None
    return MLPRegressor


def learn_with_networks(training: Training, start: Policy, settings: NeuralSettings) -> Policy:
    regressor, stages = require_scikit_learn(), training.stages
    met = survey(training, Wanderer(training, start, settings))
    networks = [
        StageNetwork(
            space,
            Encoder(known_variables(stages, index, settings.memory), met),
            regressor(
                hidden_layer_sizes=(settings.neurons,),
                activation="tanh",
                alpha=settings.penalty,
                learning_rate_init=settings.step,
                random_state=np.random.RandomState(training.rng.integers(2**32)),
            ),
        )
        for index, space in enumerate(stages)
    ]
    policy = Patchwork([start] * len(stages))
    for sweep in range(settings.sweeps):
        if sweep:
            training.record(policy)
        for stage in reversed(range(len(stages))):
            networks[stage].fit(
                list(compare(training, policy, stage, settings, settings.sweeps)), settings.epochs
            )
            policy.by_stage[stage] = networks[stage]
    return policy
