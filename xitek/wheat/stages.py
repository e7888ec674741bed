"""How a lever declares a stage: when it opens, what is observed there and what is decided."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

import rules
from crop_model import Crop, Event, Input
from rules import Kind, Variable
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.calendar import season_day
from xitek.wheat.draws import Draws
from xitek.wheat.itinerary import Figure, Operation
from xitek.wheat.season import Season


def number(name: str, low: float, high: float, step: float, unit: str = "") -> Variable:
    return Variable(name, Kind.NUMBER, low, high, step, unit=unit)


def date(name: str, first: str, last: str) -> Variable:
    return Variable(name, Kind.DATE, season_day(first), season_day(last), 1)


@dataclass(frozen=True)
class Resource:
    """What amounts are made of. Only amounts of one resource are added up, capped or traded."""

    name: str
    input: Input
    unit: str
    step: int
    max_total: float = math.inf

    def whole_steps(self, cap: float) -> float:
        return cap if math.isinf(cap) else cap // self.step * self.step

    def amount(self, name: str, low: float, high: float) -> Variable:
        high = min(high, self.whole_steps(self.max_total))
        return Variable(name, Kind.NUMBER, low, high, self.step, unit=self.unit, resource=self.name)


@dataclass(frozen=True)
class Observation:
    """A reading of the field, with the standard deviation of its error, rounded as noted down.

    One that `totals` a resource is the amount of it that has been decided so far.
    """

    variable: Variable
    label: Note
    read: Callable[[Season], Figure]
    sd: float = 0.0
    sd_pct: float = 0.0
    decimals: int = 0
    totals: Resource | None = None

    def measure(self, season: Season, occasion: str) -> Floats:
        """Each occasion has its own error."""
        value = np.broadcast_to(self.read(season), season.count)
        if self.variable.kind is Kind.DATE:
            return np.floor(value)
        if self.sd or self.sd_pct:
            normal = season.draws.normal(f"{self.variable.name} at {occasion}")
            value = np.maximum(value + (self.sd + value * self.sd_pct / 100) * normal, 0)
        return value.round(self.decimals)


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
    """A date may wait for the observed date `not_before`, and may be that of the amount `dates`."""

    variable: Variable
    label: Note
    trait: Trait | None = None
    resource: Resource | None = None
    not_before: str | None = None
    dates: str | None = None


@dataclass(frozen=True)
class Opening:
    """On the morning after `event`, or on the `latest` day if it has not come by then.

    `usual_day`, that of an ordinary season, sets the stage's place among the others.
    """

    usual_day: int
    latest: int | Callable[[Draws], Floats]
    event: Event | None = None
    earliest: int = 0

    def reached(self, season: Season, by_day: Figure = math.inf) -> Crop:
        """The crop as the stage opens, or on the morning of `by_day` if that comes first."""
        crop = season.crop
        latest = self.latest(season.draws) if callable(self.latest) else self.latest
        if self.earliest and crop.day.min() < self.earliest:
            crop = crop.advance(np.minimum(self.earliest, by_day))
        return crop.advance(np.minimum(latest, by_day), self.event)


@dataclass(frozen=True)
class Visits:
    """A repeated stage is visited every few days from its opening, while it `is_open`.

    There are as many visits as fit between its usual opening and `last_day`, which should be on
    the late side. Rules know the day of the visit as `clock`.
    """

    clock: str
    every_days: int
    first_day: int
    last_day: int
    is_open: Callable[[Crop], NDArray[np.bool_]]

    @property
    def today(self) -> Observation:
        return Observation(
            Variable(self.clock, Kind.DATE, self.first_day, self.last_day, self.every_days),
            Note("day of the visit", "jour de la visite"),
            lambda season: season.crop.day,
        )


@dataclass(frozen=True)
class WheatStage:
    """`work` turns the decisions, once bound, into operations."""

    name: str
    label: Note
    opens: Opening
    observations: tuple[Observation, ...]
    decisions: tuple[Decision, ...]
    work: Callable[[Values, Season], Operation]
    visits: Visits | None = None
    optional: bool = False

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
    def usual_days(self) -> range:
        first, visits = self.opens.usual_day, self.visits
        if visits is None:
            return range(first, first + 1)
        return range(first, visits.last_day + 1, visits.every_days)


def after(event_day: Floats, delay_days: Figure, today: Floats) -> Floats:
    """A delay counts from its event, or from today if the stage opened without it."""
    return np.asarray(np.maximum(np.minimum(np.floor(event_day), today) + delay_days, today))
