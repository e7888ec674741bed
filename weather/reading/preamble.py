"""What a file says above its header: where the station is, and the units of its columns."""

import html
import re
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from weather.projection import Projection, projection_named
from weather.reading.units import UNITS, known_unit
from weather.tables import Table, is_number, plain, to_number

PARIS_DEG = 2.337  # the meridian of Lambert II
_OF_MODEL = re.compile(r"model|scenario|experi")
_LATITUDE = re.compile(
    r"\blat(?:itude)?\b[\s:=]*(-?\d{1,2}(?:[.,]\d+)?)(?!\d)"
    r"(?:\s*°\s*(\d\d?)\s*['’′](?:\s*[\d.]+\s*\")?)?\s*°?\s*(s\b)?"
)
# Two labels, then two numbers.
_LATITUDE_FIRST = re.compile(r"\blat(itude)?\W+(et |and )?lon(g|gitude)?\b\)?")
_LONGITUDE_FIRST = re.compile(
    r"\blon(g|gitude)?\W+(et |and )?lat(itude)?\b[^\d-]*(-?\d+([.,]\d+)?[^\d-]*)?"
)


def _lines(above: list[list[str]]) -> list[str]:
    return [" ".join(" ".join(cells).split()) for cells in above]


def _under_label(above: list[list[str]], label: str) -> str:
    """The cell below a label, where one row of labels has one row of values."""
    for labels, values in pairwise(above):
        for cell, value in zip(labels, values, strict=False):
            if plain(cell) == label and not any(map(is_number, labels)):
                return value
    return ""


def _written_latitude_deg(above: list[list[str]], separator: str) -> float | None:
    """The latitude in 'Latitude = 48.46' or 'lat : 48°27'N'."""
    if separator == ",":  # which has cut any decimal comma in two
        above = [re.split(r"(?<!\d),|,(?!\d+(?:,|$))", ",".join(cells)) for cells in above]
    for line in _lines(above):
        line = _LONGITUDE_FIRST.sub("lat ", _LATITUDE_FIRST.sub("lat", line.lower()))
        if found := _LATITUDE.search(line):
            degrees = float(found[1].replace(",", "."))
            degrees += np.copysign(int(found[2] or 0) / 60, degrees)
            return float(-abs(degrees) if found[3] else degrees)
    return None


def latitude_deg(above: list[list[str]], separator: str) -> float | None:
    value = _under_label(above, "latitude")
    return to_number(value) if is_number(value) else _written_latitude_deg(above, separator)


def utc_offset_h(above: list[list[str]]) -> float:
    """The hours by which the site's clock is ahead of UTC, where Open-Meteo states them."""
    seconds = _under_label(above, "utc_offset_seconds")
    return to_number(seconds) / 3600 if is_number(seconds) else 0


def legend_unit(above: list[list[str]], header: str) -> str:
    """The unit in a legend: 'RG:RAYONNEMENT GLOBAL (JOULES/CM2)' or '24-28 TX : … in 0.1 C'."""
    name = "[ _]".join(map(re.escape, re.split("[ _]", header)))
    legend = re.compile(rf"[#\s]*(?:\d+-\d+ )?{name}[:\s](.*)", re.IGNORECASE)
    for line in _lines(above) if header else ():
        if found := legend.fullmatch(html.unescape(line)):
            said = [*re.findall(r"\(([^()]+)\)", found[1]), *re.findall(r" [ie]n (.+)", found[1])]
            known = (text for text in said if any(known_unit(role, text) for role in UNITS))
            if unit := next(known, said[-1] if found[1].endswith(")") and said else ""):
                return str(unit)
    return ""


def missing_code(above: list[list[str]]) -> float | None:
    """The code for a missing value, where a PCSE workbook states its own."""
    for line in _lines(above):
        if found := re.fullmatch(r"missing values? (-?\d+\.?\d*)", plain(line)):
            return float(found[1])
    return None


def has_sunshine(above: list[list[str]]) -> bool:
    """Whether PCSE's IRRAD column holds hours of sunshine."""
    stated = re.search(r"hassunshine ?= ?(\w+)", plain(" ".join(_lines(above))))
    return plain(stated[1] if stated else _under_label(above, "hassunshine")) in (
        "true",
        "vrai",
        "1",
    )


def projection(table: Table) -> Projection | None:
    """The climate model's run, where the header, the file's name or CMIP's columns tell of one."""
    said = [line for line in _lines(table.above) if _OF_MODEL.search(plain(line))]
    found = projection_named(" ".join(said), PurePath(table.source).name)
    has_cmip_names = any(plain(name).startswith(("tasmin", "tasmax")) for name in table.header)
    return found if found.model or found.pathway or has_cmip_names else None


def lambert_position_deg(x: float, y: float) -> tuple[float, float]:
    """Latitude and longitude of a cell, from extended Lambert II in metres or hectometres."""
    exponent, radius_m, pole_x_m, pole_y_m = 0.7289686274, 11745793.39, 600000.0, 8199695.768
    eccentricity = 0.08248325676
    metres = 100 if y < 100_000 else 1
    distance_m = np.hypot(x * metres - pole_x_m, y * metres - pole_y_m)
    isometric = -np.log(distance_m / radius_m) / exponent
    sine = 0.0
    for _ in range(5):
        sine = np.tanh(isometric + eccentricity * np.arctanh(eccentricity * sine))
    east_deg = np.degrees(np.arctan2(x * metres - pole_x_m, pole_y_m - y * metres)) / exponent
    return round(float(np.degrees(np.arcsin(sine))), 3), round(PARIS_DEG + float(east_deg), 3)
