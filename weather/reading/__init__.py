"""Weather files, recognised by their content, into one station's daily record."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note
from weather.oddities import describe_oddities
from weather.reading.layouts import weather_tables
from weather.reading.plausibility import check_sheet
from weather.reading.sheet import Sheet, read_sheet
from weather.reading.stations import choose_station
from weather.record import COLUMNS, Record
from weather.tables import Table


def _merged(sheets: list[Sheet], variable: str) -> "pd.Series[float]":
    """One value a date. Files may overlap, as long as they agree."""
    having = {index: s.days for index, s in enumerate(sheets) if variable in s.days}
    if not having:
        return pd.Series(index=pd.DatetimeIndex([], dtype="datetime64[s]"), dtype=float)
    values = pd.concat({index: days[["date", variable]] for index, days in having.items()})
    values = values.dropna().drop_duplicates()
    if (repeated := values["date"].duplicated()).any():
        day = values["date"][repeated].iloc[0]
        clash = values[values["date"] == day].head(2)
        places = [
            f"{value:g} ({sheets[index].source}, line {line})"
            for (index, line), value in zip(clash.index, clash[variable], strict=True)
        ]
        raise WeatherError(
            f"{day.date()} has two values of {variable}: {' and '.join(places)}. "
            "Keep one row a day, from one station."
        )
    return values.set_index("date")[variable]


def _latitude(
    sheets: list[Sheet], station: str, given_deg: float | None
) -> tuple[float | None, list[Note]]:
    found = [
        s.latitudes_deg[key] for s in sheets for key in (station, "") if key in s.latitudes_deg
    ]
    in_file_deg = next((latitude for latitude in found if abs(latitude) <= 90), None)
    if given_deg is None or in_file_deg is None or abs(given_deg - in_file_deg) < 0.5:
        return (in_file_deg if given_deg is None else given_deg), []
    note = Note(
        f"The latitude used is {given_deg:g}°, as asked; the file says {in_file_deg:g}°.",
        f"La latitude retenue est {given_deg:g}°, comme demandé ; le fichier dit {in_file_deg:g}°.",
    )
    return given_deg, [note]


def _source(paths: list[Path]) -> str:
    return paths[0].name + (f" … {paths[-1].name}" if len(paths) > 1 else "")


def read_weather(
    paths: Sequence[str | Path] | str | Path,
    station: str | None = None,
    latitude_deg: float | None = None,
) -> Record:
    """Read files that together make one series, such as one a year or one a group of variables.

    `station` is a number or a name, for files that hold several. `latitude_deg` is needed only
    to fit or replay, and only where the files do not give it.
    """
    files = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    if not files:
        raise WeatherError("Name at least one weather file.")
    tables = (table for path in files for table in weather_tables(path))
    return record_of_tables(tables, _source(files), station, latitude_deg)


def record_of_tables(
    tables: Iterable[Table],
    source: str,
    station: str | None = None,
    latitude_deg: float | None = None,
) -> Record:
    """The record of tables that are already found, such as one sheet of a workbook."""
    if latitude_deg is not None and not abs(latitude_deg) <= 90:
        raise WeatherError(f"{latitude_deg:g} is not a latitude. Give decimal degrees, as 48.5.")
    sheets = [read_sheet(table) for table in tables]
    chosen = choose_station(sheets, None if station is None else str(station))
    for sheet in sheets:
        sheet.days = sheet.days[sheet.days["station"].isin([chosen, ""])]
        check_sheet(sheet)
    dates = pd.concat([sheet.days["date"] for sheet in sheets]).drop_duplicates().sort_values()
    if dates.empty:
        raise WeatherError(f"{source} has a header but no day of weather under it.")
    days = pd.DataFrame(
        {variable: _merged(sheets, variable) for variable in (*COLUMNS, "sunshine")},
        index=pd.DatetimeIndex(dates, name="date"),
    )
    if days["sunshine"].isna().all():
        del days["sunshine"]
    latitude_deg, notes = _latitude(sheets, chosen, latitude_deg)
    if station is not None and not chosen:
        notes.append(
            Note(
                f"The files name no station, so '{station}' selects nothing.",
                f"Les fichiers ne nomment aucune station : « {station} » est sans effet.",
            )
        )
    notes += dict.fromkeys(note for sheet in sheets for note in sheet.notes)
    names = (sheet.station_names[chosen] for sheet in sheets if chosen in sheet.station_names)
    source += f" (station {name})" if (name := next(names, "")) else ""
    return Record(days, latitude_deg, (*notes, *describe_oddities(days)), source)
