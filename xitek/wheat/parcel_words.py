"""The words in which people describe a parcel, in French or English."""

import re
from collections.abc import Iterator
from typing import Any

from rules.names import did_you_mean, fold
from xitek.wheat.levers.nitrogen.products import ORGANIC_PRODUCTS

NAME, AREA, SOIL, PREVIOUS_CROP = "field", "area_ha", "soil", "previous_crop"
RESERVE, VARIETY, MANURE = "available_water_mm", "variete", "manure"
DOSES = "nitrogen"  # dated, for an outlook

# The first of each heads the column in French.
HEADERS = {
    NAME: ("parcelle", "parcelles", "nom de la parcelle", "nom parcelle", "field name", "champ"),
    AREA: ("surface", "area", "surface ha", "superficie", "ha", "hectares"),
    SOIL: ("sol", "sols", "type de sol", "soil type"),
    PREVIOUS_CROP: ("précédent", "précédent cultural", "culture précédente"),
    RESERVE: ("RU", "RU mm", "réserve utile", "réserve utile mm", "available water"),
    VARIETY: ("variété", "variety"),
    MANURE: ("apport organique", "apports organiques", "effluent", "effluents", "organique"),
    "yield_objective_q_ha": (
        *("objectif de rendement", "objectif", "yield objective", "target yield"),
        *("objectif rendement", "rendement objectif", "objectif q/ha", "rendement visé"),
    ),
    "cover_crop_n_kg_ha": ("effet du couvert", "couvert", "cover crop", "CIPAN", "MrCi"),
    "absorbed_n_kg_ha": ("azote absorbé", "Pi"),
    "irrigation_nitrate_mg_l": ("nitrate de l'eau", "nitrates de l'eau"),
    "planned_irrigation_mm": ("irrigation prévue",),
    DOSES: ("apports d'azote", "apports azote"),
    "reliquat": ("reliquat sortie hiver", "RSH", "reliquat sortie d'hiver", "reliquat azoté"),
}
UNITS = {
    AREA: "ha",
    RESERVE: "mm",
    "yield_objective_q_ha": "q/ha",
    "irrigation_nitrate_mg_l": "mg/l",
    "planned_irrigation_mm": "mm",
    **dict.fromkeys(("cover_crop_n_kg_ha", "absorbed_n_kg_ha", "reliquat"), "kg N/ha"),
}
# Other names of built-in soils and previous crops.
SYNONYMS = {
    "limon-profond": ("deep loam", "limons profonds"),
    "craie": ("chalk",),
    "colza": ("rapeseed", "oilseed rape", "rape", "colza d'hiver"),
    "pois": ("pea", "peas", "pois protéagineux"),
    "feverole": ("faba bean", "field bean"),
    "luzerne": ("lucerne", "alfalfa"),
    "betterave": ("betteraves", "betterave sucrière", "sugar beet", "beet"),
    "pomme-de-terre": ("pommes de terre", "potato", "potatoes"),
    "ble": ("blé tendre", "blé d'hiver", "blé tendre d'hiver", "wheat"),
    "orge": ("orge d'hiver", "orge de printemps", "escourgeon", "barley"),
    "avoine": ("oats",),
    "mais-grain": ("grain maize",),
    "mais-fourrage": ("maïs ensilage", "silage maize", "forage maize"),
    "tournesol": ("sunflower",),
    "lin": ("flax", "linseed"),
}
PRODUCTS = {name: name for name in ORGANIC_PRODUCTS} | {"lisier": "slurry", "fumier": "manure"}
NOTHING = ("0", "non", "no", "none", "aucun", "aucune", "sans", "neant")

_DAY_MONTH = re.compile(r"(\d{1,2}/\d{1,2})(/\d{2,4})?")
_AMOUNT = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)?")
_OTHER_UNIT = re.compile(r"\d\s*(kg|u|unit\w*|q|l)\b", re.IGNORECASE)
_SPREADING = 'write a product and its t/ha or m³/ha, as in "lisier 30" or "fumier 25 10/09"'


def spreadings(text: str) -> Iterator[dict[str, Any]]:
    """From "fumier 25 t + 30 m3 de lisier le 01/03" to the tables of the key `manure`."""
    if fold(text) in NOTHING:
        return
    for part in re.split(r"[+;&]|,\s+(?=\D)|\b(?:et|and)\b", text):
        days = [day for day, _ in _DAY_MONTH.findall(part)]
        amounts = _AMOUNT.findall(_DAY_MONTH.sub(" ", part))
        products = products_in(part)
        if not products and (word := re.search(r"[^\W\d]{4,}", part)):
            raise ValueError(f"{word[0]} is unknown{did_you_mean(word[0], PRODUCTS)}")
        if not products or len(amounts) != 1 or len(days) > 1 or _OTHER_UNIT.search(part):
            raise ValueError(_SPREADING)
        if t_ha := float(amounts[0].replace(",", ".")):
            yield {"product": products[0], "t_ha": t_ha, "date": days[0] if days else None}


def products_in(text: str) -> list[str]:
    words = (fold(word).removesuffix("s") for word in re.findall(r"[^\W\d]+", text))
    return [PRODUCTS[word] for word in words if word in PRODUCTS]
