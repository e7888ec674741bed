"""The plan that a user gives to `simulate`, with each mistake named by its option."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from xitek.errors import InputError
from xitek.wheat.calendar import season_day

MAX_APPLICATIONS = 50
LAST_SOWING = "30/04"
LAST_DOSE = "30/06"
Applications = Mapping[str, float] | Iterable[tuple[str, float]]


@dataclass(frozen=True)
class Plan:
    sowing_day: int
    seeds_m2: float
    doses_kg_ha: Sequence[tuple[int, float]]
    irrigations_mm: Sequence[tuple[int, float]]
    harvest_moisture_pct: float


def checked_plan(
    sowing: str,
    density: float,
    nitrogen: Applications,
    irrigation: Applications,
    harvest_moisture: float,
) -> Plan:
    return Plan(
        _day("--sowing", sowing, LAST_SOWING),
        within("--density", density, 1, 2000),
        _by_day("--nitrogen", nitrogen, LAST_DOSE, 1000),
        _by_day("--irrigation", irrigation, "31/08", 200),
        within("--harvest-moisture", harvest_moisture, 12, 30),
    )


def within(option: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise InputError(f"{option} is {value:g}: give {low:,} to {high:,}")
    return value


def _day(option: str, date: str, last: str) -> int:
    try:
        day = season_day(date)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None
    if day > season_day(last):
        raise InputError(f"{option} is on {date}: give a day/month from 01/09 to {last}")
    return day


def _by_day(
    option: str, applications: Applications, last: str, most: float
) -> list[tuple[int, float]]:
    pairs = list(applications.items() if isinstance(applications, Mapping) else applications)
    if len(pairs) > MAX_APPLICATIONS:
        raise InputError(f"{option} is given {len(pairs)} times: at most {MAX_APPLICATIONS}")
    return [
        (_day(option, date, last), within(f"{option} on {date}", amount, 0, most))
        for date, amount in pairs
    ]
