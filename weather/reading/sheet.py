"""One table of text into dated values in XITEK's units."""

import re
from dataclasses import dataclass, field
from itertools import filterfalse

import numpy as np
import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note
from weather.projection import Projection
from weather.reading import preamble
from weather.reading.calendars import dates_in_any_calendar
from weather.reading.headers import MEASURES, Declared, WeatherColumn, dating, find_columns
from weather.reading.units import Unit, known_unit, stated_unit
from weather.record import LABELS, Position
from weather.tables import Table, is_number, parse_dates, parse_numbers, plain, to_number
from weather.tables.dates import is_in_utc, parse_hours, split_times

# Beyond anything measured on Earth in a day, except for rain, where 99.9 is likelier a code.
CEILINGS = {"tmin": 45, "tmax": 60, "temperature": 60, "radiation": 50, "sunshine": 24, "rain": 98}
BRIGHTEST_MJ_M2_DAY = 130  # 1,500 W/m², for a few minutes
EUROPEAN_MIDNIGHTS_UTC_H = (21, 22, 23)
_CODES = (99, 99.9, 99.99, 999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 99999, 32767)
_TRACE = r"^(t|tr\.?|traces?|ip|< ?0[.,][012]\d?)$"
_UNIT_IN_CELL = re.compile(r"(?<=\d)\s*(mm|in|°C|°F|M?J/c?m[2²]|[wW]/m[2²]|h)$")
_FIGURES = re.compile(r"\d[\d/.-]*")
_LAMBERT, _DEGREES = ("lambert_x", "lambert_y"), ("latitude", "longitude")
_SUMMARY = re.compile(r"\b(tota(l|ux)|somme|sum|cumul|moy(enne)?|mean|average|m(in|ax)(i|imum)?)\b")


@dataclass(eq=False)
class DatedTable:
    source: str
    days: pd.DataFrame  # by line number: date, station and the variables that the table has
    is_sub_daily: bool  # its dates then hold the time of day
    station_names: dict[str, str]
    positions: dict[str, Position]  # by station, which is "" where the table names none
    projection: Projection | None = None
    headers: dict[str, str] = field(default_factory=dict)  # by variable
    stated_units: set[str] = field(default_factory=set)  # the variables whose unit is given
    rates: set[str] = field(default_factory=set)  # those in W/m² or the like
    running_totals: set[str] = field(default_factory=set)  # those that were, and are undone
    unused: list[str] = field(default_factory=list)  # the other columns
    notes: list[Note] = field(default_factory=list)


def _has(cells: "pd.Series[str]", pattern: str | re.Pattern[str]) -> "pd.Series[bool]":
    return cells.isin([cell for cell in cells.unique() if re.search(pattern, plain(cell))])


def _weather_rows(cells: pd.DataFrame, parts: list[str], source: str) -> pd.DataFrame:
    """The rows without those of units, remarks and totals."""
    if "station" in cells:
        cells = cells[~_has(cells["station"], f"^{_SUMMARY.pattern}$")]
    first = cells[parts[0]]
    worded = first[first.isin([*filterfalse(_FIGURES.fullmatch, first.unique())])]
    is_odd = ~_has(worded, r"^'?\d") | _has(worded, _SUMMARY)
    is_odd = is_odd.reindex(first.index, fill_value=False)
    odd = cells[is_odd]
    for line, row in odd[(~is_odd).cummax()[is_odd]].filter([*parts, *MEASURES]).iterrows():
        roles = find_columns(list(row), {})
        if dating(roles) and any(
            role != row.index[roles[role][0].place] for role in roles.keys() & MEASURES
        ):
            raise WeatherError(
                "{source}, line {line}: another table starts here, with other columns. Put it in "
                "a file of its own."
            ).format(source=source, line=line)
    has_values = odd.filter(MEASURES).map(is_number).any(axis=1)
    is_remark = ~has_values | _has(odd[parts[0]], _SUMMARY) | _has(odd[parts[0]], "^#")
    dated = cells.index[first != ""]
    is_footer = (odd[parts] == "").all(axis=1) & (odd.index > (dated[-1] if len(dated) else np.inf))
    return cells.drop(odd.index[is_remark | is_footer]) if len(odd) else cells


