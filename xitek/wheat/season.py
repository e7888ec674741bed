"""A batch of seasons: what is written down about each, and its hidden state."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from crop_model import Crop
from xitek.known import Known
from xitek.process import Floats, Values
from xitek.wheat.draws import Draws
from xitek.wheat.itinerary import Itinerary
from xitek.wheat.site import Site


@dataclass(frozen=True)
class FieldBook:
    """The observations and decisions so far, whether simulated or typed in by a user.

    The balance and the regulation are worked out from it alone. What is not known reads as NaN.
    """

    site: Site
    field_index: NDArray[np.intp]
    known: Values

    @property
    def count(self) -> int:
        return len(self.field_index)

    def __getitem__(self, name: str) -> Floats:
        return self.known[name] if name in self.known else np.full(self.count, np.nan)


@dataclass(frozen=True)
class Season(FieldBook):
    """The hidden state of a batch of seasons. Policies never see it."""

    crop: Crop
    draws: Draws
    itinerary: Itinerary = field(default_factory=Itinerary)
    credited_eur_ha: Floats | float = 0.0
    paid_readings: frozenset[str] = frozenset()  # priced observations whose value is paid for
    readings_eur_ha: Floats | float = 0.0
    changed: Values = field(default_factory=dict)  # 1 where a bound has altered a decision
    history: tuple[Values, ...] = ()  # all that was known as each stage closed
    next_visit_day: Values = field(default_factory=dict)  # of each repeated stage that has begun
    has_decisions_left: bool = False  # if so, the next winter is not yet simulated
    outcomes: Values = field(default_factory=dict)  # empty until maturity
    # The last day and value of each reading at each occasion, shared by the batch's branches.
    weather_readings: dict[tuple[str, str], tuple[Floats, Floats]] = field(default_factory=dict)

    def copies(self, rows: NDArray[np.intp], bare: "Season") -> "Season":
        """Those seasons as they stand, in a new batch. `bare` has their weather and their draws."""
        figures = {name: getattr(self, name) for name in ("credited_eur_ha", "readings_eur_ha")}
        return replace(
            self,
            field_index=self.field_index[rows],
            known=Known(self.known).at(rows),
            crop=self.crop.copies(rows, bare.crop.forcing),
            draws=bare.draws,
            itinerary=self.itinerary.at(rows),
            changed=Known(self.changed).at(rows),
            history=tuple(Known(each).at(rows) for each in self.history),
            next_visit_day=Known(self.next_visit_day).at(rows),
            outcomes=Known(self.outcomes).at(rows),
            weather_readings={},
            **{name: figure[rows] for name, figure in figures.items() if np.ndim(figure)},
        )
