"""The COMIFER balance sheet (méthode du bilan), and how advisers split its dose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.stats import trim_mean

import crop_model
from crop_model import Input
from weather import SEASON_DAYS
from xitek.wheat.calendar import season_day
from xitek.wheat.itinerary import Application, Itinerary
from xitek.wheat.practice import Clauses, History, Practice

ABSORBED_BY_SPRING_KG_HA = 20  # Pi: 10, and 5 for each of two tillers
# The official forms: a fertiliser efficiency (CAU) of 0.9, or 0.8 on justification, or none.
CAU_FORMS = (0.9, 0.8, 1.0)
SIDE_DOSE_KG_HA = 40  # at tillering, and held back for the flag leaf
HELD_BACK_FOR_PROTEIN_KG_HA = 60  # for a variety whose bq is above its b
RICH_SOIL_KG_HA = 60  # a reliquat above which the first dose is skipped
HUNGRY_INN, SATED_INN, INN_CORRECTION_KG_HA = 0.85, 1.05, 30
USUAL_DATES = {"date_N1": season_day("20/02"), "date_N2": 0}

AMPLE_TOTALS_KG_HA = (150, 200, 250, 300)
AMPLE_SPLIT = {"20/02": 0.25, "25/03": 0.45, "30/04": 0.3}


@dataclass(frozen=True)
class Balance:
    """X = (b·Y + Rf − Pi − Ri − Mh − Mr) / CAU, as the GREN of Nouvelle-Aquitaine writes it."""

    field: crop_model.Field
    variety: crop_model.Variety
    target_yield_q_ha: float | None

    def need_kg_q(self, aims_at_protein: bool) -> float:
        return self.variety.n_need_quality_kg_q if aims_at_protein else self.variety.n_need_kg_q

    def shortfall_kg_ha(self, aims_at_protein: bool) -> float:
        """What the reliquat and the fertiliser must supply between them."""
        return (
            self.need_kg_q(aims_at_protein) * (self.target_yield_q_ha or 0)
            + self.field.soil.residual_n_kg_ha
            - ABSORBED_BY_SPRING_KG_HA
            - self.field.soil.humus_mineralisation_kg_ha
            - self.field.previous_crop.residue_effect_kg_ha
        )


def attainable_yield_q_ha(history: History) -> float:
    """The yield of a crop that is not short of nitrogen, without the best and worst year in five.

    The yield that the balance itself obtains would not do: where its dose falls short, each
    smaller yield calls for a smaller dose.
    """
    other_work = history.itinerary.without(Input.NITROGEN)

    def with_total(kg_ha: float) -> float:
        doses = (
            Application(Input.NITROGEN, season_day(day), share * kg_ha)
            for day, share in AMPLE_SPLIT.items()
        )
        crop = (other_work + Itinerary(tuple(doses))).planned(history.opening.crop)
        return float(trim_mean(crop.advance(SEASON_DAYS).yield_q_ha, 0.2))

    return round(max(map(with_total, AMPLE_TOTALS_KG_HA)))


@dataclass(frozen=True)
class BalancePractice(Practice):
    """A small dose at tillering, the bulk at épi 1 cm, and what was held back at flag leaf."""

    balance: Balance
    stages: tuple[str, ...]
    soil_test_day: int
    usual_reliquat_kg_ha: float = 45
    usual_n_sol_kg_ha: float = 45
    cau: float = CAU_FORMS[0]
    aims_at_protein: bool = True
    usual_dates: bool = True
    corrects_by_inn: bool = True
    more_held_back_kg_ha: int = 0
    skipped_stage: str | None = None
    adjustment_kg_ha: int = 0

    def informed_by(self, history: History) -> Self:
        unfertilised = history.itinerary.without(Input.NITROGEN).planned(history.opening.crop)
        reliquats = unfertilised.advance(self.soil_test_day).soil_mineral_n_kg_ha
        target = self.balance.target_yield_q_ha or attainable_yield_q_ha(history)
        return replace(
            self,
            balance=replace(self.balance, target_yield_q_ha=target),
            usual_reliquat_kg_ha=float(reliquats.mean()),
            usual_n_sol_kg_ha=float(np.mean(history.known.get("N_sol", 0.0))),
        )

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        choices: dict[str, Sequence[Any]] = {"cau": CAU_FORMS}
        choices |= dict.fromkeys(
            ["aims_at_protein", "usual_dates", "corrects_by_inn"], (True, False)
        )
        if has_charges or has_limits:
            choices["adjustment_kg_ha"] = sorted(range(-160, 101, 10), key=abs)
            choices["more_held_back_kg_ha"] = (0, 20, 40)
        if has_limits:
            choices["skipped_stage"] = (None, *self.stages)
        return choices

    @property
    def heading(self) -> str:
        balance, adjustment = self.balance, self.adjustment_kg_ha
        return (
            "Méthode du bilan : X = (b·Y + Rf − Pi − Ri − Mh − Mr) / CAU\n"
            f"b = {balance.need_kg_q(self.aims_at_protein):g} kg N/q, "
            f"Y = {balance.target_yield_q_ha or 0:g} q/ha, CAU = {self.cau:g}, "
            f"Rf = {balance.field.soil.residual_n_kg_ha:g}, Pi = {ABSORBED_BY_SPRING_KG_HA}, "
            f"Mh = {balance.field.soil.humus_mineralisation_kg_ha:g}, "
            f"Mr = {balance.field.previous_crop.residue_effect_kg_ha:g} kg N/ha"
            + (f", ajusté de {adjustment:+} kg N/ha pour l'objectif" if adjustment else "")
        )

    @property
    def _held_back_kg_ha(self) -> float:
        needs_more = self.balance.need_kg_q(True) > self.balance.need_kg_q(False)
        least = HELD_BACK_FOR_PROTEIN_KG_HA if needs_more else SIDE_DOSE_KG_HA
        return least + self.more_held_back_kg_ha

    def rules(self, clauses: Clauses) -> Iterator[str]:
        stage, known = clauses.stage.name, clauses.known
        passes = [name for name in self.stages if name != self.skipped_stage]

        def spread(dose: float | str) -> str:
            dates = USUAL_DATES if self.usual_dates else {}
            return clauses.actions(**dates, **{f"qt_{stage}": dose})

        def rest(less_kg_ha: float) -> str:
            return spread(self._formula(known, less_kg_ha))

        if stage not in passes:
            yield f"TOUJOURS {spread(0)}"
        elif stage == "N1" and "N2" in passes:
            # With one dose left, under its cap, skipping this one could starve the crop.
            if "reliquat" in known and "N3" in passes:
                yield f"SI reliquat > {RICH_SOIL_KG_HA} ALORS {spread(0)}"
            yield f"SINON {spread(SIDE_DOSE_KG_HA if 'N3' in passes else 60)}"
        elif stage != passes[-1]:
            yield f"TOUJOURS {rest(self._held_back_kg_ha)}"
        else:
            if self.corrects_by_inn and "INN" in known:
                yield f"SI INN < {HUNGRY_INN} ALORS {rest(-INN_CORRECTION_KG_HA)}"
                yield f"SI INN > {SATED_INN} ALORS {rest(INN_CORRECTION_KG_HA)}"
            yield f"SINON {rest(0)}"

    def _formula(self, known: Sequence[str], less_kg_ha: float) -> str:
        """X, less the doses given and `less_kg_ha`."""
        shortfall_kg_ha = self.balance.shortfall_kg_ha(self.aims_at_protein)
        terms = [f"qt_{stage}" for stage in self.stages if f"qt_{stage}" in known]
        weight = "" if self.cau == 1 else f"{1 / self.cau:.2f} * "
        if "reliquat" in known:
            terms.insert(0, f"{weight}reliquat")
        elif "N_sol" in known:  # the only soil test: its departure from the usual corrects X
            shortfall_kg_ha += self.usual_n_sol_kg_ha - self.usual_reliquat_kg_ha
            terms.insert(0, f"{weight}N_sol")
        else:
            shortfall_kg_ha -= self.usual_reliquat_kg_ha
        total = shortfall_kg_ha / self.cau + self.adjustment_kg_ha - less_kg_ha
        return " - ".join([f"{5 * round(total / 5)}", *terms])
