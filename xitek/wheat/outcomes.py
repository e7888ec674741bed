"""The figures of a season, from the crop and the work done on it."""

from collections.abc import Sequence

import numpy as np

from crop_model import Crop
from weather import Note
from xitek.process import Floats, Values
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Itinerary
from xitek.wheat.keys import Usual
from xitek.wheat.lever import Lever, Outcome

MARGIN = "margin_eur_ha"
MARGIN_LABEL, USUAL_MARGIN = Note("margin", "marge"), Usual(20, 4000, "€/ha")

OF_THE_GRAIN = (
    Outcome(
        "yield_q_ha",
        Note("yield", "rendement"),
        Usual(20, 160, "q/ha"),
        lambda crop, work: crop.yield_q_ha,
        decimals=1,
        headline=True,
    ),
    Outcome(
        "protein_pct",
        Note("protein", "protéines"),
        Usual(7, 18, "%"),
        # Unripe grain must not meet a protein limit.
        lambda crop, work: crop.protein_pct * (crop.yield_q_ha > 0),
        decimals=1,
        headline=True,
    ),
)


def outcomes_of(levers: Sequence[Lever | type[Lever]]) -> dict[str, Outcome]:
    declared = (*OF_THE_GRAIN, *(outcome for lever in levers for outcome in lever.outcomes))
    return {outcome.name: outcome for outcome in declared}


def season_figures(crop: Crop, planned: Itinerary, levers: Sequence[Lever], farm: Farm) -> Values:
    """The margin and every outcome. Only the work that was carried out is counted and paid."""
    work, zeros = planned.carried_out(crop), np.zeros_like(crop.day)
    gains = (lever.income_eur_ha(crop) - lever.cost_eur_ha(work, farm) for lever in levers)
    figures = {name: zeros + each.read(crop, work) for name, each in outcomes_of(levers).items()}
    return {
        MARGIN: sum(gains, zeros),
        **figures,
        "crop_failed": zeros + (figures["yield_q_ha"] <= 0),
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
