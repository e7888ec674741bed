"""A climate from a Météo-France sheet of monthly normals (fiche climatologique)."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from weather.climate import TEMPERATURE, Climate, load_climate
from weather.distributions import daily_means
from weather.errors import WeatherError
from weather.gaps import ANGSTROM, HARGREAVES
from weather.generator import generate_years
from weather.notes import Note, spans
from weather.stored import validated
from weather.tables import first_lines, parse_numbers, plain
from weather.warming import CO2_PPM, at_middle_of
from weather.year import MONTH_DAYS, Floats, day_length_h, extraterrestrial_mj_m2, monthly_mean

DEFAULT_DONOR = "paris"
# Fitted on the monthly means of the twelve built-in stations that give radiation and sunshine.
MONTHLY_ANGSTROM = ANGSTROM._replace(intercept=0.164, slope=0.70)
# The start of a row's label, or of the heading above it.
_ROWS = {
    "temperature maximale": "tmax",
    "temperature minimale": "tmin",
    "precipitations : hauteur moyenne": "rain",
    "rayonnement global": "radiation",
    "duree d'insolation": "sunshine",
    "rr >= 1 mm": "rain days",
}
_DAY_COUNT = re.compile(r"(t[nx]) ([<>])= (-?\d+) ?c")
# Stretches of the donor's daily temperature anomalies that are tried, and how far they usually go.
_SD_FACTORS, _SD_FACTOR_PRIOR_SD = np.linspace(0.5, 1.5, 41), 0.2
_WEIGHTS = {"tn <= 0c": 4, "tx >= 25c": 4}  # the best measured counts, and those that wheat feels
_YEARS = 512


@dataclass(frozen=True, eq=False)
class Normals:
    station: str
    latitude_deg: float
    first_year: int
    last_year: int
    rows: dict[str, Floats]  # twelve values each, NaN where missing


def is_normals_sheet(path: Path) -> bool:
    return "fiche climatologique" in plain(" ".join(first_lines(path)[:5]))


def read_normals(path: Path) -> Normals:
    lines = first_lines(path)
    text = "\n".join(lines)
    period = re.search(r"Statistiques\s+(\d{4})\s*-\s*(\d{4})", text)
    place = re.search(
        r'^"?(.+?)\s+Indicatif\s*:\s*(\d+).*?lat\s*:\s*(\d+)\D(\d+)\D(\d+)"*([NS])', text, re.M
    )
    if not period or not place:
        raise WeatherError(
            f"{path} lacks the period or the station's line with its latitude. "
            "Use the sheet as Météo-France gives it, in its 'data' format."
        )
    rows: dict[str, Floats] = {}
    heading = ""
    for number, line in enumerate(lines, start=1):
        label, *cells = (cell.strip() for cell in line.split(";"))
        label = plain(label)
        if not any(cells):
            heading = heading if label.startswith(("statistiques", "(")) else label
            continue
        named = (name for start, name in _ROWS.items() if (label or heading).startswith(start))
        if name := label if _DAY_COUNT.fullmatch(label) else next(named, ""):
            if len(cells) < 13:
                raise WeatherError(f"{path}, line {number}: twelve months and a year are expected.")
            months = pd.Series(cells[:12], index=[number] * 12, name=name).replace(".", "0")
            rows.setdefault(name, parse_numbers(months, str(path)).to_numpy())
    for name in ("tmin", "tmax", "rain"):
        if np.isnan(rows.get(name, np.nan)).any():
            raise WeatherError(
                f"{path} does not give the mean {name} of every month. "
                "Take the sheet of a nearby station that measures both temperature and rain."
            )
    degrees, minutes, seconds = (int(part) for part in place.group(3, 4, 5))
    latitude_deg = (degrees + minutes / 60 + seconds / 3600) * (1 if place[6] == "N" else -1)
    station = f"{place[1].strip()}, {place[2]}"
    return Normals(station, round(latitude_deg, 3), int(period[1]), int(period[2]), rows)


def _radiation_mj_m2(normals: Normals) -> tuple[Floats, list[Note]]:
    """The sheet's radiation; in months without it, an estimate."""
    rows, missing = normals.rows, np.full(12, np.nan)
    radiation = rows.get("radiation", missing) / 100 / MONTH_DAYS
    top_mj_m2 = monthly_mean(extraterrestrial_mj_m2(normals.latitude_deg))
    daylight_h = monthly_mean(day_length_h(normals.latitude_deg)) * MONTH_DAYS
    notes = []
    for relation, predictor in (
        (MONTHLY_ANGSTROM, rows.get("sunshine", missing) / daylight_h),
        (HARGREAVES, np.sqrt(np.maximum(rows["tmax"] - rows["tmin"], 0))),
    ):
        wanted = np.isnan(radiation) & ~np.isnan(predictor)
        if wanted.any():
            clearness = relation.intercept + relation.slope * predictor
            radiation = np.where(wanted, clearness * top_mj_m2, radiation)
            months = spans((np.flatnonzero(wanted) + 1).tolist())
            notes.append(
                Note(
                    f"Radiation is estimated from {relation.predictor} (months: {months}).",
                    f"Le rayonnement est estimé d'après {relation.predictor.fr} (mois : {months}).",
                )
            )
    return radiation, notes


