"""Text to syntax trees, with errors that a person can act on. The grammar is grammar.lark."""

import re
from functools import cache

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedCharacters, UnexpectedToken

from rules.errors import RuleError
from rules.notes import Note, joined

MAX_STATEMENT_CHARACTERS = 5_000
MAX_PARENTHESES = 40

_EXPECTED = {
    "_STAGE": "ÉTAPE",
    "_IF": "SI",
    "_THEN": "ALORS",
    "_AND": "ET",
    "COMPARISON": Note("=, < or >"),
    "DATE": Note("a name, a number or a date"),
    "LSQB": "[",
    "RSQB": "]",
    "RPAR": ")",
}
_HINTS = (
    (r"\b(ou|or)\b", Note("There is no OU: write one rule for each case.")),
    (
        r"[0-9]\s*(%|(kg|u|mm|jours?|days?|j|g|grains?)\b)",
        Note("Write numbers without their unit."),
    ),
    (
        r"[0-9]\s+(jan|f[eé][vb]|mar|a[vp]r|ma[iy]|ju|a[ou]|sep|oct|nov|d[eé]c)",
        Note("A date is 20/10."),
    ),
    (
        r"(dans|in)\s*\]|\[\s*$",
        Note("A range includes both ends, as in [20 ; 40]; otherwise use < or >."),
    ),
)


class RuleSyntaxError(RuleError):
    """A text that cannot be parsed, at `lines_down` from its first line."""

    def __init__(self, message: str, lines_down: int = 0) -> None:
        super().__init__(message)
        self.lines_down = lines_down


@cache
def _parser() -> Lark:
    return Lark.open_from_package(
        "rules",
        "grammar.lark",
        parser="lalr",
        lexer="basic",
        start=["start", "sum"],
        propagate_positions=True,
    )


def parse_syntax(text: str, start: str = "start") -> Tree[Token]:
    if len(text) > MAX_STATEMENT_CHARACTERS or text.count("(") > MAX_PARENTHESES:
        raise RuleSyntaxError(
            Note(
                "a rule is limited to {characters:,} characters and {pairs} pairs of parentheses: "
                "simplify it"
            ).format(characters=MAX_STATEMENT_CHARACTERS, pairs=MAX_PARENTHESES)
        )
    try:
        return _parser().parse(text, start=start)
    except UnexpectedCharacters as error:
        fault, line = f"{error.char!r} has no meaning here.", error.line
    except UnexpectedToken as error:
        fault, line = _unexpected(error, text), error.line
    hints = (hint for pattern, hint in _HINTS if re.search(pattern, text, re.IGNORECASE))
    mend = next(
        hints, Note("A rule reads: SI name < value ALORS decision = value ET decision = value")
    )
    raise RuleSyntaxError(joined(" ", [fault, mend]), max(line - 1, 0))


def _unexpected(error: UnexpectedToken, text: str) -> str:
    words = [word for name, word in _EXPECTED.items() if name in error.accepts]
    wanted = joined(Note(" or "), words or [Note("a name")])
    if error.token.type == "$END":
        return Note("the text stops short: expected {wanted}.", wanted=wanted)
    before = " ".join(text[: error.token.start_pos].split()[-3:])
    return Note(
        'expected {wanted} after "{before}", found "{found}".'
        if before
        else 'expected {wanted}, found "{found}".'
    ).format(wanted=wanted, before=before, found=error.token[:40])


def reads_as_words(text: str) -> bool:
    """Whether a label can be printed without quotation marks."""
    try:
        tree = parse_syntax(text, "sum")
    except RuleSyntaxError:
        return False
    return [node.data for node in tree.iter_subtrees()] == ["words", "product", "sum"] and (
        text == " ".join(tree.scan_values(lambda _: True))
    )
