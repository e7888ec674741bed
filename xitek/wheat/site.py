"""What holds from year to year: the farm, what is measured on it, and its ordinary seasons."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import weather
from crop_model import Crop
from xitek.wheat.farm import Farm, Parcel

Figure = TypeVar("Figure")


@dataclass(frozen=True, eq=False)
class Site:
    """Ordinary seasons stand for a farm's records, and are simulated only when asked for.

    `ordinary_crop` gives those of a parcel on 1 September, with the usual work planned in them
    and no fertiliser.
    """

    farm: Farm
    unmeasured: frozenset[str]
    forecast_skill: float
    ordinary_weather: Callable[[], weather.Seasons]
    ordinary_crop: Callable[[Parcel], Crop]
    _records: dict[Hashable, Any] = field(default_factory=dict)

    def recorded(self, name: Hashable, work_out: Callable[[], Figure]) -> Figure:
        """A figure that is worked out once."""
        if name not in self._records:
            self._records[name] = work_out()
        found: Figure = self._records[name]
        return found
