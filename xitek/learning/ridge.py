"""Ridge regression of paired gains on a CMAC.

Take tilings at every possible shift. Two cells of a variable then share a part of their
tiles that falls linearly with their distance, and the ridge penalty on tile weights becomes
a penalty on the eigenvectors of that overlap. The fit keeps the least penalised, which are
the smoothest, and sets each group's penalty by the evidence (MacKay's rule), so that a
variable with no bearing on a decision stops adding noise to it.
"""

import functools

import numpy as np
from scipy import linalg

from xitek.learning import kernels
from xitek.learning.branching import Comparison
from xitek.learning.errors import LearningError
from xitek.learning.grid import Indices
from xitek.learning.layout import Layout, StageValues
from xitek.process import Floats

FOLDS = 4
LEVEL_WEIGHT = 0.002  # of an unpaired return, which carries all the noise, against a paired gain
ALWAYS_KEPT = 0.2  # strength above which a direction is fitted whatever `features` allows
MAX_FEATURES = 2500
MAX_DIRECTIONS = 48  # of one ordered variable
EVIDENCE_ROUNDS = 3


@functools.cache
def _directions(cell_count: int, ordered: bool, tile_width: float) -> tuple[Floats, Floats]:
    """Eigenvectors [cells, directions] of one variable's overlap, and their relative strength."""
    knots = min(cell_count, MAX_DIRECTIONS + 1) if ordered else cell_count
    overlap = np.eye(knots)
    if ordered:
        distance = np.abs(np.subtract.outer(np.arange(knots), np.arange(knots)))
        overlap = np.maximum(1 - distance / max(tile_width * knots, 1), 0)
    centring = np.eye(knots) - 1 / knots
    strengths, vectors = linalg.eigh(centring @ overlap @ centring)
    strengths, vectors = strengths[:0:-1], vectors[:, :0:-1]
    knot_of_cell = np.arange(cell_count) * knots // cell_count
    return vectors[knot_of_cell] * np.sqrt(knots), strengths / strengths.max(initial=1e-12)


def _bases(layout: Layout, tile_width: float, features: int) -> list[Floats]:
    """For each group, [cells, features]: products of one direction of each of its variables."""
    factors, strengths, ranks = [], [], []
    for group in layout.groups:
        dimensions = zip(layout.shape(group), layout.ordered(group), strict=True)
        directions = [_directions(count, ordered, tile_width) for count, ordered in dimensions]
        strength = functools.reduce(np.multiply.outer, (s for _, s in directions), np.ones(()))
        factors.append([vectors for vectors, _ in directions])
        strengths.append(strength)
        if not group.decisions:
            ranks.append(np.where(strength >= ALWAYS_KEPT, 1.0, 0.0))
        elif len(directions) == 1:
            ranks.append(np.ones_like(strength))
        else:
            ranks.append(strength)
    ranked = np.sort(np.concatenate([rank.ravel() for rank in ranks]))[::-1]
    threshold = np.clip(ranked[min(features, len(ranked)) - 1], 1e-9, ALWAYS_KEPT)
    if (needed := int((ranked >= threshold).sum())) > MAX_FEATURES:
        raise LearningError(
            "Stage '{name}' needs {needed:,} features; the limit is {most:,}. Turn `memory` off, "
            "cross fewer variables, or use the learner 'q'."
        ).format(name=layout.stage.name, needed=needed, most=MAX_FEATURES)
    bases = []
    for vectors, strength, rank in zip(factors, strengths, ranks, strict=True):
        kept = np.argwhere(rank >= threshold)
        basis = np.sqrt(strength[rank >= threshold]).reshape(1, len(kept))
        for dimension, along in enumerate(vectors):
            product = basis[:, None, :] * along[None, :, kept[:, dimension]]
            basis = product.reshape(len(basis) * len(along), len(kept))
        bases.append(basis)
    return bases