def _dates(
    cells: pd.DataFrame, parts: list[str], headers: str, source: str
) -> tuple["pd.Series[pd.Timestamp]", list[Note]]:
    if (undated := (cells[parts] == "").any(axis=1)).any():
        raise WeatherError(
            "{source}, line {line}: this row has no date in '{headers}'. Give it one, or remove "
            "the row."
        ).format(source=source, line=undated.idxmax(), headers=headers)
    if parts == ["date"]:
        return dates_in_any_calendar(cells["date"].rename(headers), source)
    year, *rest = (
        cells[part].map({cell: re.sub(r"[.,]0*$", "", cell) for cell in cells[part].unique()})
        for part in parts
    )
    if year.empty:
        return parse_dates(year, source), []
    if (short := year.str.len() != 4).any():
        raise WeatherError("{source}, line {line}: write the year with four digits.").format(
            source=source, line=short.idxmax()
        )
    text = year + rest[0].str.zfill(3) if "doy" in parts else year + "-" + rest[0] + "-" + rest[1]
    return dates_in_any_calendar(text.rename(headers), source)


def _date_local_midnights(sheet: DatedTable, hours: "pd.Series[float]", is_utc: bool) -> None:
    """Move to the next day the daily rows whose midnight was written in UTC.

    An evening hour that is neither marked as UTC nor follows summer time may be that of a reading.
    """
    is_evening = hours.isin(EUROPEAN_MIDNIGHTS_UTC_H)
    if not is_evening.any() or not (is_evening | (hours == 0)).all():
        return
    if is_utc or hours.nunique() == 2:
        sheet.days["date"] += pd.to_timedelta(is_evening.astype(int), unit="D")
        note = Note(
            "Rows stamped {hour:g}:00 are taken as local midnight in UTC, so as the next day."
        )
    else:
        note = Note(
            "Rows stamped {hour:g}:00 keep their date. If that is local midnight in UTC, they are "
            "a day early: export local dates."
        )
    sheet.notes.append(note.format(hour=hours.max()))


def station_key(text: str) -> str:
    return plain(text).lstrip("0") or plain(text)


def _stations(cells: pd.DataFrame, times: "pd.Series[pd.Timestamp]") -> "pd.Series[str]":
    """Each row's station. A grid's cell is named after its coordinates."""
    column = next((role for role in ("station", "station_name") if role in cells), None)
    axes = list(_LAMBERT if {*_LAMBERT} <= {*cells} else _DEGREES)
    if {*axes} <= {*cells}:
        pairs = cells.groupby(axes, sort=False)
        # One station's position may wander, but its times do not then repeat.
        is_grid = column is None and pairs.ngroups > 1 and times.duplicated().mean() > 0.1
        if is_grid or axes == [*_LAMBERT]:
            names = np.array([f"{x}_{y}" for x, y in pairs.size().index], dtype=object)
            return pd.Series(names[pairs.ngroup()], cells.index, dtype=object)
    if column is None:
        return pd.Series("", cells.index, dtype=object)
    return cells[column].mask(cells[column] == "").ffill().bfill().fillna("")  # merged cells


def _sites(
    table: Table, cells: pd.DataFrame, stations: "pd.Series[str]"
) -> tuple[dict[str, str], dict[str, Position]]:
    """Each station's name and position."""
    firsts = cells[~stations.duplicated()]
    in_preamble = preamble.latitude_deg(table.above, table.separator)
    names, positions = {}, {}
    for station, row in zip(stations[firsts.index], firsts.to_dict("records"), strict=True):
        key = station_key(station)
        name = row.get("station_name", station)
        names[key] = station if name == station else f"{station} {name}"
        place = [row.get(role, "") for role in _LAMBERT]
        latitude, longitude = (row.get(role, "") for role in _DEGREES)
        if is_number(latitude):
            east_deg = to_number(longitude) if is_number(longitude) else np.nan
            positions[key] = Position(to_number(latitude), east_deg)
        elif all(map(is_number, place)):
            positions[key] = Position(*preamble.lambert_position_deg(*map(to_number, place)))
        elif in_preamble is not None and len(firsts) == 1:
            positions[key] = Position(in_preamble)
    return names, positions


