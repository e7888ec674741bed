"""Words, numbers with their unit, and dates, as people and spreadsheets write them in a cell."""

import calendar
import datetime
import numbers
import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from rules.names import fold
from xitek.errors import InputError
from xitek.farm.record import harvest_year_of
from xitek.storage.cells import from_text

EMPTY = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "nd"}
YES = ("yes", "y", "true", "1", "oui", "o", "vrai")
NO = ("no", "n", "false", "0", "non", "faux", "none", "aucun", "aucune", "sans", "neant")
NUMBER = r"[+-]?(?:[1-9]\d{0,2}(?:[ ']\d{3})+(?!\d)|\d+|(?=[.,]\d))(?:[.,]\d*)?(?:[eE][+-]?\d\d?)?"
YEAR = (
    r"(?<!\d)(?:(?:19|20)\d\d ?[-/–] ?(?=(?:20)?\d\d\b))?((?:19|20)\d\d|(?<=\d{4}[-/–])\d\d)(?!\d)"
)
MONTHS = (
    *("janv?(?:ier|uary)?", "f[eé][bv]r?(?:ier|uary)?", "mar(?:s|ch)?", "a[pv]r(?:il)?", "ma[iy]"),
    *("jui?ne?", "jul[y]?|juil(?:l|let)?", "aug(?:ust)?|ao[uû]t?", "sep(?:t|tembre|tember)?"),
    *("oct(?:obre|ober)?", "nov(?:embre|ember)?", "d[eé]c(?:embre|ember)?"),
)
_MONTH = f"(?:{'|'.join(MONTHS)})"
_YEAR_AFTER = r"(?P<y>\d{4}|\d\d(?![.,]?\d))"
_TIME = r"(?:[ T]+(?:à )?\d\d?[:h]\d\d[\d:.]*(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?)?"
_SPELLINGS = [
    rf"(?P<y>\d{{4}})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?){_TIME}",
    rf"(?P<d>\d\d?)(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark){_YEAR_AFTER}{_TIME}",
    rf"(?P<d>\d\d?)(?P<mark>[-/])(?P<m>{_MONTH})\.?(?P=mark){_YEAR_AFTER}",
    r"(?P<d>\d\d?)/(?P<m>\d\d?)",
    rf"(?P<d>[0-3]?\d)(?:er|st|nd|rd|th)?[-/ ](?P<m>{_MONTH})\b\.?(?:,? (?P<y>\d{{4}}))?",
]
# Among other words, these would be taken for an amount.
_SPELLINGS_ALONE = [
    r"(?P<d>\d\d?)[-.](?P<m>\d\d?)",
    r"(?P<y>(?:19|20)\d\d)(?P<m>[01]\d)(?P<d>\d\d)",
    rf"(?P<d>\d\d?) (?P<m>{_MONTH})\.? {_YEAR_AFTER}",
    rf"(?P<m>{_MONTH})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?(?:,? (?P<y>\d{{4}}))?",
]
_APART = r"(?<![\d/])(?<!\d[.,])(?<![\d ]m)"  # from a number, and from the m of "m3 mars"
_IN_TEXT = [re.compile(rf"{_APART}{each}(?![\d/])", re.I) for each in _SPELLINGS]
_ALONE = [re.compile(rf"(?:[^\W\d]+\.?,? )??{s}", re.I) for s in _SPELLINGS + _SPELLINGS_ALONE]
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)
_TOTAL = re.compile(r"(?i)\b((sous.?|sub)?tota(le?|ux)|somme|sum|moyenne|mean|average|cumul)s?\b")
_SUBTOTAL = re.compile(r"(?i)(sous.?|sub)?tota(l|ux)\b")
_OF_A_TOTAL = {"surface", "sau", "ha", "general", "generale", "grand", "exploitation", "area"}
_SMALL_WORDS = {"de", "du", "des", "d", "l", "la", "le", "en", "of", "the", "in", "par", "per"}
_SHORT_FORMS = {
    **dict.fromkeys(("qx", "quintal", "quintaux", "dt"), "q"),
    **{"rdt": "rendement", "obj": "objectif", "hectare": "ha", "tonne": "t", "unite": "u"},
    **{"num": "numero", "no": "numero", "surf": "surface", "qte": "quantite", "unit": "u"},
}
# For each of our units, what one of each other is worth. "Per hectare" may be left unsaid.
UNITS: dict[str, dict[str, float]] = {
    "ha": {"a": 0.01, "are": 0.01, "m2": 1e-4, "ca": 1e-4, "acre": 0.404686, "ac": 0.404686},
    "q/ha": {"t": 10, "kg": 0.01},
    "kg N/ha": dict.fromkeys(("kg", "u", "un", "kgazote", "uazote", "n"), 1),
    "mm": {"cm": 10, "m3": 0.1, "lm2": 1},
    "label doses": {"dose": 1},
    "cm": {"m": 100, "mm": 0.1},
    "%": {"pctms": 1, "pctdm": 1, "gkg": 0.1},
    "°N": dict.fromkeys(("deg", "degree", "degre", "degn"), 1),
    "mg/l": {"mgno3": 1, "ppm": 1},
    "/m²": dict.fromkeys(
        ("grainm2", "grm2", "grainem2", "piedm2", "plantem2", "plm2", "seedm2"), 1
    ),
    "g/m²": {"t": 100, "kg": 0.1, "gmsm2": 1, "tms": 100},
    "t/ha": {"q": 0.1, "kg": 0.001, "gm2": 0.01, "tms": 1, "tdm": 1},
    "m³/ha": {"t": 1},  # a cubic metre of slurry weighs a tonne
}


