"""The yield objective as the nitrates programme defines it (arrêté of 19/12/2011, annex I, III)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

from weather.notes import spans
from xitek.farm.history import is_winter_wheat
from xitek.farm.record import FieldSeason
from xitek.farm.schema import AREA, OBJECTIVE, SOIL
from xitek.language import Note

YEARS = 5
SPARE_YEARS = 1  # a year with no harvest is replaced by the sixth


@dataclass(frozen=True)
class Harvests:
    """A farm's last yields of wheat, in q/ha by year: on each soil, and on the whole farm."""

    by_soil: Mapping[str, Mapping[int, float]]
    of_the_farm: Mapping[int, float]

    @classmethod
    def before(cls, year: int, seasons: Iterable[FieldSeason]) -> Self:
        harvested = [
            season
            for season in seasons
            if 0 < year - season.harvest_year <= YEARS + SPARE_YEARS
            and is_winter_wheat(season)
            and season.measured("yield_q_ha")
        ]
        by_soil: dict[str, list[FieldSeason]] = {}
        for season in (each for each in harvested if SOIL in each.description):
            by_soil.setdefault(season.description[SOIL], []).append(season)
        return cls({soil: _by_year(own) for soil, own in by_soil.items()}, _by_year(harvested))

    def applied_to(self, season: FieldSeason, has_own: bool) -> FieldSeason:
        """The record with that objective, unless it `has_own`, and a note on where it is from."""
        on_soil = self.by_soil.get(season.description.get(SOIL, ""), {})
        yields = on_soil if len(on_soil) == YEARS else self.of_the_farm
        if not (yields and is_winter_wheat(season)):
            return season
        if len(yields) < YEARS:
            note = Note(
                "The farm's harvests of {years} average {mean:.0f} q/ha. The law asks for five of "
                "the last six years, so they do not set the yield objective."
            ).format(years=spans([*yields]), mean=fmean(yields.values()))
            return season if has_own else replace(season, notes=(*season.notes, note))
        objective_q_ha = round(fmean(sorted(yields.values())[1:-1]), 1)
        source = Note(
            "the mean of the harvests of {years} {where}, without the highest and the lowest",
            years=spans([*yields]),
            where=Note("on this soil") if yields is on_soil else Note("on the whole farm"),
        )
        if not has_own and objective_q_ha:
            note = Note("The yield objective is {objective:g} q/ha, {source}.")
            season = replace(season, description={**season.description, OBJECTIVE: objective_q_ha})
        elif season.description.get(OBJECTIVE, 0) > round(objective_q_ha) + 0.5:
            note = Note("The yield objective is above the law's, {objective:g} q/ha: {source}.")
        else:
            return season
        note = note.format(objective=objective_q_ha, source=source)
        return replace(season, notes=(*season.notes, note))


def _by_year(seasons: Sequence[FieldSeason]) -> dict[int, float]:
    """The mean yield of each of the last five years, by area if every field gives its own."""
    means = {}
    for year in sorted({season.harvest_year for season in seasons})[-YEARS:]:
        own = [season for season in seasons if season.harvest_year == year]
        areas_ha = [season.description.get(AREA, 0) for season in own]
        yields = [float(season.values()["yield_q_ha"]) for season in own]  # type: ignore[arg-type]
        means[year] = fmean(yields, areas_ha if all(areas_ha) else None)
    return means
