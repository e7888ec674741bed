"""A table of fields as cells to type in, with the columns that a stage's rules call for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

import rules
from xitek.app.editing.form import shown, study_form
from xitek.app.editing.workbench import Workbench
from xitek.fields import Fields, read_fields
from xitek.fields.columns import OF_THE_PARCEL
from xitek.language import Language
from xitek.language.labels import LABELS, label
from xitek.storage.tables import csv_text
from xitek.wheat import parcel_words as words
from xitek.wheat.stages import WorkedOut

_ALWAYS_ASKED = (words.NAME, words.AREA, words.SOIL, words.PREVIOUS_CROP)


@dataclass(frozen=True)
class FieldColumn:
    """It `is_asked` if the rules or the balance use it. Any other may still be given."""

    name: str
    label: str
    hint: str
    choices: Mapping[str, str] | None = None
    is_asked: bool = False


def field_cells(fields: Fields, lang: str = "en") -> list[dict[str, str]]:
    """Each row's filled cells as text, by column. `advise_fields` and `outlook` take them back."""
    say = Language(lang)

    def text(cell: Any) -> str:
        if isinstance(cell, list | tuple):  # of organic products
            return " + ".join(" ".join(map(text, each.values())).strip() for each in cell)
        return shown(cell, say)

    return [{name: text(cell) for name, cell in row.cells.items()} for row in read_fields(fields)]


def fields_csv(rows: Sequence[Mapping[str, str]]) -> str:
    """Such rows as a file that spreadsheets open, and that reads back as the same rows."""
    return "\N{BOM}" + csv_text(pd.DataFrame(rows).fillna(""), digits=6)


def field_columns(
    bench: Workbench, sheet: rules.RuleSheet, stage: str, lang: str = "en"
) -> list[FieldColumn]:
    """Those that describe a parcel, then all that may be known of it at that stage."""
    say, vocabulary, labels = Language(lang), bench.vocabulary, bench.labels(lang)
    index = vocabulary.find_stage(stage)
    keys = {key.name: key for key in study_form(bench.study, lang).leaves()}

    def of_the_parcel(name: str) -> FieldColumn:
        key = keys.get(f"field.{name}")
        own = say(label("grid", name)) if name in LABELS["grid"] else key.label if key else name
        title, _, hint = own.partition(" | ")
        column = FieldColumn(name, title, hint or (key.unit if key else ""))
        return replace(column, choices=key.choices if key else None, is_asked=name in _ALWAYS_ASKED)

    declared = bench.results.process.declared[: index + 1]
    worked = {
        o.variable.name: o for s in declared for o in s.observations if isinstance(o, WorkedOut)
    }
    decisions = vocabulary.stages[index].decisions
    resources = {decision.resource for decision in decisions} - {None}
    used = {name for rule in sheet.stages[index] for name in rule.variables}
    used |= {decision.anchor for decision in decisions if decision.anchor}
    known = vocabulary.known_at(index)
    used |= {v.name for v in known if resources & {v.resource, v.budget, v.totals}}
    used |= {need for name in used & worked.keys() for need in worked[name].needs}
    sown = {words.VARIETY: keys["field.varieties"].choices}  # on a real field, any variety

    def observed(variable: rules.Variable) -> FieldColumn:
        name, choices = variable.name, {label: label for label in variable.labels}
        offered = {**choices, **(sown.get(name) or {})} or None
        return FieldColumn(name, name, labels[name], offered, name in used)

    seen = (v for v in vocabulary.variables.values() if v in known and v.name not in worked)
    return [*map(of_the_parcel, OF_THE_PARCEL), *map(observed, seen), of_the_parcel(words.DOSES)]
