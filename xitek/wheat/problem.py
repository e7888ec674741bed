"""An agronomist's question, with every name and file resolved."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

import crop_model
import weather
from xitek.language import Language
from xitek.process import Episodes, Values
from xitek.wheat.draws import Draws
from xitek.wheat.farm import Farm
from xitek.wheat.goal import Goal
from xitek.wheat.itinerary import Itinerary
from xitek.wheat.lever import Lever, Outcome
from xitek.wheat.outcomes import MARGIN, outcomes_of, season_figures
from xitek.wheat.season import Season
from xitek.wheat.sources import Generated, SeasonSource, forcing_of
from xitek.wheat.stages import WheatStage

WINTERS_AVERAGED = 256


@dataclass(frozen=True)
class WheatProblem:
    """Seasons take the `scenarios` in turn; `None` among them is the climate as it is."""

    climate: weather.Climate
    scenarios: tuple[weather.Scenario | None, ...]
    farm: Farm
    parameters: crop_model.Parameters
    levers: tuple[Lever, ...]
    goal: Goal
    unmeasured: frozenset[str] = frozenset()
    source: SeasonSource = field(default_factory=Generated)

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

    def stages(self) -> list[tuple[Lever, WheatStage]]:
        """Each with its lever, in the order in which they open."""

        def as_measured(stage: WheatStage) -> WheatStage:
            kept = (o for o in stage.observations if o.variable.name not in self.unmeasured)
            return replace(stage, observations=tuple(kept))

        declared = [
            (lever, as_measured(stage))
            for lever in self.active_levers
            for stage in lever.stages(self.farm)
        ]
        return sorted(declared, key=lambda pair: pair[1].opens.usual_day)

    def bare_fields(self, episodes: Episodes) -> Season:
        """The seasons on 1 September."""
        draws = Draws(episodes.seed, episodes.stream, self.source.numbers(episodes))
        fields, index = self.farm.fields, self.farm.field_index(draws)
        crop = crop_model.start(
            forcing_of(self.source.weather(self.climate, self.scenarios, episodes)),
            fields[0] if len(fields) == 1 else [fields[each] for each in index],
            self.parameters,
            {name: draws.normal(f"the field's {name}") for name in crop_model.DRAWS},
            next_winter_surplus_mm=np.take(self._winter_surplus_mm, draws.numbers, mode="wrap"),
        )
        return Season(crop, draws, index)

    @cached_property
    def _winter_surplus_mm(self) -> list[float]:
        """The climate's mean under each scenario, from which leaching after harvest follows."""
        winters = (
            weather.generate_seasons(self.climate, 0, 0, 0, WINTERS_AVERAGED, scenario)
            for scenario in self.scenarios
        )
        return [
            float(crop_model.winter_surplus_mm(forcing_of(each), self.parameters).mean())
            for each in winters
        ]

    def outcomes(self, crop: crop_model.Crop, planned: Itinerary) -> Values:
        """The columns of a season."""
        figures = season_figures(crop, planned, self.levers, self.farm)
        return {"score_eur_ha": figures[MARGIN] - self.goal.charges_eur_ha(figures), **figures}

    def described(self, table: str, say: Language) -> str:
        """A table of the study in words: "prices", "regulation" or "measurement_error"."""

        def words(lever: Lever) -> str:
            keys = lever.model_dump().items()
            shown = {k: say.number(v, None) if isinstance(v, int | float) else v for k, v in keys}
            return say(lever.wording[table], **shown)

        levers = [lever for lever in reversed(self.active_levers) if table in lever.wording]
        return say("separator").join(map(words, levers))
