"""The cells that list operations: "fumier 25 t 10/09 + lisier 30", or "20/02=40 25/03=80"."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rules.names import fold, nearest
from xitek.errors import InputError
from xitek.farm import cells
from xitek.farm.amounts import PRODUCTS
from xitek.farm.cells import NO, dates_in, read_date, read_number, text_of, words
from xitek.farm.names import fertiliser_named
from xitek.farm.record import Operation, Work
from xitek.language import Note, joined

MANURE_OPENS = 7  # the month from which a spreading, on the stubble, is for the next harvest
NITROGEN_UNIT = "kg N/ha"
MOST_T_HA, MOST_N_KG_HA = 150, 1000
NO_MANURE = Operation(Work.ORGANIC, amount=0.0)

_KINDS = {
    **{"lisier": "lisier", "slurry": "lisier", "fumier": "fumier", "manure": "fumier"},
    **{"compost": "compost", "fiente": "fientes", "dropping": "fientes", "vinasse": "vinasse"},
    **{"digestat": "digestat", "digestate": "digestat", "boue": "boues", "sludge": "boues"},
}
_ORIGINS = {
    **dict.fromkeys(("porc", "porcin", "pig", "swine", "cochon"), "de porcs"),
    **dict.fromkeys(("bovin", "vache", "cattle", "cow", "dairy"), "de bovins"),
    **dict.fromkeys(("volaille", "poule", "poulet", "poultry", "chicken"), "de volailles"),
    **dict.fromkeys(("vert", "green"), "vert"),
}
# Words that go without saying, and words on the manner of spreading, which change no figure.
_LINKS = {"a", "au", "on", "at", "ha", "epandu", "epandue", "spread", "apport", "dechet", "brut"}
_MANNERS = {"enfoui", "enfouie", "injecte", "pendillard", "frai", "pailleux", "incorporated"}
_ROUGH_DAYS = {"ete": "15/08", "summer": "15/08", "printemp": "01/03", "spring": "01/03"} | (
    dict.fromkeys(("automne", "autumn", "fall"), "10/09")
)
_AMOUNT = re.compile(
    r"(?<![\d.,])(?<!\bm)(-?\d+(?:[.,]\d+)?) ?"
    r"((?:kg ?N|kg d.azote|kg|u ?N?|unit[ée]?s?(?: d.azote| N)?|m[3³]|t|tonnes?|q|l|litres?)"
    r"(?![^\W\d]))?",
    re.IGNORECASE,
)
_OF_A_PRODUCT = re.compile(
    r"(?P<number>[\d.,]+)(?: ?(?P<sold>kg|l|litres?)(?: ?/ ?ha)?"
    r"|(?P<unit> ?(?:kg|u|n|unit[ée]?s?)(?: ?N| d.azote)?(?: ?/ ?ha)?))?"
    r" (?P<of>de |d['’]|of )?(?P<product>(?!(?:l|n|u|kg)\b)\D.*)",
    re.IGNORECASE,
)

# A product's own analysis, as in "N=4,2 NH4=3 Keq=0,6" or "à 4,2 kg N/m³".
ANALYSIS = {"n_kg_t": "N", "ammonium_kg_t": "NH4", "keq": "Keq"}
_FIGURE, _PER_TONNE = (
    r"(\d+(?:[.,]\d+)?)",
    r" ?(?:kg|u|unit[ée]s?)(?: ?N| d.azote)? ?/ ?(?:t|m[3³])\b",
)
_ANALYSED = {
    "ammonium_kg_t": rf"\b(?:N-)?NH[4₄] ?[=:]? ?{_FIGURE}(?:{_PER_TONNE}| ?%)?",
    "keq": rf"\bKeq ?N? ?[=:]? ?{_FIGURE}( ?%)?",
    "n_kg_t": rf"\bN ?[=:] ?{_FIGURE}(?:{_PER_TONNE}| ?%)?|(?<![\d/]){_FIGURE}{_PER_TONNE}",
}


def list_text(cell: Any) -> str:
    """As text, the tables of a study's `manure`, or dated amounts such as {"20/02": 40}."""
    if isinstance(cell, Mapping):
        cell = [cell] if "product" in cell else cell.items()
    return " + ".join(
        " ".join(text_of(each.get(key)) for key in ("product", "t_ha", "date")).strip()
        + _analysis_text((key, each[key]) for key in ANALYSIS if each.get(key) is not None)
        if isinstance(each, Mapping)
        else "=".join(map(text_of, each))
        if isinstance(each, list | tuple)
        else text_of(each)
        for each in cell
    )


