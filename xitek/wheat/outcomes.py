"""The figures of a season, from the crop and the work done on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from crop_model import Crop
from weather import Note
from xitek.known import Deferred, Known
from xitek.process import Floats, Values
from xitek.wheat.calendar import season_day
from xitek.wheat.itinerary import Figure
from xitek.wheat.keys import Usual
from xitek.wheat.lever import Lever, Outcome
from xitek.wheat.season import Season

SCORE, MARGIN = "score_eur_ha", "margin_eur_ha"
MARGIN_LABEL, USUAL_MARGIN = Note("margin"), Usual(20, 4000, "€/ha")

OF_THE_GRAIN = (
    Outcome(
        "yield_q_ha",
        Note("yield"),
        Usual(20, 160, "q/ha"),
        decimals=1,
        headline=True,
    ),
    Outcome(
        "protein_pct",
        Note("protein"),
        Usual(7, 18, "%"),
        decimals=1,
        headline=True,
    ),
)


def outcomes_of(levers: Sequence[Lever | type[Lever]]) -> dict[str, Outcome]:
    declared = (*OF_THE_GRAIN, *(outcome for lever in levers for outcome in lever.outcomes))
    return {outcome.name: outcome for outcome in declared}


class SeasonFigures(Mapping[str, Floats]):
    """The score, the margin and every outcome. Only the work carried out is counted and paid.

    A search mostly reads the score alone, so the outcomes are worked out when first asked for.
    """

    def __init__(
        self, planned: Season, levers: Sequence[Lever], charges_eur_ha: Callable[[Values], Figure]
    ) -> None:
        crop, farm = planned.crop, planned.site.farm
        work = planned.itinerary.carried_out(crop)
        self._season, self._levers = replace(planned, itinerary=work, outcomes={}), levers
        gains = (lever.income_eur_ha(crop) - lever.cost_eur_ha(work, farm) for lever in levers)
        margin_eur_ha = np.zeros(planned.count) + sum(gains) - planned.readings_eur_ha
        self._money = {SCORE: margin_eur_ha, MARGIN: margin_eur_ha}
        self._money[SCORE] = margin_eur_ha - charges_eur_ha(self)

    @cached_property
    def _outcomes(self) -> Values:
        season, crop = self._season, self._season.crop
        zeros, yield_q_ha = np.zeros(season.count), crop.yield_q_ha
        of_levers = (pair for lever in self._levers for pair in lever.figures(season).items())
        figures: dict[str, Floats | Deferred] = {
            "yield_q_ha": yield_q_ha,
            "protein_pct": crop.protein_pct * (yield_q_ha > 0),  # unripe grain meets no limit
            **{
                name: each if isinstance(each, Deferred) else zeros + each
                for name, each in of_levers
            },
            "crop_failed": zeros + (yield_q_ha <= 0),
        }
        return Known(figures)

    def __getitem__(self, name: str) -> Floats:
        return self._money[name] if name in self._money else self._outcomes[name]

    def __iter__(self) -> Iterator[str]:
        return chain(self._money, self._outcomes)

    def __len__(self) -> int:
        return len(self._money) + len(self._outcomes)


def course_of(crop: Crop) -> dict[str, Floats]:
    """What tells one climate from another, as columns of a summary. Infinite if never reached."""
    new_year = season_day("31/12")
    return {
        "ear_1cm_day_of_year": crop.ear_1cm_day - new_year,
        "heading_day_of_year": crop.heading_day - new_year,
        "maturity_day_of_year": crop.maturity_day - new_year,
        "hot_filling_days": crop.hot_filling_days,
        "water_deficit_mm": crop.unmet_demand_mm,
    }


def stage_days(crop: Crop) -> dict[str, Floats]:
    """The day on which each stage was reached, under its name in tables."""
    days = {
        "date_semis": crop.sowing_day,
        "J_levee": crop.emergence_day,
        "J_tallage": crop.tillering_day,
        "J_1cm": crop.ear_1cm_day,
        "J_epiaison": crop.heading_day,
        "J_maturite": crop.maturity_day,
        "date_recolte": crop.harvest_day,
    }
    return {name: np.floor(day) for name, day in days.items()}
