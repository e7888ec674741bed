"""What can be wrong with a rule file, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from rules.notes import Note

_FINDINGS_SHOWN = 10


class RuleError(ValueError):
    """Rules cannot be used. The message says where, why and the mend."""

    def __init__(self, template: str = "", /, code: str = "rules", **values: object) -> None:
        note = Note(template, **values)
        super().__init__(note)
        self.code, self.values = code, note.values

    def __str__(self) -> str:
        note: str = self.args[0]
        return note


class Severity(Enum):
    ERROR = "error"  # the sheet cannot run
    WARNING = "warning"  # it runs, but not as it reads
    NOTE = "note"  # it runs as it reads, which may be intended


@dataclass(frozen=True)
class Finding:
    """`line` counts from 1: a line of text or CSV, a workbook's row, or a rule's rank in JSON."""

    line: int
    severity: Severity
    message: str
    source: str = ""
    line_word: str = "line"

    def __str__(self) -> str:
        place = f"{self.line_word} {self.line}"
        return f"{self.source}{', ' if self.source else ''}{place}: {self.message}"


def refuse_errors(findings: Sequence[Finding]) -> None:
    errors = [str(finding) for finding in findings if finding.severity is Severity.ERROR]
    if len(errors) > _FINDINGS_SHOWN:
        errors[_FINDINGS_SHOWN:] = [f"... and {len(errors) - _FINDINGS_SHOWN} more errors"]
    if errors:
        raise RuleError("\n".join(errors))
