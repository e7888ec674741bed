"""One field's outlook: its ranges, its next decisions, and what there is to say of them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from rules import Kind
from xitek.advice.display import Shown, listed
from xitek.advice.ensemble import Ensemble, SharedWeather
from xitek.advice.fields import RealFields
from xitek.advice.history import History, middle, trace_history
from xitek.advice.next_decision import Option, advise_next, opening_day, weigh_options
from xitek.advice.real_season import RealSeason
from xitek.advice.suitability import Choice
from xitek.advice.timing import Timing, suiting_day
from xitek.extraction.rule_policy import RulePolicy
from xitek.farm.record import Value
from xitek.known import Known
from xitek.language import Language, Note
from xitek.process import Episodes, Floats, Position, play_stages, rollout
from xitek.wheat import Season, outlook
from xitek.wheat.calendar import day_month

QUANTILES = {"p10": 0.1, "p50": 0.5, "p90": 0.9}
PILOT_SEASONS = 64  # that date the stages
OPTION_SEASONS = 128  # on which options are compared
SLIPPED_DAYS = 3  # a sowing that the model delays by more is told of


@dataclass(frozen=True)
class NextDecision:
    """The advice at a stage that `opens` on that day/month, and every option that is left.

    `row` has the cells of a table: the `decisions`, with the balance, the rule and a note.
    """

    stage: str
    opens: str
    decisions: Mapping[str, Shown]
    row: Mapping[str, Any]
    options: Sequence[Option]


@dataclass(frozen=True)
class Forecast:
    """A field's outlook. `ranges` holds the `QUANTILES` of each quantity."""

    ranges: Mapping[str, Floats]
    notes: Sequence[str]
    decisions: Sequence[NextDecision] = ()
    is_simulated: bool = True

    @classmethod
    def none(cls, reason: str | None) -> Self:
        ranges = dict.fromkeys(outlook.QUANTITIES, np.full(len(QUANTILES), np.nan))
        return cls(ranges, [reason or ""], is_simulated=False)


@dataclass(frozen=True)
class Prospect:
    """A field at one stage: what the weather has `told` of it, and the crop's `stages` to come.

    `timing` gives the day that suits a pass, from the day that is decided or from NaN.
    """

    today: int
    told: Mapping[str, Value]
    stages: Mapping[str, float]
    timing: Callable[[float], Timing]


