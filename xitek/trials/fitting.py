"""Penalised least squares: the parameters and terms that best explain some observations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import least_squares

from crop_model import DEFINITIONS, TERM_BOUNDS, Parameters
from xitek.trials.choices import PRIOR_SDS_IN_BOUNDS, TERM_SDS
from xitek.trials.replay import Floats, Replay
from xitek.trials.weights import weighing

Penalties = Callable[[Parameters], Floats]

# The model moves by whole days, so its answers have small steps. Slopes are taken over a span that
# is wide against those steps, and against the rounding of single precision.
SLOPE_STEP_SDS = 0.1
MISFIT_TOLERANCE = 2e-4  # the search ends on a move that gains less than this share
MOVE_TOLERANCE = 1e-3
MAX_MOVES = 30
SIGNIFICANT_DIGITS = 4


@dataclass(frozen=True)
class Unknown:
    """A parameter of the model, or a term of the variety or site named by `owner`."""

    kind: str  # "parameter", "varieties" or "sites"
    owner: str
    name: str
    prior: float
    sd: float
    low: float
    high: float

    def value(self, z: float) -> float:
        return float(min(max(self.prior + self.sd * z, self.low), self.high))


class Fit:
    """Minimises Σ weighted residuals² + Σ penalties² + Σ z². z is in prior SDs from `centre`."""

    def __init__(
        self,
        replay: Replay,
        table: pd.DataFrame,
        centre: Parameters,
        names: Sequence[str],
        terms: bool,
        penalties: Penalties | None = None,
    ) -> None:
        self.replay, self.table, self.centre = replay, table, centre
        self._terms, self._penalties = terms, penalties
        self.unknowns: list[Unknown] = []
        for name in names:
            low, high = DEFINITIONS[name].bounds
            sd = (high - low) / PRIOR_SDS_IN_BOUNDS
            self.unknowns.append(Unknown("parameter", "", name, centre[name], sd, low, high))
        # An observation has one site and one variety, so one run can move a term of them all.
        self._moved_together = [[index] for index in range(len(names))]
        self._owners = {"varieties": np.array(replay.varieties), "sites": np.array(replay.sites)}
        if terms:
            self._add_terms("varieties")
            self._add_terms("sites")
        self._lowest = np.array([(each.low - each.prior) / each.sd for each in self.unknowns])
        self._highest = np.array([(each.high - each.prior) / each.sd for each in self.unknowns])

    def rounded(self, z: Floats) -> list[float]:
        """The unknowns' values as a file gives them. One that has not moved keeps every digit."""
        return [
            float(np.clip(float(f"{each.value(move):.{SIGNIFICANT_DIGITS}g}"), each.low, each.high))
            if move
            else each.prior
            for each, move in zip(self.unknowns, z, strict=True)
        ]

    def parameters(self, estimates: Sequence[float]) -> Parameters:
        values = dict(self.centre.values)
        terms = {
            kind: {owner: dict(own) for owner, own in getattr(self.centre, kind).items()}
            for kind in TERM_SDS
        }
        for unknown, value in zip(self.unknowns, estimates, strict=True):
            if unknown.kind == "parameter":
                values[unknown.name] = value
            else:
                own = terms[unknown.kind].setdefault(unknown.owner, {})
                own[unknown.name] = value
        return replace(
            self.centre, values=values, varieties=terms["varieties"], sites=terms["sites"]
        )

    def solve(self, used: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """The best z on the rows used, and its approximate standard deviations."""
        weights = weighing(self.table[used], self._terms)
        observed = self.table["observed"].to_numpy()

        def residuals(z: Floats) -> Floats:
            answers, penalties = self._run(z)
            return np.concatenate([weights @ (answers - observed)[used], penalties, z])

        def slopes(z: Floats) -> Floats:
            of_answers, of_penalties = self._slopes(z)
            return np.vstack([weights @ of_answers[used], of_penalties, np.eye(len(z))])

        found = least_squares(
            residuals,
            np.zeros(len(self.unknowns)),
            slopes,
            # A start on a bound would be nudged inside, and the first moves then be as small.
            bounds=(self._lowest - MOVE_TOLERANCE, self._highest + MOVE_TOLERANCE),
            ftol=MISFIT_TOLERANCE,
            xtol=MOVE_TOLERANCE,
            max_nfev=MAX_MOVES,
        )
        jacobian = np.asarray(found.jac)
        is_measured = jacobian[: -len(found.x)].any(axis=0) | (abs(found.x) > MOVE_TOLERANCE)
        return found.x * is_measured, np.sqrt(np.diag(np.linalg.inv(jacobian.T @ jacobian)))

    def _add_terms(self, kind: str) -> None:
        owners = sorted(set(self._owners[kind].tolist()) - {""})
        for name, sd in TERM_SDS[kind].items():
            limit = TERM_BOUNDS[kind][name]
            first = len(self.unknowns)
            self.unknowns += [
                Unknown(kind, owner, name, self.centre.term(kind, owner, name), sd, -limit, limit)
                for owner in owners
            ]
            self._moved_together.append(list(range(first, len(self.unknowns))))

    def _run(self, z: Floats) -> tuple[Floats, Floats]:
        parameters = self.parameters(list(map(Unknown.value, self.unknowns, z)))
        penalties = self._penalties(parameters) if self._penalties else np.empty(0)
        return self.replay.simulated(parameters), penalties

    def _slopes(self, z: Floats) -> tuple[Floats, Floats]:
        """Of the answers and of the penalties, by central differences."""
        of_answers = np.zeros((len(self.table), len(z)))
        of_penalties = np.zeros((len(self._run(z)[1]), len(z)))
        for group in self._moved_together:
            below, above = z.copy(), z.copy()
            below[group] = np.maximum(z - SLOPE_STEP_SDS, self._lowest)[group]
            above[group] = np.minimum(z + SLOPE_STEP_SDS, self._highest)[group]
            answers, penalties = map(np.subtract, self._run(above), self._run(below))
            for index in group:
                unknown, span = self.unknowns[index], above[index] - below[index]
                own = self._owners[unknown.kind] == unknown.owner if unknown.owner else True
                of_answers[:, index] = answers * own / span
                if not unknown.owner:
                    of_penalties[:, index] = penalties / span
        return of_answers, of_penalties
