"""Today's decision for one field or a table of them, from a rule file and what is observed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rules import Printer, RuleSheet, Vocabulary
from xitek.advice.cells import written
from xitek.advice.deciding import Decided, Shown, decide, under_rule, what_is_missing
from xitek.advice.records import records_of
from xitek.advice.tables import advice_columns
from xitek.errors import InputError
from xitek.fields import FieldRow, Fields, read_fields, row_of
from xitek.fields.columns import OF_THE_PARCEL
from xitek.language import Language
from xitek.results.baselines import completed
from xitek.sheets import open_rules
from xitek.storage.files import write_file
from xitek.study import Study
from xitek.study.setting import Setting
from xitek.wheat.lever import Term

if TYPE_CHECKING:
    import pandas as pd


class MissingObservationsError(InputError):
    """The rules cannot decide yet. `needed` names what they may still ask for."""

    def __init__(self, message: str, needed: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.needed = needed


@dataclass(frozen=True)
class Advice:
    """`decisions` are numbers, "day/month" or labels, within the study's ranges and regulation.

    The date of a pass that is not made is None. `rule` is the text of the rule that fired, and
    `rank` its place in the stage, from 1. `balance` holds the terms of the balance, then its dose.
    """

    study: str
    stage: str
    decisions: dict[str, Shown]
    nearly_as_good: dict[str, tuple[float | str, ...]]
    units: dict[str, str]
    rule: str
    rank: int
    notes: tuple[str, ...]
    balance: tuple[Term, ...] = ()
    soil: str = ""
    previous_crop: str = ""
    lang: str = "en"

    def __str__(self) -> str:
        say, lines = Language(self.lang), []
        for name, value in self.decisions.items():
            if value is not None:
                lines.append(f"{name} = {written(value, say)} {self.units[name]}".strip())
            if others := self.nearly_as_good.get(name):
                values = " ; ".join(written(other, say) for other in others)
                lines[-1] += f"  {say('advice.nearly_as_good', values=values)}"
        origin = {"rank": self.rank, "stage": self.stage, "study": self.study, "rule": self.rule}
        lines += [say("advice.rule", **origin), *self.notes]
        if self.balance:
            lines += ["", say("advice.balance_of", soil=self.soil, crop=self.previous_crop)]
        for term in self.balance:
            value = say.number(float(term.value), None)
            lines.append(f"  {term.symbol:<5}{value:>5} {term.unit:<8} {say(term.label)}")
        return "\n".join(lines)


@dataclass(frozen=True)
class FieldAdvice:
    """`table` has a row a field: `field`, each decision, `balance_kg_ha`, `rule` and `note`.

    `notes` bear on all the fields. `workbook()` gives the plan as the bytes of an .xlsx file.
    """

    study: str
    stage: str
    table: "pd.DataFrame"
    notes: tuple[str, ...]
    workbook: Callable[[], bytes] = field(repr=False)

    def save(self, path: str | Path, force: bool = False) -> Path:
        """As a workbook (.xlsx) or as CSV."""
        from xitek.storage.tables import csv_text

        suffix = Path(path).suffix.lower()
        if suffix not in (".xlsx", ".csv"):
            raise InputError(f"{path}: advice is saved as .xlsx or .csv: choose another name")
        content = (
            self.workbook() if suffix == ".xlsx" else "\N{BOM}" + csv_text(self.table, digits=6)
        )
        return write_file(path, content, force)


def advise(
    path: str | Path,
    stage: str,
    observations: Mapping[str, object],
    *,
    study: Study | str | Path | None = None,
    lang: str = "en",
) -> Advice:
    """Apply a rule file to one field, as in `advise("rules.txt", "N3", {"INN": 0.85})`.

    `observations` may also hold earlier decisions, and any column of a fields table. Dates are
    "day/month", "not yet" or date objects. None and NaN stand for what was not observed.
    """
    say = Language(lang)
    setting, sheet, index, file_notes = _opened(path, stage, study, say)
    records = records_of([_typed(observations, sheet.vocabulary, index, say)], setting, say)
    decided = decide(sheet, index, records, say)
    if missing := what_is_missing(decided, records, 0, say):
        if needed := decided.needs(0):
            missing += say("advice.add", name=needed[0])
            raise MissingObservationsError("\n".join([missing, *file_notes]), needed)
        raise InputError(missing)
    rank, (soil, previous_crop) = int(decided.rank[0]), records.site.farm.parcels[0].kind
    return Advice(
        study=setting.study.name,
        stage=decided.stage.name,
        decisions=decided.decisions(0),
        nearly_as_good=_nearly_as_good(decided, sheet, index),
        units={decision.name: decision.unit for decision in decided.stage.words.decisions},
        rule=Printer(sheet.vocabulary).rule(sheet.stages[index][rank], rank),
        rank=rank + 1,
        notes=(*decided.notes[0], *file_notes),
        balance=tuple(replace(t, value=np.asarray(t.value).item()) for t in decided.terms),
        soil=soil,
        previous_crop=previous_crop,
        lang=say.code,
    )


def advise_fields(
    path: str | Path,
    stage: str,
    fields: Fields,
    observations: Mapping[str, object] | None = None,
    *,
    study: Study | str | Path | None = None,
    lang: str = "en",
) -> FieldAdvice:
    """Apply a rule file to a fields table: a file, a DataFrame or a list of rows.

    `observations` fill its empty cells. A field that still lacks one gets a note and no decision.
    """
    import pandas as pd

    say = Language(lang)
    setting, sheet, index, file_notes = _opened(path, stage, study, say)
    common = _typed(observations or {}, sheet.vocabulary, index, say)
    records = records_of([row.over(common) for row in read_fields(fields)], setting, say)
    decided = decide(sheet, index, records, say)
    columns = advice_columns(decided, records, sheet, say)
    counts = {"decided": int((decided.rank >= 0).sum()), "count": records.count}
    names = {"study": setting.study.name, "stage": decided.stage.name}
    notes = (say("advice.summary", **counts, **names), *records.notes, *file_notes)

    def workbook() -> bytes:
        from xitek.advice.plan import plan_workbook

        footnotes = [*notes, *_footnotes(setting, decided, say)]
        return plan_workbook(columns, decided, records, footnotes, say)

    return FieldAdvice(**names, table=pd.DataFrame(columns), notes=notes, workbook=workbook)


def _opened(
    path: str | Path, stage: str, study: Study | str | Path | None, say: Language
) -> tuple[Setting, RuleSheet, int, list[str]]:
    setting, sheet, notes = open_rules(path, study)
    index = sheet.vocabulary.find_stage(stage)
    sheet = sheet if sheet.stages[index] else completed(sheet, setting, Path(path))
    return setting, sheet, index, [say.note(note) for note in notes]


def _typed(
    observations: Mapping[str, object], vocabulary: Vocabulary, index: int, say: Language
) -> FieldRow:
    """A table may hold columns of its own and of later stages, but what is typed must serve."""
    row = row_of(observations)
    for name in (name for name in row.cells if name not in OF_THE_PARCEL):
        if (variable := vocabulary.find_variable(name)) not in vocabulary.known_at(index):
            stage = vocabulary.stages[index].name
            raise InputError(say("advice.not_yet_known", name=variable.name, stage=stage))
    return row


def _nearly_as_good(
    decided: Decided, sheet: RuleSheet, index: int
) -> dict[str, tuple[float | str, ...]]:
    rule, ranges = sheet.stages[index][decided.rank[0]], {}
    for action in rule.actions:
        ends = (rule.with_action(replace(action, constant=end)) for end in action.nearly_as_good)
        shown = (under_rule(decided, sheet, index, end).decisions(0) for end in ends)
        values = dict.fromkeys(v for each in shown if (v := each[action.decision]) is not None)
        if len(values) > 1:
            ranges[action.decision] = tuple(values)
    return ranges


def _footnotes(setting: Setting, decided: Decided, say: Language) -> list[str]:
    problem, stage = setting.problem, decided.stage
    formulas = problem.explained(say)[:1] if decided.terms else []
    meanings = (
        f"{each.variable.name}{say('advice.colon')}{say(each.label)}" for each in stage.decisions
    )
    return [
        say("advice.stage", stage=stage.name, label=say(stage.label)),
        *meanings,
        *(say("advice.see_terms", formula=formula) for formula in formulas),
        say("advice.regulation", clauses=problem.described("regulation", say)),
        problem.described("regulation_source", say),
        say("advice.not_official"),
    ]
