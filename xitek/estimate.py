"""A mean over seasons, and how well it is known."""

import math
from dataclasses import dataclass
from typing import Self

from xitek.process import Floats

STANDARD_ERRORS_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    mean: float
    se: float

    @classmethod
    def of(cls, sample: Floats) -> Self:
        if len(sample) < 2:
            return cls(float(sample.sum()), math.inf)
        return cls(float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(len(sample)))

    @property
    def margin(self) -> float:
        """Half the width of the 95 % interval."""
        return STANDARD_ERRORS_95 * self.se

    def exceeds(self, price: float) -> bool:
        """Significantly above zero, and above `price`."""
        return self.mean > max(self.margin, price)
