"""Harvest: when to combine, and what the grain sells for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from crop_model import Crop, Event
from rules import Kind, Variable
from weather import Note
from xitek.language import Language
from xitek.process import Values
from xitek.wheat.calendar import season_day
from xitek.wheat.farm import Farm
from xitek.wheat.itinerary import Combining, Figure
from xitek.wheat.keys import Delay, Euros, InPrices, InRanges, InStages, Range, Usual
from xitek.wheat.lever import Lever
from xitek.wheat.season import Season
from xitek.wheat.stages import Decision, Observation, Opening, WheatStage, after, date, number
from xitek.wheat.what_if import within

CONTRACT_MOISTURE_PCT = 15.0
# A harvest decided by date still waits until a combine can thresh the grain.
COMBINE_MOISTURE_PCT = 20.0

Protein = Annotated[float, Field(ge=5, le=20)]

_OBSERVATIONS = (
    Observation(
        date("J_maturite", "10/06", "20/08"),
        Note("day of maturity"),
        lambda season: season.crop.maturity_day,
    ),
    Observation(
        number("humidite", 25, 50, 1, "%"),
        Note("grain moisture at maturity, %"),
        lambda season: season.crop.grain_moisture_pct,
        decimals=1,
    ),
    Observation(
        number("verse", 0, 100, 5, "%"),
        Note("lodged area, %"),
        lambda season: 100 * season.crop.lodged_fraction,
    ),
)


class Harvest(Lever):
    harvest: InStages[Literal["humidite_recolte", "date_recolte"]] = "humidite_recolte"
    """Decide the harvest by grain moisture ("humidite_recolte") or by day ("date_recolte")."""
    humidite_recolte: InRanges[Range[Annotated[float, Field(ge=12, le=30)]]] = (14, 20)
    """Combine once the grain is this dry, in %."""
    date_recolte: InRanges[Range[Delay]] = (0, 30)
    """Days after J_maturite."""
    wheat_eur_t: InPrices[Annotated[float, Field(ge=10, le=5000), Usual(80, 600, "€/t")]] = 190
    """Milling wheat at 15 % moisture and the reference protein."""
    protein_eur_t_point: InPrices[Annotated[Euros, Usual(0.8, 30, "€/t")]] = 4
    """Bonus or penalty for each point of protein from the reference."""
    protein_reference_pct: InPrices[Protein] = 11.5
    """Protein that earns neither."""
    protein_ceiling_pct: InPrices[Protein] = 12.5
    """Protein past which the bonus stops growing."""
    contract_protein_pct: InPrices[Protein | None] = Field(default=None, examples=[11.5])
    """The protein that a contract asks for. Without it: the reference."""
    contract_premium_eur_t: InPrices[Annotated[Euros, Usual(1, 100, "€/t")]] = 0
    """Paid on milling wheat that reaches the contract's protein."""
    contract_downgrade_eur_t: InPrices[Annotated[Euros, Usual(1, 100, "€/t")]] = 0
    """Lost on wheat that falls short of it."""
    feed_discount_eur_t: InPrices[Annotated[Euros, Usual(4, 100, "€/t")]] = 20
    """Lost on grain downgraded to feed by sprouting or a low test weight."""
    drying_eur_t_point: InPrices[Annotated[Euros, Usual(0.8, 20, "€/t")]] = 3.5
    """For each point of moisture above 15 %."""

    measurements: ClassVar = ("humidite", "verse")
    wording: ClassVar = {
        "prices": Note(
            "wheat {wheat_eur_t} €/t, ± {protein_eur_t_point} €/t a point of protein around "
            "{protein_reference_pct} % (up to {protein_ceiling_pct} %), −{feed_discount_eur_t} "
            "€/t as feed; drying {drying_eur_t_point} €/t a point"
        )
    }

    @property
    def milling_protein_pct(self) -> float:
        return self.contract_protein_pct or self.protein_reference_pct

    def described(self, table: str, say: Language) -> str:
        usual = super().described(table, say)
        if table != "prices" or not (self.contract_premium_eur_t or self.contract_downgrade_eur_t):
            return usual
        return say(
            "{prices}; by contract, +{premium:g} €/t from {protein:g} % protein and −{downgrade:g} "
            "€/t under it",
            prices=usual,
            premium=float(self.contract_premium_eur_t),
            protein=float(self.milling_protein_pct),
            downgrade=float(self.contract_downgrade_eur_t),
        )

    def stages(self, farm: Farm) -> Sequence[WheatStage]:
        if self.harvest == "date_recolte":
            variable = Variable(self.harvest, Kind.DATE, *self.date_recolte, 2, anchor="J_maturite")
            meaning = Note("day of harvest")
        else:
            variable = number(self.harvest, *self.humidite_recolte, 1, "%")
            meaning = Note("grain moisture at which to combine, %")
        last_day = season_day("31/08")
        opens, label = (
            Opening(last_day, last_day, Event.MATURITY),
            Note("at maturity"),
        )
        decisions = (Decision(variable, meaning),)
        stage = WheatStage("recolte", label, opens, _OBSERVATIONS, decisions, _combine)
        return [replace(stage, credits_the_crop=True)]

    def income_eur_ha(self, crop: Crop) -> Figure:
        """Grain sold, less its drying. A standing crop is valued as if it came in whole and dry."""
        points = np.minimum(crop.protein_pct, self.protein_ceiling_pct) - self.protein_reference_pct
        wet_points = np.maximum(crop.grain_moisture_pct - CONTRACT_MOISTURE_PCT, 0)
        is_met = crop.protein_pct >= self.milling_protein_pct
        contract_eur_t = np.where(
            is_met, self.contract_premium_eur_t, -self.contract_downgrade_eur_t
        )
        price_eur_t = (
            self.wheat_eur_t
            + self.protein_eur_t_point * points
            + contract_eur_t * (1 - crop.feed_grade)
            # Feed wheat earns no premium, and is downgraded only once.
            + np.minimum(contract_eur_t, -self.feed_discount_eur_t) * crop.feed_grade
            - self.drying_eur_t_point * wet_points * np.isfinite(crop.harvest_day)
        )
        return crop.yield_q_ha / 10 * price_eur_t

    def usual_work(self, season: Season) -> Sequence[Combining]:
        return [Combining(0, CONTRACT_MOISTURE_PCT)]

    def what_if(self, options: Mapping[str, Any]) -> Sequence[Combining]:
        return [Combining(0, within(Note("harvest moisture"), options["harvest_moisture"], 12, 30))]

    def contradictions(self, levers: Sequence[Lever]) -> Iterator[str]:
        if self.protein_ceiling_pct < self.protein_reference_pct:
            yield Note("prices.protein_ceiling_pct is below prices.protein_reference_pct")


def _combine(decided: Values, season: Season) -> list[Combining]:
    day = after(season.crop.maturity_day, decided.get("date_recolte", 0), season.crop.day)
    return [Combining(day, decided.get("humidite_recolte", COMBINE_MOISTURE_PCT))]
