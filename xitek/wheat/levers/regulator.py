"""Growth regulator: a dose or none at the second node, on the lodging risk that can be seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from crop_model import Event, Input
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Application, Figure, Itinerary
from xitek.wheat.keys import Euros, InMeasurementError, InPrices, InRanges, InStages, Range, Usual
from xitek.wheat.lever import Lever, Outcome, Reach
from xitek.wheat.practice import Clauses, Plan, Practice
from xitek.wheat.season import Season
from xitek.wheat.site import Site
from xitek.wheat.stages import Decision, Observation, Opening, Resource, Trait, WheatStage, number
from xitek.wheat.what_if import typed_applications

STEP = 0.5  # of the label dose
# Advisers' grids add points for the variety, the stand and its nitrogen, and treat from 4.
# Our scale has 2 more points when the odds double. A third to a half of French wheat is treated,
# so 4 points stand a little above the odds of the model's ordinary crops.
TREATED_FROM_POINTS, TREATED_FROM_ODDS = 4, 0.5
POINTS_PER_DOUBLING = 2
PRODUCT = Resource("regulator", (Input.REGULATOR,), "dose", STEP)


@dataclass(frozen=True)
class LodgingGrid(Practice):
    """A regulator from so many points of risk."""

    from_points: int = TREATED_FROM_POINTS
    dose: float = 1

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        return {"from_points": (4, 2, 3, 5, 6, 7, 8, 10), "dose": (1, 0.5, 0)}

    def rules(self, clauses: Clauses) -> Iterator[str]:
        if "risque_verse" not in clauses.known:
            yield from super().rules(clauses)
            return
        if self.dose:
            treated = clauses.actions(qt_regulateur=self.dose)
            yield f"SI risque_verse >= {self.from_points} ALORS {treated}"
        yield f"SINON {clauses.actions(qt_regulateur=0)}"


class Regulator(Lever):
    regulator: InStages[bool] = False
    """Decide a growth regulator at the second node. Otherwise the crop gets none."""
    qt_regulateur: InRanges[Range[Annotated[float, Field(ge=0, le=2, multiple_of=STEP)]]] = (0, 1)
    """Growth regulator, as a share of the label dose."""
    lodging_points: InMeasurementError[Annotated[float, Field(ge=0, le=10)]] = 1
    """On risque_verse."""
    regulator_eur_dose: InPrices[Annotated[Euros, Usual(3, 60, "€/ha")]] = 20
    """A full label dose of growth regulator."""
    regulator_pass_eur_ha: InPrices[Annotated[Euros, Usual(2, 40, "€/ha")]] = 12
    """Spraying it, unless a fungicide goes on the same day."""

    outcomes: ClassVar = (
        Outcome(
            "regulator_passes",
            Note("regulator passes"),
            Usual(0.05, 2, ""),
            decimals=2,
            trait=Trait(
                0.4,
                Note("{value} regulators a year ({change})"),
                idea="regulator",
                phrase_at_zero=Note("no regulator"),
            ),
        ),
        Outcome("lodged_pct", Note("lodged area"), Usual(1, 100, "%"), None),
    )
    measurements: ClassVar = ("risque_verse",)
    switches: ClassVar = {"regulateur": "stages.regulator = true"}
    wording: ClassVar = {
        "prices": Note(
            "regulator {regulator_eur_dose} €/ha a full dose and {regulator_pass_eur_ha} €/ha a "
            "pass of its own"
        ),
        "measurement_error": Note("lodging risk {lodging_points} point"),
    }

    @property
    def is_on(self) -> bool:
        return self.regulator

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        risk = Observation(
            number("risque_verse", 0, 12, 1),
            Note(
                "lodging risk from the variety, the stand and its nitrogen, in points: advisers "
                "treat from 4, and the odds double every 2"
            ),
            _risk_points,
            sd=self.lodging_points,
        )
        dose = Decision(
            PRODUCT.amount("qt_regulateur", *self.qt_regulateur),
            Note("regulator, share of the label dose"),
            resource=PRODUCT,
        )
        label = Note("at the second node")
        opens = Opening(season_day("10/04"), season_day("31/05"), Event.SECOND_NODE)
        return [WheatStage("regulateur", label, opens, (risk,), (dose,), _spray, optional=True)]

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Application]:
        sprays = options.get("regulator") or ()
        return typed_applications("regulator", sprays, Input.REGULATOR, "30/06", 2)

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        cost_eur_ha = self.regulator_eur_dose * work.total(Input.REGULATOR)
        for own in work.applications(Input.REGULATOR):
            fungicides = work.applications(Input.FUNGICIDE)
            in_the_tank = sum(other.amount * np.equal(other.day, own.day) for other in fungicides)
            is_alone = np.greater(own.amount, 0) & np.equal(in_the_tank, 0)
            cost_eur_ha = cost_eur_ha + self.regulator_pass_eur_ha * is_alone
        return cost_eur_ha

    def figures(self, season: Season) -> Mapping[str, Figure]:
        return {
            "regulator_passes": season.itinerary.passes(Input.REGULATOR),
            "lodged_pct": 100 * season.crop.lodged_fraction,
        }

    def practice(self, site: Site, plan: Plan) -> Practice:
        return LodgingGrid()

    def reach(self) -> Mapping[str, Reach]:
        least, most = (float(self.regulator and dose > 0) for dose in self.qt_regulateur)
        return {
            "regulator_passes": Reach(
                least, most, Note("stages.regulator and ranges.qt_regulateur")
            )
        }


def _risk_points(season: Season) -> Floats:
    doublings = np.log2(np.maximum(season.crop.lodging_risk / TREATED_FROM_ODDS, 1e-3))
    return np.asarray(np.maximum(TREATED_FROM_POINTS + POINTS_PER_DOUBLING * doublings, 0))


def _spray(decided: Values, season: Season) -> list[Application]:
    return [Application(Input.REGULATOR, season.crop.day, decided["qt_regulateur"])]
