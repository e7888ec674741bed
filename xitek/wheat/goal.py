"""What a study aims at, and how that aim becomes a reward that learners can average."""

from dataclasses import dataclass
from typing import Annotated, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from xitek.errors import InputError
from xitek.process import Floats, Values
from xitek.wheat.keys import Euros, Section, Share, Usual, named
from xitek.wheat.levers import LEVERS
from xitek.wheat.outcomes import MARGIN, MARGIN_LABEL, SCORE, USUAL_MARGIN, outcomes_of

# Mass of N2O per mass of its N, times its 100-year warming potential, in tonnes.
CO2E_T_PER_KG_N2O_N = 44 / 28 * 273 / 1000

Measured = TypeVar("Measured", float, Floats)

# What a limit may bound, with its label and the bounds that are usual.
QUANTITIES = {
    MARGIN: (MARGIN_LABEL, USUAL_MARGIN),
    **{name: (outcome.label, outcome.usual) for name, outcome in outcomes_of(LEVERS).items()},
}


class Limit(Section):
    """A bound on a season column: on its mean, or to hold in a share of the years."""

    quantity: Annotated[str, named(QUANTITIES)]
    at_least: float | None = None
    at_most: float | None = None
    share_of_years: Share | None = None

    @model_validator(mode="after")
    def _has_one_bound(self) -> Self:
        if (self.at_least is None) == (self.at_most is None):
            raise InputError("give one of at_least and at_most; two bounds are two limits")
        return self

    @property
    def sign(self) -> float:
        """+1 for a floor, −1 for a ceiling."""
        return 1.0 if self.at_most is None else -1.0

    @property
    def bound(self) -> float:
        return self.at_least or self.at_most or 0.0

    @property
    def target(self) -> float:
        return self.share_of_years or self.bound

    def measure(self, outcomes: Values) -> Floats:
        """Per season, the figure whose mean is held to `target`."""
        values = outcomes[self.quantity]
        if self.share_of_years is None:
            return values
        return (self.sign * (values - self.bound) >= 0).astype(np.float64)

    def slack(self, measured: Measured) -> Measured:
        """How far a measure, or its mean, is on the allowed side of `target`."""
        return (measured - self.target) * (1.0 if self.share_of_years else self.sign)


class Goal(Section):
    """Score = margin − charges. Strategies maximise its mean over the worst share of years."""

    worst_share: float = Field(default=1.0, ge=0.05, le=1)
    """The CVaR level: 1 is the plain mean; 0.2 is the mean of the worst year in five."""
    leached_n_eur_kg: Annotated[Euros, Usual(0.1, 50, "€/kg N")] = 0
    """Charge on N leached during the season and the following winter."""
    residual_n_eur_kg: Annotated[Euros, Usual(0.1, 50, "€/kg N")] = 0
    """Charge on mineral N left at harvest above the allowance."""
    residual_n_allowance_kg_ha: float = Field(default=30, ge=0)
    """Residual N that is free of that charge."""
    n2o_eur_t_co2e: Annotated[Euros, Usual(5, 1000, "€/t")] = 0
    """Charge on nitrous oxide, per tonne of CO₂ equivalent."""
    fungicide_eur_ift: Annotated[Euros, Usual(2, 500, "€/ha")] = 0
    """Charge on each point of fungicide IFT, which is one full label dose."""
    irrigation_eur_mm: Annotated[Euros, Usual(0.1, 10, "€/mm")] = 0
    """Charge on each mm of irrigation, beyond the price of the water."""
    limits: tuple[Limit, ...] = Field(default=(), max_length=6)
    """Such as [{quantity = "protein_pct", at_least = 11.5, share_of_years = 0.8}].
    Without share_of_years a limit is on the mean."""

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The season columns by which a strategy is judged."""
        return (SCORE, *(limit.quantity for limit in self.limits))

    def charges_eur_ha(self, outcomes: Values) -> Floats:
        def charged(name: str, price: float, allowance: float = 0.0) -> Floats:
            if not price or name not in outcomes:  # a problem without its lever has none
                return np.zeros(1)
            return price * np.maximum(outcomes[name] - allowance, 0)

        return (
            charged("leached_n_kg_ha", self.leached_n_eur_kg)
            + charged("residual_n_kg_ha", self.residual_n_eur_kg, self.residual_n_allowance_kg_ha)
            + charged("n2o_n_kg_ha", self.n2o_eur_t_co2e * CO2E_T_PER_KG_N2O_N)
            + charged("fungicide_ift", self.fungicide_eur_ift)
            + charged("irrigation_mm", self.irrigation_eur_mm)
        )

    def value_at_risk_eur_ha(self, score_eur_ha: Floats) -> float:
        return float(np.quantile(score_eur_ha, self.worst_share))

    def value_eur_ha(self, score_eur_ha: Floats, edge_eur_ha: float | None = None) -> Floats:
        """Per season, a figure whose mean is the CVaR: the mean score of the worst share of years.

        That holds when the edge is the value at risk, the quantile of that share, which is the
        default. Any other edge gives less (Rockafellar and Uryasev, 2000), so the edge and the
        strategy can be improved in turn.
        """
        if self.worst_share == 1:
            return score_eur_ha
        if edge_eur_ha is None:
            edge_eur_ha = self.value_at_risk_eur_ha(score_eur_ha)
        return edge_eur_ha - np.maximum(edge_eur_ha - score_eur_ha, 0) / self.worst_share


@dataclass(frozen=True)
class Lagrangian:
    """A goal as one reward per season: its score, plus a price for the slack of each limit.

    `limit_prices` are the Lagrange multipliers, in euros per unit of slack, and the edge of the
    worst share of years is the value at risk.
    `override_eur_ha` is charged for each decision that a bound changes, so that the rules which
    are printed state those bounds themselves. It is no part of any score.
    """

    worst_share_edge_eur_ha: float | None = None
    limit_prices: tuple[tuple[Limit, float], ...] = ()
    override_eur_ha: float = 0.0

    @property
    def has_prices(self) -> bool:
        """Whether a limit has a price, and so holds the strategy back."""
        return any(price for _, price in self.limit_prices)

    def reward_eur_ha(self, goal: Goal, outcomes: Values) -> Floats:
        reward = outcomes["score_eur_ha"]
        if self.worst_share_edge_eur_ha is not None:
            reward = goal.value_eur_ha(reward, self.worst_share_edge_eur_ha)
        for limit, price in self.limit_prices:
            reward = reward + price * limit.slack(limit.measure(outcomes))
        return reward
