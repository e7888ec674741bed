"""The headers of a fields table, read together: which names the field, which dates which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rules.names import fold
from xitek.errors import InputError
from xitek.farm import schema
from xitek.farm.cells import EMPTY, NO, is_unit, plain_date, words, worth
from xitek.farm.columns import Heading, Schema
from xitek.farm.log import Log
from xitek.farm.operations import product_of
from xitek.farm.rows import Cell
from xitek.farm.schema import (
    ANALYSED,
    ANY_DATE,
    BLOCK,
    COLUMNS,
    CROP,
    DETAIL,
    MANURE,
    MANURE_DATE,
    NAME,
)

_DETAILS = (MANURE_DATE, DETAIL, *ANALYSED)
_SPARE_NAME = (
    "number"  # a second column that names fields, which stands in where the first is empty
)


@dataclass(frozen=True)
class Layout:
    """A heading for each column, and for each column of manure those that complete it."""

    headings: Sequence[Heading]
    details: dict[int, list[int]]
    places: dict[str, int]  # of the name, the îlot, the year and a few others, by column
    log: Log | None

    def text(self, column: str, texts: Sequence[str]) -> str:
        text = texts[self.places[column]] if column in self.places else ""
        return "" if column != NAME and text.lower() in EMPTY else text

    def name(self, texts: Sequence[str]) -> str:
        """The field's name. One that is a mere number or letter follows that of its îlot."""
        name, block = self.text(NAME, texts), self.text(BLOCK, texts)
        if NAME not in self.places:
            return block
        name = name or (block and self.text(_SPARE_NAME, texts))
        return f"{block}-{name}" if block and (name.isdecimal() or len(name) == 1) else name

    def cells(self, texts: Sequence[str]) -> Iterator[Cell]:
        """The filled cells but the name and the year, each manure with its amount and date."""
        elsewhere = {self.places.get(NAME), self.places.get(schema.YEAR)}
        elsewhere.update(*self.details.values())
        if self.name(texts) != self.text(NAME, texts):
            elsewhere.add(self.places[BLOCK])
        if self.log and (cell := self.log.cell(texts)):
            yield cell
        for place, (heading, text) in enumerate(zip(self.headings, texts, strict=True)):
            text = "" if text.lower() in EMPTY else text
            parts = {n: texts[n] for n in self.details.get(place, ())}
            more = [
                _detail(self.headings[n], part)
                for n, part in parts.items()
                if part.lower() not in EMPTY
            ]
            if more and (
                fold(text) not in ("", *NO) or not all(is_unit(p) or p == "0" for p in more)
            ):
                text = " ".join([text, *more]).strip()
            if text and heading.text and place not in elsewhere:
                yield heading, text


def layout_of(headers: Sequence[str], known: Schema, told: Sequence[str] = ()) -> Layout:
    headings = known.headings(headers, told)
    if log := Log.among(headings):
        headings = [Heading("") if n in log.places.values() else h for n, h in enumerate(headings)]
    known.check(headings)
    is_cap = {"numeroi", "numerop"} <= {fold(each.name) for each in headings}
    if any(_name(each) == NAME and "nom" in words(each.name) for each in headings):
        # Beside "Nom de la parcelle", "Parcelle" is its number.
        for place in (n for n, each in enumerate(headings) if fold(each.text) == "parcelle"):
            headings[place] = Heading(f"{headers[place]} [{place + 1}]")
    details: dict[int, list[int]] = {}
    for place, each in enumerate(headings):
        if is_cap and fold(each.text.partition(",")[0]) == "type":  # Télépac's name for the crop
            headings[place] = Heading(each.text, COLUMNS[CROP])
        elif _name(each) in (ANY_DATE, *_DETAILS):
            headings[place] = _attached(place, headings, details)
        elif _is_another_thing(each):
            headings[place] = Heading(each.text)
    places: dict[str, int] = {}
    first: dict[object, Heading] = {}
    for place, each in enumerate(headings):
        twin = first.setdefault((_name(each) or each.text, each.year, each.layer_cm), each)
        if twin is not each and each.text and not each.column:
            headings[place] = Heading(f"{each.text} [{place + 1}]")
        elif twin is not each and _name(each) not in ("", MANURE, *_DETAILS):
            raise InputError(
                'two columns give {column}, "{one}" and "{other}": keep one, or declare '
                '"{other}=ignore"',
                "column",
            ).format(column=_name(each), one=twin.text, other=each.text)
        is_spare = not each.column and _name(known.heading(headers[place])) == NAME
        places.setdefault(_SPARE_NAME if is_spare else _name(each), place)
    if BLOCK in places:  # it stays the user's own column where it is no part of the name
        headings[places[BLOCK]] = Heading(headings[places[BLOCK]].text)
    return Layout(headings, details, places, log)


def _name(heading: Heading) -> str:
    return heading.column.name if heading.column else ""


def _detail(heading: Heading, text: str) -> str:
    """A cell that completes a spreading, as it would be written after the product."""
    if symbol := ANALYSED.get(_name(heading)):
        unit = heading.unit or "%" * ("%" in heading.text)
        return f"{symbol}={text} {unit * text[-1].isdigit()}"
    return plain_date(text) if _name(heading) == MANURE_DATE else text


def _is_another_thing(heading: Heading) -> bool:
    """Whether a layer or a unit shows that a known word is not our column, as in "RU 0-30"."""
    name = _name(heading)
    if name in schema.LISTS:
        return not worth(heading.unit, COLUMNS[name].unit)
    return bool(heading.layer_cm) and name not in schema.LAYERED


def _attached(place: int, headings: list[Heading], details: dict[int, list[int]]) -> Heading:
    """The heading of a date or an amount, once it is tied to the column that it completes.

    A bare "Date" or "Dose" completes the column before it, or a soil test just after it.
    "Date lisier" may stand anywhere.
    """
    own, before = headings[place], _name(headings[place - 1]) if place else ""
    product = product_of(own.name)
    manures = [
        n
        for n, each in enumerate(headings)
        if _name(each) == MANURE and product_of(each.name).startswith(product)
    ] or [n for n, each in enumerate(headings) if _name(each) == MANURE]
    is_bare = len(words(own.name)) == 1
    if manures and (not is_bare or before in (MANURE, *_DETAILS)):
        manure = max((n for n in manures if n < place), default=manures[0])
        is_amount = _name(own) == DETAIL
        details.setdefault(manure, []).append(place)
        if is_amount and own.unit:
            headings[manure] = replace(headings[manure], unit=own.unit)
        return replace(own, column=COLUMNS[MANURE_DATE]) if _name(own) == ANY_DATE else own
    after = [_name(each) for each in headings[place + 1 : place + 3]]
    dated = COLUMNS.get(f"date_{before.removeprefix('qt_')}")
    if not dated and "reliquat" in after:
        dated = COLUMNS["date_reliquat"]
    if _name(own) == ANY_DATE and dated and all(each.column is not dated for each in headings):
        return replace(own, column=dated, year=headings[place - 1].year)
    return Heading(f"{own.text} [{place + 1}]")
