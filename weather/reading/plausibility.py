"""Refuse a column that as a whole cannot be daily weather, and name the units that would fit.

A column that is sound in part is read, and quality control deals with the rest.
"""

import pandas as pd

from weather.errors import WeatherError
from weather.faults import Values, clearness_index, find_faults
from weather.notes import Note, joined
from weather.quality import USUAL_LATITUDE_DEG
from weather.reading.sheet import CEILINGS, DatedTable
from weather.reading.units import OWN_UNITS, known_unit

_OTHER_UNITS = {
    "tmin": ("K", "°F", "1/10 °C"),
    "tmax": ("K", "°F", "1/10 °C"),
    "rain": ("1/10 mm", "inch", "cm", "m", "kg/m2/s"),
    "radiation": ("W/m2", "1/10 MJ/m2", "J/cm2", "kJ/m2", "J/m2", "kWh/m2", "Wh/m2"),
    "sunshine": ("1/10 h", "min", "s"),
}


def _is_too_high(values: Values, is_stated: bool) -> bool:
    variable = str(values.name)
    if variable == "rain":
        wet = values[values > 0]
        is_tenths = not is_stated and len(wet) > 10 and wet.mean() > 18 and not (wet % 1).any()
        return is_tenths or (len(values) >= 90 and values.mean() > 12)
    margin = 0 if variable == "sunshine" else 12
    return bool(values.quantile(0.9, interpolation="lower") > CEILINGS[variable] - margin)


def _is_too_low(values: Values, header: str) -> bool:
    above_zero = values[values > 0]
    if above_zero.nunique() < 2:
        return False
    if values.name == "rain":
        # A gauge tips at 0.1 or 0.2 mm, so hundredths are a second sign of inches.
        is_long = len(above_zero) > 15 and len(values) >= (60 if above_zero.min() < 0.1 else 200)
        return (is_long and above_zero.mean() < 0.7) or (len(above_zero) > 4 and values.max() < 0.1)
    # NASA POWER gives kWh or MJ under one name; elsewhere only a dark summer betrays kWh.
    summer_days = pd.DatetimeIndex(above_zero.index).month.isin(range(4, 9)).sum()
    could_tell = summer_days >= 20 or "allsky" in header.lower()
    return bool(values.name == "radiation" and could_tell and values.quantile(0.98) < 11.5)


def _faulty_share(values: Values) -> float:
    values = values[values != 0] if values.name == "radiation" else values
    faulty = sum(fault.days.sum() for fault in find_faults(values, USUAL_LATITUDE_DEG))
    return float(faulty / max(len(values), 1))


def _is_typical(values: Values, unit: str) -> bool:
    """Whether values converted from this unit are those of a place where wheat grows."""
    match values.name:
        case "rain":
            return bool(0.7 < values.mean() < 6)
        case "radiation":
            low = 0.4 if len(values) > 30 else 0.1
            return bool(low < clearness_index(values, USUAL_LATITUDE_DEG).quantile(0.9) < 0.95)
        case "sunshine":
            return bool(values.max() > 2)
    # Degrees Fahrenheit and kelvins, taken for tenths, would vary too little from day to day.
    is_lively = len(values) < 10 or values.diff().abs().mean() > 1
    return bool(values.min() > -45 and (is_lively or unit != "1/10 °C"))


def _fitting_units(values: Values) -> list[str]:
    fitting = []
    for name in _OTHER_UNITS[str(values.name)]:
        unit = known_unit(str(values.name), name)
        assert unit is not None
        converted = (values - unit.zero) * unit.scale
        if _is_typical(converted, name) and _faulty_share(converted) < 0.1:
            fitting.append(name)
    return fitting


def _unit_fault(sheet: DatedTable, variable: str) -> str:
    """Why the column's values cannot be in XITEK's unit; empty if they can."""
    values = sheet.days.groupby("date")[variable].first().dropna()
    header, is_stated = sheet.headers[variable], variable in sheet.stated_units
    is_too_high = not values.empty and _is_too_high(values, is_stated)
    if not is_too_high and (is_stated or not _is_too_low(values, header)):
        return ""
    fitting = [] if is_stated else _fitting_units(values)
    if not fitting and (not is_too_high or _faulty_share(values) < 0.75):
        return ""
    advice = Note("No one unit explains them: check the unit, and that it is the same throughout.")
    if fitting:
        advice = Note("The likely unit is {units}: check it with whoever made the file.").format(
            units=joined(Note(" or "), fitting)
        )
    return Note(
        "{source}, column '{header}': values from {low:g} to {high:g} do not look like daily "
        "{own}. {advice} Say what a column holds, as '{header}={variable} ({unit})'.",
        source=sheet.source,
        header=header,
        low=values.min(),
        high=values.max(),
        own=OWN_UNITS[variable],
        advice=advice,
        variable=variable,
        unit=fitting[0] if len(fitting) == 1 else Note("UNIT"),
    )


def _check_order(sheet: DatedTable) -> None:
    both = sheet.days.dropna(subset=["tmin", "tmax"])
    both = both[both["tmin"] < CEILINGS["tmin"] - 12]  # higher, it is in another unit
    swapped = (both["tmin"] > both["tmax"]).groupby(both["date"].dt.year)
    years = swapped.mean().index[(swapped.mean() > 0.5) & (swapped.size() >= min(len(both), 20))]
    if len(years):
        raise WeatherError(
            "{source}: '{tmin}' is above '{tmax}' on most days of {years}, so tmin and tmax look "
            "swapped. Exchange the two columns.",
            source=sheet.source,
            tmin=sheet.headers["tmin"],
            tmax=sheet.headers["tmax"],
            years=years[0],
        )


def check_days(sheet: DatedTable) -> None:
    steps = sheet.days["date"].drop_duplicates().sort_values().diff().dt.days.dropna()
    if len(steps) >= 10 and steps.min() >= 7:
        raise WeatherError(
            "{source} has a row every {steps:.0f} days. XITEK needs daily weather."
        ).format(source=sheet.source, steps=steps.median())
    if faults := [fault for name in sheet.headers if (fault := _unit_fault(sheet, name))]:
        raise WeatherError(joined("\n", faults), code="column")
    if {"tmin", "tmax"} <= sheet.headers.keys():
        _check_order(sheet)
