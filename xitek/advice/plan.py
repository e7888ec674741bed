"""The advice for a table of fields, as a workbook that serves as a fertiliser plan."""

import io
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from rules import Variable
from xitek.advice.at_stage import Advised
from xitek.advice.display import ANSWERS, NOT_OFFICIAL, TOTAL
from xitek.advice.fields import cells_as_given
from xitek.farm import FieldTable, Work
from xitek.farm.schema import AREA, CROP, DOSES, NAME, PREVIOUS_CROP, SOIL, header_of
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.sheets.workbook_writing import cell_text, fit_paper, style_header
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.stages import WheatStage

Columns = dict[str, Sequence[Any]]
Row = Mapping[str, Any]

_NARROWEST, _WIDEST = 12, 90
_HEADER_PT = 48


def plan_workbook(
    advised: Sequence[Advised],
    rows: Sequence[Row],
    table: FieldTable,
    problem: WheatProblem,
    index: int,
    notes: Sequence[str],
    say: Language,
) -> bytes:
    """A workbook of the plan, the balances and the notes. The plan reads back as a fields table.

    `rows` are those of the advice at the stage `index`.
    """
    workbook, process = Workbook(write_only=True), WheatProcess(problem)
    records = [_record(each, table, say) for each in advised]
    _add_sheet(
        workbook, say("Plan", context="fertiliser"), _plan(records, rows, process, index, say)
    )
    if terms := _terms(advised, say):
        names = [row[NAME] for row in rows]
        _add_sheet(
            workbook, say("Balance", context="sheet"), {header_of(NAME, say.code): names, **terms}
        )
    footnotes = [*notes, *_footnotes(problem, process.declared[index], bool(terms), say)]
    _add_sheet(
        workbook,
        say("Notes", context="sheet"),
        {say("Notes", context="sheet"): footnotes},
        wraps=True,
    )
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def _record(advised: Advised, table: FieldTable, say: Language) -> Row:
    """The field-season's cells, with the soil and previous crop that were taken for it."""
    cells = cells_as_given(advised.season, table)
    if decided := advised.decided:
        parcel = decided.book.site.farm.parcels[decided.book.field_index[advised.place]]
        cells = dict(zip((SOIL, PREVIOUS_CROP), parcel.kind, strict=True)) | cells
        if any(not (o.stage or o.date) for o in advised.season.work(Work.NITROGEN)):
            del cells[DOSES]  # "no dose" will no longer be true
            earlier = (v for v in decided.sheet.vocabulary.known_at(decided.index) if v.resource)
            cells = {v.name: 0.0 for v in earlier if v.resource == DOSES} | cells
    named = cells.keys() & {CROP, SOIL, PREVIOUS_CROP}
    return cells | {column: shown_name(cells[column], say) for column in named}


def _plan(
    records: Sequence[Row], rows: Sequence[Row], process: WheatProcess, index: int, say: Language
) -> Columns:
    """The fields, the advice, the rest of their records, and why. Each dose has its total."""
    variables, advised = process.vocabulary.variables, process.vocabulary.stages[index].decisions
    given = dict.fromkeys(name for record in records for name in record)
    cells = [
        {**record, **{v.name: row[v.name] for v in advised}} if row["rule"] else record
        for record, row in zip(records, rows, strict=True)
    ]

    def column(name: str) -> Columns:
        values = [each.get(name) for each in cells]
        header = _header(name, variables, say)
        columns: Columns = {
            f"{header} (2)" if header in map(say, ANSWERS.values()) else header: values
        }
        if name in variables and variables[name].resource and AREA in given:
            pairs = zip(values, (each.get(AREA) for each in cells), strict=True)
            kg = [round(a * ha) if ha and isinstance(a, float) else None for a, ha in pairs]
            columns |= (
                {_total(variables[name], say): kg} if variables[name].unit.endswith("/ha") else {}
            )
        return columns

    first = (NAME, AREA, SOIL, PREVIOUS_CROP, *(decision.name for decision in advised))
    answered: list[Columns] = [{say(ANSWERS[key]): [row[key] for row in rows]} for key in ANSWERS]
    others = (column(name) for name in given if name not in first)
    parts = [*map(column, first), answered[0], *others, *answered[1:]]
    return {header: values for part in parts for header, values in part.items()}


def _total(amount: Variable, say: Language) -> str:
    return say(TOTAL, name=amount.name, unit=amount.unit.removesuffix("/ha"))


def _header(name: str, variables: Mapping[str, Variable], say: Language) -> str:
    if name in variables and variables[name].resource and variables[name].unit:
        return f"{name} ({variables[name].unit})"
    return header_of(name, say.code)


def _terms(advised: Sequence[Advised], say: Language) -> Columns:
    """A column for each term of the balance, if any field has one."""
    columns: dict[str, list[float | None]] = {}
    header = cache(
        lambda symbol, meaning, unit: f"{symbol}, {say(meaning)} ({unit})".removesuffix(" ()")
    )
    for row, each in enumerate(advised):
        for term in each.decided.terms if each.decided else ():
            if (name := header(term.symbol, term.label, term.unit)) not in columns:
                columns[name] = [None] * len(advised)
            columns[name][row] = float(np.asarray(term.value)[each.place])
    return {**columns}


def _footnotes(
    problem: WheatProblem, stage: WheatStage, has_terms: bool, say: Language
) -> list[str]:
    formulas = problem.explained(say)[:1] if has_terms else []
    return [
        say("Stage {stage} opens {label}.", stage=stage.name, label=stage.label),
        *(say("{field}: {note}", field=d.variable.name, note=d.label) for d in stage.decisions),
        *(say("{formula} the terms on the sheet Balance.", formula=each) for each in formulas),
        say("Regulation: {clauses}.", clauses=problem.described("regulation", say)),
        problem.described("regulation_source", say),
        say(NOT_OFFICIAL),
    ]


def _add_sheet(workbook: Workbook, title: str, columns: Columns, wraps: bool = False) -> None:
    page = workbook.create_sheet(title)
    page.freeze_panes = "A2" if wraps else "B2"
    fit_paper(page)
    page.print_title_rows = "1:1"
    page.row_dimensions[1].height = None if wraps else _HEADER_PT
    for place, values in enumerate(columns.values(), start=1):
        longest = max((len(value) for value in values if isinstance(value, str)), default=0)
        width = min(max(longest + 2, _NARROWEST + 4 * (place > 1)), _WIDEST)
        page.column_dimensions[get_column_letter(place)].width = width
    wrapped = Alignment(wrap_text=True, vertical="top")

    def cells(values: Iterable[Any]) -> list[Any]:
        made: list[Any] = []
        for value in values:
            if isinstance(value, str) and value:
                is_long = len(value) > _WIDEST
                value = WriteOnlyCell(page, cell_text(value))
                value.data_type = "s"  # never a formula
                if is_long:
                    value.alignment = wrapped
            made.append(None if value == "" or value != value else value)
        return made

    headers = cells(columns)
    for header in filter(None, headers):
        style_header(header)
        header.alignment = wrapped
    page.append(headers)
    for values in zip(*columns.values(), strict=True):
        page.append(cells(values))
