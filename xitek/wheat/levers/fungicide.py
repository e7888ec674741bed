"""Fungicide: a dose or none at the second node (T1), the flag leaf (T2) and flowering (T3)."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from crop_model import Crop, Event, Input
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Application, Figure, Itinerary
from xitek.wheat.keys import Euros, InMeasurementError, InPrices, InRanges, InStages, Range, Usual
from xitek.wheat.lever import Lever, Outcome, Reach
from xitek.wheat.levers.sowing import Sowing
from xitek.wheat.observations import FORECAST
from xitek.wheat.practice import Clauses, Plan, Practice
from xitek.wheat.season import FieldBook, Season
from xitek.wheat.site import Site
from xitek.wheat.stages import (
    Decision,
    Observation,
    Opening,
    Resource,
    Seen,
    Trait,
    WheatStage,
    WorkedOut,
    number,
)
from xitek.wheat.what_if import typed_applications

STEP = 0.25  # of the label dose
DOSES = (0, 0.25, 0.5, 0.75, 1)
TIMINGS = ("T1", "T2", "T3")
# The usual French programme, which `field.disease_control` stands for.
USUAL_IFT, USUAL_PASSES = 1.3, 2.2
TOLERANT_NOTE = 6.5
THRESHOLDS_PCT = ((20, 50), (10, 25), (15, 35), (35, 65), (50, 80))
PRODUCT = Resource("fungicide", (Input.FUNGICIDE,), "dose", STEP)

Doses = InRanges[Range[Annotated[float, Field(ge=0, le=1, multiple_of=STEP)]]]


@dataclass(frozen=True)
class BulletinThresholds(Practice):
    """The thresholds of the plant health bulletins, and the Arvalis grid for fusarium.

    The flag leaf spray is the pivot of a programme, so it may be kept, lighter, under the
    threshold. Protection is renewed at flowering where the threshold is passed again.
    """

    thresholds_pct: tuple[int, int] = (20, 50)  # of a susceptible variety, and of a tolerant one
    first_dose: float = 0.5
    pivot_dose: float = 0.75
    pivot_dose_under_threshold: float = 0.5
    renewal_dose: float = 0.5
    renewal_under_threshold: float = 0
    ear_dose: float = 0.75
    # The dose and thresholds of a flag leaf spray that replaces all others against leaf disease.
    single_spray: tuple[float, tuple[int, int]] | None = None
    rust_threshold_pct: int = 5  # the first pustules
    rust_dose: float = 0.5

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        # Under a tight limit on IFT, changing one dose at a time does not reach a single spray.
        singles = product(DOSES[1:4], THRESHOLDS_PCT) if has_limits else ()
        return {
            "first_dose": DOSES,
            "renewal_dose": DOSES,
            "ear_dose": DOSES,
            "pivot_dose_under_threshold": DOSES,
            "pivot_dose": DOSES,
            "renewal_under_threshold": DOSES,
            "thresholds_pct": THRESHOLDS_PCT,
            "rust_dose": DOSES,
            "rust_threshold_pct": (5, 15, 30, 50),
            "single_spray": (None, *singles),
        }

    def rules(self, clauses: Clauses) -> Iterator[str]:
        if self.single_spray:
            dose, thresholds_pct = self.single_spray
            alone = BulletinThresholds(thresholds_pct, 0, dose, 0, 0, 0, self.ear_dose)
            alone = replace(
                alone, rust_threshold_pct=self.rust_threshold_pct, rust_dose=self.rust_dose
            )
            yield from alone.rules(clauses)
            return
        name = clauses.stage.name
        over, under = {
            "T1": (self.first_dose, 0),
            "T2": (self.pivot_dose, self.pivot_dose_under_threshold),
            "T3": (self.renewal_dose, self.renewal_under_threshold),
        }[name]
        cases = []
        if name == "T3":
            grid = ((6, 0), (4, 10), (3, 40))
            rainy = {mm: f" ET pluie_floraison > {mm}" * bool(mm) for _, mm in grid}
            cases += [(f"risque_fusariose >= {r}{rainy[mm]}", self.ear_dose) for r, mm in grid]
        if "rouille_jaune" in clauses.known:
            cases.append((f"rouille_jaune >= {self.rust_threshold_pct}", self.rust_dose))
        if "septoriose" in clauses.known:
            susceptible, tolerant = self.thresholds_pct
            cases += [
                (f"septoriose >= {tolerant}", over),
                (f"note_maladies < {TOLERANT_NOTE} ET septoriose >= {susceptible}", over),
            ]
        for case, dose in sorted(cases, key=lambda each: -each[1]):
            if dose > under:
                yield f"SI {case} ALORS {clauses.actions(**{f'qt_{name}': dose})}"
        yield f"SINON {clauses.actions(**{f'qt_{name}': under})}"


class Fungicide(Lever):
    fungicide: InStages[bool] = False
    """Decide the sprays T1, T2 and T3, in place of the programme of field.disease_control."""
    qt_T1: Doses = (0, 1)
    """Fungicide at the second node, as a share of the label dose."""
    qt_T2: Doses = (0, 1)
    """At the flag leaf."""
    qt_T3: Doses = (0, 1)
    """At flowering."""
    scouted_leaves: InMeasurementError[Annotated[int, Field(ge=5, le=1000)]] = 20
    """Leaves on which septoriose and rouille_jaune are counted, with the error of such a sample."""
    fungicide_eur_dose: InPrices[Annotated[Euros, Usual(15, 150, "€/ha")]] = 55
    """A full label dose of fungicide."""
    fungicide_pass_eur_ha: InPrices[Annotated[Euros, Usual(2, 40, "€/ha")]] = 12
    """One pass of the sprayer."""
    usual_fungicides_eur_ha: InPrices[Annotated[Euros, Usual(20, 250, "€/ha")]] = 98
    """The part of crop_protection_eur_ha that pays for the usual fungicides and their passes.
    It is not paid when sprays are decided."""

    outcomes: ClassVar = (
        Outcome(
            "fungicide_ift",
            Note("fungicide IFT"),
            Usual(0.1, 4, ""),
            decimals=2,
            headline=True,
            trait=Trait(
                0.4,
                Note("fungicide IFT of {value} ({change})"),
                idea="fungicide",
                phrase_at_zero=Note("no fungicide"),
            ),
        ),
        Outcome(
            "fungicide_passes",
            Note("fungicide sprays"),
            Usual(0.2, 4, ""),
            decimals=None,
            trait=Trait(
                1,
                Note("{value} sprays a year ({change})"),
                idea="fungicide",
            ),
        ),
        Outcome("don_ug_kg", Note("DON"), Usual(50, 5000, "µg/kg"), decimals=None),
    )
    measurements: ClassVar = ("septoriose", "rouille_jaune")
    switches: ClassVar = dict.fromkeys(TIMINGS, "stages.fungicide = true")
    wording: ClassVar = {
        "prices": Note(
            "fungicide {fungicide_eur_dose} €/ha a full dose and {fungicide_pass_eur_ha} €/ha a "
            "pass, in place of {usual_fungicides_eur_ha} €/ha of crop protection"
        ),
        "measurement_error": Note("leaf diseases counted on {scouted_leaves} leaves"),
    }

    @property
    def is_on(self) -> bool:
        return self.fungicide

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        septoria = self._counted(
            "septoriose",
            Note("third leaves from the top that show septoria, %"),
            lambda season: 100 * season.crop.disease_incidence,
        )
        rust = self._counted(
            "rouille_jaune",
            Note("upper leaves that show yellow rust, %"),
            lambda season: 100 * season.crop.rust_incidence,
        )
        leaves = (septoria, rust, _PAST_RAIN, FORECAST)
        return [
            self._stage(
                "T1",
                Note("at the second node"),
                Opening(season_day("10/04"), season_day("31/05"), Event.SECOND_NODE),
                (*leaves, _disease_note(farm)),
            ),
            self._stage(
                "T2",
                Note("at flag leaf"),
                Opening(season_day("09/05"), season_day("15/06"), Event.FLAG_LEAF),
                leaves,
            ),
            self._stage(
                "T3",
                Note("at flowering"),
                Opening(season_day("28/05"), season_day("10/07"), Event.ANTHESIS),
                (septoria, rust, _FUSARIUM_CLASS, _LAST_WEEKS_RAIN, FORECAST, _FLOWERING_RAIN),
            ),
        ]

    def _stage(self, name: str, label: Note, opens: Opening, seen: tuple[Seen, ...]) -> WheatStage:
        key = f"qt_{name}"
        dose = Decision(
            PRODUCT.amount(key, *getattr(self, key)),
            Note("fungicide {label}, share of the label dose", label=label),
            resource=PRODUCT,
        )

        def spray(decided: Values, season: Season) -> list[Application]:
            return [Application(Input.FUNGICIDE, season.crop.day, decided[key])]

        return WheatStage(name, label, opens, seen, (dose,), spray, optional=True)

    def _counted(self, name: str, label: Note, read: Callable[[Season], Floats]) -> Observation:
        leaves = self.scouted_leaves

        def counted_pct(true_pct: Floats, normal: Floats, season: Season) -> Floats:
            """A binomial count, in its normal approximation."""
            share = true_pct / 100
            count = np.rint(leaves * share + np.sqrt(leaves * share * (1 - share)) * normal)
            return np.asarray(100 * np.clip(count / leaves, 0, 1))

        return Observation(number(name, 0, 100, 5, "%"), label, read, error=counted_pct)

    def prepared(self, crop: Crop) -> Crop:
        return crop.without_usual_fungicides()

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Application]:
        sprays = options.get("fungicide") or ()
        return typed_applications("fungicide", sprays, Input.FUNGICIDE, "31/07", 2)

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        passes_eur_ha = self.fungicide_pass_eur_ha * work.passes(Input.FUNGICIDE)
        return self.fungicide_eur_dose * work.total(Input.FUNGICIDE) + passes_eur_ha

    def income_eur_ha(self, crop: Crop) -> Figure:
        """Sowing pays for all of crop protection, and the usual fungicides are given back."""
        return self.usual_fungicides_eur_ha * self.fungicide

    def figures(self, season: Season) -> Mapping[str, Figure]:
        work, has_usual = season.itinerary, season.crop.read("disease_control") > 0
        return {
            "fungicide_ift": work.total(Input.FUNGICIDE) + USUAL_IFT * has_usual,
            "fungicide_passes": work.passes(Input.FUNGICIDE) + USUAL_PASSES * has_usual,
            "don_ug_kg": season.crop.don_ug_kg,
        }

    def practice(self, site: Site, plan: Plan) -> Practice:
        return BulletinThresholds()

    def contradictions(self, levers: Sequence[Lever]) -> Iterator[str]:
        whole_eur_ha = Sowing.among(levers).crop_protection_eur_ha
        if self.fungicide and self.usual_fungicides_eur_ha > whole_eur_ha:
            yield (
                Note(
                    "prices.usual_fungicides_eur_ha ({part:g}) is a part of "
                    "prices.crop_protection_eur_ha ({whole:g}), so cannot be more: lower it"
                ).format(part=self.usual_fungicides_eur_ha, whole=whole_eur_ha)
            )

    def reach(self) -> Mapping[str, Reach]:
        keys = Note("stages.fungicide and ranges.qt_T1 to qt_T3")
        if not self.fungicide:
            ift, passes = (USUAL_IFT, USUAL_IFT), (USUAL_PASSES, USUAL_PASSES)
        else:
            lows, highs = np.transpose([self.qt_T1, self.qt_T2, self.qt_T3])
            ift, passes = (lows.sum(), highs.sum()), (np.sign(lows).sum(), np.sign(highs).sum())
        return {"fungicide_ift": Reach(*ift, keys), "fungicide_passes": Reach(*passes, keys)}


def _disease_note(farm: Farm) -> WorkedOut:
    """Searches tell varieties apart by their names, and leave the note to advisers' rules."""
    notes = [variety.disease_note for variety in farm.varieties]
    return WorkedOut(
        replace(number("note_maladies", 3, 8, 0.5), searched=False),
        Note("the variety's note against leaf diseases, from 1 (susceptible) to 9"),
        lambda book: np.select([book["variete"] == i for i in range(len(notes))], notes, np.nan),
        needs=("variete",),
    )


