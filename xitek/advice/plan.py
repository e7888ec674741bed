"""The advice for a table of fields, as a workbook that serves as a fertiliser plan."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from xitek.advice.deciding import Decided
from xitek.advice.records import Records
from xitek.fields.parcels import area_ha, as_number
from xitek.language import Language
from xitek.sheets.workbook_writing import cell_text, fit_paper, style_header
from xitek.wheat.parcel_words import AREA, HEADERS, NAME, PREVIOUS_CROP, SOIL, UNITS

Columns = dict[str, Sequence[Any]]

_NARROWEST, _WIDEST = 12, 90
_HEADER_PT = 48


def plan_workbook(
    table: Columns, decided: Decided, records: Records, notes: Sequence[str], say: Language
) -> bytes:
    """Its first sheet keeps the user's columns, and reads back as a fields table."""
    workbook = Workbook(write_only=True)
    _add_sheet(workbook, say("advice.plan"), _plan(table, decided, records, say))
    if decided.terms:
        terms: Columns = {
            f"{term.symbol}, {say(term.label)}" + f" ({term.unit})" * bool(term.unit): list(
                map(float, term.value)  # type: ignore[arg-type]
            )
            for term in decided.terms
        }
        _add_sheet(workbook, say("advice.balance"), {_header(NAME, say): table[NAME], **terms})
    _add_sheet(workbook, say("sheet.notes"), {say("sheet.notes"): notes}, wraps=True)
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def _plan(table: Columns, decided: Decided, records: Records, say: Language) -> Columns:
    rows, parcels = records.rows, records.site.farm.parcels
    areas_ha = [area_ha(row) for row in rows]
    advised: Columns = {}
    for each in decided.stage.words.decisions:
        advised[f"{each.name} ({each.unit})" if each.unit else each.name] = table[each.name]
        if each.resource and each.unit.endswith("/ha") and any(areas_ha):
            pairs = zip(table[each.name], areas_ha, strict=True)
            total = say("advice.total", name=each.name, unit=each.unit.removesuffix("/ha"))
            advised[total] = [None if a is None or ha is None else round(a * ha) for a, ha in pairs]
    advised |= {say(f"advice.column.{name}"): table[name] for name in list(table)[-3:]}
    described: Columns = {
        NAME: table[NAME],
        AREA: areas_ha,
        SOIL: [parcel.kind[0] for parcel in parcels],
        PREVIOUS_CROP: [parcel.kind[1] for parcel in parcels],
    }
    written_again = {*described, *table, *(header.partition(" (")[0] for header in advised)}
    given = dict.fromkeys(c for row in rows for c in row.cells if c not in written_again)
    return {
        **{_header(column, say): values for column, values in described.items()},
        **{name: values for name, values in advised.items() if name not in list(advised)[-2:]},
        **{_header(c, say): [_kept(row.cells.get(c)) for row in rows] for c in given},
        **dict(list(advised.items())[-2:]),
    }


def _kept(cell: object) -> object:
    """A user's cell. A code such as 007 stays text."""
    if cell is None:
        return None
    number = as_number(cell)
    is_number = isinstance(number, float) and f"{number:g}" == str(cell).replace(",", ".")
    return number if is_number or isinstance(cell, float) else str(cell)


def _header(column: str, say: Language) -> str:
    if say.code == "en" or column not in HEADERS:
        return column
    name = HEADERS[column][0]
    return name[0].upper() + name[1:] + f" ({UNITS.get(column)})" * (column in UNITS)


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
