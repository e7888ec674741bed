"""French for the library's messages of error, which it writes in English."""

import re
from functools import cache

from weather import Note
from xitek.language import Language, texts

_LONGEST_TRANSLATED = 1000
_LISTS = {"wanted", "missing"}  # blanks that hold several things, joined by "or"


@cache
def _catalogue() -> list[tuple[re.Pattern[str], str]]:
    """Each "message." entry as a pattern, in which a name in braces stands for any text."""

    def pattern(english: str) -> re.Pattern[str]:
        return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.*?)", re.escape(english)))

    return [(pattern(t), t.fr) for key, t in texts().items() if key.startswith("message.")]


def translated(message: str, lang: str) -> str:
    """A message of the library in that language, or else as it is."""
    if isinstance(message, Note) or lang == "en" or len(message) > _LONGEST_TRANSLATED:
        return Language(lang).note(message)
    if "\n" in message:
        return "\n".join(translated(line, lang) for line in message.splitlines())
    for pattern, french in _catalogue():
        if found := pattern.fullmatch(message):
            parts = {name: translated(part, lang) for name, part in found.groupdict().items()}
            for name in parts.keys() & _LISTS:
                parts[name] = " ou ".join(translated(p, lang) for p in parts[name].split(" or "))
            return french.format(**parts)
    return message
