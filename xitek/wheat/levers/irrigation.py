"""Irrigation: a regular look at the soil from the second node to the milky grain, under a quota."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from crop_model import Crop, Event, Input
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Application, Figure, Itinerary
from xitek.wheat.keys import (
    Cap,
    Euros,
    InMeasurementError,
    InPrices,
    InRanges,
    InRegulation,
    InStages,
    Percent,
    Range,
    Usual,
)
from xitek.wheat.lever import Lever, Outcome, Reach
from xitek.wheat.observations import FORECAST, STAGE
from xitek.wheat.practice import Clauses, Plan, Practice
from xitek.wheat.season import FieldBook, Season
from xitek.wheat.site import Site
from xitek.wheat.stages import (
    Ceiling,
    Decision,
    Observation,
    Opening,
    Resource,
    Trait,
    Visits,
    WheatStage,
    number,
)
from xitek.wheat.what_if import typed_applications

STEP_MM = 10
LAST_TURN_DAYS_AFTER_HEADING = 25  # as advised on shallow soils
USUAL_TURNS = ("05/05", "20/05", "05/06")
USUAL_TURN_MM = 30


@dataclass(frozen=True)
class SoilWaterTrigger(Practice):
    """A turn whenever so much of the soil's reserve is spent, from a given stage on.

    It may wait when enough rain is forecast.
    """

    deficit_pct: int = 60
    from_stage: int = 32
    turn_mm: int = 30
    unless_rain_mm: int | None = None

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        # With few turns, advisers keep them for the flag leaf and later. Some soils need none.
        return {
            "deficit_pct": (40, 50, 60, 70, 80, 90),
            "from_stage": (32, 39, 55),
            "turn_mm": (0, 20, 30, 40),
            "unless_rain_mm": (None, 10, 20, 30),
        }

    def rules(self, clauses: Clauses) -> Iterator[str]:
        if self.turn_mm:
            when = f"deficit >= {self.deficit_pct}"
            when += f" ET stade >= {self.from_stage}" if self.from_stage > 32 else ""
            if self.unless_rain_mm and "pluie_prevue" in clauses.known:
                when += f" ET pluie_prevue < {self.unless_rain_mm}"
            yield f"SI {when} ALORS {clauses.actions(qt_eau=self.turn_mm)}"
        yield f"SINON {clauses.actions(qt_eau=0)}"


class Irrigation(Lever):
    irrigation: InStages[bool] = False
    """Decide, from the second node to 25 days after heading, whether to irrigate."""
    irrigation_interval_days: InStages[Annotated[int, Field(ge=4, le=21)]] = 7
    """The least time between two turns. The soil is looked at that often."""
    qt_eau: InRanges[Range[Annotated[int, Field(ge=0, le=100, multiple_of=STEP_MM)]]] = (0, 40)
    """One turn of irrigation, in mm."""
    water_quota_mm: InRegulation[Annotated[Cap, Usual(10, 400, "mm")]] = math.inf
    """Cap on the season's irrigation: the turn that would pass it is cut. 1 mm is 10 m³/ha."""
    deficit_pct: InMeasurementError[Percent] = 8
    """On deficit, in points."""
    water_eur_mm: InPrices[Annotated[Euros, Usual(0.4, 8, "€/mm")]] = 1.4
    """Water and pumping, for 1 mm on a hectare."""
    irrigation_pass_eur_ha: InPrices[Annotated[Euros, Usual(2, 80, "€/ha")]] = 18
    """Setting up one turn of irrigation."""

    outcomes: ClassVar = (
        Outcome(
            "irrigation_mm",
            Note("irrigation"),
            Usual(5, 400, "mm"),
            headline=True,
            trait=Trait(
                30,
                Note("{value} mm of water ({change})"),
                idea="water",
            ),
        ),
    )
    switches: ClassVar = {"irrigation": "stages.irrigation = true"}
    wording: ClassVar = {
        "prices": Note("water {water_eur_mm} €/mm and {irrigation_pass_eur_ha} €/ha a turn"),
        "regulation": Note("at most {water_quota_mm} mm of water"),
        "measurement_error": Note("water deficit {deficit_pct} points"),
    }

    @property
    def is_on(self) -> bool:
        return self.irrigation

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        water = Resource("water", (Input.WATER,), "mm", STEP_MM)
        reserves_mm = np.array([field.soil.available_water_mm for field in farm.fields])

        def deficit_pct(season: Season) -> Floats:
            left = season.crop.available_water_mm / reserves_mm[season.field_index]
            return np.asarray(100 * np.maximum(1 - left, 0))

        days = self.irrigation_interval_days
        visits = Visits("jour_eau", days, season_day("27/03"), season_day("20/06"), _can_use_water)
        observations = (
            visits.today,
            Observation(
                number("deficit", 0, 100, 5, "%"),
                Note("share of the soil's available water that is spent, %"),
                deficit_pct,
                sd=self.deficit_pct,
            ),
            STAGE,
            FORECAST,
            water.so_far(
                "cumul_eau",
                min(self.water_quota_mm, 150),
                Note("irrigation so far, mm"),
            ),
            water.days_since(
                "jours_sans_eau",
                visits.every_days,
                Note("days since the last turn, 60 at most"),
            ),
        )
        low, high = self.qt_eau
        quota_mm = water.whole_steps(self.water_quota_mm)
        caps = (
            Note("at most {left}", left=f"{quota_mm:g} - cumul_eau") if quota_mm < math.inf else ""
        )
        turn = Decision(
            water.amount("qt_eau", low, min(high, quota_mm), caps),
            Note("turn of irrigation, mm"),
            resource=water,
            ceilings=self._ceilings,
        )
        stage = WheatStage(
            "irrigation",
            Note("every {days} days from the second node to 25 days after heading", days=days),
            Opening(season_day("10/04"), season_day("31/05"), Event.SECOND_NODE),
            observations,
            (turn,),
            _irrigate,
            visits,
            optional=True,
        )
        return [stage]

    def _ceilings(self, book: FieldBook, decided: Values) -> Iterator[Ceiling]:
        if math.isfinite(quota_mm := self.water_quota_mm):
            clause = Note("the quota of {quota_mm:g} mm", quota_mm=quota_mm)
            yield Ceiling(quota_mm - np.fmax(book["cumul_eau"], 0), clause, ("cumul_eau",))

    def usual_work(self, season: Season) -> Iterator[Application]:
        """An irrigated field has the yield objective of an irrigated crop."""
        turn_mm = min(USUAL_TURN_MM, self.qt_eau[1])
        for rank, day in enumerate(USUAL_TURNS):
            left_mm = max(self.water_quota_mm - rank * turn_mm, 0)
            yield Application(Input.WATER, season_day(day), min(turn_mm, left_mm))

    def figures(self, season: Season) -> Mapping[str, Figure]:
        return {"irrigation_mm": season.itinerary.total(Input.WATER)}

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        turns_eur_ha = self.irrigation_pass_eur_ha * work.passes(Input.WATER)
        return self.water_eur_mm * work.total(Input.WATER) + turns_eur_ha

    def practice(self, site: Site, plan: Plan) -> Practice:
        return SoilWaterTrigger()

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Application]:
        return typed_applications("irrigation", options["irrigation"], Input.WATER, "31/08", 200)

    def contradictions(self, levers: Sequence[Lever]) -> Iterator[str]:
        if self.qt_eau[0] > self.water_quota_mm:
            yield Note("ranges.qt_eau starts above regulation.water_quota_mm: move one of them")

    def reach(self) -> Mapping[str, Reach]:
        most_mm = self.water_quota_mm if self.irrigation and self.qt_eau[1] else 0
        keys = Note("stages.irrigation, ranges.qt_eau and regulation.water_quota_mm")
        return {"irrigation_mm": Reach(0, most_mm, keys)}


def _irrigate(decided: Values, season: Season) -> list[Application]:
    return [Application(Input.WATER, season.crop.day, decided["qt_eau"])]


def _can_use_water(crop: Crop) -> NDArray[np.bool_]:
    is_late = crop.day > crop.heading_day + LAST_TURN_DAYS_AFTER_HEADING
    return np.isfinite(crop.second_node_day) & ~is_late & np.isinf(crop.maturity_day)