def _analysis_text(analysis: Iterable[tuple[str, object]]) -> str:
    return "".join(f" {ANALYSIS[key]}={text_of(value)}" for key, value in analysis)


def _split_analysis(text: str) -> tuple[str, tuple[tuple[str, float], ...]]:
    """The text without the figures of an analysis, and those."""
    analysis = {}
    for key, pattern in _ANALYSED.items():
        if found := re.search(pattern, text, re.IGNORECASE):
            number = read_number(next(filter(None, found.groups())), "")
            per_cent = 0.01 if key == "keq" else 10  # a content of 1 % is 10 kg/t
            analysis[key] = round(number * per_cent, 6) if found[0].endswith("%") else number
            text = text.replace(found[0], " ", 1)
    return text.strip(), tuple((key, analysis[key]) for key in ANALYSIS if key in analysis)


def names_a_product(header: str) -> bool:
    found = set(words(header)) - {"date", "dose", "quantite", "epandage", *_LINKS}
    return bool(found & _KINDS.keys()) and found <= _KINDS.keys() | _ORIGINS.keys()


def product_of(text: str) -> str:
    """Our name for the organic product that some words name, such as "fumier de volailles"."""
    found = [word for word in words(text) if word in _KINDS or word in _ORIGINS]
    kinds = dict.fromkeys(_KINDS[word] for word in found if word in _KINDS)
    origins = dict.fromkeys(_ORIGINS[word] for word in found if word in _ORIGINS)
    return " ".join([" de ".join(kinds), *origins]).strip()


def read_spreadings(
    text: str, harvest_year: int, product: str = "", unit: str = ""
) -> Iterator[Operation | Note]:
    """The spreadings of a cell, and what was assumed. Its header may give `product` and `unit`."""
    if fold(text) in NO or re.fullmatch(r"(?i)(pas d|sans |aucun |no )\D*", text):
        yield NO_MANURE
        return
    parts: list[str] = []
    for part in re.split(r"[+;&]|\b(?:et|and|puis)\b|, (?=\D)", text):
        if (
            parts
            and not product_of(part)
            and not _AMOUNT.search(_without_dates(_split_analysis(part)[0]))
        ):
            parts[-1] += f" {part}"  # "lisier 30, le 10/09"
        else:
            parts.append(part)
    for part in parts:
        yield from _spreading(part.strip(), harvest_year, product, unit)


def _without_dates(text: str) -> str:
    for date in dates_in(text):
        text = text.replace(date[0], " ", 1)
    return text


def _spreading(text: str, year: int, product: str, unit: str) -> Iterator[Operation | Note]:
    text, analysis = _split_analysis(text)
    dates, rest = [date[0] for date in dates_in(text)], _without_dates(text)
    if len(dates) == 1 and not _AMOUNT.search(re.sub(cells.YEAR, "", rest)):
        dates, rest = [], text  # in "lisier 30 septembre", 30 is the amount
    stated = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", rest)
    rest = re.sub("|".join(stated), " ", rest) if stated else rest
    amounts, kept = _AMOUNT.findall(rest), []
    for word in re.findall(r"[^\W\d_]+", _AMOUNT.sub(" ", rest)):
        key = "".join(words(word))
        if (month := cells.month_of(word)) or key in _ROUGH_DAYS:
            day = f"15/{month:02}" if month else _ROUGH_DAYS[key]
            dates.append("/".join([day, *stated[:1]]))
            stated = stated[1:]
            yield Note('The spreading "{words}" is dated {day}.', words=text, day=day)
        elif key in _MANNERS:
            yield Note('In "{words}", "{word}" changes no figure.', words=text, word=word)
        elif key in ("hiver", "winter", "debut", "fin", "mi", "avant", "apre"):
            raise InputError("give the day of spreading, as in 10/09")
        elif key not in _LINKS:
            kept.append(word.lower())
    others = [word for word in kept if set(words(word)) - _KINDS.keys() - _ORIGINS.keys()]
    own = product_of(text)
    if not own and (meant := next(filter(None, (nearest(w, _KINDS) for w in others)), None)):
        raise InputError("its product is unknown: did you mean {meant}?", meant=meant)
    if others:  # a product that we do not know keeps the user's words
        name = re.sub(r"^(de? )+|( (le|en|in))+$", "", " ".join(kept))
    elif not set(words(own)) & _KINDS.keys():
        name = product and product_of(f"{product} {text}")
    else:
        name = product if product.startswith(own) else own
    if not 0 < len(name) <= 40 or len(amounts) != 1 or len(dates) > 1 or stated:
        raise InputError(
            'write a product and its t/ha or m³/ha, as in "lisier 30" or "fumier 25 10/09"'
        )
    number, unit = amounts[0][0], amounts[0][1] or unit
    if cells.worth(unit, "m³/ha"):
        ours, most = "m³/ha" if name.startswith(("lisier", "digestat")) else "t/ha", MOST_T_HA
    elif cells.worth(unit, NITROGEN_UNIT) and words(unit) not in (["kg"], ["kg", "ha"]):
        ours, most = NITROGEN_UNIT, MOST_N_KG_HA
    else:
        raise InputError("give t/ha, m³/ha or kg N/ha of total nitrogen, not {unit}", unit=unit)
    amount = round(within(read_number(number, ""), 0, most, ours), 3)
    date = read_date(dates[0], year, MANURE_OPENS) if dates else None
    if date and date.month == MANURE_OPENS - 1:
        raise InputError("an organic product is spread from 01/07 to 31/05, and not in June")
    yield (
        Operation(Work.ORGANIC, "", date, amount, name, ours, None, analysis)
        if amount
        else NO_MANURE
    )


