"""Formats that are not a plain table under a header. Each is made into one, with its units.

The others (Météo-France, SIM2, Climatik, APSIM, PCSE, NASA POWER, Open-Meteo) need only their
names in `headers` and what `preamble` finds above the header.
"""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from weather.errors import WeatherError
from weather.reading.drias import drias_tables
from weather.reading.headers import Declared
from weather.reading.naming import named_tables
from weather.tables import (
    Row,
    Table,
    find_table,
    find_tables,
    is_number,
    is_workbook,
    numbered_lines,
    read_text,
)
from weather.tables.dates import full_year
from weather.tables.table import HEAD_LINES


def _filled_lines(text: str, source: str) -> Iterator[tuple[int, str]]:
    return ((n, line.rstrip()) for n, line in numbered_lines(text, source) if line.strip())


def _stics(text: str, source: str, head: list[str]) -> Table | None:
    first = next((line.split() for line in head if line.strip()), [])
    if not 11 <= len(first) <= 13 or not all(map(is_number, first[1:])):
        return None
    if not re.fullmatch(r"\d{4} \d\d? \d\d? \d{1,3}", " ".join(first[1:5])):
        return None
    header = ["name", "year", "month", "day", "doy", "tmin", "tmax", "radiation", "pet", "rain"]
    header += ["wind", "vapour", "co2"][: len(first) - len(header)]
    rows = ((number, line.split()) for number, line in _filled_lines(text, source))
    return Table(source, header, rows, separator=" ")


def _cabo(text: str, source: str, head: list[str]) -> Table | None:
    top = [line.split() for line in head if line.strip() and not line.startswith("*")][:2]
    if [*map(len, top)] != [5, 9] or not all(map(is_number, top[0] + top[1])):
        return None
    _, latitude, _, angstrom_a, angstrom_b = top[0]
    has_sunshine = not angstrom_a.startswith("-") and not angstrom_b.startswith("-")
    has_sunshine = has_sunshine and bool(re.search("[1-9]", angstrom_a + angstrom_b))
    light = "sunshine (h)" if has_sunshine else "radiation (kJ/m2)"
    header = ["number", "year", "doy", light, "tmin", "tmax", "vapour", "wind", "rain"]
    # A status line precedes its day, and some are not marked -999: a day's last line is weather.
    days = {}
    for number, line in _filled_lines(text, source):
        cells = line.split()
        if not line.startswith("*") and cells != top[0] and cells[0] != "-999":
            days[tuple(cells[:3])] = number, cells
    return Table(source, header, iter(days.values()), [[f"latitude = {latitude}"]], " ")


def _under(names: str, line: str) -> list[str]:
    """Values that are right-aligned under their names, some of which may be blank."""
    if len(line.split()) == len(names.split()):
        return line.split()
    ends = [word.end() for word in re.finditer(r"\S+", names)]
    return [line[start:end].strip() for start, end in zip([0, *ends], ends, strict=False)]


def _dssat(text: str, source: str, head: list[str]) -> Table | None:
    if not any(re.match(r"@\s*DATE\s", line) for line in head):
        return None
    head = [line for line in head if line.strip() and not line.startswith("!")]
    site = [
        [f"{name} = {value}"]
        for names, values in pairwise(head)
        if re.match(r"@\s*INSI", names)
        for name, value in zip(names[1:].split(), _under(" " + names[1:], values), strict=True)
    ]
    header = next(line for line in head if re.match(r"@\s*DATE\s", line))[1:].split()[1:]

    def rows() -> Iterator[Row]:
        names = ""
        for number, line in _filled_lines(text, source):
            if line.startswith("@"):
                names = " " + line[1:]
            elif names.split()[:1] == ["DATE"] and line.lstrip()[0] not in "!*$\x1a":
                line = re.sub(r"(?<=[\d.])[A-Za-z](?![A-Za-z])", " ", line)  # flags, as in 16.0E
                cells = dict(zip(names.split(), _under(names, line), strict=True))
                year, doy = cells["DATE"][:-3], cells["DATE"][-3:]
                day = (
                    f"{full_year(year)}{doy}" if year.isdecimal() and len(year) < 3 else year + doy
                )
                yield number, [day, *(cells.get(name, "") for name in header)]

    units = [f"{name} (h)" if name == "SUNH" else name for name in header]
    return Table(source, ["date", *units], rows(), site)


def _spellings(day: date) -> set[str]:
    months, days = {f"{day.month}", f"{day.month:02}"}, {f"{day.day}", f"{day.day:02}"}
    return {f"{day.year}{mm}{dd}" for mm in months for dd in days}


def _with_padded_dates(table: Table) -> Table:
    """The table with eight-digit dates. In PCSE, the row above tells what 2020111 means."""

    def rows(original: Iterator[Row]) -> Iterator[Row]:
        previous = None
        for number, cells in original:
            if cells and re.fullmatch(r"\d{6,8}", text := cells[0].strip(), re.ASCII):
                year = int(text[:4])
                calendar = (date(max(year, 1), 1, 1) + timedelta(day) for day in range(366))
                following = previous and previous + timedelta(1)
                if following and text in _spellings(following):
                    readings = [following]
                else:
                    readings = [day for day in calendar if text in _spellings(day)]
                if len(readings) > 1:
                    raise WeatherError(
                        "{source}, line {line}: '{text}' could be {one} or {other}. Write dates "
                        "with eight digits.",
                        source=table.source,
                        line=number,
                        text=text,
                        one=readings[0],
                        other=readings[1],
                    )
                if readings:
                    previous, cells = readings[0], [readings[0].isoformat(), *cells[1:]]
            yield number, cells

    if table.header[:2] == ["DAY", "IRRAD"]:
        table.rows = rows(table.rows)
    return table


def weather_tables(path: Path, declared: Declared) -> list[Table]:
    """The weather tables of a file, recognised by its content."""
    source = str(path)
    if is_workbook(path):
        return named_tables(partial(find_tables, path), source, declared)
    text = read_text(path)
    head = [line.rstrip() for _, line in islice(numbered_lines(text, source), HEAD_LINES)]
    for layout in (_stics, _cabo, _dssat):
        if table := layout(text, source, head):
            return [table]
    if exports := drias_tables(text, source, head):
        return exports
    if "FICHE CLIMATOLOGIQUE" in "".join(head[:5]):
        raise WeatherError(
            "{file} is a sheet of monthly normals, not a daily record. Fit a climate on it alone, "
            "and use that climate."
        ).format(file=path)
    tables = named_tables(
        lambda accepts: [*filter(None, [find_table(text, source, accepts)])], source, declared
    )
    return [_with_padded_dates(table) for table in tables]
