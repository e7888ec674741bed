"""A study as a form, drawn from the declarations of its keys."""

import inspect
import math
import types
import typing
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import MaxLen
from pydantic import BaseModel, PlainSerializer
from pydantic.fields import FieldInfo

import crop_model
import weather
from weather import CURRENT
from xitek.farm.varieties import LISTED
from xitek.language import Language
from xitek.language.labels import LABELS, label, shown_name
from xitek.learning import LEARNERS
from xitek.report.descriptions import described_quantity
from xitek.study import Study, load_study
from xitek.study.comments import comment_on
from xitek.study.sections import MEASUREMENTS
from xitek.wheat.calendar import day_month
from xitek.wheat.goal import QUANTITIES
from xitek.wheat.keys import Named, Usual

Kind = Literal["text", "whole", "number", "date", "flag", "choice", "rows", "group"]

# Keys that only a study file sets. A form leaves them as they are.
_NOT_ASKED = {
    *("format_version", "xitek_version", "current_rules"),
    *("field.parameters", "field.learned", "field.variety_table"),
    *("search.episodes", "search.settings"),
}
_MOST_ROWS = 5


@dataclass(frozen=True)
class FormKey:
    """One key of a study, named by its path, as in "prices.wheat_eur_t".

    `shown` holds its value as a user would type it: one text, the two ends of a range, or any
    number of them if the key takes `many`. `choices` gives the label of each value on offer.
    A "group" holds its `parts`; "rows" holds a group for each row, filled or not.
    """

    name: str
    kind: Kind
    label: str
    help: str = ""
    unit: str = ""
    shown: tuple[str, ...] = ()
    choices: Mapping[str, str] | None = None
    parts: tuple["FormKey", ...] = ()
    is_range: bool = False
    many: bool = False
    optional: bool = False
    usual: tuple[float, float] | None = None

    def leaves(self) -> Iterator["FormKey"]:
        """The keys within it that take a value."""
        if self.kind not in ("rows", "group"):
            yield self
        for part in self.parts:
            yield from part.leaves()


def study_form(study: Study | str | Path | None = None, lang: str = "en") -> FormKey:
    """The study as a group, whose parts are its own keys and a group for each of its tables."""
    study = load_study(study)
    return _group("", Study, study.model_dump(), Language(lang))


def _group(name: str, model: type[BaseModel], values: Mapping[str, Any], say: Language) -> FormKey:
    paths = {key: f"{name}.{key}".lstrip(".") for key in model.model_fields}
    parts = (
        _key(paths[key], field, comment_on(model, key), values.get(key), say)
        for key, field in model.model_fields.items()
        if paths[key] not in _NOT_ASKED
    )
    return FormKey(name, "group", *_words(name, model.__doc__, say), parts=tuple(parts))


def _key(name: str, field: FieldInfo, comment: str | None, value: Any, say: Language) -> FormKey:
    key = FormKey(name, "text", *_words(name, comment, say))
    kind, marks = _bare(field.annotation, field.metadata)
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if _is_model(kind):
        return _group(name, kind, value, say)
    if origin is dict:  # a figure for any of the measurements
        parts = (
            FormKey(
                f"{name}.{m}",
                "number",
                _choice(name, m, say),
                shown=(shown(value.get(m), say),),
                optional=True,
            )
            for m in MEASUREMENTS
        )
        return replace(key, kind="group", parts=tuple(parts))
    key = replace(key, optional=None in marks or value == math.inf)
    if origin is tuple:
        kind, own_marks = _bare(arguments[0], [])
        if _is_model(kind):
            most = next((m.max_length for m in marks if isinstance(m, MaxLen)), _MOST_ROWS)
            rows: list[dict[str, Any]] = [*value, *[{}] * (most - len(value))]
            groups = (_group(f"{name}.{rank}", kind, row, say) for rank, row in enumerate(rows))
            return replace(key, kind="rows", parts=tuple(groups))
        key = replace(key, many=... in arguments, is_range=... not in arguments)
        marks = [*marks, *own_marks]
    values = value if origin is tuple and value is not None else [value] * (1 + key.is_range)
    key = replace(key, shown=tuple(shown(each, say) for each in values))
    if usual := next((mark for mark in marks if isinstance(mark, Usual)), None):
        key = replace(key, unit=usual.unit, usual=(usual.low, usual.high))
    if offered := _offered(name, kind, marks):
        names = dict.fromkeys([*[""] * key.optional, *offered, *key.shown])
        return replace(key, kind="choice", choices={n: _choice(name, n, say) for n in names})
    if any(isinstance(m, PlainSerializer) and m.func is day_month for m in marks):
        return replace(key, kind="date", unit=say("day/month"))
    kinds: dict[Any, Kind] = {bool: "flag", int: "whole", float: "number"}
    return replace(key, kind=kinds.get(kind, "text"))


def _is_model(kind: Any) -> bool:
    return typing.get_origin(kind) is None and inspect.isclass(kind) and issubclass(kind, BaseModel)


def _bare(kind: Any, marks: Sequence[Any]) -> tuple[Any, list[Any]]:
    """The type without its annotations, and those, among which None means optional."""
    origin, (first, *rest) = typing.get_origin(kind), typing.get_args(kind) or (None,)
    if origin is Annotated:
        return _bare(first, [*marks, *rest])
    if origin in (typing.Union, types.UnionType):
        return _bare(first, [*marks, *[None] * (types.NoneType in rest)])
    return kind, list(marks)


def _offered(name: str, kind: Any, marks: Sequence[Any]) -> Sequence[str]:
    if typing.get_origin(kind) is Literal:
        return typing.get_args(kind)
    if named := next((mark for mark in marks if isinstance(mark, Named)), None):
        return named.names
    built_in: dict[str, Any] = {
        "weather.climate": weather.built_in_climates(),
        "weather.scenarios": [CURRENT, *weather.BUILT_IN_SCENARIOS, *weather.BUILT_IN_ENSEMBLES],
        "field.soil": crop_model.SOILS,
        "field.previous_crop": crop_model.PREVIOUS_CROPS,
        "field.varieties": LISTED,
        "search.learners": LEARNERS,
    }
    return list(built_in.get(name, ()))


def shown(value: Any, say: Language) -> str:
    """A value as a user would type it. A table of figures, or of rows, goes by a short name."""
    if value is None or value == math.inf:
        return "" if value is None else "∞"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.12g}".replace(".", "," if say.code == "fr" else ".")
    if isinstance(value, tuple):
        return say("The study's {count} rows", count=len(value))
    if isinstance(value, dict):
        return f"{value.get('name') or value.get('based_on')} *"
    return str(value)


def label_key(name: str) -> str:
    """A key's name among the labels. All rows of a table share theirs."""
    return ".".join(part for part in name.split(".") if not part.isdigit())


def _words(name: str, description: str | None, say: Language) -> tuple[str, str]:
    """A key's label and help. One that has none goes by its name and its English docstring."""
    if label_key(name) not in LABELS["key"]:
        return name.rpartition(".")[2], " ".join((description or "").split())
    title, _, help = say(label("key", label_key(name))).partition(" | ")
    return title, help


def _choice(name: str, value: str, say: Language) -> str:
    if value in QUANTITIES:
        return described_quantity(value, say)
    for key in (f"{name}.{value}", value):
        if key in LABELS["choice"]:
            return say(label("choice", key))
    if name == "search.learners":
        return shown_name(value, say)
    if Path(value).is_absolute():
        return f"{Path(value).parent.name}/{Path(value).name}"
    return value.title() if name == "weather.climate" else value
