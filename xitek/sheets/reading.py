"""Rule files of every format that is read back, recognised by content."""

import json
import re
import statistics
import warnings
import zipfile
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from rules import (
    Draft,
    Review,
    RuleError,
    RuleSheet,
    Vocabulary,
    check_version,
    review_draft,
    split_text,
)
from weather import tables
from weather.errors import TableError
from xitek.language import Note, joined
from xitek.sheets.rows import NumberedRows, column_of, draft_of_rows, is_header, studies_in
from xitek.storage.cells import from_text

MAX_FILE_BYTES = 5_000_000
MAX_UNPACKED_BYTES = 30_000_000
STUDY_MARK = "#study|"
_STUDY_LINE = re.compile(rf"^[^\S\n]*{re.escape(STUDY_MARK)}(.*)", re.MULTILINE | re.IGNORECASE)
EXPLAINED_MARK = "#|"  # opens a line that follows from the study, and so is not read back
_EXPLAINED_LINE = re.compile(rf"^[^\S\n]*{re.escape(EXPLAINED_MARK)}.*", re.MULTILINE)
_NOT_READ_BACK = (".md", ".html", ".htm", ".doc", ".docx", ".odt", ".rtf", ".pdf")
_NO_TABLE = Note(
    "has the columns stage, if and then. Export the rules to have a table to start from"
)


@dataclass(frozen=True)
class RuleFile:
    """Rules that are not parsed yet, and the text of each study that came with them."""

    source: str
    draft: Draft
    studies: tuple[str, ...] = ()
    path: Path | None = None
    hides_strikes: bool = False

    def review(self, vocabulary: Vocabulary) -> Review:
        return review_draft(self.draft, vocabulary, self.source)


def read_rules(path: str | Path, vocabulary: Vocabulary) -> RuleSheet:
    """The rules alone, whatever study they carry, or a `RuleError` that names each faulty line."""
    return read_rule_file(path).review(vocabulary).runnable_sheet()


def read_rule_file(path: str | Path) -> RuleFile:
    path = Path(path)
    try:
        return replace(_read(path), path=path)
    except TableError as error:
        raise RuleError(str(error)) from None


def split_rule_text(text: str, source: str) -> RuleFile:
    study = "\n".join(_STUDY_LINE.findall(text))
    rules = _EXPLAINED_LINE.sub("", _STUDY_LINE.sub("", text))
    return RuleFile(source, split_text(rules, source), (study,) * bool(study))


def _read(path: Path) -> RuleFile:
    source, ending = str(path), path.suffix.lower()
    if not path.is_file():
        raise RuleError(
            "{file}: no such rule file. Name a file in it, such as {example}"
            if path.is_dir()
            else "{file}: no such rule file. Check the path"
        ).format(file=path, example=path / "rules.txt")
    if ending in _NOT_READ_BACK:
        raise RuleError(
            "{file}: rules are read from text, CSV, JSON or a workbook. Save it as one", file=path
        )
    if path.stat().st_size > MAX_FILE_BYTES:
        raise RuleError(
            "{file}: a rule file is limited to {most} MB", file=path, most=MAX_FILE_BYTES // 10**6
        )
    if tables.is_workbook(path):
        return _workbook(path)
    text = tables.read_text(path, MAX_FILE_BYTES)
    if ending == ".json" or text.lstrip().startswith("{"):
        return _of_rows(_json_rows(text, source), source, Note("rule"))
    # Titles are found by the marks between them, since a quote in rule text would upset CSV.
    lines = text.splitlines()[:100]
    separators = (s for line in lines for s in ",;\t|" if is_header(line.split(s, 100)))
    if separator := next(separators, None):
        return _of_rows(_csv_rows(text, separator, source), source, Note("line"))
    if ending in (".csv", ".tsv", ".xlsx"):
        raise RuleError("{file}: no header row {cause}", "no-table", file=path, cause=_NO_TABLE)
    return split_rule_text(text, source)


def _of_rows(rows: NumberedRows, source: str, line_word: str) -> RuleFile:
    return RuleFile(source, draft_of_rows(rows, source, line_word), studies_in(rows))


def _under_header(table: list[tables.Row], place: str) -> NumberedRows:
    """The rows under the header, by column, without the titles above it and its repeats."""
    line, header = next((row for row in table if is_header(row[1])), (0, []))
    columns = [column_of(cell) for cell in header]
    for column in ("stage", "if", "then"):
        if columns.count(column) > 1:
            raise RuleError('{place} {line}: two columns are "{column}". Keep one').format(
                place=place, line=line, column=column
            )
    return [
        (number, {column: cell for column, cell in zip(columns, cells, strict=False) if column})
        for number, cells in table
        if header and number > line and any(cells) and not is_header(cells)
    ]


