"""A real field's season as a decision process, which the same loop plays as in an exploration."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from xitek.advice.history import History
from xitek.known import Known
from xitek.process import Policy, Position, Transition, Values, begin_in
from xitek.wheat import Season, WheatProcess, outlook
from xitek.wheat.itinerary import Application, Itinerary
from xitek.wheat.stages import WorkedOut


class RealSeason(WheatProcess):
    """The wheat process held to a field's history. It is also the policy that plays it.

    Work on record is done as it stands, what was measured corrects the crop and replaces the
    model's readings, and no stage that is to come opens before today. `rules` decide the rest.
    """

    def __init__(self, process: WheatProcess, history: History, rules: Policy | None) -> None:
        vars(self).update(vars(process))  # every field has the same stages
        self.history, self.rules = history, rules
        self._maturity = len(self.stages)  # nothing learns here, so the crop is valued only once
        self._corrections: dict[int, list[outlook.Correction]] = {}
        past, present = history.steps[: history.present], history.present
        for each in (*history.corrections, outlook.reaching(history.today)):
            position = next((p for p, step in enumerate(past) if each.day <= step.opens), present)
            self._corrections.setdefault(position, []).append(each)

    def begin_on(self, bare: Season) -> Position[Season]:
        return begin_in(self, self.opened(0, _with_work(bare, self.history.work)), bare.count)

    def decide(self, stage: int, known: Values, count: int) -> Values:
        if self.rules is None or self.history.steps[stage].decisions is not None:
            return {}
        return self.rules.decide(stage, known, count)

    def opened(self, position: int, season: Season) -> Season:
        season = outlook.corrected(season, self._corrections.get(position, ()))
        if position == len(self.stages):
            return super().opened(position, season)
        step = self.history.steps[position]
        if not position and step.decisions is not None:
            return self.observed(0, season)  # the sowing may precede the model's first free day
        if step.rests_until > self.history.today:
            season = replace(season, crop=season.crop.advance(step.rests_until))
        return super().opened(position, season)

    def observed(self, position: int, season: Season) -> Season:
        step = self.history.steps[position]
        season = with_known(super().observed(position, season), step.observed)
        for each in step.stage.observations:
            if (
                isinstance(each, WorkedOut)
                and each.needs
                and each.variable.name not in step.observed
            ):
                known = Known(season.known, {each.variable.name: each.work_out(season)})
                season = replace(season, known=known)
        return season

    def plan(self, stage: int, state: Season, decisions: Values) -> Transition[Season]:
        """Neither ranges nor regulation bind what is on record."""
        step = self.history.steps[stage]
        if step.decisions is None:
            return super().plan(stage, state, decisions)
        state = with_known(state, step.decisions)
        if step.undated:
            work = (
                replace(each, input=step.input)
                if isinstance(each, Application) and step.input
                else each
                for each in step.stage.work(state.known, state)
            )
            state = _with_work(state, Itinerary(tuple(work)))
        if (visits := step.stage.visits) and stage < self.history.present:
            days = {**state.next_visit_day, step.stage.name: state.crop.day + visits.every_days}
            state = replace(state, next_visit_day=days)
        return Transition(state, np.zeros(state.count), Known(state.known).only([*step.decisions]))


def with_known(season: Season, values: Mapping[str, float]) -> Season:
    alike = {name: np.full(season.count, float(value)) for name, value in values.items()}
    return replace(season, known=Known(season.known, alike))


def _with_work(season: Season, work: Itinerary) -> Season:
    return replace(season, crop=work.planned(season.crop), itinerary=season.itinerary + work)
