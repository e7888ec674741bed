"""The columns of a fields table."""

import math
from collections.abc import Iterable, Iterator

from rules import Kind, Variable
from xitek.farm.cells import words
from xitek.farm.columns import Column, Holds, Schema
from xitek.farm.operations import ANALYSIS, NITROGEN_UNIT, names_a_product
from xitek.farm.record import MILESTONES, Work, decision_names
from xitek.language import Note
from xitek.wheat.keys import Usual
from xitek.wheat.levers import LEVERS

NAME, YEAR, AREA, CROP = "field", "harvest_year", "area_ha", "crop"
SOIL, PREVIOUS_CROP, RESERVE = "soil", "previous_crop", "available_water_mm"
OBJECTIVE, MANURE, DOSES, VARIETY = "yield_objective_q_ha", "manure", "nitrogen", "variete"
# Columns that only complete another: the name, the manure or the soil test.
BLOCK, HORIZON, MANURE_DATE, DETAIL = "ilot", "horizon", "date_manure", "manure_amount"
ANY_DATE = "date"
ANALYSED = {f"manure_{key}": symbol for key, symbol in ANALYSIS.items()}
RAIN_SINCE_TEST, TOTAL_NITROGEN = "rain_since_reliquat_mm", "cumul_N"
HARVESTED = ("yield_q_ha", "protein_pct")

# The keys of the study's [field] table that a row may set otherwise.
LEVER_OF = {key: v for v in LEVERS for key, table in v.tables().items() if table == "field"}
OF_THE_PARCEL = (NAME, AREA, SOIL, PREVIOUS_CROP, RESERVE, *LEVER_OF)
DESCRIPTION = (AREA, CROP, SOIL, PREVIOUS_CROP, RESERVE, *(k for k in LEVER_OF if k != MANURE))
DESCRIPTION += (RAIN_SINCE_TEST,)
USUALLY_GIVEN = (NAME, AREA, SOIL, PREVIOUS_CROP, OBJECTIVE, VARIETY, "date_semis", MANURE)
NOT_STORED = (
    YEAR,
    BLOCK,
    HORIZON,
    MANURE_DATE,
    DETAIL,
    *ANALYSED,
    ANY_DATE,
)  # as cells of their own
# What a field keeps from year to year, and what it keeps from one wheat to the next.
LASTING = (AREA, SOIL, RESERVE, "irrigation_nitrate_mg_l")
LASTING_IN_WHEAT = (OBJECTIVE, "cau", "aims_at_protein", "Mh", "Rf")

# The headers that advice adds to a fields table, and that are not read back.
ANSWERS = {"balance_kg_ha": Note("balance_kg_ha"), "rule": Note("rule"), "note": Note("note")}
TOTAL = Note("{name} for the field ({unit})")

STAGES = {
    "semis": Work.SOWING,
    **dict.fromkeys(("N1", "N2", "N3", "N4", "N"), Work.NITROGEN),
    **dict.fromkeys(("T1", "T2", "T3"), Work.FUNGICIDE),
    **{"regulateur": Work.REGULATOR, "eau": Work.IRRIGATION, "recolte": Work.HARVEST},
}
# Each decision's stage, and whether it is the date (0), the amount (1) or the product (2).
DECISIONS = {
    name: (stage, rank)
    for stage, kind in STAGES.items()
    for rank, name in enumerate(decision_names(stage))
    if rank < 2 or kind in (Work.SOWING, Work.NITROGEN)
}
# Measurements that may have a date, in a column of its own or as in "20/04=0,9 05/05=0,85".
DATED = (
    *("reliquat", "N_sol", "INN", "Nb_pieds", "BA_1cm", "reserve_eau", "stade"),
    *("septoriose", "rouille_jaune"),
)
LAYERED = ("reliquat", "N_sol")
LISTS = {DOSES: Work.NITROGEN, "irrigation": Work.IRRIGATION}
# The month from which a date is for the next harvest, where that is not September.
OPENING_MONTHS = {MANURE: 7, MANURE_DATE: 7, "date_recolte": 10, "J_maturite": 10}
OPENING_MONTHS |= {"J_recolte": 10, "date_couvert": 12}

