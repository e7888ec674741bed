"""A wheat season as a finite-horizon decision process."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import crop_model
import weather
from crop_model import Event
from xitek.process import Episodes, Floats, Stream, Transition, Values
from xitek.wheat.bounds import bind
from xitek.wheat.calendar import season_day
from xitek.wheat.goal import Incentives
from xitek.wheat.luck import Luck, bare_field, draw_luck, draw_weather
from xitek.wheat.observations import measure
from xitek.wheat.outcomes import Inputs, season_outcomes
from xitek.wheat.problem import WheatProblem
from xitek.wheat.vocabulary import stages_of, vocabulary_of

# Training cycles through this many seasons: drawing new ones would cost more than playing them.
BANK_SEASONS = 8192

# A stage opens on its event, or on its deadline if the event has not come.
OPENINGS = {
    "N2": (Event.EAR_1CM, season_day("15/05")),
    "N3": (Event.FLAG_LEAF, season_day("15/06")),
    "recolte": (Event.MATURITY, season_day("31/08")),
}

# A harvest decided by date still waits until a combine can thresh the grain.
COMBINE_MOISTURE_PCT = 20.0


@dataclass(frozen=True)
class Season:
    """The hidden state of a batch of seasons. Policies never see it."""

    crop: crop_model.Crop
    luck: Luck
    inputs: Inputs
    credited_eur_ha: Floats
    applied: Values
    changed: Values
    outcomes: Values  # empty until maturity


class WheatProcess:
    """Sowing, up to three doses of nitrogen, and harvest.

    A season's rewards add up to its score, or to what `incentives` make of it.
    Costs are charged when decided; the crop is credited at maturity, when its
    value becomes known, and harvest only corrects that credit.
    """

    def __init__(self, problem: WheatProblem, incentives: Incentives | None = None) -> None:
        self.problem = problem
        self.incentives = incentives or Incentives()
        self.vocabulary = vocabulary_of(problem)
        self.stages = stages_of(self.vocabulary)
        self._bank: dict[Episodes, Season] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker draws the bank again sooner than it would receive it.
        return WheatProcess, (self.problem, self.incentives)

    def with_incentives(self, incentives: Incentives) -> "WheatProcess":
        process = WheatProcess(self.problem, incentives)
        process._bank = self._bank
        return process

    def start(self, episodes: Episodes) -> Season:
        if episodes.stream is Stream.TRAINING:
            episodes = replace(episodes, first=episodes.first % BANK_SEASONS)
        if episodes in self._bank:
            self._bank[episodes] = self._bank.pop(episodes)  # now the last to be dropped
            return self._bank[episodes]
        luck = draw_luck(episodes, self.problem.ranges.date_libre)
        season = self.start_on(draw_weather(self.problem, episodes), luck)
        if episodes.stream is not Stream.TEST:
            self._bank[episodes] = season
            while sum(kept.count for kept in self._bank) > 3 * BANK_SEASONS:
                del self._bank[next(iter(self._bank))]
        return season

    def start_on(self, seasons: weather.Seasons, luck: Luck) -> Season:
        """Start under the given weather, such as that of real years."""
        count = len(luck.free_day)
        crop = bare_field(self.problem, seasons, luck).advance(luck.free_day)
        return Season(crop, luck, Inputs.none(count), np.zeros(count), {}, {}, {})

    def observe(self, stage: int, state: Season) -> Values:
        return {
            seen.name: measure(seen.name, state.crop, state.luck, self.problem.measurement_error)
            for seen in self.stages[stage].observations
        }

    def step(self, stage: int, state: Season, decisions: Values) -> Transition[Season]:
        planned = self.plan(stage, state, decisions)
        state = replace(planned, crop=self._until_next_stage(stage, planned.crop))
        if stage < len(self.stages) - 2:
            worth_eur_ha = -state.inputs.cost_eur_ha
        else:
            prices, goal = self.problem.prices, self.problem.goal
            state = replace(state, outcomes=season_outcomes(state.crop, state.inputs, prices, goal))
            worth_eur_ha = self.incentives.reward_eur_ha(goal, state.outcomes)
        reward = worth_eur_ha - state.credited_eur_ha
        applied = {d.name: state.applied[d.name] for d in self.stages[stage].decisions}
        return Transition(replace(state, credited_eur_ha=worth_eur_ha), reward, applied)

    def plan(self, stage: int, state: Season, decisions: Values) -> Season:
        """Bind a stage's decisions and put them in the field's diary. No day passes."""
        problem, crop, inputs = self.problem, state.crop, state.inputs
        names = self.vocabulary.stages[stage]
        known = {"date_libre": state.luck.free_day, **state.applied}
        bound = bind(names, decisions, known, problem.regulation)
        applied = bound.applied
        if names.name == "semis":
            day = applied.get("date_semis", state.luck.free_day)
            variety = applied["variete"].astype(np.intp)
            weights_g = np.array([v.thousand_grain_weight_g for v in problem.field.varieties])
            crop = crop.plan_sowing(day, variety, applied["densite"])
            inputs = inputs.with_sowing(applied["densite"], weights_g[variety], problem.prices)
        elif names.name == "recolte":
            day = _after(crop.maturity_day, applied.get("date_recolte", 0), crop.day)
            crop = crop.plan_harvest(day, applied.get("humidite_recolte", COMBINE_MOISTURE_PCT))
        else:
            dose_kg_ha = applied[f"qt_{names.name}"]
            crop = crop.plan_nitrogen(_spreading_day(applied, crop), dose_kg_ha)
            inputs = inputs.with_dose(dose_kg_ha, problem.prices)
        return replace(
            state,
            crop=crop,
            inputs=inputs,
            applied={**state.applied, **applied},
            changed={**state.changed, **bound.changed},
        )

    def _until_next_stage(self, stage: int, crop: crop_model.Crop) -> crop_model.Crop:
        if stage == len(self.stages) - 1:
            return crop.advance(weather.SEASON_DAYS, Event.HARVEST)
        name = self.stages[stage + 1].name
        legal_day = self.problem.regulation.spreading_from
        if name == "N1":
            return crop.advance(max(legal_day, self.problem.ranges.date_N1[0]))
        if stage == 0:
            crop = crop.advance(legal_day)
        event, deadline_day = OPENINGS[name]
        return crop.advance(deadline_day, event)


def _after(event_day: Floats, delay_days: Floats | float, today: Floats) -> Floats:
    """A delay counts from its event, or from today if the stage opened without it."""
    return np.maximum(np.minimum(event_day, today) + delay_days, today)


def _spreading_day(applied: Values, crop: crop_model.Crop) -> Floats:
    if "date_N2" in applied:
        return _after(crop.ear_1cm_day, applied["date_N2"], crop.day)
    return applied.get("date_N1", crop.day)