def _values(
    sheet: DatedTable, table: Table, column: WeatherColumn, cells: "pd.Series[str]"
) -> "pd.Series[float]":
    """A column in XITEK's unit. What is learnt about it is added to the sheet."""
    role, header = column.role, column.header
    variable = "rain" if role in ("liquid", "snow") else role
    in_cells = {found[1] for cell in cells.unique() if (found := _UNIT_IN_CELL.search(cell))}
    if len(in_cells) == 1:
        cells = cells.str.replace(_UNIT_IN_CELL, "", regex=True)
    statements = column.units if column.rank < 0 < len(column.units) else (*in_cells, *column.units)
    place = Note("{source}, column '{header}'", source=table.source, header=header)
    unit = stated_unit(role, statements, place)
    if unit := unit or known_unit(role, column.usual_unit):
        sheet.stated_units.add(variable)
    elif role == "radiation" and sheet.is_sub_daily:
        unit = known_unit(role, "W/m2")
        sheet.notes.append(Note("'{header}' is taken as W/m².", header=header))
    unit = unit or Unit("")
    if unit.is_rate:
        sheet.rates.add(variable)
    if variable == "rain" and (traces := _has(cells, _TRACE)).any():
        cells, count = cells.mask(traces, "0"), traces.sum()
        sheet.notes.append(Note("Traces of rain count as 0 mm: {count}.", count=count))
    written = parse_numbers(cells.rename(header), table.source)
    values = (written - unit.zero) * unit.scale

    is_code = (written < 0) & (written.abs() % 100 >= 99)  # -99, -999, -999.9 and the like
    if unit.scale == 0.1 and variable != "rain":
        is_code &= values < -50  # -99 is -9.9 °C, and -199 is -19.9 °C
    values = values.mask(is_code | (written == preamble.missing_code(table.above)))
    is_bright = role == "radiation" and sheet.is_sub_daily
    is_code = written.isin(_CODES) & (
        values > (BRIGHTEST_MJ_M2_DAY if is_bright else CEILINGS.get(variable, np.inf))
    )
    if variable == "rain" and (written == 99).sum() < 3:
        is_code &= written != 99  # a storm
    if is_code.any():
        code, count, day = (
            written[is_code].iloc[0],
            is_code.sum(),
            sheet.days["date"][is_code].min(),
        )
        sheet.notes.append(
            Note(
                "In '{header}', {given:g} is taken as a code for a missing value: {count} in all, "
                "first on {day}."
            ).format(header=header, given=code, count=count, day=day.date())
        )
    # Models round rain to just below zero, and a pyranometer reads below zero at night.
    floor = {"rain": -0.11, "sunshine": -0.11, "radiation": -np.inf}.get(variable, 0)
    return values.mask(is_code).mask(values.between(floor, 0), 0.0)


def _chosen(sheet: DatedTable, candidates: list[WeatherColumn]) -> WeatherColumn:
    best, *others = candidates
    if others and others[0].rank == best.rank:
        raise WeatherError(
            "{source}: both '{header}' and '{other}' could be the {role}. Say what a column "
            "holds, as '{place}={role}' for the first or '{other_place}={role}' for the second.",
            code="column",
            source=sheet.source,
            header=best.header,
            other=others[0].header,
            role=best.role,
            place=best.place + 1,
            other_place=others[0].place + 1,
        )
    if others and best.rank >= 0 and best.role in LABELS:
        sheet.notes.append(
            Note("The {role} is read from '{header}', not from '{other}'.").format(
                role=LABELS[best.role], header=best.header, other=others[0].header
            )
        )
    return best


