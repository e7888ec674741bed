"""Names as people type them: letter case, accents and spacing do not count."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from rules.errors import RuleError
from rules.notes import Note

LETTERS_FOR_SLIPS = (4, 8)  # a name this long may hold one slip, then two
MOST_LISTED = 40


def fold(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if letter.isalnum()).casefold()


def _slips(typed: str, name: str) -> int:
    """How many letters are wrong, missing or added. Two letters swapped are one slip."""
    edits = difflib.SequenceMatcher(None, typed, name, autojunk=False).get_opcodes()
    count = sum(max(b - a, d - c) for edit, a, b, c, d in edits if edit != "equal")
    return 1 if count == 2 and sorted(typed) == sorted(name) else count


def nearest(typed: str, known: Iterable[str]) -> str | None:
    """The one known name of which `typed` is a misspelling, or else None.

    A name that is merely alike is another thing, as lupin is to lin, and would mislead.
    """
    folded, slips = fold(typed), {}
    for name in known:
        shorter, longer = sorted([len(folded), len(fold(name))])
        allowed = sum(longer >= letters for letters in LETTERS_FOR_SLIPS)
        if longer - shorter <= allowed and (count := _slips(folded, fold(name))) <= allowed:
            slips[name] = count
    fewest = min(slips.values(), default=0)
    best = {fold(name): name for name, count in slips.items() if count == fewest}
    return best.popitem()[1] if len(best) == 1 else None


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the one that was meant, or else the choices."""
    names = list({fold(name): name for name in known}.values())
    # A key may lack its unit or its group, and a variety its breeder's initials.
    part = re.compile(rf"(^|[_. ]){re.escape(typed)}($|[_. ])", re.IGNORECASE)
    longer = [name for name in names if part.search(name)]
    if meant := nearest(typed, names) or (longer[0] if len(longer) == 1 else None):
        return Note(": did you mean {meant}?", meant=meant)
    if len(names) > MOST_LISTED:
        names = [*(longer or difflib.get_close_matches(typed, names, 5, 0))[:MOST_LISTED], "…"]
    return Note(": choose among {names}", names=", ".join(names))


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
            raise RuleError("this study has no {name}: {hint}", name=name, hint=hint)
    raise RuleError('unknown {what} "{typed}"{remedy}').format(
        what=what, typed=typed[:60], remedy=did_you_mean(typed, names)
    )
