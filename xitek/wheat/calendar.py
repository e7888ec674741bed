"""Dates as days of the season: 0 is 1 September, and no year has a 29 February."""

import math
import re

from rules.dates import YEAR_DAYS, read_date, write_date
from xitek.errors import InputError

_DAY_MONTH = re.compile(r"\s*(\d{1,2})\s*[/.-]\s*(\d{1,2})\s*")


def season_day(day_month: str) -> int:
    """The first day of the season written so, as in "15/10". 29/02 is read as 28/02."""
    if not (match := _DAY_MONTH.fullmatch(day_month)):
        raise InputError(
            '"{day_month}" is not a date: write day/month, as in "15/10"', day_month=day_month
        )
    return round(read_date("/".join(match.groups()), (0, YEAR_DAYS - 1)))


def day_month(day: float) -> str:
    return "not yet" if math.isinf(day) else write_date(day)
