"""The whole season of real fields: each stage of nitrogen, decided in turn as `advise` would."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rules import RuleSheet
from weather.notes import days_of
from xitek.advice.at_stage import USUALLY_FRESH_DAYS
from xitek.advice.deciding import ASSUMED_LABELS, Decided, decide, unusual_values
from xitek.advice.display import short_label
from xitek.advice.doses import FRESH_DAYS, Dose, Record, Window, itinerary_of
from xitek.advice.field_plan import FieldPlan, Pass, Status
from xitek.advice.fields import Numbers, RealFields, numbers_of, obstacle_to
from xitek.advice.steering import Steering, steer
from xitek.advice.suitability import Sheet, Suitability, typical_soil, typical_terms
from xitek.advice.usual_year import Visit, usual_year
from xitek.errors import MISTAKES, InputError
from xitek.farm import FieldSeason, Work
from xitek.language import Note, joined
from xitek.wheat import WheatProcess
from xitek.wheat.calendar import day_month
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.balance import usual_reliquat_kg_ha
from xitek.wheat.levers.nitrogen.products import FERTILISERS
from xitek.wheat.levers.sowing import VARIETY
from xitek.wheat.observations import STAGE
from xitek.wheat.outlook import (
    RELIQUAT,
    observed_opening,
    running_totals,
    simulated_objectives_q_ha,
)
from xitek.wheat.stages import Observation, WheatStage


@dataclass
class _Draft:
    """A field's plan, as far as the stages that have been gone through.

    `values` and `doses` are those of its record, to which each planned dose is added.
    `shifts` tell how far the steered ones may take a value down and up.
    """

    record: Record
    fertiliser: str
    usual_product: str
    values: Numbers
    doses: list[Dose]
    passes: list[Pass]
    notes: list[str]
    simulated: set[str] = field(default_factory=set)
    shifts: dict[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def season(self) -> FieldSeason:
        return self.record.season

    def last_day(self) -> float:
        return max((d.day for d in self.doses if d.amount and d.is_dated), default=-math.inf)


def plan_seasons(
    sheet: Sheet, seasons: Sequence[FieldSeason], insist: bool = False, fertiliser: str = ""
) -> list[FieldPlan]:
    """The plan of each field, in order. `fertiliser` is the product of a pass that names none."""
    setting = sheet.setting
    keys = Nitrogen.among(setting.problem.levers)
    if not keys.dose_stages:
        raise InputError("this study decides no dose of nitrogen: name another", "study")
    obstacles = [obstacle_to(season, setting) for season in seasons]
    plans = [FieldPlan(s, [note or ""]) for s, note in zip(seasons, obstacles, strict=True)]
    if not (rows := [row for row, note in enumerate(obstacles) if note is None]):
        return plans
    fields, sheet = RealFields.of([seasons[row] for row in rows], setting), sheet.completed()
    stages = [sheet.rules.vocabulary.find_stage(name) for name in keys.dose_stages]
    suitability = Suitability(sheet, setting.problem, fields.site, insist)
    parcels = fields.site.farm.parcels
    choices = [suitability.choose(parcel) for parcel in parcels]
    groups: dict[object, dict[int, _Draft]] = {}
    for place, (parcel, choice) in enumerate(zip(parcels, choices, strict=True)):
        try:
            draft = _on_record(fields, place, stages, fertiliser)
        except MISTAKES as cause:
            raise fields.seasons[place].error(cause) from None
        kind = id(choice.sheet), typical_soil(parcel.field.soil), typical_terms(parcel)
        groups.setdefault(kind, {})[place] = draft
    for drafts in groups.values():
        first = next(iter(drafts))
        soil, terms = typical_soil(parcels[first].field.soil), typical_terms(parcels[first])
        usual = suitability.usual_process(soil, terms)
        rules = choices[first].sheet
        sowing_day, visits = usual_year(usual, rules, stages, setting.study.seed)
        opening, *_ = (_play(visit, rules, fields, drafts, stages) for visit in visits)
        made = _finished(opening, fields.process, drafts, sowing_day)
        for place, plan in zip(drafts, made, strict=True):
            _, checks, is_practice = choices[place]
            notes = [*dict.fromkeys((*fields.notes[place], *plan.notes, *checks))]
            plans[rows[place]] = replace(plan, notes=notes, checks=checks, is_practice=is_practice)
    return plans


def _on_record(fields: RealFields, place: int, stages: Sequence[int], fertiliser: str) -> _Draft:
    """A field with the passes that are done. Its balance may take the reliquat of a usual year."""
    season, process = fields.seasons[place], fields.process
    keys, given = Nitrogen.among(process.problem.levers), numbers_of(season, process.vocabulary)
    windows = [_window(stage, stage.opens.usual_day, given) for stage in process.declared]
    own, days = [windows[i] for i in stages], [o.date for o in season.work(Work.NITROGEN) if o.date]
    today = Window(own[0].stage, max(map(season.day, days), default=0))
    record = Record.of(season, process, windows, today, {})
    values, doses = dict(record.values), [dose for dose in record.doses if today.takes(dose)]
    stage_of = {window.name: window.stage.name for window in own}
    if (stage := own[0].stage).visits:
        record.totals(Window(stage, observed_opening(stage, values)))  # which must agree
        total = next(each.name for each in stage.words.observations if each.totals)
        if values.get(total) and not any(dose.is_dated for dose in doses):
            doses.append(Dose("", FERTILISERS[keys.fertiliser[0]], math.nan, values[total], ""))
        if (day := _last_reading_day(season, stage)) > today.opens:
            values.setdefault(stage.visits.clock, day)
        stage_of[""] = stage.name
    ranks = {name: rank for rank, name in enumerate(stage_of)}
    passes = [
        Pass(
            stage_of.get(dose.name, ""),
            Status.DONE,
            dose.amount,
            low_kg_ha=dose.amount,
            high_kg_ha=dose.amount,
            date=season.date(dose.day) if dose.is_dated else None,
            product=dose.product or fertiliser or keys.fertiliser[0],
        )
        for dose in sorted(doses, key=lambda dose: (ranks.get(dose.name, len(ranks)), dose.day))
        if dose.amount
    ]
    notes = record.notes + [
        Note("The pass of {date:%d/%m} has no dose, so it is not taken as done.", date=each.date)
        for each in season.work(Work.NITROGEN)
        if each.date and each.amount is None
    ]
    draft = _Draft(record, fertiliser, keys.fertiliser[0], values, doses, passes, notes)
    variables = process.vocabulary.variables
    has_balance = any(each.budget and name in values for name, each in variables.items())
    if not has_balance and RELIQUAT not in values.keys() & variables.keys():
        values[RELIQUAT] = float(usual_reliquat_kg_ha(keys, fields.site, place))
        draft.simulated.add("Ri")
    return draft


def _last_reading_day(season: FieldSeason, stage: WheatStage) -> float:
    names = {each.name for each in stage.words.observations} - {RELIQUAT}
    days = (
        season.day(each.date) for each in season.measurements if each.date and each.name in names
    )
    return float(max(days, default=-math.inf))


def _play(
    visit: Visit,
    sheet: RuleSheet,
    fields: RealFields,
    drafts: Mapping[int, _Draft],
    stages: Sequence[int],
) -> Decided:
    """Decides a stage or a visit, and adds its pass to the fields on which it is still to come."""
    process, stage = fields.process, fields.process.declared[visit.stage]
    later = [Window(process.declared[index], 0).name for index in stages if index > visit.stage]
    windows = [_window(stage, visit.day, draft.values) for draft in drafts.values()]
    pairs = list(zip(drafts.values(), windows, strict=True))
    are_to_come = [_is_to_come(draft, window, visit, later) for draft, window in pairs]
    known = [_known_at(draft, window, visit) for draft, window in pairs]
    book = fields.book({p: visit.known | own for p, own in zip(drafts, known, strict=True)})
    decided = decide(sheet, visit.stage, process, book)
    given_kg_ha = [sum(dose.amount for dose in draft.doses) for draft in drafts.values()]
    shifts = [draft.shifts for draft in drafts.values()]
    steering = steer(decided, process, known, shifts, decided.balance_kg_ha - given_kg_ha)
    for row, (draft, window) in enumerate(pairs):
        if are_to_come[row]:
            _add_pass(draft, window, decided, row, steering, known[row])
        elif not stage.visits:
            draft.notes += _broken_clauses(draft, window, decided, row)
    return decided


def _window(stage: WheatStage, usual_day: float, values: Numbers) -> Window:
    seen = observed_opening(stage, values)
    return Window(stage, usual_day if math.isnan(seen) else seen)


def _is_to_come(draft: _Draft, window: Window, visit: Visit, later: Sequence[str]) -> bool:
    """A user who gives a dose is taken to give all those before it, as in an outlook."""
    values, stage = draft.values, window.stage
    if visits := stage.visits:
        growth = STAGE.variable.name
        is_behind = visit.known.get(growth, 0) < values.get(growth, 0)
        if visits.clock in values:
            is_behind = visit.day + visits.every_days / 2 < window.opens
        return not is_behind and window.opens > draft.last_day()
    if window.name not in values and any(values.get(name) for name in later):
        values[window.name] = 0.0
        note = Note("No dose is on record {timing}, so none is counted.", timing=_moment(window))
        draft.notes.append(note)
    return window.name not in values


def _known_at(draft: _Draft, window: Window, visit: Visit) -> Numbers:
    """The values that stand for the stage. A repeated one also knows its day and its totals."""
    stage, known = window.stage, dict(draft.values)
    if stage.visits or window.name not in known:
        is_seen = math.isfinite(observed_opening(stage, known))
        # The study's usual day, as in `advise`, so that both set the same readings aside.
        opens = window.opens if is_seen else stage.opens.usual_day
        since = opens - (FRESH_DAYS if is_seen else USUALLY_FRESH_DAYS)
        for name, day in draft.record.stale_readings(window, since, math.inf).items():
            if known.pop(name, None) is not None and not stage.visits:
                note = Note("The {name} of {day} is too old for the dose {timing}.")
                draft.notes.append(
                    Note(note, name=name, day=day_month(day), timing=_moment(window))
                )
    if not stage.visits:
        return known
    growth = {name: day for name, day in visit.known.items() if name == STAGE.variable.name}
    totals = running_totals(stage, itinerary_of(draft.doses), window.opens, known)
    return growth | {stage.visits.clock: window.opens} | totals | known


def _add_pass(
    draft: _Draft, window: Window, decided: Decided, row: int, steering: Steering, known: Numbers
) -> None:
    stage, name = window.stage, window.name
    applied = {each: float(values[row]) for each, values in decided.applied.items()}
    kg_ha, low, high = (float(each[row]) for each in steering[:3])
    day, is_dated, timing = _dated(window, applied, decided, row, known)
    if not is_dated:
        day = max(day, draft.last_day() + 1, _last_reading_day(draft.season, stage))
    named = (o.product for o in draft.season.work(Work.NITROGEN) if o.stage == stage.name)
    forms = (v.labels[round(applied[v.name])] for v in stage.words.decisions if v.labels)
    product = next(named, "") or draft.fertiliser or next(forms, draft.usual_product)
    if decided.rank[row] < 0:
        draft.notes.append(Note("No rule gives the dose {timing} on this field.", timing=timing))
    elif low == high and (cut := steering.cuts.get(row)):
        draft.notes.append(Note("The dose {timing} {cut}.", timing=_moment(window), cut=cut))
    for each in stage.observations:  # such a reading serves once
        is_renewed = each.variable.name in decided.sheet.vocabulary.changing
        if is_renewed and isinstance(each, Observation) and not each.once:
            draft.values.pop(each.variable.name, None)
    draft.values |= applied | {name: kg_ha}
    if kg_ha or (high and not stage.visits):
        status, date = Status.PLANNED if low == high else Status.STEERED, draft.season.date(day)
        awaited = tuple(label for n, label in steering.readings.items() if n not in known)
        draft.passes.append(
            Pass(stage.name, status, kg_ha, low, high, date, product, is_dated, timing, awaited)
        )
        draft.doses.append(Dose(name, FERTILISERS[draft.usual_product], day, kg_ha, product))
        for total in (name, *(v.name for v in stage.words.observations if v.totals)):
            down, up = draft.shifts.get(total, (0, 0))
            draft.shifts[total] = down + low - kg_ha, up + high - kg_ha


def _dated(
    window: Window, applied: Numbers, decided: Decided, row: int, known: Numbers
) -> tuple[float, bool, str]:
    """The day of a pass, whether that is more than its usual day, and its timing in words."""
    stage, date = window.stage, window.date
    if date is None:
        is_seen = not stage.visits and math.isfinite(observed_opening(stage, known))
        return window.opens, is_seen, _moment(window)
    if date.anchor is None:
        return applied[date.name], True, _moment(window)
    anchor_day, days = float(decided.book[date.anchor][row]), round(applied[date.name])
    timing: str = stage.label
    if date.low < 0:  # the stage opens before the day that it counts from
        label = next(short_label(o) for o in stage.observations if o.variable.name == date.anchor)
        timing = Note("on the {day}", day=label)
    if days:
        timing = joined(" − " if days < 0 else " + ", [timing, days_of(abs(days))])
    if not math.isfinite(anchor_day):
        return stage.opens.usual_day + days, False, timing
    return anchor_day + days, date.anchor in known, timing


def _moment(window: Window) -> Note:
    if window.stage.visits:
        return Note("at the visit of about {day}", day=day_month(window.opens))
    return window.stage.label if window.stage.opens.event else Note("at the end of winter")


def _broken_clauses(draft: _Draft, window: Window, decided: Decided, row: int) -> Iterator[Note]:
    """A note on each cap that a single dose on record has passed. The balance has its own."""
    doses = [dose.amount for dose in draft.doses if dose.name == window.name and dose.amount]
    book, variables = decided.book, decided.sheet.vocabulary.variables
    decision = next(each for each in window.stage.decisions if each.resource)
    for ceiling in decision.ceilings(book, book.known) if len(doses) == 1 else ():
        is_balance = any(variables[name].budget for name in ceiling.needs if name in variables)
        if not is_balance and doses[0] > np.broadcast_to(ceiling.most, book.count)[row]:
            yield Note("The dose of {dose:g} kg N/ha {timing} does not respect {clause}.").format(
                dose=doses[0], timing=_moment(window), clause=ceiling.clause
            )


def _finished(
    opening: Decided, process: WheatProcess, drafts: Mapping[int, _Draft], sowing_day: float
) -> Iterator[FieldPlan]:
    """The plans, each with the balance that its first stage worked out."""
    book, names = opening.book, process.vocabulary.variables
    objectives = dict(simulated_objectives_q_ha(process.problem, book, opening.terms))
    for row, (place, draft) in enumerate(drafts.items()):
        season, balance_kg_ha = draft.season, float(opening.balance_kg_ha[row])
        terms = [replace(each, value=float(np.asarray(each.value)[row])) for each in opening.terms]
        terms = [each for each in terms if not math.isnan(each.value)]
        simulated = frozenset({*draft.simulated, *["Y"] * (row in objectives)})
        typed = {n: np.array([v]) for n, v in draft.record.values.items() if n in names}
        notes = [note for _, note in unusual_values(process.vocabulary, typed)]
        index, variety = book[VARIETY][row], ""
        if math.isfinite(index):
            variety = book.site.farm.varieties[round(index)].name
        if variety and VARIETY not in draft.record.values:
            notes.append(Note(ASSUMED_LABELS, labels=variety))
        if row in objectives:
            note = Note(
                "The yield objective, {objective:g} q/ha, is simulated and has no legal standing: "
                "give the farm's last five harvests, or the region's default."
            ).format(objective=objectives[row])
            notes.append(note)
        if "Ri" in simulated and season.measured(RELIQUAT):
            notes.append(
                Note("This study reads no reliquat: the balance takes an ordinary year's.")
            )
        elif "Ri" in simulated:
            note = Note(
                "The reliquat is not measured: the balance takes that of an ordinary year on this "
                "soil. Measure it if you can, and make the plan again."
            )
            notes.append(note)
        parcel = book.site.farm.parcels[place]
        plan = FieldPlan(
            season, (), parcel, draft.passes, balance_kg_ha, terms, simulated, variety, sowing_day
        )
        if (excess_kg_ha := plan.total_kg_ha - balance_kg_ha) > 0:
            note = Note(
                "The total is {excess:g} kg N/ha above the balance. That must be justified by a "
                "steering tool, a larger harvest or a recorded accident."
            ).format(excess=excess_kg_ha)
            draft.notes.append(note)
        elif not plan.total_kg_ha:
            draft.notes.append(Note("No mineral nitrogen is planned."))
        yield replace(plan, notes=[*notes, *draft.notes])
