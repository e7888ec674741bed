"""Sowing: its day, the variety and the density."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rules import Kind, Variable
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Figure, Itinerary, Seeding
from xitek.wheat.keys import Date, Euros, InPrices, InRanges, InStages, Range, Usual
from xitek.wheat.lever import Lever
from xitek.wheat.observations import of_the_parcel
from xitek.wheat.practice import Clauses, Plan, Practice
from xitek.wheat.season import Season
from xitek.wheat.site import Site
from xitek.wheat.stages import Decision, Observation, Opening, Seen, Trait, WheatStage, number
from xitek.wheat.what_if import typed_day, within

VARIETY = "variete"
LAST_SOWING = "31/01"
HARVEST_SPAN_DAYS = 20  # over which the harvest of the previous crop varies from year to year
USUAL_SOWING = "15/10"
USUAL_SEEDS_M2 = (("20/10", 250), ("10/11", 320), ("31/08", 400))  # when sown by that day


@dataclass(frozen=True)
class SowingPractice(Practice):
    """The fixed plan's sowing, or the usual one: mid-October, and denser when late."""

    is_usual: bool = False
    seeds_m2: int | None = None  # in place of either's

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        densities = {"seeds_m2": (None, 150, 175, 200, 225, 250, 300)} if has_limits else {}
        return {"is_usual": (True, False), **densities}

    def rules(self, clauses: Clauses) -> Iterator[str]:
        if self.seeds_m2:
            usual = {"date_semis": season_day(USUAL_SOWING)} if self.is_usual else {}
            yield f"TOUJOURS {clauses.actions(densite=self.seeds_m2, **usual)}"
            return
        if not self.is_usual:
            yield from super().rules(clauses)
            return
        free = clauses.vocabulary["date_libre"]
        day = season_day(USUAL_SOWING)
        planned = clauses.within_range("date_semis", day) if "date_semis" in clauses.plan else 0
        for last, seeds_m2 in USUAL_SEEDS_M2:
            actions = clauses.actions(date_semis=day, densite=seeds_m2)
            if season_day(last) >= max(free.high, planned):
                yield f"SINON {actions}"
                return
            if season_day(last) >= max(free.low, planned):
                yield f"SI date_libre <= {last} ALORS {actions}"


