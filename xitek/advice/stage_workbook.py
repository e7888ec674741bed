"""One stage's advice for a table of fields, as a workbook that the next stage reads back."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from rules import Variable
from xitek.advice.at_stage import Advised
from xitek.advice.display import NOT_OFFICIAL
from xitek.advice.fields import cells_as_given
from xitek.farm import FieldTable, Work
from xitek.farm.schema import (
    ANSWERS,
    AREA,
    CROP,
    DOSES,
    NAME,
    PREVIOUS_CROP,
    SOIL,
    TOTAL,
    header_of,
)
from xitek.language import Language
from xitek.language.labels import shown_name
from xitek.sheets.workbook_writing import cell_text, fit_paper, style_header
from xitek.wheat import WheatProblem, WheatProcess
from xitek.wheat.stages import WheatStage

Columns = Mapping[str, Sequence[Any]]
Row = Mapping[str, Any]

# In characters, so that the columns that are printed fit across A4 with little shrinking.
_NARROWEST, _WIDEST_NAME, _WIDEST_NOTE, _WIDEST_TEXT = 9, 18, 42, 120
_LINE_PT = 15
_SMALL = Font("Calibri", 9)  # for a long text


def stage_workbook(
    advised: Sequence[Advised],
    rows: Sequence[Row],
    table: FieldTable,
    problem: WheatProblem,
    index: int,
    notes: Sequence[str],
    say: Language,
) -> bytes:
    """A workbook of the doses, the balances and the notes. The doses read back as a fields table.

    `rows` are those of the advice at the stage `index`. What follows a row's note is not printed.
    """
    workbook, process = Workbook(write_only=True), WheatProcess(problem)
    records, stage = [_record(each, table, say) for each in advised], process.declared[index]
    columns = _advice(records, rows, process, index, say)
    title = say("Advice at stage {stage}, {year} harvest").format(
        stage=stage.name, year=table.harvest_year
    )
    totals = (_total(each, say) for each in stage.words.decisions)
    sums = [
        say("{field}: {note}", field=name, note=say.number(sum(filter(None, columns[name]))))
        for name in totals
        if name in columns
    ]
    page = add_sheet(workbook, say("Advice", context="sheet"), columns, title)
    last = get_column_letter([*columns].index(say(ANSWERS["note"])) + 1)
    page.print_area = f"A1:{last}{len(rows) + 1}"
    page.oddFooter.left.text = say("In all, {sums}", sums=sums) if sums else None
    if terms := _terms(advised, say):
        names = {header_of(NAME, say.code): [row[NAME] for row in rows]}
        add_sheet(workbook, say("Balance", context="sheet"), {**names, **terms}, title)
    footnotes = [*notes, *_footnotes(problem, stage, bool(terms), say)]
    add_sheet(workbook, say("Notes", context="sheet"), {title: footnotes})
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
    return with_labels(cells, say)


def with_labels(cells: dict[str, Any], say: Language) -> Row:
    named = cells.keys() & {CROP, SOIL, PREVIOUS_CROP}
    return cells | {column: shown_name(cells[column], say) for column in named}


def _advice(
    records: Sequence[Row], rows: Sequence[Row], process: WheatProcess, index: int, say: Language
) -> Columns:
    """The fields, the advice and its notes, the rest of their records, and the rules.

    Each dose has its total.
    """
    variables, advised = process.vocabulary.variables, process.vocabulary.stages[index].decisions
    given = dict.fromkeys(name for record in records for name in record)
    cells = [
        {**record, **{v.name: row[v.name] for v in advised}} if row["rule"] else record
        for record, row in zip(records, rows, strict=True)
    ]

    def column(name: str) -> Columns:
        values = [each.get(name) for each in cells]
        header = _header(name, variables, say)
        columns: dict[str, Sequence[Any]] = {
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
    balance, rule, note = answered
    others = (column(name) for name in given if name not in first)
    parts = [*map(column, first), balance, note, *others, rule]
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


def add_sheet(workbook: Workbook, name: str, columns: Columns, title: str = "") -> Any:
    """A sheet with a row of headers. In print, each page has them, and the `title`."""
    page = workbook.create_sheet(name)
    page.freeze_panes = "B2" if len(columns) > 1 else "A2"
    fit_paper(page)
    page.print_options.gridLines = True
    page.print_title_rows, page.oddHeader.left.text = "1:1", title or None
    widths = [_width(header, values, len(columns)) for header, values in columns.items()]
    for place, width in enumerate(widths, start=1):
        page.column_dimensions[get_column_letter(place)].width = width + 2
    wrapped = Alignment(wrap_text=True, vertical="bottom", horizontal="left", indent=1)

    def cell(value: Any) -> Any:
        if isinstance(value, str) and value:
            is_long, value = len(value) > _WIDEST_NOTE, WriteOnlyCell(page, cell_text(value))
            if is_long:
                value.font = _SMALL
            value.data_type, value.alignment = "s", wrapped  # never a formula
        return None if value == "" or value != value else value

    headers = [cell(header) for header in columns]
    for header in filter(None, headers):
        style_header(header)
    lines = (len(textwrap.wrap(*pair)) for pair in zip(columns, widths, strict=True))
    page.row_dimensions[1].height = _LINE_PT * max(lines) + 4
    page.append(headers)
    for number, values in enumerate(zip(*columns.values(), strict=True), start=2):
        pairs = zip(values, widths, strict=True)
        height_pt = max((_height_pt(v, w) for v, w in pairs if isinstance(v, str)), default=0)
        if height_pt > _LINE_PT:  # LibreOffice does not raise a row to its text
            page.row_dimensions[number].height = min(height_pt + 4, 409)
        page.append([cell(value) for value in values])
    return page


def _height_pt(text: str, width: int) -> int:
    letters, line_pt = (1.3 * width, 12) if len(text) > _WIDEST_NOTE else (width, _LINE_PT)
    return line_pt * math.ceil(len(text) / letters)


def _width(header: str, values: Sequence[Any], count: int) -> int:
    longest = max((len(value) for value in values if isinstance(value, str)), default=0)
    if longest > _WIDEST_NOTE:
        return _WIDEST_NOTE if count > 1 else _WIDEST_TEXT
    word = max(map(len, header.split()), default=0)
    return min(max(longest, word, _NARROWEST), _WIDEST_NAME)
