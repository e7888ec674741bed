"""A field-season's doses at the stages of a study, and the decisions that follow from them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from crop_model import Input
from rules import Kind, Variable
from xitek.advice.display import listed
from xitek.advice.fields import Numbers, as_decided
from xitek.errors import InputError
from xitek.farm import FieldSeason
from xitek.farm.record import SAME_PASS_DAYS, decision_names
from xitek.language import Note
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month
from xitek.wheat.itinerary import Application, Itinerary
from xitek.wheat.outlook import input_of, running_totals
from xitek.wheat.stages import WheatStage

# A stage that decides no date can still be acted on for so long after it opens.
GRACE_DAYS = 10
# A further dose that comes so little before the next stage is that stage's.
AHEAD_DAYS = 21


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


def read_doses(season: FieldSeason, process: WheatProcess, fertiliser: str = "") -> list[Dose]:
    """Those of its operations that are amounts. One of a stage that the study lacks has no name."""
    doses = []
    for each in (each for each in season.operations if each.amount is not None):
        if input := input_of(each.kind, each.product or fertiliser, process.problem.levers):
            name, day = (
                decision_names(each.stage)[1],
                season.day(each.date) if each.date else math.nan,
            )
            name = name if name in process.vocabulary.variables else ""
            doses.append(Dose(name, input, day, each.amount or 0.0, each.product or fertiliser))
    return doses


def name_doses(
    doses: Sequence[Dose], windows: Sequence[Window], today: float, advised: str = ""
) -> list[Dose]:
    """The doses, each dated one named after the last stage that had opened.

    It goes to the next stage instead if that has no dated dose and is near or past, and if its
    own stage is closed or has an earlier dose. The stage being `advised` takes none in that way.
    """

    def stages_from(dose: Dose) -> list[Window]:
        stages = [w for w in windows if w.takes(dose) and not w.stage.visits]
        return stages[max(sum(window.opens <= dose.day for window in stages) - 1, 0) :]

    def final_name(dose: Dose, own: Window, following: Window | None = None, *_: Window) -> str:
        if following is None:
            return own.name
        rivals, taken = ([d for d in placed if d.name == w.name] for w in (own, following))
        is_further = dose.day > own.closes or any(
            each.day + SAME_PASS_DAYS <= dose.day if each.is_dated else each.amount != dose.amount
            for each in rivals
        )
        is_near = following.opens - dose.day <= AHEAD_DAYS or following.closes < today
        is_free = following.stage.name != advised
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
        raise InputError(
            "{name} = {amount:g} contradicts the dated doses {doses}: "
            "correct one of them, or give every dose by its date alone",
            "contradiction",
            name=own.name,
            amount=own.amount,
            doses=listed({day_month(d.day): d.amount for d in (own, *dated) if d.is_dated}),
        )


def decisions_from(doses: Sequence[Dose], window: Window, known: Mapping[str, float]) -> Numbers:
    """A set stage's amount, with the date and the form of its last pass, if it has dated doses."""
    own = [dose for dose in doses if dose.name and dose.name == window.name and dose.is_dated]
    if not own or window.stage.visits:
        return {}
    last = max(own, key=lambda dose: (dose.amount > 0, dose.day))
    decided = {window.name: sum(dose.amount for dose in own)}
    for each in window.stage.words.decisions:
        if last.product in each.labels:
            decided[each.name] = float(each.labels.index(last.product))
    return decided | (as_decided(window.date, last.day, known) if window.date else {})


def totals_from(doses: Sequence[Dose], window: Window, known: Mapping[str, float]) -> Numbers:
    """What a repeated stage counts of the doses so far. A total that is `known` must agree."""
    own = [dose for dose in doses if window.takes(dose) and (dose.is_dated or not dose.name)]
    if not (own and window.stage.visits):
        return {}
    totals = running_totals(window.stage, itinerary_of(own), window.opens, known)
    for name in (name for name in totals if known.get(name, totals[name]) != totals[name]):
        raise InputError(
            "{name} = {given:g} contradicts the doses on record, which give {total:g}: "
            "correct one of them",
            "contradiction",
        ).format(name=name, given=known[name], total=totals[name])
    return totals


def itinerary_of(doses: Sequence[Dose]) -> Itinerary:
    return Itinerary(tuple(Application(dose.input, dose.day, dose.amount) for dose in doses))


def unplaced(season: FieldSeason, process: WheatProcess) -> Iterator[Note]:
    """A note for each undated dose of a stage that the study does not have."""
    for each in season.operations:
        name = decision_names(each.stage)[1]
        is_foreign = name.startswith("qt_") and name not in process.vocabulary.variables
        if is_foreign and each.amount and not each.date:
            yield Note("The study has no {name}: give that dose its date.", name=name)
