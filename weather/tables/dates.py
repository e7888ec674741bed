"""Dates in their usual spellings. The order of day and month is settled for a whole column."""

import contextlib
import re
import sys
from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from weather.notes import Note
from weather.tables.cells import fault_at, is_number, plain, to_number

LAST_TWO_DIGIT_YEAR = 2035  # 36 is 1936
FIRST_YEAR = 1700
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
MONTHS = [
    re.compile(name)
    for name in (
        *("jan", "fe?[bv]", "mar", "a[pv]r", "ma[iy]", "jui?n"),
        *("jul|juil", "aug|ao", "sep", "oct", "nov", "de?c"),
    )
]
_TIME = re.compile(
    r"(?:^|(?<=\d)[T_-]|,? +(?:à |a |- )?)(\d\d?)[:h](\d\d)?(?::(\d\d(?:\.\d+)?))? ?(?:([ap])m?)?"
    r" ?(?:z|utc|gmt|ces?t|[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_DIGITS_AND_TIME = re.compile(r"(\d{8})T?(\d\d)(\d\d)?(\d\d)?")
_DAY_AND_FRACTION = re.compile(r"(\d{5,8})[.,](\d+)")  # as a spreadsheet stores a time
# A leading 'mar' is mardi before a whole date, and otherwise March.
_WEEKDAY = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun|lun|mardi|mer|jeu|ven|sam|dim"
    r"|mar(?=\.? \d+[ /-]\w+\.?[ /-]\d))[a-z]*"
)
# Seconds since 1970, told from year, month, day and hour by a month that does not exist.
_UNIX_TIME = re.compile(r"1\d{3}(1[3-9]|[2-9]\d)\d{4}")
_UTC = re.compile(r"\d\d ?(z|utc|gmt)$|:\d\d(\.\d+)? ?[+-]00(:?00)?$", re.IGNORECASE)
_ORDERS = ("dmy", "mdy", "ymd")


def full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) > 2:
        return year
    return year + (2000 if 2000 + year <= LAST_TWO_DIGIT_YEAR else 1900)


def _from_iso(cell: str) -> date:
    """2024-03-25, or 20240325, which no other order can read: 0325 is no year."""
    if len(cell) != (len("20240325") if cell.isdecimal() else len("2024-03-25")):
        raise ValueError(cell)
    return date.fromisoformat(cell)


def _from_digits(digits: str, order: str) -> date:
    if len(digits) == 5:
        return _SPREADSHEET_DAY_ZERO + timedelta(int(digits))
    if len(digits) == 7 and order == "ymd":
        day = date(int(digits[:4]), 1, 1) + timedelta(int(digits[4:]) - 1)
        if day.year == int(digits[:4]):
            return day
    if len(digits) == 8 and order == "ymd":
        return date(int(digits[:4]), int(digits[4:6]), int(digits[6:]))
    if len(digits) in (7, 8) and order != "ymd":  # a spreadsheet drops the leading zero
        return _from_parts([digits[:-6], digits[-6:-4], digits[-4:]], order)
    raise ValueError(digits)


def _from_parts(parts: list[str], order: str) -> date:
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    elif parts[0].isalpha():
        order = "mdy"
    elif parts[1].isalpha() and order == "mdy":
        order = "dmy"
    day, month, year = (parts[order.index(letter)] for letter in "dmy")
    if len(year) not in (2, 4) or len(day) > 2:
        raise ValueError(year)
    names = (number for number, name in enumerate(MONTHS, start=1) if name.match(month))
    return date(full_year(year), int(month[:3]) if month.isdigit() else next(names, 0), int(day))


def _date_and_hour(cell: str) -> tuple[str, float]:
    if (":" in cell or "h" in cell.lower()) and (found := _TIME.search(cell)):
        hour, minute, second, half = found.groups("0")
        hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half in "pP")
        return cell[: found.start()], hours + int(minute) / 60 + float(second) / 3600
    if found := _DIGITS_AND_TIME.fullmatch(cell):
        return found[1], int(found[2]) + int(found[3] or 0) / 60
    if found := _DAY_AND_FRACTION.fullmatch(cell):
        return found[1], 24 * float(f"0.{found[2]}")
    return cell, np.nan


def is_in_utc(cells: "pd.Series[str]") -> bool:
    """Whether a column of dates holds Unix times, or times that are marked as UTC."""
    return any(_UNIX_TIME.fullmatch(cell) or _UTC.search(cell) for cell in cells[:1000])


