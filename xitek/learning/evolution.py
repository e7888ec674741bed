"""Direct search of a linear policy by CMA-ES, each generation with common random numbers."""

import warnings

import numpy as np

from xitek.learning.linear import LinearPolicy
from xitek.learning.settings import CmaSettings
from xitek.learning.training import Training
from xitek.process import Policy

MIN_GENERATIONS = 100
AVERAGED_SHARE = 0.25


def learn_by_cma(training: Training, start: Policy, settings: CmaSettings) -> LinearPolicy:
    with warnings.catch_warnings(action="ignore"):
        import cma  # slow, as it loads matplotlib

    policy = LinearPolicy.imitating(training, start, settings)
    size = len(policy.parameters)
    options = {
        "popsize": settings.population,
        "randn": lambda *shape: training.rng.standard_normal(shape),
        "seed": np.nan,  # leaves numpy's global generator alone
        "verbose": -9,
    }
    padded = np.resize(policy.parameters, max(size, 2))  # CMA-ES needs two dimensions
    search = cma.CMAEvolutionStrategy(padded, settings.spread, options)
    count = min(settings.batch, training.batch_size(MIN_GENERATIONS * settings.population))
    centres = []
    while training.progress < 1:
        position, candidates = training.begin(count), search.ask()
        ends = [training.rollout(policy.with_parameters(c[:size]), position) for c in candidates]
        losses = [-end.earned.mean() for end in ends]
        if min(losses) < max(losses):  # a tie gives no direction
            search.tell(candidates, losses)
        centres.append(search.mean[:size].copy())
        # Each generation meets new episodes, so the centre jitters: average its recent path.
        recent = centres[int(len(centres) * (1 - AVERAGED_SHARE)) :]
        policy = policy.with_parameters(np.mean(recent, axis=0))
        training.record_if_due(policy)
    return policy
