"""Find each plot's weather, and cut its season out of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from weather import Record, quality_control, read_weather
from weather.gaps import MAX_FILLED_DAYS, fill_short_gaps, with_radiation
from weather.reading import record_of_tables
from weather.reading.headers import is_header, parse_columns
from weather.record import COLUMNS
from weather.tables import Table, find_tables, plain
from xitek.errors import InputError
from xitek.language import Note, joined
from xitek.trials.data import TRIAL_DAYS
from xitek.trials.sheets import key

DEFAULT_LATITUDE_DEG = 48.0
MAX_SHEET_TITLE = 31
END_OF_JULY_DAY = 334


def attach_weather(
    plots: pd.DataFrame, path: Path, columns: Sequence[str]
) -> tuple[pd.DataFrame, NDArray[np.float32], list[str]]:
    """The plots with their latitude, `first_day` and `end_day`; their weather; and notes.

    Plots are left out if quality control takes from their season more than can be filled.
    """
    plots = plots.assign(first_day=0, end_day=0)
    weather = np.zeros((4, TRIAL_DAYS, len(plots)), dtype=np.float32)
    notes: list[str] = []
    sheets = _weather_sheets(path, columns)
    for name, station in plots.groupby("weather", sort=False):
        latitude = station["latitude"].median() if station["latitude"].notna().any() else None
        record = _read_record(path, str(name), station["place"].iloc[0], sheets, columns)
        latitude = latitude or record.latitude_deg
        if latitude is None:
            latitude = DEFAULT_LATITUDE_DEG
            notes.append(
                Note("{name}: no latitude is given, so {latitude:g}° N is assumed.").format(
                    name=name, latitude=latitude
                )
            )
        plots.loc[station.index, "latitude"] = station["latitude"].fillna(latitude)
        checked = quality_control(record, latitude, may_be_sheltered=True)
        days, estimated = with_radiation(checked, latitude)
        notes += [
            Note("{source}: {cause}", source=name, cause=n) for n in (*checked.notes, *estimated)
        ]

        for (zero, _), sown_together in station.groupby(["day_zero", "sowing_date"]):
            measured = days.reindex(pd.date_range(str(zero), periods=TRIAL_DAYS))
            season, plot = fill_short_gaps(measured), sown_together.iloc[0]
            if _is_spoilt(season, plot, record):
                notes.append(
                    Note(
                        "{name}: the plots of harvest {harvest_year} are left out, because "
                        "quality control found faulty weather."
                    ).format(name=name, harvest_year=plot["harvest_year"])
                )
                continue
            first, end = _unbroken_span(season, plot, record)
            if filled := int(measured.iloc[first:end].isna().any(axis=1).sum()):
                year = plot["harvest_year"]
                notes.append(
                    Note("{name}: {filled} missing days are filled for harvest {year}.").format(
                        name=name, filled=filled, year=year
                    )
                )
            plots.loc[sown_together.index, ["first_day", "end_day"]] = [first, end]
            # Days outside the span repeat its ends. A plot that would need them is refused later.
            values = season.to_numpy()[np.clip(np.arange(TRIAL_DAYS), first, end - 1)]
            weather[:, :, plots.index.get_indexer(sown_together.index)] = values.T[:, :, None]
    notes = list(dict.fromkeys(notes))
    kept = (plots["end_day"] > 0).to_numpy()
    if not kept.any():
        raise InputError(joined(" ", [Note("No plot has sound weather."), *notes]))
    return plots[kept], weather[:, :, kept], notes


def _weather_sheets(path: Path, columns: Sequence[str]) -> dict[str, Table]:
    """A workbook's sheets of daily weather, by the key of their title."""
    declared = parse_columns(columns)
    tables = [] if path.is_dir() else find_tables(path, lambda cells: is_header(cells, declared))
    titled = ((table.source.removeprefix(f"{path}, sheet "), table) for table in tables)
    return {key(title): table for title, table in titled}


def _read_record(
    path: Path, name: str, place: str, sheets: dict[str, Table], columns: Sequence[str]
) -> Record:
    for spelling in (name, Path(name).stem):
        for title in (spelling, f"weather {spelling}"):
            if table := sheets.get(key(title)) or sheets.get(key(title[:MAX_SHEET_TITLE])):
                return record_of_tables([table], table.source, declared=parse_columns(columns))
    folder = (path if path.is_dir() else path.parent) / "weather"
    files = sorted(folder.glob("*"))
    for file in files:
        if plain(name) in map(plain, (file.name, file.stem, f"weather/{file.name}")):
            return read_weather([file], columns=columns)
    saved_again = [file for file in files if plain(file.stem) == plain(Path(name).stem)]
    if len(saved_again) == 1:  # such as a CSV file that became a workbook
        return read_weather(saved_again, columns=columns)
    raise InputError(
        "{place}: there is no weather '{name}'. It must be a file in {folder}."
        if path.is_dir()
        else "{place}: there is no weather '{name}'. It must be a sheet of daily weather in the "
        "workbook, or a file in {folder}."
    ).format(place=place, name=name, folder=folder)


def _is_spoilt(season: pd.DataFrame, plot: pd.Series, as_read: Record) -> bool:
    """Whether a day from sowing to July was in the file, was found faulty, and is not filled."""
    growing = season.iloc[(plot["sowing_date"] - plot["day_zero"]).days : END_OF_JULY_DAY]
    variables = list(COLUMNS[:3])
    was_read = as_read.days[variables].reindex(growing.index).notna()
    return bool((growing[variables].isna() & was_read).to_numpy().any())


def _unbroken_span(season: pd.DataFrame, plot: pd.Series, record: Record) -> tuple[int, int]:
    sowing_day = (plot["sowing_date"] - plot["day_zero"]).days
    holes = np.flatnonzero(season.isna().any(axis=1))
    if sowing_day in holes:
        raise InputError(
            "{place}: '{weather}' has no weather around the sowing, on {sowing_date:%Y-%m-%d}. It "
            "runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}, and gaps over {most} days are not "
            "filled. Add the missing days, or correct the date.",
            place=plot["place"],
            weather=plot["weather"],
            sowing_date=plot["sowing_date"],
            first=record.dates[0],
            last=record.dates[-1],
            most=MAX_FILLED_DAYS,
        )
    first = holes[holes < sowing_day].max(initial=-1) + 1
    return int(first), int(holes[holes > sowing_day].min(initial=TRIAL_DAYS))