_HEADERS = {
    NAME: "parcelle, nom de la parcelle, field name, libellé parcelle, parcel, parcel name",
    YEAR: "récolte, année de récolte",
    BLOCK: "îlot, numéro îlot, NUMERO_I, code îlot, îlot PAC, numéro îlot PAC",
    AREA: "surface, area, superficie, ha, hectares",
    CROP: "culture, culture N, culture principale, culture en place, culture prévue, "
    "culture actuelle, culture de l'année, type de culture, assolement",
    SOIL: "sol, type de sol, soil type, nature du sol",
    PREVIOUS_CROP: "précédent, précédent cultural, culture précédente, culture N-1, précédent N-1, "
    "preceding crop",
    RESERVE: "RU, réserve utile, available water",
    OBJECTIVE: "objectif de rendement, objectif, yield objective, target yield, rendement visé, "
    "rendement prévu, rendement prévisionnel, yield goal",
    MANURE: "apport organique, effluent, organique, fumure organique, type d'effluent, "
    "produit organique, fertilisation organique, amendement organique, effluent 1, effluent 2",
    MANURE_DATE: "date d'épandage, date effluent, date apport organique, date fumure organique, "
    "date épandage effluent, spreading date, période d'épandage, date effluent 1, date effluent 2",
    DETAIL: "dose effluent, quantité effluent, dose organique, quantité épandue, dose épandue, "
    "dose, quantité, unité, amount, tonnage, volume",
    "manure_n_kg_t": "teneur effluent, teneur en azote, teneur N, teneur, N content",
    "manure_ammonium_kg_t": "teneur NH4, teneur en azote ammoniacal, ammonium content",
    "manure_keq": "Keq, KeqN, coefficient d'équivalence",
    "cover_crop_n_kg_ha": "effet du couvert, couvert, cover crop, CIPAN, MrCi",
    "Mh": "Mh, minéralisation de l'humus",
    "Rf": "Rf, reliquat à la fermeture du bilan",
    "Mhp": "Mhp, effet prairie, retournement de prairie",
    RAIN_SINCE_TEST: "pluie depuis le reliquat, pluie depuis le prélèvement, rain since reliquat",
    "absorbed_n_kg_ha": "azote absorbé, Pi",
    "irrigation_nitrate_mg_l": "nitrate de l'eau",
    "planned_irrigation_mm": "irrigation prévue",
    DOSES: "apports d'azote",
    "irrigation": "tours d'eau, apports d'eau",
    "date_semis": "date de semis, sowing date, semé le",
    VARIETY: "variété, variety",
    "densite": "densité, densité de semis, sowing density",
    "date_recolte": "date de récolte, harvest date",
    "reliquat": "reliquat, reliquat sortie hiver, RSH, reliquat azoté, reliquat total, RSH total, "
    "reliquat azoté sortie hiver, reliquat mesuré, Ri",
    "date_reliquat": "date du reliquat, date RSH, date de prélèvement, prélevé le, "
    "date prélèv., sampling date",
    "J_1cm": "J_1cm, épi 1 cm, date épi 1 cm",
    "J_epiaison": "J_epiaison, date d'épiaison",
    HORIZON: "horizon, profondeur de l'horizon, couche, layer",
    "yield_q_ha": "rendement, yield, rendement réalisé, rendement réel, rendement obtenu",
    "protein_pct": "protéines, protein, taux de protéines, teneur en protéines, prot, "
    "taux protéique",
    TOTAL_NITROGEN: "azote apporté, azote total apporté, total azote apporté, N apporté, "
    "dose totale d'azote, dose totale N, azote minéral apporté, nitrogen applied",
}
_VAGUE = {
    NAME: "champ, nom, libellé, name, désignation, numéro parcelle, NUMERO_P, code parcelle, "
    "ID_PARCEL, id parcelle, field id, référence parcelle, lieu-dit",
    YEAR: "campagne, campagne culturale, année, year, season, millésime",
    AREA: "SAU, SURF_PARC, surface parcelle, surface cultivée, surface graphique, surface PAC, "
    "surface admissible, surface déclarée, SURF_ADM, contenance",
    CROP: "code culture, production, CODE_CULTU, libellé culture, nom de la culture, espèce",
    PREVIOUS_CROP: "code précédent",
    "date_semis": "semis",
    TOTAL_NITROGEN: "azote total, dose d'azote, dose N, dose totale, fertilisation azotée, "
    "unités d'azote, total nitrogen",
    "reliquat": "azote minéral, N minéral, Nmin, azote minéral total, N minéral total",
}
_PASSES = {
    "N1": "N1, apport N1, apport 1, 1er apport, premier apport",
    "N2": "N2, apport N2, apport 2, 2e apport, 2ème apport, deuxième apport, second apport",
    "N3": "N3, apport N3, apport 3, 3e apport, 3ème apport, troisième apport",
    "N4": "N4, apport N4, apport 4, 4e apport, 4ème apport, quatrième apport",
}
_OF_A_PASS = {"qt": ("", "dose"), "date": ("date",), "engrais": ("engrais", "forme", "produit")}
_VAGUE |= {
    f"{kind}_{stage}": ", ".join(f"{w} {name}" for w in starts for name in names.split(", "))
    for stage, names in _PASSES.items()
    for kind, starts in _OF_A_PASS.items()
}
# The unit of each number, and the least and the most that a real field can show.
_NUMBERS: dict[str, tuple[str, float, float]] = {
    AREA: ("ha", 0.001, 100_000),
    RESERVE: ("mm", 15, 450),
    **dict.fromkeys(("Mh", "Rf"), (NITROGEN_UNIT, 0, 150)),
    "Mhp": (NITROGEN_UNIT, 0, 100),
    RAIN_SINCE_TEST: ("mm", 0, 600),
    "densite": ("/m²", 10, 1500),
    **{f"qt_{s}": (NITROGEN_UNIT, 0, 1000) for s, kind in STAGES.items() if kind is Work.NITROGEN},
    **{f"qt_{stage}": ("dose", 0, 10) for stage in ("T1", "T2", "T3", "regulateur")},
    **dict.fromkeys(("qt_eau", "cumul_eau", "reserve_eau"), ("mm", 0, 1000)),
    **dict.fromkeys(("reliquat", "N_sol", "bilan", "cumul_N"), (NITROGEN_UNIT, 0, 1000)),
    **dict.fromkeys(("pluie_prevue", "pluie_7j", "pluie_21j", "pluie_floraison"), ("mm", 0, 1000)),
    **dict.fromkeys(("humidite", "verse", "septoriose", "rouille_jaune", "deficit"), ("%", 0, 100)),
    **dict.fromkeys(("stade", "apports_N", "note_maladies"), ("", 0, 100)),
    **dict.fromkeys(("risque_verse", "risque_fusariose"), ("", 0, 100)),
    **dict.fromkeys(("jours_sans_N", "jours_sans_eau"), ("jours", 0, 365)),
    "reliquat_recolte": (NITROGEN_UNIT, 0, 1000),
    "INN": ("", 0, 4),
    "Nb_pieds": ("/m²", 0, 1500),
    "BA_1cm": ("g/m²", 0, 1000),
    "humidite_recolte": ("%", 5, 50),
    "yield_q_ha": ("q/ha", 0, 200),
    "protein_pct": ("%", 5, 25),
}
_UNIT_ENDINGS = {"_q_ha": "q/ha", "_n_kg_ha": NITROGEN_UNIT, "_mg_l": "mg/l", "_mm": "mm"}