def _rain_of_last(days: int, name: str, usual_most_mm: float) -> Observation:
    return Observation(
        number(name, 0, usual_most_mm, 5, "mm"),
        Note("rain of the last {days} days, mm", days=days),
        lambda season: season.crop.forcing.total("rain_mm", season.crop.day - days, days),
        of_the_weather=True,
    )


def _flowering_rain_mm(book: FieldBook) -> Floats:
    has_forecast = "pluie_prevue" not in book.site.unmeasured
    return book["pluie_7j"] + (book["pluie_prevue"] if has_forecast else 0)


# Infections of the last three weeks are still latent, so symptoms do not show them.
_PAST_RAIN = _rain_of_last(21, "pluie_21j", 100)
_LAST_WEEKS_RAIN = _rain_of_last(7, "pluie_7j", 50)
_FLOWERING_RAIN = WorkedOut(
    number("pluie_floraison", 0, 80, 5, "mm"),
    Note("rain around flowering: pluie_7j and pluie_prevue together, mm"),
    _flowering_rain_mm,
    needs=("pluie_7j", "pluie_prevue"),
)
_FUSARIUM_CLASS = Observation(
    number("risque_fusariose", 1, 7, 1),
    Note("risk of DON from the previous crop and the variety, from 1 to 7"),
    lambda season: season.crop.fusarium_class,
)