def _add_variables(
    sheet: DatedTable, values: dict[str, "pd.Series[float]"], used: dict[str, WeatherColumn]
) -> None:
    """Make the variables of a record from the measures of a table."""
    if "liquid" in values:  # snow adds to liquid rain, never to a total
        both = values["liquid"] + values.get("snow", 0)
        values["rain"] = values.get("rain", both).fillna(both)
    if "day_length" in values and "radiation" in sheet.rates:  # Daymet's mean is over daylight
        values["radiation"] *= values["day_length"] / 24
    for variable, stand_in in (
        ("tmin", "temperature"),
        ("tmax", "temperature"),
        ("rain", "liquid"),
    ):
        if stand_in in values:
            values[variable] = values.get(variable, values[stand_in]).fillna(values[stand_in])
            used.setdefault(variable, used[stand_in])
    if "temperature" in sheet.stated_units:
        sheet.stated_units |= {"tmin", "tmax"}
    for variable in LABELS:
        if variable in values:
            sheet.days[variable], sheet.headers[variable] = values[variable], used[variable].header
    rain = sheet.headers.get("rain", "")
    if "snow" not in values and re.match("preliq|rain_sum", plain(rain)):
        sheet.notes.append(Note("{rain} leaves out snow.", rain=rain))


def read_sheet(table: Table, names: list[str], declared: Declared) -> DatedTable:
    """A table's dated values. `names` are its header, with what other lines add to it."""
    found = find_columns(names, declared)
    if "radiation" in found and preamble.has_sunshine(table.above):
        column = found.pop("radiation")[0]
        found["sunshine"] = [column._replace(role="sunshine", units=(), usual_unit="h")]
    roles = dating(found)
    parts = list(roles.values())
    used = {part: found[role][0] for role, part in roles.items()}
    aside = {"ignore", "date", "year", "month", "day", "doy", *roles}
    used |= {role: columns[0] for role, columns in found.items() if role not in aside}
    cells = table.read({role: column.place for role, column in used.items()})
    hours = pd.Series(np.nan, cells.index)
    is_utc = "date" in cells and is_in_utc(cells["date"])
    if "date" in cells:
        cells["date"], hours = split_times(cells["date"])
    cells = _weather_rows(cells, parts, table.source)
    if "time" in cells:
        hours = parse_hours(cells["time"]).fillna(hours)
    hours = hours[cells.index].fillna(0)
    if "minute" in cells:
        hours += parse_numbers(cells["minute"], table.source).fillna(0) / 60

    headers = ", ".join(used[part].header for part in parts)
    dates, on_calendar = _dates(cells, parts, headers, table.source)
    times = dates + pd.to_timedelta((60 * hours).round(), unit="min")
    if is_utc:
        times += pd.Timedelta(hours=preamble.utc_offset_h(table.above))
        dates = times.dt.normalize().dt.as_unit("s")
    stations = _stations(cells, times)
    keys = {station: station_key(station) for station in stations.unique()}
    days = pd.DataFrame({"date": times, "station": stations.map(keys).astype("category")})
    is_sub_daily = len(days.drop_duplicates()) > 1.5 * len(
        days.assign(date=dates).drop_duplicates()
    )
    days["date"] = times if is_sub_daily else dates
    sheet = DatedTable(table.source, days, is_sub_daily, *_sites(table, cells, stations))
    sheet.notes += on_calendar
    sheet.projection = preamble.projection(table) or (Projection() if on_calendar else None)
    if not is_sub_daily:
        _date_local_midnights(sheet, (times - dates) / pd.Timedelta(hours=1), is_utc)

    # A daily mean tells nothing of the extremes, nor does snow alone of the rain.
    if not is_sub_daily:
        used.pop("temperature", None)
    if "liquid" not in used:
        used.pop("snow", None)
    values = {
        role: _values(sheet, table, _chosen(sheet, found[role]), cells[role])
        for role in (*MEASURES, "day_length")
        if role in used
    }
    _add_variables(sheet, values, used)
    sheet.rates &= sheet.headers.keys()
    read = {column.place for column in (*used.values(), *found.get("ignore", ()))}
    flags = {f"{mark}{name}" for name in names for mark in ("Q", "Q_")}
    sheet.unused = [
        name for place, name in enumerate(names) if name and place not in read and name not in flags
    ]
    return sheet
