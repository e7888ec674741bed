"""How advisers split the balance's dose, and how APPI-N does without one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xitek.wheat.calendar import season_day
from xitek.wheat.levers.nitrogen.balance import Balance, usual_n_sol_kg_ha, usual_reliquat_kg_ha
from xitek.wheat.levers.nitrogen.keys import STEERED, NitrogenKeys
from xitek.wheat.levers.nitrogen.law import usual_reserve_kg_ha
from xitek.wheat.practice import Clauses, Practice
from xitek.wheat.season import FieldBook
from xitek.wheat.site import Site

CAU_FORMS = (0.9, 0.8, 1.0)  # the official ones; 0.8 on justification
SIDE_DOSE_KG_HA = 40  # at tillering, and held back for a fourth dose
RICH_SOIL_KG_HA = 60  # a reliquat above which the first dose is skipped
SATED_INN = 1.05
USUAL_DATES = {"date_N1": season_day("20/02"), "date_N2": 0, "date_N3": 0}
ENOUGH_RAIN_MM = 10


@dataclass(frozen=True)
class BalancePractice(Practice):
    """A small dose at tillering, the bulk at épi 1 cm, and what was held back at flag leaf."""

    keys: NitrogenKeys
    site: Site
    variety_index: int
    adjustment_kg_ha: int = 0
    usual_dates: bool = True
    hungry_inn: float | None = 0.85
    inn_correction_kg_ha: int = 30
    first_dose_kg_ha: int = SIDE_DOSE_KG_HA
    no_first_dose_up_to_kg_ha: int = 0
    nothing_held_up_to_kg_ha: int = 0
    more_held_back_kg_ha: int = 0
    skipped_stage: str | None = None
    first_dose_from: str = "15/02"
    main_dose_stage: int = 30
    last_dose_stage: int = 37

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        adjustments = self._other_official_forms_kg_ha()
        if has_charges or has_limits:
            adjustments = sorted(range(-160, 101, 10), key=abs)
        if self.keys.law.capped_by_balance:
            adjustments = [kg_ha for kg_ha in adjustments if kg_ha <= 0]
        choices: dict[str, Sequence[Any]] = {
            "adjustment_kg_ha": adjustments,
            "hungry_inn": (0.85, 0.9, 0.8, None),
            "inn_correction_kg_ha": (30, 40, 20),
            "first_dose_kg_ha": (40, 50, 60),
            "no_first_dose_up_to_kg_ha": (0, 120, 140, 160),
            "nothing_held_up_to_kg_ha": (0, 100, 120, 160),
        }
        if STEERED in self.keys.nitrogen:
            choices |= {
                "first_dose_from": ("15/02", "01/03", "15/03"),
                "main_dose_stage": (29, 30, 31),
                "last_dose_stage": (32, 37, 39),
            }
        else:
            choices["usual_dates"] = (True, False)
        if has_charges or has_limits:
            choices["more_held_back_kg_ha"] = (0, 20, 40)
        if has_limits or "N4" in self.keys.nitrogen:
            # First, or a limit on passes would be met by cutting the total until one drops out.
            choices = {"skipped_stage": (None, *self.keys.dose_stages), **choices}
        return choices

    def _other_official_forms_kg_ha(self) -> list[int]:
        """What b or bq, and each form of the CAU, add to the study's balance in a usual year."""
        variety = self.site.farm.varieties[self.variety_index]
        known = {
            "reliquat": np.array([usual_reliquat_kg_ha(self.keys, self.site, 0)]),
            "variete": np.array([self.variety_index], np.float64),
        }
        own = Balance.of(self.keys, FieldBook(self.site, np.zeros(1, np.intp), known))
        forms = (
            replace(own, need_kg_q=np.array([need]), cau=np.array([cau]))
            for need in (variety.n_need_kg_q, variety.n_need_quality_kg_q)
            for cau in CAU_FORMS
        )
        gaps = {10 * round((form.dose_kg_ha - own.dose_kg_ha).item() / 10) for form in forms}
        return sorted(gaps | {0}, key=abs)

    @property
    def heading(self) -> str:
        adjustment = self.adjustment_kg_ha
        return "Méthode du bilan" + (f", ajustée de {adjustment:+} kg N/ha" if adjustment else "")

    @property
    def _held_back_kg_ha(self) -> float:
        variety = self.site.farm.varieties[self.variety_index]
        return usual_reserve_kg_ha(variety) + self.more_held_back_kg_ha

    @property
    def _small_balance_kg_ha(self) -> float:
        """Of a balance up to this, nothing is held back after épi 1 cm."""
        law, step = self.keys.law, self.keys.dose_step_kg_ha
        return min(self.nothing_held_up_to_kg_ha, law.most_in(2)) // step * step

    def rules(self, clauses: Clauses) -> Iterator[str]:
        stage = clauses.stage.name
        passes = [name for name in self.keys.dose_stages if name != self.skipped_stage]
        if stage == STEERED:
            yield from self._at_each_visit(clauses)
        elif stage not in passes:
            yield f"TOUJOURS {self._spread(clauses, 0)}"
        elif stage == "N1" and "N2" in passes:
            # With one dose left, under its cap, skipping this one could starve the crop.
            for case in self._no_first_dose(clauses) if len(passes) > 2 else ():
                yield f"SI {case} ALORS {self._spread(clauses, 0)}"
            dose_kg_ha = self.first_dose_kg_ha if len(passes) > 2 else 60
            yield f"SINON {self._spread(clauses, dose_kg_ha)}"
        elif stage != passes[-1]:
            held_back_kg_ha = SIDE_DOSE_KG_HA if stage == "N3" else self._held_back_kg_ha
            if (small_kg_ha := self._small_balance_kg_ha) and stage == "N2":
                yield f"SI bilan <= {small_kg_ha:g} ALORS {self._rest(clauses, 0)}"
            yield f"SINON {self._rest(clauses, held_back_kg_ha)}"
        else:
            for case, less_kg_ha in self._corrections(clauses):
                yield f"SI {case} ALORS {self._rest(clauses, less_kg_ha)}"
            yield f"SINON {self._rest(clauses, 0)}"

    def _at_each_visit(self, clauses: Clauses) -> Iterator[str]:
        last, main = f"stade >= {self.last_dose_stage}", f"stade >= {self.main_dose_stage}"
        for case, less_kg_ha in self._corrections(clauses):
            yield f"SI {last} ET {case} ALORS {self._rest(clauses, less_kg_ha)}"
        yield f"SI {last} ALORS {self._rest(clauses, 0)}"
        if small_kg_ha := self._small_balance_kg_ha:
            yield f"SI {main} ET bilan <= {small_kg_ha:g} ALORS {self._rest(clauses, 0)}"
        yield f"SI {main} ALORS {self._rest(clauses, self._held_back_kg_ha)}"
        for case in self._no_first_dose(clauses):
            yield f"SI {case} ALORS {self._spread(clauses, 0)}"
        first = self._spread(clauses, self.first_dose_kg_ha)
        yield f"SI jour_N >= {self.first_dose_from} ET cumul_N = 0 ALORS {first}"
        yield f"SINON {self._spread(clauses, 0)}"

    def _no_first_dose(self, clauses: Clauses) -> Iterator[str]:
        """On a rich soil or for a small balance, if the law lets two passes carry the whole."""
        most_kg_ha = self.keys.law.most_in(2)
        if small_kg_ha := min(self.no_first_dose_up_to_kg_ha, most_kg_ha):
            yield f"bilan <= {small_kg_ha:g}"
        if "reliquat" in clauses.known and small_kg_ha < most_kg_ha:
            lawful = f" ET bilan <= {most_kg_ha:g}" if math.isfinite(most_kg_ha) else ""
            yield f"reliquat > {RICH_SOIL_KG_HA}{lawful}"

    def _corrections(self, clauses: Clauses) -> Iterator[tuple[str, float]]:
        if self.hungry_inn and "INN" in clauses.known:
            yield f"INN < {self.hungry_inn}", -self.inn_correction_kg_ha
            yield f"INN > {SATED_INN}", self.inn_correction_kg_ha

    def _spread(self, clauses: Clauses, dose: float | str) -> str:
        dates = USUAL_DATES if self.usual_dates else {}
        return clauses.actions(**dates, **{f"qt_{clauses.stage.name}": dose})

    def _rest(self, clauses: Clauses, less_kg_ha: float) -> str:
        """The balance, less the doses given and `less_kg_ha`."""
        known, shift_kg_ha = clauses.known, self.adjustment_kg_ha - less_kg_ha
        given = [n for n in (*(f"qt_{s}" for s in self.keys.dose_stages), "cumul_N") if n in known]
        if "N_sol" in known and "reliquat" not in known:
            # The only soil test: its departure from the usual corrects the balance.
            first_kg_ha = self.first_dose_kg_ha * ("N1" in self.keys.nitrogen)
            usual_kg_ha = self.site.recorded(
                ("N_sol", first_kg_ha), lambda: usual_n_sol_kg_ha(self.site, first_kg_ha)
            )
            shift_kg_ha += 5 * round(usual_kg_ha / 5)
            given.append("N_sol")
        shift = f" {'+' if shift_kg_ha > 0 else '-'} {abs(shift_kg_ha):g}" if shift_kg_ha else ""
        return self._spread(clauses, " - ".join(["bilan", *given]) + shift)


