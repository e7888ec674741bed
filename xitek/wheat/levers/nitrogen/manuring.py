"""A spreading of an organic product: its worth in the balance, its ban, and its simulation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crop_model import DEFINITIONS, Input
from rules.dates import YEAR_DAYS
from xitek.language import Note
from xitek.language.labels import label
from xitek.wheat.calendar import day_month, season_day
from xitek.wheat.itinerary import Application, Figure
from xitek.wheat.levers.nitrogen.law import Law
from xitek.wheat.levers.nitrogen.products import FIRST_ON_STUBBLE, ORGANIC_PRODUCTS, Spreading

USUAL_DAY, USUAL_DAY_OF_LIQUIDS = season_day("10/09"), season_day("01/03")
MOST_KG_HA = 1500  # more is a slip of unit, and past what the crop model takes


@dataclass(frozen=True)
class Manuring:
    """A spreading, with the programme's figures for what the user did not give.

    One on the summer's stubble has the first `day` of the season. `quick_share` of its nitrogen
    acts as a fertiliser, and `ban` tells of a date that the programme forbids.
    """

    product: str
    t_ha: float
    day: int
    n_kg_t: float
    keq: float
    quick_share: float
    ban: Note | None

    @classmethod
    def of(cls, given: Spreading, law: Law, opening_day: int) -> Self:
        """What is spread before the balance opens is partly in the reliquat, and counts less."""
        name, organic = given.product, ORGANIC_PRODUCTS[given.product]
        date, opening_day = given.date, law.keq_after_from or opening_day
        if date is None:
            date = max(USUAL_DAY_OF_LIQUIDS, opening_day) if organic.is_liquid else USUAL_DAY
        day = 0 if date >= FIRST_ON_STUBBLE else date
        keqs = law.keq_before if day < opening_day else law.keq_after
        n_kg_t, keq = (
            given.n_kg_t or law.n_kg_t[name],
            keqs[name] if given.keq is None else given.keq,
        )
        ammonium = organic.ammonium if given.ammonium_kg_t is None else given.ammonium_kg_t / n_kg_t
        quick_share = ammonium + organic.quick * (1 - ammonium)
        return cls(name, given.t_ha, day, n_kg_t, keq, quick_share, _ban(name, date, law))

    @property
    def unit(self) -> str:
        return "m³/ha" if ORGANIC_PRODUCTS[self.product].is_liquid else "t/ha"

    @property
    def total_kg_ha(self) -> float:
        return self.t_ha * self.n_kg_t

    @property
    def effective_kg_ha(self) -> float:
        """Xa of the balance: the mineral fertiliser that it replaces."""
        return self.total_kg_ha * self.keq

    @property
    def excess(self) -> Note | None:
        """A note if no field can have received as much."""
        if self.total_kg_ha <= MOST_KG_HA:
            return None
        return Note(
            "{product} would bring {kg_ha:,.0f} kg N/ha: check its amount and its content"
        ).format(product=label("choice", self.product), kg_ha=self.total_kg_ha)

    def stand_ins(self) -> dict[Input, tuple[float, float]]:
        """The amounts of the model's products that hold as much nitrogen, and as much of it quick.

        Each comes with the real tonnes that it stands for. The blend is of slurry and of manure or,
        for a compost, green compost. Past the share of either, the product is all of that one.
        """
        slow = Input.COMPOST if ORGANIC_PRODUCTS[self.product].is_composted else Input.MANURE
        ends = [
            _figure(each, "ammonium") / _figure(each, "nitrogen") for each in (slow, Input.SLURRY)
        ]
        as_slurry = round(float(np.interp(self.quick_share, ends, [0, 1])), 6)
        return {
            input: (share * self.total_kg_ha / _figure(input, "nitrogen"), share * self.t_ha)
            for input, share in ((Input.SLURRY, as_slurry), (slow, 1 - as_slurry))
            if share
        }


@dataclass(frozen=True)
class StandIn(Application):
    """One of the model's organic products, in place of `real_t_ha` of another."""

    real_t_ha: Figure

    @staticmethod
    def paid_t_ha(spread: Application) -> Figure:
        """The tonnes to pay for. A user's lever may spread the model's own products."""
        if isinstance(spread, StandIn):
            return spread.real_t_ha * np.greater(spread.amount, 0)
        return spread.amount


def _figure(input: Input, name: str) -> float:
    return DEFINITIONS[f"organic.{input.name.lower()}_{name}"].value


def _ban(product: str, date: int, law: Law) -> Note | None:
    period = law.type_1_banned if ORGANIC_PRODUCTS[product].legal_type == 1 else law.type_2_banned
    if not period or (date - period[0]) % YEAR_DAYS > (period[1] - period[0]) % YEAR_DAYS:
        return None
    return Note(
        "{product} on {day}: the programme bans it on wheat from {first} to {last}.",
        product=label("choice", product),
        day=day_month(date),
        first=day_month(period[0]),
        last=day_month(period[1]),
    )
