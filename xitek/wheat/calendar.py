"""Dates as days of the season: 0 is 1 September, and no year has a 29 February."""

import datetime
import math
import re

_OPENING = datetime.date(2001, 9, 1)  # followed by a common year
_DAY_MONTH = re.compile(r"\s*(\d{1,2})\s*[/.-]\s*(\d{1,2})\s*")


def season_day(day_month: str) -> int:
    """The first day of the season written so, as in "15/10". 29/02 is read as 28/02."""
    match = _DAY_MONTH.fullmatch(day_month)
    day, month = map(int, match.groups()) if match else (0, 0)
    if (day, month) == (29, 2):
        day = 28
    try:
        date = datetime.date(_OPENING.year + (month < _OPENING.month), month, day)
    except ValueError:
        raise ValueError(f'"{day_month}" is not a date: write day/month, as in "15/10"') from None
    return (date - _OPENING).days


def day_month(day: float) -> str:
    if math.isinf(day):
        return "not yet"
    return f"{_OPENING + datetime.timedelta(days=round(day)):%d/%m}"