@dataclass(frozen=True)
class InnFloor(Practice):
    """In the manner of APPI-N: no dose until INN nears a rising floor.

    The published floor is 0.4 at épi 1 cm and 0.8 at the last leaf. The steps between are ours,
    and the lead over the floor, the dose and the wait for rain are set on simulations.
    """

    lead: float = 0.2
    dose_kg_ha: int = 60
    rain_mm: int = ENOUGH_RAIN_MM

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        return {
            "lead": (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4),
            "dose_kg_ha": (40, 50, 60, 70, 80, 100),
            "rain_mm": (0, 5, ENOUGH_RAIN_MM),
        }

    @property
    def heading(self) -> str:
        return "Trajectoire d'INN minimale, à la manière d'APPI-N"

    def rules(self, clauses: Clauses) -> Iterator[str]:
        waits = self.rain_mm and "pluie_prevue" in clauses.known
        dose = clauses.actions(qt_N=self.dose_kg_ha)
        for from_stage, floor in ((37, 0.8), (32, 0.7), (30, 0.6), (0, 0.4)):
            when = f"stade >= {from_stage} ET " * bool(from_stage)
            if waits:  # a crop that is already under the floor does not wait
                yield f"SI {when}INN < {floor} ALORS {dose}"
                when += f"pluie_prevue >= {self.rain_mm} ET "
            yield f"SI {when}INN < {floor + self.lead:.2f} ALORS {dose}"
        yield f"SINON {clauses.actions(qt_N=0)}"
