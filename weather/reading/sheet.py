"""One table of text into dated values in XITEK's units."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note
from weather.reading import preamble
from weather.reading.headers import MEASURES, Column, find_columns
from weather.reading.layouts import hourly_error
from weather.reading.units import find_unit
from weather.tables import Table, is_number, parse_dates, parse_numbers, plain, to_number

DECIMALS = 4
_UNIT_IN_CELL = re.compile(r"(?<=\d)\s*(mm|°C|°F|MJ/m[2²]|J/cm[2²])$")
_SUMMARY = re.compile(r"\b(tota(l|ux)|somme|sum|cumul|moy(enne)?|mean|average|m(in|ax)(i|imum)?)\b")


@dataclass(eq=False)
class Sheet:
    source: str
    days: pd.DataFrame  # by line number: date, station and the variables that the table has
    headers: dict[str, str]  # by variable
    stated_units: set[str]  # the variables whose unit the file gives
    station_names: dict[str, str]
    latitudes_deg: dict[str, float]  # by station, which is "" where the table names none
    notes: list[Note]


def _has(cells: "pd.Series[str]", pattern: str | re.Pattern[str]) -> "pd.Series[bool]":
    return cells.isin([cell for cell in cells.unique() if re.search(pattern, plain(cell))])


def _weather_rows(cells: pd.DataFrame, dating: list[str], measures: list[str]) -> pd.DataFrame:
    """Leave out rows of units, remarks and totals."""
    if "station" in cells:
        cells = cells[~_has(cells["station"], f"^{_SUMMARY.pattern}$")]
    first = cells[dating[0]]
    odd = cells[~_has(first, r"^'?\d") | _has(first, _SUMMARY)]
    has_values = odd[measures].map(is_number).any(axis=1)
    is_remark = ~has_values | _has(odd[dating[0]], _SUMMARY) | _has(odd[dating[0]], "^#")
    dated = cells.index[first != ""]
    is_footer = (odd[dating] == "").all(axis=1) & (
        odd.index > (dated[-1] if len(dated) else np.inf)
    )
    return cells.drop(odd.index[is_remark | is_footer]) if len(odd) else cells


def _dates(
    cells: pd.DataFrame, dating: list[str], headers: str, source: str
) -> "pd.Series[pd.Timestamp]":
    if (undated := (cells[dating] == "").any(axis=1)).any():
        raise WeatherError(
            f"{source}, line {undated.idxmax()}: this row has no date in '{headers}'. "
            "Give it one, or remove the row."
        )
    if dating == ["date"]:
        text = cells["date"]
    else:
        year, *rest = (cells[part].str.replace(r"[.,]0*$", "", regex=True) for part in dating)
        text = (
            year + rest[0].str.zfill(3) if "doy" in dating else year + "-" + rest[0] + "-" + rest[1]
        )
        if (short := year.str.len() != 4).any():
            raise WeatherError(f"{source}, line {short.idxmax()}: write the year with four digits.")
    dates = parse_dates(text.rename(headers), source)
    if text.nunique() > 2 * dates.nunique():
        raise hourly_error(source)
    return dates


def station_key(text: str) -> str:
    return plain(text).lstrip("0") or plain(text)


def _stations(cells: pd.DataFrame) -> "pd.Series[str]":
    if "lambert_x" in cells and "lambert_y" in cells:
        pairs = cells.groupby(["lambert_x", "lambert_y"], sort=False)
        names = np.array([f"{x}_{y}" for x, y in pairs.size().index], dtype=object)
        return pd.Series(names[pairs.ngroup()], cells.index, dtype=object)
    column = next((role for role in ("station", "station_name") if role in cells), None)
    if column is None:
        return pd.Series("", cells.index, dtype=object)
    return cells[column].mask(cells[column] == "").ffill().bfill().fillna("")  # merged cells


def _sites(
    table: Table, cells: pd.DataFrame, stations: "pd.Series[str]"
) -> tuple[dict[str, str], dict[str, float]]:
    """Each station's name and latitude."""
    firsts = cells[~stations.duplicated()]
    in_preamble = preamble.latitude_deg(table.above, table.separator)
    names, latitudes_deg = {}, {}
    for station, row in zip(stations[firsts.index], firsts.to_dict("records"), strict=True):
        key = station_key(station)
        name = row.get("station_name", station)
        names[key] = station if name == station else f"{station} {name}"
        place = [row.get(role, "") for role in ("lambert_x", "lambert_y")]
        latitude_deg = in_preamble if len(firsts) == 1 else None
        if is_number(row.get("latitude", "")):
            latitude_deg = to_number(row["latitude"])
        elif all(map(is_number, place)):
            latitude_deg = preamble.lambert_latitude_deg(*map(to_number, place))
        if latitude_deg is not None:
            latitudes_deg[key] = latitude_deg
    return names, latitudes_deg


