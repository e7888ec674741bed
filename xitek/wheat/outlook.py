"""A real crop: how it was sown and fed, what corrects its state, and what is forecast of it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crop_model import MINERAL_FERTILISERS, Crop, Event, Input
from rules import Condition, Operator
from weather import SEASON_DAYS
from xitek.errors import InputError
from xitek.known import Known
from xitek.language import Note
from xitek.process import Floats
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.farm import Parcel
from xitek.wheat.itinerary import Combining, Itinerary, Seeding
from xitek.wheat.lever import Lever, Term
from xitek.wheat.levers.harvest import CONTRACT_MOISTURE_PCT
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.balance import attainable_yield_q_ha
from xitek.wheat.levers.nitrogen.caps import ON_TIME
from xitek.wheat.levers.nitrogen.law import ON_TIME_DAYS
from xitek.wheat.levers.nitrogen.products import FERTILISERS
from xitek.wheat.levers.nitrogen.soil_test import RELIQUAT_DAYS
from xitek.wheat.levers.sowing import USUAL_SEEDS_M2, USUAL_SOWING, VARIETY
from xitek.wheat.problem import WheatProblem
from xitek.wheat.records import on_record
from xitek.wheat.season import FieldBook, Season
from xitek.wheat.site import Site
from xitek.wheat.stages import LONG_AGO_DAYS, WheatStage, date, number

SOWING_DAY, DENSITY = "date_semis", "densite"
USUAL_SOWN = {SOWING_DAY: season_day(USUAL_SOWING), VARIETY: 0, DENSITY: USUAL_SEEDS_M2[0][1]}
# A soil test is taken before the dose that it decides, even if that dose came so much earlier.
EARLY_DOSE_DAYS = 14
# A stage that is seen further from the model's own date casts doubt on what the model was told.
FAR_DAYS = 14

STAGES = {
    "J_1cm": Event.EAR_1CM,
    "J_derniere_feuille": Event.FLAG_LEAF,
    "J_epiaison": Event.HEADING,
}
# What an outlook reads, even where the study's rules do not know it.
_MEASURED = (
    date(SOWING_DAY, "20/09", "15/12"),
    date("J_1cm", "01/03", "15/05"),
    date("J_derniere_feuille", "10/04", "10/06"),
    date("J_epiaison", "25/04", "20/06"),
    number("reliquat", 0, 150, 5, "kg N/ha"),
    number("N_sol", 0, 150, 5, "kg N/ha"),
    number("INN", 0.4, 1.4, 0.05),
)
MEASUREMENTS = {variable.name: variable for variable in _MEASURED}
RELIQUAT, INN = "reliquat", "INN"
NITROGEN_READINGS = (RELIQUAT, "N_sol", INN)
_OBJECTIVE = "yield_objective_q_ha"
_INN_TODAY, _SEEN = "(INN today)", "({} seen)"
# So long after a stage was seen, it is taken to say nothing more of the error on another.
FORGOTTEN_DAYS = 60
Q_PER_DRY_T = 10 / (1 - CONTRACT_MOISTURE_PCT / 100)
# The remaining error of a harvest value, and what turns it into the outlook's unit.
_REMAINING = {
    "yield_q_ha": ("field_grain_yield_dry_t_ha", Q_PER_DRY_T),
    "protein_pct": ("field_protein_pct", 1.0),
}
_INPUTS = {"irrigation": Input.WATER, "fungicide": Input.FUNGICIDE, "regulator": Input.REGULATOR}


@dataclass(frozen=True)
class Quantity:
    """A figure of an outlook, read on harvested seasons. Without `decimals` it is a day."""

    label: Note
    read: Callable[[Season], Floats]
    decimals: int | None = None


QUANTITIES = {
    "J_1cm": Quantity(Note("épi 1 cm"), lambda s: np.floor(s.crop.ear_1cm_day)),
    "J_2_noeuds": Quantity(Note("second node"), lambda s: np.floor(s.crop.second_node_day)),
    "J_derniere_feuille": Quantity(Note("flag leaf"), lambda s: np.floor(s.crop.flag_leaf_day)),
    "J_epiaison": Quantity(
        Note("heading", context="stage"), lambda s: np.floor(s.crop.heading_day)
    ),
    "J_floraison": Quantity(Note("flowering"), lambda s: np.floor(s.crop.anthesis_day)),
    "J_maturite": Quantity(Note("maturity"), lambda s: np.floor(s.crop.maturity_day)),
    "yield_q_ha": Quantity(Note("yield, q/ha"), lambda s: s.crop.yield_q_ha, 1),
    "protein_pct": Quantity(
        Note("protein, %"), lambda s: np.where(s.crop.yield_q_ha > 0, s.crop.protein_pct, np.nan), 1
    ),
    INN: Quantity(Note("INN today"), lambda s: s[_INN_TODAY], 2),
}
COMING_STAGES = ("J_1cm", "J_2_noeuds", "J_derniere_feuille", "J_epiaison", "J_floraison")
# What the model and the weather tell well enough for an adviser not to be asked, beside dates.
TOLD_BY_WEATHER = ("reserve_eau", "deficit", "stade", "pluie_7j", "pluie_21j")


@dataclass(frozen=True)
class Correction:
    """A change to the simulated seasons on the morning of `day`, as from a measurement."""

    day: float
    apply: Callable[[Season], Season]


def corrected(season: Season, corrections: Iterable[Correction]) -> Season:
    for each in corrections:
        season = each.apply(replace(season, crop=season.crop.advance(each.day)))
    return season


def as_measured(name: str, end: Season) -> Floats:
    """One of the `QUANTITIES`, with the error that real fields show beyond what is simulated.

    A stage that was seen has none, and the error of another grows with the days between them.
    A field that was learned has its own bias and error.
    """
    values, errors = QUANTITIES[name].read(end), end.crop.parameters.remaining_errors
    if QUANTITIES[name].decimals is None:
        gaps = [abs(values - end[_SEEN.format(event.name)]) for event in STAGES.values()]
        gap = np.fmin.reduce(gaps, initial=FORGOTTEN_DAYS)
        sd = errors["field_stage_days"] * np.sqrt(gap / FORGOTTEN_DAYS)
        return np.asarray(values + np.rint(sd * end.draws.normal("the error on stages")))
    if name not in _REMAINING:
        return values
    key, scale = _REMAINING[name]
    sd, doses_kg_ha = np.full(end.count, scale * errors[key]), end.crop.nitrogen_applied_kg_ha
    for index in np.unique(end.field_index):
        if terms := end.site.farm.parcels[index].terms:
            is_own, weighed = end.field_index == index, terms.as_weighed(name, values, doses_kg_ha)
            values = np.where(is_own, weighed, values)
            sd[is_own] = dict(terms.remaining_errors).get(name, scale * errors[key])
    error = sd * end.draws.normal(f"the error on {name}")
    return np.where(values > 0, np.maximum(values + error, 0), values)


def input_of(work: str, product: str, levers: Sequence[Lever]) -> Input | None:
    """What a kind of work applies, if anything.

    A fertiliser's name may end with its grade, and the usual one is the study's first.
    """
    if work == "nitrogen":
        return FERTILISERS[product.partition(" ")[0] or Nitrogen.among(levers).fertiliser[0]]
    return _INPUTS.get(work)


def fertiliser_of(typed: str | None, levers: Sequence[Lever]) -> str:
    """Our name for the fertiliser of that option, or nothing if it is not given."""
    (dose,) = Nitrogen.among(levers).what_if({"fertiliser": typed, "nitrogen": {USUAL_SOWING: 0}})
    return next(name for name in FERTILISERS if FERTILISERS[name] is dose.input) if typed else ""


def observed_opening(stage: WheatStage, seen: Mapping[str, float]) -> float:
    """The day of a stage or of its visit, if that was observed, or else NaN."""
    names = [name for name, event in STAGES.items() if event is stage.opens.event]
    day = seen.get(stage.visits.clock if stage.visits else next(iter(names), ""), math.nan)
    return day if math.isfinite(day) else math.nan


def stage_days(crop: Crop) -> dict[str, float]:
    """The model's median day for each of `STAGES`."""
    grown = crop.advance(SEASON_DAYS, Event.HEADING)
    return {n: float(np.floor(np.median(grown.read(event.value)))) for n, event in STAGES.items()}


