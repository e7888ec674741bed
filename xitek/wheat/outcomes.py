"""The figures of a season, from the crop and what was spent on it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

import crop_model
from xitek.process import Floats, Values
from xitek.wheat.economics import Prices
from xitek.wheat.goal import Goal


@dataclass(frozen=True)
class Inputs:
    """What has been committed to the crop so far."""

    cost_eur_ha: Floats
    nitrogen_kg_ha: Floats
    passes: Floats

    @classmethod
    def none(cls, count: int) -> Self:
        return cls(np.zeros(count), np.zeros(count), np.zeros(count))

    def with_sowing(self, seeds_m2: Floats, grain_weight_g: Floats, prices: Prices) -> Self:
        cost = prices.seed_cost_eur_ha(seeds_m2, grain_weight_g) + prices.crop_protection_eur_ha
        return replace(self, cost_eur_ha=self.cost_eur_ha + cost)

    def with_dose(self, dose_kg_ha: Floats, prices: Prices) -> Self:
        return replace(
            self,
            cost_eur_ha=self.cost_eur_ha + prices.dose_cost_eur_ha(dose_kg_ha),
            nitrogen_kg_ha=self.nitrogen_kg_ha + dose_kg_ha,
            passes=self.passes + (dose_kg_ha > 0),
        )


def season_outcomes(crop: crop_model.Crop, inputs: Inputs, prices: Prices, goal: Goal) -> Values:
    """The columns of a season. A standing crop is valued as if it came in whole and dry."""
    yield_q_ha = crop.yield_q_ha
    protein_pct = crop.protein_pct * (yield_q_ha > 0)  # unripe grain must not meet a protein limit
    harvested = np.isfinite(crop.harvest_day)
    margin_eur_ha = (
        prices.sales_eur_ha(yield_q_ha, protein_pct, crop.feed_grade)
        - prices.drying_eur_ha(yield_q_ha, crop.grain_moisture_pct) * harvested
        - inputs.cost_eur_ha
    )
    outcomes = {
        "margin_eur_ha": margin_eur_ha,
        "yield_q_ha": yield_q_ha,
        "protein_pct": protein_pct,
        "nitrogen_kg_ha": inputs.nitrogen_kg_ha,
        "residual_n_kg_ha": crop.soil_mineral_n_kg_ha,
        "leached_n_kg_ha": crop.leached_n_kg_ha + crop.next_winter_leaching_kg_ha,
        "n2o_n_kg_ha": crop.n2o_n_kg_ha,
        "nitrogen_passes": inputs.passes,
        "crop_failed": (yield_q_ha <= 0).astype(np.float64),
    }
    return {"score_eur_ha": margin_eur_ha - goal.charges_eur_ha(outcomes), **outcomes}