def usual_ranges(key: str) -> list[Usual]:
    marks = LEVER_OF[key].model_fields[key].metadata if key in LEVER_OF else ()
    return [mark for mark in marks if isinstance(mark, Usual)]


def _column(name: str) -> Column:
    holds, (unit, low, high) = Holds.TEXT, _NUMBERS.get(name, ("", 0, math.inf))
    key = LEVER_OF[name].model_fields[name] if name in LEVER_OF else None
    if name in _NUMBERS:
        holds = Holds.NUMBER
    elif name.startswith(("date", "J_", "jour_")):
        holds = Holds.DATE
    elif name in ANALYSED:
        unit = "kg/t"
    elif name in (*LISTS, MANURE, DETAIL, HORIZON):
        unit = {DOSES: NITROGEN_UNIT, "irrigation": "mm", HORIZON: "cm"}.get(name, "t/ha")
    elif key and key.annotation is bool:
        holds = Holds.YES_OR_NO
    elif key and key.annotation in (int, float, float | None):
        holds = Holds.NUMBER
        unit = next((u for ending, u in _UNIT_ENDINGS.items() if name.endswith(ending)), "")
        # Tonnes for quintals would advise no fertiliser at all.
        lows = [usual.low / 2 for usual in usual_ranges(name) if name == OBJECTIVE]
        low = max([*lows, *(mark.ge for mark in key.metadata if hasattr(mark, "ge"))], default=0)
        high = min((mark.le for mark in key.metadata if hasattr(mark, "le")), default=math.inf)
    headers, vague = (tuple(filter(None, t.get(name, "").split(", "))) for t in (_HEADERS, _VAGUE))
    return Column(name, headers, holds, unit, low, high, vague)


