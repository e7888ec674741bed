"""An observation or a decision as it is typed, and as it is shown."""

import datetime
import math
import numbers
import re

import numpy as np

import rules
from rules import Kind, Printer, Variable, Vocabulary
from rules.dates import write_date
from rules.names import fold
from xitek.errors import InputError
from xitek.fields.parcels import as_number
from xitek.language import Language

# So far past its usual range, a value is a slip: another unit, or day and month swapped.
IMPLAUSIBLE_WIDTHS = 3
IMPLAUSIBLE_DAYS = 60

_YEAR_FIRST = re.compile(r"\d{4}[-/](\d\d?)[-/](\d\d?)(?:[ T].*)?")
_DAY_FIRST = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.](?:\d\d){1,2}(?: .*)?)?")
_NAMED_MONTH = re.compile(r"(\d\d?)(?:er)?[-/ ]([^\W\d]+)\.?(?:[-/ ](?:\d\d){1,2})?")


def as_typed(variable: Variable, cell: object, say: Language) -> str:
    """A value from Python, as a user would type it."""
    if isinstance(cell, np.datetime64):
        cell = cell.astype("datetime64[D]").item()
    if isinstance(cell, str):
        return cell
    if isinstance(cell, datetime.date) and variable.kind is Kind.DATE:
        return f"{cell:%d/%m}"
    if isinstance(cell, numbers.Real) and not isinstance(cell, bool):
        return np.format_float_positional(float(cell), trim="-")
    raise _unreadable(variable, repr(cell), say)


def read_value(text: str, variable: Variable, vocabulary: Vocabulary, say: Language) -> float:
    """A date that counts from another is read as a calendar date."""
    if variable.kind is Kind.CHOICE:
        return rules.parse_value(text, variable, vocabulary)
    try:
        is_date = variable.kind is Kind.DATE
        value = rules.parse_value(day_month_in(text), variable, vocabulary) if is_date else None
    except rules.RuleError:
        raise _unreadable(variable, text, say) from None
    if not isinstance(value := as_number(text) if value is None else value, float):
        raise _unreadable(variable, text, say)
    if not _is_plausible(vocabulary, variable, value):
        usual = usual_range(vocabulary, variable, say)
        raise InputError(say("advice.implausible", name=variable.name, text=text, usual=usual))
    return value


def day_month_in(text: str) -> str:
    """Spreadsheets turn 28/03 into 2024-03-28 or 28-mars."""
    if found := _YEAR_FIRST.fullmatch(text):
        return f"{found[2]}/{found[1]}"
    if found := _DAY_FIRST.fullmatch(text):
        return f"{found[1]}/{found[2]}"
    if found := _NAMED_MONTH.fullmatch(text):
        from weather.tables.dates import MONTHS  # it needs pandas, which is slow to import

        for month, name in enumerate(MONTHS, start=1):
            if name.match(fold(found[2])):
                return f"{found[1]}/{month}"
    return text


def form(variable: Variable, say: Language) -> str:
    return say(f"advice.form.{variable.kind.value}")


def usual_range(vocabulary: Vocabulary, variable: Variable, say: Language) -> str:
    printer = Printer(vocabulary, say.code)
    low, high = (printer.value(variable, end) for end in vocabulary.span(variable))
    return f"{say('advice.range', low=low, high=high)} {variable.unit}".strip()


def shown(variable: Variable, value: float, anchor_day: float = 0.0) -> float | str:
    """A number, a label or day/month. A delay from a date that is not known reads "J_1cm + 5"."""
    if variable.kind is Kind.CHOICE:
        return variable.labels[round(value)]
    if variable.kind is Kind.NUMBER:
        return rules.tidy(value)
    if math.isfinite(value + anchor_day):
        return write_date(value + anchor_day)
    if variable.anchor is None:
        return "not yet"
    return f"{variable.anchor} {'-' if value < 0 else '+'} {abs(value):g}".removesuffix(" + 0")


def written(value: float | str, say: Language) -> str:
    return value if isinstance(value, str) else say.number(value, None)


def _unreadable(variable: Variable, text: str, say: Language) -> InputError:
    wanted = form(variable, say)
    return InputError(say("advice.unreadable", name=variable.name, form=wanted, text=text[:40]))


def _is_plausible(vocabulary: Vocabulary, variable: Variable, value: float) -> bool:
    low, high = vocabulary.span(variable)
    if variable.kind is Kind.DATE:
        return math.isinf(value) or low - IMPLAUSIBLE_DAYS <= value <= high + IMPLAUSIBLE_DAYS
    if variable.resource:  # what was spread may well lie outside the study's range
        high = max(high, 10 * variable.step)
    return min(low, 0) <= value <= high + IMPLAUSIBLE_WIDTHS * (high - low or high or math.inf)
