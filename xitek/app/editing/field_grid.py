"""A table of fields as cells to type in, with the columns that a stage's rules call for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

import rules
from xitek.advice.fields import cells_as_given, without_old_advice
from xitek.app.editing.form import shown, study_form
from xitek.app.editing.workbench import Workbench
from xitek.farm import Fields, FieldTable, read_year
from xitek.farm import schema as words
from xitek.language import Language
from xitek.language.labels import LABELS, label
from xitek.storage.tables import excel_csv
from xitek.wheat.stages import WorkedOut

_ALWAYS_ASKED = (words.NAME, words.AREA, words.SOIL, words.PREVIOUS_CROP)


@dataclass(frozen=True)
class FieldColumn:
    """A column of the grid, which `is_asked` if the rules or the balance use it."""

    name: str
    label: str
    hint: str
    choices: Mapping[str, str] | None = None
    is_asked: bool = False


def field_cells(fields: Fields, lang: str = "en") -> list[dict[str, str]]:
    """Each row's filled cells as text, by column. `advise_fields` and `outlook` take them back."""
    return grid_rows(read_year(fields), Language(lang))


def grid_rows(table: FieldTable, say: Language) -> list[dict[str, str]]:
    rows = (cells_as_given(season, table) for season in without_old_advice(table).seasons)
    return [{name: shown(cell, say) for name, cell in row.items()} for row in rows]


def fields_csv(rows: Sequence[Mapping[str, str]], lang: str = "en") -> str:
    """Such rows as a file that spreadsheets open, and that reads back as the same rows."""
    return excel_csv(pd.DataFrame(rows).fillna(""), lang, digits=6)


def field_columns(
    bench: Workbench, sheet: rules.RuleSheet, stage: str, lang: str = "en"
) -> list[FieldColumn]:
    """The columns that describe a parcel, then all that may be known of it at that stage."""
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
    dates = (f"date_{variable.name}" for variable in known if variable.name in words.DATED)
    others = (
        words.DOSES,
        words.CROP,
        words.YEAR,
        *(name for name in dates if name in LABELS["grid"]),
    )
    return [
        *map(of_the_parcel, words.OF_THE_PARCEL),
        *map(observed, seen),
        *map(of_the_parcel, others),
    ]
