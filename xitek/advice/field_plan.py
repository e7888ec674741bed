"""A field's fertiliser plan: its passes, whether done or to come, and its balance."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from xitek.farm import FieldSeason
from xitek.farm.amounts import PRODUCTS
from xitek.farm.schema import AREA
from xitek.language import Note
from xitek.wheat.farm import Parcel
from xitek.wheat.lever import Term


class Status(StrEnum):
    DONE = "done"
    PLANNED = "planned"
    STEERED = "steered"


@dataclass(frozen=True)
class Pass:
    """A dose of mineral nitrogen. The readings that are `awaited` settle one that is steered.

    Unless it `is_dated`, its date is that of an ordinary year, and its `timing` decides.
    """

    stage: str
    status: Status
    nitrogen_kg_ha: float
    low_kg_ha: float
    high_kg_ha: float
    date: datetime.date | None
    product: str
    is_dated: bool = True
    timing: str = ""
    awaited: tuple[str, ...] = ()

    @property
    def in_product(self) -> Note:
        return PRODUCTS[self.product].rate(self.nitrogen_kg_ha)

    @property
    def steering(self) -> str:
        """A sentence on the range of a steered dose, and on what will settle it."""
        if self.status is not Status.STEERED:
            return ""
        return Note("The dose {timing} will be {low:g} to {high:g} kg N/ha, by {causes}.").format(
            timing=self.timing,
            low=self.low_kg_ha,
            high=self.high_kg_ha,
            causes=self.awaited or [Note("the earlier doses")],
        )


@dataclass(frozen=True)
class FieldPlan:
    """A field that can have no plan has no `parcel`, and its `notes` say why.

    `terms` are those of its balance, unless that was typed. The symbols of those that come from
    a simulation are in `simulated`. A steered pass may be of 0 kg, unless a reading calls for it.
    `checks` are those of its notes that tell how the rules suit its kind of field.
    """

    season: FieldSeason
    notes: Sequence[str]
    parcel: Parcel | None = None
    passes: Sequence[Pass] = ()
    balance_kg_ha: float = math.nan
    terms: Sequence[Term] = ()
    simulated: frozenset[str] = frozenset()
    variety: str = ""
    usual_sowing_day: float = 0
    checks: Sequence[str] = ()
    is_practice: bool = False

    @property
    def area_ha(self) -> float:
        """NaN if it is not given."""
        return float(self.season.description.get(AREA, math.nan))

    @property
    def total_kg_ha(self) -> float:
        return sum(each.nitrogen_kg_ha for each in self.passes)


class Order(NamedTuple):
    """What is left to spread of a product, in its `unit`, and as readings may lower or raise it."""

    product: str
    unit: str
    amount: int
    least: int
    most: int
    nitrogen_kg: int


def orders_for(plans: Iterable[FieldPlan]) -> list[Order]:
    """Of the fields that give their area."""
    left: dict[str, list[tuple[float, ...]]] = {}
    for plan in (plan for plan in plans if plan.area_ha > 0):
        for each in (each for each in plan.passes if each.status is not Status.DONE):
            kg_ha = each.nitrogen_kg_ha, each.low_kg_ha, each.high_kg_ha
            left.setdefault(each.product, []).append(tuple(kg * plan.area_ha for kg in kg_ha))
    orders = []
    for name, passes in left.items():
        product, kg = PRODUCTS[name], [sum(column) for column in zip(*passes, strict=True)]
        amount, least, most = (round(product.amount(each)) for each in kg)
        orders.append(Order(name, product.unit, amount, least, most, round(kg[0])))
    return orders
