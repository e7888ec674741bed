"""Means over seasons that are grouped by the variant of the model that grew them."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from xitek.estimate import Estimate
from xitek.process import Floats

Variants = NDArray[np.intp] | None
_GRID = np.arange(0.01, 3, 0.02)


@dataclass(frozen=True, eq=False)
class Sums:
    """For each variant: its count of values, their sum, and the sum of their squares."""

    table: Floats

    @classmethod
    def of(cls, sample: Floats, variants: Variants) -> Self:
        if variants is None:
            return cls(np.zeros((3, 0)))
        return cls(np.array([np.bincount(variants, own) for own in (None, sample, sample**2)]))

    def __add__(self, other: Self) -> Self:
        total = np.zeros((3, max(self.table.shape[1], other.table.shape[1])))
        for each in (self, other):
            total[:, : each.table.shape[1]] += each.table
        return type(self)(total)

    def applied_to(self, plain: Estimate) -> Estimate:
        """The estimate with each variant's mean, and with their spread in its standard error.

        Few seasons would make variants look further apart than they are. Their means are
        therefore drawn in, to match the variance that is left between them once noise is counted.
        """
        counts, sums, squares = self.table[:, self.table[0] > 0]
        if len(counts) < 2 or counts.sum() < 2 * len(counts):
            return plain
        shares, means = counts / counts.sum(), sums / counts
        within = max((squares - sums * means).sum(), 0) / (counts.sum() - len(counts))
        gaps, noises = means - shares @ means, within / counts
        between = _sd_between(gaps, noises) ** 2
        kept = np.sqrt(between / (between + noises)) if between else 0.0
        se = math.sqrt(plain.se**2 + between * (shares @ shares))
        return replace(plain, se=se, by_variant=tuple((plain.mean + kept * gaps).tolist()))


def _sd_between(gaps: Floats, noises: Floats) -> float:
    """The standard deviation of true means, from their measured gaps and the variance of each.

    It is the posterior mean of a model with random effects, under a flat prior. The usual estimate
    is often zero on few seasons, which would show a gain as sure just when least is known of it.
    """
    if not (scale := math.sqrt(np.mean(gaps**2 + noises))):
        return 0.0
    sds = scale * _GRID
    variances = sds[:, None] ** 2 + noises
    deviance = (np.log(variances) + gaps**2 / variances).sum(1) + np.log((1 / variances).sum(1))
    return float(np.average(sds, weights=np.exp((deviance.min() - deviance) / 2)))


def over_variants(sample: Floats, variants: Variants) -> Estimate:
    """The mean of a sample whose values each come from the variant so numbered."""
    return Sums.of(sample, variants).applied_to(Estimate.of(sample))
