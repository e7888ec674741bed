"""Bounded least squares for a model whose slopes are dear: each costs a run for every unknown."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.sparse.linalg import spsolve

from xitek.trials.replay import Floats

Slopes = TypeVar("Slopes", Floats, sparse.csr_array)

MAX_ROUNDS = 12
STEPS_IN_A_ROUND = 8
FIRST_DAMPING = 3.0
REFIT_STEPS = 3
# The search ends on a round that lowers the misfit by less than this much, plus this share of it.
NEGLIGIBLE_GAIN = (0.05, 0.002)
NEGLIGIBLE_STEP = 1e-3


def least_misfit(
    residuals: Callable[[Floats], Floats],
    slopes: Callable[[Floats], Slopes],
    lowest: Floats,
    highest: Floats,
    start: Floats | None = None,
) -> tuple[Floats, Slopes]:
    """The z that minimises Σ residuals² + Σ z², from `start` or 0, and the last slopes measured.

    This is the method of Levenberg and Marquardt. Slopes are measured once a round. Between
    steps, dense ones are corrected by what the last step showed (Broyden's update).
    """
    z = np.zeros(len(lowest)) if start is None else start
    errors = residuals(z)
    misfit = errors @ errors + z @ z
    for _ in range(MAX_ROUNDS):
        measured = jacobian = slopes(z)
        misfit_before, damping = misfit, FIRST_DAMPING
        for _ in range(STEPS_IN_A_ROUND):
            step = _damped_step(jacobian, errors, z, damping, (lowest - z, highest - z))
            if np.abs(step).max() < NEGLIGIBLE_STEP:
                break
            tried = residuals(z + step)
            if isinstance(jacobian, np.ndarray):
                surprise = tried - errors - jacobian @ step
                jacobian = jacobian + np.outer(surprise, step) / (step @ step)
            tried_misfit = tried @ tried + (z + step) @ (z + step)
            if tried_misfit < misfit:
                z, errors, misfit, damping = z + step, tried, tried_misfit, damping / 2
            else:
                damping *= 5
        if misfit_before - misfit < NEGLIGIBLE_GAIN[0] + NEGLIGIBLE_GAIN[1] * misfit:
            break
    return np.where(np.abs(z) < NEGLIGIBLE_STEP, 0.0, z), measured


def approximate_sds(slopes: Floats) -> Floats:
    """Of each z, were the model linear."""
    covariance = np.linalg.inv(slopes.T @ slopes + np.eye(slopes.shape[1]))
    return np.asarray(np.sqrt(np.diag(covariance)))


def refitted(
    residuals: Callable[[Floats], Floats],
    jacobian: Floats,
    start: Floats,
    priors: Floats,
    bounds: tuple[Floats, Floats],
) -> Floats:
    """The z that minimises Σ residuals² + Σ (z − priors)², near a `start` of known slopes."""
    z, errors, damping = start, residuals(start), 0.0
    for _ in range(REFIT_STEPS):
        step = _damped_step(jacobian, errors, z - priors, damping, (bounds[0] - z, bounds[1] - z))
        tried, pulls = residuals(z + step), (z - priors, z + step - priors)
        if tried @ tried + pulls[1] @ pulls[1] < errors @ errors + pulls[0] @ pulls[0]:
            z, errors = z + step, tried
        else:
            damping = 5 * damping + FIRST_DAMPING
    return z


def _damped_step(
    jacobian: Slopes, errors: Floats, z: Floats, damping: float, bounds: tuple[Floats, Floats]
) -> Floats:
    """The best step if the model were linear, solved on the small triangle of normal equations.

    Sparse slopes have too many unknowns for that, so their step is only cut at the bounds.
    """
    if not isinstance(jacobian, np.ndarray):
        normal = jacobian.T @ jacobian + (1 + damping) * sparse.eye_array(len(z))
        return np.asarray(np.clip(spsolve(normal.tocsc(), -(jacobian.T @ errors + z)), *bounds))
    triangle = cholesky(jacobian.T @ jacobian + (1 + damping) * np.eye(len(z)))
    target = solve_triangular(triangle, -(jacobian.T @ errors + z), trans="T")
    return np.asarray(lsq_linear(triangle, target, bounds, method="bvls").x)
