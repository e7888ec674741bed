"""A field in one harvest year: what describes it, what was done to it and what was measured."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as attribute
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from xitek.errors import InputError
from xitek.wheat.calendar import season_day

Layer: TypeAlias = tuple[int, int]  # of soil: its top and bottom, in cm

# The dates that a season goes through, in order.
MILESTONES = (
    *("date_semis", "J_tallage", "J_1cm", "J_derniere_feuille", "J_epiaison", "J_maturite"),
    "date_recolte",
)


class Work(StrEnum):
    """A kind of operation. Those that a cell can list bear the name of its column."""

    SOWING = "sowing"
    ORGANIC = "manure"
    NITROGEN = "nitrogen"
    IRRIGATION = "irrigation"
    FUNGICIDE = "fungicide"
    REGULATOR = "regulator"
    HARVEST = "harvest"


class Delay(NamedTuple):
    """A day that counts from a stage of the crop, as in "J_1cm + 5"."""

    anchor: str
    days: int

    def __str__(self) -> str:
        return f"{self.anchor} {'-' if self.days < 0 else '+'} {abs(self.days)}".removesuffix(
            " + 0"
        )


Value: TypeAlias = float | datetime.date | str | Delay


@dataclass(frozen=True, slots=True)
class Operation:
    """Work that was done or is planned. `stage` is that of the rules, such as N1, if it is known.

    An `amount` of 0 with no date records that there was no such work.
    """

    kind: Work
    stage: str = ""
    date: datetime.date | None = None
    amount: float | None = None
    product: str = ""
    unit: str = ""
    delay: Delay | None = None
    analysis: tuple[tuple[str, float], ...] = ()  # of an organic product, by key of a `Spreading`

    def values(self) -> dict[str, Value]:
        """What is known of its date, amount and product, under their names in the rules."""
        known = self.date or self.delay, self.amount, self.product or None
        pairs = zip(decision_names(self.stage), known, strict=True)
        return {name: value for name, value in pairs if value is not None}


def decision_names(stage: str) -> tuple[str, str, str]:
    """The names of the date, the amount and the product of a stage's operation."""
    amount = {"semis": "densite", "recolte": "humidite_recolte"}.get(stage, f"qt_{stage}")
    return f"date_{stage}", amount, "variete" if stage == "semis" else f"engrais_{stage}"


@dataclass(frozen=True, slots=True)
class Measurement:
    """An observation, in the unit of its column. A stage that is not yet reached is infinite."""

    name: str
    value: Value
    date: datetime.date | None = None
    layer_cm: Layer | None = None


@dataclass(frozen=True, slots=True)
class FieldSeason:
    """A field in one harvest year.

    `description` holds the columns that describe it, such as `soil`, and `unread` the user's own,
    by header. `notes` tell what was assumed in reading it, and `place` where it was read.
    """

    field: str
    harvest_year: int
    description: Mapping[str, Any] = attribute(default_factory=dict)
    operations: tuple[Operation, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    unread: Mapping[str, str] = attribute(default_factory=dict)
    notes: tuple[str, ...] = attribute(default=(), compare=False)
    place: str = attribute(default="", compare=False)

    def work(self, kind: Work) -> list[Operation]:
        return [operation for operation in self.operations if operation.kind is kind]

    def readings(self, name: str) -> list[Measurement]:
        """The measurements of that name, oldest first, each summed over its layers."""
        by_date: dict[datetime.date | None, list[Measurement]] = {}
        for each in self.measurements:
            if each.name == name:
                by_date.setdefault(each.date, []).append(each)
        return [summed(layers) for layers in by_date.values()]

    def measured(self, name: str) -> Measurement | None:
        """The latest of its `readings`."""
        return next(reversed(self.readings(name)), None)

    def values(self) -> dict[str, Value]:
        """The latest measurements and the decisions of each stage, under their names in rules."""
        names = dict.fromkeys(each.name for each in self.measurements)
        values = {name: self.readings(name)[-1].value for name in names}
        for operation in self.operations:
            if operation.stage:
                values |= operation.values()
        return values

    def day(self, date: datetime.date) -> int:
        """The day of the season: 0 is 1 September, and the summer before it is negative."""
        years = date.year + (date.month >= 9) - self.harvest_year
        return season_day(f"{date.day}/{date.month}") + 365 * years

    def date(self, day: float) -> datetime.date:
        """The date of a day of the season."""
        own = datetime.date(2001, 9, 1) + datetime.timedelta(int(day))  # no 29 February follows
        return own.replace(year=own.year - 2002 + self.harvest_year)

    def error(self, cause: object) -> InputError:
        return error_at(self.place, self.field, cause)


def error_at(place: str, field: str, cause: object) -> InputError:
    """An error that starts with the file, the line and the field, as far as they are known."""
    if place and field:
        return InputError("{place} ({field}): {cause}", place=place, field=field, cause=cause)
    if place:
        return InputError("{place}: {cause}", place=place, cause=cause)
    return InputError("{cause}", cause=cause)


def harvest_year_of(date: datetime.date, opening_month: int = 9) -> int:
    """The year of the harvest that a day leads to."""
    return date.year + (date.month >= opening_month)


def summed(layers: Sequence[Measurement]) -> Measurement:
    """One reading from those of its layers, which follow each other."""
    first, last = layers[0], layers[-1]
    if not (first.layer_cm and last.layer_cm):
        return first
    total = round(sum(each.value for each in layers if isinstance(each.value, float)), 6)
    return Measurement(first.name, total, first.date, (first.layer_cm[0], last.layer_cm[1]))
