"""Rule text to a checked sheet. Text is parsed, never evaluated."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from rules.checks import check_stage
from rules.clauses import read_rule, subtrees
from rules.errors import Finding, RuleError, Severity, refuse_errors
from rules.expressions import Expressions
from rules.sheet import FORMAT_VERSION, Rule, RuleSheet
from rules.syntax import MAX_STATEMENT_CHARACTERS, RuleSyntaxError, parse_syntax
from rules.vocabulary import Vocabulary

MAX_STATEMENTS = 2_000
MAX_TEXT_CHARACTERS = 1_000_000

_BEFORE_COMMENT = re.compile(r'(?:[^"#]+|"[^"]*"|")*')
_OPENS_STAGE = re.compile(r"\W*([eé]tape|stage)\b", re.IGNORECASE)
_CONTINUES = re.compile(r"\s*((alors|then|et|and)\b|[-+−–\[(&])", re.IGNORECASE)
_LEFT_OPEN = re.compile(r"(\b(alors|then|et|and|si|if|sinon|else|toujours|always)|[-+*,])$", re.I)
_VERSION = re.compile(r"format_version\s*=\s*(\S+)")


@dataclass(frozen=True)
class Statement:
    """A stage's title or a rule, with the line on which it starts."""

    line: int
    text: str
    comment: str = ""


@dataclass(frozen=True)
class Draft:
    """A file of any format, cut into statements that are not parsed yet."""

    statements: tuple[Statement, ...]
    heading: str = ""
    line_word: str = "line"


@dataclass(frozen=True)
class Review:
    """`sheet` is None when a finding is an error."""

    sheet: RuleSheet | None
    findings: tuple[Finding, ...]

    @property
    def is_clean(self) -> bool:
        return all(finding.severity is Severity.NOTE for finding in self.findings)

    def runnable_sheet(self) -> RuleSheet:
        refuse_errors(self.findings)
        assert self.sheet is not None
        return self.sheet


def parse_rules(text: str, vocabulary: Vocabulary, source: str = "") -> RuleSheet:
    """Read rule text, or raise a `RuleError` that names each faulty line of `source`."""
    return review_draft(split_text(text, source), vocabulary, source).runnable_sheet()


def check_version(version: object, source: str) -> None:
    if not re.fullmatch(rf"{FORMAT_VERSION}([.,]0*)?", str(version).strip()):
        raise RuleError(
            f"{source or 'the rules'}: format_version is {str(version)[:20]}, and this release "
            f"reads version {FORMAT_VERSION}. If a newer XITEK wrote the file, upgrade"
        )


def split_text(text: str, source: str) -> Draft:
    """Comments above the first stage are the heading; others go with the rule beside or below."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise RuleError(f"{source}: rule text is limited to {MAX_TEXT_CHARACTERS:,} characters")
    statements: list[Statement] = []
    heading: list[str] = []
    comments: list[str] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        code = _BEFORE_COMMENT.findall(line)[0]
        comment = line[len(code) + 1 :].strip()
        code = code.strip().strip("\ufeff\x1a")
        if version := _VERSION.fullmatch(comment):
            check_version(version[1], source)
        elif comment:
            (comments if statements or code else heading).append(comment)
        if not code:
            continue
        if statements and _continues(statements[-1].text, code):
            last = statements.pop()
            breaks = "\n" * (number - last.line - last.text.count("\n"))
            number, code, comments = last.line, last.text + breaks + code, [last.comment, *comments]
        if _OPENS_STAGE.match(code):
            statements.append(Statement(number, code))
        else:
            statements.append(Statement(number, code, "\n".join(comments)))
            comments = []
    return Draft(tuple(statements), "\n".join(heading + comments))


def _continues(above: str, line: str) -> bool:
    if len(above) > MAX_STATEMENT_CHARACTERS or _OPENS_STAGE.match(line):
        return False
    return bool(_CONTINUES.match(line) or _LEFT_OPEN.search(above[-10:]))


def clean_comment(text: str) -> str:
    """Printable lines only, so that every format can hold the comment."""
    lines = ("".join(c if c.isprintable() else " " for c in line) for line in text.splitlines())
    return "\n".join(filter(None, map(str.strip, lines)))


@dataclass
class _Block:
    """The rules under one stage's title."""

    line: int
    rules: list[Rule] = field(default_factory=list)
    is_faulty: bool = False