def running_totals(
    stage: WheatStage, work: Itinerary, day: float, seen: Mapping[str, float]
) -> dict[str, float]:
    """What a repeated stage observes of its own earlier passes, as far as their days tell."""
    inputs = stage.inputs
    passes, last_day = work.applications(*inputs), seen.get("J_1cm", math.nan) + ON_TIME_DAYS
    late = sum(each.amount * np.heaviside(each.day - last_day, 0) for each in passes)
    counts = {
        **dict.fromkeys(("cumul_N", "cumul_eau"), work.total(*inputs)),
        **dict.fromkeys(
            ("jours_sans_N", "jours_sans_eau"),
            np.clip(day - work.last_day(*inputs), 0, LONG_AGO_DAYS),
        ),
        "apports_N": work.passes(*inputs),
        ON_TIME: work.total(*inputs) - late,
    }
    names = (each.name for each in stage.words.observations if each.name in counts)
    return {name: float(counts[name]) for name in names if not np.isnan(counts[name])}


def rested_day(stage: WheatStage, levers: Sequence[Lever], work: Itinerary, today: int) -> float:
    """The first day for a stage that decides no date, after the last pass of its resource."""
    inputs = stage.inputs
    if any(each.earliest for each in stage.decisions):
        return 0  # its own date waits
    days = Nitrogen.among(levers).law.days_between_doses if Input.NITROGEN in inputs else 0
    if visits := stage.visits:
        days = max(days, visits.least_days)
    done = [float(each.day) for each in work.applications(*inputs) if each.amount]
    return max((day + days for day in done if day <= today), default=0)