def text_of(cell: object) -> str:
    """A cell of any type as tidy text."""
    if isinstance(cell, str):
        return " ".join(normalize("NFC", from_text(cell.strip(" \0"))).split())
    if isinstance(cell, float) and cell == cell:  # the commonest number, without the slow tests
        return f"{cell:.12g}"
    if cell is None or str(cell).lower() in EMPTY:
        return ""
    if isinstance(cell, datetime.date | np.datetime64):
        return str(cell)[:10]
    if isinstance(cell, numbers.Real) and not isinstance(cell, bool):
        return f"{float(cell):.12g}"
    return str(cell)


def words(text: str) -> list[str]:
    """The words that count, in the singular, without case or accents."""
    text = normalize("NFKC", re.sub(r"\b[nN] ?[°º]", "numero ", text)).replace("%", " pct ")
    found = (fold(word) for word in re.findall(r"[^\W_]+", text))
    singular = (word.removesuffix("s") if len(word) > 3 else word for word in found)
    return [_SHORT_FORMS.get(word, word) for word in singular if word not in _SMALL_WORDS]


def _unit_key(unit: str) -> str:
    unit = re.sub(r"(à|at|@) ?15 ?%.*|aux normes|(?<=ha)[-−⁻][1¹]", "", unit)
    key = "".join(words(unit)) or re.sub(r"^(en|in)$", "", fold(unit))
    return key.removesuffix("ha") or key


def worth(unit: str, ours: str) -> float | None:
    """How many of our unit one of this `unit` makes, if it measures the same thing."""
    key = _unit_key(unit) or unit.strip(" -")
    return (
        1 if key in ("", _unit_key(ours)) or unit in (ours, "°") else UNITS.get(ours, {}).get(key)
    )


def is_unit(text: str) -> bool:
    return bool(_unit_key(text)) and any(worth(text, ours) for ours in (*UNITS, "mg/kg", "dose"))


def with_units(headers: Sequence[str], units: Sequence[str]) -> list[str]:
    """The headers, each with what a row of units under it adds."""
    pairs = zip(headers, (unit.strip("()[]- ") for unit in units), strict=False)
    return [f"{h} ({unit})" if h and unit and f"({unit})" not in h else h for h, unit in pairs]


def is_total(label: str) -> bool:
    """Whether a row is a "Total blé" or a "Somme des surfaces". "Somme Basse" is a field."""
    if not _TOTAL.search(label) or re.match(r"(?i)les? |la ", label):
        return False
    return bool(_SUBTOTAL.match(label)) or set(words(_TOTAL.sub("", label))) <= _OF_A_TOTAL