class _Assembly:
    """Gathers statements into stages, noting each fault and going on."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.blocks: dict[int, _Block] = {}
        self.findings: list[Finding] = []
        self.stage: int | None = None
        self.is_lost = False  # below a faulty title, rules cannot be judged

    def fault(self, line: int, message: str) -> None:
        self.findings.append(Finding(line, Severity.ERROR, message))
        if self.stage is not None:
            self.blocks[self.stage].is_faulty = True

    def read(self, statement: Statement) -> None:
        text = unicodedata.normalize("NFC", statement.text)
        try:
            nodes = subtrees(parse_syntax(text))
        except RuleSyntaxError as error:
            if _OPENS_STAGE.match(text) or not re.search(r"=|\[", text):
                self.stage, self.is_lost = None, True
            self.fault(statement.line + error.lines_down, str(error))
            return
        comment = clean_comment(statement.comment)
        for node in nodes:
            line = statement.line + node.meta.line - 1
            expressions = Expressions(text, self.vocabulary, self.stage or 0)
            if node.data == "stage":
                self.open_stage(expressions.source(node.children[0]), line)
            elif self.stage is not None:
                rule, faults = read_rule(node, expressions)
                for fault in faults:
                    self.fault(line, fault)
                if rule:
                    self.blocks[self.stage].rules.append(replace(rule, comment=comment, line=line))
                    comment = ""
            elif not self.is_lost:
                self.is_lost = True
                self.fault(line, f"this rule has no stage: write {self.title(0)} above it")

    def title(self, stage: int) -> str:
        return f"ÉTAPE {self.vocabulary.stages[stage].name}"

    def open_stage(self, name: str, line: int) -> None:
        self.stage = None
        try:
            stage = self.vocabulary.find_stage(name)
            if stage in self.blocks:
                raise RuleError(f"stage {name} comes twice: gather its rules in one place")
        except RuleError as error:
            self.is_lost = True
            self.fault(line, str(error))
        else:
            self.stage, self.blocks[stage] = stage, _Block(line)

    def close(self, last_line: int) -> None:
        self.stage = None
        for stage, words in enumerate(self.vocabulary.stages):
            block = self.blocks.setdefault(stage, _Block(last_line, is_faulty=self.is_lost))
            if block.rules:
                self.findings += check_stage(self.vocabulary, block.rules, not block.is_faulty)
            elif words.decisions and not block.is_faulty:
                self.fault(
                    block.line,
                    f"stage {words.name} has no rule: under {self.title(stage)}, decide "
                    f"{', '.join(d.name for d in words.decisions)}, or use the study that "
                    "these rules were written for",
                )


def review_draft(draft: Draft, vocabulary: Vocabulary, source: str) -> Review:
    """Every finding, in the order of the file, and the sheet if it can run."""
    assembly = _Assembly(vocabulary)
    if len(draft.statements) > MAX_STATEMENTS:
        line = draft.statements[MAX_STATEMENTS].line
        assembly.fault(line, f"a file is limited to {MAX_STATEMENTS:,} rules. Is it a rule file?")
    elif not draft.statements:
        assembly.fault(1, f"the file holds no rule: start with {assembly.title(0)}")
    else:
        for statement in draft.statements:
            assembly.read(statement)
        assembly.close(draft.statements[-1].line)
    findings = _located(assembly.findings, source, draft.line_word)
    if any(finding.severity is Severity.ERROR for finding in findings):
        return Review(None, findings)
    stages = tuple(tuple(block.rules) for _, block in sorted(assembly.blocks.items()))
    return Review(RuleSheet(vocabulary, stages, clean_comment(draft.heading)), findings)


def _located(findings: Iterable[Finding], source: str, line_word: str) -> tuple[Finding, ...]:
    ordered = sorted(dict.fromkeys(findings), key=lambda finding: finding.line)
    return tuple(replace(finding, source=source, line_word=line_word) for finding in ordered)
