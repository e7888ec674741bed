"""A mean over seasons, and how well it is known."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:  # numpy would slow the commands that only print help
    from xitek.process import Floats

STANDARD_ERRORS_95 = 1.96
RANGE_80 = (0.1, 0.9)
SDS_80 = 1.28155  # half of that range, in standard deviations of a normal


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error. Those of two samples add up to that of both.

    `by_variant` holds the mean under each variant of the model, if there are several. Such
    estimates come from `grouping`, and do not add up.
    """

    mean: float
    se: float
    count: int = field(default=0, compare=False)
    by_variant: tuple[float, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def of(cls, sample: "Floats") -> Self:
        if len(sample) < 2:
            return cls(float(sample.sum()), math.inf, len(sample))
        se = float(sample.std(ddof=1)) / math.sqrt(len(sample))
        return cls(float(sample.mean()), se, len(sample))

    def __add__(self, other: Self) -> Self:
        count, gap = self.count + other.count, other.mean - self.mean
        squares = sum(e.se**2 * e.count * (e.count - 1) for e in (self, other) if e.count > 1)
        squares += gap**2 * self.count * other.count / count
        mean = self.mean + gap * other.count / count
        return type(self)(mean, math.sqrt(squares / count / (count - 1)), count)

    def __rsub__(self, level: float) -> Self:
        by_variant = tuple(level - mean for mean in self.by_variant)
        return type(self)(level - self.mean, self.se, self.count, by_variant)

    @property
    def low(self) -> float:
        """The lower end of the 80 % range over the variants, or NaN with one model."""
        return self._quantile(RANGE_80[0])

    @property
    def high(self) -> float:
        return self._quantile(RANGE_80[1])

    @property
    def positive(self) -> int:
        """In how many variants the mean is above zero."""
        return sum(mean > 0 for mean in self.by_variant)

    @property
    def margin(self) -> float:
        """Half the width of the 95 % interval."""
        return STANDARD_ERRORS_95 * self.se

    def exceeds(self, price: float, standard_errors: float = STANDARD_ERRORS_95) -> bool:
        """Significantly above zero, above zero in most variants, and above `price`."""
        in_most = 2 * self.positive > len(self.by_variant) or not self.by_variant
        return self.mean > max(standard_errors * self.se, price) and in_most

    def _quantile(self, share: float) -> float:
        """By Weibull's ranks, so that one more variant would fall below it with that chance."""
        if not (means := sorted(self.by_variant)):
            return math.nan
        rank = min(max(share * (len(means) + 1) - 1, 0), len(means) - 1)
        below, above = means[math.floor(rank)], means[math.ceil(rank)]
        return below + rank % 1 * (above - below)
