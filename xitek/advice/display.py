"""Observations and decisions as a user reads them."""

import math
import re
from collections.abc import Mapping

import rules
from rules import Kind, Variable, Vocabulary
from rules.dates import write_date
from xitek.language import LANGUAGES, Language, Note, joined, plural, translated
from xitek.language.labels import label
from xitek.wheat import WheatProcess
from xitek.wheat.stages import Decision, Seen

Shown = float | str | None

FORMS = {Kind.NUMBER: Note("a number"), Kind.DATE: Note("day/month"), Kind.CHOICE: Note("a name")}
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


def practice_notes(count: int) -> list[Note]:
    """A note if so many fields do not follow the rules."""
    note = plural(
        "{count} field gets the advice of practice, since the rules would lose there.",
        "{count} fields get the advice of practice, since the rules would lose there.",
        count,
    )
    return [note] if count else []


def short_label(each: Seen | Decision) -> Note:
    """Its label up to the unit or the comment, as "second dose"."""
    english, french = (re.split("[,:]", translated(each.label, lang))[0] for lang in LANGUAGES)
    return Note(english.strip(), french.strip())


class PlainWords:
    """Says a note with the labels of variables and columns, where it has their names."""

    def __init__(self, process: WheatProcess, say: Language) -> None:
        declared = (each for s in process.declared for each in (*s.observations, *s.decisions))
        self.say, self._labels = say, {e.variable.name: say(short_label(e)) for e in declared}

    def __call__(self, note: str) -> str:
        return re.sub(r"\b[A-Za-z]+_\w+", lambda name: self._label(name[0]), self.say(note))

    def _label(self, name: str) -> str:
        key = label("key", f"field.{name}")
        of_a_key = self.say(key).partition(" | ")[0] if isinstance(key, Note) else name
        return self._labels.get(name, of_a_key)
