"""Daily weather, laid out for the kernel."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crop_model.engine.lane_order import LaneOrder
from crop_model.engine.lanes import LANES, Block
from crop_model.errors import ParameterError
from crop_model.state import WEATHER_NAMES

CIVIL_TWILIGHT_DEG = -6.0
YEAR_DAYS = 365
SPARE_COLUMNS = 4
WINTER_DAYS = 212  # from 1 September to 31 March
FOLLOWING_FROM_DAY = 242  # 1 May, before any harvest
WINTER_AND_SPRING, EARLY_SUMMER = slice(105, 235), slice(235, 305)  # split on 24 April


@dataclass(frozen=True, eq=False)
class Forcing:
    """The weather of a batch of seasons. Day 0 is 1 September.

    `next_winter` gives the weather that follows each season, from 1 September to 31 March, as
    [days, variable, seasons]. Without it, each season's own winter stands for the next.
    """

    blocks: Block  # [blocks, lanes, days, variable]
    daylength: Block  # [blocks, lanes, days, 1], or [1, 1, days, 1] if all share a latitude
    lane_order: LaneOrder
    co2_ppm: NDArray[np.float64]
    warming_c: NDArray[np.float64]
    next_winter: Callable[[], ArrayLike] | None = None

    @cached_property
    def following(self) -> "Forcing":
        """The weather from 1 May, which is its day 0, to the end of the next winter."""
        winter = self.blocks[:, :, :WINTER_DAYS]
        if self.next_winter is not None:
            winter = self.lane_order.seated(np.moveaxis(np.asarray(self.next_winter()), -1, 0))
        summer = self.blocks[:, :, FOLLOWING_FROM_DAY:YEAR_DAYS]
        return replace(self, blocks=np.concatenate([summer, winter], axis=2), next_winter=None)

    @property
    def seasons(self) -> int:
        return self.lane_order.count

    @property
    def variants(self) -> NDArray[np.intp] | None:
        return self.lane_order.groups

    @property
    def days(self) -> int:
        return int(self.blocks.shape[2])

    def read(self, name: str, day: int) -> NDArray[np.float64]:
        return self.lane_order.from_blocks(self.blocks[:, :, day, WEATHER_NAMES.index(name)])

    def with_days(self, name: str, days: slice, changed: Callable[[Block], ArrayLike]) -> "Forcing":
        """A copy with a variable changed on those days, which are the last axis of its values."""
        blocks, row = self.blocks.copy(), WEATHER_NAMES.index(name)
        blocks[..., days, row] = changed(blocks[..., days, row])
        return replace(self, blocks=blocks)

    def total(self, name: str, first_day: ArrayLike, days: int) -> NDArray[np.float64]:
        """Each season's sum over so many days. The first and last stand for those beyond them."""
        rows = np.clip(np.asarray(first_day, np.intp) + np.arange(days)[:, None], 0, self.days - 1)
        entries = self.lane_order.places * self.days + rows
        values = self.blocks.take(entries * len(WEATHER_NAMES) + WEATHER_NAMES.index(name))
        return np.asarray(values.sum(axis=0, dtype=np.float64))


def daylength_h(day_of_year: ArrayLike, latitude_deg: ArrayLike) -> NDArray[np.float64]:
    """Hours from dawn to dusk. Wheat responds to twilight, so civil twilight counts.

    The solar declination is equation 24 of FAO-56.
    """
    declination = 0.409 * np.sin(2 * np.pi * np.asarray(day_of_year) / 365 - 1.39)
    latitude = np.radians(latitude_deg)
    cosine = (np.sin(np.radians(CIVIL_TWILIGHT_DEG)) - np.sin(latitude) * np.sin(declination)) / (
        np.cos(latitude) * np.cos(declination)
    )
    return np.asarray(24 / np.pi * np.arccos(np.clip(cosine, -1, 1)))


def _by_earliness(tmin_c: NDArray[np.floating], tmax_c: NDArray[np.floating]) -> NDArray[np.intp]:
    """An order in which neighbours reach each stage together, since a block waits for its last.

    Seasons are put in bands by the warmth that sets ear 1 cm and flag leaf, and then ranked within
    their band by the warmth that sets maturity.
    """
    early, late = ((tmin_c[d] + tmax_c[d]).sum(axis=0) for d in (WINTER_AND_SPRING, EARLY_SUMMER))
    bands = math.ceil(math.sqrt(len(early) / LANES))
    return np.lexsort((late, early.argsort().argsort() * bands // len(early)))


def _seated_by_day(measured: list[NDArray[np.floating]], lane_order: LaneOrder) -> Block:
    """Four arrays [days, seasons] as [blocks, lanes, days, variable]."""
    days, seasons = measured[0].shape
    # Rows of 1,024 seasons would all compete for the same lines of the processor's cache.
    padded = np.empty((days, seasons + SPARE_COLUMNS, len(measured)), np.float32)
    np.stack(measured, axis=-1, out=padded[:, :seasons])
    # A day's four values are moved as one item of 16 bytes, which is quicker than one by one.
    by_season = padded.view(np.complex128).swapaxes(0, 1)
    return np.ascontiguousarray(by_season[lane_order.seasons]).view(np.float32)


def prepare_forcing(
    tmin_c: ArrayLike,
    tmax_c: ArrayLike,
    rain_mm: ArrayLike,
    radiation_mj_m2: ArrayLike,
    day_of_year: ArrayLike,
    latitude_deg: ArrayLike,
    co2_ppm: ArrayLike,
    warming_c: ArrayLike = 0.0,
    variants: NDArray[np.intp] | None = None,
) -> Forcing:
    """Lay out weather given as [days, seasons]. Latitude, CO₂ and warming may be scalars.

    `warming_c` is the warming that a scenario has already added to these temperatures.
    `variants` numbers the variant of the model that grows each season, if not the model itself.
    """
    measured = [np.asarray(values) for values in (tmin_c, tmax_c, rain_mm, radiation_mj_m2)]
    shape = measured[0].shape
    if len(shape) != 2 or 0 in shape or any(values.shape != shape for values in measured):
        raise ParameterError("Weather must be four arrays of the same shape, [days, seasons].")
    days, seasons = shape
    daylength = daylength_h(np.broadcast_to(day_of_year, days)[:, None], latitude_deg)
    for name, values in zip((*WEATHER_NAMES, "daylength_h"), (*measured, daylength), strict=True):
        if not np.isfinite(values).all():
            raise ParameterError("{name} has missing values: fill them first.", name=name)
    lane_order = LaneOrder(_by_earliness(*measured[:2]), variants)
    blocks = _seated_by_day(measured, lane_order)
    hours = np.ascontiguousarray(daylength.T[..., None], np.float32)
    daylength_blocks = lane_order.seated(hours) if len(hours) > 1 else hours[None]
    co2, warming = (np.broadcast_to(np.asarray(x, float), seasons) for x in (co2_ppm, warming_c))
    return Forcing(blocks, daylength_blocks, lane_order, co2, warming)
