"""Choose one station among those that the files hold."""

import pandas as pd

from weather.errors import WeatherError
from weather.notes import Note, joined
from weather.reading.sheet import DatedTable, station_key
from weather.record import COLUMNS, LABELS

MAX_LISTED = 300


def _names(sheets: list[DatedTable]) -> dict[str, str]:
    return {key: name for sheet in sheets for key, name in sheet.station_names.items() if key}


def coverage(sheets: list[DatedTable]) -> pd.DataFrame:
    """For each station, its first and last date and its days with each variable."""
    variables = [*COLUMNS, "sunshine"]
    parts = []
    for sheet in sheets:
        days = sheet.days.assign(date=sheet.days["date"].dt.normalize())
        if sheet.is_sub_daily:
            days = days.groupby(["station", "date"], observed=True, as_index=False).first()
        by_station = days.groupby("station", observed=True)
        part = by_station[list(sheet.headers)].count().reindex(columns=variables, fill_value=0)
        part = part.assign(first=by_station["date"].min(), last=by_station["date"].max())
        parts.append(part.set_axis(part.index.astype(str)))
    totals = {"first": "min", "last": "max"} | dict.fromkeys(variables, "sum")
    table = pd.concat(parts).groupby(level=0).agg(totals)
    return table.rename(index=_names(sheets)).rename_axis(None)


def choose_station(sheets: list[DatedTable], asked: str | None) -> str:
    """The key of the station asked for by number or name; empty if the files name none."""
    names = _names(sheets)
    if not names or (asked is None and len(names) == 1):
        return next(iter(names), "")
    problem = Note("The files hold {count} stations.", count=len(names))
    if asked is not None:
        wanted = _comparable(asked)
        labels = {key: _comparable(name) for key, name in names.items()}
        exact = [k for k, label in labels.items() if wanted in (label, *label.split(" ", 1))]
        matches = exact or [key for key, label in labels.items() if f" {wanted}" in f" {label}"]
        if len(matches) == 1 and (exact or not wanted.isdigit()):
            return matches[0]
        problem = Note("'{asked}' does not name exactly one station of these files.", asked=asked)
    table = coverage(sheets)
    more = Note("\n…and {count} more.", count=len(table) - MAX_LISTED)
    indent = " " * table.index[:MAX_LISTED].str.len().max()
    words = [Note("first"), Note("last"), *(LABELS[name] for name in table.columns[2:])]
    titles = joined("", [indent, *(Note("{title:>12}", title=word) for word in words)])
    error = WeatherError(
        "{problem} Choose a station, by number or name. Days with each variable:\n{table}{more}",
        code="station",
        problem=problem,
        table=joined("\n", [titles, table.head(MAX_LISTED).to_string(header=False, col_space=11)]),
        more=more if len(table) > MAX_LISTED else "",
    )
    error.values = error.values | {"stations": table}
    raise error


def _comparable(name: str) -> str:
    return " ".join(station_key(name).replace("-", " ").replace("_", "-").split())
