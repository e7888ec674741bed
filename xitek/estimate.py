"""A mean over seasons, and how well it is known."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:  # numpy would slow the commands that only print help
    from xitek.process import Floats

STANDARD_ERRORS_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error. Those of two samples add up to that of both."""

    mean: float
    se: float
    count: int = field(default=0, compare=False)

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

    @property
    def margin(self) -> float:
        """Half the width of the 95 % interval."""
        return STANDARD_ERRORS_95 * self.se

    def exceeds(self, price: float) -> bool:
        """Significantly above zero, and above `price`."""
        return self.mean > max(self.margin, price)
