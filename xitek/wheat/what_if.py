"""The dates and amounts of a plan that a user types, with each mistake named by its option."""

from collections.abc import Iterable, Mapping

from crop_model import Input
from xitek.errors import InputError
from xitek.language import Note
from xitek.language.labels import label
from xitek.wheat.calendar import season_day
from xitek.wheat.itinerary import Application

MAX_APPLICATIONS = 50
ByDate = Mapping[str, float] | Iterable[tuple[str, float]]


def within(option: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise InputError("{option} is {value:g}: give {low:,} to {high:,}", option).format(
            option=label("option", option), value=value, low=low, high=high
        )
    return value


def typed_day(option: str, date: str, last: str) -> int:
    try:
        day = season_day(date)
    except ValueError as error:
        raise InputError(
            "{option}: {cause}", option, option=label("option", option), cause=error
        ) from None
    if day > season_day(last):
        raise InputError(
            "{option} is on {date}: give a day/month from 01/09 to {last}", option
        ).format(option=label("option", option), date=date, last=last)
    return day


def typed_applications(
    option: str, by_date: ByDate, input: Input, last: str, most: float
) -> list[Application]:
    pairs = list(by_date.items() if isinstance(by_date, Mapping) else by_date)
    if len(pairs) > MAX_APPLICATIONS:
        raise InputError("{option} is given {count} times: at most {most}").format(
            option=label("option", option), count=len(pairs), most=MAX_APPLICATIONS
        )
    return [
        Application(
            input,
            typed_day(option, date, last),
            within(
                Note("{option} on {date}", option=label("option", option), date=date),
                amount,
                0,
                most,
            ),
        )
        for date, amount in pairs
    ]
