"""Fertilisers and organic products, under the names that users give them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from crop_model import Input
from xitek.errors import InputError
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
LAST_SPREADING, FIRST_ON_STUBBLE = season_day("31/05"), season_day("01/07")


@dataclass(frozen=True)
class Organic:
    """Its nitrogen (Arvalis), and the share of it that is worth mineral N (Keq, recalled)."""

    simulated_as: Input | None
    n_kg_t: float
    autumn_keq: float
    spring_keq: float
    usual_day: int

    @property
    def input(self) -> Input:
        if self.simulated_as is None:
            raise InputError(
                "the crop model simulates no organic product but pig slurry, cattle manure and "
                "green compost"
            )
        return self.simulated_as


ORGANIC_PRODUCTS = {
    "slurry": Organic(Input.SLURRY, 3.5, 0.1, 0.55, season_day("01/03")),
    "manure": Organic(Input.MANURE, 7.0, 0.1, 0.15, season_day("10/09")),
    "compost": Organic(Input.COMPOST, 8.3, 0.05, 0.05, season_day("10/09")),
}
# The balance also values these on a real field. Their figures are the defaults of the regional
# orders of Grand Est, Nouvelle-Aquitaine, Poitou-Charentes and Auvergne-Rhône-Alpes, from copies.
ALL_PRODUCTS = ORGANIC_PRODUCTS | {
    "cattle-slurry": Organic(None, 3.2, 0.1, 0.5, season_day("01/03")),
    "pig-manure": Organic(None, 7.2, 0.1, 0.2, season_day("10/09")),
    "poultry-manure": Organic(None, 22.0, 0.1, 0.45, season_day("10/09")),
    "droppings": Organic(None, 30.0, 0.1, 0.45, season_day("10/09")),
    "digestate": Organic(None, 6.0, 0.17, 0.69, season_day("01/03")),
    "vinasse": Organic(None, 20.0, 0.15, 0.45, season_day("10/09")),
    "cattle-compost": Organic(None, 8.0, 0.05, 0.1, season_day("10/09")),
}


def _not_in_june(day: int) -> int:
    if LAST_SPREADING < day < FIRST_ON_STUBBLE:
        raise InputError("an organic product is spread from 01/07 to 31/05, and not in June")
    return day


class Spreading(Section):
    """Pig slurry, cattle manure or green compost. A cubic metre of slurry weighs a tonne."""

    product: Annotated[str, named(ORGANIC_PRODUCTS, lisier="slurry", fumier="manure")]
    t_ha: float = Field(gt=0, le=150)
    date: Annotated[Date, AfterValidator(_not_in_june)] | None = None

    @property
    def organic(self) -> Organic:
        return ALL_PRODUCTS[self.product]

    @property
    def day(self) -> int:
        """The day of the season. A spreading on the summer's stubble counts on its first."""
        if self.date is None:
            return self.organic.usual_day
        return 0 if self.date >= FIRST_ON_STUBBLE else self.date

    @property
    def equivalent_kg_ha(self) -> float:
        """Xa of the balance: the mineral fertiliser that it replaces."""
        organic = self.organic
        keq = organic.autumn_keq if self.day < END_OF_WINTER else organic.spring_keq
        return self.t_ha * organic.n_kg_t * keq
