"""Penalised least squares: the parameters and terms that best explain some observations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

from crop_model import DEFINITIONS, TERM_BOUNDS, Parameters
from xitek.trials.replay import Floats, Replay
from xitek.trials.scoring import simulated
from xitek.trials.variables import MEASURES, VARIABLES

PRIOR_SDS_IN_BOUNDS = 6
TERM_SDS = {
    "varieties": {"heading_note": 1.0, "ear_1cm": 0.1, "protein_note": 1.2, "vigour": 0.04},
    "sites": {"nitrogen_supply": 0.4, "available_water": 0.25, "growth": 0.07},
}
# Plots of one trial share its weather and its mishaps, so they are worth less than their number.
WITHIN_TRIAL_CORRELATION = 0.15
FULL_SOURCE = 10  # independent observations of a variable, past which a source is weighed down
# What a trial's plots have in common is mostly that season's mishaps. Terms would mistake it for
# a trait of the site or variety, so a fit with terms keeps only this share of a trial's mean error.
SEASON_ERROR_KEPT = 0.5

# Stages fall on whole days, so the misfit is a staircase on which a line search stalls. Slopes are
# taken over wide steps instead, and Gauss-Newton moves shrink on a fixed schedule.
SLOPE_STEP_SDS = 0.3
MOVE_SHARES = (0.7, 0.9, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
MAX_MOVE_SDS = 1.5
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
        rounded = float(f"{self.prior + self.sd * z:.{SIGNIFICANT_DIGITS}g}")
        return float(min(max(rounded, self.low), self.high))


def weights_of(table: pd.DataFrame) -> Floats:
    """1 / expected error, lowered within a large trial, and within a source with many trials."""
    variables = [VARIABLES[name] for name in table["variable"]]
    error = np.array([variable.absolute_error for variable in variables], dtype=float)
    error += [variable.relative_error for variable in variables] * table["observed"].to_numpy()
    alike = table.groupby(["trial", "variable"])["plot"].transform("size")
    worth = 1 / (1 + WITHIN_TRIAL_CORRELATION * (alike - 1))
    source_worth = worth.groupby([table["variable"], table["source"]]).transform("sum")
    balance = 1 / np.sqrt(np.maximum(source_worth / FULL_SOURCE, 1))
    return np.asarray(np.sqrt(worth * balance) / error)


class Fit:
    """Minimises Σ (weight × error)² + Σ z², where z counts prior SDs from `centre`."""

    def __init__(
        self,
        replay: Replay,
        table: pd.DataFrame,
        centre: Parameters,
        names: Sequence[str],
        terms: bool,
    ) -> None:
        self.replay, self.table, self.centre = replay, table, centre
        self.unknowns: list[Unknown] = []
        for name in names:
            low, high = DEFINITIONS[name].bounds
            sd = (high - low) / PRIOR_SDS_IN_BOUNDS
            self.unknowns.append(Unknown("parameter", "", name, centre[name], sd, low, high))
        # An observation has one site and one variety, so one run can move a term of them all.
        self._moved_together = [[index] for index in range(len(names))]
        self._owners = {"varieties": np.array(replay.varieties), "sites": np.array(replay.sites)}
        self._alike = table.groupby(["trial", "variable"]).ngroup().to_numpy()
        self._discount = (
            table["variable"].isin(MEASURES).to_numpy() * (1 - SEASON_ERROR_KEPT) * terms
        )
        if terms:
            self._add_terms("varieties")
            self._add_terms("sites")
        self._lowest = np.array([(each.low - each.prior) / each.sd for each in self.unknowns])
        self._highest = np.array([(each.high - each.prior) / each.sd for each in self.unknowns])

    def parameters(self, z: Floats) -> Parameters:
        values = dict(self.centre.values)
        terms = {
            kind: {owner: dict(own) for owner, own in getattr(self.centre, kind).items()}
            for kind in TERM_SDS
        }
        for unknown, distance in zip(self.unknowns, z, strict=True):
            if unknown.kind == "parameter":
                values[unknown.name] = unknown.value(distance)
            else:
                own = terms[unknown.kind].setdefault(unknown.owner, {})
                own[unknown.name] = unknown.value(distance)
        return Parameters(values, terms["varieties"], terms["sites"])

    def solve(self, used: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """The best z on the rows used, and its approximate standard deviations."""
        weights = np.zeros(len(self.table))
        weights[used] = weights_of(self.table[used])
        path = [np.zeros(len(self.unknowns))]
        for share in MOVE_SHARES:
            z = path[-1]
            slopes = self._slopes(z, weights)
            room = (
                np.maximum(self._lowest - z, -MAX_MOVE_SDS),
                np.minimum(self._highest - z, MAX_MOVE_SDS),
            )
            move = lsq_linear(slopes, -self._residuals(z, weights), bounds=room).x
            move[~slopes[: len(weights)].any(axis=0) & (z == 0)] = 0  # nothing measured bears on it
            path.append(z + share * move)
        best = min(path, key=lambda z: float(np.sum(self._residuals(z, weights) ** 2)))
        return best, np.sqrt(np.diag(np.linalg.inv(slopes.T @ slopes)))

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

    def _simulated(self, z: Floats) -> Floats:
        return simulated(self.replay, self.parameters(z))

    def _weighed(self, errors: Floats, weights: Floats) -> Floats:
        weighed = errors * weights
        trial_means = np.bincount(self._alike, weighed) / np.bincount(self._alike)
        return np.asarray(weighed - self._discount * trial_means[self._alike])

    def _residuals(self, z: Floats, weights: Floats) -> Floats:
        errors = self._simulated(z) - self.table["observed"].to_numpy()
        return np.concatenate([self._weighed(errors, weights), z])

    def _slopes(self, z: Floats, weights: Floats) -> Floats:
        columns = np.zeros((len(weights), len(z)))
        for group in self._moved_together:
            below, above = z.copy(), z.copy()
            below[group] = np.maximum(z - SLOPE_STEP_SDS, self._lowest)[group]
            above[group] = np.minimum(z + SLOPE_STEP_SDS, self._highest)[group]
            change = self._simulated(above) - self._simulated(below)
            for index in group:
                unknown = self.unknowns[index]
                own = self._owners[unknown.kind] == unknown.owner if unknown.owner else True
                slope = change * own / (above[index] - below[index])
                columns[:, index] = self._weighed(slope, weights)
        return np.vstack([columns, np.eye(len(z))])
