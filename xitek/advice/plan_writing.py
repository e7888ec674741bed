"""A plan and its record as a page to print, and as a workbook."""

import datetime
import io
import textwrap
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile, zip_longest
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break

from xitek.advice.field_plan import FieldPlan
from xitek.advice.fields import cells_as_given
from xitek.advice.plan_document import Block, Cell, Fact, Part
from xitek.advice.stage_workbook import add_sheet, with_labels
from xitek.farm import FieldTable
from xitek.farm.schema import header_of
from xitek.language import Language
from xitek.sheets.workbook_writing import boxed, cell_text, fit_paper
from xitek.templates import templates_of

# In characters. At 10 points they fill the width of A4, and need next to no shrinking.
_WIDTHS = (20, 14, 19, 13, 14, 10, 11)
_FONT_PT, _LINE_PT, _PAGE_PT = 10, 13.5, 790
_LETTERS = 1.25  # of running text, in the width of a character


def plan_page(parts: Sequence[Part], say: Language) -> str:
    def shown(cell: Cell) -> str:
        if isinstance(cell, datetime.date):
            return f"{cell:%d/%m/%Y}"
        if isinstance(cell, int):
            return say.number(cell)
        return say.number(cell, None) if isinstance(cell, float) else say(cell or "")

    page = templates_of("xitek.advice", ".").get_template("plan.html")
    return page.render(parts=parts, say=say, shown=shown, spanned_by=_spanned_by)


def _spanned_by(row: Sequence[Cell]) -> int:
    """The columns that the label of a row of totals takes."""
    return 1 + len([*takewhile(lambda cell: cell == "", row[1:])])


def plan_workbook(
    parts: Sequence[Part],
    plans: Sequence[FieldPlan],
    table: FieldTable,
    to_fill: Sequence[str],
    say: Language,
) -> bytes:
    """A sheet for each part, then the fields' table with the columns `to_fill`.

    That one reads back. It holds no planned dose, which would be read as done.
    """
    workbook = Workbook(write_only=True)
    for style in _styles():
        workbook.add_named_style(style)
    for part in parts:
        _add_part(workbook, part, say)
    rows = [with_labels(cells_as_given(plan.season, table), say) for plan in plans]
    names = dict.fromkeys((*(name for row in rows for name in row), *to_fill))
    columns = {header_of(name, say.code): [row.get(name) for row in rows] for name in names}
    add_sheet(workbook, say("Fields"), columns).sheet_properties.pageSetUpPr.fitToPage = False
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


class _Span(NamedTuple):
    """A value across some columns."""

    value: Cell
    columns: int
    style: str


def _styles() -> Iterator[NamedStyle]:
    box, green = boxed(Side("thin", color="AAB4AD")), "2F4F3E"
    plain, bold = Font("Calibri", _FONT_PT), Font("Calibri", _FONT_PT, b=True)
    looks: dict[str, dict[str, Any]] = {
        "title": {"font": Font("Calibri", 16, b=True)},
        "block": {
            "font": Font("Calibri", 12, b=True, color=green),
            "border": Border(top=Side("medium")),
        },
        "text": {"font": plain},
        "blank": {"font": plain, "border": Border(bottom=Side("dotted"))},
        "heading": {"font": bold, "border": box, "fill": PatternFill("solid", fgColor="E9EFEA")},
        "cell": {"font": plain, "border": box},
        "total": {"font": bold, "border": box},
    }
    for name, look in looks.items():
        side = None if name in ("cell", "total") else "left"
        alignment = Alignment(side, "top", wrap_text=True)
        yield NamedStyle(f"XITEK {name}", alignment=alignment, **look)


def _lines(block: Block) -> Iterator[list[_Span]]:
    def beside(fact: Fact, *widths: int) -> list[_Span]:
        label, value = fact
        style = "blank" if value is None else "text"
        return [_Span(label, widths[0], "text"), _Span(value, widths[1], style)]

    whole = len(_WIDTHS)
    yield [_Span(block.title, whole, "block")]
    for fact, figure in zip_longest(block.facts, block.figures, fillvalue=("", "")):
        widths = (2, 2) if figure[1] is None else (3, 1)
        yield [*beside(fact, 1, 2), *beside(figure, *widths)]
    for rank, row in enumerate(block.table):
        is_total = rank >= len(block.table) - block.totals
        style = "total" if is_total else "cell" if rank else "heading"
        first = _spanned_by(row) if is_total else 1
        yield [_Span(row[0], first, style), *(_Span(cell, 1, style) for cell in row[first:])]
    yield from ([_Span(note, whole, "text")] for note in block.notes)
    yield []


def _add_part(workbook: Workbook, part: Part, say: Language) -> None:
    """A block that the page could not hold whole starts the next."""
    page = workbook.create_sheet(say(part.name))
    fit_paper(page, "portrait")
    page.sheet_view.showGridLines = False
    for place, width in enumerate(_WIDTHS, start=1):
        page.column_dimensions[get_column_letter(place)].width = width
    number, used_pt = 0, 0.0
    for lines in ([[_Span(part.title, len(_WIDTHS), "title")]], *map(_lines, part.blocks)):
        rows = [
            [s._replace(value=say(s.value)) if isinstance(s.value, str) else s for s in line]
            for line in lines
        ]
        heights_pt = [_height_pt(row) for row in rows]
        if sum(heights_pt) < _PAGE_PT < used_pt + sum(heights_pt):
            page.row_breaks.append(Break(number))
            used_pt = 0
        used_pt = (used_pt + sum(heights_pt)) % _PAGE_PT
        for row, height_pt in zip(rows, heights_pt, strict=True):
            number += 1
            page.row_dimensions[number].height = height_pt
            page.append([*_cells(page, row, number)])


def _height_pt(row: Sequence[_Span]) -> float:
    """A spreadsheet does not raise a row to the text of merged cells."""
    lines, ends = [1.0], accumulate(span.columns for span in row)
    for (value, columns, style), end in zip(row, ends, strict=True):
        wrapped = textwrap.wrap(
            str(value or "-"), int(_LETTERS * sum(_WIDTHS[end - columns : end]))
        )
        lines.append(len(wrapped) * (1.6 if style in ("title", "block") or value is None else 1))
    return min(_LINE_PT * max(lines), 409)


def _cells(page: Any, row: Sequence[_Span], number: int) -> Iterator[Any]:
    first = 1
    for value, columns, style in row:
        for rank in range(columns):
            cell = WriteOnlyCell(page)
            cell.style = f"XITEK {style}"
            if not rank and isinstance(value, str):
                cell.value, cell.data_type = cell_text(value), "s"  # never a formula
            elif not rank and value == value:
                cell.value = value
                cell.number_format = "dd/mm/yyyy" if isinstance(value, datetime.date) else "General"
            yield cell
        if columns > 1:
            page.merged_cells.ranges.add(
                CellRange(None, first, number, first + columns - 1, number)
            )
        first += columns
