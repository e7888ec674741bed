"""The calendar years of a record for a fit or a comparison."""

import numpy as np

from weather.gaps import as_years, with_radiation
from weather.notes import Note
from weather.quality import stray_days
from weather.record import Record
from weather.year import Floats

DEFAULT_YEARS = 30


def last_years(record: Record) -> tuple[int, int]:
    """The last 30 calendar years, stray days and an unfinished last year aside."""
    days = record.days.dropna(subset=["tmin", "tmax", "rain"])
    dates = days.index[~stray_days(days)] if len(days) else record.dates
    last = max(dates[-1].year - (dates[-1].month < 12), dates[0].year)
    return max(dates[0].year, last - DEFAULT_YEARS + 1), last


def real_years(
    record: Record, latitude_deg: float, years: tuple[int, int]
) -> tuple[Floats, list[Note]]:
    """Years [(tmin, tmax, rain, radiation), day, year] after quality control, with notes."""
    kept = record.dates.year.isin(range(years[0], years[1] + 1)) & ~stray_days(record.days)
    days, notes = with_radiation(Record(record.days[kept]), latitude_deg)
    columns = as_years(days, *years)
    swapped = columns[0] > columns[1]
    columns[:2] = np.where(swapped, columns[1::-1], columns[:2])
    return columns, notes


def count_whole_years(years: Floats) -> int:
    """Years in which every variable has at least three days in four."""
    return int(np.sum(np.isnan(years).mean(axis=1).max(axis=0) <= 0.25))
