"""Prices, and the margin of a season."""

import numpy as np
from pydantic import Field

from xitek.process import Floats
from xitek.wheat.section import Euros, Section

CONTRACT_MOISTURE_PCT = 15.0


class Prices(Section):
    """Margin = grain sold − seed − nitrogen − passes − drying − crop protection."""

    wheat_eur_t: float = Field(default=190, ge=10, le=5000)
    """Milling wheat at 15 % moisture and the reference protein."""
    nitrogen_eur_kg: float = Field(default=1.2, ge=0, le=50)
    """Fertiliser, per kg of N."""
    seed_eur_kg: float = Field(default=0.7, ge=0, le=50)
    """Seed."""
    pass_eur_ha: Euros = 10
    """One pass of the spreader."""
    protein_eur_t_point: Euros = 4
    """Bonus or penalty for each point of protein from the reference."""
    protein_reference_pct: float = Field(default=11.5, ge=5, le=20)
    """Protein that earns neither."""
    protein_ceiling_pct: float = Field(default=12.5, ge=5, le=20)
    """Protein past which the bonus stops growing."""
    feed_discount_eur_t: Euros = 20
    """Lost on grain downgraded to feed by sprouting or a low test weight."""
    drying_eur_t_point: Euros = 3.5
    """For each point of moisture above 15 %."""
    crop_protection_eur_ha: Euros = 150
    """One fixed programme."""

    def seed_cost_eur_ha(self, seeds_m2: Floats, thousand_grain_weight_g: Floats) -> Floats:
        seed_kg_ha = seeds_m2 * thousand_grain_weight_g / 100
        return self.seed_eur_kg * seed_kg_ha

    def dose_cost_eur_ha(self, dose_kg_ha: Floats) -> Floats:
        return self.nitrogen_eur_kg * dose_kg_ha + self.pass_eur_ha * (dose_kg_ha > 0)

    def sales_eur_ha(self, yield_q_ha: Floats, protein_pct: Floats, feed_share: Floats) -> Floats:
        points = np.minimum(protein_pct, self.protein_ceiling_pct) - self.protein_reference_pct
        price_eur_t = (
            self.wheat_eur_t
            + self.protein_eur_t_point * points
            - self.feed_discount_eur_t * feed_share
        )
        return yield_q_ha / 10 * price_eur_t

    def drying_eur_ha(self, yield_q_ha: Floats, moisture_pct: Floats) -> Floats:
        points = np.maximum(moisture_pct - CONTRACT_MOISTURE_PCT, 0)
        return yield_q_ha / 10 * self.drying_eur_t_point * points
