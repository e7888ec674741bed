"""Fertilisers and organic products, under the names that users give them."""

from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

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

LAST_SPREADING, FIRST_ON_STUBBLE = season_day("31/05"), season_day("01/07")
OTHER = "other"
MOST_T_HA = 150


class Organic(NamedTuple):
    """What no programme changes of an organic product. Its content and Keq are the programme's.

    `legal_type` sets its calendar. The shares serve the simulation, and are recalled: `ammonium`
    is of all its nitrogen, and `quick` of the rest, for what is released within weeks, such as
    uric acid.
    """

    legal_type: int
    ammonium: float
    quick: float = 0.0
    is_liquid: bool = False
    is_composted: bool = False
    is_from_livestock: bool = True


ORGANIC_PRODUCTS = {
    "slurry": Organic(2, 2.5 / 3.5, is_liquid=True),
    "cattle-slurry": Organic(2, 0.5, is_liquid=True),
    "manure": Organic(1, 1 / 7),
    "pig-manure": Organic(1, 0.25),
    "poultry-manure": Organic(2, 0.2, quick=0.4),
    "droppings": Organic(2, 0.1, quick=0.5),
    "digestate": Organic(2, 0.7, is_liquid=True, is_from_livestock=False),
    "vinasse": Organic(2, 0.03, quick=0.5, is_from_livestock=False),
    "sludge": Organic(2, 0.1, quick=0.4, is_from_livestock=False),
    "cattle-compost": Organic(1, 0.08, is_composted=True),
    "compost": Organic(1, 0.5 / 8.3, is_composted=True, is_from_livestock=False),
    OTHER: Organic(2, 0.2, is_from_livestock=False),
}
FRENCH_NAMES = {
    **dict.fromkeys(("lisier", "lisier de porcs"), "slurry"),
    "lisier de bovins": "cattle-slurry",
    **dict.fromkeys(("fumier", "fumier de bovins"), "manure"),
    "fumier de porcs": "pig-manure",
    "fumier de volailles": "poultry-manure",
    **dict.fromkeys(("fientes sèches", "fientes", "fientes de volailles"), "droppings"),
    **dict.fromkeys(("digestat liquide", "digestat"), "digestate"),
    **dict.fromkeys(("vinasse de betterave", "vinasse"), "vinasse"),
    **dict.fromkeys(("boues pâteuses", "boues urbaines", "boues de station", "boues"), "sludge"),
    **dict.fromkeys(("compost de fumier de bovins", "compost de bovins"), "cattle-compost"),
    **dict.fromkeys(("compost", "compost vert"), "compost"),
}
Product = Annotated[str, named(ORGANIC_PRODUCTS, autre=OTHER, **FRENCH_NAMES)]
Content = Annotated[float, Field(gt=0, le=150)]
Keq = Annotated[float, Field(ge=0, le=1)]


def _not_in_june(day: int) -> int:
    if LAST_SPREADING < day < FIRST_ON_STUBBLE:
        raise InputError("an organic product is spread from 01/07 to 31/05, and not in June")
    return day


class Spreading(Section):
    """An organic product as a user gives it. A cubic metre weighs a tonne."""

    product: Product
    t_ha: float = Field(gt=0, le=MOST_T_HA)
    date: Annotated[Date, AfterValidator(_not_in_june)] | None = None
    n_kg_t: Content | None = None
    ammonium_kg_t: float | None = Field(default=None, ge=0, le=150)
    keq: Keq | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.product == OTHER and (self.n_kg_t is None or self.keq is None):
            raise InputError("a product that XITEK does not list needs its nitrogen and its Keq")
        if (self.ammonium_kg_t or 0) > (self.n_kg_t or 0):
            raise InputError("give its total nitrogen too, which includes its ammonium")
        return self