def _values(
    table: Table, column: Column, role: str, cells: "pd.Series[str]", below_header: str
) -> tuple["pd.Series[float]", bool]:
    """A column in XITEK's unit, and whether the file states its own."""
    where = f"{table.source}, column '{column.header}'"
    in_cells = {found[1] for cell in cells.unique() if (found := _UNIT_IN_CELL.search(cell))}
    if len(in_cells) == 1:
        cells = cells.str.replace(_UNIT_IN_CELL, "", regex=True)
    statements = (
        *in_cells,
        below_header,
        preamble.legend_unit(table.above, column.header),
        column.unit,
    )
    units = (find_unit(role, text.strip("()[] "), where) for text in statements)
    unit = next(filter(None, units), None)
    values = parse_numbers(cells.rename(column.header), table.source)
    is_code = (values < 0) & (values.abs() % 100 >= 99)  # -99, -999, -999.9 and the like
    if unit and unit.scale == 0.1:
        is_code &= values != -99  # which is -9.9 °C
    values = values.mask(is_code | (values == preamble.missing_code(table.above)))
    return ((values - unit.zero) * unit.scale if unit else values), unit is not None


def read_sheet(table: Table) -> Sheet:
    columns = find_columns(table.header, table.source)
    if "radiation" in columns and preamble.has_sunshine(table.above):
        columns["sunshine"] = columns.pop("radiation")._replace(unit="h")
    measures = [role for role in MEASURES if role in columns]
    dating: list[str] = [
        role for role in ("date", "year", "month", "day", "doy") if role in columns
    ]
    all_cells = table.read({role: column.place for role, column in columns.items()})
    cells = _weather_rows(all_cells, dating, measures)
    units_row = all_cells.iloc[:1].drop(cells.index[:1], errors="ignore")
    del all_cells

    stations = _stations(cells)
    keys = {station: station_key(station) for station in stations.unique()}
    date_headers = ", ".join(columns[role].header for role in dating)
    days = pd.DataFrame({"date": _dates(cells, dating, date_headers, table.source)})
    days["station"] = stations.astype("category").map(keys).astype("category")
    stated_units = set()
    for role in measures:
        below_header = "".join(units_row[role])
        days[role], is_stated = _values(table, columns[role], role, cells[role], below_header)
        if is_stated:
            stated_units.add(role)
    notes = []
    if "snow" in days:
        days["rain"] = days.get("rain", np.nan) + days.pop("snow")
    elif "rain" in columns and re.match("preliq|rain_sum", plain(columns["rain"].header)):
        header = columns["rain"].header
        notes.append(Note(f"{header} leaves out snow.", f"{header} ne compte pas la neige."))
    variables = [role for role in measures if role in days]
    days[variables] = days[variables].round(DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0
    headers = {role: columns[role].header for role in variables}
    return Sheet(table.source, days, headers, stated_units, *_sites(table, cells, stations), notes)
