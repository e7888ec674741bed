"""Nitrogen: up to three doses of fertiliser, under a regulation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import Field

from crop_model import Event, Input
from rules import Kind, Variable
from weather import Note
from xitek.process import Values
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Application, Figure, Itinerary
from xitek.wheat.keys import (
    Cap,
    Date,
    Delay,
    Euros,
    InField,
    InMeasurementError,
    InPrices,
    InRanges,
    InRegulation,
    InStages,
    Percent,
    Range,
    Usual,
)
from xitek.wheat.lever import Lever, Reach
from xitek.wheat.levers.nitrogen.balance import Balance, BalancePractice
from xitek.wheat.levers.nitrogen.outcomes import OUTCOMES, UNIT
from xitek.wheat.levers.sowing import Sowing
from xitek.wheat.practice import Plan, Practice
from xitek.wheat.season import Season
from xitek.wheat.stages import (
    Decision,
    Observation,
    Opening,
    Resource,
    Trait,
    WheatStage,
    after,
    date,
    number,
)
from xitek.wheat.what_if import typed_applications

LAST_FIRST_DOSE = "30/04"

StageName = Literal["N1", "N2", "N3"]
Dose = Annotated[int, Field(ge=0, le=400)]
YieldObjective = Annotated[float | None, Field(gt=0, le=200), Usual(25, 130, "q/ha")]


class Nitrogen(Lever):
    yield_objective_q_ha: InField[YieldObjective] = None
    """Y of the nitrogen balance. Without it: the simulated yield of a crop that is not short of
    nitrogen, as the mean of five years without the best and the worst."""
    nitrogen: InStages[tuple[StageName, ...]] = get_args(StageName)
    """N1 opens when spreading becomes legal, N2 at épi 1 cm, N3 at flag leaf."""
    date_N1: InRanges[Range[Date]] = (season_day("01/02"), season_day("15/03"))
    """Day of the first dose."""
    qt_N1: InRanges[Range[Dose]] = (0, 80)
    """kg N/ha."""
    date_N2: InRanges[Range[Delay]] = (0, 25)
    """Days after J_1cm."""
    qt_N2: InRanges[Range[Dose]] = (0, 120)
    """kg N/ha."""
    qt_N3: InRanges[Range[Dose]] = (0, 100)
    """kg N/ha."""
    dose_step_kg_ha: InRanges[Annotated[int, Field(ge=1, le=50)]] = 10
    """Doses are rounded to this step."""
    spreading_from: InRegulation[Date] = season_day("01/02")
    """No fertiliser before this day."""
    max_dose_kg_ha: InRegulation[Annotated[Cap, Usual(30, 400, UNIT)]] = 120
    """Cap on one dose."""
    max_total_kg_ha: InRegulation[Annotated[Cap, Usual(40, 600, UNIT)]] = 260
    """Cap on the season's total: the dose that would pass it is cut."""
    soil_n_kg_ha: InMeasurementError[Annotated[float, Field(ge=0, le=100), Usual(1, 50, UNIT)]] = 10
    """On reliquat and N_sol."""
    plants_pct: InMeasurementError[Percent] = 10
    """On Nb_pieds."""
    biomass_pct: InMeasurementError[Percent] = 15
    """On BA_1cm."""
    inn: InMeasurementError[Annotated[float, Field(ge=0, le=1)]] = 0.05
    """On INN."""
    soil_water_mm: InMeasurementError[Annotated[float, Field(ge=0, le=100)]] = 10
    """On reserve_eau."""
    nitrogen_eur_kg: InPrices[Annotated[float, Field(ge=0, le=50), Usual(0.4, 5, "€/kg N")]] = 1.2
    """Fertiliser, per kg of N."""
    pass_eur_ha: InPrices[Annotated[Euros, Usual(2, 50, "€/ha")]] = 10
    """One pass of the spreader."""

    outcomes: ClassVar = OUTCOMES
    measurements: ClassVar = (
        *("J_tallage", "Nb_pieds", "reliquat"),
        *("N_sol", "BA_1cm"),
        *("INN", "reserve_eau"),
    )
    wording: ClassVar = {
        "prices": Note(
            "nitrogen {nitrogen_eur_kg} €/kg and {pass_eur_ha} €/ha a pass",
            "azote {nitrogen_eur_kg} €/kg et {pass_eur_ha} €/ha par passage",
        ),
        "regulation": Note(
            "spreading from {spreading_from}; at most {max_dose_kg_ha} kg N/ha a dose and "
            "{max_total_kg_ha} in all",
            "épandage à partir du {spreading_from} ; au plus {max_dose_kg_ha} kg N/ha par apport "
            "et {max_total_kg_ha} au total",
        ),
        "measurement_error": Note(
            "soil N {soil_n_kg_ha} kg/ha; plants {plants_pct} %; biomass {biomass_pct} %; "
            "INN {inn}; soil water {soil_water_mm} mm",
            "azote du sol {soil_n_kg_ha} kg/ha ; pieds {plants_pct} % ; biomasse {biomass_pct} % ; "
            "INN {inn} ; eau du sol {soil_water_mm} mm",
        ),
    }

    @property
    def _resource(self) -> Resource:
        return Resource(
            "nitrogen", Input.NITROGEN, UNIT, self.dose_step_kg_ha, self.max_total_kg_ha
        )

    @property
    def _dose_ranges(self) -> dict[str, tuple[int, int]]:
        return {f"ranges.qt_{stage}": getattr(self, f"qt_{stage}") for stage in self.nitrogen}

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        declared = (self._at_tillering(), self._at_ear_1cm(), self._at_flag_leaf())
        return [stage for stage in declared if stage.name in self.nitrogen]

    def _at_tillering(self) -> WheatStage:
        first_day = max(self.date_N1[0], self.spreading_from)
        observations = (
            Observation(
                date("J_tallage", "15/10", "15/02"),
                Note("day tillering began", "date du début tallage"),
                lambda season: season.crop.tillering_day,
            ),
            Observation(
                number("Nb_pieds", 50, 400, 10, "/m²"),
                Note("plants/m²", "pieds/m²"),
                lambda season: season.crop.plants_m2,
                sd_pct=self.plants_pct,
            ),
            self._soil_test(
                "reliquat",
                Note(
                    "soil mineral N at the end of winter, kg/ha", "reliquat sortie hiver, kg N/ha"
                ),
            ),
        )
        phrase = Note("N1 around {date} ({change} days)", "N1 vers le {date} ({change} jours)")
        day = Decision(
            Variable("date_N1", Kind.DATE, first_day, self.date_N1[1], 7),
            Note("day of the first dose", "jour du premier apport"),
            Trait(50, phrase, idea="split"),
            dates="qt_N1",
        )

        def spread(decided: Values, season: Season) -> Application:
            return Application(Input.NITROGEN, decided["date_N1"], decided["qt_N1"])

        return WheatStage(
            "N1",
            Note("when spreading becomes legal", "à l'ouverture de la période d'épandage"),
            Opening(season_day("15/02"), first_day),
            observations,
            (day, self._dose("N1", Note("first dose, kg N/ha", "premier apport, kg N/ha"))),
            spread,
        )

    def _at_ear_1cm(self) -> WheatStage:
        observations = (
            self._soil_test(
                "N_sol",
                Note("soil mineral N at épi 1 cm, kg/ha", "azote minéral du sol à épi 1 cm, kg/ha"),
            ),
            Observation(
                date("J_1cm", "01/03", "15/05"),
                Note("day of épi 1 cm", "date d'épi 1 cm"),
                lambda season: season.crop.ear_1cm_day,
            ),
            Observation(
                number("BA_1cm", 0, 250, 10, "g/m²"),
                Note("dry biomass at épi 1 cm, g/m²", "biomasse sèche à épi 1 cm, g/m²"),
                lambda season: season.crop.biomass_g_m2,
                sd_pct=self.biomass_pct,
            ),
        )
        phrase = Note(
            "N2 {value} days after épi 1 cm ({change})",
            "N2 {value} jours après épi 1 cm ({change})",
        )
        delay = Decision(
            Variable("date_N2", Kind.DATE, *self.date_N2, 5, anchor="J_1cm"),
            Note("day of the second dose", "jour du deuxième apport"),
            Trait(35, phrase, idea="split"),
            dates="qt_N2",
        )

        def spread(decided: Values, season: Season) -> Application:
            day = after(season.crop.ear_1cm_day, decided["date_N2"], season.crop.day)
            return Application(Input.NITROGEN, day, decided["qt_N2"])

        return WheatStage(
            "N2",
            Note("at épi 1 cm", "à épi 1 cm"),
            Opening(season_day("30/03"), season_day("15/05"), Event.EAR_1CM, self.spreading_from),
            observations,
            (delay, self._dose("N2", Note("second dose, kg N/ha", "deuxième apport, kg N/ha"))),
            spread,
        )

    def _at_flag_leaf(self) -> WheatStage:
        observations = (
            Observation(
                number("INN", 0.4, 1.4, 0.05),
                Note(
                    "nitrogen nutrition index at flag leaf",
                    "indice de nutrition azotée à dernière feuille",
                ),
                lambda season: season.crop.nitrogen_index,
                sd=self.inn,
                decimals=2,
            ),
            Observation(
                number("reserve_eau", 0, 220, 10, "mm"),
                Note(
                    "available soil water at flag leaf, mm",
                    "eau disponible du sol à dernière feuille, mm",
                ),
                lambda season: season.crop.available_water_mm,
                sd=self.soil_water_mm,
            ),
        )

        def spread(decided: Values, season: Season) -> Application:
            return Application(Input.NITROGEN, season.crop.day, decided["qt_N3"])

        return WheatStage(
            "N3",
            Note("at flag leaf", "à dernière feuille"),
            Opening(season_day("09/05"), season_day("15/06"), Event.FLAG_LEAF, self.spreading_from),
            observations,
            (self._dose("N3", Note("third dose, kg N/ha", "troisième apport, kg N/ha")),),
            spread,
        )

    def _soil_test(self, name: str, label: Note) -> Observation:
        return Observation(
            number(name, 0, 150, 5, UNIT),
            label,
            lambda season: season.crop.soil_mineral_n_kg_ha,
            sd=self.soil_n_kg_ha,
        )

    def _dose(self, stage: str, label: Note) -> Decision:
        name, resource = f"qt_{stage}", self._resource
        low, high = getattr(self, name)
        trait = Trait(
            80,
            Note(f"{{value}} kg at {stage} ({{change}})", f"{{value}} kg en {stage} ({{change}})"),
            idea="split",
            phrase_at_zero=Note(f"no {stage} dose", f"pas d'apport {stage}"),
        )
        high = min(high, resource.whole_steps(self.max_dose_kg_ha))
        return Decision(resource.amount(name, low, high), label, trait, resource)

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        fertiliser_eur_ha = self.nitrogen_eur_kg * work.total(Input.NITROGEN)
        return fertiliser_eur_ha + self.pass_eur_ha * work.passes(Input.NITROGEN)

    def practice(self, farm: Farm, plan: Plan) -> Practice:
        (field,) = farm.fields
        balance = Balance(field, farm.varieties[int(plan["variete"])], self.yield_objective_q_ha)
        stages = tuple(sorted(set(self.nitrogen)))
        return BalancePractice(balance, stages, max(self.spreading_from, self.date_N1[0]))

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Application]:
        return typed_applications("nitrogen", options["nitrogen"], Input.NITROGEN, "30/06", 1000)

    def contradictions(self, levers: Sequence[Lever]) -> Iterator[str]:
        days = {"ranges.date_N1": self.date_N1[1], "regulation.spreading_from": self.spreading_from}
        for key, day in days.items():
            if day > season_day(LAST_FIRST_DOSE):
                yield f"{key} must lie between 01/09 and {LAST_FIRST_DOSE}"
        if "N1" in self.nitrogen:
            yield from self._of_first_dose(Sowing.among(levers))
        doses, step = self._dose_ranges, self.dose_step_kg_ha
        for key, (low, high) in doses.items():
            if low % step or high % step:
                yield f"the ends of {key} must be multiples of ranges.dose_step_kg_ha ({step})"
            if low > self.max_dose_kg_ha:
                yield f"{key} starts above regulation.max_dose_kg_ha: lower one or raise the other"
        if sum(low for low, _ in doses.values()) > self.max_total_kg_ha:
            yield f"the lowest doses of {', '.join(doses)} add up past regulation.max_total_kg_ha"

    def _of_first_dose(self, sowing: Sowing) -> Iterator[str]:
        if self.spreading_from > self.date_N1[1]:
            yield (
                f"regulation.spreading_from ({day_month(self.spreading_from)}) comes after the end "
                f"of ranges.date_N1 ({day_month(self.date_N1[1])}): move one, or drop N1"
            )
        if max(self.spreading_from, self.date_N1[0]) <= sowing.last_day:
            yield (
                "ranges.date_N1 and regulation.spreading_from open N1 before "
                f"ranges.{sowing.sowing} ends: start N1 later"
            )

    def reach(self) -> Mapping[str, Reach]:
        doses = self._dose_ranges.values()
        keys = f"stages.nitrogen, {', '.join(self._dose_ranges)} and the regulation"
        most_kg_ha = sum(min(high, self.max_dose_kg_ha) for _, high in doses)
        return {
            "nitrogen_kg_ha": Reach(
                sum(low for low, _ in doses), min(most_kg_ha, self.max_total_kg_ha), keys
            ),
            "nitrogen_passes": Reach(
                sum(low > 0 for low, _ in doses), sum(high > 0 for _, high in doses), keys
            ),
        }
