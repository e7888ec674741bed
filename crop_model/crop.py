"""A batch of wheat seasons that can be planned, advanced and branched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from crop_model import kernel
from crop_model.errors import ParameterError
from crop_model.field import Field
from crop_model.forcing import Forcing
from crop_model.initial import LUCK_DRAWS, Array, bare_soil, variety_traits
from crop_model.lanes import LANES, Block, as_lanes, to_blocks
from crop_model.parameters import Parameters
from crop_model.readings import Readings
from crop_model.state import ROWS, layer_rows


class Event(Enum):
    """A moment at which `Crop.advance` can stop."""

    EAR_1CM = "ear_1cm_day"
    FLAG_LEAF = "flag_leaf_day"
    MATURITY = "maturity_day"
    HARVEST = "harvest_day"


@dataclass(frozen=True, eq=False)
class Crop(Readings):
    """Seasons of one field. Each method returns a new Crop, and leaves this one as it was.

    Arguments are scalars or arrays [seasons]. Work planned for a day already past is due today.
    """

    traits: Mapping[str, Array]  # of each variety on offer
    nitrogen_schedule: Block  # [blocks, entries, day or amount, lanes]
    irrigation_schedule: Block
    planned: Mapping[str, Block]  # rows that the next advance writes in, to copy the states once

    def plan_sowing(self, day: ArrayLike, variety_index: ArrayLike, seeds_m2: ArrayLike) -> Self:
        """Sow on the first workable day from `day`."""
        if np.isfinite(self.states[:, ROWS["sowing_day"]]).any():
            raise ParameterError("The crop is already sown: plan its sowing before advancing.")
        offered = len(self.traits["variety_vigour"])
        index = self._spread("variety_index", variety_index, offered - 1).astype(np.intp)
        return self._with(
            planned_sowing_day=self._due(day),
            seeds_m2=self._spread("seeds_m2", seeds_m2, 5000),
            **{name: values.astype(np.float32)[index] for name, values in self.traits.items()},
        )

    def plan_nitrogen(self, day: ArrayLike, dose_kg_ha: ArrayLike) -> Self:
        """Spread ammonium nitrate on the first workable day from `day`."""
        doses = self._spread("dose_kg_ha", dose_kg_ha, 2000)
        return replace(self, nitrogen_schedule=self._extend(self.nitrogen_schedule, day, doses))

    def plan_irrigation(self, day: ArrayLike, mm: ArrayLike) -> Self:
        depths = self._spread("mm", mm, 1000)
        return replace(
            self, irrigation_schedule=self._extend(self.irrigation_schedule, day, depths)
        )

    def plan_harvest(self, day: ArrayLike, max_moisture_pct: ArrayLike) -> Self:
        """Combine on the first dry day from `day` with mature grain this dry, or on the last."""
        return self._with(
            planned_harvest_day=self._due(day),
            harvest_moisture_pct=self._spread("max_moisture_pct", max_moisture_pct, np.inf),
        )

    def with_soil_mineral_n(self, kg_ha: ArrayLike) -> Self:
        """Scale the profile's mineral nitrogen to match a soil test, except where that is NaN."""
        scale = np.asarray(kg_ha) / np.maximum(self.soil_mineral_n_kg_ha, 1e-6)
        blocks = to_blocks(np.nan_to_num(scale, nan=1.0), self.forcing.seasons)
        states = self.states.copy()
        states[:, layer_rows("mineral_n_kg_ha")] *= blocks[:, None]
        states[:, ROWS["surface_fertiliser_kg_ha"]] *= blocks
        return replace(self, states=states)

    def advance(self, deadline_day: ArrayLike, until: Event | None = None) -> Self:
        """Run each season to the morning after its event or harvest, or that of its deadline.

        No weather of that morning's day or later is used. A season already there does not move.
        """
        deadlines = np.minimum(self._due(deadline_day), np.float32(self.forcing.days))
        states = self.states.copy()
        for name, values in self.planned.items():
            states[:, ROWS[name]] = values
        kernel.advance(
            states,
            self.forcing.blocks,
            self.nitrogen_schedule,
            self.irrigation_schedule,
            deadlines,
            ROWS[(until or Event.HARVEST).value],
            self.parameters.processes,
        )
        return replace(self, states=states, planned={})

    def _spread(self, name: str, values: ArrayLike, most: float) -> Block:
        blocks = to_blocks(values, self.forcing.seasons)
        if not (blocks.min() >= 0 and blocks.max() <= most):
            raise ParameterError(f"{name} must lie between 0 and {most:g}.")
        return blocks

    def _due(self, day: ArrayLike) -> Block:
        days = np.rint(as_lanes(day, self.forcing.seasons))
        if np.isnan(days).any():
            raise ParameterError("A day is NaN: give a season day, or infinity for never.")
        return np.asarray(np.maximum(days, self.states[:, ROWS["day"]]))

    def _extend(self, schedule: Block, day: ArrayLike, amounts: Block) -> Block:
        entry = np.stack([self._due(day), amounts], axis=1)
        return np.concatenate([schedule, entry[:, None]], axis=1)

    def _with(self, **rows: Block) -> Self:
        return replace(self, planned={**self.planned, **rows})


def start(
    forcing: Forcing,
    field: Field | Sequence[Field],
    parameters: Parameters,
    luck: ArrayLike,
    *,
    first_day: ArrayLike = 0,
    exact_dates: bool = False,
) -> Crop:
    """Bare soil on the morning of `first_day`.

    Parameters
    ----------
    field
        One field, or one per season. The varieties of all of them are then on offer, in order.
    luck
        Standard normal draws [LUCK_DRAWS, seasons], which set each season's initial soil,
        mineralisation, growth and pests. Zeros give the median season.
    exact_dates
        Do all work on its planned day whatever the weather, as when replaying a trial.
    """
    fields = [field] if isinstance(field, Field) else field
    draws = np.asarray(luck, dtype=float)
    if draws.shape != (LUCK_DRAWS, forcing.seasons) or not np.isfinite(draws).all():
        raise ParameterError(f"luck must be finite, of shape ({LUCK_DRAWS}, {forcing.seasons}).")
    first_days = np.rint(np.asarray(first_day, dtype=float))
    if not np.all((first_days >= 0) & (first_days < forcing.days)):
        raise ParameterError(f"first_day must lie between 0 and {forcing.days - 1}.")
    state = bare_soil(forcing, fields, parameters, draws, first_days)
    state[ROWS["keeps_exact_dates"]] = exact_dates
    states = to_blocks(state, forcing.seasons)
    varieties = [variety for each in fields for variety in each.varieties]
    nothing = np.empty((len(states), 0, 2, LANES), dtype=np.float32)
    traits = variety_traits(varieties, parameters)
    return Crop(forcing, parameters, states, traits, nothing, nothing, planned={})
