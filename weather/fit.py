"""Fit a climate on a daily record."""

import numpy as np
import pandas as pd
from scipy import special

from weather.climate import (
    RADIATION,
    RAIN,
    RANGE,
    TEMPERATURE,
    WET_DAY_MM,
    Climate,
    Correlations,
    made_consistent,
)
from weather.errors import WeatherError
from weather.notes import Note, joined
from weather.persistence import FIRST_GUESS, fit_persistence
from weather.quality import quality_control
from weather.real_years import count_whole_years, last_years, real_years
from weather.record import Record
from weather.stored import validated
from weather.variability import WHOLE_YEAR, as_variables, is_wet, window_means
from weather.year import (
    MONTH_DAYS,
    MONTH_OF_DAY,
    Floats,
    daily_curve,
    extraterrestrial_mj_m2,
)

MIN_YEARS = 8
RELIABLE_YEARS = 20


def _by_month(values: Floats) -> list[Floats]:
    """The values that exist in each month, from [day, year]."""
    months = (values[month == MONTH_OF_DAY] for month in range(12))
    return [month[~np.isnan(month)] for month in months]


def _monthly_means(values: Floats) -> Floats:
    return np.array([month.mean() for month in _by_month(values)])


def _smoothed(monthly: Floats) -> Floats:
    """Lend each month its neighbours' days, for shapes that one month measures poorly."""
    return np.asarray((np.roll(monthly, 1, 0) + 2 * monthly + np.roll(monthly, -1, 0)) / 4)


def _cv(months: list[Floats]) -> Floats:
    cvs = [m.std() / m.mean() if m.size > 5 and m.mean() > 0 else 1.0 for m in months]
    return np.array(cvs).clip(0.01, 2.5)


def _trend(anomalies: Floats) -> Floats:
    """The straight line through yearly means of [day, year], which is zero on average."""
    yearly = window_means(anomalies, WHOLE_YEAR)[0]
    year = np.flatnonzero(~np.isnan(yearly))
    return np.asarray(np.polyfit(year, yearly[year], 1)[0] * (np.arange(yearly.size) - year.mean()))


def _correlations(departures: Floats) -> dict[str, list[float]]:
    """Correlations of normal scores. Dry days share one, the mean of all that lie so low."""
    matrices = np.zeros((12, 4, 4))
    for month in range(12):
        days = pd.DataFrame(departures[:, month == MONTH_OF_DAY].reshape(4, -1).T)
        low = (days.rank(method="min") - 1) / days.count()
        high = days.rank(method="max") / days.count()
        density_low, density_high = (
            np.exp(-(special.ndtri(rank) ** 2) / 2) / np.sqrt(2 * np.pi) for rank in (low, high)
        )
        scores = pd.DataFrame((density_low - density_high) / (high - low))
        # Ties shrink a score's SD, and weaken its correlations by that same factor.
        sd = np.maximum(scores.std().to_numpy(), 0.5)
        matrices[month] = scores.corr().fillna(0).to_numpy() / np.outer(sd, sd)
    matrices[:, range(4), range(4)] = 1
    pairs = made_consistent(_smoothed(matrices))[:, *np.tril_indices(4, -1)].T.round(3).tolist()
    return dict(zip(Correlations.model_fields, pairs, strict=True))


def _describe_days(years: Floats, latitude_deg: float) -> tuple[dict[str, Floats], Floats, Floats]:
    """Monthly parameters, each day's departure from its mean, and trends by [variable, year]."""
    top_mj_m2 = extraterrestrial_mj_m2(latitude_deg)
    temperature_c, rain_mm, radiation_mj_m2, range_c = years
    mean_c = _monthly_means(temperature_c)
    mean_range_c = np.maximum(_monthly_means(range_c), 0.1)
    anomaly_c = temperature_c - daily_curve(mean_c)[:, None]
    daily_range_c = np.maximum(daily_curve(mean_range_c), 0.1)[:, None]
    trends = np.zeros((4, years.shape[-1]))
    trends[TEMPERATURE], trends[RANGE] = _trend(anomaly_c), _trend(range_c - daily_range_c)

    departures = np.empty_like(years)
    departures[TEMPERATURE] = anomaly_c - trends[TEMPERATURE]
    departures[RAIN] = rain_mm * is_wet(rain_mm)
    departures[RADIATION] = radiation_mj_m2 / top_mj_m2[:, None]
    departures[RANGE] = (range_c - trends[RANGE]) / daily_range_c

    sd_c = np.maximum([month.std() for month in _by_month(departures[TEMPERATURE])], 0.01)
    skewness = _monthly_means(departures[TEMPERATURE] ** 3) / sd_c**3
    rain_by_month = _by_month(rain_mm)
    monthly = {
        "tmin_c": mean_c - mean_range_c / 2,
        "tmax_c": mean_c + mean_range_c / 2,
        "rain_mm": _monthly_means(rain_mm) * MONTH_DAYS,
        "radiation_mj_m2": _monthly_means(radiation_mj_m2),
        "wet_day_fraction": np.clip([is_wet(m).mean() for m in rain_by_month], 0.001, 0.999),
        "wet_day_rain_cv": _smoothed(_cv([m[is_wet(m)] - WET_DAY_MM for m in rain_by_month])),
        "temperature_sd_c": sd_c,
        "temperature_skewness": _smoothed(skewness).clip(-1.5, 1.5),
        "temperature_range_cv": _cv(_by_month(departures[RANGE])),
        "radiation_cv": _cv(_by_month(departures[RADIATION])),
    }
    return monthly, departures, trends