class Ridge:
    """One stage's regression. It keeps sums, not episodes, so its memory is constant."""

    def __init__(self, layout: Layout, tile_width: float, features: int) -> None:
        self.layout = layout
        self._bases = [basis.astype(np.float32) for basis in _bases(layout, tile_width, features)]
        widths = [basis.shape[1] for basis in self._bases]
        self._group_of = np.repeat(np.arange(len(widths)), widths)
        self._edges = np.cumsum([0, *widths])
        # The bases end to end, after a blank cell against which a plain return is contrasted.
        packed = [np.zeros(max(widths), np.float32), *(basis.ravel() for basis in self._bases)]
        self._packed = np.concatenate(packed)
        self._first_places = np.cumsum([len(part) for part in packed[:-1]])
        self._gram = np.zeros((FOLDS, sum(widths), sum(widths)))
        self._moment = np.zeros((FOLDS, sum(widths)))
        self._penalties = np.ones(len(widths))
        self._origin: float | None = None
        self.values = StageValues(layout, np.zeros(layout.size))

    def forget(self, retention: float) -> None:
        self._gram *= retention
        self._moment *= retention

    def add(self, comparison: Comparison) -> None:
        layout, fold = self.layout, comparison.episode % FOLDS
        if self._origin is None:
            self._origin = float(comparison.value.mean())
        rows = layout.rows(layout.bins(comparison.known, len(comparison.choice)))
        own = self._places(layout.cells(rows, comparison.choice))
        # The plain return comes first, contrasted with the blank cell; then each branch.
        olds = np.array([np.zeros_like(own), *[own] * len(comparison.tried)])
        news = np.array([own, *(self._places(layout.cells(rows, t)) for t in comparison.tried)])
        gains = np.vstack([comparison.value - self._origin, comparison.gains])
        weights = np.vstack([np.full(len(own), LEVEL_WEIGHT), comparison.weights])
        for each in range(FOLDS):
            inside = np.broadcast_to(fold == each, gains.shape)
            self._add(each, olds[inside], news[inside], gains[inside], weights[inside])

    def _add(self, fold: int, own: Indices, tried: Indices, gains: Floats, weights: Floats) -> None:
        roots = np.sqrt(weights).astype(np.float32)
        design = kernels.contrasts(self._packed, self._edges, own, tried, roots)
        self._gram[fold] += design.T @ design
        self._moment[fold] += (gains * roots).astype(np.float32) @ design

    def _places(self, cells: Indices) -> Indices:
        places: Indices = self._first_places + (cells - self.layout.firsts) * np.diff(self._edges)
        return places

    def fit(self) -> None:
        """Set `values`, which stay blank until the stage has been due."""
        if self._origin is None:
            return
        gram, moment = self._gram.sum(axis=0), self._moment.sum(axis=0)
        # Sums of single-precision products are only so exact: keep the system well posed.
        floor = 1e-5 * np.diag(gram) + 1e-6
        for _ in range(EVIDENCE_ROUNDS):
            penalty = self._penalties[self._group_of] + floor
            factor = linalg.cholesky(gram + np.diag(penalty), lower=True, check_finite=False)
            inverse_factor, _ = linalg.lapack.dtrtri(factor, lower=True)
            weights = inverse_factor.T @ (inverse_factor @ moment)
            determined = 1 - penalty * (inverse_factor**2).sum(axis=0)
            self._update_penalties(weights, determined, np.diag(gram) + floor)
        parts = np.split(weights, self._edges[1:-1])
        table = np.concatenate([b @ part for b, part in zip(self._bases, parts, strict=True)])
        table[0] += self._origin
        self.values = StageValues(self.layout, table)

    def _update_penalties(self, weights: Floats, determined: Floats, information: Floats) -> None:
        """MacKay's rule, with the noise read from how much the folds disagree.

        Branches from one state share their draws, and a process may repeat its episodes:
        the residuals alone would understate the noise several times over.
        """
        pulls = self._moment - self._gram @ weights
        noise = FOLDS * pulls.var(axis=0, ddof=1)
        groups = len(self._penalties)

        def by_group(values: Floats) -> Floats:
            return np.bincount(self._group_of, values, groups).astype(np.float64)

        tiny = np.finfo(np.float64).tiny
        variance = by_group(noise) / np.maximum(by_group(information), tiny)
        wanted = variance * by_group(determined) / np.maximum(by_group(weights**2), 1e-200)
        self._penalties = np.clip(wanted, 1e-6, 10 * by_group(information) + 1e-6)
        self._penalties[0] = 0  # the common level