def split_times(cells: "pd.Series[str]") -> tuple["pd.Series[str]", "pd.Series[float]"]:
    """The text of the dates, and the hours since midnight as written: NaN where there are none."""
    codes, distinct = pd.factorize(cells)
    if any(map(_UNIX_TIME.fullmatch, distinct[:1000])):
        distinct = distinct.map(
            lambda cell: (
                str(np.datetime64(int(cell), "s")) if re.fullmatch(r"\d{10}", cell) else cell
            )
        )
    days, hours = np.empty(len(distinct), object), np.empty(len(distinct))
    for index, (day, hour) in enumerate(map(_date_and_hour, distinct.to_numpy())):
        days[index], hours[index] = sys.intern(day), hour
    return pd.Series(days[codes], cells.index, object), pd.Series(hours[codes], cells.index)


def parse_hours(cells: "pd.Series[str]") -> "pd.Series[float]":
    """A column of times of day: 13:30, 13h30, 1:30 PM, 13.5, 1330 or a spreadsheet's 0.5625."""
    numbers = cells.map({cell: to_number(cell) for cell in cells.unique() if is_number(cell)})
    numbers = numbers.astype(float)
    if numbers.max() > 24:
        numbers = numbers // 100 + numbers % 100 / 60
    return split_times(cells)[1].fillna(numbers * (24 if numbers.max() <= 1 else 1))


def _parts(cell: str) -> list[str]:
    text = _WEEKDAY.sub("", plain(_date_and_hour(cell)[0]))
    if re.fullmatch(r"\d{4}-\d{3}", text):  # a year and its day
        return [text.replace("-", "")]
    return re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(er|st|nd|rd|th)\b", "", text))


def _read(parts: list[str], order: str) -> date | None:
    try:
        if len(parts) not in (1, 3):
            return None
        day = _from_digits(parts[0], order) if len(parts) == 1 else _from_parts(parts, order)
    except ValueError:
        return None
    return day if day.year >= FIRST_YEAR else None


def _refuse_half_converted(
    cells: "pd.Series[str]", split: dict[str, list[str]], source: str
) -> None:
    """A spreadsheet in another language converts days 1 to 12, swapping them with the month."""
    numeric = {c: [*map(int, p)] for c, p in split.items() if len(p) == 3 and "".join(p).isdigit()}
    converted = {cell: parts for cell, parts in numeric.items() if parts[0] > 31}
    typed = [parts for parts in numeric.values() if parts[0] <= 31]
    swapped = [cell for cell, (_, month, day) in converted.items() if day != month]
    if (
        swapped
        and typed
        and all(parts[2] <= 12 for parts in converted.values())
        and all(max(parts[:2]) > 12 for parts in typed)
    ):
        cause = Note(
            "may have its day and month swapped: a spreadsheet converted only the dates up to the "
            "12th. Import the original again, with the right date order."
        )
        raise fault_at(cells, swapped[0], source, cause)


def parse_dates(
    cells: "pd.Series[str]",
    source: str,
    plausible: Callable[[NDArray[np.datetime64]], bool] = lambda _: True,
) -> "pd.Series[pd.Timestamp]":
    """A column of `Table.read` as dates, NaT where a cell is empty. Times of day are dropped.

    Where day and month could be read either way, a reading that is `plausible` is preferred.
    """
    codes, distinct = pd.factorize(cells)
    with contextlib.suppress(ValueError):  # most files are ISO, which is far quicker to read
        if min(iso := [_from_iso(cell) for cell in distinct]).year >= FIRST_YEAR:
            return pd.Series(np.array(iso, "datetime64[s]")[codes], cells.index, name=cells.name)
    split = {cell: _parts(cell) for cell in distinct}
    _refuse_half_converted(cells, split, source)
    filled = np.array([bool(cell) for cell in distinct], dtype=bool)
    readings = {
        order: np.array([_read(parts, order) for parts in split.values()], dtype="datetime64[D]")
        for order in _ORDERS
    }
    unread = {order: np.isnat(days) & filled for order, days in readings.items()}
    possible = [order for order in _ORDERS if not unread[order].any()]
    if not possible:
        cell = distinct[min(unread.values(), key=np.count_nonzero).argmax()]
        cause = Note("is not a date, or not written like the others. Write it as 2024-03-25.")
        raise fault_at(cells, cell, source, cause)
    possible = [order for order in possible if plausible(readings[order][codes])] or possible
    # The order in which rows run day after day is the right one; else years come last.
    daily = [
        o
        for o in possible
        if 2 * np.sum(abs(np.diff(readings[o]).astype(float)) == 1) > filled.sum()
    ]
    first, *others = daily or [order for order in possible if order != "ymd"] or possible
    for other in others:
        if (differ := (readings[first] != readings[other]) & filled).any():
            cause = Note("is ambiguous: day or month first? Write the dates as 2024-03-25.")
            raise fault_at(cells, distinct[differ.argmax()], source, cause)
    days = readings[first].astype("datetime64[s]")[codes]
    return pd.Series(days, index=cells.index, name=cells.name)