def within(number: float, low: float, high: float, unit: str) -> float:
    if not low <= number <= high:
        most = joined(" ", filter(None, [Note("{most:,g}", most=high), unit]))
        raise InputError("give {low:g} to {high}, or check its unit", low=low, high=most)
    return number


def dated_parts(text: str, harvest_year: int) -> Iterator[tuple[datetime.date, str]]:
    """Each date of "20/02=40 25/03=80 uree", and what follows it."""
    dates = [d for d in dates_in(text) if re.match(" ?[=:]", text[d.end() :])]
    if not dates or fold(text[: dates[0].start()]):
        raise InputError('write each date and amount as in "20/02=40 25/03=80"')
    for date, end in zip(dates, [*(d.start() for d in dates[1:]), len(text)], strict=True):
        rest = text[date.end() : end].strip(" =:+;,&|")
        yield read_date(date[0], harvest_year), re.sub(r" (et|and|puis)$", "", rest)


def read_doses(
    text: str, harvest_year: int, kind: Work, ours: str, unit: str = ""
) -> Iterator[Operation | Note]:
    """The dated amounts of a cell, in our unit. A dose of nitrogen may name its fertiliser."""
    if fold(text) in NO:
        yield Operation(kind, amount=0.0)
        return
    for date, rest in dated_parts(text, harvest_year):
        found = _OF_A_PRODUCT.fullmatch(rest) if kind is Work.NITROGEN else None
        if not (found and (product := fertiliser_named(found["product"]))):
            number, product = read_number(rest, ours, unit), ""
        elif not found["sold"] and (found["unit"] or not found["of"]):
            number = read_number(found["number"] + (found["unit"] or ""), ours, unit)
        else:
            sold, unit_sold = PRODUCTS[product], (found["sold"] or "").lower()
            # "40 kg ammonitrate" and "40 d'ammonitrate" are said of the nitrogen too.
            if unit_sold[:1] != sold.unit[0].lower() or (unit_sold == "kg" and not found["of"]):
                raise InputError(
                    'say whether that is nitrogen, as in "40 kg N", or product, as in "120 {unit} '
                    'of {product}"'
                ).format(unit=sold.unit, product=found["product"])
            number = round(read_number(found["number"], "") * sold.grade / 100)
            yield Note('"{words}" is read as {amount:g} kg N/ha, at {content}.').format(
                words=rest, amount=number, content=sold.content
            )
        yield Operation(kind, "", date, float(within(number, 0, MOST_N_KG_HA, ours)), product, ours)


def operations_text(operations: Iterable[Operation], date_format: str) -> str:
    """Operations of one kind, as the cell that lists them."""

    def written(each: Operation) -> str:
        date, amount = f"{each.date:{date_format}}" if each.date else "", text_of(each.amount)
        if not (date or each.amount):
            return "non"
        if each.kind is Work.ORGANIC:
            unit = " kg N" if each.unit == NITROGEN_UNIT else ""
            return f"{each.product} {amount}{unit} {date}".strip() + _analysis_text(each.analysis)
        return f"{date}={amount} {each.product}".strip()

    return " + ".join(map(written, operations))
