"""Weather files, recognised by their content, into one station's daily record."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from weather.errors import WeatherError, as_weather_errors
from weather.notes import Note, joined
from weather.projection import FIRST_PROJECTED_YEAR, Projection, one_projection
from weather.quality import with_quality_notes
from weather.reading.headers import Declared, keys_of, parse_columns
from weather.reading.layouts import weather_tables
from weather.reading.naming import full_names
from weather.reading.plausibility import check_days
from weather.reading.sheet import DatedTable, read_sheet
from weather.reading.stations import choose_station
from weather.reading.subdaily import sum_into_days, undo_running_totals
from weather.record import COLUMNS, Position, Record
from weather.tables import Table

DECIMALS = 4


def _merged(sheets: list[DatedTable], variable: str) -> "pd.Series[float]":
    """One value a date. Files may overlap, as long as they agree."""
    having = {index: s.days for index, s in enumerate(sheets) if variable in s.days}
    if not having:
        return pd.Series(index=pd.DatetimeIndex([], dtype="datetime64[s]"), dtype=float)
    values = pd.concat({index: days[["date", variable]] for index, days in having.items()})
    values[variable] = values[variable].round(DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0
    values = values.dropna().drop_duplicates()
    if (repeated := values["date"].duplicated()).any():
        day = values["date"][repeated].iloc[0]
        clash = values[values["date"] == day].head(2)
        places = [
            Note("{value:g} ({source}, line {line})", value=v, source=sheets[i].source, line=line)
            for (i, line), v in zip(clash.index, clash[variable], strict=True)
        ]
        raise WeatherError(
            "{day} has two values of {variable}: {places}. Keep one row a day, from one station."
        ).format(day=day.date(), variable=variable, places=joined(Note(" and "), places))
    return values.set_index("date")[variable]


def _position(sheets: list[DatedTable], station: str) -> Position | None:
    found = (s.positions[key] for s in sheets for key in (station, "") if key in s.positions)
    return next((position for position in found if abs(position.latitude_deg) <= 90), None)


def _projection(sheets: list[DatedTable], days: pd.DataFrame, source: str) -> Projection | None:
    """The model's run that the tables name, or an unknown one if the days are yet to come."""
    named = [sheet.projection for sheet in sheets if sheet.projection]
    is_to_come = np.sum(pd.DatetimeIndex(days.index).year >= FIRST_PROJECTED_YEAR) >= 360
    return one_projection(named, source) if named or is_to_come else None


def _latitude(
    position: Position | None, given_deg: float | None
) -> tuple[float | None, list[Note]]:
    in_file_deg = position.latitude_deg if position else None
    if given_deg is None or in_file_deg is None or abs(given_deg - in_file_deg) < 0.5:
        return (in_file_deg if given_deg is None else given_deg), []
    note = Note(
        "The latitude used is {given_deg:g}°, as asked; the file says {in_file_deg:g}°."
    ).format(given_deg=given_deg, in_file_deg=in_file_deg)
    return given_deg, [note]


def _source(paths: list[Path]) -> str:
    return paths[0].name + (f" … {paths[-1].name}" if len(paths) > 1 else "")


@as_weather_errors()
def read_weather(
    paths: Sequence[str | Path] | str | Path,
    station: str | None = None,
    latitude_deg: float | None = None,
    columns: Sequence[str] | str | None = None,
) -> Record:
    """Read files that together make one series, such as one a year or one a group of variables.

    Parameters
    ----------
    station
        A number or a name, for files that hold several.
    latitude_deg
        Needed only to fit or replay, and only where the files do not give it.
    columns
        What the columns that XITEK does not know hold, each as "strahl=radiation (J/cm2)".
    """
    files = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    if not files:
        raise WeatherError("Name at least one weather file.")
    declared = parse_columns([columns] if isinstance(columns, str) else columns or ())
    tables = (table for path in files for table in weather_tables(path, declared))
    return record_of_tables(tables, _source(files), station, latitude_deg, declared)


def _sheets(tables: Iterable[Table], declared: Declared, source: str) -> list[DatedTable]:
    sheets = []
    known: dict[str, str] = {}
    for table in tables:
        names = full_names(table, declared)
        known |= {key: name for place, name in enumerate(names) for key in keys_of(place, name)}
        sheets.append(read_sheet(table, names, declared))
    if absent := [name for name in declared if name not in known]:
        listed = ", ".join(filter(None, dict.fromkeys(known.values())))
        raise WeatherError("{source} has no column '{absent}'. Its columns are: {listed}.").format(
            source=source, absent=absent[0], listed=listed
        )
    return sheets


def _days(sheets: list[DatedTable], station: str, source: str) -> tuple[pd.DataFrame, list[Note]]:
    for sheet in sheets:
        sheet.days = sheet.days[sheet.days["station"].isin([station, ""])]
        undo_running_totals(sheet)
    sheets = [sheet for sheet in sheets if len(sheet.days)]
    if not sheets:
        raise WeatherError("{source} has a header but no day of weather under it.", source=source)
    if sub_daily := [sheet for sheet in sheets if sheet.is_sub_daily]:
        sheets = [*(sheet for sheet in sheets if not sheet.is_sub_daily), sum_into_days(sub_daily)]
    for sheet in sheets:
        check_days(sheet)
    dates = pd.concat([sheet.days["date"] for sheet in sheets]).drop_duplicates().sort_values()
    days = pd.DataFrame(
        {variable: _merged(sheets, variable) for variable in (*COLUMNS, "sunshine")},
        index=pd.DatetimeIndex(dates, name="date"),
    )
    if days["sunshine"].isna().all():
        del days["sunshine"]
    return days, list(dict.fromkeys(note for sheet in sheets for note in sheet.notes))


@as_weather_errors()
def record_of_tables(
    tables: Iterable[Table],
    source: str,
    station: str | None = None,
    latitude_deg: float | None = None,
    declared: Declared | None = None,
) -> Record:
    """The record of tables that are already found, such as one sheet of a workbook."""
    if latitude_deg is not None and not abs(latitude_deg) <= 90:
        raise WeatherError(
            "{latitude_deg:g} is not a latitude. Give decimal degrees, as 48.5."
        ).format(latitude_deg=latitude_deg)
    sheets = _sheets(tables, declared or {}, source)
    chosen = choose_station(sheets, None if station is None else str(station))
    days, notes = _days(sheets, chosen, source)
    position = _position(sheets, chosen)
    latitude_deg, on_latitude = _latitude(position, latitude_deg)
    if station is not None and not chosen:
        notes.append(
            Note("The files name no station, so '{station}' selects nothing.", station=station)
        )
    names = (sheet.station_names[chosen] for sheet in sheets if chosen in sheet.station_names)
    source += f" (station {name})" if (name := next(names, "")) else ""
    unused = tuple(dict.fromkeys(name for sheet in sheets for name in sheet.unused))
    record = Record(days, latitude_deg, (*on_latitude, *notes), source, unused)
    record = replace(record, projection=_projection(sheets, days, source), position=position)
    if not any(sheet.headers for sheet in sheets):
        record.require(*COLUMNS[:3])
    return with_quality_notes(record)