@dataclass(frozen=True)
class Forecaster:
    """What the fields of an outlook share. `sowing_day` and `fertiliser` serve those with none."""

    fields: RealFields
    ensemble: Ensemble
    episodes: Episodes
    sowing_day: float | None
    fertiliser: str

    @cached_property
    def _continued(self) -> SharedWeather:
        return self._shared(self.ensemble)

    @cached_property
    def _pilots(self) -> SharedWeather:
        return SharedWeather(self._continued.problem.on_one_model(), self.fields, self.episodes)

    @cached_property
    def _repeated(self) -> SharedWeather:
        return self._shared(Ensemble(self.ensemble.so_far, OPTION_SEASONS))

    def _shared(self, source: Ensemble) -> SharedWeather:
        problem = replace(self.fields.process.problem, source=source)
        return SharedWeather(problem, self.fields, self.episodes)

    def _traced(self, field: int, choice: Choice | None) -> tuple[RealSeason, Season]:
        """The field held to its history, and the few bare seasons that dated its stages."""
        fields, today = self.fields, self.ensemble.so_far.today
        policy = RulePolicy(choice.sheet) if choice else None
        season = fields.seasons[field]
        pilot = self._pilots.bare(field, PILOT_SEASONS)
        history = trace_history(
            season, fields.process, policy, pilot, today, self.sowing_day, self.fertiliser
        )
        return RealSeason(fields.process, history, policy), pilot

    def prospect(self, field: int, choice: Choice, index: int) -> Prospect:
        """What the weather tells of a field at a stage, from a few seasons."""
        real, pilot = self._traced(field, choice)
        history, season = real.history, self.fields.seasons[field]
        own = [p for p, stage in enumerate(real.vocabulary.order) if stage == index]
        position = next((p for p in own if history.steps[p].is_to_come), own[-1])
        opened = rollout(real, real, real.begin_on(pilot), position)
        told: dict[str, Value] = {}
        for each in real.vocabulary.known_at(index):
            is_a_day = each.kind is Kind.DATE and not real.vocabulary.is_decision(each)
            if is_a_day or each.name in outlook.TOLD_BY_WEATHER:
                value = middle(opened.state[each.name])
                if math.isfinite(value):
                    told[each.name] = season.date(value) if is_a_day else value
        end = rollout(real, real, opened).state
        days = {name: middle(outlook.QUANTITIES[name].read(end)) for name in outlook.COMING_STAGES}
        coming = {name: day for name, day in days.items() if history.today < day < math.inf}
        timing = partial(_timing, history, position, pilot, middle(opened.state.crop.day))
        return Prospect(history.today, told, coming, timing)

    def forecast(self, field: int, choice: Choice | None, say: Language) -> Forecast:
        """The outlook of one of the fields, under the rules chosen for it if there are any."""
        (real, pilot), bare = self._traced(field, choice), partial(self._continued.bare, field)
        fields, history, today = self.fields, real.history, real.history.today

        def copied(opened: Position[Season], times: int) -> Position[Season]:
            if opened.count < OPTION_SEASONS:
                opened = rollout(real, real, real.begin_on(bare(OPTION_SEASONS)), opened.stage)
            rows = np.tile(np.arange(OPTION_SEASONS), times)
            state = opened.state.copies(rows, self._repeated.batch(len(rows)))
            return Position(opened.stage, state, Known(opened.known).at(rows), opened.earned[rows])

        played = list(play_stages(real, real, real.begin_on(bare(self.episodes.count))))
        end, decisions = played[-1].end.state, []
        notes = [*fields.notes[field], *(choice.notes if choice else ())]
        for upcoming in history.upcoming if choice else ():
            assert choice is not None
            position = played[upcoming].opening
            decided = advise_next(real, position, choice.sheet)
            decided.notes[0][:0] = notes
            options = list(weigh_options(real, partial(copied, position), decided, end))
            opens = opening_day(decided, position, today)
            if (name := history.steps[upcoming].name) and decided.applied[name][0]:
                timing = _timing(history, upcoming, pilot, opens, decided.day(0))
                decided.notes[0] += [*timing.notes, *timing.tips]
            advice = decided.decisions(0), decided.row(0, (), say)
            decisions.append(NextDecision(decided.stage.name, day_month(opens), *advice, options))
        ranges = {name: _quantiles(outlook.as_measured(name, end)) for name in outlook.QUANTITIES}
        notes = [*(() if decisions else notes), *history.notes]
        return Forecast(ranges, [*notes, *_describe(history, end, bool(choice))], decisions)


def _timing(history: History, position: int, bare: Season, opens: float, day: float) -> Timing:
    step, today = history.steps[position], history.today
    day = day if math.isfinite(day) else opens
    if not step.is_to_come:
        note = Note("On {today} this stage is past: record what was really done.")
        return Timing(day, (note.format(today=day_month(today)),))
    sown = history.work.planned(bare.crop)
    return suiting_day(sown, step, max(day, today, step.rests_until), today)


def _quantiles(values: Floats) -> Floats:
    """Those of the seasons that have a value, if most do. A stage that never comes is infinite."""
    if np.isnan(values).mean() > 0.5:
        return np.full(len(QUANTILES), np.nan)
    return np.quantile(values[~np.isnan(values)], [*QUANTILES.values()], method="inverted_cdf")


def _describe(history: History, end: Season, has_rules: bool) -> Iterator[str]:
    """Notes on the work that was simulated."""
    (first, *later), sowing_day = history.steps, middle(end.crop.sowing_day)
    planned_day = (first.decisions or {}).get(outlook.SOWING_DAY, np.inf)
    if planned_day + SLIPPED_DAYS < min(sowing_day, history.today):
        yield Note(
            "The model finds the soil unfit for sowing until {day}. "
            "If the field was sown earlier, give that day as {name}."
        ).format(day=day_month(sowing_day), name=outlook.SOWING_DAY)
    if not has_rules:
        yield Note(
            "Without rules, only the work that you give is counted, past or planned: {kg_ha:.0f} "
            "kg N/ha in all. Add the doses still to come, or rules that decide them."
        ).format(kg_ha=outlook.nitrogen_kg_ha(end.itinerary))
        return
    names = (step.name for step in later if not step.stage.visits)
    if amounts := {name: history.decided[name] for name in names if name in history.decided}:
        yield Note("Counted as done or planned: {values}.", values=listed(amounts))
    past = (s for s in later if s.opens < history.today and not s.is_to_come)
    if stages := dict.fromkeys(step.stage.name for step in past if step.decisions is None):
        yield Note(
            "Nothing is on record for {stages}: the rules are taken to have been followed."
        ).format(stages=stages)
