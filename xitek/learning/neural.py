"""Rollout policy iteration with a small neural network in place of the CMAC.

A stage's network reads the state and gives the coefficients of a few smooth curves over each
decision. Their sum is the advantage of a decision, so one pass values the whole grid.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from xitek.learning.branching import BehaviourPolicy, Comparison, compare, iterate_policy, survey
from xitek.learning.encoding import Encoder
from xitek.learning.errors import Diverged, LearningError
from xitek.learning.grid import decisions_at
from xitek.learning.layout import known_variables
from xitek.learning.settings import NeuralSettings
from xitek.learning.training import Training
from xitek.process import Categorical, Floats, Policy, Stage, Values, per_stage

DEGREE = 3
RUNAWAY = 1e6  # on gains scaled to 1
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


@dataclass(frozen=True, eq=False)
class StageNetwork:
    space: Stage
    encoder: Encoder
    curves: Floats
    network: Any

    def decide(self, stage: int, known: Values, count: int) -> Values:
        outputs = self.network.predict(self.encoder(known, count))
        chunks = np.array_split(outputs, 1 + count * self.space.grid_size // 1_000_000)
        best = [(chunk @ self.curves.T).argmax(axis=1) for chunk in chunks]
        return decisions_at(self.space, np.concatenate(best))


def _fit(
    space: Stage, encoder: Encoder, comparisons: list[Comparison], network: Any, epochs: int
) -> StageNetwork:
    inputs = np.vstack([encoder(c.known, len(c.choice)) for c in comparisons])
    own = np.concatenate([c.choice for c in comparisons])
    tried = np.hstack([c.tried for c in comparisons])
    roots = np.sqrt(np.hstack([c.weights for c in comparisons]))
    gains = np.hstack([c.gains for c in comparisons]) * roots
    gains /= np.linalg.norm(gains) / np.sqrt(len(own)) or 1.0

    # Recombine the curves so that each is about as well measured as the others.
    curves = _curves(space)
    contrasts = (curves[tried] - curves[own]) * roots[..., None]
    variances, vectors = linalg.eigh(np.einsum("knc,knd->cd", contrasts, contrasts) / len(own))
    whitening = vectors / np.sqrt(variances + (0.003 * variances.max() or 1.0))
    contrasts = contrasts @ whitening

    network.set_params(batch_size=max(len(own) // STEPS_AN_EPOCH, 1))
    outputs = np.zeros((len(own), curves.shape[1]))
    for _ in range(epochs):
        # Only differences between outputs are observed. Asking the network to move each
        # output down the squared error's slope turns that into an ordinary regression.
        errors = gains - np.einsum("knc,nc->kn", contrasts, outputs)
        targets = outputs + np.einsum("knc,kn->nc", contrasts, errors) / 2
        if not np.abs(targets).max() < RUNAWAY:
            raise Diverged(
                "its network at stage '{stage}' ran away. Lower `learning_rate`.", stage=space.name
            )
        outputs = network.partial_fit(inputs, targets).predict(inputs)
    return StageNetwork(space, encoder, curves @ whitening, network)


def require_scikit_learn() -> Any:
    try:
        from sklearn.neural_network import MLPRegressor
    except ImportError:
        raise LearningError(
            'The learner neural needs scikit-learn: pip install "xitek[neural]"'
        ) from None
    return MLPRegressor


def learn_with_networks(training: Training, start: Policy, settings: NeuralSettings) -> Policy:
    regressor, stages = require_scikit_learn(), training.stages
    met = survey(training, BehaviourPolicy(training, start, settings))
    gathered: list[list[Comparison]] = per_stage(stages, lambda stage: [])

    def improve(policy: Policy, stage: int, is_new_sweep: bool) -> Policy | None:
        comparisons = gathered[stage]
        if is_new_sweep:
            comparisons.clear()
        comparisons += compare(training, policy, stage, settings, settings.sweeps)
        if not comparisons:
            return None
        encoder = Encoder(known_variables(stages, stage, settings.memory), met[stage])
        network = regressor(
            hidden_layer_sizes=(settings.neurons,),
            activation="tanh",
            alpha=settings.penalty,
            learning_rate_init=settings.learning_rate,
            random_state=np.random.RandomState(training.rng.integers(2**32)),
        )
        return _fit(stages[stage], encoder, comparisons, network, settings.epochs)

    return iterate_policy(training, start, settings.sweeps, improve)
