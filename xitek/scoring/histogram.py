"""Quantiles of any number of seasons in bounded memory, whatever the order they come in."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xitek.process import Floats

BINS_PER_EURO = 10


@dataclass(frozen=True)
class Histogram:
    """How many seasons fell on each tenth of a euro."""

    bins: NDArray[np.int64]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, euros: Floats) -> Self:
        return cls(*np.unique(np.rint(euros * BINS_PER_EURO).astype(np.int64), return_counts=True))

    def __add__(self, other: Self) -> Self:
        bins, places = np.unique(np.concatenate([self.bins, other.bins]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([self.counts, other.counts]))
        return type(self)(bins, counts.astype(np.int64))

    @property
    def euros(self) -> Floats:
        return self.bins / BINS_PER_EURO

    def quantiles(self, shares: ArrayLike) -> Floats:
        """Interpolated between ranks, as numpy does."""
        ranks = np.multiply(shares, self.counts.sum() - 1)
        whole = np.array([np.floor(ranks), np.ceil(ranks)])
        below, above = self.euros[np.searchsorted(self.counts.cumsum(), whole, side="right")]
        return np.asarray(below + (above - below) * (ranks - whole[0]))

    def mean_of_lowest(self, share: float) -> float:
        kept = share * self.counts.sum()
        weights = np.diff(np.minimum(self.counts.cumsum(), kept), prepend=0)
        return float((weights * self.euros).sum() / kept)
