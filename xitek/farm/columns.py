"""Which column of a schema a header names, and in what unit, year and layer of soil."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from unicodedata import normalize

from rules.names import did_you_mean, fold, nearest
from xitek.errors import InputError
from xitek.farm.cells import YEAR, is_unit, read_year, words, worth
from xitek.farm.record import Layer

IGNORE = ("ignore", "ignorer")
LAYER_CM = 30  # of a horizon that is only numbered

_DOWN_TO = r"(?:[-–_]|à|to|(?<=0)/(?=[369]0|120))"  # "0/30" is a layer, and "10/05" a date
_LAYER = rf"(?<![\d/])(\d{{1,3}}) ?(?:cm)? ?{_DOWN_TO} ?(\d{{2,3}})(?![\d/]) ?(?:cm)?"
_NUMBERED_LAYER = r"(?i)(?<![a-z])(?:h|horizon)[ _]?([1-5])(?!\d)"
_ASIDE = r"[(\[]([^][()]*)[)\]]"
_DBASE_TYPE = r",[CNDLF](,\d+){0,2}$"  # as LibreOffice heads the columns of a .dbf file
_SHORTEST_SLIP = 5  # letters: shorter names that differ by one are different names


class Holds(Enum):
    TEXT = auto()
    NUMBER = auto()
    DATE = auto()
    YES_OR_NO = auto()


@dataclass(frozen=True, eq=False)
class Column:
    """A column that XITEK reads. The first of its other `headers` is its name in French.

    A `vague` header names it only where no plainer one does.
    """

    name: str
    headers: tuple[str, ...] = ()
    holds: Holds = Holds.TEXT
    unit: str = ""
    low: float = 0
    high: float = math.inf
    vague: tuple[str, ...] = ()


@dataclass(frozen=True)
class Heading:
    """What a header says. `name` is its words, without unit, year or layer."""

    text: str
    column: Column | None = None
    name: str = ""
    unit: str = ""
    year: int | None = None
    layer_cm: Layer | None = None
    vagueness: int = 0


def split_layer(text: str) -> tuple[str, Layer | None]:
    """The text without its "0-30 cm" or "H1", and that layer."""
    if (found := re.search(_LAYER, text)) and int(found[1]) < int(found[2]):
        return re.sub(_NUMBERED_LAYER, "", text.replace(found[0], " ")), (
            int(found[1]),
            int(found[2]),
        )
    if found := re.search(_NUMBERED_LAYER, text):
        bottom_cm = int(found[1]) * LAYER_CM
        return text.replace(found[0], " "), (bottom_cm - LAYER_CM, bottom_cm)
    return text, None


def _keys(name: str) -> tuple[str, str]:
    """Two ways to know a name: by its letters, and by its words in any order."""
    return fold(name), " ".join(sorted(words(name)))


class Schema:
    """The columns of a kind of table. `otherwise` may know a name that none of them lists."""

    def __init__(
        self, columns: Iterable[Column], otherwise: Callable[[str], Column | None] = lambda _: None
    ) -> None:
        self.columns = {column.name: column for column in columns}
        self.otherwise = otherwise
        self.heading = lru_cache(maxsize=1024)(self._heading)
        self._named: dict[str, tuple[Column, int]] = {}
        for column in self.columns.values():
            plain = dict.fromkeys((column.name, *column.headers), 0)
            for name, vagueness in (plain | {v: n for n, v in enumerate(column.vague, 1)}).items():
                for key in _keys(name):
                    self._named.setdefault(key, (column, vagueness))

    def _heading(self, header: str) -> Heading:
        """What a header says, whatever stands beside it."""
        if len(header) > 200 or not fold(header) or re.search(r"\[\d{1,3}\]$", header):
            return Heading(header)
        text = re.sub(_DBASE_TYPE, "", normalize("NFKC", header))
        year = read_year(text) if len(re.findall(YEAR, text)) == 1 else None
        text, layer = split_layer(re.sub(YEAR, " ", text) if year else text)
        for name, unit in _names_and_units(text):
            known = next(filter(None, map(self._named.get, _keys(name))), None)
            column, vagueness = known or (self.otherwise(name if name or not layer else "cm"), 0)
            # "Parcelle (ha)" and "Sol en place" are not the field and its soil.
            is_other = is_unit(unit) or unit.startswith(("en ", "in ", "en_", "in_"))
            if column and (column.unit or column.holds is Holds.NUMBER or not is_other):
                return Heading(header, column, name, unit, year, layer, vagueness)
        return Heading(header, year=year, layer_cm=layer)

    def headings(self, headers: Sequence[str], told: Sequence[str] = ()) -> list[Heading]:
        """What each header says, or what the user `told` of it, as in "Taille=area_ha (ares)"."""
        found = [self.heading(header) for header in headers]
        said = set()
        for entry in told:
            header, meant = self.told(entry)
            for place in places_of(header, headers):
                own = found[place]
                year, layer = meant.year or own.year, meant.layer_cm or own.layer_cm
                aside = " ".join(re.findall(_ASIDE, split_layer(re.sub(YEAR, "", own.text))[0]))
                unit = meant.unit or own.unit or (aside if is_unit(aside) else "")
                text = own.text if meant.column else ""
                found[place] = replace(meant, text=text, unit=unit, year=year, layer_cm=layer)
                said.add(place)
        ranks = [-1 if place in said else each.vagueness for place, each in enumerate(found)]
        plainest: dict[object, int] = {}
        for each, rank in zip(found, ranks, strict=True):
            key = each.column, each.year, each.layer_cm
            plainest[key] = min(rank, plainest.get(key, rank))
        return [
            each
            if not each.vagueness or rank == plainest[each.column, each.year, each.layer_cm]
            else Heading(each.text)
            for each, rank in zip(found, ranks, strict=True)
        ]

    def told(self, entry: str) -> tuple[str, Heading]:
        """The header that an entry of the option `columns` speaks of, and what it holds."""
        header, _, holds = (part.strip() for part in entry.rpartition("="))
        meant = self.heading(holds)
        if not header:
            raise InputError(
                '{entry}: write the header, = and what it holds, as in "Terre=soil"', "column"
            ).format(entry=entry)
        if not meant.column and fold(holds) not in IGNORE:
            raise InputError("{entry}: {holds} is not a column{hint}", "column").format(
                entry=entry, holds=holds, hint=did_you_mean(holds, [*self.columns, IGNORE[0]])
            )
        return header, replace(meant, vagueness=0)

    def check(self, headings: Sequence[Heading]) -> None:
        """Refuses a unit that cannot be converted, and the misspelling of an absent column."""
        present = {each.column for each in headings}
        absent = [c for c in self.columns.values() if c not in present]
        for each in headings:
            column = each.column
            if column and column.holds is Holds.NUMBER and not worth(each.unit, column.unit):
                raise InputError(
                    'the column "{header}" is in {unit}, which cannot be converted. Give it as '
                    '"{wanted}" or, if it already is, declare "{header}={wanted}"',
                    "column",
                    header=each.text,
                    unit=each.unit,
                    wanted=f"{column.name} ({column.unit})" if column.unit else column.name,
                )
            name = re.sub(_ASIDE, "", each.text).strip()
            if not column and _SHORTEST_SLIP <= len(fold(name)) <= 50:
                names = (n for c in absent for n in (c.name, *c.headers))
                digits = re.findall(r"\d", name)
                if meant := nearest(name, (n for n in names if re.findall(r"\d", n) == digits)):
                    raise InputError(
                        'unknown column "{header}": did you mean {meant}? If not, declare '
                        '"{header}=ignore"',
                        "column",
                    ).format(header=each.text, meant=meant)


def places_of(header: str, headers: Sequence[str]) -> list[int]:
    """Where the header stands that a user names by its text or, failing that, by its number."""
    for spelling in (lambda text: text, lambda text: re.sub(_ASIDE, "", text)):
        if places := [n for n, each in enumerate(headers) if fold(spelling(each)) == fold(header)]:
            return places
    return [int(header) - 1] if header.isdecimal() and 0 < int(header) <= len(headers) else []


def _names_and_units(text: str) -> Iterator[tuple[str, str]]:
    """The ways to read "Culture (N-1)", "Surface (ares)" or "Objectif_Qx_Ha", likeliest first."""
    asides = " ".join(re.findall(_ASIDE, text)).strip(" ,")
    bare = re.sub(_ASIDE, " ", text).strip(" _-,:")
    if asides:
        yield f"{bare} {asides}".strip(), ""
    yield bare, asides
    for gap in reversed([*re.finditer(r"[ _]+|(?=%)|^", bare)]):
        rest = bare[gap.end() :]
        if is_unit(rest) or re.match(r"(en|in)[ _]", rest):
            yield bare[: gap.start()], f"{rest} {asides}".strip()
