"""The hidden state of a batch of seasons. Policies never see it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from crop_model import Crop
from xitek.process import Floats, Values
from xitek.wheat.draws import Draws
from xitek.wheat.itinerary import Itinerary


@dataclass(frozen=True)
class Season:
    crop: Crop
    draws: Draws
    field_index: NDArray[np.intp]
    itinerary: Itinerary = field(default_factory=Itinerary)
    credited_eur_ha: Floats | float = 0.0
    changed: Values = field(default_factory=dict)  # 1 where a bound has altered a decision
    next_visit_day: Values = field(default_factory=dict)  # of each repeated stage that has begun
    outcomes: Values = field(default_factory=dict)  # empty until maturity

    @property
    def count(self) -> int:
        return len(self.field_index)
