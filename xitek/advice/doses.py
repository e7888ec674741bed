"""A field-season's dated doses and readings, placed at the stages of a study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from crop_model import Input
from rules import Kind, Variable
from xitek.advice.display import listed
from xitek.advice.fields import Numbers, as_decided, numbers_of
from xitek.errors import InputError
from xitek.farm import FieldSeason
from xitek.farm.reconciling import SAME_PASS_DAYS
from xitek.farm.record import decision_names
from xitek.language import Note
from xitek.wheat import WheatProcess, outlook
from xitek.wheat.calendar import day_month
from xitek.wheat.itinerary import Application, Itinerary
from xitek.wheat.stages import WheatStage

# A stage that decides no date can still be acted on for so long after it opens.
GRACE_DAYS = 10
# A further dose that comes so little before the next stage is that stage's.
AHEAD_DAYS = 21
# A reading of the crop stands for so many days.
FRESH_DAYS = 10


@dataclass(frozen=True)
class Dose:
    """An amount on record. `name` is its decision, such as qt_N1, and `day` may be NaN."""

    name: str
    input: Input
    day: float
    amount: float
    product: str

    @property
    def is_dated(self) -> bool:
        return not math.isnan(self.day)


@dataclass(frozen=True)
class Window:
    """A stage, or a visit of one, and the day on which it opens on a field."""

    stage: WheatStage
    opens: float

    @property
    def amount(self) -> Variable | None:
        return next((v for v in self.stage.words.decisions if v.resource), None)

    @property
    def name(self) -> str:
        """That of its amount, which its doses bear."""
        return self.amount.name if self.amount else ""

    @property
    def date(self) -> Variable | None:
        return next((v for v in self.stage.words.decisions if v.kind is Kind.DATE), None)

    @property
    def closes(self) -> float:
        """The last day on which it can be acted on."""
        if date := self.date:
            return date.high + (self.opens - 1 if date.anchor else 0)
        return self.opens + (0 if self.stage.visits else GRACE_DAYS)

    def takes(self, dose: Dose) -> bool:
        return any(d.resource and dose.input in d.resource.inputs for d in self.stage.decisions)


@dataclass(frozen=True)
class Record:
    """A field-season on the stages of a study.

    `values` are by name in the rules, those that follow from the `doses` included. A day that is
    `expected` stands in for a stage that was not observed.
    """

    season: FieldSeason
    values: Numbers
    expected: Numbers
    doses: Sequence[Dose]
    notes: list[str]

    @classmethod
    def of(
        cls,
        season: FieldSeason,
        process: WheatProcess,
        windows: Sequence[Window],
        now: Window,
        expected: Numbers,
        fertiliser: str = "",
    ) -> Self:
        """`now` is today, or the stage that is to be advised."""
        values, given, notes = numbers_of(season, process.vocabulary, expected), [], list[str]()
        for each in (each for each in season.operations if each.amount is not None):
            product, name = each.product or fertiliser, decision_names(each.stage)[1]
            if input := outlook.input_of(each.kind, product, process.problem.levers):
                day = season.day(each.date) if each.date else math.nan
                own = name if name in process.vocabulary.variables else ""
                given.append(Dose(own, input, day, each.amount or 0.0, product))
                if each.amount and not (own or each.date):
                    notes.append(
                        Note("The study has no {name}: give that dose its date.", name=name)
                    )
        doses = _name_doses(given, windows, now)
        for window in windows if doses else ():
            values |= _decisions_from(doses, window, expected | values)
        if (test := season.measured(outlook.RELIQUAT)) and test.date:
            notes += outlook.reliquat_warnings(season.day(test.date), itinerary_of(doses))
        return cls(season, values, expected, doses, notes)

    def totals(self, visit: Window) -> Numbers:
        """What a repeated stage counts of the doses so far. A total that is given must agree."""
        own = [d for d in self.doses if visit.takes(d) and (d.is_dated or not d.name)]
        if not (own and visit.stage.visits):
            return {}
        known = self.expected | self.values
        totals = outlook.running_totals(visit.stage, itinerary_of(own), visit.opens, known)
        for name in (name for name in totals if known.get(name, totals[name]) != totals[name]):
            raise InputError(
                "{name} = {given:g} contradicts the doses on record, which give {total:g}: "
                "correct one of them",
                "contradiction",
            ).format(name=name, given=known[name], total=totals[name])
        return totals

    def stale_readings(self, window: Window, since: float, until: float) -> dict[str, float]:
        """The day of each of a stage's readings that precedes `since`, or a dose up to `until`."""
        stage, days = window.stage, {}
        for each in stage.words.observations if stage.opens.event or stage.visits else ():
            reading = self.season.measured(each.name)
            if reading and reading.date and each.name != outlook.RELIQUAT:
                days[each.name] = self.season.day(reading.date)
        doses = (d for d in self.doses if window.takes(d) and d.amount and d.day <= until)
        earlier = (dose.day + 1 for dose in doses if stage.visits or dose.name != window.name)
        since = max([since, *earlier])
        return {name: day for name, day in days.items() if day < since}


