"""The work done on a crop (its itinéraire technique), as data.

Strategies, what-if plans and measured trials all reach the crop model through `Itinerary.planned`.
Each figure is one number, or an array with one for each season.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from crop_model import Crop, Input
from xitek.process import Floats

Figure: TypeAlias = float | Floats

_ROUNDING = 1e-4  # the kernel adds amounts up in single precision


@dataclass(frozen=True)
class Seeding:
    day: Figure
    variety_index: int | NDArray[np.intp]
    seeds_m2: Figure

    def planned(self, crop: Crop) -> Crop:
        return crop.plan_sowing(self.day, self.variety_index, self.seeds_m2)


@dataclass(frozen=True)
class Application:
    input: Input
    day: Figure
    amount: Figure

    def planned(self, crop: Crop) -> Crop:
        return crop.plan(self.input, self.day, self.amount)

    @cached_property
    def day_if_made(self) -> Figure:
        return np.where(np.greater(self.amount, 0), self.day, -np.inf)


@dataclass(frozen=True)
class Combining:
    day: Figure
    max_moisture_pct: Figure

    def planned(self, crop: Crop) -> Crop:
        return crop.plan_harvest(self.day, self.max_moisture_pct)


@dataclass(frozen=True)
class Covering:
    """The intercrop: a `crop_model.Cover`, started so many days after harvest."""

    cover: Figure
    delay_days: Figure

    def planned(self, crop: Crop) -> Crop:
        return crop.plan_cover(self.cover, self.delay_days)


Operation: TypeAlias = Seeding | Application | Combining | Covering
Kind = TypeVar("Kind", bound=Operation)


@dataclass(frozen=True)
class Itinerary:
    operations: tuple[Operation, ...] = ()

    def __add__(self, other: Self) -> Self:
        return type(self)(self.operations + other.operations)

    def planned(self, crop: Crop) -> Crop:
        """The crop with this work in its diary. No day passes."""
        for operation in self.operations:
            crop = operation.planned(crop)
        return crop

    def at(self, rows: NDArray[np.intp]) -> Self:
        """The work of those seasons alone."""
        operations = (
            replace(each, **{name: v[rows] for name, v in vars(each).items() if np.ndim(v)})
            for each in self.operations
        )
        return type(self)(tuple(operations))

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [operation for operation in self.operations if isinstance(operation, kind)]

    def applications(self, *inputs: Input) -> list[Application]:
        return [each for each in self.of_kind(Application) if each.input in inputs]

    def without(self, input: Input) -> Self:
        kept = (o for o in self.operations if not (isinstance(o, Application) and o.input is input))
        return replace(self, operations=tuple(kept))

    def without_empty_passes(self) -> Self:
        """Most visits of a repeated stage apply nothing in any season."""
        kept = (o for o in self.operations if not isinstance(o, Application) or np.any(o.amount))
        return replace(self, operations=tuple(kept))

    def total(self, *inputs: Input) -> Figure:
        return sum((each.amount for each in self.applications(*inputs)), 0.0)

    def passes(self, *inputs: Input) -> Figure:
        return sum((np.greater(each.amount, 0) for each in self.applications(*inputs)), 0.0)

    def last_day(self, *inputs: Input) -> Figure:
        """Of the latest pass, or minus infinity if there is none."""
        latest: Figure = -np.inf
        for each in self.applications(*inputs):
            latest = np.maximum(latest, each.day_if_made)
        return latest

    def carried_out(self, crop: Crop) -> "Itinerary":
        """Without the applications that the crop has not received, such as one after harvest."""
        done = self
        for input in dict.fromkeys(each.input for each in self.of_kind(Application)):
            received = crop.applied(input) * (1 + _ROUNDING)
            if (received < self.total(input)).any():
                done = done.without(input) + _received(self.applications(input), received)
        return done


def _received(planned: list[Application], received: Floats) -> Itinerary:
    """The crop takes applications in the order of their days, up to the amount received."""

    def trimmed(own: Application) -> Application:
        so_far = sum(other.amount * np.less_equal(other.day, own.day) for other in planned)
        return replace(own, amount=np.where(so_far <= received, own.amount, 0.0))

    return Itinerary(tuple(map(trimmed, planned)))
