"""How a lever declares a stage: when it opens, what is observed there and what is decided."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import rules
from crop_model import Crop, Event, Input
from rules import Kind, Variable
from weather import Note
from xitek.process import Floats, Values
from xitek.threads import releasing_turn
from xitek.wheat.calendar import season_day
from xitek.wheat.itinerary import Figure, Operation
from xitek.wheat.season import FieldBook, Season

LONG_AGO_DAYS = 60


def number(name: str, low: float, high: float, step: float, unit: str = "") -> Variable:
    return Variable(name, Kind.NUMBER, low, high, step, unit=unit)


def date(name: str, first: str, last: str) -> Variable:
    return Variable(name, Kind.DATE, season_day(first), season_day(last), 1)


@dataclass(frozen=True)
class Observation:
    """A reading of the field, with the standard deviation of its error, rounded as noted down.

    An `error` of another kind turns the true value and a standard normal draw into the reading.
    At a repeated stage, an observation that is taken `once` keeps its first value. One that is
    `of_the_weather` depends on the day alone, so strategies that come on the same day share it.
    """

    variable: Variable
    label: Note
    read: Callable[[Season], Figure]
    sd: float = 0.0
    sd_pct: float = 0.0
    decimals: int = 0
    error: Callable[[Floats, Floats, Season], Floats] | None = None
    once: bool = False
    of_the_weather: bool = False

    def measure(self, season: Season, occasion: str) -> Floats:
        """Each occasion has its own error."""
        if not self.of_the_weather:
            return self._measured(season, occasion)
        key, day = (self.variable.name, occasion), season.crop.day
        last = season.weather_readings.get(key)
        if last is None or not np.array_equal(last[0], day):
            last = season.weather_readings[key] = day, self._measured(season, occasion)
        return last[1]

    def _measured(self, season: Season, occasion: str) -> Floats:
        value = np.zeros(season.count) + self.read(season)
        if self.variable.kind is Kind.DATE:
            return np.asarray(np.floor(value))
        if self.sd or self.sd_pct or self.error:
            normal = season.draws.normal(f"{self.variable.name} at {occasion}")
            sd = self.sd + value * self.sd_pct / 100 if self.sd_pct else self.sd
            value = np.maximum(value + sd * normal, 0)
            value = self.error(value, normal, season) if self.error else value
        return value.round(self.decimals)


@dataclass(frozen=True)
class WorkedOut:
    """An observation that follows from the parcel and from the names that it `needs`."""

    variable: Variable
    label: Note
    work_out: Callable[[FieldBook], Floats]
    needs: tuple[str, ...] = ()


Seen: TypeAlias = Observation | WorkedOut


@dataclass(frozen=True)
class Resource:
    """What amounts are made of. Only amounts of one resource are added up, capped or traded.

    No search proposes a pass under `smallest`.
    """

    name: str
    inputs: tuple[Input, ...]
    unit: str
    step: float
    smallest: float = 0.0

    def whole_steps(self, cap: float) -> float:
        return cap if math.isinf(cap) else cap // self.step * self.step

    def amount(self, name: str, low: float, high: float, caps: str = "") -> Variable:
        """The variable of a decided amount. `caps` says what the regulation may cut it to."""
        variable = replace(number(name, low, high, self.step, self.unit), resource=self.name)
        return replace(variable, smallest=min(self.smallest, high), caps=caps)

    def so_far(self, name: str, usual_total: float, label: Note) -> Observation:
        variable = replace(number(name, 0, usual_total, self.step, self.unit), totals=self.name)
        return Observation(variable, label, lambda season: season.itinerary.total(*self.inputs))

    def days_since(self, name: str, every_days: int, label: Note) -> Observation:
        def days(season: Season) -> Floats:
            last_day = season.itinerary.last_day(*self.inputs)
            return np.minimum(season.crop.day - last_day, LONG_AGO_DAYS)

        return Observation(number(name, 0, LONG_AGO_DAYS, every_days), label, days)


@dataclass(frozen=True)
class Ceiling:
    """The `most` that one clause of the regulation allows for an amount.

    It is worked out from the names that it `needs`, and is NaN where it cannot be.
    """

    most: Figure
    clause: Note
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trait:
    """How a decision or an outcome tells one way of growing wheat from another.

    `phrase` may use {value}, {date}, {change} and, for a choice, {own} and {best}. Traits that
    share an `idea` count as one novelty, and a trait without any counts as none.
    """

    marked_change: float
    phrase: Note
    idea: str | None = None
    phrase_at_zero: Note | None = None


@dataclass(frozen=True)
class Decision:
    """A date may wait for the observed date `not_before`.

    `ceilings` is given the field book and the stage's decisions that come before this one.
    `earliest` is a clause of the regulation that holds a date back, and the least value it allows.
    """

    variable: Variable
    label: Note
    trait: Trait | None = None
    resource: Resource | None = None
    not_before: str | None = None
    ceilings: Callable[[FieldBook, Values], Iterable[Ceiling]] = lambda book, decided: ()
    earliest: tuple[Note, Callable[[FieldBook], Floats]] | None = None


@dataclass(frozen=True)
class Opening:
    """On the morning after `event`, or on the `latest` day if it has not come by then.

    `usual_day`, that of an ordinary season, sets the stage's place among the others.
    """

    usual_day: int
    latest: int | Callable[[Season], Floats]
    event: Event | None = None
    earliest: int = 0

    def reached(self, season: Season, by_day: Figure = math.inf) -> Crop:
        """The crop as the stage opens, or on the morning of `by_day` if that comes first."""
        crop = season.crop
        latest = self.latest(season) if callable(self.latest) else self.latest
        if self.earliest and crop.day.min() < self.earliest:
            crop = advanced(crop, np.minimum(self.earliest, by_day))
        return advanced(crop, np.minimum(latest, by_day), self.event)


@dataclass(frozen=True)
class Visits:
    """A repeated stage is visited every few days from its opening, while it `is_open`.

    There are as many visits as fit between its usual opening and `last_day`, which should be on
    the late side. Rules know the day of the visit as `clock`. The visit that follows an event in
    `brought_forward_by` comes on the next morning, unless the last pass is too recent.
    """

    clock: str
    every_days: int
    first_day: int
    last_day: int
    is_open: Callable[[Crop], NDArray[np.bool_]]
    brought_forward_by: tuple[Event, ...] = ()

    @property
    def least_days(self) -> int:
        """Between two passes."""
        return (self.every_days + 1) // 2 if self.brought_forward_by else self.every_days

    def rescheduled(
        self, crop: Crop, planned_day: Floats, last_pass_day: Figure, horizon: Event | None
    ) -> tuple[Crop, Floats]:
        """The crop, moved on as far as it takes to know the day of the next visit, and that day.

        It never passes the `horizon`, at which another stage opens.
        """
        last_visit_day, events = planned_day - self.every_days, list(Event)
        for event in self.brought_forward_by:
            is_ahead = horizon is None or events.index(event) <= events.index(horizon)
            if is_ahead and (is_awaited := crop.read(event.value) >= last_visit_day).any():
                crop = advanced(crop, planned_day, event)
                soonest = np.maximum(crop.read(event.value) + 1, last_pass_day + self.least_days)
                planned_day = np.where(is_awaited, np.minimum(soonest, planned_day), planned_day)
        return crop, planned_day

    @property
    def today(self) -> Observation:
        return Observation(
            Variable(self.clock, Kind.DATE, self.first_day, self.last_day, self.every_days),
            Note("day of the visit"),
            lambda season: season.crop.day,
        )


@dataclass(frozen=True)
class WheatStage:
    """A moment of the season at which something is observed and decided.

    `work` turns the decisions, once bound, into operations. Every strategy pays for the
    `compulsory` observations, which the regulation asks for. The crop's value enters the rewards
    as the stage that `credits_the_crop` opens, and later stages only correct it.
    """

    name: str
    label: Note
    opens: Opening
    observations: tuple[Seen, ...]
    decisions: tuple[Decision, ...]
    work: Callable[[Values, Season], Iterable[Operation]]
    visits: Visits | None = None
    optional: bool = False
    compulsory: tuple[str, ...] = ()
    credits_the_crop: bool = False

    def without(self, unmeasured: Collection[str], unsearched: Collection[str]) -> "WheatStage":
        """The stage less some observations, and with others closed to searches."""

        def measured(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in names if name not in unmeasured)

        def adapted(seen: Seen) -> Seen:
            if seen.variable.name in unsearched:
                return replace(seen, variable=replace(seen.variable, searched=False))
            return (
                replace(seen, needs=measured(seen.needs)) if isinstance(seen, WorkedOut) else seen
            )

        kept = (adapted(seen) for seen in self.observations if seen.variable.name not in unmeasured)
        return replace(self, observations=tuple(kept), compulsory=measured(self.compulsory))

    @cached_property
    def words(self) -> rules.StageVocabulary:
        return rules.StageVocabulary(
            self.name,
            tuple(observation.variable for observation in self.observations),
            tuple(decision.variable for decision in self.decisions),
            optional=self.optional,
            clock=self.visits.clock if self.visits else None,
        )

    @property
    def inputs(self) -> list[Input]:
        return [each for d in self.decisions if d.resource for each in d.resource.inputs]

    @property
    def usual_days(self) -> range:
        first, visits = self.opens.usual_day, self.visits
        if visits is None:
            return range(first, first + 1)
        return range(first, visits.last_day + 1, visits.every_days)


def advanced(crop: Crop, deadline_day: Figure, until: Event | None = None) -> Crop:
    with releasing_turn():
        return crop.advance(deadline_day, until)


def after(event_day: Floats, delay_days: Figure, today: Floats) -> Floats:
    """A delay counts from its event, or from today if the stage opened without it."""
    return np.asarray(np.maximum(np.minimum(np.floor(event_day), today) + delay_days, today))
