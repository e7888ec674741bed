"""Fertilisers and organic products, under the names that users give them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from crop_model import Input
from xitek.wheat.calendar import season_day
from xitek.wheat.keys import Date, Section, named

FERTILISERS = {"ammonitrate": Input.NITROGEN, "uree": Input.UREA, "solution": Input.SOLUTION}
Fertiliser = Annotated[
    str,
    named(FERTILISERS, urea="uree", ammonium_nitrate="ammonitrate", solution_azotee="solution"),
]
# Of a kg of N as ammonitrate: 1.02 and 1.10 € against 1.36 in French quotes of early 2025.
UREA_PRICE_SHARE, SOLUTION_PRICE_SHARE = 0.75, 0.81

END_OF_WINTER = season_day("01/02")


@dataclass(frozen=True)
class Organic:
    """Its nitrogen (Arvalis), and the share of it that is worth mineral N (Keq, recalled)."""

    input: Input
    n_kg_t: float
    autumn_keq: float
    spring_keq: float
    usual_day: int


ORGANIC_PRODUCTS = {
    "slurry": Organic(Input.SLURRY, 3.5, 0.1, 0.55, season_day("01/03")),
    "manure": Organic(Input.MANURE, 7.0, 0.1, 0.15, season_day("10/09")),
    "compost": Organic(Input.COMPOST, 8.3, 0.05, 0.05, season_day("10/09")),
}


class Spreading(Section):
    """Pig slurry, cattle manure or green compost. A cubic metre of slurry weighs a tonne."""

    product: Annotated[str, named(ORGANIC_PRODUCTS, lisier="slurry", fumier="manure")]
    t_ha: float = Field(gt=0, le=150)
    date: Annotated[Date, Field(le=season_day("31/05"))] | None = None

    @property
    def organic(self) -> Organic:
        return ORGANIC_PRODUCTS[self.product]

    @property
    def day(self) -> int:
        return self.organic.usual_day if self.date is None else self.date

    @property
    def equivalent_kg_ha(self) -> float:
        """Xa of the balance: the mineral fertiliser that it replaces."""
        organic = self.organic
        keq = organic.autumn_keq if self.day < END_OF_WINTER else organic.spring_keq
        return self.t_ha * organic.n_kg_t * keq
