"""Where a real field stands today: the work on record, and the stages that are still to come."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from crop_model import Input
from rules import Kind, Variable
from xitek.advice.display import listed, shown
from xitek.advice.doses import FRESH_DAYS, Record, Window, itinerary_of
from xitek.advice.fields import Numbers, numbers_of
from xitek.farm import FieldSeason, Measurement
from xitek.language import Note
from xitek.process import Policy
from xitek.wheat import Season, WheatProcess, outlook
from xitek.wheat.itinerary import Figure, Itinerary
from xitek.wheat.outlook import Correction
from xitek.wheat.stages import WorkedOut

# What is seen today stands for a stage that opens within so many days.
NEAR_DAYS = 3


@dataclass(frozen=True)
class Step(Window):
    """A stage, or a visit of one, on a real field.

    The rules decide it unless it has `decisions` on record. If those are `undated`, their work
    is planned as it opens, with the `input` on record if there is one. `observed` is what was
    really seen there. One that is to come `rests_until` some days after the last dose.
    """

    is_to_come: bool = False
    decisions: Mapping[str, float] | None = None
    undated: bool = False
    input: Input | None = None
    observed: Mapping[str, float] = field(default_factory=dict)
    rests_until: float = 0


@dataclass(frozen=True)
class History:
    """A step for each position of the process. `work` is all that has a date.

    `present` is the first position that is not past. `decided` holds the decisions that are on
    record, or that follow from it.
    """

    today: int
    steps: Sequence[Step]
    present: int
    work: Itinerary
    decided: Numbers
    corrections: Sequence[Correction]
    notes: Sequence[str]

    @property
    def upcoming(self) -> list[int]:
        """The positions of the stages that are open, or else of the first that will be."""
        firsts = {s.stage.name: p for p, s in [*enumerate(self.steps)][::-1] if s.is_to_come}
        day = max(min((self.steps[p].opens for p in firsts.values()), default=0), self.today)
        return sorted(p for p in firsts.values() if self.steps[p].opens <= day + NEAR_DAYS)


def trace_history(
    season: FieldSeason,
    process: WheatProcess,
    policy: Policy | None,
    bare: Season,
    today: int,
    sowing_day: float | None,
    fertiliser: str,
) -> History:
    """The history of a field-season, whose stages are dated on a few seasons of its `bare` field.

    `sowing_day` and `fertiliser` serve where the record has none.
    """
    season, notes = _until_today(season, today)
    values, levers = numbers_of(season, process.vocabulary), process.problem.levers
    usual = _usual_sowing(process, policy, bare)
    given = {} if sowing_day is None else {outlook.SOWING_DAY: sowing_day}
    given |= {name: values[name] for name in usual if name in values}
    sown = usual | given
    first, work = Step(process.declared[0], 0, decisions=sown), Itinerary((outlook.seeding(sown),))
    development = outlook.of_development(values, sown[outlook.SOWING_DAY], today)
    uncorrected = replace(bare, crop=work.planned(bare.crop))
    pilot = outlook.corrected(uncorrected, development)
    if policy and not given and today <= sown[outlook.SOWING_DAY]:
        first, work = Step(first.stage, today, is_to_come=True), Itinerary()

    later = list(_date_stages(process, uncorrected, pilot, today))
    expected = outlook.stage_days(pilot.crop)
    expected |= {s.date.anchor: s.opens - 1 for s in later if s.date and s.date.anchor}
    record = Record.of(season, process, later, Window(first.stage, today), expected, fertiliser)
    later = [_with_record(step, record) for step in later]
    steps = [first, *(_settle(later, n, record, bool(policy), today) for n in range(len(later)))]
    ahead = [n for n, step in enumerate(steps) if step.is_to_come or step.opens >= today]
    present = min(ahead, default=len(steps))
    dated = itinerary_of([dose for dose in record.doses if dose.is_dated])
    work += dated if policy else dated + Itinerary((outlook.usual_harvest(),))
    for position, step in enumerate(steps):
        if step.is_to_come:
            rested = outlook.rested_day(step.stage, levers, dated, today)
            step = replace(step, opens=max(step.opens, rested), rests_until=rested)
        elif step.stage.visits and position > present and position not in ahead:
            step = _left_out(step)  # or it would take the place of today's visit
        steps[position] = replace(step, observed=_observed(step, record, today))

    readings = [
        (each.name, season.day(each.date) if each.date else None, each.value)
        for name in outlook.NITROGEN_READINGS
        for each in season.readings(name)
        if isinstance(each.value, float)
    ]
    corrections = [*development, *outlook.of_nitrogen(readings, levers, work, pilot.crop, today)]
    corrections.sort(key=lambda correction: correction.day)
    decided = {name: value for step in steps for name, value in (step.decisions or {}).items()}
    days = [s.date.name for s in steps if s.date and s.undated and record.values.get(s.name)]
    variables = outlook.MEASUREMENTS | process.vocabulary.variables
    unstated = [name for name in days if name not in record.values and not variables[name].anchor]
    if assumed := [name for name in first.decisions or () if name not in given] + unstated:
        figures = listed({name: shown(variables[name], decided[name]) for name in assumed})
        notes.append(Note("Not given, and so assumed: {values}.", values=figures))
    stated = {*sown, *record.values, *(step.name for step in steps)}
    decided = {name: value for name, value in decided.items() if name in stated}
    notes += [*record.notes, *outlook.far_from_the_model(values, uncorrected.crop)]
    notes += _uncounted_totals(steps, record)
    return History(today, steps, present, work, decided, corrections, notes)


def middle(values: Figure) -> float:
    """The median, as a value that some season takes."""
    return float(np.quantile(np.asarray(values), 0.5, method="lower"))


def _until_today(season: FieldSeason, today: int) -> tuple[FieldSeason, list[str]]:
    """The record without the measurements and stages that are dated later, and a note on each."""

    def is_later(each: Measurement) -> bool:
        day = each.value if each.name in outlook.STAGES else each.date
        return season.day(day) > today if isinstance(day, datetime.date) else day is not None

    names = dict.fromkeys(each.name for each in season.measurements if is_later(each))
    note = Note("{name} is not dated on or before today, so it is not used.")
    kept = tuple(each for each in season.measurements if not is_later(each))
    return replace(season, measurements=kept), [note.format(name=name) for name in names]


def _usual_sowing(process: WheatProcess, policy: Policy | None, bare: Season) -> Numbers:
    usual: Numbers = dict(outlook.USUAL_SOWN)
    if policy is None:
        return usual
    season = process.observed(0, bare)
    decided = process.plan(0, season, policy.decide(0, season.known, season.count)).applied
    return usual | {name: middle(decided[name]) for name in usual if name in decided}


def _date_stages(process: WheatProcess, sown: Season, pilot: Season, today: int) -> Iterator[Step]:
    """The steps after sowing. Once a repeated stage has begun, its next visit is today.

    `pilot` has the stages that were observed, but may be past the opening of others.
    """
    now, days = middle(pilot.crop.day), dict[int, float]()
    for index in process.vocabulary.order[1:]:
        stage = process.declared[index]
        opens, visits = stage.opens, stage.visits
        if visits and index in days:
            day = days[index] + visits.every_days
            day = min(day, today) if days[index] < today else day
        elif opens.event and np.isfinite(day := middle(pilot.crop.read(opens.event.value))):
            day = max(np.floor(day) + 1, opens.earliest)
        elif (day := middle(opens.reached(pilot).day)) <= now:
            day = middle(opens.reached(sown).day)
        days[index] = day
        # The rules still play a visit that is unlikely, in the seasons where it is due.
        share = visits.is_open(pilot.crop.advance(day)).mean() if visits and day >= today else 1
        yield Step(stage, day, is_to_come=share >= 0.5)


def _with_record(step: Step, record: Record) -> Step:
    """The step with its decisions, if its amount is on record."""
    variables = step.stage.words.decisions
    if step.stage.visits or (step.name or variables[0].name) not in record.values:
        return step
    decisions = {v.name: record.values.get(v.name, unstated(v)) for v in variables}
    own = [dose for dose in record.doses if dose.name and dose.name == step.name]
    undated, input = not any(dose.is_dated for dose in own), own[0].input if own else None
    return replace(step, is_to_come=False, decisions=decisions, undated=undated, input=input)


def _left_out(step: Step) -> Step:
    nothing = {v.name: 0.0 if v.resource else unstated(v) for v in step.stage.words.decisions}
    return replace(step, is_to_come=False, decisions=nothing)


def unstated(variable: Variable) -> float:
    """The middle of a window of dates; otherwise no delay, or the first form."""
    if variable.kind is Kind.DATE and not variable.anchor:
        return (variable.low + variable.high) // 2
    return max(variable.low, 0)


def _settle(steps: Sequence[Step], rank: int, record: Record, has_rules: bool, today: int) -> Step:
    """A step with no record, which is to come, left to the rules though past, or left out.

    A user who gives any dose of a resource is taken to give all those that are past.
    """
    if (step := steps[rank]).decisions is not None:
        return step
    resource = step.amount and step.amount.resource
    alike = {r: s for r, s in enumerate(steps) if s.amount and s.amount.resource == resource}
    is_past = step.closes < today or any(
        other.decisions is not None or (other.opens <= today and not other.stage.visits)
        for later, other in alike.items()
        if later > rank
    )
    has_record = any(map(step.takes, record.doses)) or any(s.decisions for s in alike.values())
    if not has_rules or (is_past and has_record):
        return _left_out(step)
    return replace(step, is_to_come=False) if is_past else step


def _observed(step: Step, record: Record, today: int) -> Numbers:
    """What stands for the step. An INN says nothing of a visit that is past or weeks away."""
    stage, day = step.stage, max(step.opens, today) if step.is_to_come else step.opens
    is_now = day <= today + NEAR_DAYS and (step.is_to_come or not stage.visits)
    lasting = (
        each.variable.name
        for each in stage.observations
        if is_now
        or isinstance(each, WorkedOut)
        or each.once
        or (each.variable.kind is Kind.DATE and not stage.visits)
    )
    stale = record.stale_readings(step, day - FRESH_DAYS, day - 1)
    observed = {n: record.values[n] for n in lasting if n in record.values and n not in stale}
    return observed | (record.totals(Window(stage, day)) if is_now else {})


def _uncounted_totals(steps: Sequence[Step], record: Record) -> Iterator[Note]:
    """A note on each amount of a repeated stage that has no dated dose behind it."""
    for step in {step.stage.name: step for step in steps if step.stage.visits}.values():
        words, is_dated = step.stage.words, any(step.takes(d) and d.is_dated for d in record.doses)
        for each in (*words.observations, *words.decisions):
            if record.values.get(each.name) and (each.totals or each.resource) and not is_dated:
                yield Note(
                    "{name} has no dates, so it is not simulated: give each pass with its day."
                ).format(name=each.name)
