"""Whether a sheet suits a field unlike those of its study, and which rules to follow there."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import crop_model
import weather
from rules import RuleSheet
from xitek.advice.fields import describe_kind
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
from xitek.wheat.outlook import SIMULATED_OBJECTIVE
from xitek.wheat.records import with_reserve

SEASONS = 512
NOTABLE_LOSS_EUR_HA = 5
# Two soils of one name are alike if their available water differs by less than this factor.
LIKE_RESERVES = 1.25
RESERVES_MM = (45, 70, 100, 150, 220, 330)  # that stand for all the others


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

    def on_climate(self, climate: weather.Climate) -> list[Note]:
        """A note if the rules were learned under another climate than this one."""
        if not self.is_learned or climate == self.home.climate:
            return []
        return [Note("The rules were learned in the climate {name}.", name=self.home.climate.name)]


@dataclass(frozen=True)
class Suitability:
    """Compares a sheet with practice, once for each kind of field that its study lacks.

    Both meet the same seasons and sow alike, so they differ only in the amounts that they apply.
    A kind's figures depend on no other field.
    """

    sheet: Sheet
    problem: WheatProblem
    insist: bool
    _choices: dict[tuple[object, ...], Choice] = field(default_factory=dict)
    _practices: dict[crop_model.Soil, RuleSheet] = field(default_factory=dict)

    def choose(self, parcel: Parcel) -> Choice:
        soil = parcel.field.soil
        key = *parcel.kind, soil.available_water_mm
        if key not in self._choices:
            is_at_home = any(
                own.kind == parcel.kind and _are_alike(own.field.soil.available_water_mm, key[-1])
                for own in self.sheet.home.farm.parcels
            )
            typical = _typical(soil)
            kind = typical, parcel.field.previous_crop
            if not is_at_home and kind not in self._choices:
                self._choices[kind] = self._compare(*kind)
            self._choices[key] = Choice(self.sheet.rules) if is_at_home else self._choices[kind]
        return self._choices[key]

    def _process(self, **own: object) -> WheatProcess:
        """The study on one field, with a yield objective that suits it."""
        kind = replace(self.problem.farm.fields[0], **own)  # type: ignore[arg-type]
        farm = Farm((Parcel(kind, keys=SIMULATED_OBJECTIVE),))
        return WheatProcess(replace(self.problem, farm=farm))

    def _compare(self, soil: crop_model.Soil, previous_crop: crop_model.PreviousCrop) -> Choice:
        seed, goal = self.sheet.setting.study.seed, self.problem.goal
        if soil not in self._practices:
            self._practices[soil] = practice_beside(
                self.sheet.rules, self._process(soil=soil), seed
            )
        practice = self._practices[soil]
        process = self._process(soil=soil, previous_crop=previous_crop)
        start = begin(process, Episodes(seed, Stream.TEST, 0, SEASONS))
        own, usual = (
            rollout(process, RulePolicy(each), start).state.outcomes
            for each in (self.sheet.rules.completed_by(practice), practice)
        )
        loss = Estimate.of(
            goal.value_eur_ha(usual["score_eur_ha"]) - goal.value_eur_ha(own["score_eur_ha"])
        )
        breaks_a_limit = any(
            limit.slack(limit.measure(usual).mean())
            < min(limit.slack(limit.measure(own).mean()), 0)
            for limit in goal.limits
        )
        loses = loss.exceeds(NOTABLE_LOSS_EUR_HA) and not breaks_a_limit
        note = Note(
            "Simulated on this kind of field ({kind}, {reserve:g} mm), the rules earn "
            "{gain:+.0f} ± {margin:.0f} €/ha against practice, the balance sheet.",
            kind=describe_kind((soil.name, previous_crop.name)),
            reserve=soil.available_water_mm,
            gain=-loss.mean,
            margin=loss.margin,
        )
        if not self.sheet.is_learned:
            return Choice(self.sheet.rules, (note,) if loses else ())
        if loses and not self.insist:
            outcome = Note(
                "They were learned on other fields, so this is the advice of practice, "
                "unless you insist."
            )
            return Choice(practice, (note, outcome), is_practice=True)
        return Choice(self.sheet.rules, (note, Note("They were learned on other fields.")))


def _are_alike(reserve_mm: float, other_mm: float) -> bool:
    return 1 / LIKE_RESERVES < reserve_mm / other_mm < LIKE_RESERVES


def _typical(soil: crop_model.Soil) -> crop_model.Soil:
    """The soil that stands for this one: its built-in namesake, at the nearest set reserve."""
    namesake, own_mm = crop_model.SOILS.get(soil.name, soil), soil.available_water_mm
    if namesake is not soil and _are_alike(namesake.available_water_mm, own_mm):
        return namesake
    if namesake == soil and soil.name in crop_model.SOILS:
        return soil
    return with_reserve(namesake, min(RESERVES_MM, key=lambda mm: abs(math.log(mm / own_mm))))
