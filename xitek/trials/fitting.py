"""Penalised least squares: the parameters and terms that best explain some observations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crop_model import DEFINITIONS, TERM_BOUNDS, VARIANT_COUNT, Parameters
from crop_model.variants import Departures, normal_scores, shipped_variants
from xitek.trials.choices import PRIOR_SDS_IN_BOUNDS, TERM_SDS
from xitek.trials.defaults import PARAMETER_NAMES
from xitek.trials.replay import Floats, Replay
from xitek.trials.search import approximate_sds, least_misfit, refitted
from xitek.trials.weights import weighing, weighing_repeats

Penalties = Callable[[Parameters], Floats]

# Slopes are taken over a span that is wide against the rounding of single precision.
SLOPE_STEP_SDS = 0.1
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

    @property
    def full_name(self) -> str:
        return f"{self.kind}.{self.owner}.{self.name}" if self.owner else self.name

    def value(self, z: float) -> float:
        return float(min(max(self.prior + self.sd * z, self.low), self.high))


class Fit:
    """Minimises Σ weighted residuals² + Σ penalties² + Σ z². z is in prior SDs from `centre`.

    `penalties` stands for what else is known, such as the response expected of a typical field.
    It gives errors in SDs for any parameters.
    """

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
        self._first_slopes = self._slopes(np.zeros(len(self.unknowns)))  # the same for every fold

    def rounded(self, z: Floats) -> list[float]:
        """The unknowns' values as a file gives them. One that has not moved keeps every digit."""
        return [
            float(np.clip(float(f"{each.value(move):.{SIGNIFICANT_DIGITS}g}"), each.low, each.high))
            if move
            else each.prior
            for each, move in zip(self.unknowns, z, strict=True)
        ]

    def parameters(
        self, estimates: Sequence[float], others: Parameters | None = None
    ) -> Parameters:
        """The estimates, with the values of `others`, or of the centre, for what is not fitted."""
        others = others or self.centre
        values = dict(others.values)
        terms = {
            kind: {owner: dict(own) for owner, own in getattr(others, kind).items()}
            for kind in TERM_SDS
        }
        for unknown, value in zip(self.unknowns, estimates, strict=True):
            if unknown.kind == "parameter":
                values[unknown.name] = value
            else:
                own = terms[unknown.kind].setdefault(unknown.owner, {})
                own[unknown.name] = value
        return replace(others, values=values, varieties=terms["varieties"], sites=terms["sites"])

    def solve(self, used: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """The best z on the rows used, and its approximate standard deviations."""
        weights = weighing(self.table[used], self._terms)
        observed = self.table["observed"].to_numpy()

        def residuals(z: Floats) -> Floats:
            return np.concatenate([weights @ (self._answers(z) - observed)[used], self._penalty(z)])

        def slopes(z: Floats) -> Floats:
            of_answers, of_penalties = self._slopes(z) if z.any() else self._first_slopes
            return np.vstack([weights @ of_answers[used], of_penalties])

        z, measured = least_misfit(residuals, slopes, self._lowest, self._highest)
        return z, approximate_sds(measured)

    def variants(self, z: Floats, unit: str) -> Departures:
        """How variants depart from the fit `z`, each fitted again on a resampling of the units.

        A variant starts from the doubt that `centre` already had, or else the shipped model's, and
        keeps it wherever these trials say nothing. A new term is drawn from its prior.
        """
        doubted = replace(self.centre, variants=self.centre.variants or shipped_variants()[0])
        known, slopes = doubted.variants or {}, self._slopes(z)[0]
        drawn = np.array(
            [
                np.divide(known[each.full_name], each.sd)
                if each.full_name in known
                else normal_scores(each.full_name)[1:] * bool(each.owner)
                for each in self.unknowns
            ]
        )
        found = [
            self._refit(z, slopes, unit, doubted.variant(number), drawn[:, number - 1], number)
            for number in range(1, VARIANT_COUNT + 1)
        ]
        own = {
            each.full_name: tuple(float(f"{each.sd * move:.3g}") for move in moves)
            for each, moves in zip(self.unknowns, np.transpose(found - z), strict=True)
        }
        return {**known, **own}

    def _refit(
        self, z: Floats, slopes: Floats, unit: str, others: Parameters, priors: Floats, seed: int
    ) -> Floats:
        units = self.table[unit].unique()
        counted = pd.DataFrame({unit: np.random.default_rng(seed).choice(units, len(units))})
        rows, weights = weighing_repeats(self.table, counted, self._terms)
        observed = self.table["observed"].to_numpy()

        def residuals(z: Floats) -> Floats:
            at = self.parameters(list(map(Unknown.value, self.unknowns, z)), others)
            return np.asarray(weights @ (self.replay.simulated(at, False) - observed)[rows])

        return refitted(residuals, weights @ slopes[rows], z, priors, (self._lowest, self._highest))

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

    def _at(self, z: Floats) -> Parameters:
        return self.parameters(list(map(Unknown.value, self.unknowns, z)))

    def _answers(self, z: Floats) -> Floats:
        return self.replay.simulated(self._at(z), whole_days=False)

    def _penalty(self, z: Floats) -> Floats:
        return self._penalties(self._at(z)) if self._penalties else np.empty(0)

    def _slopes(self, z: Floats) -> tuple[Floats, Floats]:
        """Of the answers and of the penalties, by a step towards the middle of the bounds."""
        answers, penalties = self._answers(z), self._penalty(z)
        of_answers, of_penalties = (
            np.zeros((len(answers), len(z))),
            np.zeros((len(penalties), len(z))),
        )
        steps = np.where(z < (self._lowest + self._highest) / 2, SLOPE_STEP_SDS, -SLOPE_STEP_SDS)
        for group in self._moved_together:
            moved = z.copy()
            moved[group] += steps[group]
            change = self._answers(moved) - answers
            for index in group:
                unknown = self.unknowns[index]
                own = self._owners[unknown.kind] == unknown.owner if unknown.owner else True
                of_answers[:, index] = change * own / steps[index]
                # Terms and the defaults of trials say nothing of any other field.
                if not unknown.owner and unknown.name not in PARAMETER_NAMES:
                    of_penalties[:, index] = (self._penalty(moved) - penalties) / steps[index]
        return of_answers, of_penalties
