"""What learning changes for a field's next wheat: its usual yield, and its best nitrogen rate."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import weather
from xitek.harvests import PastSeasons
from xitek.harvests.replay import YIELD
from xitek.language import Note
from xitek.process import Episodes, Stream
from xitek.wheat import Season, WheatProblem
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Farm, Parcel
from xitek.wheat.field_terms import FieldTerms
from xitek.wheat.itinerary import Application, Itinerary
from xitek.wheat.levers.nitrogen import Nitrogen
from xitek.wheat.levers.nitrogen.balance import AMPLE_SPLIT
from xitek.wheat.levers.nitrogen.products import FERTILISERS
from xitek.wheat.outcomes import MARGIN

SEASONS = Episodes(0, Stream.TEST, 0, 256)
TOTALS_KG_HA = np.arange(0, 321, 40)
DOSE_STEP_KG_HA = 5


class Optimum(NamedTuple):
    """The nitrogen rate of the best mean margin, whatever the balance, and its yield."""

    nitrogen_kg_ha: float
    yield_q_ha: float


class NextSeason(NamedTuple):
    """`rates_kg_ha` are the best rates at the two ends of the field's range of nitrogen supply."""

    described: Optimum
    learned: Optimum
    rates_kg_ha: list[float]

    @property
    def note(self) -> Note:
        rates_kg_ha = [*self.rates_kg_ha, self.learned.nitrogen_kg_ha]
        return Note(
            "In an ordinary year, expect {learned:.0f} q/ha where its soil alone gave "
            "{described:.0f}. In simulation, the most profitable nitrogen rate moves by about "
            "{change:+.0f} kg N/ha (80 % range {low:+.0f} to {high:+.0f}), but the balance still "
            "caps the dose."
        ).format(
            learned=self.learned.yield_q_ha,
            described=self.described.yield_q_ha,
            change=self.learned.nitrogen_kg_ha - self.described.nitrogen_kg_ha,
            low=min(rates_kg_ha) - self.described.nitrogen_kg_ha,
            high=max(rates_kg_ha) - self.described.nitrogen_kg_ha,
        )


def next_seasons(
    past: PastSeasons, terms: Mapping[str, FieldTerms], usual: WheatProblem
) -> dict[str, NextSeason]:
    """For each field that has terms, after the previous crop of the `usual` study."""
    soils = {parcel.name: parcel.field.soil for parcel in past.problem.farm.parcels}
    problem = replace(usual, climate=past.problem.climate, scenarios=(None,)).on_one_model()
    shared, found = problem.bare_fields(SEASONS), dict[Parcel, Optimum]()

    def optimum(name: str, own: FieldTerms | None) -> Optimum:
        if (parcel := Parcel(replace(usual.field, soil=soils[name]), terms=own)) not in found:
            alone = replace(problem, farm=Farm((parcel,)))
            bare = alone.bare_fields_in(shared.crop.forcing, shared.draws, shared.field_index)
            found[parcel] = _optimum(alone, bare, own)
        return found[parcel]

    def next_season(name: str, own: FieldTerms) -> NextSeason:
        rates_kg_ha = [optimum(name, end).nitrogen_kg_ha for end in own.at_ends_of_supply()]
        return NextSeason(optimum(name, None), optimum(name, own), rates_kg_ha)

    return {name: next_season(name, own) for name, own in terms.items()}


def _optimum(problem: WheatProblem, bare: Season, terms: FieldTerms | None) -> Optimum:
    usual = Itinerary(tuple(o for lever in problem.active_levers for o in lever.usual_work(bare)))
    days, means = {season_day(day): share for day, share in AMPLE_SPLIT.items()}, []
    winter = usual.planned(bare.crop).advance(min(days))
    fertiliser = FERTILISERS[Nitrogen.among(problem.levers).fertiliser[0]]
    for total in TOTALS_KG_HA:
        doses = Itinerary(tuple(Application(fertiliser, d, s * total) for d, s in days.items()))
        crop = doses.planned(winter).advance(weather.SEASON_DAYS)
        end = replace(bare, crop=crop, itinerary=bare.itinerary + usual + doses)
        spread_kg_ha, yield_q_ha = crop.nitrogen_applied_kg_ha, crop.yield_q_ha
        weighed = terms.as_weighed(YIELD, yield_q_ha, spread_kg_ha) if terms else yield_q_ha
        means.append((problem.outcomes(end)[MARGIN].mean(), weighed.mean()))
    margins, yields = np.transpose(means)
    # The best rate is where one more kilogram stops paying.
    middles, slopes = TOTALS_KG_HA[:-1] + np.diff(TOTALS_KG_HA) / 2, np.diff(margins)
    peak = int(margins.argmax())
    near = slice(max(peak - 1, 0), peak + 1)
    best = np.interp(0, -slopes[near], middles[near]) if peak else 0.0
    rounded_kg_ha = DOSE_STEP_KG_HA * round(float(best) / DOSE_STEP_KG_HA)
    return Optimum(rounded_kg_ha, float(np.interp(best, TOTALS_KG_HA, yields)))
