"""Sentences and numbers in English or French.

A message is written in English where it is used, and that text is the key of its French in fr/.
"""

import math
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
_DOUBT = Note("80 % range {span}, positive in {positive} of the model's {count} variants")


def translated(message: str | Exception, lang: str) -> str:
    """A note, an error or a fixed text of ours in that language. Any other text stays as it is."""
    return str(in_french(message) if lang == "fr" else str(message))


class Language:
    """English or French. `say(text, name=value)` translates a text and fills in its blanks."""

    def __init__(self, code: str) -> None:
        if code.lower() not in LANGUAGES:
            raise InputError("the language is {given}: choose en or fr", "lang", given=code)
        self.code = code.lower()

    def __call__(self, text: str | Exception, /, **values: object) -> str:
        return translated(text if isinstance(text, Exception) else Note(text, **values), self.code)

    def plural(self, one: str, several: str, count: float, /, **values: object) -> str:
        return self(plural(one, several, count, **values))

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

    def doubt(self, gain: Estimate) -> str:
        """How a gain varies over the model's variants, or with one model, its 95 % interval."""
        if not (count := len(gain.by_variant)):
            return self.interval(gain)
        return self(
            _DOUBT, span=self.span(gain.low, gain.high), positive=gain.positive, count=count
        )

    def spread(self, gain: Estimate) -> str:
        """The same for a table's cell, and nothing with one model."""
        parts = self.span(gain.low, gain.high), f"{gain.positive}/{len(gain.by_variant)}"
        return f"({self('; ').join(parts)})" if any(gain.by_variant) else ""

    def gain(self, gain: Estimate) -> str:
        """A gain with its 95 % margin and its `spread`."""
        return f"{self.plus_minus(gain.mean, gain.se)} {self.spread(gain)}".rstrip()

    def plus_minus(self, mean: float, se: float) -> str:
        """A gain with its 95 % margin, which a single season does not have."""
        gain, margin = self.number(mean, 1, True), Estimate(mean, se).margin
        return f"{gain}\u00a0±\u00a0{self.number(margin, 1)}" if math.isfinite(margin) else gain
