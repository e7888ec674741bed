"""An agronomist's question, with every name and file resolved."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import crop_model
import weather
from xitek.language import Language
from xitek.process import Episodes, Floats, Stream, Values
from xitek.threads import releasing_turn
from xitek.wheat.draws import Draws
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.field_terms import with_drawn_terms, with_site_terms
from xitek.wheat.goal import Goal
from xitek.wheat.itinerary import Itinerary
from xitek.wheat.lever import Lever, Outcome
from xitek.wheat.levers.harvest import Harvest
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.scouting import Scouting
from xitek.wheat.outcomes import SeasonFigures, outcomes_of
from xitek.wheat.season import Season
from xitek.wheat.site import Site
from xitek.wheat.sources import Generated, SeasonSource, forcing_of
from xitek.wheat.stages import WheatStage

Scenarios = tuple[weather.Scenario | None, ...]

# The same for every seed, as a farm's records would be.
ORDINARY_SEASONS = Episodes(0, Stream.TRAINING, 0, 512)


@dataclass(frozen=True)
class WheatProblem:
    """A farm under a climate, with its levers and its goal.

    Seasons take the `scenarios` in turn; `None` among them is the climate as it is. Searches try
    the `searched_varieties`, by index, or all if none is named. They leave aside the
    `unsearched` observations. A user's rules may sow any variety and use any observation.
    """

    climate: weather.Climate
    scenarios: Scenarios
    farm: Farm
    parameters: crop_model.Parameters
    levers: tuple[Lever, ...]
    goal: Goal
    unmeasured: frozenset[str] = frozenset()
    source: SeasonSource = field(default_factory=Generated)
    searched_varieties: tuple[int, ...] = ()
    unsearched: frozenset[str] = frozenset()

    def __reduce__(self) -> tuple[Any, ...]:
        # Without what was worked out, which holds functions and may grow while it is being sent.
        return WheatProblem, tuple(getattr(self, each.name) for each in fields(self))

    @property
    def field(self) -> crop_model.Field:
        """That of a problem with only one."""
        (only,) = self.farm.fields
        return only

    @property
    def active_levers(self) -> list[Lever]:
        return [lever for lever in self.levers if lever.is_on]

    @property
    def reported_outcomes(self) -> dict[str, Outcome]:
        return outcomes_of(self.active_levers)

    @property
    def own_yield_objectives_q_ha(self) -> Floats:
        """The objective that the user gave for each parcel, or NaN."""
        nitrogen = Nitrogen.among(self.levers)
        return np.array([nitrogen.on(p).yield_objective_q_ha for p in self.farm.parcels], float)

    @cached_property
    def site(self) -> Site:
        skill = Scouting.among(self.levers).forecast_skill
        return Site(self.farm, self.unmeasured, skill, self._ordinary_weather, self._ordinary_crop)

    def stages(self) -> list[tuple[Lever, WheatStage]]:
        """Each with its lever, in the order in which they open."""
        declared = [
            (lever, stage.without(self.unmeasured, self.unsearched))
            for lever in self.active_levers
            for stage in lever.stages(self.farm)
        ]
        return sorted(declared, key=lambda pair: pair[1].opens.usual_day)

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        """The variant of the model that grows each season, unless there is only one model."""
        return None if self.parameters.variants is None else self.source.variants(episodes)

    def on_one_model(self) -> "WheatProblem":
        return replace(self, parameters=replace(self.parameters, variants=None))

    def forcing(
        self, episodes: Episodes, drawn: weather.Seasons | None = None
    ) -> crop_model.Forcing:
        """The seasons' weather, laid out for any farm. `drawn` spares drawing it again."""
        with releasing_turn():
            drawn = drawn or self.source.weather(self.climate, self.scenarios, episodes)
            forcing = forcing_of(drawn, self.variants(episodes))
        next_winter = partial(self.source.next_winters, self.climate, self.scenarios, episodes)
        return replace(forcing, next_winter=next_winter)

    def bare_fields(
        self,
        episodes: Episodes,
        parcel: int | NDArray[np.intp] | None = None,
        drawn: weather.Seasons | None = None,
    ) -> Season:
        """The seasons on 1 September, spread over the parcels by area, or on those given."""
        draws = self.source.draws(episodes)
        index = self.farm.field_index(draws) if parcel is None else np.full(episodes.count, parcel)
        return self.bare_fields_in(self.forcing(episodes, drawn), draws, index)

    def bare_fields_in(
        self, forcing: crop_model.Forcing, draws: Draws, index: NDArray[np.intp]
    ) -> Season:
        """The same from weather that is already laid out, with each season's parcel in `index`."""
        season = self._started(forcing, draws, index)
        parcels = self.farm.parcels
        crop = with_site_terms(season.crop, [each.name for each in parcels], index)
        crop = with_drawn_terms(crop, [each.terms for each in parcels], index, draws)
        for lever in self.active_levers:
            crop = lever.prepared(crop)
        return replace(season, crop=crop)

    def outcomes(self, season: Season) -> Values:
        """The columns of a season."""
        return SeasonFigures(season, self.levers, self.goal.charges_eur_ha)

    def events(self, outcomes: Values) -> Values:
        """What a summary gives as shares of the seasons: 1 in each season where it happens."""
        reference_pct = Harvest.among(self.levers).milling_protein_pct
        happens = {
            "over_balance_share": outcomes["nitrogen_kg_ha"] > outcomes["balance_kg_ha"],
            "milling_share": outcomes["protein_pct"] >= reference_pct,
        }
        return {name: each.astype(np.float64) for name, each in happens.items()}

    def described(self, table: str, say: Language) -> str:
        """A table of the study in words: "prices", "regulation" or "measurement_error"."""
        parts = (lever.described(table, say) for lever in reversed(self.active_levers))
        return say("; ").join(filter(None, parts))

    def explained(self, say: Language) -> list[str]:
        """How to work out by hand the figures that rules may use, such as the balance."""
        return [line for lever in self.active_levers for line in lever.explained(self.site, say)]

    def _started(
        self, forcing: crop_model.Forcing, draws: Draws, index: NDArray[np.intp]
    ) -> Season:
        own = self._simulated_fields
        crop = crop_model.start(
            forcing,
            own[index[0]] if (index == index[0]).all() else [own[each] for each in index],
            self.parameters,
            {name: draws.normal(f"the field's {name}") for name in crop_model.DRAWS},
        )
        work = Itinerary(tuple(o for v in self.levers for o in v.standing_work(self.farm, index)))
        return Season(self.site, index, {}, work.planned(crop), draws, work)

    @cached_property
    def _simulated_fields(self) -> list[crop_model.Field]:
        simulated = self.farm.fields
        for lever in self.levers:
            pairs = zip(self.farm.parcels, simulated, strict=True)
            simulated = [lever.on(parcel).simulated_field(field) for parcel, field in pairs]
        return simulated

    def _ordinary_weather(self) -> weather.Seasons:
        return _ordinary(self.climate, self.scenarios)

    def _ordinary_crop(self, parcel: Parcel) -> crop_model.Crop:
        seasons, alone = ORDINARY_SEASONS, replace(self, farm=Farm((parcel,)))
        draws = Draws(seasons.seed, seasons.stream, np.arange(seasons.count))
        forcing = forcing_of(self._ordinary_weather())
        bare = alone._started(forcing, draws, np.zeros(seasons.count, np.intp))
        work = (each for lever in self.active_levers for each in lever.usual_work(bare))
        return Itinerary(tuple(work)).planned(bare.crop)


@lru_cache(maxsize=4)
def _ordinary(climate: weather.Climate, scenarios: Scenarios) -> weather.Seasons:
    return Generated().weather(climate, scenarios, ORDINARY_SEASONS)
