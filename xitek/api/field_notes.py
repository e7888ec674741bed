"""What a user types about one field, and whether it is enough for the rules to decide."""

import datetime
import math
import numbers
from collections.abc import Mapping

import numpy as np

import rules
from rules import Kind, Printer, RuleSheet, Variable, Vocabulary
from xitek.errors import InputError
from xitek.process import Floats, Values

# So far past its usual range, a value is a slip: another unit, or day and month swapped.
IMPLAUSIBLE_WIDTHS = 3
IMPLAUSIBLE_DAYS = 60
_FORMS = {Kind.NUMBER: "a number", Kind.DATE: "day/month", Kind.CHOICE: "a name"}


class MissingObservationsError(InputError):
    """The rules cannot decide yet. `needed` names what they may still ask for."""

    def __init__(self, message: str, needed: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.needed = needed


def read_observations(vocabulary: Vocabulary, stage: int, typed: Mapping[str, object]) -> Values:
    known: dict[str, Floats] = {}
    for name, written in typed.items():
        variable = vocabulary.find_variable(name)
        if (text := _as_typed(variable, written)) is None:
            continue
        if variable not in vocabulary.known_at(stage):
            raise InputError(
                f"{variable.name} is not yet known at stage {vocabulary.stages[stage].name}: "
                "leave it out, or check the stage"
            )
        if variable.name in known:
            raise InputError(f"{variable.name} is given twice: keep one")
        value = rules.parse_value(text, variable, vocabulary)
        if not _is_plausible(vocabulary, variable, value):
            raise InputError(
                f"{variable.name} = {text} is not plausible: it is usually "
                f"{_usual_range(vocabulary, variable)}. Check how it is written"
            )
        known[variable.name] = np.array([value])
    for name in list(known):
        if anchor := vocabulary[name].anchor:
            if anchor not in known or math.isinf(known[anchor][0]):
                raise MissingObservationsError(
                    f"{name} counts from {anchor}: add its date", (anchor,)
                )
            known[name] = known[name] - known[anchor]
    return known


def _as_typed(variable: Variable, value: object) -> str | None:
    """A value from Python or a table as a user would type it, or None if it is missing."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[D]").item()
    if value is None or str(value) in ("nan", "NaT", "<NA>", ""):
        return None
    if isinstance(value, str):
        return value
    if isinstance(value, datetime.date) and variable.kind is Kind.DATE:
        return f"{value:%d/%m}"
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return np.format_float_positional(float(value), trim="-")
    raise InputError(f"{variable.name} = {value!r} cannot be read: give {_FORMS[variable.kind]}")


def _is_plausible(vocabulary: Vocabulary, variable: Variable, value: float) -> bool:
    low, high = vocabulary.span(variable)
    if variable.kind is Kind.DATE:
        return math.isinf(value) or low - IMPLAUSIBLE_DAYS <= value <= high + IMPLAUSIBLE_DAYS
    return min(low, 0) <= value <= high + IMPLAUSIBLE_WIDTHS * (high - low or high or math.inf)


def _usual_range(vocabulary: Vocabulary, variable: Variable) -> str:
    low, high = (
        Printer(vocabulary, "en").value(variable, end) for end in vocabulary.span(variable)
    )
    return f"{low} to {high} {variable.unit}".strip()


def unusual_values(vocabulary: Vocabulary, known: Values) -> list[str]:
    return [
        f"{name} is outside its usual range, {_usual_range(vocabulary, seen)}: "
        "check it, as the rules may not suit such a field."
        for name, (value,) in known.items()
        if not vocabulary.is_decision(seen := vocabulary[name])
        and math.isfinite(value)
        and not seen.low <= value <= seen.high
    ]


def rule_that_fires(sheet: RuleSheet, stage: int, known: Values) -> int:
    """Ask only for what matters: a rule with one false condition needs none of its others."""
    vocabulary = sheet.vocabulary
    anchors = [d.anchor for d in vocabulary.stages[stage].decisions if d.anchor]
    possible = []
    for rank, rule in enumerate(sheet.stages[stage]):
        testable = [condition for condition in rule.conditions if condition.variable in known]
        if rules.matches(testable, vocabulary, known, 1)[0]:
            possible.append(rank)
            if len(testable) == len(rule.conditions):
                break
    used = [name for rank in possible for name in sheet.stages[stage][rank].variables]
    needed = tuple(name for name in dict.fromkeys(used + anchors) if name not in known)
    name = vocabulary.stages[stage].name
    if needed:
        asks = ", ".join(
            f"{n} ({vocabulary[n].unit or _FORMS[vocabulary[n].kind]})" for n in needed
        )
        raise MissingObservationsError(
            f"stage {name} still needs {asks}: add {needed[0]}=VALUE", needed
        )
    if not possible:
        raise InputError(
            f"no rule of stage {name} covers these values: check them, or add a SINON rule"
        )
    return possible[0]
