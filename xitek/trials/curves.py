"""Curves of dry yield against total nitrogen, and the margin that a rate earns on them."""

import numpy as np

from xitek.trials.replay import Floats

WHEAT_EUR_T = 190.0  # at 15 % moisture
NITROGEN_EUR_KG = 1.2
DRY_SHARE = 0.85
MIN_RATES = 4  # one more than a curve has coefficients
MIN_SPAN_KG_HA = 100.0
RATES_KG_HA = np.arange(0.0, 601.0)  # on which curves are drawn


def can_draw_curve(rates_kg_ha: Floats) -> bool:
    return len(np.unique(rates_kg_ha)) >= MIN_RATES and bool(np.ptp(rates_kg_ha) >= MIN_SPAN_KG_HA)


def linear_exponential(rates_kg_ha: Floats, yields: Floats) -> Floats:
    """a + b·N + c·0.99^N by least squares (George 1984, recalled), on RATES_KG_HA."""

    def terms(rates: Floats) -> Floats:
        return np.column_stack([np.ones_like(rates), rates, 0.99**rates])

    return np.asarray(terms(RATES_KG_HA) @ np.linalg.lstsq(terms(rates_kg_ha), yields)[0])


def quadratic_plateau(rates_kg_ha: Floats, yields: Floats) -> Floats:
    """a − b·(join − N)² up to the join, and level beyond it, by least squares, on RATES_KG_HA."""
    joins = RATES_KG_HA[rates_kg_ha.min() < RATES_KG_HA]
    shortfall = np.maximum(joins[:, None] - rates_kg_ha, 0) ** 2
    centred = shortfall - shortfall.mean(axis=1, keepdims=True)
    slopes = centred @ yields / (centred**2).sum(axis=1)
    best = np.argmax(slopes * (centred @ yields))  # the join that explains most
    drawn = np.maximum(joins[best] - RATES_KG_HA, 0) ** 2 - shortfall[best].mean()
    return np.asarray(yields.mean() + slopes[best] * drawn)


SHAPES = {"linear_exponential": linear_exponential, "quadratic_plateau": quadratic_plateau}


def margins_eur_ha(curve: Floats, rates_kg_ha: Floats) -> Floats:
    """Grain less nitrogen on RATES_KG_HA. No curve is trusted outside the rates tried."""
    within = np.clip(RATES_KG_HA, rates_kg_ha.min(), rates_kg_ha.max())
    dry_t_ha = np.interp(within, RATES_KG_HA, curve)
    return np.asarray(WHEAT_EUR_T * dry_t_ha / DRY_SHARE - NITROGEN_EUR_KG * within)


def best_rate_kg_ha(curve: Floats, rates_kg_ha: Floats) -> int:
    """The economic optimum, among the rates from the lowest tried to the highest."""
    best = RATES_KG_HA[np.argmax(margins_eur_ha(curve, rates_kg_ha))]
    return int(np.clip(best, rates_kg_ha.min(), min(rates_kg_ha.max(), RATES_KG_HA[-1])))
