"""Fit a climate on a sheet of monthly normals."""

from pathlib import Path
from typing import Any

import numpy as np

from weather.climate import TEMPERATURE, Climate, load_climate
from weather.distributions import daily_means
from weather.gaps import ANGSTROM, HARGREAVES
from weather.generator import generate_years
from weather.notes import Note, spans
from weather.reading.normals import DAY_COUNT, Normals, read_normals
from weather.stored import validated
from weather.warming import CO2_PPM, at_middle_of
from weather.year import MONTH_DAYS, Floats, day_length_h, extraterrestrial_mj_m2, monthly_mean

DEFAULT_DONOR = "paris"
# Fitted on the monthly means of the twelve built-in stations that give radiation and sunshine.
MONTHLY_ANGSTROM = ANGSTROM._replace(intercept=0.164, slope=0.70)
# Stretches of the donor's daily temperature anomalies that are tried, and how far they usually go.
_SD_FACTORS, _SD_FACTOR_PRIOR_SD = np.linspace(0.5, 1.5, 41), 0.2
_WEIGHTS = {"tn <= 0c": 4, "tx >= 25c": 4}  # the best measured counts, and those that wheat feels
_YEARS = 512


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
                Note("Radiation is estimated from {predictor} (months: {months}).").format(
                    predictor=relation.predictor, months=months
                )
            )
    return radiation, notes


def _misfit(normals: Normals, tmin_c: Floats, tmax_c: Floats) -> Floats:
    """By month, a chi-square between the sheet's counts of cold and hot days and these years'."""
    years = normals.last_year - normals.first_year + 1
    misfit = np.zeros(12)
    for label, counts in normals.rows.items():
        if threshold := DAY_COUNT.fullmatch(label):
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
        "Persistence, and so the spread between years, is borrowed from the climate {donor}."
    ).format(donor=donor.name)
    content: dict[str, Any] = donor.model_dump() | {
        "name": name,
        "origin": Note("Météo-France's normals for {station}", station=normals.station),
        "latitude_deg": normals.latitude_deg,
        "basin": None,
        "warming_level_c": None,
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
