"""Find each plot's weather, and cut its season out of it."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from weather import Record, read_weather
from weather.gaps import MAX_FILLED_DAYS, fill_short_gaps, with_radiation
from weather.reading.headers import is_header
from weather.reading.plausibility import check_sheet
from weather.reading.sheet import read_sheet
from weather.record import COLUMNS
from weather.tables import Table, find_tables, plain
from xitek.errors import InputError
from xitek.trials.data import TRIAL_DAYS
from xitek.trials.sheets import key

DEFAULT_LATITUDE_DEG = 48.0
MAX_SHEET_TITLE = 31


def attach_weather(
    plots: pd.DataFrame, path: Path
) -> tuple[pd.DataFrame, NDArray[np.float32], list[str]]:
    """The plots with their latitude, `first_day` and `end_day`; their weather; and notes."""
    plots = plots.assign(first_day=0, end_day=0)
    weather = np.zeros((4, TRIAL_DAYS, len(plots)), dtype=np.float32)
    notes: list[str] = []
    sheets = _weather_sheets(path)
    for name, station in plots.groupby("weather", sort=False):
        latitude = station["latitude"].median() if station["latitude"].notna().any() else None
        record = _read_record(path, str(name), station["place"].iloc[0], sheets)
        record.require("tmin", "tmax", "rain")
        latitude = latitude or record.latitude_deg
        if latitude is None:
            latitude = DEFAULT_LATITUDE_DEG
            notes.append(f"{name}: no latitude is given, so {latitude:g}° N is assumed.")
        plots.loc[station.index, "latitude"] = station["latitude"].fillna(latitude)
        days, estimated = with_radiation(record, latitude)
        notes += [f"{name}: {note}" for note in (*record.notes, *estimated)]

        for (zero, _), sown_together in station.groupby(["day_zero", "sowing_date"]):
            measured = days.reindex(pd.date_range(str(zero), periods=TRIAL_DAYS))
            season = fill_short_gaps(measured)
            first, end = _unbroken_span(season, sown_together.iloc[0], record)
            if filled := int(measured.iloc[first:end].isna().any(axis=1).sum()):
                year = sown_together["harvest_year"].iloc[0]
                notes.append(f"{name}: {filled} missing days are filled for harvest {year}.")
            plots.loc[sown_together.index, ["first_day", "end_day"]] = [first, end]
            # Days outside the span repeat its ends. A plot that would need them is refused later.
            values = season.to_numpy()[np.clip(np.arange(TRIAL_DAYS), first, end - 1)]
            weather[:, :, plots.index.get_indexer(sown_together.index)] = values.T[:, :, None]
    return plots, weather, list(dict.fromkeys(notes))


def _weather_sheets(path: Path) -> dict[str, Table]:
    """A workbook's sheets of daily weather, by the key of their title."""
    tables = [] if path.is_dir() else find_tables(path, is_header)
    titled = ((table.source.removeprefix(f"{path}, sheet "), table) for table in tables)
    return {key(title): table for title, table in titled}


def _read_record(path: Path, name: str, place: str, sheets: dict[str, Table]) -> Record:
    for spelling in (name, Path(name).stem):
        for title in (spelling, f"weather {spelling}"):
            if table := sheets.get(key(title)) or sheets.get(key(title[:MAX_SHEET_TITLE])):
                return _record_of_sheet(table)
    folder = (path if path.is_dir() else path.parent) / "weather"
    files = sorted(folder.glob("*"))
    for file in files:
        if plain(name) in map(plain, (file.name, file.stem, f"weather/{file.name}")):
            return read_weather([file])
    saved_again = [file for file in files if plain(file.stem) == plain(Path(name).stem)]
    if len(saved_again) == 1:  # such as a CSV file that became a workbook
        return read_weather(saved_again)
    sheet = "" if path.is_dir() else "a sheet of daily weather in the workbook, or "
    raise InputError(
        f"{place}: there is no weather '{name}'. It must be {sheet}a file in {folder}."
    )


def _record_of_sheet(table: Table) -> Record:
    sheet = read_sheet(table)
    check_sheet(sheet)
    days = sheet.days.reindex(columns=["date", *COLUMNS]).drop_duplicates()
    if days.empty:
        raise InputError(f"{table.source} has a header but no day of weather under it.")
    if (repeated := days["date"].duplicated()).any():
        raise InputError(
            f"{table.source}, line {repeated.idxmax()}: this date already has other values. "
            "Keep one row a day, and one station a sheet."
        )
    return Record(days.set_index("date").sort_index(), None, tuple(sheet.notes), table.source)


def _unbroken_span(season: pd.DataFrame, plot: pd.Series, record: Record) -> tuple[int, int]:
    sowing_day = (plot["sowing_date"] - plot["day_zero"]).days
    holes = np.flatnonzero(season.isna().any(axis=1))
    if sowing_day in holes:
        raise InputError(
            f"{plot['place']}: '{plot['weather']}' has no weather around the sowing, on "
            f"{plot['sowing_date']:%Y-%m-%d}. It runs from {record.dates[0]:%Y-%m-%d} to "
            f"{record.dates[-1]:%Y-%m-%d}, and gaps over {MAX_FILLED_DAYS} days are not filled. "
            "Add the missing days, or correct the date."
        )
    first = holes[holes < sowing_day].max(initial=-1) + 1
    return int(first), int(holes[holes > sowing_day].min(initial=TRIAL_DAYS))
