"""What is wrong with a study's key, and its remedy, in the user's words."""

import re

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from rules.names import did_you_mean
from weather.causes import validation_cause
from xitek.language import Note, joined
from xitek.study.model import Study
from xitek.wheat.goal import Limit

# Where a key may be of several kinds, pydantic adds the kind to its place.
_KIND = re.compile(r"(constrained-)?str$|(dict|tuple)\[")


def section_model(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    default = model.model_fields[key].default if key in model.model_fields else None
    return type(default) if isinstance(default, BaseModel) else None


def explain(problem: ErrorDetails) -> str:
    place = tuple(part for part in problem["loc"] if not _KIND.match(str(part)))
    key = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
    if problem["type"] == "extra_forbidden":
        return Note("unknown key {key}{remedy}", key=key, remedy=_remedy_for_unknown(place))
    cause = validation_cause(problem)
    if not place:
        return joined("", [cause])
    if problem["type"] in ("tuple_type", "missing", "too_long") and place[0] == "ranges":
        cause = Note("write a range as [lowest, highest], with a point in decimals")
    return Note("{key} = {value}: {cause}", key=key, value=repr(problem["input"]), cause=cause)


def _remedy_for_unknown(place: tuple[int | str, ...]) -> str:
    name = str(place[-1])
    for section in Study.model_fields:
        model = section_model(Study, section)
        if model is not None and name in model.model_fields:
            return Note(": it belongs under [{section}]", section=section)
    if len(place) > 1 and name in Study.model_fields:
        return Note(": it belongs at the top of the file, before any [section]")
    model = Limit if "limits" in place[:-1] else section_model(Study, str(place[0])) or Study
    return did_you_mean(name, model.model_fields)
