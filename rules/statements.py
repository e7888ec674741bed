"""Rule text cut into statements: a stage's title or a rule, however many lines it takes."""

import re
from dataclasses import dataclass

from rules.errors import RuleError
from rules.notes import Note
from rules.sheet import FORMAT_VERSION
from rules.syntax import MAX_STATEMENT_CHARACTERS
from rules.wording import READING_NOTE

MAX_TEXT_CHARACTERS = 1_000_000
_BEFORE_COMMENT = re.compile(r'(?:[^"#]+|"[^"]*"|")*')
OPENS_STAGE = re.compile(r"\W*([eé]tape|stage)\b", re.IGNORECASE)
_CONTINUES = re.compile(r"\s*((alors|then|et|and)\b|[-+−–\[(&])", re.IGNORECASE)
_LEFT_OPEN = re.compile(r"(\b(alors|then|et|and|si|if|sinon|else|toujours|always)|[-+*,])$", re.I)
OPENS_RULE = re.compile(r"(si|if|sinon|else|toujours|always)\b", re.IGNORECASE)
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
    line_word: str = Note("line")


def check_version(version: object, source: str) -> None:
    if not re.fullmatch(rf"{FORMAT_VERSION}([.,]0*)?", str(version).strip()):
        raise RuleError(
            "{source}: format_version is {version}, and this release reads version {latest}. If a "
            "newer XITEK wrote the file, upgrade"
        ).format(
            source=source or Note("the rules"), version=str(version)[:20], latest=FORMAT_VERSION
        )


def split_text(text: str, source: str) -> Draft:
    """The draft of a text. Comments go to its heading, or to the rule beside or below them."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise RuleError("{source}: rule text is limited to {most:,} characters").format(
            source=source, most=MAX_TEXT_CHARACTERS
        )
    statements: list[Statement] = []
    heading: list[str] = []
    comments: list[str] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        code = _BEFORE_COMMENT.findall(line)[0]
        comment = line[len(code) + 1 :].strip()
        code = code.strip().strip("\ufeff\x1a")
        if version := _VERSION.fullmatch(comment):
            check_version(version[1], source)
        elif comment and not READING_NOTE.fullmatch(comment):
            (comments if statements or code else heading).append(comment)
        if not code:
            continue
        if statements and _continues(statements[-1].text, code):
            last = statements.pop()
            breaks = "\n" * (number - last.line - last.text.count("\n"))
            number, code, comments = last.line, last.text + breaks + code, [last.comment, *comments]
        if OPENS_STAGE.match(code):
            statements.append(Statement(number, code))
        else:
            statements.append(Statement(number, code, "\n".join(comments)))
            comments = []
    return Draft(tuple(statements), "\n".join(heading + comments))


def _continues(above: str, line: str) -> bool:
    if len(above) > MAX_STATEMENT_CHARACTERS or OPENS_STAGE.match(line):
        return False
    if OPENS_RULE.match(line):  # an unfinished rule above it keeps its own fault
        return above.lower() in ("sinon", "else")
    return bool(_CONTINUES.match(line) or _LEFT_OPEN.search(above[-10:]))


def clean_comment(text: str) -> str:
    """A comment's printable lines, which every format can hold."""
    lines = ("".join(c if c.isprintable() else " " for c in line) for line in text.splitlines())
    return "\n".join(filter(None, map(str.strip, lines)))
