"""Refuse values that cannot be weather, and name the unit that would explain them."""

import pandas as pd

from weather.errors import WeatherError
from weather.reading.sheet import Sheet

# Beyond anything measured on Earth.
POSSIBLE = {
    "tmin": (-90, 45, "°C"),
    "tmax": (-90, 60, "°C"),
    "rain": (0, 2000, "mm"),
    "radiation": (0, 50, "MJ/m²"),
    "sunshine": (0, 24, "h"),
}
MIN_DAYS_FOR_A_MEAN = 200


def _likely_unit(
    variable: str, header: str, values: "pd.Series[float]", months: "pd.Series[int]"
) -> str:
    """Another unit that the column as a whole seems to be in; empty if it seems right."""
    high, ceiling = values.quantile(0.9, interpolation="lower"), POSSIBLE[variable][1]
    if variable in ("tmin", "tmax") and high > ceiling - 12:
        if values.between(200, 335).mean() > 0.98 and values.std() < 15:
            return "K"
        return "°F" if high < 110 and values.std() < 25 else "1/10 °C"
    if variable == "radiation" and high > ceiling - 12:
        larger = ((450, "W/m2) or (1/10 MJ/m2"), (4000, "J/cm2"), (40_000, "kJ/m2"))
        return next((unit for limit, unit in larger if high < limit), "J/m2")
    # NASA POWER gives kWh or MJ under one name; elsewhere only a dark summer betrays kWh.
    could_tell = months.between(4, 8).sum() >= 20 or "allsky" in header.lower()
    if variable == "radiation" and could_tell and values.nunique() > 1:
        return "kWh/m2" if values.quantile(0.98) < 10.5 else ""
    if variable == "sunshine" and high > ceiling:
        return "min" if high <= 1440 else "s"
    if variable == "rain" and len(values) >= MIN_DAYS_FOR_A_MEAN:
        if values.mean() > 12:
            return "1/10 mm"
        if (values > 0).sum() > 30 and values[values > 0].mean() < 0.7:
            return "inch) or (cm"
    return ""


def _check_values(sheet: Sheet, variable: str) -> None:
    values = sheet.days[variable].dropna()
    if values.empty:
        return
    header, (low, high, unit) = sheet.headers[variable], POSSIBLE[variable]
    likely = _likely_unit(variable, header, values, sheet.days["date"][values.index].dt.month)
    is_stated = variable in sheet.stated_units
    if likely and not (is_stated and values.between(low, high).all()):
        raise WeatherError(
            f"{sheet.source}, column '{header}': values from {values.min():g} to {values.max():g} "
            f"do not look like daily {unit}. The likely unit is {likely.replace(') or (', ' or ')}"
            f": state the right one in the header, as '{variable} ({likely.partition(')')[0]})'."
        )
    if (impossible := ~values.between(low, high)).any():
        line, value = next(iter(values[impossible].items()))
        raise WeatherError(
            f"{sheet.source}, line {line}, column '{header}': {value:g} {unit} is "
            "impossible. Correct it, or empty the cell if the value is missing."
        )


def _check_order(sheet: Sheet) -> None:
    both = sheet.days.dropna(subset=["tmin", "tmax"])
    swapped = (both["tmin"] > both["tmax"]).groupby(both["date"].dt.year)
    years = swapped.mean().index[(swapped.mean() > 0.5) & (swapped.size() >= min(len(both), 20))]
    if len(years):
        raise WeatherError(
            f"{sheet.source}: '{sheet.headers['tmin']}' is above '{sheet.headers['tmax']}' on most "
            f"days of {years[0]}, so tmin and tmax look swapped. Exchange the two columns."
        )


def check_sheet(sheet: Sheet) -> None:
    steps = sheet.days["date"].drop_duplicates().sort_values().diff().dt.days.dropna()
    if len(steps) >= 10 and steps.min() >= 7:
        raise WeatherError(
            f"{sheet.source} has a row every {steps.median():.0f} days. XITEK needs daily weather."
        )
    for variable in sheet.headers:
        _check_values(sheet, variable)
    if {"tmin", "tmax"} <= sheet.headers.keys():
        _check_order(sheet)
