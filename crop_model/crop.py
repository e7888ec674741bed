"""A batch of wheat seasons that can be planned, advanced and branched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crop_model.engine.lanes import LANES, Block
from crop_model.errors import ParameterError
from crop_model.field import Field
from crop_model.forcing import Forcing
from crop_model.initial import DRAWS, Array, bare_soil, variety_traits
from crop_model.inputs import Input
from crop_model.intercrop import AUTUMN_DAY, DESTRUCTION_DAY, SPRING_DAY, Cover, destroyed, stubble
from crop_model.parameters import ByVariant, Parameters
from crop_model.readings import Readings
from crop_model.state import ROWS, layer_rows
from crop_model.variants import VARIANT_COUNT


class Event(Enum):
    """A moment at which `Crop.advance` can stop."""

    ERECT_SHEATHS = "erect_sheaths_day"  # redressement, some 100 °Cd before ear 1 cm
    EAR_1CM = "ear_1cm_day"
    SECOND_NODE = "second_node_day"
    FLAG_LEAF = "flag_leaf_day"
    HEADING = "heading_day"
    ANTHESIS = "anthesis_day"
    MATURITY = "maturity_day"
    HARVEST = "harvest_day"


@dataclass(frozen=True, eq=False)
class Crop(Readings):
    """Seasons of one field. Each method returns a new Crop, and leaves this one as it was.

    Arguments are scalars or arrays [seasons]. Work planned for a day already past is due today.
    """

    traits: Mapping[str, Array]  # [distinct varieties], or [variants, distinct varieties]
    offered: NDArray[np.intp]  # the place in `traits` of each variety on offer
    schedule: Block  # [blocks, entries, day or amount, lanes]
    scheduled_inputs: tuple[Input, ...]  # of each entry
    planned: Mapping[str, Block | np.float32]  # rows that the next advance writes in

    def plan_sowing(self, day: ArrayLike, variety_index: ArrayLike, seeds_m2: ArrayLike) -> Self:
        """Sow on the first workable day from `day`."""
        if np.isfinite(self.states[:, ROWS["sowing_day"]]).any():
            raise ParameterError("The crop is already sown: plan its sowing before advancing.")
        asked = self._spread("variety_index", variety_index, len(self.offered) - 1)
        index = self.offered[asked.astype(np.intp)]
        place = (index,) if (variants := self._by_block.numbers) is None else (variants, index)
        return self._with(
            planned_sowing_day=self._due(day),
            seeds_m2=self._spread("seeds_m2", seeds_m2, 5000),
            **{name: values[place].astype(np.float32) for name, values in self.traits.items()},
        )

    def plan(self, input: Input, day: ArrayLike, amount: ArrayLike) -> Self:
        """Apply an input on the first workable day from `day`; water, on that very day.

        An amount of 0 or a day of infinity plans nothing. What is still due at harvest is never
        applied: `applied` and `passes` tell what was.
        """
        amounts = self._spread(f"{input.name.capitalize()} in {input.unit}", amount, input.most)
        days = np.where(amounts > 0, self._due(day), np.float32(np.inf))
        if np.isinf(days).all():
            return self
        entry = np.stack([days, amounts], axis=1)[:, None]
        return replace(
            self,
            schedule=np.concatenate([self.schedule, entry], axis=1),
            scheduled_inputs=(*self.scheduled_inputs, input),
        )

    def without_usual_fungicides(self, seasons: ArrayLike = True) -> Self:
        """Drop the field's usual programme where `seasons` is true: only planned sprays protect.

        Call it before the crop reaches ear 1 cm.
        """
        control = self.planned.get("disease_control", self.states[:, ROWS["disease_control"]])
        return self._with(disease_control=control * (1 - self._blocks(seasons)))

    def plan_harvest(self, day: ArrayLike, max_moisture_pct: ArrayLike) -> Self:
        """Combine on the first dry day from `day` with mature grain this dry, or on the last."""
        return self._with(
            planned_harvest_day=self._due(day),
            harvest_moisture_pct=self._spread("max_moisture_pct", max_moisture_pct, np.inf),
        )

    def plan_cover(self, cover: ArrayLike, delay_days: ArrayLike) -> Self:
        """Choose the `Cover` that follows the wheat. It is sown, or the stubble is tilled for its
        volunteers, on the first workable day from so many days after harvest."""
        return self._with(
            cover=self._spread("cover", cover, max(Cover)),
            cover_delay_days=self._spread("delay_days", delay_days, 100),
        )

    @cached_property
    def next_autumn(self) -> Self:
        """The field on 15 November, were it harvested today. Its plants are then the cover's, and
        its totals, such as what has leached, run on from the wheat's."""
        states = stubble(self.advance(0).states, self._by_block)
        cleared = replace(
            self,
            forcing=self.forcing.following,
            states=states,
            schedule=self.schedule[:, :0],
            scheduled_inputs=(),
            planned={},
        )
        return cleared.advance(AUTUMN_DAY)

    @cached_property
    def next_spring(self) -> Self:
        """The same on 1 April. The cover is dug in on 1 February, before a spring crop."""
        winter = self.next_autumn.advance(DESTRUCTION_DAY)
        return replace(winter, states=destroyed(winter.states, self._by_block)).advance(SPRING_DAY)

    def with_site_terms(
        self, nitrogen_supply: ArrayLike, available_water: ArrayLike, growth: ArrayLike
    ) -> Self:
        """Apply the log factors that set a site apart from its soil. Call it before advancing."""
        supply, water = (self._blocks(np.exp(each)) for each in (nitrogen_supply, available_water))
        states = self.states.copy()
        states[:, ROWS["potential_mineralisation_kg_ha"]] *= supply
        states[:, ROWS["growth_potential"]] *= self._blocks(np.exp(growth))
        for name, factor in (
            ("mineral_n_kg_ha", supply),
            ("capacity_mm", water),
            ("water_mm", water),
        ):
            states[:, layer_rows(name)] *= factor[:, None]
        return replace(self, states=states)

    def keeping_dates(self, exactly: bool) -> Self:
        """From today, do all work on its planned day whatever the weather, or cease to."""
        return self._with(keeps_exact_dates=np.float32(exactly))

    def with_soil_mineral_n(self, kg_ha: ArrayLike) -> Self:
        """Scale the profile's mineral nitrogen to match a soil test, except where that is NaN."""
        scale = np.asarray(kg_ha) / np.maximum(self.soil_mineral_n_kg_ha, 1e-6)
        blocks = self._blocks(np.nan_to_num(scale, nan=1.0))
        states = self.states.copy()
        states[:, layer_rows("mineral_n_kg_ha")] *= blocks[:, None]
        for name in ("surface_fertiliser_kg_ha", "surface_ammonia_source_kg_ha"):
            states[:, ROWS[name]] *= blocks
        return replace(self, states=states)

    def with_mineral_n_layers(self, kg_ha: ArrayLike) -> Self:
        """Set the soil's mineral nitrogen [layers, seasons]. Fertiliser on the surface stays."""
        states = self.states.copy()
        states[:, layer_rows("mineral_n_kg_ha")] = self._blocks(kg_ha)
        return replace(self, states=states)

    def with_nitrogen_index(self, inn: ArrayLike) -> Self:
        """Scale the shoots' nitrogen to match an INN measured today, except where that is NaN."""
        simulated = self.nitrogen_index
        scale = np.where(simulated > 0, np.asarray(inn) / np.maximum(simulated, 1e-6), 1.0)
        blocks = self._spread(
            "INN against the simulated one", np.nan_to_num(scale, nan=1.0), np.inf
        )
        states = self.states.copy()
        for name in ("crop_n_kg_ha", "nitrogen_index"):
            states[:, ROWS[name]] *= blocks
        return replace(self, states=states)

    def with_observed_stage(self, stage: Event, day: ArrayLike) -> Self:
        """Set the variety's earliness so that a stage falls on `day`, except where that is NaN.

        The stage is ear 1 cm, second node, flag leaf or heading. Call it once sowing is planned,
        and before advancing to that stage. No day passes, and no weather after `day` is used.
        A season that is past ear 1 cm keeps that date, and its stems grow faster or slower.
        """
        ways: dict[Event, Array | float] = {
            Event.EAR_1CM: 0.0,
            Event.SECOND_NODE: self.by_season["phenology.second_node_elongation"],
            Event.FLAG_LEAF: self.by_season["phenology.flag_leaf_elongation"],
            Event.HEADING: 1.0,
        }
        if stage not in ways:
            raise ParameterError("Only stages from ear 1 cm to heading can correct development.")
        days = np.broadcast_to(np.asarray(day, dtype=float), self.forcing.seasons)
        seen = ~np.isnan(days)
        if np.isfinite(self.read(stage.value)[seen]).any():
            raise ParameterError(
                "The crop is already past that stage: correct it before advancing."
            )

        planned = self.advance(self.day)
        ear_1cm, heading = planned.read("ear_1cm_development"), planned.read("heading_development")
        never_heading = planned._with(heading_development=np.float32(1e6))
        morning = never_heading.advance(np.where(seen, days, 0))
        evening = morning.advance(np.where(seen, days + 1, 0))
        reached = (morning.read("development") + evening.read("development")) / 2
        kept = np.where(np.isfinite(self.ear_1cm_day), ear_1cm, 0.0)
        if (seen & (reached <= kept)).any():
            raise ParameterError("That stage is dated too early: the crop has not yet developed.")
        expected = ear_1cm + ways[stage] * (heading - ear_1cm)
        stretch = np.divide(reached - kept, expected - kept, out=np.ones(len(days)), where=seen)
        new_ear_1cm = kept + stretch * (ear_1cm - kept)
        # A late ear 1 cm says little of how fast the stems will then grow.
        span = (heading - ear_1cm) * (1 if stage is Event.EAR_1CM else stretch)
        return planned._with(
            ear_1cm_development=self._blocks(new_ear_1cm),
            heading_development=self._blocks(new_ear_1cm + span),
        )

    def copies(self, seasons: ArrayLike, forcing: Forcing) -> Self:
        """Those seasons as they stand, in a new batch. `forcing` must hold the weather of each."""
        old, new = self.forcing.lane_order, forcing.lane_order

        def moved(blocks: Block) -> Block:
            return new.taken_from(old, blocks, seasons)

        planned = {n: moved(v) if isinstance(v, np.ndarray) else v for n, v in self.planned.items()}
        states, schedule = moved(self.states), moved(self.schedule)
        return replace(self, forcing=forcing, states=states, schedule=schedule, planned=planned)

    def advance(self, deadline_day: ArrayLike, until: Event | None = None) -> Self:
        """Run each season to the morning after its event or harvest, or that of its deadline.

        No weather of that morning's day or later is used. A season already there does not move.
        """
        from crop_model import kernel  # numba is slow to import

        deadlines = np.minimum(self._due(deadline_day), np.float32(self.forcing.days))
        deadlines[self.forcing.lane_order.is_spare] = 0
        states = self.states.copy()
        for name, values in {**self.planned, "deadline_day": deadlines}.items():
            states[:, ROWS[name]] = values
        kernel.advance(
            states,
            self.forcing.blocks,
            self.forcing.daylength,
            self.schedule,
            np.array([ROWS["due"] + each.ledger for each in self.scheduled_inputs], dtype=np.intp),
            ROWS[(until or Event.HARVEST).value],
            self.parameters.at(self.forcing.lane_order.block_groups).kernel_rows,
        )
        states[:, ROWS["deadline_day"]] = 0
        return replace(self, states=states, planned={})

    @property
    def _by_block(self) -> ByVariant:
        variants = self.forcing.lane_order.block_groups
        return self.parameters.at(None if variants is None else variants[:, None])

    def _blocks(self, values: ArrayLike) -> Block:
        return self.forcing.lane_order.to_blocks(values)

    def _spread(self, name: str, values: ArrayLike, most: float) -> Block:
        blocks = self._blocks(values)
        if not (blocks.min() >= 0 and blocks.max() <= most):
            raise ParameterError("{name} must lie between 0 and {most:g}.", name=name, most=most)
        return blocks

    def _due(self, day: ArrayLike) -> Block:
        days = np.rint(self._blocks(day))
        if np.isnan(days).any():
            raise ParameterError("A day is NaN: give a season day, or infinity for never.")
        return np.asarray(np.maximum(days, self.states[:, ROWS["day"]]))

    def _with(self, **rows: Block | np.float32) -> Self:
        return replace(self, planned={**self.planned, **rows})


