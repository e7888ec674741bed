"""A table of fields as cells to type in, with the columns that a stage's rules call for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

import rules
from xitek.advice.fields import cells_as_given
from xitek.app.editing.form import shown, study_form
from xitek.app.editing.workbench import Workbench
from xitek.farm import Fields, read_year
from xitek.farm import schema as words
from xitek.farm.amounts import PRODUCTS
from xitek.farm.columns import Holds
from xitek.language import Language, Note
from xitek.language.labels import LABELS, label
from xitek.storage.tables import excel_csv
from xitek.study import Study
from xitek.wheat import WheatProcess
from xitek.wheat.stages import WorkedOut

_ALWAYS_ASKED = (words.NAME, words.AREA, words.SOIL, words.PREVIOUS_CROP)
_OF_A_PASS = (Note("Day of {stage}"), Note("{stage} spread"), Note("Fertiliser of {stage}"))


@dataclass(frozen=True)
class FieldColumn:
    """A column of the grid, which `is_asked` if the rules or the balance use it.

    One that `is_open` takes other values than its `choices`. It `holds` a text, number or date.
    """

    name: str
    label: str
    hint: str
    choices: Mapping[str, str] | None = None
    is_asked: bool = False
    is_open: bool = False
    holds: str = "text"


def field_cells(fields: Fields, lang: str = "en") -> list[dict[str, str]]:
    """Each row's filled cells as text, by column. `advise_fields` and `outlook` take them back."""
    table, say = read_year(fields), Language(lang)
    rows = (cells_as_given(season, table) for season in table.seasons)
    return [{name: shown(cell, say) for name, cell in row.items()} for row in rows]


def fields_csv(rows: Sequence[Mapping[str, str]], lang: str = "en") -> str:
    """Such rows as a file that spreadsheets open, and that reads back as the same rows."""
    return excel_csv(pd.DataFrame(rows).fillna(""), lang, digits=6)


def field_columns(
    bench: Workbench, sheet: rules.RuleSheet, stage: str, lang: str = "en"
) -> list[FieldColumn]:
    """The columns that describe a parcel, then all others. That stage's rules ask for some."""
    index = bench.vocabulary.find_stage(stage)
    return stage_columns(bench.study, bench.results.process, sheet, index, Language(lang))


def stage_columns(
    study: Study, process: WheatProcess, sheet: rules.RuleSheet, index: int, say: Language
) -> list[FieldColumn]:
    vocabulary, asked = process.vocabulary, {*_ALWAYS_ASKED, *_used(process, sheet, index)}
    declared = {
        each.variable.name: each
        for stage in process.declared
        for each in (*stage.observations, *stage.decisions)
    }
    keys, known = {key.name: key for key in study_form(study, say.code).leaves()}, words.COLUMNS

    def column(name: str) -> FieldColumn:
        key, variable = keys.get(f"field.{name}"), vocabulary.variables.get(name)
        title, hint, choices = name, known[name].unit if name in known else "", {}
        stage, rank = words.DECISIONS.get(name, ("", 0))
        if name in LABELS["grid"]:
            title, _, hint = say(label("grid", name)).partition(" | ")
        elif key:
            title, hint = key.label, key.unit
        elif stage and name != words.VARIETY and (rank != 1 or name.startswith("qt_")):
            title = say(_OF_A_PASS[rank], stage=stage)
        elif (reading := name.removeprefix("date_")) in words.DATED and reading != name:
            title, hint = say("Day of: {reading}", reading=column(reading).label), say("day/month")
        elif name in declared:
            hint = say(declared[name].label)
        else:
            title = words.header_of(name, say.code).partition(" (")[0]
        holds = known[name].holds if name in known else Holds.TEXT
        if key and key.choices:
            choices = dict(key.choices)
        elif holds is Holds.YES_OR_NO:
            choices = {"true": say("yes"), "false": say("no")}
        elif name == words.VARIETY:  # on a real field, any variety
            choices = dict(keys["field.varieties"].choices or {})
        elif rank == 2:
            choices = {each: say(product.label) for each, product in PRODUCTS.items()}
        elif variable:
            choices = {each: each for each in variable.labels}
        is_open, kind = name == words.VARIETY, holds.name.lower()
        return FieldColumn(name, title, hint, choices or None, name in asked, is_open, kind)

    own = (name for name, each in declared.items() if not isinstance(each, WorkedOut))
    names = dict.fromkeys([*words.OF_THE_PARCEL, words.CROP, *own, *known])
    return [column(name) for name in names if name not in words.NOT_STORED]


def _used(process: WheatProcess, sheet: rules.RuleSheet, index: int) -> set[str]:
    """The names that a stage's rules and its caps read."""
    vocabulary, stages = process.vocabulary, process.declared[: index + 1]
    decisions = vocabulary.stages[index].decisions
    resources = {decision.resource for decision in decisions} - {None}
    used = {name for rule in sheet.stages[index] for name in rule.variables}
    used |= {decision.anchor for decision in decisions if decision.anchor}
    known = vocabulary.known_at(index)
    used |= {v.name for v in known if resources & {v.resource, v.budget, v.totals}}
    for seen in (seen for stage in stages for seen in stage.observations):
        if isinstance(seen, WorkedOut) and seen.variable.name in used:
            used = used - {seen.variable.name} | set(seen.needs)
    return used
