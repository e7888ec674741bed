"""Nitrogen: doses of fertiliser, under the balance and a nitrates programme."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

import crop_model
from crop_model import MINERAL_FERTILISERS, ORGANIC_FERTILISERS, Input
from weather import Note
from xitek.errors import InputError
from xitek.known import Deferred
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.process import Floats, Values
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Application, Figure, Itinerary
from xitek.wheat.lever import Lever, Reach, Term
from xitek.wheat.levers.nitrogen import balance, products
from xitek.wheat.levers.nitrogen.balance import Balance
from xitek.wheat.levers.nitrogen.keys import STEERED, NitrogenKeys
from xitek.wheat.levers.nitrogen.law import Law
from xitek.wheat.levers.nitrogen.manuring import Manuring, StandIn
from xitek.wheat.levers.nitrogen.outcomes import OUTCOMES
from xitek.wheat.levers.nitrogen.practice import BalancePractice, InnFloor
from xitek.wheat.levers.nitrogen.stages import NitrogenStages
from xitek.wheat.levers.sowing import Sowing
from xitek.wheat.practice import Plan, Practice
from xitek.wheat.season import FieldBook, Season
from xitek.wheat.site import Site
from xitek.wheat.stages import WheatStage
from xitek.wheat.what_if import typed_applications

LAST_FIRST_DOSE = "30/04"
MOST_RESIDUE_EFFECT_KG_HA = 100  # that the crop model takes

_PRICE = Note("{form} {price} €/kg N")
_PASS = Note("{price} €/ha a pass")
_MANURE = Note("organic products {price} €/t")
_SOURCE = Note("{subjects}: {source} ({status}).")
_PROGRAMME = Note("programme “{name}”: {clauses}")


class Nitrogen(NitrogenKeys):
    outcomes: ClassVar = OUTCOMES
    measurements: ClassVar = (
        *("J_tallage", "Nb_pieds", "reliquat"),
        *("N_sol", "BA_1cm"),
        *("INN", "reserve_eau"),
    )
    rare_measurements: ClassVar = ("Nb_pieds", "N_sol", "BA_1cm", "reserve_eau")
    switches: ClassVar = {
        "N4": 'stages.nitrogen = ["N1", "N2", "N3", "N4"]',
        STEERED: 'stages.nitrogen = ["N"]',
        "date_N3": "ranges.date_N3 = [0, 20]",
        **{
            f"engrais_{stage}": 'ranges.fertiliser = ["ammonitrate", "uree", "solution"]'
            for stage in ("N1", "N2", "N3", "N4", STEERED)
        },
    }
    wording: ClassVar = {
        "measurement_error": Note(
            "soil N {soil_n_kg_ha} kg/ha; plants {plants_pct} %; biomass {biomass_pct} %; INN "
            "{inn}, with a bias of {inn_bias} ± {inn_bias_sd}; soil water {soil_water_mm} mm"
        ),
    }

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        return NitrogenStages(self, farm.varieties).all()

    def simulated_field(self, field: crop_model.Field) -> crop_model.Field:
        before = field.previous_crop
        if self.Mhp is not None:
            effect_kg_ha = balance.residue_effect_kg_ha(before, {}) + self.Mhp
            before = replace(
                before, residue_effect_kg_ha=min(effect_kg_ha, MOST_RESIDUE_EFFECT_KG_HA)
            )
        return replace(
            field,
            previous_crop=before,
            cover_crop_effect_kg_ha=self.cover_crop_n_kg_ha,
            irrigation_nitrate_mg_l=self.irrigation_nitrate_mg_l,
        )

    def standing_work(self, farm: Farm, field_index: NDArray[np.intp]) -> Iterator[Application]:
        amounts: dict[tuple[Input, int], NDArray[np.float64]] = {}
        for index in np.unique(field_index):
            for each in self.spreadings(farm.parcels[index]):
                for input, both in each.stand_ins().items():
                    key = input, each.day
                    amounts.setdefault(key, np.zeros((2, len(farm.parcels))))[:, index] += both
        for (input, day), by_parcel in amounts.items():
            yield StandIn(input, day, *by_parcel[:, field_index])

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Application]:
        form = options.get("fertiliser") or self.fertiliser[0]
        try:
            input = products.FERTILISERS[TypeAdapter(products.Fertiliser).validate_python(form)]
        except ValidationError:
            forms = ", ".join(products.FERTILISERS)
            raise InputError(
                "fertiliser is {form}: choose among {forms}", "fertiliser", form=form, forms=forms
            ) from None
        return typed_applications("nitrogen", options["nitrogen"], input, "30/06", 1000)

    def what_if_readings(self, planned: Season) -> Values:
        return {"reliquat": planned.crop.advance(self.soil_test_day).soil_mineral_n_kg_ha}

    @property
    def _prices_eur_kg(self) -> dict[str, float]:
        def own_or(price: float | None, share: float) -> float:
            return round(share * self.nitrogen_eur_kg, 3) if price is None else price

        return {
            "ammonitrate": self.nitrogen_eur_kg,
            "uree": own_or(self.urea_eur_kg, products.UREA_PRICE_SHARE),
            "solution": own_or(self.solution_eur_kg, products.SOLUTION_PRICE_SHARE),
        }

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        prices = self._prices_eur_kg.items()
        return (
            sum((price * work.total(products.FERTILISERS[form]) for form, price in prices), 0.0)
            + self.pass_eur_ha * work.passes(*MINERAL_FERTILISERS)
            + self.manure_eur_t
            * sum(map(StandIn.paid_t_ha, work.applications(*ORGANIC_FERTILISERS)))
        )

    def figures(self, season: Season) -> Mapping[str, Figure | Deferred]:
        crop, work = season.crop, season.itinerary

        def later(moment: str, read: Callable[[crop_model.Crop], Floats]) -> Deferred:
            return Deferred(
                lambda: read(crop if season.has_decisions_left else getattr(crop, moment))
            )

        return {
            "nitrogen_kg_ha": work.total(*MINERAL_FERTILISERS),
            "balance_kg_ha": Balance.of(self, season).dose_kg_ha,
            "residual_n_kg_ha": crop.soil_mineral_n_kg_ha,
            "autumn_n_kg_ha": later("next_autumn", lambda field: field.soil_mineral_n_kg_ha),
            "leached_n_kg_ha": later("next_spring", lambda field: field.leached_n_kg_ha),
            "leached_after_harvest_kg_ha": later(
                "next_spring", lambda field: field.leached_n_kg_ha - crop.leached_n_kg_ha
            ),
            "drainage_mm": later("next_spring", lambda field: field.drained_mm),
            "nitrate_mg_l": later("next_spring", lambda field: field.nitrate_mg_l),
            "n2o_n_kg_ha": later("next_spring", lambda field: field.n2o_n_kg_ha),
            "nitrogen_passes": work.passes(*MINERAL_FERTILISERS),
        }

    def practice(self, site: Site, plan: Plan) -> Practice:
        return BalancePractice(self, site, int(plan["variete"]))

    def rivals(self, site: Site) -> Mapping[str, Practice]:
        is_steered = STEERED in self.nitrogen and "INN" not in site.unmeasured
        return {"inn-floor": InnFloor()} if is_steered else {}

    def described(self, table: str, say: Language) -> str:
        if table == "regulation":
            name = shown_name(self.programme_name, say)
            return say(_PROGRAMME, name=name, clauses=self.law.described(say))
        if table == "regulation_source":
            sentences = (
                say(_SOURCE, subjects=subjects, source=source, status=status)
                for subjects, status, source in self.sources()
            )
            return " ".join(each[0].upper() + each[1:] for each in sentences)
        if table != "prices":
            return super().described(table, say)
        prices = self._prices_eur_kg
        parts = [say(_PRICE, form=f, price=say.number(prices[f], None)) for f in self.fertiliser]
        parts.append(say(_PASS, price=say.number(self.pass_eur_ha, None)))
        parts += [say(_MANURE, price=say.number(self.manure_eur_t, None))] * bool(self.manure)
        return ", ".join(parts)

    def explained(self, site: Site, say: Language) -> list[str]:
        return balance.explained(self, site, say) if self.nitrogen else []

    def workings(self, book: FieldBook) -> list[Term]:
        return Balance.of(self, book).terms()

    def unregulated(self) -> Self:
        """The balance and the opening of spreading stay, so that the stages are the same."""
        tables = self.tables().items()
        caps = {key for key, table in tables if table == "regulation"} & Law.model_fields.keys()
        lifted = {key: Law.model_fields[key].default for key in caps - {"spreading_from"}}
        free = self.model_copy(update=lifted)
        return self if free.law == self.law else free

    def contradictions(self, levers: Sequence[Lever]) -> Iterator[str]:
        law, step = self.law, self.dose_step_kg_ha
        days = {"ranges.date_N1": self.date_N1[1], "regulation.spreading_from": law.spreading_from}
        for key, day in days.items():
            if day > season_day(LAST_FIRST_DOSE):
                yield Note("{key} must lie between 01/09 and {last}").format(
                    key=key, last=LAST_FIRST_DOSE
                )
        if STEERED in self.nitrogen and len(self.dose_stages) > 1:
            yield Note(
                'stages.nitrogen mixes "{steered}" with set stages: keep one kind', steered=STEERED
            )
        for spreading in self.manure:
            if fault := self.refusal_of(Manuring.of(spreading, law, self.soil_test_day)):
                yield Note("field.manure: {cause}", cause=fault)
        if len(set(self.fertiliser)) < len(self.fertiliser):
            yield Note("ranges.fertiliser names a form twice")
        if {"N1", STEERED} & set(self.nitrogen):
            yield from self._of_first_dose(Sowing.among(levers))
        for stage in self.dose_stages:
            key, (low, high) = f"ranges.qt_{stage}", getattr(self, f"qt_{stage}")
            if low % step or high % step:
                yield Note(
                    "the ends of {key} must be multiples of ranges.dose_step_kg_ha ({step})"
                ).format(key=key, step=step)
            elif low > law.max_dose_kg_ha:
                yield Note(
                    "{key} starts above regulation.max_dose_kg_ha: lower one or raise the other"
                ).format(key=key)
            elif low > self.dose_range(stage)[1]:
                yield Note(
                    "{key} starts above what regulation.programme allows there: lower it", key=key
                )
        if sum(self.dose_range(stage)[0] for stage in self.dose_stages) > law.max_total_kg_ha:
            yield Note("the lowest doses of {keys} add up past regulation.max_total_kg_ha").format(
                keys=self._range_keys
            )

    def refusal_of(self, manuring: Manuring) -> Note | None:
        """Why a study may not hold that spreading. One of 0.2.0 is only told of a banned date."""
        if manuring.ban and not self._programme.is_former:
            return Note("{ban} Move it, or choose another regulation.programme", ban=manuring.ban)
        return manuring.excess

    def _of_first_dose(self, sowing: Sowing) -> Iterator[str]:
        if (first_day := self.law.spreading_from) > self.date_N1[1] and "N1" in self.nitrogen:
            yield Note(
                "regulation.spreading_from ({day}) comes after the end of ranges.date_N1 "
                "({last}): move one, or drop N1"
            ).format(day=day_month(first_day), last=day_month(self.date_N1[1]))
        if self.soil_test_day <= sowing.last_day:
            yield (
                Note(
                    "ranges.date_N1 and regulation.spreading_from open N1 before ranges.{sowing} "
                    "ends: start N1 later"
                ).format(sowing=sowing.sowing)
            )

    @property
    def _range_keys(self) -> str:
        return ", ".join(f"ranges.qt_{stage}" for stage in self.dose_stages)

    def reach(self) -> Mapping[str, Reach]:
        if STEERED in self.nitrogen:
            return {}
        law, doses = self.law, [self.dose_range(stage) for stage in self.dose_stages]
        keys = Note("stages.nitrogen, {keys} and the regulation", keys=self._range_keys)
        # The balance may leave no room even for the lowest doses.
        lows = [0 if law.capped_by_balance else low for low, _ in doses]
        most_kg_ha = min(sum(high for _, high in doses), law.max_total_kg_ha)
        return {
            "nitrogen_kg_ha": Reach(sum(lows), most_kg_ha, keys),
            "nitrogen_passes": Reach(
                sum(low > 0 for low in lows), sum(high > 0 for _, high in doses), keys
            ),
        }
