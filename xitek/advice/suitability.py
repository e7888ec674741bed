"""Whether a sheet suits a field unlike those of its study, and which rules to follow there."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from crop_model import SOILS, PreviousCrop, Soil
from rules import RuleSheet
from xitek.advice.fields import describe_kind
from xitek.advice.usual import is_usual
from xitek.errors import MISTAKES
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Note
from xitek.process import Episodes, Stream, begin, rollout
from xitek.results.baselines import completed, practice_beside
from xitek.sheets.carried import parse_carried
from xitek.sheets.opening import StudyName, choose_setting, runnable
from xitek.sheets.origin import is_learned
from xitek.sheets.reading import read_rule_file
from xitek.study.setting import Setting, resolve
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.outlook import with_simulated_objective
from xitek.wheat.records import with_reserve
from xitek.wheat.site import Site

SEASONS = 512
NOTABLE_LOSS_EUR_HA = 5
# Two soils of one name are alike if their available water differs by less than this factor.
LIKE_RESERVES = 1.25
RESERVES_MM = (40, 65, 100, 150, 230)  # that stand for all the others

_ELSEWHERE = Note("The rules were learned for another soil, previous crop or climate.")
_ON_PRACTICE = Note("So this is the advice of practice, unless you insist.")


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
        setting, notes = choose_setting([file], study)
        rules, notes = runnable(file, setting, notes)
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
        self._homes: dict[tuple[str, str], set[float]] = {}
        for each in sheet.home.farm.parcels if problem.climate == sheet.home.climate else ():
            self._homes.setdefault(each.kind, set()).add(each.field.soil.available_water_mm)
        self._choices: dict[tuple[Soil, PreviousCrop], Choice] = {}
        self._practices: dict[Soil, RuleSheet] = {}

    def choose(self, parcel: Parcel) -> Choice:
        soil = parcel.field.soil
        if any(_is_like(soil, reserve_mm) for reserve_mm in self._homes.get(parcel.kind, ())):
            return Choice(self.sheet.rules)
        if self._is_usual:
            return Choice(self.sheet.rules)  # the balance method is made for any field
        if (kind := (typical_soil(soil), parcel.field.previous_crop)) not in self._choices:
            self._choices[kind] = self._compare(*kind)
        return self._choices[kind]

    @cached_property
    def _is_usual(self) -> bool:
        return is_usual(self.sheet.rules, WheatProcess(self.problem))

    def usual_process(self, soil: Soil) -> WheatProcess:
        """The study on that soil alone."""
        return self._process(soil, self.problem.farm.fields[0].previous_crop)

    def _process(self, soil: Soil, previous_crop: PreviousCrop) -> WheatProcess:
        field = replace(self.problem.farm.fields[0], soil=soil, previous_crop=previous_crop)
        farm = Farm((with_simulated_objective(Parcel(field), self.site),))
        return WheatProcess(replace(self.problem, farm=farm))

    def _compare(self, soil: Soil, previous_crop: PreviousCrop) -> Choice:
        own, seed, goal = self.sheet.rules, self.sheet.setting.study.seed, self.problem.goal
        if soil not in self._practices:
            self._practices[soil] = practice_beside(own, self.usual_process(soil), seed)
        practice, process = self._practices[soil], self._process(soil, previous_crop)
        start = begin(process, Episodes(seed, Stream.TEST, 0, SEASONS))
        policies = map(RulePolicy, (own.completed_by(practice), practice))
        ours, theirs = (rollout(process, policy, start).state.outcomes for policy in policies)
        ours_eur_ha, theirs_eur_ha = (goal.value_eur_ha(o["score_eur_ha"]) for o in (ours, theirs))
        loss = Estimate.of(theirs_eur_ha - ours_eur_ha)
        # Practice is no remedy if it earns more by breaking one of the study's limits.
        slacks = ([v.slack(v.measure(o).mean()) for o in (ours, theirs)] for v in goal.limits)
        loses = loss.mean - loss.margin > NOTABLE_LOSS_EUR_HA and all(
            b >= min(a, 0) for a, b in slacks
        )
        kind, reserve_mm = describe_kind((soil.name, previous_crop.name)), soil.available_water_mm
        note = Note(
            "Simulated on this kind of field ({kind}, {reserve:g} mm), the rules earn "
            "{gain:+.0f} ± {margin:.0f} €/ha against practice, the balance sheet."
        ).format(kind=kind, reserve=reserve_mm, gain=-loss.mean, margin=loss.margin)
        if not self.sheet.is_learned:
            return Choice(own, (note,) if loses else ())
        if loses and not self.insist:
            return Choice(practice, (_ELSEWHERE, note, _ON_PRACTICE), is_practice=True)
        return Choice(own, (_ELSEWHERE, note))


def _is_like(soil: Soil, reserve_mm: float) -> bool:
    return 1 / LIKE_RESERVES < soil.available_water_mm / reserve_mm < LIKE_RESERVES


def typical_soil(soil: Soil) -> Soil:
    """The soil that stands for this one: its built-in namesake, or that at a set reserve."""
    if soil.name in SOILS and _is_like(soil, SOILS[soil.name].available_water_mm):
        return SOILS[soil.name]
    nearest_mm = min(RESERVES_MM, key=lambda mm: abs(math.log(mm / soil.available_water_mm)))
    return with_reserve(SOILS.get(soil.name, soil), nearest_mm)