def read_number(text: str, ours: str, usual_unit: str = "") -> float:
    """The number in our unit. One that has no unit of its own is in `usual_unit`."""
    text = normalize("NFKC", text).replace("−", "-")
    text = re.sub(r"(?<=\d)(,(?=\d{3}[\d,]*\.\d)|\.(?=\d{3}[\d.]*,\d))", "", text)  # 1,204.25
    if ours == "ha" and (deed := re.fullmatch(r"(\d+) ?ha ?(\d\d)(?: ?a(?: ?(\d\d) ?ca)?)?", text)):
        text = f"{deed[1]}.{deed[2]}{deed[3] or ''} ha"  # as the land register writes it
    if not (found := re.fullmatch(rf"({NUMBER}) ?([^\d\s.,].*)?", text)):
        raise InputError("give a number of {unit}" if ours else "give a number", unit=ours)
    unit = found[2] or usual_unit
    if (factor := worth(unit, ours)) is None or (found[2] and not words(unit)):
        raise InputError("give a number of {unit}" if ours else "give a number", unit=ours)
    if factor < 0.1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", found[1]):
        raise InputError("its last three digits may be decimals or not: write it without a mark")
    return round(float(re.sub("[ ']", "", found[1]).replace(",", ".")) * factor, 9)


def read_year(text: str) -> int:
    """A harvest year, from "2027", "2026-2027", "26/27" or a spreadsheet's "2.027E+03"."""
    # In 2.03E+03, a digit is lost.
    if whole := re.fullmatch(r"([12])(?: (\d{3})(?:[.,]0*)?|[.,](\d{3})0*[eE]\+?0?3)", text):
        return int(whole[1] + (whole[2] or whole[3]))
    if (short := re.fullmatch(r"(\d\d)[-/](\d\d)", text)) and int(short[2]) == int(short[1]) + 1:
        return 2000 + int(short[2])
    if len(found := re.findall(YEAR, text)) != 1:
        raise InputError("give the year of the harvest, as in 2027")
    return int(found[0]) + 2000 * (len(found[0]) == 2)


def month_of(word: str) -> int | None:
    return next((n for n, name in enumerate(MONTHS, 1) if re.fullmatch(name, word, re.I)), None)


def dates_in(text: str) -> list[re.Match[str]]:
    """The dates among other words, in the order in which they are written."""
    found: list[re.Match[str]] = []
    for spelling in _IN_TEXT:
        found += spelling.finditer(text)
        text = spelling.sub(lambda date: " " * len(date[0]), text)
    return sorted(found, key=lambda date: date.start())


def _parts(text: str) -> tuple[int, int, int | None] | None:
    """The day, the month and any year of a date that is written day first."""
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):  # as a spreadsheet counts days
        date = _SPREADSHEET_DAY_ZERO + datetime.timedelta(int(text[:5]))
        return date.day, date.month, date.year
    if not (found := next(filter(None, (each.fullmatch(text) for each in _ALONE)), None)):
        return None
    year = found.groupdict().get("y")
    month = month_of(found["m"]) or int(found["m"])
    return int(found["d"]), month, int(year) + 2000 * (len(year) == 2) if year else None


def plain_date(text: str) -> str:
    """A date as day/month or day/month/year. Any other text stays as it is."""
    return "/".join(map(str, filter(None, parts))) if (parts := _parts(text)) else text


def stated_harvests(text: str, opening_month: int) -> list[int]:
    """The harvest that each date of a cell leads to, if it is written with its year."""
    dates = filter(None, map(_parts, [date[0] for date in dates_in(text)] or [text]))
    return [year + (month >= opening_month) for _, month, year in dates if year]


def read_date(text: str, harvest_year: int, opening_month: int = 9) -> datetime.date:
    """A day of that harvest's season, which is the twelve months from `opening_month`."""
    day, month, stated = _parts(text) or (0, 0, None)
    year = stated or harvest_year - (month >= opening_month)
    if (day, month, stated) == (29, 2, None) and not calendar.isleap(year):
        day = 28
    try:
        date = datetime.date(year, month, day)
    except ValueError:
        raise InputError("give a date, day first, as in 28/03 or 28/03/2027") from None
    if harvest_year_of(date, opening_month) != harvest_year:
        raise InputError(
            "{date:%d/%m/%Y} is not in the season of the {year} harvest: correct its year, "
            "remove it, or give the row its own harvest_year",
            "other-year",
        ).format(date=date, year=str(harvest_year))
    return date