def _misfit(normals: Normals, tmin_c: Floats, tmax_c: Floats) -> Floats:
    """By month, a chi-square between the sheet's counts of cold and hot days and these years'."""
    years = normals.last_year - normals.first_year + 1
    misfit = np.zeros(12)
    for label, counts in normals.rows.items():
        if threshold := _DAY_COUNT.fullmatch(label):
            extreme_c = tmin_c if threshold[1] == "tn" else tmax_c
            beyond = np.less_equal if threshold[2] == "<" else np.greater_equal
            days = beyond(extreme_c, int(threshold[3])).sum(axis=1, dtype=np.int16)
            generated = monthly_mean(days / _YEARS) * MONTH_DAYS
            # Such days come in spells, so a count varies about three times more than Poisson.
            variance = (3 * counts + 1) / years / _WEIGHTS.get(label, 1)
            misfit += np.nan_to_num((generated - counts) ** 2 / variance)
    return misfit


def _temperature_sd_c(climate: Climate, normals: Normals) -> Floats:
    """The SD of daily temperature that best gives each month's counts."""
    tmin_c, tmax_c, _, _ = generate_years(climate, _YEARS, seed=0)
    mean_c = daily_means(climate.monthly, climate.latitude_deg)[TEMPERATURE]
    anomaly_c = (tmin_c + tmax_c) / 2 - mean_c[:, None].astype(np.float32)
    misfits = [
        _misfit(normals, tmin_c + extra * anomaly_c, tmax_c + extra * anomaly_c)
        + (extra / _SD_FACTOR_PRIOR_SD) ** 2
        for extra in (_SD_FACTORS - 1).tolist()
    ]
    return np.asarray(_SD_FACTORS[np.argmin(misfits, axis=0)] * climate.monthly.temperature_sd_c)


def _wet_day_fraction(climate: Climate, normals: Normals) -> Floats:
    """One step towards the sheet's counts of days with 1 mm or more."""
    rain_mm = generate_years(climate, _YEARS, seed=0)[2]
    generated = monthly_mean((rain_mm >= 0.95).mean(axis=1)) * MONTH_DAYS  # gauges round to 0.1
    ratio = np.nan_to_num(normals.rows.get("rain days", np.nan) / (generated + 1e-3), nan=1)
    most = (normals.rows["rain"] / MONTH_DAYS).clip(0.001, 0.9)  # wet days average 1 mm or more
    return np.asarray((climate.monthly.wet_day_fraction * ratio).clip(0.001, most))


def fit_normals(path: Path, name: str, donor: Climate | None = None) -> Climate:
    """The sheet's monthly means and day counts, with the daily structure of a fitted climate."""
    normals = read_normals(path)
    donor = donor or load_climate(DEFAULT_DONOR)
    radiation_mj_m2, notes = _radiation_mj_m2(normals)
    borrowed = Note(
        f"Persistence, and so the spread between years, is borrowed from the climate {donor.name}.",
        f"La persistance, donc la variabilité entre années, est empruntée au climat {donor.name}.",
    )
    content: dict[str, Any] = donor.model_dump() | {
        "name": name,
        "origin": Note(
            f"Météo-France's normals for {normals.station}",
            f"les normales de Météo-France à {normals.station}",
        ),
        "latitude_deg": normals.latitude_deg,
        "first_year": normals.first_year,
        "last_year": normals.last_year,
        "co2_ppm": round(at_middle_of(normals.first_year, normals.last_year, CO2_PPM)),
        "notes": [borrowed, *notes],
    }

    def revised(**monthly: Floats) -> Climate:
        content["monthly"] |= {key: values.round(3).tolist() for key, values in monthly.items()}
        return validated(Climate, content, str(path))

    rows = normals.rows
    climate = revised(
        tmin_c=rows["tmin"],
        tmax_c=rows["tmax"],
        rain_mm=rows["rain"],
        radiation_mj_m2=radiation_mj_m2,
    )
    for _ in range(5):
        climate = revised(wet_day_fraction=_wet_day_fraction(climate, normals))
    return revised(temperature_sd_c=_temperature_sd_c(climate, normals))
