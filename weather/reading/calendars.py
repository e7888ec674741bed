"""Dates in the real calendar, or in a climate model's year of twelve months of 30 days."""

import re

import numpy as np
import pandas as pd

from weather.errors import TableError
from weather.notes import Note
from weather.tables import parse_dates
from weather.year import YEAR_DAYS

_END_OF_FEBRUARY = re.compile(r"(\d{4}\D?0?2\D?|0?2\D|)(29|30)(|\D\d{4}|\D0?2\D\d{4})")
_FIRST_OF_MARCH = 59  # days after 1 January, but for 29 February


def _spread_over_the_year(cells: "pd.Series[str]", source: str) -> "pd.Series[pd.Timestamp] | None":
    """The 360 days of each year spread evenly over 365; None if that is not their calendar."""
    late = {cell: found for cell in cells.unique() if (found := _END_OF_FEBRUARY.fullmatch(cell))}
    if not any(found[2] == "30" for found in late.values()):
        return None
    on_the_28th = cells.map({cell: f"{found[1]}28{found[3]}" for cell, found in late.items()})
    dates = parse_dates(on_the_28th.fillna(cells), source).dt
    if (dates.day == 31).any() or not (dates.month > 2).any():
        return None
    days = cells.map({cell: int(found[2]) for cell, found in late.items()}).fillna(dates.day)
    rank = ((30 * (dates.month - 1) + days - 0.5) * YEAR_DAYS / 360).astype(int)
    rank += dates.is_leap_year & (rank >= _FIRST_OF_MARCH)
    new_years = (dates.year.to_numpy() - 1970).astype("datetime64[Y]").astype("datetime64[s]")
    return pd.Series(new_years + rank.to_numpy() * np.timedelta64(1, "D"), cells.index)


def dates_in_any_calendar(
    cells: "pd.Series[str]", source: str
) -> tuple["pd.Series[pd.Timestamp]", list[Note]]:
    """The dates, and a note if they had to be brought from a calendar of 360 days."""
    try:
        return parse_dates(cells, source), []
    except TableError:
        if (dates := _spread_over_the_year(cells, source)) is None:
            raise
    note = Note(
        "The calendar is a climate model's, of 360 days. They are spread evenly over the real "
        "year, which leaves five days without a row."
    )
    return dates, [note]
