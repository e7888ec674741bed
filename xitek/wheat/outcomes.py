"""The figures of a season, from the crop and the work done on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crop_model import Crop
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.keys import Usual
from xitek.wheat.lever import Lever, Outcome
from xitek.wheat.season import Season

MARGIN = "margin_eur_ha"
MARGIN_LABEL, USUAL_MARGIN = Note("margin", "marge"), Usual(20, 4000, "€/ha")

OF_THE_GRAIN = (
    Outcome(
        "yield_q_ha",
        Note("yield", "rendement"),
        Usual(20, 160, "q/ha"),
        decimals=1,
        headline=True,
    ),
    Outcome(
        "protein_pct",
        Note("protein", "protéines"),
        Usual(7, 18, "%"),
        decimals=1,
        headline=True,
    ),
)


def outcomes_of(levers: Sequence[Lever | type[Lever]]) -> dict[str, Outcome]:
    declared = (*OF_THE_GRAIN, *(outcome for lever in levers for outcome in lever.outcomes))
    return {outcome.name: outcome for outcome in declared}


def season_figures(planned: Season, levers: Sequence[Lever]) -> Values:
    """The margin and every outcome. Only the work that was carried out is counted and paid."""
    crop, zeros = planned.crop, np.zeros(planned.count)
    season = replace(planned, itinerary=planned.itinerary.carried_out(crop))
    work, farm, yield_q_ha = season.itinerary, season.site.farm, crop.yield_q_ha
    gains = (lever.income_eur_ha(crop) - lever.cost_eur_ha(work, farm) for lever in levers)
    return {
        MARGIN: zeros + sum(gains) - season.readings_eur_ha,
        "yield_q_ha": yield_q_ha,
        "protein_pct": crop.protein_pct * (yield_q_ha > 0),  # unripe grain meets no protein limit
        **{name: zeros + each for lever in levers for name, each in lever.figures(season).items()},
        "crop_failed": zeros + (yield_q_ha <= 0),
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
