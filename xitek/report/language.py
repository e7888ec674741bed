"""Sentences and numbers in English or French."""

import math
import tomllib
from functools import cache
from importlib import resources

import weather
from xitek.errors import InputError
from xitek.estimate import Estimate

LANGUAGES = ("en", "fr")
_NARROW_SPACE = "\u202f"


@cache
def texts() -> dict[str, dict[str, str]]:
    return tomllib.loads((resources.files("xitek.report") / "texts.toml").read_text("utf-8"))


class Language:
    """`say("key", name=value)` gives a sentence of texts.toml."""

    def __init__(self, code: str) -> None:
        if code.lower() not in LANGUAGES:
            raise InputError(f"--lang is {code}: choose {' or '.join(LANGUAGES)}")
        self.code = code.lower()

    def __call__(self, key: str, /, **values: object) -> str:
        return texts()[key][self.code].format(**values)

    def note(self, note: str) -> str:
        return note.fr if self.code == "fr" and isinstance(note, weather.Note) else str(note)

    def question(self, asked: str) -> str:
        """A built-in study's question is translated. A user's own stays as it is."""
        ours = (text for key, text in texts().items() if key.startswith("question."))
        return next((text[self.code] for text in ours if text["en"] == asked), asked)

    def number(self, value: float, decimals: int | None = 0, signed: bool = False) -> str:
        """With `decimals` None, as many as the value has."""
        if not math.isfinite(value):
            return "∞" if value == math.inf else "–"
        shape = "g" if decimals is None else f".{decimals}f"
        text = f"{value:{'+' if signed else ''}z,{shape}}".replace("-", "−")
        return text.replace(",", _NARROW_SPACE).replace(".", ",") if self.code == "fr" else text

    def percent(self, share: float, decimals: int = 0) -> str:
        return f"{self.number(100 * share, decimals)}\u00a0%"

    def span(self, low: float, high: float) -> str:
        return self("span", low=self.number(low, 1, True), high=self.number(high, 1, True))

    def interval(self, estimate: Estimate) -> str:
        return self.span(estimate.mean - estimate.margin, estimate.mean + estimate.margin)

    def plus_minus(self, mean: float, se: float) -> str:
        return (
            f"{self.number(mean, 1, True)}\u00a0±\u00a0{self.number(Estimate(mean, se).margin, 1)}"
        )