def _names() -> Iterator[str]:
    """In the order in which a table of ours shows them."""
    yield from (NAME, YEAR, *DESCRIPTION, MANURE)
    for stage in STAGES:
        yield from (name for name in decision_names(stage) if name in DECISIONS)
    yield from LISTS
    for name in DATED:
        yield from (name, f"date_{name}")
    yield from (*MILESTONES, "date_libre", "jour_N", "jour_eau", *_NUMBERS)
    yield from ("J_recolte", "couvert", "date_couvert")
    yield from (BLOCK, HORIZON, MANURE_DATE, DETAIL, *ANALYSED, ANY_DATE)


COLUMNS = {name: _column(name) for name in _names()}


def _other_header(name: str) -> Column | None:
    """The column of "Lisier de bovins", of "Date fumier", or of a layer of soil alone."""
    if names_a_product(name):
        return COLUMNS[MANURE_DATE if "date" in words(name) else MANURE]
    return COLUMNS["reliquat"] if name == "cm" else None


_SCHEMA = Schema(COLUMNS.values(), _other_header)


def header_of(name: str, lang: str) -> str:
    """How a table of ours heads a column: by its name or, in French, by its words and its unit."""
    column = COLUMNS.get(name)
    if lang != "fr" or not column or not column.headers:
        return name
    return (
        column.headers[0][0].upper()
        + column.headers[0][1:]
        + (f" ({column.unit})" if column.holds is Holds.NUMBER and column.unit else "")
    )


def column_named(name: str) -> Note:
    """A column in a message, under its header in the reader's language."""
    return Note(name, header_of(name, "fr"))


def schema_with(variables: Iterable[Variable] = ()) -> Schema:
    """The schema of a fields table, with the variables of a user's own lever."""
    holds = {Kind.NUMBER: Holds.NUMBER, Kind.DATE: Holds.DATE, Kind.CHOICE: Holds.TEXT}
    own = [
        Column(each.name, (), holds[each.kind], each.unit, -math.inf)
        for each in variables
        if each.name not in (*COLUMNS, "sol", "precedent", "RU")
    ]
    return Schema([*COLUMNS.values(), *own], _other_header) if own else _SCHEMA
