"""The keys of a study: their types, the table that holds each, and what is usual for it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from rules.names import did_you_mean, fold
from weather import Note
from xitek.errors import InputError
from xitek.wheat.calendar import day_month, season_day

Bound = TypeVar("Bound", bound=float)
Key = TypeVar("Key")


class Section(BaseModel):
    """A set of keys. Each attribute's docstring is its comment in the study file."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,  # or each base class builds a validator that nothing uses
    )


@dataclass(frozen=True)
class Table:
    """Marks the table of the study file under which a lever's key is written."""

    name: str


InField = Annotated[Key, Table("field")]
InStages = Annotated[Key, Table("stages")]
InRanges = Annotated[Key, Table("ranges")]
InRegulation = Annotated[Key, Table("regulation")]
InMeasurementError = Annotated[Key, Table("measurement_error")]
InPrices = Annotated[Key, Table("prices")]


@dataclass(frozen=True)
class Usual:
    """Outside this range a value is allowed, but is more likely a slip of unit. Zero never is."""

    low: float
    high: float
    unit: str

    def doubts(self, key: str, value: float) -> Iterator[Note]:
        if value and not self.low <= value <= self.high:
            yield Note(
                "Is {key} really {value:g} {unit}? It is usually {low:g} to {high:g}: check its "
                "unit."
            ).format(key=key, value=value, **vars(self))


def doubts(section: BaseModel, place: str) -> Iterator[Note]:
    """A question for each key of the section whose value is not usual."""
    for key, field in type(section).model_fields.items():
        value = getattr(section, key)
        for usual in field.metadata:
            if isinstance(usual, Usual) and value not in (None, float("inf")):
                yield from usual.doubts(f"{place}.{key}", value)


@dataclass(frozen=True)
class Named(AfterValidator):
    """Keeps the names, for a form to offer."""

    names: tuple[str, ...] = ()


def named(names: Collection[str], **synonyms: str) -> AfterValidator:
    """For one of these names, whatever its case, accents and spacing."""

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, fold(name)))

    meanings = {plain(name): name for name in names} | {plain(k): v for k, v in synonyms.items()}

    def known(name: str) -> str:
        if plain(name) not in meanings:
            raise InputError("it is unknown{remedy}", remedy=did_you_mean(name, names))
        return meanings[plain(name)]

    return Named(known, tuple(names))


def _ordered(ends: tuple[Bound, Bound]) -> tuple[Bound, Bound]:
    if ends[0] > ends[1]:
        raise InputError("the range ends before it starts: write the earlier or lower end first")
    return ends


Date = Annotated[
    int, BeforeValidator(lambda text: season_day(str(text))), PlainSerializer(day_month)
]
Range = Annotated[tuple[Bound, Bound], AfterValidator(_ordered)]
Delay = Annotated[int, Field(ge=0, le=60)]
Cap = Annotated[float, Field(ge=0, allow_inf_nan=True)]
Euros = Annotated[float, Field(ge=0, le=5000)]
Share = Annotated[float, Field(gt=0, le=1)]
Percent = Annotated[float, Field(ge=0, le=100), Usual(1, 50, "%")]
