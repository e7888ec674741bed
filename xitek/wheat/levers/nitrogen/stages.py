"""The stages at which nitrogen is decided: up to four set ones, or one that is repeated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from crop_model import MINERAL_FERTILISERS, Crop, Event, Variety
from rules import Kind, Variable
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.calendar import season_day
from xitek.wheat.itinerary import Application, Figure
from xitek.wheat.levers.nitrogen.balance import Balance
from xitek.wheat.levers.nitrogen.caps import ON_TIME, DoseCaps
from xitek.wheat.levers.nitrogen.keys import ANTICIPATION_DAYS, STEERED, UNIT, NitrogenKeys
from xitek.wheat.levers.nitrogen.law import ON_TIME_DAYS
from xitek.wheat.levers.nitrogen.products import FERTILISERS
from xitek.wheat.observations import FORECAST, STAGE
from xitek.wheat.season import FieldBook, Season
from xitek.wheat.stages import (
    Decision,
    Observation,
    Opening,
    Resource,
    Seen,
    Trait,
    Visits,
    WheatStage,
    WorkedOut,
    after,
    date,
    number,
)

_DOSES = {
    "N1": Note("first dose, kg N/ha"),
    "N2": Note("second dose, kg N/ha"),
    "N3": Note("third dose, kg N/ha"),
    "N4": Note("fourth dose, kg N/ha"),
    STEERED: Note("today's dose, kg N/ha"),
}

Dating = Callable[[Values, Season], Figure]


def _today(decided: Values, season: Season) -> Figure:
    return season.crop.day


@dataclass(frozen=True)
class NitrogenStages:
    keys: NitrogenKeys
    varieties: tuple[Variety, ...]

    def all(self) -> list[WheatStage]:
        declarations = {
            "N1": self._at_tillering,
            "N2": self._at_ear_1cm,
            "N3": self._at_flag_leaf,
            "N4": self._at_heading,
            STEERED: self._at_each_visit,
        }
        return [declarations[name]() for name in self.keys.dose_stages]

    def _at_tillering(self) -> WheatStage:
        keys = self.keys
        observations = (
            Observation(
                date("J_tallage", "15/10", "15/02"),
                Note("day tillering began"),
                lambda season: season.crop.tillering_day,
            ),
            Observation(
                number("Nb_pieds", 50, 400, 10, "/m²"),
                Note("plants/m²"),
                lambda season: season.crop.plants_m2,
                sd_pct=keys.plants_pct,
            ),
            self._reliquat,
        )
        phrase = Note("N1 around {date} ({change} days)")
        day = Decision(
            Variable("date_N1", Kind.DATE, keys.soil_test_day, keys.date_N1[1], 7, dates="qt_N1"),
            Note("day of the first dose"),
            Trait(50, phrase, idea="split"),
        )
        return self._stage(
            "N1",
            Note("when spreading becomes legal"),
            Opening(season_day("15/02"), keys.soil_test_day),
            observations,
            day,
            lambda decided, season: decided["date_N1"],
        )

    def _at_ear_1cm(self) -> WheatStage:
        keys, is_anticipated = self.keys, self.keys.date_N2[0] < 0

        def ear_1cm_day(season: Season) -> Floats:
            day, today = season.crop.ear_1cm_day, season.crop.day
            return np.minimum(day, today + ANTICIPATION_DAYS) if is_anticipated else day

        def dated(decided: Values, season: Season) -> Figure:
            if is_anticipated:
                return np.maximum(ear_1cm_day(season) + decided["date_N2"], season.crop.day)
            return after(season.crop.ear_1cm_day, decided["date_N2"], season.crop.day)

        observations = (
            self._soil_test(
                "N_sol",
                Note("soil mineral N at épi 1 cm, kg/ha"),
            ),
            Observation(
                date("J_1cm", "01/03", "15/05"),
                Note("expected day of épi 1 cm") if is_anticipated else Note("day of épi 1 cm"),
                ear_1cm_day,
            ),
            Observation(
                number("BA_1cm", 0, 250, 10, "g/m²"),
                Note("dry biomass at épi 1 cm, g/m²"),
                lambda season: season.crop.biomass_g_m2,
                sd_pct=keys.biomass_pct,
            ),
        )
        phrase = Note("N2 {value} days after épi 1 cm ({change})")
        delay = Decision(
            Variable("date_N2", Kind.DATE, *keys.date_N2, 5, anchor="J_1cm", dates="qt_N2"),
            Note("day of the second dose"),
            Trait(35, phrase, idea="split"),
        )
        if (days := keys.law.days_between_doses) and "N1" in keys.nitrogen:
            clause = Note("the {days} days between two doses", days=days)
            delay = replace(
                delay,
                variable=replace(delay.variable, follows=("date_N1", days)),
                earliest=(clause, partial(_delay_after_first_dose, days)),
            )
        event, label = Event.EAR_1CM, Note("at épi 1 cm")
        if is_anticipated:
            event, label = Event.ERECT_SHEATHS, Note("as sheaths straighten")
        opens = Opening(season_day("30/03"), season_day("15/05"), event, keys.law.spreading_from)
        return self._stage("N2", label, opens, observations, delay, dated)

    def _at_flag_leaf(self) -> WheatStage:
        first_day = self.keys.law.spreading_from
        opens = Opening(season_day("09/05"), season_day("15/06"), Event.FLAG_LEAF, first_day)
        label, seen = Note("at flag leaf"), (self._inn, self._soil_water)
        if self.keys.date_N3 == (0, 0):
            return self._stage("N3", label, opens, seen)
        anchor = "J_derniere_feuille"
        flag_leaf = Observation(
            date(anchor, "10/04", "10/06"),
            Note("day of the flag leaf"),
            lambda season: season.crop.flag_leaf_day,
        )
        delay = Decision(
            Variable("date_N3", Kind.DATE, *self.keys.date_N3, 5, anchor=anchor, dates="qt_N3"),
            Note("day of the third dose"),
        )

        def dated(decided: Values, season: Season) -> Figure:
            return after(season.crop.flag_leaf_day, decided["date_N3"], season.crop.day)

        return self._stage("N3", label, opens, (*seen, flag_leaf), delay, dated)

    def _at_heading(self) -> WheatStage:
        first_day = self.keys.law.spreading_from
        opens = Opening(season_day("20/05"), season_day("30/06"), Event.HEADING, first_day)
        seen = (self._inn, self._soil_water)
        return self._stage("N4", Note("at heading"), opens, seen)

    def _at_each_visit(self) -> WheatStage:
        first_day, days = self.keys.soil_test_day, self.keys.nitrogen_visit_days
        visits = Visits(
            "jour_N",
            days,
            first_day,
            season_day("07/06"),
            _is_before_heading,
            (Event.EAR_1CM, Event.FLAG_LEAF),
        )
        passes = Observation(
            replace(number("apports_N", 0, 4, 1), searched=False),
            Note("passes so far"),
            lambda season: season.itinerary.passes(*MINERAL_FERTILISERS),
        )
        on_time = Observation(
            replace(number(ON_TIME, 0, 250, self.keys.dose_step_kg_ha, UNIT), searched=False),
            Note("nitrogen given by ten days after épi 1 cm, kg/ha"),
            _given_on_time_kg_ha,
        )
        observations = (
            visits.today,
            self._inn,
            STAGE,
            self._resource.so_far("cumul_N", 250, Note("nitrogen so far, kg/ha")),
            passes,
            on_time,
            self._resource.days_since(
                "jours_sans_N",
                days,
                Note("days since the last dose, 60 at most"),
            ),
            replace(self._reliquat, variable=replace(self._reliquat.variable, searched=False)),
        )
        label = Note(
            "every {days} days from the end of winter to heading, at épi 1 cm and at flag leaf",
            days=days,
        )
        stage = self._stage(STEERED, label, Opening(first_day, first_day), observations)
        return replace(stage, visits=visits)

    def _stage(
        self,
        name: str,
        label: Note,
        opens: Opening,
        own: tuple[Observation, ...],
        day: Decision | None = None,
        dated: Dating = _today,
    ) -> WheatStage:
        forms, is_first = self.keys.fertiliser, name == self.keys.dose_stages[0]
        form = Decision(
            Variable(
                f"engrais_{name}", Kind.CHOICE, 0, len(forms) - 1, labels=forms, dates=f"qt_{name}"
            ),
            Note("form of the fertiliser"),
        )

        def spread(decided: Values, season: Season) -> Iterator[Application]:
            chosen = decided.get(form.variable.name, 0)
            for index, each in enumerate(forms):
                dose_kg_ha = decided[f"qt_{name}"] * (chosen == index)
                yield Application(FERTILISERS[each], dated(decided, season), dose_kg_ha)

        observations: tuple[Seen, ...] = (*own, *([self._balance] * is_first), FORECAST)
        decisions = (*([day] if day else []), self._dose(name), *([form] * (len(forms) > 1)))
        is_tested = self.keys.law.capped_by_balance and name in ("N1", STEERED)
        return WheatStage(
            name,
            label,
            opens,
            observations,
            decisions,
            spread,
            optional=name == "N4",
            compulsory=("reliquat",) * is_tested,
        )

    @property
    def _resource(self) -> Resource:
        step, smallest = self.keys.dose_step_kg_ha, self.keys.smallest_dose_kg_ha
        return Resource("nitrogen", MINERAL_FERTILISERS, UNIT, step, smallest)

    def _soil_test(self, name: str, label: Note) -> Observation:
        return Observation(
            replace(number(name, 0, 150, 5, UNIT), calls_for_more=-1),
            label,
            lambda season: season.crop.soil_mineral_n_kg_ha,
            sd=self.keys.soil_n_kg_ha,
            once=True,
        )

    @property
    def _reliquat(self) -> Observation:
        label = Note("soil mineral N at the end of winter, kg/ha")
        return self._soil_test("reliquat", label)

    @property
    def _inn(self) -> Observation:
        return Observation(
            replace(number("INN", 0.4, 1.4, 0.05), calls_for_more=-1),
            Note("nitrogen nutrition index"),
            lambda season: season.crop.nitrogen_index + self.keys.inn_bias_in(season.crop),
            sd=self.keys.inn,
            decimals=2,
        )

    @property
    def _soil_water(self) -> Observation:
        return Observation(
            number("reserve_eau", 0, 220, 10, "mm"),
            Note("available water left in the soil, mm"),
            lambda season: season.crop.available_water_mm,
            sd=self.keys.soil_water_mm,
        )

    @property
    def _balance(self) -> WorkedOut:
        keys, step = self.keys, self.keys.dose_step_kg_ha
        is_tested = bool({"N1", STEERED} & set(keys.nitrogen))
        return WorkedOut(
            replace(number("bilan", 40, 280, step, UNIT), budget="nitrogen", calls_for_more=1),
            Note("the season's dose by the balance, rounded down, kg N/ha"),
            lambda book: Balance.of(keys, book).dose_kg_ha // step * step,
            needs=("variete", "reliquat") if is_tested else ("variete",),
        )

    def _dose(self, stage: str) -> Decision:
        trait = Trait(
            80,
            Note("{value} kg at {stage} ({change})", stage=stage, value="…", change="…"),
            idea="split",
            phrase_at_zero=Note("no {stage} dose", stage=stage),
        )
        caps = DoseCaps(self.keys, stage, self.varieties)
        return Decision(
            self._resource.amount(f"qt_{stage}", *self.keys.dose_range(stage), caps.in_words()),
            _DOSES[stage],
            None if stage == STEERED else trait,
            self._resource,
            ceilings=caps.ceilings,
        )


def _given_on_time_kg_ha(season: Season) -> Figure:
    last_day = season.crop.ear_1cm_day + ON_TIME_DAYS
    doses = season.itinerary.applications(*MINERAL_FERTILISERS)
    return sum((dose.amount * np.less_equal(dose.day, last_day) for dose in doses), 0.0)


def _delay_after_first_dose(days: int, book: FieldBook) -> Floats:
    """In days after J_1cm."""
    return np.where(book["qt_N1"] > 0, book["date_N1"] + days - book["J_1cm"], np.nan)


def _is_before_heading(crop: Crop) -> NDArray[np.bool_]:
    return np.isinf(crop.heading_day) & (crop.plants_m2 > 0)