def _csv_rows(text: str, separator: str, source: str) -> NumberedRows:
    table = [
        (line, [from_text(cell) for cell in cells])
        for line, cells in tables.csv_rows(text, separator, source)
        if any(cells)
    ]
    width = next((len(cells) for _, cells in table if is_header(cells)), 0)
    usual_width = statistics.mode(len(cells) for _, cells in table)
    for line, cells in table:
        if any(cells[width:]) or len(cells) > max(width, usual_width):
            raise RuleError(
                "{source}, line {line}: more cells than the header has. Put quotation marks "
                "around a cell that holds {separator!r}"
            ).format(source=source, line=line, separator=separator)
    return _under_header(table, joined(", ", [source, Note("line")]))


def _workbook(path: Path) -> RuleFile:
    pages = {
        title: [row for row in rows if any(row[1])]
        for title, rows in tables.workbook_rows(path, MAX_UNPACKED_BYTES).items()
    }
    titles = [title for title, page in pages.items() if any(is_header(row) for _, row in page)]
    if not titles:
        raise RuleError("{file}: no worksheet {cause}", "no-table", file=path, cause=_NO_TABLE)
    if any(pages[title] != pages[titles[0]] for title in titles):
        raise RuleError("{file}: worksheets {titles} hold different rules. Keep one").format(
            file=path, titles=joined(Note(" and "), titles)
        )
    page, is_zip = pages[titles[0]], zipfile.is_zipfile(path)
    if is_zip and (struck := _struck_out(path, titles[0], page)):
        raise RuleError(
            "{file}{struck} is struck out. Delete it, or clear the strike", file=path, struck=struck
        )
    file = _of_rows(_under_header(page, joined(", ", [path, Note("row")])), str(path), Note("row"))
    return replace(file, hides_strikes=not is_zip)


def _struck_out(path: Path, title: str, page: list[tables.Row]) -> str:
    """Where a rule is struck out, if one is. It would still run, since cells are read as text."""
    from openpyxl import load_workbook  # slow to import

    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():  # an .ods
            is_struck = re.search(rb'line-through-style="(?!none)', archive.read("content.xml"))
            return Note(": some text") if is_struck else ""
    first, header = next(row for row in page if is_header(row[1]))
    places = [place for place, name in enumerate(header) if column_of(name) in ("if", "then")]
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions
            path.open("rb") as file,
            closing(load_workbook(file, read_only=True)) as workbook,
        ):
            rows = workbook[title].iter_rows(first, page[-1][0], 1, len(header))
            cells = (row[place] for row in rows for place in places)
            struck = (cell.row for cell in cells if cell.value and cell.font.strike)
            return next((Note(", row {row}: this rule", row=row) for row in struck), "")
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise RuleError(
            "{file} is not a readable workbook ({detail}). Save it again as .xlsx"
        ).format(file=path, detail=error) from None


def _json_rows(text: str, source: str) -> NumberedRows:
    try:
        content = json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=_by_column)
    except json.JSONDecodeError as error:
        raise RuleError(
            "{source}, line {line}: not JSON ({detail}). It takes no comment, and no comma before "
            "] or }}"
        ).format(source=source, line=error.lineno, detail=error.msg) from None
    except RecursionError:
        raise RuleError("{source}: nested too deeply to be a rule file", source=source) from None
    except RuleError as error:
        raise RuleError("{source}: {cause}", source=source, cause=error) from None
    content = content if isinstance(content, dict) else {"rules": content}
    check_version(content.get("format_version", 1), source)
    rules = content.get("rules")
    if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        raise RuleError(
            '{source}: "rules" must be a list of objects with stage, if and then', source=source
        )
    whole = {key: _lines(content.get(key)) for key in ("heading", "format_version", "study")}
    rows = [(1, whole)]
    for rank, rule in enumerate(rules, start=1):
        if missing := [key for key in ("stage", "if", "then") if key not in rule]:
            raise RuleError('{source}, rule {rank}: "{missing}" is missing. Add it').format(
                source=source, rank=rank, missing=missing[0]
            )
        rows.append((rank, {key: _lines(value) for key, value in rule.items()}))
    return rows


def _by_column(pairs: list[tuple[str, object]]) -> dict[str, object]:
    content: dict[str, object] = {}
    for written, value in pairs:
        key = column_of(written) or written.lower()
        if key in content:
            raise RuleError('"{written}" is given twice in one object. Keep one', written=written)
        content[key] = value
    return content


def _lines(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    return "\n".join(str(part) for part in parts if part is not None)
