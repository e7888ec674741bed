"""Crops, soils and fertilisers, under the names and codes that advisers give them."""

import re
from collections.abc import Iterable, Mapping

import crop_model
from xitek.farm.cells import words

WINTER_WHEAT = ("ble", "ble-paille-enlevee")
# Codes are those of CAP declarations (Télépac, RPG 2024).
CROPS = {
    "ble": (
        "BTH, blé tendre, blé d'hiver, blé tendre d'hiver, wheat, winter wheat, soft wheat, "
        "soft winter wheat, common wheat, froment, blé meunier, blé panifiable, blé améliorant, "
        "blé biscuitier, blé fourrager, blé de force, blé TH, blé pailles enfouies"
    ),
    "ble-paille-enlevee": "blé pailles exportées, blé pailles ramassées",
    "colza": "CZH, CZP, colza oléagineux, colza érucique, rapeseed, oilseed rape, rape, canola",
    "pois": "PHI, PPR, pea, peas, pois protéagineux",
    "feverole": "FVL, FVP, faba bean, field bean",
    "luzerne": "LUZ, lucerne, alfalfa",
    "betterave": "BTN, betterave sucrière, betterave non fourragère, sugar beet, beet",
    "pomme-de-terre": "PTC, PDT, pomme de terre de consommation, potato, potatoes",
    "orge": "ORH, ORP, escourgeon, orge de brasserie, orge brassicole, orge fourragère, barley",
    "avoine": "AVH, AVP, oats",
    "mais-grain": "grain maize",
    "mais-fourrage": "MIE, maïs ensilage, silage maize, forage maize",
    "tournesol": "TRN, tournesol oléique, tournesol oléagineux, sunflower",
    "lin": "LIF, LIH, LIP, lin fibre, lin textile, lin oléagineux, flax, linseed",
    "ble-de-printemps": "BTP, blé tendre de printemps, spring wheat",
    "ble-dur": "BDH, BDP, durum, durum wheat",
    "triticale": "TTH, TTP",
    "seigle": "SGH, SGP, rye",
    "mais": "MIS, maize, corn",
    "mais-doux": "MID, sweet corn",
    "sorgho": "SOG, sorghum",
    "soja": "SOJ, soya, soybean",
    "lupin": "LDH, LDP, lupin doux",
    "pois-de-conserve": "PHF, petit pois",
    "haricot": "haricot vert, flageolet, green bean",
    "lentille": "LEC, lentil",
    "chanvre": "CHV, hemp",
    "prairie": "PTR, MLG, PPH, prairie temporaire, prairie permanente, grassland, ley",
    "jachere": "JAC, fallow",
}
# A previous crop that the model lacks, and the one with the same effect (Mr) in the balance.
STAND_INS = {
    **dict.fromkeys(("ble-de-printemps", "seigle"), "ble"),
    **dict.fromkeys(("mais", "mais-doux"), "mais-grain"),
    "pois-de-conserve": "pois",
}
_SEASONS = {"hiver", "printemp", "winter", "spring", "h", "semence"}
_MANNERS = {"irrigue", "irriguee", "associe", "bio", "conventionnel"}  # of growing the same crop


def _key(name: str) -> str:
    return " ".join(sorted(words(name)))


def _by_key(others: Mapping[str, str], names: Iterable[str] = ()) -> dict[str, str]:
    spellings = {name: name for name in names} | {n: f"{n}, {o}" for n, o in others.items()}
    return {_key(each): name for name, text in spellings.items() for each in text.split(", ")}


_CROPS = _by_key(CROPS, crop_model.PREVIOUS_CROPS)
_SOILS = _by_key(
    {
        "limon-profond": "deep loam",
        "craie": "chalk",
        "sable": "sableux, sol sableux, sand",
        "limon-argileux": "argilo-limoneux, clay loam",
        "limon-hydromorphe": "limon humide, waterlogged silt",
    },
    crop_model.SOILS,
)
_FERTILISERS = _by_key(
    {
        "ammonitrate": "ammo, ammonium nitrate, ammonitrate 33.5, ammo 33.5, "
        "ammonitrate 33, ammo 33, ammonium nitrate 33.5",
        "ammonitrate 27": "ammo 27, ammonium nitrate 27",
        "uree": "urea, urée 46, urée granulée, urée perlée",
        "solution": "solution azotée, solution 39, solution N, solution 390, "
        "solution N39, solution azotée 39, UAN",
    }
)


def crop_named(text: str) -> str:
    """Our name for "Colza d'hiver", "CZH" or "CZH - Colza". Any other crop keeps its text."""
    if _key(text) in _CROPS:
        return _CROPS[_key(text)]
    for code in re.findall(r"^[A-Z]{3}(?=\W)|(?<=\()[A-Z]{3}(?=\)$)", text):
        if _key(code) in _CROPS:
            return _CROPS[_key(code)]
    crop = _CROPS.get(" ".join(sorted(set(words(text)) - _SEASONS - _MANNERS)), text)
    is_spring_wheat = crop in WINTER_WHEAT and {"printemp", "spring"} & set(words(text))
    return "ble-de-printemps" if is_spring_wheat else crop


def soil_named(text: str) -> str:
    return _SOILS.get(_key(text), text)


def fertiliser_named(text: str) -> str | None:
    return _FERTILISERS.get(_key(text))
