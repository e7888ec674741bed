"""Whether a sheet suits a field unlike those of its study, and which rules to follow there."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from crop_model import SOILS, PreviousCrop, Soil
from rules import RuleSheet
from xitek.advice.fields import describe_kind
from xitek.advice.learning import resolve_with_lessons, without_learned_fields
from xitek.advice.usual import is_usual
from xitek.errors import MISTAKES
from xitek.extraction.rule_policy import RulePolicy
from xitek.farm.schema import MANURE
from xitek.grouping import over_variants
from xitek.language import Note, joined
from xitek.language.labels import label
from xitek.process import Episodes, Stream, begin_in, rollout
from xitek.results.baselines import completed, practice_beside
from xitek.scoring.by_field import NOTABLE_LOSS_EUR_HA
from xitek.sheets.carried import parse_carried
from xitek.sheets.opening import StudyName, choose_setting, runnable
from xitek.sheets.origin import is_learned
from xitek.sheets.reading import read_rule_file
from xitek.study.setting import Setting, resolve
from xitek.wheat import Season, WheatProblem, WheatProcess
from xitek.wheat.calendar import day_month
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.field_terms import FieldTerms
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.manuring import USUAL_DAY, USUAL_DAY_OF_LIQUIDS, Manuring
from xitek.wheat.levers.nitrogen.products import MOST_T_HA, Spreading
from xitek.wheat.outlook import with_simulated_objective
from xitek.wheat.records import with_reserve
from xitek.wheat.site import Site

SEASONS = 512
# Two soils of one name are alike if their available water differs by less than this factor.
LIKE_RESERVES = 1.25
RESERVES_MM = (40, 65, 100, 150, 230)  # that stand for all the others
EFFECTIVE_KG_HA = (10, 20, 40, 80)  # of the manures that stand for all the others
TERM_STEPS = (0.25, 0.25, 0.125)  # between the learned terms that stand for all the others
QUICK_SHARE = 0.4  # of its nitrogen, above which a product acts as a slurry

_ELSEWHERE = Note("The rules were learned for another kind of field, or another climate.")
_ON_PRACTICE = Note("So this is the advice of practice, unless you insist.")

Manure = tuple[Spreading, ...]
Terms = FieldTerms | None


class Choice(NamedTuple):
    """The rules to follow on a field, and what to say of them."""

    sheet: RuleSheet
    notes: tuple[str, ...] = ()
    is_practice: bool = False


@dataclass(frozen=True)
class Sheet:
    """A rule file under its study. `home` is the problem that its rules were made for."""

    path: Path
    setting: Setting
    rules: RuleSheet
    notes: tuple[str, ...]
    is_learned: bool
    home: WheatProblem

    @classmethod
    def read(cls, path: str | Path, study: StudyName) -> Self:
        file = read_rule_file(path)
        setting, notes = choose_setting([file], study, resolve_with_lessons)
        rules, notes = runnable(file, setting, without_learned_fields(notes))
        try:
            home = resolve(parse_carried(file.studies[0], "")) if file.studies else setting
        except MISTAKES:  # `notes` tell of it
            home = setting
        return cls(Path(path), setting, rules, notes, is_learned(file, rules), home.problem)

    def completed(self) -> Self:
        """The sheet, following practice at any stage that it leaves out."""
        return replace(self, rules=completed(self.rules, self.setting, self.path))


class Suitability:
    """Compares a sheet with practice, once for each kind of field that its study lacks.

    Both meet the same seasons and sow alike, so they differ only in the amounts that they apply.
    A kind's figures depend on no other field. In another climate, the study has no kind at all.
    """

    def __init__(self, sheet: Sheet, problem: WheatProblem, site: Site, insist: bool) -> None:
        self.sheet, self.problem, self.site, self.insist = sheet, problem, site, insist
        self._keys, home = Nitrogen.among(problem.levers), sheet.home
        self._homes: dict[tuple[tuple[str, str], Manure, Terms], set[float]] = {}
        for each in home.farm.parcels if problem.climate == home.climate else ():
            kind = each.kind, typical_manure(Nitrogen.among(home.levers), each), typical_terms(each)
            self._homes.setdefault(kind, set()).add(each.field.soil.available_water_mm)
        self._choices: dict[tuple[Soil, PreviousCrop, Manure, Terms], Choice] = {}
        self._practices: dict[Soil, RuleSheet] = {}

    def choose(self, parcel: Parcel) -> Choice:
        soil, own = parcel.field.soil, (typical_manure(self._keys, parcel), typical_terms(parcel))
        if any(_is_like(soil, mm) for mm in self._homes.get((parcel.kind, *own), ())):
            return Choice(self.sheet.rules)
        if self._is_usual:
            return Choice(self.sheet.rules)  # the balance method is made for any field
        if (kind := (typical_soil(soil), parcel.field.previous_crop, *own)) not in self._choices:
            self._choices[kind] = self._compare(*kind)
        return self._choices[kind]

    @cached_property
    def _is_usual(self) -> bool:
        return is_usual(self.sheet.rules, WheatProcess(self.problem))

    def usual_process(self, soil: Soil, terms: Terms = None) -> WheatProcess:
        """The study on that soil alone."""
        previous_crop = self.problem.farm.fields[0].previous_crop
        return self._process(soil, previous_crop, self._keys.manure, terms)

    def _process(
        self, soil: Soil, previous_crop: PreviousCrop, manure: Manure, terms: Terms
    ) -> WheatProcess:
        field = replace(self.problem.farm.fields[0], soil=soil, previous_crop=previous_crop)
        parcel = Parcel(field, keys=((MANURE, manure),), terms=terms)
        farm = Farm((with_simulated_objective(parcel, self.site),))
        return WheatProcess(replace(self.problem, farm=farm))

    @cached_property
    def _seasons(self) -> Season:
        """Those that every kind meets."""
        episodes = Episodes(self.sheet.setting.study.seed, Stream.TEST, 0, SEASONS)
        return replace(self.problem, farm=Farm(self.problem.farm.parcels[:1])).bare_fields(episodes)

    def _compare(
        self, soil: Soil, previous_crop: PreviousCrop, manure: Manure, terms: Terms
    ) -> Choice:
        own, seed, goal = self.sheet.rules, self.sheet.setting.study.seed, self.problem.goal
        if soil not in self._practices:
            self._practices[soil] = practice_beside(own, self.usual_process(soil), seed)
        practice, process = self._practices[soil], self._process(soil, previous_crop, manure, terms)
        shared = self._seasons
        bare = process.problem.bare_fields_in(shared.crop.forcing, shared.draws, shared.field_index)
        start = begin_in(process, process.opened(0, bare), SEASONS)
        policies = map(RulePolicy, (own.completed_by(practice), practice))
        ours, theirs = (rollout(process, policy, start).state.outcomes for policy in policies)
        ours_eur_ha, theirs_eur_ha = (goal.value_eur_ha(o["score_eur_ha"]) for o in (ours, theirs))
        gain = over_variants(ours_eur_ha - theirs_eur_ha, bare.crop.forcing.variants)
        # Practice is no remedy if it earns more by breaking one of the study's limits.
        slacks = ([v.slack(v.measure(o).mean()) for o in (ours, theirs)] for v in goal.limits)
        loses = (0 - gain).exceeds(NOTABLE_LOSS_EUR_HA) and all(b >= min(a, 0) for a, b in slacks)
        kind, reserve_mm = describe_kind((soil.name, previous_crop.name)), soil.available_water_mm
        described = [kind, Note("{water:g} mm", water=reserve_mm), *map(_describe_manure, manure)]
        described += [Note("as its harvests show it")] if terms else []
        note = Note(
            "Simulated on this kind of field ({kind}), the rules earn {gain:+.0f} ± {margin:.0f} "
            "€/ha against practice, the balance sheet."
        ).format(kind=described, gain=gain.mean, margin=gain.margin)
        if gain.by_variant:
            doubt = Note("Over the model's variants, the 80 % range is {low:+.0f} to {high:+.0f}.")
            note = joined(" ", [note, doubt.format(low=gain.low, high=gain.high)])
        if not self.sheet.is_learned:
            return Choice(own, (note,) if loses else ())
        if loses and not self.insist:
            return Choice(practice, (_ELSEWHERE, note, _ON_PRACTICE), is_practice=True)
        return Choice(own, (_ELSEWHERE, note))


def _is_like(soil: Soil, reserve_mm: float) -> bool:
    return 1 / LIKE_RESERVES < soil.available_water_mm / reserve_mm < LIKE_RESERVES


def typical_manure(keys: Nitrogen, parcel: Parcel) -> Manure:
    """The spreading that stands for a parcel's: as quick, as early and of about the same worth."""
    spread = keys.spreadings(parcel)
    if (total_kg_ha := sum(each.effective_kg_ha for each in spread)) < EFFECTIVE_KG_HA[0] / 2:
        return ()
    main = max(spread, key=lambda each: each.effective_kg_ha)
    product = "slurry" if main.quick_share > QUICK_SHARE else "manure"
    day = min((USUAL_DAY, USUAL_DAY_OF_LIQUIDS), key=lambda day: abs(day - main.day))
    tonne = Spreading(product=product, t_ha=1).model_copy(update={"date": day})
    kg_t = Manuring.of(tonne, keys.law, keys.soil_test_day).effective_kg_ha
    nearest_kg_ha = min(EFFECTIVE_KG_HA, key=lambda kg_ha: abs(math.log(kg_ha / total_kg_ha)))
    t_ha = min(round(nearest_kg_ha / max(kg_t, 0.01)), MOST_T_HA)
    return (tonne.model_copy(update={"t_ha": t_ha}),)


def typical_terms(parcel: Parcel) -> Terms:
    """The terms that stand for those that a parcel has learned, unless it is as described."""
    mean = np.rint(np.divide(parcel.terms.mean, TERM_STEPS)) if parcel.terms else np.zeros(3)
    return FieldTerms(mean=(mean * TERM_STEPS).round(4).tolist()) if mean.any() else None


def _describe_manure(spreading: Spreading) -> Note:
    return Note("{product} {amount:g} t/ha on {day}").format(
        product=label("choice", spreading.product),
        amount=spreading.t_ha,
        day=day_month(spreading.date or 0),
    )


def typical_soil(soil: Soil) -> Soil:
    """The soil that stands for this one: its built-in namesake, or that at a set reserve."""
    if soil.name in SOILS and _is_like(soil, SOILS[soil.name].available_water_mm):
        return SOILS[soil.name]
    nearest_mm = min(RESERVES_MM, key=lambda mm: abs(math.log(mm / soil.available_water_mm)))
    return with_reserve(SOILS.get(soil.name, soil), nearest_mm)