class Sowing(Lever):
    sowing: InStages[Literal["date_semis", "date_libre"]] = "date_semis"
    """"date_semis" decides the day; "date_libre" sows as soon as the field is free."""
    date_libre: InRanges[Range[Date]] = (season_day("20/09"), season_day("25/10"))
    """The first day the field could be sown falls anywhere in this range."""
    waits_for_harvest: InRanges[bool] = True
    """After a late crop such as maize or beet, the field is free only once that is harvested."""
    date_semis: InRanges[Range[Date]] = (season_day("20/09"), season_day("15/12"))
    """Planned sowing day; never before date_libre."""
    densite: InRanges[Range[Annotated[int, Field(ge=20, le=1000)]]] = (100, 450)
    """Seeds/m²."""
    seed_eur_kg: InPrices[Annotated[float, Field(ge=0, le=50), Usual(0.1, 3, "€/kg")]] = 0.7
    """Seed."""
    crop_protection_eur_ha: InPrices[Annotated[Euros, Usual(10, 600, "€/ha")]] = 150
    """One fixed programme."""

    wording: ClassVar = {
        "prices": Note("seed {seed_eur_kg} €/kg; crop protection {crop_protection_eur_ha} €/ha")
    }

    @property
    def last_day(self) -> int:
        return self.date_semis[1] if self.sowing == "date_semis" else self.date_libre[1]

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        names = tuple(variety.name for variety in farm.varieties)
        firsts, lasts = self._free_ranges(farm)
        free = Observation(
            Variable("date_libre", Kind.DATE, int(firsts.min()), int(lasts.max()), 1),
            Note("first day the field is free"),
            self._free_day,
        )
        day = Decision(
            Variable("date_semis", Kind.DATE, *self.date_semis, 5),
            Note("sowing day, never before date_libre"),
            Trait(
                25,
                Note("sown around {date} ({change} days)"),
                idea="sowing day",
            ),
            not_before="date_libre",
        )
        variety = Decision(
            Variable(VARIETY, Kind.CHOICE, 0, len(names) - 1, 1, labels=names),
            Note("variety"),
            Trait(1, Note("{own} instead of {best}"), idea="variety"),
        )
        density = Decision(
            number("densite", *self.densite, 25, "/m²"),
            Note("seeds/m²"),
            Trait(
                100,
                Note("{value} seeds/m² ({change})"),
                idea="density",
            ),
        )
        label = Note("the first day the field could be sown")
        decisions = (day, variety, density) if self.sowing == "date_semis" else (variety, density)
        seen: tuple[Seen, ...] = (free, *of_the_parcel(farm))
        return [WheatStage("semis", label, Opening(0, self._free_day), seen, decisions, _sow)]

    def usual_work(self, season: Season) -> Sequence[Seeding]:
        """Each variety in turn."""
        day = self._free_day(season)
        if self.sowing == "date_semis":
            day = np.maximum(day, np.clip(season_day(USUAL_SOWING), *self.date_semis))
        lasts, seeds_m2 = zip(*((season_day(d), seeds) for d, seeds in USUAL_SEEDS_M2), strict=True)
        density = np.clip(np.take(seeds_m2, np.searchsorted(lasts, day)), *self.densite)
        return [Seeding(day, np.arange(season.count) % len(season.site.farm.varieties), density)]

    def _free_ranges(self, farm: Farm) -> tuple[Floats, Floats]:
        """The first and the last day on which each parcel may become free."""
        starts = np.array([field.previous_crop.harvest_day for field in farm.fields])
        starts = np.rint(starts) * self.waits_for_harvest
        ends = np.where(starts > 0, starts + HARVEST_SPAN_DAYS, 0)
        return np.maximum(self.date_libre[0], starts), np.maximum(self.date_libre[1], ends)

    def _free_day(self, season: Season) -> Floats:
        first, last = (days[season.field_index] for days in self._free_ranges(season.site.farm))
        days = np.floor(season.draws.uniform("date_libre") * (last - first + 1))
        return np.asarray(np.minimum(first + days, last))

    def cost_eur_ha(self, work: Itinerary, farm: Farm) -> Figure:
        weights_g = np.array([variety.thousand_grain_weight_g for variety in farm.varieties])
        seeds_kg_ha = (s.seeds_m2 * weights_g[s.variety_index] / 100 for s in work.of_kind(Seeding))
        return sum((self.seed_eur_kg * kg + self.crop_protection_eur_ha for kg in seeds_kg_ha), 0.0)

    def practice(self, site: Site, plan: Plan) -> Practice:
        return SowingPractice()

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Seeding]:
        day = typed_day("sowing", options["sowing"], "30/04")
        return [Seeding(day, 0, within("density", options["density"], 1, 2000))]

    def contradictions(self, levers: Sequence[Lever]) -> Iterator[str]:
        for key, (_, last) in {
            "date_libre": self.date_libre,
            "date_semis": self.date_semis,
        }.items():
            if last > season_day(LAST_SOWING):
                yield Note("ranges.{key} must lie between 01/09 and {last}").format(
                    key=key, last=LAST_SOWING
                )
        if self.date_libre[1] > self.last_day:
            yield Note(
                "ranges.date_libre frees the field as late as {day}, after ranges.date_semis ends "
                "on {last}: move one of them"
            ).format(day=day_month(self.date_libre[1]), last=day_month(self.last_day))


def _sow(decided: Values, season: Season) -> list[Seeding]:
    day = decided.get("date_semis", season.crop.day)
    return [Seeding(day, decided[VARIETY].astype(np.intp), decided["densite"])]