def itinerary_of(doses: Sequence[Dose]) -> Itinerary:
    return Itinerary(tuple(Application(dose.input, dose.day, dose.amount) for dose in doses))


def _name_doses(doses: Sequence[Dose], windows: Sequence[Window], now: Window) -> list[Dose]:
    """The doses, each dated one named after the last stage that had opened.

    One that an earlier stage still allows on that day is that stage's. A dose goes to the next
    stage instead if that has no dated dose and is near or past, and if its own stage is closed or
    has an earlier dose. The stage that is to be advised takes none in that way.
    """

    def stages_from(dose: Dose) -> list[Window]:
        stages = [w for w in windows if w.takes(dose) and not w.stage.visits]
        allows = (
            w.amount and dose.day <= w.closes and dose.amount <= w.amount.high for w in stages
        )
        last_opened = max(sum(window.opens <= dose.day for window in stages) - 1, 0)
        return stages[min([last_opened, *(rank for rank, is_so in enumerate(allows) if is_so)]) :]

    def final_name(dose: Dose, own: Window, following: Window | None = None, *_: Window) -> str:
        if following is None:
            return own.name
        rivals, taken = ([d for d in placed if d.name == w.name] for w in (own, following))
        is_further = dose.day > own.closes or any(
            each.day + SAME_PASS_DAYS <= dose.day if each.is_dated else each.amount != dose.amount
            for each in rivals
        )
        is_near = following.opens - dose.day <= AHEAD_DAYS or following.closes < now.opens
        is_free = following is not now
        if taken:
            is_free = all(each.amount and not each.is_dated for each in taken)
        return following.name if is_further and is_near and is_free else own.name

    stages = {dose: stages_from(dose) for dose in doses if dose.is_dated and not dose.name}
    loose = [dose for dose in doses if stages.get(dose)]
    others = [dose for dose in doses if dose not in loose]
    placed = [*others, *(replace(dose, name=stages[dose][0].name) for dose in loose)]
    named = [replace(dose, name=final_name(dose, *stages[dose])) for dose in loose]
    for own in [dose for dose in others if dose.name]:
        if same := [dose for dose in named if dose.name == own.name]:
            _refuse_if_other(own, same)
            others.remove(own)
    return [*others, *named]


def _refuse_if_other(own: Dose, dated: Sequence[Dose]) -> None:
    """A stage's own amount must be the sum of the doses that are dated in it."""
    if own.is_dated or own.amount != sum(dose.amount for dose in dated):
        by_date = {day_month(d.day): d.amount for d in (own, *dated) if d.is_dated}
        raise InputError(
            "{name} = {amount:g} contradicts the dated doses {doses}: "
            "correct one of them, or give every dose by its date alone",
            "contradiction",
        ).format(name=own.name, amount=own.amount, doses=listed(by_date))


def _decisions_from(doses: Sequence[Dose], window: Window, known: Mapping[str, float]) -> Numbers:
    """A set stage's amount, with the date and the form of its last pass, if it has dated doses."""
    own = [dose for dose in doses if dose.name and dose.name == window.name and dose.is_dated]
    if not own or window.stage.visits:
        return {}
    last = max(own, key=lambda dose: (dose.amount > 0, dose.day))
    decided = {window.name: sum(dose.amount for dose in own)}
    for each in window.stage.words.decisions:
        if (form := last.product.partition(" ")[0]) in each.labels:  # without its grade
            decided[each.name] = float(each.labels.index(form))
    return decided | (as_decided(window.date, last.day, known) if window.date else {})
