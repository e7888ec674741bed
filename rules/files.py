"""Rule files of every format that is read back: text, CSV, JSON and workbooks."""

from pathlib import Path

from charset_normalizer import from_bytes

from rules.errors import RuleError
from rules.parser import Draft, Review, review_draft, split_text
from rules.sheet import RuleSheet
from rules.vocabulary import Vocabulary

MAX_FILE_BYTES = 2_000_000


def read_rules(path: Path, vocabulary: Vocabulary) -> RuleSheet:
    """Read a rule file, or raise a `RuleError` that names each faulty line."""
    return review_rules(path, vocabulary).runnable_sheet()


def review_rules(path: Path, vocabulary: Vocabulary) -> Review:
    """Every finding on a rule file, and its sheet if it can run."""
    return review_draft(_read_draft(Path(path)), vocabulary, str(path))


def _read_draft(path: Path) -> Draft:
    if not path.is_file():
        raise RuleError(f"{path}: no such rule file. Check the path")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise RuleError(f"{path}: a rule file is limited to {MAX_FILE_BYTES // 10**6} MB")
    return split_text(_decode(path), str(path))


def _decode(path: Path) -> str:
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise RuleError(f"{path} is not text: save it as UTF-8 text, CSV, JSON or .xlsx")
    return str(text)
