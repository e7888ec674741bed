"""Where a real field stands today: the work that is done, and the stages that are still to come."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from rules import Kind, Variable
from xitek.process import Policy, Values
from xitek.wheat import Season, WheatProcess, outlook
from xitek.wheat.itinerary import Application, Figure, Itinerary
from xitek.wheat.outlook import Correction
from xitek.wheat.stages import WheatStage

# A stage that decides no date can still be acted on for so long after it opens.
GRACE_DAYS = 10
# A further dose that comes so little before the next stage is that stage's.
AHEAD_DAYS = 21


class Status(Enum):
    PLANNED = auto()  # the user gave its work, with its date
    GIVEN = auto()  # the user gave its decisions, to be carried out when it opens
    SKIPPED = auto()  # nothing is done
    ASSUMED = auto()  # it is past, and the rules are taken to have been followed
    TO_COME = auto()


@dataclass(frozen=True)
class Entry:
    """A stage, or a visit of one, at its `position` in the process and its most likely `day`."""

    position: int
    stage: WheatStage
    day: float
    status: Status
    decisions: Mapping[str, float]


@dataclass(frozen=True)
class Diary:
    """`seen` is all that the user gave; `work` is what has a date, and is planned at once."""

    today: int
    seen: Mapping[str, float]
    work: Itinerary
    corrections: Sequence[Correction]
    entries: Sequence[Entry]
    assumed_sowing: Mapping[str, float]
    far_stages: Mapping[str, float]


def diary_of(
    process: WheatProcess,
    policy: Policy | None,
    bare: Season,
    today: int,
    seen: Mapping[str, float],
    days: Mapping[str, float],
    sowing_day: float | None,
    dated: Sequence[Application],
) -> Diary:
    """A few seasons of the `bare` field date its stages. `days` are decided calendar dates."""
    usual: dict[str, float] = dict(outlook.USUAL_SOWN)
    if policy:
        decided = process.plan(0, *_asked(process, policy, bare)).applied
        usual |= {name: middle(decided[name]) for name in usual if name in decided}
    given = {} if sowing_day is None else {outlook.SOWING_DAY: sowing_day}
    given |= {name: seen[name] for name in usual if name in seen}
    sown = usual | given
    is_to_sow = bool(policy) and not given and today <= sown[outlook.SOWING_DAY]
    seeding = Itinerary((outlook.seeding(sown),))
    development = outlook.of_development(seen, sown[outlook.SOWING_DAY], today)
    uncorrected = replace(bare, crop=seeding.planned(bare.crop))
    pilot = outlook.corrected(uncorrected, development)
    openings = _opening_days(process, uncorrected, pilot)

    entries = [Entry(0, process.declared[0], 0, Status.PLANNED, sown)]
    work = seeding
    if is_to_sow:
        entries, work = [replace(entries[0], day=today, status=Status.TO_COME)], Itinerary()
    later = list(_later_stages(process, openings, pilot, today))
    doses = _by_stage(dated, later)
    # Doses that no set stage takes are those of a repeated stage, or of a lever that is off.
    work += Itinerary(tuple(d for d in dated if not any(d in own for own in doses.values())))
    for entry in later:
        entry, own = _recorded(entry, seen, days, doses.get(entry.position, []), pilot)
        entries.append(entry)
        work += own
    entries = [_settled(entry, entries, dated, bool(policy), today) for entry in entries]
    if not policy:
        work += Itinerary((outlook.usual_harvest(),))
    levers = process.problem.levers
    corrections = [*development, *outlook.of_nitrogen(seen, levers, work, pilot.crop, today)]
    assumed = {} if is_to_sow else {name: sown[name] for name in sown if name not in given}
    corrections.sort(key=lambda correction: correction.day)
    far = outlook.far_from_the_model(seen, uncorrected.crop)
    return Diary(today, seen, work, corrections, entries, assumed, far)


def middle(values: Figure) -> float:
    """The median, as a value that some season takes."""
    return float(np.quantile(np.asarray(values), 0.5, method="lower"))


def _asked(process: WheatProcess, policy: Policy, bare: Season) -> tuple[Season, Values]:
    season = process.observed(0, bare)
    return season, policy.decide(0, season.known, season.count)


def _opening_days(process: WheatProcess, sown: Season, pilot: Season) -> list[float]:
    """`pilot` has its observed stages, but may be past the opening of others."""
    now, days = middle(pilot.crop.day), []
    for stage in process.declared:
        opens = stage.opens
        if opens.event and np.isfinite(day := middle(pilot.crop.read(opens.event.value))):
            days.append(max(np.floor(day) + 1, opens.earliest))
        else:
            day = middle(opens.reached(pilot).day)
            days.append(day if day > now else middle(opens.reached(sown).day))
    return days


def _later_stages(
    process: WheatProcess, openings: Sequence[float], pilot: Season, today: int
) -> Iterator[Entry]:
    """Once a repeated stage has begun, its next visit is today."""
    visit_days: dict[int, float] = {}
    for position, index in list(enumerate(process.vocabulary.order))[1:]:
        stage, day, status = process.declared[index], openings[index], Status.TO_COME
        if visits := stage.visits:
            if (last := visit_days.get(index)) is not None:
                day = last + visits.every_days
                day = min(day, today) if last < today else day
            visit_days[index] = day
            if day >= today and visits.is_open(pilot.crop.advance(day)).mean() < 0.5:
                status = Status.ASSUMED  # the rules still play it in the seasons where it is due
        yield Entry(position, stage, day, status, {})


def _amount(stage: WheatStage) -> Variable | None:
    return next((variable for variable in stage.words.decisions if variable.resource), None)


def _date(stage: WheatStage) -> Variable | None:
    return next((v for v in stage.words.decisions if v.kind is Kind.DATE), None)


def _takes(stage: WheatStage, dose: Application) -> bool:
    return any(each.resource and dose.input in each.resource.inputs for each in stage.decisions)


def _by_stage(
    dated: Sequence[Application], entries: Sequence[Entry]
) -> dict[int, list[Application]]:
    """A dose goes to the last stage that has opened, or to the next if that one has its own."""
    doses: dict[int, list[Application]] = {}
    for dose in sorted(dated, key=lambda each: middle(each.day)):
        stages = [e for e in entries if _takes(e.stage, dose) and not e.stage.visits]
        if stages:
            rank = max(sum(entry.day <= dose.day for entry in stages) - 1, 0)
            own, *others = stages[rank:]
            if own.position in doses and others and others[0].day - dose.day <= AHEAD_DAYS:
                own = others[0]
            doses.setdefault(own.position, []).append(dose)
    return doses


def _recorded(
    entry: Entry,
    seen: Mapping[str, float],
    days: Mapping[str, float],
    doses: Sequence[Application],
    pilot: Season,
) -> tuple[Entry, Itinerary]:
    """With what the user gave for it. A decision under its own name prevails over dated doses."""
    stage, variables = entry.stage, entry.stage.words.decisions
    amount, date = _amount(stage) or variables[0], _date(stage)
    if stage.visits or not (doses or amount.name in seen):
        return entry, Itinerary()
    decisions = {v.name: seen.get(v.name, _unstated(v)) for v in variables}
    day = days.get(date.name) if date else None
    if day is None and doses:
        day = middle(doses[0].day)
    if amount.name not in seen:
        decisions[amount.name] = sum(middle(dose.amount) for dose in doses)
    if day is None:
        return replace(entry, status=Status.GIVEN, decisions=decisions), Itinerary()
    if date:
        decisions[date.name] = day - (entry.day - 1 if date.anchor else 0)
    if amount.name in seen:
        alike = {name: np.asarray(value) for name, value in decisions.items()}
        doses = [replace(each, day=day) for each in stage.work(alike, pilot)]  # type: ignore[misc]
    return replace(entry, status=Status.PLANNED, decisions=decisions), Itinerary(tuple(doses))


def _unstated(variable: Variable) -> float:
    """The middle of a window of dates; otherwise no delay, or the first form."""
    if variable.kind is Kind.DATE and not variable.anchor:
        return (variable.low + variable.high) // 2
    return max(variable.low, 0)


def _settled(
    entry: Entry,
    entries: Sequence[Entry],
    dated: Sequence[Application],
    has_rules: bool,
    today: int,
) -> Entry:
    """A user who gives any dose of a resource is taken to give all those that are past."""
    stage, amount, date = entry.stage, _amount(entry.stage), _date(entry.stage)
    if entry.status in (Status.PLANNED, Status.GIVEN) or not entry.position:
        return entry
    alike = [
        e for e in entries if amount and (a := _amount(e.stage)) and a.resource == amount.resource
    ]
    on_record = [e for e in alike if e.status in (Status.PLANNED, Status.GIVEN)]
    last_day = entry.day + (0 if stage.visits else GRACE_DAYS)
    if date:
        last_day = date.high + (entry.day - 1 if date.anchor else 0)
    is_past = (
        last_day < today
        or any(e.position > entry.position for e in on_record)
        or any(e.position > entry.position and e.day <= today for e in alike if not e.stage.visits)
    )
    if not has_rules or (is_past and (on_record or any(_takes(stage, dose) for dose in dated))):
        nothing = {v.name: 0.0 if v.resource else _unstated(v) for v in stage.words.decisions}
        return replace(entry, status=Status.SKIPPED, decisions=nothing)
    return replace(entry, status=Status.ASSUMED) if is_past else entry
