"""Observations and decisions as a user reads them."""

import math
from collections.abc import Mapping

import rules
from rules import Kind, Variable, Vocabulary
from rules.dates import write_date
from xitek.language import Note, joined

Shown = float | str | None

FORMS = {Kind.NUMBER: Note("a number"), Kind.DATE: Note("day/month"), Kind.CHOICE: Note("a name")}
# The headers that a plan adds to a table of fields.
ANSWERS = {"balance_kg_ha": Note("balance_kg_ha"), "rule": Note("rule"), "note": Note("note")}
TOTAL = Note("{name} for the field ({unit})")
NOT_OFFICIAL = Note(
    "The terms of the balance are XITEK's own figures unless you gave them. Check them against "
    "your region's reference before this serves as an official plan."
)


def shown(variable: Variable, value: float, anchor_day: float = 0.0) -> float | str:
    """A number, a label or day/month. A delay from a date that is not known reads "J_1cm + 5"."""
    if variable.kind is Kind.CHOICE:
        return variable.labels[round(value)]
    if variable.kind is Kind.NUMBER:
        return rules.tidy(value)
    if math.isfinite(value + anchor_day):
        return write_date(value + anchor_day)
    if variable.anchor is None:
        return Note("not yet")
    return f"{variable.anchor} {'-' if value < 0 else '+'} {abs(value):g}".removesuffix(" + 0")


def written(value: float | str) -> str:
    """A value as text, with the decimal mark of the language that it is later said in."""
    return value if isinstance(value, str) else Note("{number:g}", number=value)


def listed(values: Mapping[str, Shown]) -> Note:
    """As in "date_N2 = 28/03, qt_N2 = 80", without those that are None."""
    given = {name: written(value) for name, value in values.items() if value is not None}
    return joined(", ", (joined(" = ", pair) for pair in given.items()))


def usual_range(vocabulary: Vocabulary, variable: Variable) -> Note:
    low, high = (written(shown(variable, end)) for end in vocabulary.span(variable))
    return joined(" ", filter(None, [Note("{low} to {high}", low=low, high=high), variable.unit]))
