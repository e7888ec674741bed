"""A wheat season as a finite-horizon decision process."""

import pickle
import threading
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

import rules
import weather
from crop_model import Event
from xitek.known import Deferred, Known
from xitek.process import (
    DUE,
    Episodes,
    Floats,
    Stream,
    Transition,
    Values,
    reading,
)
from xitek.wheat.bounds import bind
from xitek.wheat.goal import Lagrangian
from xitek.wheat.itinerary import Itinerary
from xitek.wheat.levers.scouting import Scouting
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.problem import WheatProblem
from xitek.wheat.season import FieldBook, Season
from xitek.wheat.stages import WheatStage, WorkedOut, advanced
from xitek.wheat.vocabulary import stages_of

# Training cycles through this many seasons: drawing new ones would cost more than playing them.
BANK_SEASONS = 8192


class WheatProcess:
    """The stages of the problem's levers, in the order in which they open.

    A season's rewards add up to its score, or to what `lagrangian` make of it.
    Costs are charged when decided; the crop is credited at maturity, when its
    value becomes known, and harvest only corrects that credit.
    """

    def __init__(self, problem: WheatProblem, lagrangian: Lagrangian | None = None) -> None:
        self.problem = problem
        self.lagrangian = lagrangian or Lagrangian()
        pairs = problem.stages()
        # For each stage of the vocabulary, its lever and its declaration.
        self.levers = [lever for lever, _ in pairs]
        self.declared = [stage for _, stage in pairs]
        visits = sorted((day, i) for i, s in enumerate(self.declared) for day in s.usual_days)
        order = tuple(index for _, index in visits)
        words = tuple(stage.words for stage in self.declared)
        hints = {name: line for lever in problem.levers for name, line in lever.switches.items()}
        self.vocabulary = rules.Vocabulary(words, order, hints=hints)
        self.stages = stages_of(self.vocabulary, {VARIETY: problem.searched_varieties})
        self._played = [self.declared[index] for index in order]
        # The crop is credited as this stage opens, whatever comes after it.
        self._maturity = next(i for i, s in enumerate(self._played) if s.credits_the_crop)
        self._prices_eur_ha = Scouting.among(problem.levers).observations_eur_ha
        self._bank: dict[Episodes, Season] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker draws the bank again sooner than it would receive it.
        return _received, (cloudpickle.dumps(self.problem), self.lagrangian)

    def with_lagrangian(self, lagrangian: Lagrangian) -> "WheatProcess":
        return self.with_problem(self.problem, lagrangian)

    def with_problem(self, problem: WheatProblem, lagrangian: Lagrangian) -> "WheatProcess":
        """A process that shares this one's seasons: the problem must have the same bare fields."""
        process = WheatProcess(problem, lagrangian)
        process._bank = self._bank
        return process

    def start(self, episodes: Episodes) -> Season:
        episodes = _in_bank(episodes)
        if episodes in self._bank:
            self._bank[episodes] = self._bank.pop(episodes)  # now the last to be dropped
            return replace(self._bank[episodes], site=self.problem.site)
        season = self.opened(0, self.problem.bare_fields(episodes))
        if episodes.stream is not Stream.TEST:
            self._bank[episodes] = season
            while sum(map(_lanes, self._bank.values())) > 3 * BANK_SEASONS:
                del self._bank[next(iter(self._bank))]
        return season

    def clear_bank(self) -> None:
        """Free the seasons that are kept. Any that are played again are drawn again, the same."""
        self._bank.clear()

    def variants(self, episodes: Episodes) -> NDArray[np.intp] | None:
        return self.problem.variants(_in_bank(episodes))

    def observe(self, stage: int, state: Season) -> Values:
        played = self._played[stage]
        seen = Known(state.known).only([each.name for each in played.words.observations])
        return Known(seen, {DUE: _due(played, state)}) if played.visits else seen

    def step(self, stage: int, state: Season, decisions: Values) -> Transition[Season]:
        planned = self.plan(stage, state, decisions)
        state = self.opened(stage + 1, planned.state)
        if stage + 1 < self._maturity:
            worth_eur_ha = state.credited_eur_ha + planned.reward
        else:
            so_far = replace(state, has_decisions_left=stage + 1 < len(self.stages))
            state = replace(state, outcomes=self.problem.outcomes(so_far))
            worth_eur_ha = self.lagrangian.reward_eur_ha(self.problem.goal, state.outcomes)
            if charge_eur_ha := self.lagrangian.override_eur_ha:
                worth_eur_ha = worth_eur_ha - charge_eur_ha * sum(state.changed.values())
        reward = worth_eur_ha - state.credited_eur_ha
        return Transition(replace(state, credited_eur_ha=worth_eur_ha), reward, planned.applied)

    def plan(self, stage: int, state: Season, decisions: Values) -> Transition[Season]:
        """Bind a stage's decisions, put them in the field's diary and price them. No day passes."""
        played, before = self._played[stage], state
        due = _due(played, state) if played.visits else 1.0
        state = self._with_readings_paid(played, state, decisions, due)
        # The regulation gives no credit for a reading that was not paid for.
        unpaid = self._prices_eur_ha.keys() - state.paid_readings
        known = Known(state.known).without(unpaid) if unpaid else state.known
        bound = bind(played, decisions, FieldBook(state.site, state.field_index, known))
        applied, changed, days = dict(bound.applied), dict(bound.changed), state.next_visit_day
        if played.visits:
            for name in applied:
                applied[name] = applied[name] * due
                changed[name] = np.maximum(changed[name] * due, state.changed.get(name, 0.0))
            day = np.where(due, state.crop.day + played.visits.every_days, days[played.name])
            days = {**days, played.name: day}
        work = Itinerary(tuple(played.work(applied, state))).without_empty_passes()
        lever = self.levers[self.vocabulary.order[stage]]
        state = replace(
            state,
            crop=work.planned(state.crop),
            itinerary=state.itinerary + work,
            known=(known := Known(state.known, applied)),
            history=(*state.history, Known(known, {DUE: np.broadcast_to(due, state.count)})),
            changed={**state.changed, **changed},
            next_visit_day=days,
        )
        readings_eur_ha = state.readings_eur_ha - before.readings_eur_ha
        cost_eur_ha = lever.cost_eur_ha(work, self.problem.farm) + readings_eur_ha
        return Transition(state, np.zeros(state.count) - cost_eur_ha, applied)

    def _with_readings_paid(
        self, stage: WheatStage, season: Season, decisions: Values, due: Floats | float
    ) -> Season:
        """A reading is paid for once, at the first stage whose rules use it."""
        if not self._prices_eur_ha:
            return season
        used = {name for name in self.vocabulary.variables if reading(name) in decisions}
        for seen in (seen for each in self.declared for seen in each.observations):
            if isinstance(seen, WorkedOut) and seen.variable.name in used:
                used.update(seen.needs)
        owed = (used | set(stage.compulsory)) & self._prices_eur_ha.keys() - season.paid_readings
        owed_eur_ha = sum(self._prices_eur_ha[name] for name in sorted(owed))
        return replace(
            season,
            paid_readings=season.paid_readings | owed,
            readings_eur_ha=season.readings_eur_ha + owed_eur_ha * due,
        )

    def opened(self, position: int, season: Season) -> Season:
        """The seasons as the stage at `position` opens, or past the last one, once harvested."""
        if position == len(self._played):
            return replace(season, crop=advanced(season.crop, weather.SEASON_DAYS, Event.HARVEST))
        stage, days = self._played[position], season.next_visit_day
        if stage.visits and stage.name in days:
            # If the next single stage opens first, the visit is skipped and comes after it.
            single = next(later for later in self._played[position:] if not later.visits)
            if stage.visits.brought_forward_by:
                crop, day = stage.visits.rescheduled(
                    season.crop,
                    days[stage.name],
                    season.itinerary.last_day(*stage.inputs),
                    single.opens.event,
                )
                season, days = replace(season, crop=crop), {**days, stage.name: day}
            crop = single.opens.reached(season, by_day=days[stage.name])
        else:
            crop = stage.opens.reached(season)
            days = {**days, stage.name: crop.day} if stage.visits else days
        return self.observed(position, replace(season, crop=crop, next_visit_day=days))

    def observed(self, position: int, season: Season) -> Season:
        """The seasons with the observations of the stage that has just opened."""
        stage = self._played[position]
        new: dict[str, Floats | Deferred] = {}
        visit = sum(earlier is stage for earlier in self._played[:position])
        for seen in stage.observations:
            name = seen.variable.name
            if isinstance(seen, WorkedOut):
                book = FieldBook(season.site, season.field_index, Known(season.known, new))
                new[name] = seen.work_out(book)
            elif not (seen.once and visit):
                new[name] = Deferred(partial(seen.measure, season, f"{stage.name} {visit}"))
        paid_readings = season.paid_readings.difference(new)
        return replace(season, known=Known(season.known, new), paid_readings=paid_readings)


@lru_cache(maxsize=1)
def _of_problem(packed: bytes, _thread: int) -> WheatProcess:
    return WheatProcess(pickle.loads(packed))


def _received(packed: bytes, lagrangian: Lagrangian) -> WheatProcess:
    """A worker's tasks on one problem share their bank of seasons, if one thread runs them."""
    return _of_problem(packed, threading.get_ident()).with_lagrangian(lagrangian)


def _in_bank(episodes: Episodes) -> Episodes:
    is_training = episodes.stream is Stream.TRAINING
    return replace(episodes, first=episodes.first % BANK_SEASONS) if is_training else episodes


def _lanes(season: Season) -> int:
    """The room that a batch takes. A narrow one has spare lanes for each variant."""
    return season.crop.forcing.lane_order.seasons.size


def _due(stage: WheatStage, season: Season) -> Floats:
    assert stage.visits is not None
    has_come = season.crop.day >= season.next_visit_day[stage.name]
    return (has_come & stage.visits.is_open(season.crop)).astype(np.float64)