def _check_length(record: Record, columns: Floats, first_year: int, last_year: int) -> None:
    if (count := count_whole_years(columns[:3])) < MIN_YEARS:
        faults = joined(" ", [*record.faults, ""])
        raise WeatherError(
            "{source} is too short to fit a climate: {least} years with tmin, tmax and rain on "
            "most days are needed, and {first_year}–{last_year} has {count}. {faults}Use a "
            "built-in climate, or fit one on the nearest Météo-France sheet of normals "
            "(FICHECLIM_<station>.data).",
            code="too-short",
            source=record.source,
            least=MIN_YEARS,
            first_year=first_year,
            last_year=last_year,
            count=count,
            faults=faults,
        )


def _notes_on_fit(years: Floats, first_year: int, last_year: int, trends: Floats) -> list[Note]:
    trend_c = 10 * (trends[TEMPERATURE, 1] - trends[TEMPERATURE, 0])
    notes = [
        Note(
            "The climate stands for the mean of {first_year}–{last_year}. Their trend, "
            "{trend_c:+.2f} °C a decade, is left out of the variability."
        ).format(first_year=first_year, last_year=last_year, trend_c=trend_c)
    ]
    if missing := np.isnan(years).any(axis=0).sum():
        notes.append(
            Note("Incomplete days in those years: {missing}. The fit uses what exists.").format(
                missing=missing
            )
        )
    if (count := count_whole_years(years)) < RELIABLE_YEARS:
        error_pct = round(100 / np.sqrt(2 * (count - 1)))
        notes.append(
            Note(
                "With {count} years, the spread between years is known to about ±{error_pct} %."
            ).format(count=count, error_pct=error_pct)
        )
    return notes


def fit_climate(record: Record, name: str, years: tuple[int, int] | None = None) -> Climate:
    """The climate of the record's last 30 years, or of `years`, both ends included.

    It stands for the mean of those years; their warming trend is not counted as variability.
    """
    record = quality_control(record)
    if years:
        record.check_years(years)
    first_year, last_year = years or last_years(record)
    latitude_deg = record.require_latitude_deg()
    columns, notes = real_years(record, latitude_deg, (first_year, last_year))
    _check_length(record, columns, first_year, last_year)
    variables = as_variables(columns)
    if empty := [m + 1 for m, days in enumerate(_by_month(columns.sum(axis=0))) if days.size < 60]:
        raise WeatherError(
            "{source} has almost no complete day in month {month}. A climate needs all twelve "
            "months: add the missing weather."
        ).format(source=record.source, month=empty[0])
    monthly, departures, trends = _describe_days(variables, latitude_deg)

    notes += _notes_on_fit(columns, first_year, last_year, trends)
    content = {
        "name": name,
        "origin": record.source,
        "latitude_deg": latitude_deg,
        "first_year": first_year,
        "last_year": last_year,
        "co2_ppm": record.co2_ppm_over(first_year, last_year),
        "warming_level_c": record.warming_level_over(first_year, last_year),
        "notes": [*record.faults, *notes, *record.notes_on_co2(first_year, last_year)],
        "monthly": {key: values.round(3).tolist() for key, values in monthly.items()},
        "correlations": _correlations(departures),
        "persistence": FIRST_GUESS,
    }
    climate = validated(Climate, content, Note("The climate of {source}", source=record.source))
    return climate.model_copy(update={"persistence": fit_persistence(climate, variables, trends)})
