"""The intercrop: bare soil, volunteers or a sown cover, from the harvest to the end of winter."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

import crop_model
from crop_model import Cover, Event
from rules import Kind, Variable
from rules.names import did_you_mean, fold
from weather import SEASON_DAYS, Note
from xitek.errors import InputError
from xitek.process import Values
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Covering, Figure, Itinerary
from xitek.wheat.keys import (
    Delay,
    Euros,
    InMeasurementError,
    InPrices,
    InRanges,
    InStages,
    Range,
    Usual,
)
from xitek.wheat.lever import Lever, Outcome
from xitek.wheat.observations import FORECAST
from xitek.wheat.practice import Clauses, Plan, Practice
from xitek.wheat.season import Season
from xitek.wheat.site import Site
from xitek.wheat.stages import Decision, Observation, Opening, Trait, WheatStage, date, number
from xitek.wheat.what_if import within

# Each `Cover` as rules name it, and as `simulate` does.
LABELS = ("aucun", "repousses", "seme")
OPTIONS = ("bare", "volunteers", "cover")
USUAL_DELAY_DAYS = 20  # a cover goes in around mid-August


@dataclass(frozen=True)
class UsualCover(Practice):
    """The same intercrop every year, as catchment advisers recommend: a cover, sown early."""

    cover: Cover = Cover.SOWN
    delay_days: int = 0

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        return {"cover": sorted(Cover, reverse=True), "delay_days": (0, 10, 20, 30, 40)}

    def rules(self, clauses: Clauses) -> Iterator[str]:
        yield f"TOUJOURS {clauses.actions(couvert=int(self.cover), date_couvert=self.delay_days)}"


class Intercrop(Lever):
    intercrop: InStages[bool] = False
    """Decide at harvest between bare soil, volunteers and a sown cover. Otherwise it is bare."""
    straw_baled: InStages[bool] = False
    """The wheat's straw is taken away. Otherwise it is dug in, and holds some nitrogen."""
    date_couvert: InRanges[Range[Delay]] = (0, 40)
    """Days after J_recolte to sow the cover, or to till the stubble so that volunteers come up."""
    harvest_soil_n_kg_ha: InMeasurementError[Annotated[float, Field(ge=0, le=100)]] = 10
    """On reliquat_recolte."""
    cover_eur_ha: InPrices[Annotated[Euros, Usual(15, 250, "€/ha")]] = 70
    """Seed, sowing and destruction of a cover, beyond what a bare soil costs."""
    volunteers_eur_ha: InPrices[Annotated[Euros, Usual(2, 100, "€/ha")]] = 20
    """The same for volunteers."""

    outcomes: ClassVar = (
        Outcome(
            "cover_share",
            Note("cover sown, share of years"),
            Usual(0.05, 1, ""),
            decimals=2,
            headline=True,
        ),
        Outcome("volunteers_share", Note("volunteers kept, share of years"), Usual(0.05, 1, ""), 2),
    )
    measurements: ClassVar = ("reliquat_recolte",)
    switches: ClassVar = {"interculture": "stages.intercrop = true"}
    wording: ClassVar = {
        "prices": Note("a cover {cover_eur_ha} €/ha and volunteers {volunteers_eur_ha} €/ha"),
        "measurement_error": Note("soil N after harvest {harvest_soil_n_kg_ha} kg/ha"),
    }

    @property
    def is_on(self) -> bool:
        return self.intercrop

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        harvest = Observation(
            date("J_recolte", "20/06", "31/08"),
            Note("day of harvest"),
            lambda season: season.crop.harvest_day,
        )
        soil_test = Observation(
            number("reliquat_recolte", 0, 120, 5, "kg N/ha"),
            Note("soil mineral N just after harvest, kg N/ha"),
            lambda season: season.crop.soil_mineral_n_kg_ha,
            sd=self.harvest_soil_n_kg_ha,
        )
        cover = Decision(
            Variable("couvert", Kind.CHOICE, 0, len(LABELS) - 1, 1, labels=LABELS),
            Note("intercrop: aucun (bare soil), repousses (volunteers) or seme (a sown cover)"),
            Trait(1, Note("intercrop: {own} instead of {best}"), idea="intercrop"),
        )
        day = Decision(
            Variable(
                "date_couvert",
                Kind.DATE,
                *self.date_couvert,
                10,
                anchor="J_recolte",
                dates="couvert",
            ),
            Note("day to sow the cover, or to till the stubble for volunteers"),
        )
        opens = Opening(season_day("31/08") + 1, SEASON_DAYS, Event.HARVEST)
        seen, label = (harvest, soil_test, FORECAST), Note("just after harvest")
        return [WheatStage("interculture", label, opens, seen, (cover, day), _cover, optional=True)]

    def simulated_field(self, field: crop_model.Field) -> crop_model.Field:
        return replace(field, is_straw_removed=self.straw_baled)

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Covering]:
        typed = options.get("intercrop", OPTIONS[Cover.BARE])
        if fold(typed) not in (*OPTIONS, *LABELS):
            raise InputError("the intercrop {typed} is unknown{remedy}", "intercrop").format(
                typed=typed, remedy=did_you_mean(typed, OPTIONS)
            )
        delay_days = within("cover_delay", options.get("cover_delay", USUAL_DELAY_DAYS), 0, 60)
        return [Covering((*OPTIONS, *LABELS).index(fold(typed)) % len(Cover), delay_days)]

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        sown, kept = (_chosen(work, each) for each in (Cover.SOWN, Cover.VOLUNTEERS))
        return self.cover_eur_ha * sown + self.volunteers_eur_ha * kept

    def figures(self, season: Season) -> Mapping[str, Figure]:
        return {
            "cover_share": _chosen(season.itinerary, Cover.SOWN),
            "volunteers_share": _chosen(season.itinerary, Cover.VOLUNTEERS),
        }

    def practice(self, site: Site, plan: Plan) -> Practice:
        return UsualCover()


def _chosen(work: Itinerary, cover: Cover) -> Figure:
    return sum((np.equal(each.cover, cover) for each in work.of_kind(Covering)), 0.0)


def _cover(decided: Values, season: Season) -> list[Covering]:
    return [Covering(decided["couvert"], decided["date_couvert"])]
