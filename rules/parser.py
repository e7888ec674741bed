"""Rule text to a checked sheet. Text is parsed, never evaluated."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from rules.checks import check_clause, check_idle_dates, check_stage
from rules.clauses import read_rule, subtrees
from rules.errors import Finding, RuleError, Severity, refuse_errors
from rules.expressions import Expressions
from rules.notes import Note
from rules.sheet import Rule, RuleSheet
from rules.statements import OPENS_RULE, OPENS_STAGE, Draft, Statement, clean_comment, split_text
from rules.syntax import RuleSyntaxError, parse_syntax
from rules.vocabulary import Vocabulary

MAX_STATEMENTS = 2_000


@dataclass(frozen=True)
class Review:
    """A file's findings and its `sheet`, which is None when a finding is an error."""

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


def parse_stage(lines: Iterable[str], vocabulary: Vocabulary, stage: int) -> tuple[Rule, ...]:
    """Read the rules of one stage, without checking that they make a whole."""
    assembly = _Assembly(vocabulary)
    for statement in split_text("\n".join([assembly.title(stage), *lines]), "").statements:
        assembly.read(statement)
    refuse_errors(assembly.findings)
    return tuple(assembly.blocks[stage].rules)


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
            if OPENS_STAGE.match(text) or not (OPENS_RULE.match(text) or re.search(r"=|\[", text)):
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
                for clause in (clause for part in subtrees(node) for clause in subtrees(part)):
                    doubts = check_clause(expressions.source(clause))
                    self.findings += [Finding(line, Severity.WARNING, doubt) for doubt in doubts]
                if rule:
                    self.blocks[self.stage].rules.append(replace(rule, comment=comment, line=line))
                    comment = ""
            elif not self.is_lost:
                self.is_lost = True
                self.fault(
                    line,
                    Note("this rule has no stage: write {title} above it", title=self.title(0)),
                )

    def title(self, stage: int) -> str:
        return f"ÉTAPE {self.vocabulary.stages[stage].name}"

    def open_stage(self, name: str, line: int) -> None:
        self.stage = None
        try:
            stage = self.vocabulary.find_stage(name)
            if stage in self.blocks:
                raise RuleError(
                    "stage {name} comes twice: gather its rules in one place", name=name
                )
        except RuleError as error:
            self.is_lost = True
            self.fault(line, str(error))
        else:
            self.stage, self.blocks[stage] = stage, _Block(line)

    def close(self, last_line: int) -> None:
        self.stage = None
        for stage, words in enumerate(self.vocabulary.stages):
            is_left_out = stage not in self.blocks and not self.is_lost
            block = self.blocks.setdefault(stage, _Block(last_line, is_faulty=self.is_lost))
            if is_left_out and words.optional:
                message = Note(
                    "stage {stage} is left out: practice is followed there", stage=words.name
                )
                self.findings.append(Finding(last_line, Severity.NOTE, message))
            elif block.rules:
                self.findings += check_stage(self.vocabulary, block.rules, not block.is_faulty)
            elif words.decisions and not block.is_faulty:
                self.fault(
                    block.line,
                    Note(
                        "stage {stage} has no rule: under {title}, decide {decisions}, or use the "
                        "study that these rules were written for",
                        stage=words.name,
                        title=self.title(stage),
                        decisions=", ".join(d.name for d in words.decisions),
                    ),
                )
        every_rule = [rule for block in self.blocks.values() for rule in block.rules]
        self.findings += check_idle_dates(self.vocabulary, every_rule)


def review_draft(draft: Draft, vocabulary: Vocabulary, source: str) -> Review:
    """Every finding, in the order of the file, and the sheet if it can run."""
    assembly = _Assembly(vocabulary)
    if len(draft.statements) > MAX_STATEMENTS:
        line = draft.statements[MAX_STATEMENTS].line
        assembly.fault(
            line,
            Note("a file is limited to {most:,} rules. Is it a rule file?", most=MAX_STATEMENTS),
        )
    elif not draft.statements:
        assembly.fault(
            1, Note("the file holds no rule: start with {title}", title=assembly.title(0))
        )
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
