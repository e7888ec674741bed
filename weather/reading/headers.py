"""What a column's name means: in French, in English, in the known formats, or as the user says."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from weather.errors import WeatherError
from weather.reading.units import UNITS, known_unit
from weather.tables import plain

MEASURES = ("tmin", "tmax", "temperature", "rain", "liquid", "snow", "radiation", "sunshine")


class Name(NamedTuple):
    role: str
    pattern: str  # matches the header's words joined, without unit and filler
    unit: str = ""  # where the format's own documentation fixes it


# A dot stands for an accented letter, which some encodings lose.
_T = "(t|te?mp|temp.?ratur[ae]?s?|ta|tl|tair|airt[cf]?|tas|t2m|2mt)"
_MIN, _MAX = "(mini?|m.?nim(al|ale|ales|um|a)|low?)", "(maxi?|m.?xim(al|ale|ales|um|a)|hi(gh)?)"
# Where a table has two names for one role, the first listed is read.
NAMES = (
    Name("date", r"(iso|de|w|local)?dates?(mesure|observation|obs|relev.?|time|heure)?(locale?)?"),
    Name("date", r"aaaammjj(hh(mn)?)?|yyyymmdd|(mess)?datum|fecha|yeardoy|dh"),
    Name("date", r"timestamp(start)?|horodatage|horodate|journ.?e"),
    Name("time", r"(time|heures?|hours?|hr|hh|hhmm|uhrzeit)(locale?)?"),
    Name("minute", r"minutes?"),
    Name("year", r"year|yr|yyyy|an|ann.?e|aaaa|jahr"),
    Name("month", r"month|mo|mm|mois|monat"),
    Name("day", r"days?|dy|jours?|dd|jj|tag|dom|daymonth|jourmois"),
    Name("doy", r"doy|yday|jday|dayyear|julian(day)?|jul|jourjulien|jourann.?e|quanti.?me"),
    Name("station", r"numposte|(id|num|numero|code)(station|poste)|(stations?|location)(id|code)"),
    Name("station", r"station|poste|site|idpoint|point|staid|stn"),
    Name("station_name", r"nomusuel|nom(station|poste)|stationname"),
    Name("latitude", r"lat|latitude"),
    Name("longitude", r"lon|long|longitude"),
    Name("lambert_x", r"lamb(ert)?_?x"),
    Name("lambert_y", r"lamb(ert)?_?y"),
    Name("tmin", rf"{_T}{_MIN}(adjust)?|{_MIN}{_T}|tnk?|tmn|tinfhq?|tre200dn"),
    Name("tmin", _MIN),
    Name("tmax", rf"{_T}{_MAX}(adjust)?|{_MAX}{_T}|txk?|tmx|tsuphq?|tre200dx"),
    Name("tmax", _MAX),
    Name("temperature", r"airt[cf]?|tc|tair|t2m|tt|tt10|outtemp"),
    Name("temperature", rf"{_T}(s.?che)?|tm|tmoy|tmean|tavg"),
    Name("rain", r"pr.?cip(itations?)?|prec|prcp|rr1?|prectot(corr)?|pr(tot)?(adjust)?|ppt|rsk"),
    Name("rain", r"niederschlag|precipitaci.?n|rre150d0|r1|rws10"),
    Name("rain", r"rain(fall)?|pluies?|pluvio(m.?trie)?"),
    Name("rain", r"p"),
    Name("liquid", r"preliqq?"),
    Name("snow", r"preneiq?"),
    Name("radiation", r"glot|ssiq?|fgstrahl|gs10|cgloj", "J/cm2"),
    Name("radiation", r"irrad", "kJ/m2"),
    Name("radiation", r"gre000d0|qq", "W/m2"),
    Name("radiation", r"solarenergy|(global)?strahlung|radiaci.?n"),
    Name("radiation", r"(ir)?radiations?|rayonnement|irradiance|s?radn?|rg|rs|ray|rglob?|ghi"),
    Name("radiation", r"allskysfcswdwn|rsds(adjust)?|globrad|ssrd|slr(mj|kj)"),
    Name("radiation", r"slrk?w|sw|swin|swdr|solarrad(iation)?"),
    Name("sunshine", r"inst|tsun|sre000d0|sdso", "min"),
    Name("sunshine", r"sun(shine)?|insolation|ensoleillement|sunh(ours)?|sdk|sdstrahl|sd10"),
    Name("day_length", r"dayl", "s"),
)
# Names that mean something else elsewhere, under a column that tells the format: Météo-France's
# hourly files, ECA&D, the DWD's rain gauges, the KNMI and FLUXNET.
_IN_FORMAT = {
    "aaaammjjhh": ("GLO=radiation (J/cm2)", "INS=sunshine (min)"),
    "souid": ("SS=sunshine",),
    "timestamp_start": ("TA_F=temperature (C)", "P_F=rain (mm)", "SW_IN_F=radiation (W/m2)"),
    "rsf": ("RS=rain",),
    "stn": ("RH=rain (0.1 mm)", "Q=radiation (J/cm2)", "SQ=sunshine (0.1 h)"),
}
_FILLER = re.compile(
    r"de|du|des|d|la|l|en|et|in|of|the|a|at|air|daily|journali.?re?s?|quotidien(ne)?s?|2m|24h|sum"
    r"|tot|totale?s?|cumul|somme|hauteur|amount|sous|abri|globale?|solar|solaire|shortwave|incoming"
    r"|dur.?e|duration|avg|average|mean|moy(en(ne)?)?|out(door|side)?|ext(.?rieure?)?|horaire|1h"
    r"|hc|dgt|utc|gmt|tu"
)
_ASIDE = re.compile(r"[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]")
_OTHER_LEVEL = re.compile(r"\b(sol|soil|grass|gazon|par|net|inside|indoor|int.?rieure?)\b|^in |%")
_LOGGER_DETAILS = re.compile(r"(utc|gmt) ?[+-][\d:]+|\([^()]*s/n.*\)")  # time zone, serial number
_LIGHT = {"radiation", "sunshine"}


class WeatherColumn(NamedTuple):
    rank: int  # of its name, or below zero if the user gave its role
    place: int
    header: str
    role: str
    units: tuple[str, ...]  # as the file states them, remarks included
    usual_unit: str = ""


Declared = Mapping[str, tuple[str, tuple[str, ...]]]  # by column name or number: its role and unit


def _name(words: list[str]) -> Name | None:
    joined = "".join(word for word in words if not _FILLER.fullmatch(word))
    return next((name for name in NAMES if re.fullmatch(name.pattern, joined)), None)


def _name_and_units(header: str) -> tuple[Name | None, tuple[str, ...]]:
    """The two parts of 'Tmin (°C)', 'rain_mm' or 'Rayonnement global en J/cm²'."""
    text = _LOGGER_DETAILS.sub("", plain(header[:200]))
    # Temperature (min) is a minimum, whereas Sunshine (min) is in minutes.
    text = re.sub(
        rf"[(\[]({_MAX}|{_MIN if text[:1] == 't' or 'temp' in text else 'x^'})[)\]]", r" \1", text
    )
    units, bare = tuple(filter(None, _ASIDE.findall(text))), _ASIDE.sub(" ", text)
    if _OTHER_LEVEL.search(re.sub("par (jour|m)", "", text)):
        return None, units
    words = list(re.finditer(r"[a-z0-9]+", bare))
    for count in range(1, min(len(words), 8) + 1):
        name = _name([word[0] for word in words[:count]])
        rest = bare[words[count - 1].end() :].strip(" _-,.:/") if count < len(words) else ""
        if name and not rest:
            return name, units
        if name and any(
            known_unit(r, rest) for r in (_LIGHT if name.role in _LIGHT else [name.role])
        ):
            return name, (rest, *units)
    # 'T°C min' has its unit in the middle.
    middle = [word[0] for word in words if known_unit("tmin", word[0])]
    name = _name([re.sub("^tc", "t", word[0]) for word in words if word[0] not in middle])
    return (name if name and name.role in ("tmin", "tmax") else None), (*middle, *units)


@lru_cache(maxsize=4096)
def _meaning(header: str) -> WeatherColumn | None:
    """What a column holds. Its unit has the last word: 'Rayonnement (h)' is sunshine."""
    name, units = _name_and_units(header)
    if name is None:
        return None
    role = name.role
    if role not in ("sunshine", "day_length"):
        units = tuple(unit for unit in units if unit != "s")  # Pluie(s)
    fitting = {other for other in UNITS for unit in units if known_unit(other, unit)}
    if role in UNITS and fitting and role not in fitting:
        if role not in _LIGHT or not fitting & _LIGHT:
            return None
        (role,) = fitting & _LIGHT
    return WeatherColumn(NAMES.index(name), 0, header, role, units, name.unit * (role == name.role))


def _key(name: str) -> str:
    return plain(name.strip("\"'# ")) or name.strip().casefold()


def keys_of(place: int, header: str) -> tuple[str, ...]:
    """What a user may call a column: its name, with or without its unit, or its number."""
    return _key(header), _key(_ASIDE.sub("", header)), str(place + 1)


def parse_columns(entries: Iterable[str]) -> Declared:
    """What the user declares columns to hold, from entries such as 'strahl=radiation (J/cm2)'."""
    declared = {}
    for entry in entries:
        name, _, holds = entry.rpartition("=")
        meant, units = _name_and_units(holds)
        role = meant.role if meant else "ignore" if plain(holds) == "ignore" else ""
        if not name.strip() or not role:
            raise WeatherError(
                "'{entry}' does not say what a column holds. Write its name or number, then = and "
                "one of date, time, year, month, day, doy, station, tmin, tmax, temperature, "
                "rain, radiation, sunshine or ignore, as in 'strahl=radiation (J/cm2)'."
            ).format(entry=entry)
        if unknown := [unit for unit in units if not known_unit(role, unit)]:
            raise WeatherError("'{entry}': the unit '{unit}' is not known for {role}.").format(
                entry=entry, unit=unknown[0], role=role
            )
        declared[_key(name)] = role, units
    return declared


def find_columns(header: list[str], declared: Declared) -> dict[str, list[WeatherColumn]]:
    """For each role, the columns that could have it, the likeliest first."""
    usual = (entry for cell in header for entry in _IN_FORMAT.get(_key(_ASIDE.sub("", cell)), ()))
    declared = {**parse_columns(usual), **declared}
    columns = []
    for place, cell in enumerate(header[:500]):
        if said := next((declared[key] for key in keys_of(place, cell) if key in declared), None):
            columns.append(
                WeatherColumn(-1, place, cell, said[0], said[1] or _name_and_units(cell)[1])
            )
        elif column := _meaning(cell):
            columns.append(column._replace(place=place))
    found: dict[str, list[WeatherColumn]] = {}
    for column in sorted(columns):
        found.setdefault(column.role, []).append(column)
    return found


def dating(roles: Iterable[str]) -> dict[str, str]:
    """The roles that date a row, each with the part of the date that it gives; maybe none."""
    for needed, parts in (
        (("date",), ("date",)),
        (("year", "month", "day"), ("year", "month", "day")),
        (("year", "doy"), ("year", "doy")),
        (("year", "day"), ("year", "doy")),
        (("day",), ("date",)),
        (("time",), ("date",)),
    ):
        if set(needed) <= set(roles):
            return dict(zip(needed, parts, strict=True))
    return {}


def is_header(header: list[str], declared: Declared | None = None) -> bool:
    roles = find_columns(header, declared or {}).keys()
    return bool(dating(roles)) and not roles.isdisjoint(MEASURES)
