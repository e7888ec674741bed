"""Read a Météo-France sheet of monthly normals (fiche climatologique)."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from weather.errors import WeatherError, as_weather_errors
from weather.record import LABELS
from weather.tables import is_workbook, parse_numbers, plain, read_text
from weather.year import Floats

# The start of a row's label, or of the heading above it.
_ROWS = {
    "temperature maximale": "tmax",
    "temperature minimale": "tmin",
    "precipitations : hauteur moyenne": "rain",
    "rayonnement global": "radiation",
    "duree d'insolation": "sunshine",
    "rr >= 1 mm": "rain days",
}
MAX_BYTES = 1_000_000
DAY_COUNT = re.compile(r"(t[nx]) ([<>])= (-?\d+) ?c")


@dataclass(frozen=True, eq=False)
class Normals:
    station: str
    latitude_deg: float
    first_year: int
    last_year: int
    rows: dict[str, Floats]  # twelve values each, NaN where missing


@as_weather_errors()
def is_normals_sheet(path: Path) -> bool:
    is_small_text = not is_workbook(path) and path.stat().st_size <= MAX_BYTES
    return is_small_text and "fiche climatologique" in plain(read_text(path)[:500])


@as_weather_errors()
def read_normals(path: Path) -> Normals:
    text = read_text(path, MAX_BYTES)
    period = re.search(r"Statistiques\s+(\d{4})\s*-\s*(\d{4})", text)
    place = re.search(
        r'^"?(.+?)\s+Indicatif\s*:\s*(\d+).*?lat\s*:\s*(\d+)\D(\d+)\D(\d+)"*([NS])', text, re.M
    )
    if not period or not place:
        raise WeatherError(
            "{file} lacks the period or the station's line with its latitude. Use the sheet as "
            "Météo-France gives it, in its 'data' format."
        ).format(file=path)
    rows: dict[str, Floats] = {}
    heading = ""
    for number, line in enumerate(text.split("\n"), start=1):
        label, *cells = (cell.strip() for cell in line.split(";"))
        label = plain(label)
        if not any(cells):
            heading = heading if label.startswith(("statistiques", "(")) else label
            continue
        named = (name for start, name in _ROWS.items() if (label or heading).startswith(start))
        if name := label if DAY_COUNT.fullmatch(label) else next(named, ""):
            if len(cells) < 13:
                raise WeatherError(
                    "{file}, line {line}: twelve months and a year are expected."
                ).format(file=path, line=number)
            months = pd.Series(cells[:12], index=[number] * 12, name=name).replace(".", "0")
            rows.setdefault(name, parse_numbers(months, str(path)).to_numpy())
    for name in ("tmin", "tmax", "rain"):
        if np.isnan(rows.get(name, np.nan)).any():
            raise WeatherError(
                "{file} does not give the mean {name} of every month. Take the sheet of a nearby "
                "station that measures both temperature and rain."
            ).format(file=path, name=LABELS[name])
    degrees, minutes, seconds = (int(part) for part in place.group(3, 4, 5))
    latitude_deg = (degrees + minutes / 60 + seconds / 3600) * (1 if place[6] == "N" else -1)
    station = f"{place[1].strip()}, {place[2]}"
    return Normals(station, round(latitude_deg, 3), int(period[1]), int(period[2]), rows)
