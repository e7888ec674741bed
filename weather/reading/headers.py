"""What a column's name means, in French, in English and in the known formats."""

import re
from typing import NamedTuple

from weather.errors import WeatherError
from weather.reading.units import TEMPERATURE_UNITS, UNITS
from weather.tables import plain

MEASURES = ("tmin", "tmax", "rain", "snow", "radiation", "sunshine")


class Name(NamedTuple):
    role: str
    pattern: str  # matches the header's words joined, without unit and filler
    unit: str = ""  # where the format's own documentation fixes it


# A dot stands for an accented letter, which some encodings lose.
_T = "(t|te?mp|temp.?ratures?|tair|airt|tas|t2m|2mt)"
_MIN, _MAX = "(mini?|minim(al|ale|ales|um|a)|low)", "(maxi?|maxim(al|ale|ales|um|a)|high)"
# Where a table has two names for one role, the first listed is read.
NAMES = (
    Name("date", r"dates?(mesure|observation|obs|relev.?|time|heure|utc)?|aaaammjj|yyyymmdd"),
    Name("date", r"time|timestamp|horodatage|journ.?e"),
    Name("year", r"year|yr|yyyy|an|ann.?e|aaaa"),
    Name("month", r"month|mo|mois"),
    Name("day", r"days?|dy|jours?|dd|jj|dom|daymonth|jourmois"),
    Name("doy", r"doy|yday|jday|dayyear|julian(day)?|jul|jourjulien|jourann.?e|quanti.?me"),
    Name("station", r"numposte|(id|num|numero|code)(station|poste)|(station|location)(id|code)"),
    Name("station", r"station|poste|site|idpoint|point"),
    Name("station_name", r"nomusuel|nom(station|poste)|stationname"),
    Name("latitude", r"lat|latitude"),
    Name("lambert_x", r"lambx"),
    Name("lambert_y", r"lamby"),
    Name("tmin", rf"{_T}{_MIN}(adjust)?|{_MIN}{_T}|tn|tmn|tinfhq?"),
    Name("tmin", _MIN),
    Name("tmax", rf"{_T}{_MAX}(adjust)?|{_MAX}{_T}|tx|tmx|tsuphq?"),
    Name("tmax", _MAX),
    Name("rain", r"pr.?cip(itations?)?|prec|prcp|rr|prectot(corr)?|pr(tot)?(adjust)?|ppt"),
    Name("rain", r"rain(fall)?|pluies?|pluvio(m.?trie)?"),
    Name("rain", r"preliqq?"),
    Name("rain", r"p"),
    Name("snow", r"preneiq?"),
    Name("radiation", r"glot|ssiq?", "J/cm2"),
    Name("radiation", r"irrad", "kJ/m2"),
    Name("radiation", r"(ir)?radiations?|rayonnement|irradiance|s?radn?|rg|rs|ray|rglob?|ghi"),
    Name("radiation", r"allskysfcswdwn|rsds(adjust)?"),
    Name("sunshine", r"inst", "min"),
    Name("sunshine", r"sun(shine)?|insolation|ensoleillement|sunh"),
)
_FILLER = re.compile(
    r"de|du|des|d|la|l|en|in|of|the|a|at|air|daily|journali.?re?s?|quotidien(ne)?s?|2m|24h|sum"
    r"|totale?s?|cumul|somme|hauteur|amount|sous|abri|globale?|solar|solaire|shortwave|incoming"
    r"|dur.?e|duration"
)
_ASIDE = re.compile(r"[(\[].*[)\]]")
_OTHER_LEVEL = re.compile(r"\b(sol|soil|grass|gazon|par|net)\b|%")


class Column(NamedTuple):
    place: int
    header: str
    unit: str  # as the file states it; empty if it does not


def _name(words: list[str]) -> Name | None:
    joined = "".join(word for word in words if not _FILLER.fullmatch(word))
    return next((name for name in NAMES if re.fullmatch(name.pattern, joined)), None)


def _meaning(header: str) -> tuple[Name, str] | None:
    """The name and the unit in 'Tmin (°C)', 'rain_mm' or 'Rayonnement global en J/cm²'."""
    text = plain(header[:200])
    aside = _ASIDE.search(text)
    if not re.search("[a-z]", text) or _OTHER_LEVEL.search(re.sub("par (jour|m)", "", text)):
        return None
    bare = _ASIDE.sub(" ", text)
    words = list(re.finditer(r"[a-z0-9]+", bare))
    for count in range(min(len(words), 8), 0, -1):
        name = _name([word[0] for word in words[:count]])
        rest = bare[words[count - 1].end() :].strip(" _-,.:/") if count < len(words) else ""
        if name and (not rest or any(u.is_all_of(rest) for u in UNITS.get(name.role, ()))):
            return name, rest or (aside[0][1:-1] if aside else name.unit)
    # 'T (°C) min' is found above; 'T°C min' has its unit in the middle.
    celsius = TEMPERATURE_UNITS[-1]
    name = _name([word[0] for word in words if not celsius.is_all_of(word[0])]) or _name(
        [re.sub("^tc", "t", word[0]) for word in words]
    )
    return (name, "C") if name and name.role in ("tmin", "tmax") else None


def _roles(header: list[str]) -> set[str]:
    return {meaning[0].role for cell in header[:500] if (meaning := _meaning(cell))}


def has_dates(header: list[str]) -> bool:
    roles = _roles(header)
    return "date" in roles or "day" in roles or {"year", "doy"} <= roles


def is_header(header: list[str]) -> bool:
    return has_dates(header) and not _roles(header).isdisjoint(MEASURES)


def find_columns(header: list[str], source: str) -> dict[str, Column]:
    """The column to read for each role that the table has."""
    found: dict[str, list[tuple[int, Column]]] = {}
    for place, cell in enumerate(header):
        if meaning := _meaning(cell):
            name, unit = meaning
            found.setdefault(name.role, []).append((NAMES.index(name), Column(place, cell, unit)))
    columns = {}
    for role, candidates in found.items():
        (rank, best), *others = sorted(candidates)
        if others and others[0][0] == rank and role in MEASURES:
            raise WeatherError(
                f"{source}: both '{best.header}' and '{others[0][1].header}' could be the {role}. "
                "Remove or rename one of these columns."
            )
        columns[role] = best
    if "year" in columns and "day" in columns and "month" not in columns:
        columns.setdefault("doy", columns.pop("day"))
    if "date" in columns:
        wanted = {"date"}
    elif {"year", "month", "day"} <= columns.keys():
        wanted = {"year", "month", "day"}
    elif {"year", "doy"} <= columns.keys():
        wanted = {"year", "doy"}
    else:
        columns["date"], wanted = columns["day"], {"date"}
    unused = {"date", "year", "month", "day", "doy"} - wanted
    return {role: column for role, column in columns.items() if role not in unused}
