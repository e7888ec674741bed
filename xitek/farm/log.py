"""A table with a row for each pass, mineral or organic: its date, its product and its amount."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from xitek.farm.cells import EMPTY, plain_date, worth
from xitek.farm.columns import Column, Heading, Schema
from xitek.farm.names import fertiliser_named
from xitek.farm.operations import NITROGEN_UNIT
from xitek.farm.rows import Cell
from xitek.farm.schema import ANY_DATE, COLUMNS, DETAIL, DOSES, MANURE, MANURE_DATE

_HEADERS = {
    "date": "date d'apport, date d'épandage, date d'intervention, date de l'opération, jour, day",
    "product": "produit, engrais, fertilisant, intrant, forme, type d'engrais, nom du produit, "
    "nature du fertilisant, fertiliser, fertilizer",
    "amount": "dose, quantité, dose produit, quantité produit, dose épandue, quantité épandue, "
    "dose/ha, quantité/ha, rate",
    "unit": "unité",
    "dose N": "dose d'azote, dose kg N/ha, dose u/ha, dose u, unités N, unités d'azote, uN, "
    "N apporté, azote apporté",
    "N": "azote, N total, azote total, kg N/ha",  # a soil's, unless a product is named
}
_UNCLAIMED = (None, *(COLUMNS[name] for name in (ANY_DATE, MANURE_DATE, DETAIL)))
_SCHEMA = Schema(Column(n, tuple(h.split(", ")), unit="any") for n, h in _HEADERS.items())


@dataclass(frozen=True)
class Log:
    """Where each part of a pass stands, and the header and unit of its amount."""

    places: dict[str, int]
    header: str
    unit: str

    @classmethod
    def among(cls, headings: Sequence[Heading]) -> Self | None:
        if any(each.column is COLUMNS[MANURE] for each in headings):
            return None
        own = [_SCHEMA.heading(h.text if h.column in _UNCLAIMED else "") for h in headings]
        found = [(each.column.name, place) for place, each in enumerate(own) if each.column]
        places = dict(found)
        amounts = ("amount", "dose N", "N") if "product" in places else ("dose N",)
        kind = next((name for name in amounts if name in places), None)
        if not kind or "date" not in places or len(places) < len(found):
            return None
        # Beside a dose of nitrogen, a unit is that of some other column.
        names = ("date", "product", "unit") if kind == "amount" else ("date", "product")
        parts = {name: places[name] for name in names if name in places}
        amount = own[places[kind]]
        unit = NITROGEN_UNIT if kind != "amount" and worth(amount.unit, NITROGEN_UNIT) else ""
        return cls(parts | {"amount": places[kind]}, amount.text, unit or amount.unit)

    def cell(self, texts: Sequence[str]) -> Cell | None:
        """The row's pass, as a cell that lists doses or spreadings would give it."""
        said = {name: texts[n] for name, n in self.places.items() if texts[n].lower() not in EMPTY}
        date, product, amount = (said.get(name, "") for name in ("date", "product", "amount"))
        if not (date or product or amount):
            return None
        if amount[-1:].isdigit():
            amount = f"{amount} {said.get('unit', self.unit)}".strip()
        if product and not fertiliser_named(product):
            return Heading(self.header, COLUMNS[MANURE]), f"{product} {amount} {plain_date(date)}"
        dose = f"{amount} de {product}" if product else amount
        return Heading(self.header, COLUMNS[DOSES]), f"{plain_date(date)}={dose}"