def with_simulated_objective(parcel: Parcel, site: Site) -> Parcel:
    objective_q_ha = round(on_record(site, replace(parcel, keys=()), attainable_yield_q_ha))
    return replace(parcel, keys=(*parcel.keys, (_OBJECTIVE, objective_q_ha)))


def objectives_q_ha(problem: WheatProblem, book: FieldBook) -> Floats:
    """The yield objective that each field's balance takes, even before it can be worked out."""
    terms = Nitrogen.among(problem.levers).workings(book)
    return np.zeros(book.count) + next(term.value for term in terms if term.symbol == "Y")


def simulated_objectives_q_ha(
    problem: WheatProblem, book: FieldBook, terms: Sequence[Term]
) -> Iterator[tuple[int, float]]:
    """Each field whose balance has a yield objective that nobody gave, and that objective."""
    keys, parcels = Nitrogen.among(problem.levers), book.site.farm.parcels
    for term in (term for term in terms if term.symbol == "Y"):
        for field, objective in enumerate(np.asarray(term.value).tolist()):
            own = parcels[book.field_index[field]].own_keys
            if objective > 0 and not own.get(_OBJECTIVE, keys.yield_objective_q_ha):
                yield field, objective


def allowance_conditions(levers: Sequence[Lever], stage: WheatStage) -> list[Condition]:
    """Those on which the regulation may let a stage's dose exceed the balance."""
    law = Nitrogen.among(levers).law
    is_read = any(each.name == INN for each in stage.words.observations)
    has_allowance = is_read and law.capped_by_balance and law.inn_allowance_kg_ha
    return [Condition(INN, Operator.BELOW, (law.low_inn,))] if has_allowance else []


def reliquat_warnings(day: float, work: Itinerary) -> Iterator[Note]:
    """A note if a soil test of that day is not the one that the balance takes."""
    if any(each.amount and each.day < day for each in work.applications(*MINERAL_FERTILISERS)):
        yield Note(
            "The reliquat of {day} follows a dose and holds part of it, so the balance is too low."
        ).format(day=day_month(day))
    elif not RELIQUAT_DAYS[0] <= day <= RELIQUAT_DAYS[1]:
        yield Note(
            "The reliquat of {day} is not one of the end of winter, so the balance may be wrong."
        ).format(day=day_month(day))


def seeding(sown: Mapping[str, float]) -> Seeding:
    return Seeding(sown[SOWING_DAY], int(sown[VARIETY]), sown[DENSITY])


