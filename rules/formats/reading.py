"""Rule files of every format that is read back, recognised by content."""

import csv
import io
import json
import statistics
import zipfile
from pathlib import Path

from charset_normalizer import from_bytes

from rules.errors import RuleError
from rules.formats.cells import from_text
from rules.formats.rows import column_of, draft_of_rows, draft_of_table, is_header
from rules.parser import Review, review_draft
from rules.sheet import RuleSheet
from rules.statements import Draft, check_version, split_text
from rules.vocabulary import Vocabulary

MAX_FILE_BYTES = 2_000_000
HEADER_WITHIN_LINES = 100
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_READ_BACK = (".md", ".html", ".htm", ".xls", ".ods", ".doc", ".docx", ".odt", ".rtf", ".pdf")


def read_rules(path: str | Path, vocabulary: Vocabulary) -> RuleSheet:
    """Read a rule file, or raise a `RuleError` that names each faulty line."""
    return review_rules(path, vocabulary).runnable_sheet()


def review_rules(path: str | Path, vocabulary: Vocabulary) -> Review:
    """Every finding on a rule file, and its sheet if it can run."""
    return review_draft(_read_draft(Path(path)), vocabulary, str(path))


def _read_draft(path: Path) -> Draft:
    if not path.is_file():
        mend = (
            f"Name a file in it, such as {path / 'rules.txt'}"
            if path.is_dir()
            else "Check the path"
        )
        raise RuleError(f"{path}: no such rule file. {mend}")
    if path.suffix.lower() in _NOT_READ_BACK:
        raise RuleError(f"{path}: rules are read from .txt, .csv, .json or .xlsx. Save it as one")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise RuleError(f"{path}: a rule file is limited to {MAX_FILE_BYTES // 10**6} MB")
    if zipfile.is_zipfile(path) or path.suffix.lower() == ".xlsx":
        from rules.formats.workbook_reading import read_workbook  # openpyxl is slow to import

        return read_workbook(path)
    readings = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=100)
    if not readings:
        raise RuleError(f"{path} is not text: save it as UTF-8 text, CSV, JSON or .xlsx")
    # By order, not by score: rules are unlike prose, and UTF-8 also decodes as cp1252.
    text = str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return _json_draft(text, str(path))
    if separator := _separator(text):
        return _csv_draft(text, separator, str(path))
    if path.suffix.lower() in (".csv", ".tsv"):
        raise RuleError(
            f"{path}: no header row has the columns stage, if and then. "
            "`xitek rules export RULES --out rules.csv` writes a table to start from"
        )
    return split_text(text, str(path))


def _separator(text: str) -> str | None:
    lines = text.splitlines()[:HEADER_WITHIN_LINES]
    separators = (s for line in lines for s in ",;\t|" if is_header(line.split(s, 100)))
    return next(separators, None)


def _csv_draft(text: str, separator: str, source: str) -> Draft:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    table, line = [], 1
    try:
        for cells in reader:
            if any(cells):
                table.append((line, [from_text(cell) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise RuleError(f"{source}, line {line}: {error}. Is a quotation mark unclosed?") from None
    width = next((len(cells) for _, cells in table if is_header(cells)), 0)
    usual_width = statistics.mode(len(cells) for _, cells in table)
    for line, cells in table:
        if any(cells[width:]) or len(cells) > max(width, usual_width):
            raise RuleError(
                f"{source}, line {line}: more cells than the header has. "
                f"Put quotation marks around a cell that holds {separator!r}"
            )
    return draft_of_table(table, source, "line")


def _json_draft(text: str, source: str) -> Draft:
    try:
        content = json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=_by_column)
    except json.JSONDecodeError as error:
        raise RuleError(
            f"{source}, line {error.lineno}: not JSON ({error.msg}). "
            "It takes no comment, and no comma before ] or }"
        ) from None
    except RecursionError:
        raise RuleError(f"{source}: nested too deeply to be a rule file") from None
    except RuleError as error:
        raise RuleError(f"{source}: {error}") from None
    content = content if isinstance(content, dict) else {"rules": content}
    check_version(content.get("format_version", 1), source)
    rules = content.get("rules")
    if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        raise RuleError(f'{source}: "rules" must be a list of objects with stage, if and then')
    rows = []
    for rank, rule in enumerate(rules, start=1):
        if missing := [key for key in ("stage", "if", "then") if key not in rule]:
            raise RuleError(f'{source}, rule {rank}: "{missing[0]}" is missing. Add it')
        rows.append((rank, {key: _lines(value) for key, value in rule.items()}))
    return draft_of_rows([(1, {"heading": _lines(content.get("heading"))}), *rows], source, "rule")


def _by_column(pairs: list[tuple[str, object]]) -> dict[str, object]:
    content: dict[str, object] = {}
    for written, value in pairs:
        key = column_of(written) or written.lower()
        if key in content:
            raise RuleError(f'"{written}" is given twice in one object. Keep one')
        content[key] = value
    return content


def _lines(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    return "\n".join(str(part) for part in parts if part is not None)
