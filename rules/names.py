"""Names as people type them: letter case, accents and spacing do not count."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from rules.errors import RuleError


def fold(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if letter.isalnum()).casefold()


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else all of them."""
    names = {fold(name): name for name in known}
    if nearest := difflib.get_close_matches(fold(typed), names, n=1):
        return f": did you mean {names[nearest[0]]}?"
    return f": choose among {', '.join(names.values())}"


def index_of(
    typed: str, names: Sequence[str], what: str, hints: Mapping[str, str] | None = None
) -> int:
    """Which of `names` was typed. An unknown one is refused with its hint, or the nearest name."""
    if typed in names:
        return names.index(typed)
    folded = [fold(name) for name in names]
    if folded.count(fold(typed)) == 1:
        return folded.index(fold(typed))
    for name, hint in (hints or {}).items():
        if fold(name) == fold(typed):
            raise RuleError(f"this study has no {name}: {hint}")
    raise RuleError(f'unknown {what} "{typed[:60]}"{did_you_mean(typed, names)}')
