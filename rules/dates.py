"""Day/month against days of the season: day 0 is 1 September, and years have 365 days."""

import datetime

from rules.errors import RuleError

YEAR_DAYS = 365
_OPENING = datetime.date(2001, 9, 1)  # followed by a common year


def read_date(text: str, span: tuple[float, float]) -> float:
    """The day written "20/10" that is nearest the middle of `span`. 29/02 is read as 28/02."""
    day, month = (int(part) for part in text.split("/")[:2])
    if (day, month) == (29, 2):
        day = 28
    try:
        date = datetime.date(_OPENING.year + (month < _OPENING.month), month, day)
    except ValueError:
        raise RuleError("{text} is not a date: write day/month, as in 20/10", text=text) from None
    return nearest_year((date - _OPENING).days, span)


def nearest_year(day: float, span: tuple[float, float]) -> float:
    """The same day and month, in the year that brings it nearest the middle of `span`."""
    earliest = round(sum(span) / 2) - YEAR_DAYS // 2
    return float(earliest + (day - earliest) % YEAR_DAYS)


def write_date(day: float) -> str:
    return f"{_OPENING + datetime.timedelta(days=round(day) % YEAR_DAYS):%d/%m}"