def start(
    forcing: Forcing,
    field: Field | Sequence[Field],
    parameters: Parameters,
    draws: Mapping[str, ArrayLike],
    *,
    first_day: ArrayLike = 0,
    exact_dates: bool = False,
) -> Crop:
    """A batch of seasons with bare soil, on the morning of `first_day`.

    Parameters
    ----------
    field
        One field, or one per season. The varieties of all of them are then on offer, in order.
    draws
        Standard normals under names of `DRAWS`, each a scalar or [seasons]. They set a season's
        initial soil, mineralisation, growth and pests. A missing name is 0, the median season.
    exact_dates
        Do all work on its planned day whatever the weather, as when replaying a trial.
    """
    fields = [field] if isinstance(field, Field) else field
    first_days = np.rint(np.asarray(first_day, dtype=float))
    if not np.all((first_days >= 0) & (first_days < forcing.days)):
        raise ParameterError("first_day must lie between 0 and {days}.", days=forcing.days - 1)
    by_season = parameters.at(forcing.variants)
    state = bare_soil(forcing, fields, by_season, _checked(draws, forcing.seasons), first_days)
    state[ROWS["keeps_exact_dates"]] = exact_dates
    states = np.ascontiguousarray(forcing.lane_order.to_blocks(state))
    offered = [variety for each in fields for variety in each.varieties]
    _, firsts, places = np.unique([*map(id, offered)], return_index=True, return_inverse=True)
    nothing = np.empty((len(states), 0, 2, LANES), dtype=np.float32)
    every_variant = None if forcing.variants is None else np.arange(1 + VARIANT_COUNT)[:, None]
    traits = variety_traits([offered[first] for first in firsts], parameters.at(every_variant))
    return Crop(forcing, parameters, states, traits, places, nothing, (), planned={})


def _checked(draws: Mapping[str, ArrayLike], seasons: int) -> dict[str, Array]:
    normals = {name: np.asarray(values, dtype=float) for name, values in draws.items()}
    for name, values in normals.items():
        if name not in DRAWS:
            raise ParameterError(
                "{name} is not a random draw; use {draws}.", name=name, draws=", ".join(DRAWS)
            )
        if values.shape not in ((), (seasons,)) or not np.isfinite(values).all():
            raise ParameterError("The draw {name} must be one finite number, or {seasons}.").format(
                name=name, seasons=seasons
            )
    return {name: normals.get(name, np.zeros(())) for name in DRAWS}
