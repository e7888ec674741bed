"""Sentences and numbers in English or French.

Every sentence is a `Note`, an English text that carries its French version. Short ones stand in
the code that declares them, and the others in the TOML files of this folder, under a key.
Errors are raised in English, and find their French in messages.toml.
"""

import math
import re
import tomllib
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

from weather.notes import Note as Note
from weather.notes import joined as joined
from weather.notes import plural as plural
from xitek.errors import InputError
from xitek.estimate import Estimate
from xitek.language.french import french_digits, in_french

if TYPE_CHECKING:
    import pandas as pd

LANGUAGES = ("en", "fr")
_SPAN = Note("{low} to {high}")
_LONGEST_TRANSLATED = 1000
_LISTS = {"wanted", "missing"}  # blanks that hold several things, joined by "or"


@cache
def texts() -> dict[str, Note]:
    files = (
        f for f in resources.files(__name__).iterdir() if re.match(r"(?!tables).*toml", f.name)
    )
    tables = (tomllib.loads(file.read_text("utf-8")) for file in files)
    return {key: Note(text["en"], text["fr"]) for table in tables for key, text in table.items()}


@cache
def _messages() -> list[tuple[re.Pattern[str], str]]:
    """Each "message." entry as a pattern, in which a name in braces stands for any text."""

    def pattern(english: str) -> re.Pattern[str]:
        return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.*?)", re.escape(english)))

    return [(pattern(t), t.fr) for key, t in texts().items() if key.startswith("message.")]


def translated(message: str | Exception, lang: str) -> str:
    """A note, an error or a fixed text of ours in that language. Any other text stays as it is."""
    if lang == "fr" and (french := in_french(message)) != str(message):
        return french
    message = str(str(message))
    if lang != "fr" or len(message) > _LONGEST_TRANSLATED:
        return str(message)
    if "\n" in message:
        return "\n".join(translated(line, lang) for line in message.splitlines())
    for pattern, french in _messages():
        if found := pattern.fullmatch(message):
            parts = {name: translated(part, lang) for name, part in found.groupdict().items()}
            for name in parts.keys() & _LISTS:
                parts[name] = " ou ".join(translated(p, lang) for p in parts[name].split(" or "))
            return french.format(**parts)
    return message


class Language:
    """English or French. `say(text, name=value)` translates a text and fills in its blanks."""

    def __init__(self, code: str) -> None:
        if code.lower() not in LANGUAGES:
            raise InputError("the language is {given}: choose en or fr", "lang", given=code)
        self.code = code.lower()

    def __call__(self, text: str | Exception, /, **values: object) -> str:
        if type(text) is str:
            text = texts().get(text, text)
        return translated(text if isinstance(text, Exception) else Note(text, **values), self.code)

    def plural(self, one: str, several: str, count: float, /, **values: object) -> str:
        return self(plural(one, several, count, **values))

    def note(self, note: str) -> str:
        return translated(note, self.code)

    def number(self, value: float, decimals: int | None = 0, signed: bool = False) -> str:
        """With `decimals` None, as many as the value has."""
        if not math.isfinite(value):
            return "∞" if value == math.inf else "–"
        shape = "g" if decimals is None else f".{decimals}f"
        text = f"{value:{'+' if signed else ''}z,{shape}}".replace("-", "−")
        return self.digits(text)

    def digits(self, number: str) -> str:
        return french_digits(number) if self.code == "fr" else number

    def table(self, table: "pd.DataFrame") -> "pd.DataFrame":
        """A table to print for a reader, with the titles and names of tables.toml translated."""

        def word(cell: object) -> object:
            return self(cell, context="table") if isinstance(cell, str) else cell

        return table.rename(columns=word).map(word)

    def percent(self, share: float, decimals: int = 0) -> str:
        return f"{self.number(100 * share, decimals)}\u00a0%"

    def span(self, low: float, high: float) -> str:
        return self(_SPAN, low=self.number(low, 1, True), high=self.number(high, 1, True))

    def interval(self, estimate: Estimate) -> str:
        return self.span(estimate.mean - estimate.margin, estimate.mean + estimate.margin)

    def plus_minus(self, mean: float, se: float) -> str:
        """A gain with its 95 % margin, which a single season does not have."""
        gain, margin = self.number(mean, 1, True), Estimate(mean, se).margin
        return f"{gain}\u00a0±\u00a0{self.number(margin, 1)}" if math.isfinite(margin) else gain
