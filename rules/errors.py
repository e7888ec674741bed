"""What can be wrong with a rule file, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Self

from rules.notes import Note, joined

_FINDINGS_SHOWN = 10


class RuleError(ValueError):
    """Rules cannot be used. The message says where, why and the mend."""

    def __init__(self, template: str = "", /, code: str = "bad-rules", **values: object) -> None:
        note = Note(template, **values)
        super().__init__(note)
        self.code, self.values = code, note.values

    def format(self, /, **values: object) -> Self:
        """The same error, with its blanks filled in."""
        return type(self)(str(self.args[0]), self.code, **values)

    def __str__(self) -> str:
        note: str = self.args[0]
        return note


class Severity(Enum):
    ERROR = "error"  # the sheet cannot run
    WARNING = "warning"  # it runs, but not as it reads
    NOTE = "note"  # it runs as it reads, which may be intended


@dataclass(frozen=True)
class Finding:
    """An error or a warning at a `line`, from 1: a line of text, a row, or a rank in JSON."""

    line: int
    severity: Severity
    message: str
    source: str = ""
    line_word: str = Note("line")

    def __str__(self) -> Note:
        place = Note("{word} {line}", word=self.line_word, line=self.line)
        place = joined(", ", [self.source, place]) if self.source else place
        return Note("{place}: {cause}", place=place, cause=self.message)


def refuse_errors(findings: Sequence[Finding]) -> None:
    errors = [str(finding) for finding in findings if finding.severity is Severity.ERROR]
    if len(errors) > _FINDINGS_SHOWN:
        more = len(errors) - _FINDINGS_SHOWN
        errors[_FINDINGS_SHOWN:] = [Note("... and {more} more errors", more=more)]
    if errors:
        raise RuleError(joined("\n", errors))
