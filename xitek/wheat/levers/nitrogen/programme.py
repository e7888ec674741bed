"""A nitrates programme as data: a value and a source for each clause, built in or a user's own."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, ValidationError

from rules.names import did_you_mean, fold
from weather.causes import validation_cause
from xitek.errors import InputError
from xitek.language import Note
from xitek.language.labels import label
from xitek.wheat.keys import Named, Section
from xitek.wheat.levers.nitrogen.law import Law

BASE = "national"  # gives the clauses that a programme leaves out
PROGRAMMES = (
    *("strict", BASE, "nouvelle-aquitaine", "auvergne-rhone-alpes", "centre-val-de-loire"),
    *("hauts-de-france", "occitanie", "simple-caps", "none"),
)
FORMAT_VERSION = 1
STATUSES = {
    "read": Note("read", context="source"),
    "copied": Note("read in a third party's copy"),
    "recalled": Note("recalled, and not checked"),
    "assumed": Note("assumed", context="source"),
    "given": Note("given by the user"),
}
_FILES = resources.files(__package__) / "programmes"

Line = Annotated[str, Field(max_length=400), AfterValidator(lambda text: " ".join(text.split()))]


class Clause(Section):
    """A clause as a file writes it. `Law` checks its value."""

    value: Any
    status: Literal["read", "copied", "recalled", "assumed", "given"] = "given"
    source: Line = ""


class _Heading(Section):
    format_version: Literal[1] = 1
    name: Annotated[Line, Field(min_length=1, max_length=60)] = "own"
    based_on: str = BASE


@dataclass(frozen=True)
class Programme:
    """`clauses` are those that it or its base states, and `law` holds the values of all."""

    name: str
    law: Law
    clauses: Mapping[str, Clause]
    is_former: bool = False

    def __hash__(self) -> int:
        return hash(self.name)

    def table(self) -> dict[str, Any]:
        """The whole programme, as a file or a study holds it."""
        values = self.law.model_dump()
        clauses = {
            key: self.clauses[key].model_dump() | {"value": values[key]}
            for key in values
            if key in self.clauses
        }
        return {"format_version": FORMAT_VERSION, "name": self.name, **clauses}

    def by_source(self, replaced: Collection[str] = ()) -> list[tuple[list[str], Note, Note]]:
        """The subjects, status and text of each source. A study has `replaced` some clauses."""
        clauses = {**self.clauses, **dict.fromkeys(replaced, Clause(value=None))}
        subjects: dict[tuple[str, Note], dict[str, None]] = {}
        for key in (key for key in Law.model_fields if key in clauses):
            unstated = Note("the study") if key in replaced else Note("no source")
            origin = clauses[key].status, Note(clauses[key].source or unstated)
            subjects.setdefault(origin, {})[label("subject", key)] = None
        return [([*each], STATUSES[status], source) for (status, source), each in subjects.items()]


def built_in_name(typed: str) -> str | None:
    return next((name for name in PROGRAMMES if fold(name) == fold(typed)), None)


@cache
def built_in(name: str, is_former: bool = False) -> Programme:
    """A built-in programme or, if it `is_former`, the one that had its name in 0.2.0."""
    if is_former:
        former = _content("former")
        if name in former.pop("of"):
            return replace(_completed(name, former, built_in(name).clauses), is_former=True)
    content = _content(name)
    return _completed(name, content, {}) if name == BASE else programme_of(content | {"name": name})


def _content(name: str) -> dict[str, Any]:
    return tomllib.loads((_FILES / f"{name}.toml").read_text("utf-8"))


def programme_of(content: Mapping[str, Any]) -> Programme:
    """The programme that a file's keys describe."""
    known = {key.lower(): key for key in (*_Heading.model_fields, *Law.model_fields)}
    for key in (key for key in content if key.lower() not in known):
        raise InputError("unknown key {key}{remedy}", key=key, remedy=did_you_mean(key, known))
    clauses = {known[key.lower()]: value for key, value in content.items()}
    if len(clauses) < len(content):
        raise InputError("a key is given twice, in two letter cases: keep one")
    heading = _checked(_Heading, {k: clauses.pop(k) for k in _Heading.model_fields if k in clauses})
    return _completed(heading.name, clauses, built_in(_known(heading.based_on)).clauses)


def _completed(name: str, content: Mapping[str, Any], base: Mapping[str, Clause]) -> Programme:
    """A clause may be a bare value. A table by soil, crop or product adds to that of the `base`."""
    clauses = dict(base)
    for key, given in content.items():
        is_whole = isinstance(given, dict) and given.keys() & Clause.model_fields.keys()
        clause = _checked(Clause, given if is_whole else {"value": given}, key)
        value = _checked(Law, {key: clause.value}).model_dump()[key]
        if isinstance(value, dict) and key in base:
            value = base[key].value | value
        clauses[key] = clause.model_copy(update={"value": value})
    return Programme(name, Law(**{key: each.value for key, each in clauses.items()}), clauses)


def _checked(model: type[Section], content: Mapping[str, Any], *within: str) -> Any:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(p for p in (*within, *fault["loc"]) if isinstance(p, str) and p != "[key]")
        cause = validation_cause(fault)
        if fault["type"] == "extra_forbidden":
            cause = Note("unknown key; the keys are {keys}", keys=model.model_fields)
        raise InputError("{place}: {cause}", place=place, cause=cause) from None


def _known(typed: str) -> str:
    if name := built_in_name(typed):
        return name
    raise InputError(
        "{name} is not a built-in programme{remedy}",
        name=typed,
        remedy=did_you_mean(typed, PROGRAMMES),
    )


def _validated(given: object) -> str | Programme:
    """A study holds a name or a whole programme. Its reader has opened any file."""
    if isinstance(given, Programme):
        return given
    return programme_of(given) if isinstance(given, dict) else _known(str(given))


ProgrammeKey = Annotated[
    str | Programme,
    PlainValidator(_validated),
    PlainSerializer(lambda given: given if isinstance(given, str) else given.table()),
    Named(lambda given: given, PROGRAMMES),
]