def usual_harvest() -> Combining:
    return Combining(0, CONTRACT_MOISTURE_PCT)


def nitrogen_kg_ha(work: Itinerary) -> float:
    return float(np.mean(work.total(*MINERAL_FERTILISERS)))


def far_from_the_model(seen: Mapping[str, float], uncorrected: Crop) -> Iterator[Note]:
    """A note if the first stage that was seen is far from the model's own day for it."""
    for name in [name for name in STAGES if name in seen][:1]:
        if abs((day := stage_days(uncorrected)[name]) - seen[name]) > FAR_DAYS:
            yield Note(
                "The model would have dated {name} on {day}. Your date is used and moves the "
                "later stages: check it, the sowing date and the variety."
            ).format(name=name, day=day_month(day))


def of_development(seen: Mapping[str, float], sowing_day: float, today: int) -> list[Correction]:
    """Corrections to the stages that were seen.

    A sowing that is on record took place on its day, whatever the model thinks of the soil.
    """
    corrections, day = [], min(sowing_day + 1, today)
    if seen.get(SOWING_DAY, np.inf) <= today:
        corrections += [
            Correction(sowing_day, partial(_keeping_dates, True)),
            Correction(sowing_day + 1, partial(_keeping_dates, False)),
        ]
    earlier = SOWING_DAY
    for name in (name for name in STAGES if name in seen):
        if seen[name] <= day:
            raise InputError("{name} = {day} must come after {earlier}").format(
                name=name, day=day_month(seen[name]), earlier=earlier
            )
        corrections.append(Correction(day, partial(_at_stage, STAGES[name], seen[name])))
        earlier, day = name, seen[name] + 1
    return corrections


def of_nitrogen(
    readings: Iterable[tuple[str, float | None, float]],
    levers: Sequence[Lever],
    work: Itinerary,
    crop: Crop,
    today: int,
) -> Iterator[Correction]:
    """Corrections to each name, day and value of `NITROGEN_READINGS`. `crop` dates épi 1 cm.

    Each season draws the error that the study gives a measurement.
    """
    keys = Nitrogen.among(levers)
    doses = [float(each.day) for each in work.applications(*MINERAL_FERTILISERS) if each.amount]
    ear_1cm = float(np.median(crop.advance(SEASON_DAYS, Event.EAR_1CM).day))
    usual_days = {
        RELIQUAT: min([keys.soil_test_day, today, *doses]),
        "N_sol": min([ear_1cm, today, *(d for d in doses if d > ear_1cm - EARLY_DOSE_DAYS)]),
        INN: today,
    }

    def measured(name: str, value: float, occasion: str, season: Season) -> Season:
        sd = keys.inn if name == INN else keys.soil_n_kg_ha
        unbiased = value - keys.inn_bias_in(season.crop) if name == INN else value
        true = np.maximum(unbiased + sd * season.draws.normal(f"the measured {occasion}"), sd / 10)
        correct = (
            season.crop.with_nitrogen_index if name == INN else season.crop.with_soil_mineral_n
        )
        return replace(season, crop=correct(true))

    for name, day, value in readings:
        day = usual_days[name] if day is None else max(day, 0)
        occasion = name if day == usual_days[name] else f"{name} {day}"
        yield Correction(day, partial(measured, name, value, occasion))


def reaching(today: int) -> Correction:
    """Today's INN is noted, and each repeated stage that has begun is visited today."""

    def noted(season: Season) -> Season:
        crop, days = season.crop, np.full(season.count, float(today))
        is_growing = (crop.nitrogen_index > 0) & np.isinf(crop.maturity_day)
        known = Known(season.known, {_INN_TODAY: np.where(is_growing, crop.nitrogen_index, np.nan)})
        return replace(
            season, known=known, next_visit_day=dict.fromkeys(season.next_visit_day, days)
        )

    return Correction(today, noted)


def _at_stage(stage: Event, day: float, season: Season) -> Season:
    known = Known(season.known, {_SEEN.format(stage.name): np.full(season.count, day)})
    return replace(season, crop=season.crop.with_observed_stage(stage, day), known=known)


def _keeping_dates(exactly: bool, season: Season) -> Season:
    return replace(season, crop=season.crop.keeping_dates(exactly))
