"""From what a user typed in a study's form to the study, or to a message beside each key."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError, model_validator
from pydantic_core import ErrorDetails

from weather import is_built_in_scenario
from xitek.app.editing.form import FormKey, shown, study_form
from xitek.errors import InputError
from xitek.language import Language, Note
from xitek.report.descriptions import capitalised
from xitek.study import Study, load_study
from xitek.study.checks import contradictions
from xitek.wheat.goal import QUANTITIES

Typed = Mapping[str, Sequence[str]]

_NUMBER = re.compile(r"[-+]?(\d{1,15}\.?\d{0,15}|\.\d{1,15})(e[-+]?\d\d?)?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
# By the type of pydantic's error.
_FAULTS = {
    "missing": Note("Give a value."),
    "greater_than_equal": Note("It must be {ge} or more."),
    "greater_than": Note("It must be more than {gt}."),
    "less_than_equal": Note("It must be {le} or less."),
    "less_than": Note("It must be less than {lt}."),
    "multiple_of": Note("It must be a multiple of {multiple_of}."),
    "int_from_float": Note("It must be a whole number."),
    "finite_number": Note("It must be a finite number."),
    "too_short": Note("Choose at least {min_length}."),
    "too_long": Note("Choose at most {max_length}."),
    "string_too_long": Note("It takes {max_length} characters at most."),
}


@dataclass(frozen=True)
class FilledStudy:
    """A study, or None if there are `errors`, with `warnings` on values that look mistyped.

    Both go by the name of the key, or by "" for what concerns no key in particular.
    """

    study: Study | None
    errors: dict[str, str]
    warnings: dict[str, str]


class _Draft(Study):
    """A study whose keys may contradict each other, so that each fault finds its own key."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        return self


def fill_study(study: Study | str | Path | None, typed: Typed, lang: str = "en") -> FilledStudy:
    """The study with the keys of its form as `typed`. Those left out keep their values."""
    study, say = load_study(study), Language(lang)
    form = study_form(study, lang)
    labels = dict(_labels(form))
    errors: dict[str, str] = {}
    draft = None
    while draft is None:  # faulty keys are left as they were, so that the others are checked too
        sound = {n: t for n, t in typed.items() if not any(_is_in(n, key) for key in errors)}
        reader = _Reader(sound, say)
        try:
            draft = _Draft.model_validate(reader.value(form, study.model_dump()))
        except ValidationError as error:
            for problem in error.errors():
                name = reader.name_at(problem["loc"], labels)
                reader.errors.setdefault(name, _in_words(_cause(problem, say), labels, say))
            if reader.errors.keys() <= errors.keys():
                return FilledStudy(None, errors, {})
        errors = reader.errors | errors

    def by_key(messages: Iterable[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for message in map(say, messages):
            names = [match[1] for match in _mentions(labels).finditer(message)] or [""]
            if errors.keys().isdisjoint(names):
                words = _in_words(message, labels, say)
                found[names[0]] = f"{found[names[0]]}\n{words}" if names[0] in found else words
        return found

    errors |= by_key(contradictions(draft.levers, draft.goal))
    filled = None if errors else Study.model_validate(dict(draft))
    return FilledStudy(filled, errors, by_key(draft.warnings()))


def _is_in(name: str, key: str) -> bool:
    """Whether a name is that key or a part of it. The rows of a table stand or fall together."""
    return f"{name}.".startswith(re.sub(r"\.\d+(\..*)?$", "", key) + ".")


def study_files(study: Study) -> list[Path]:
    """The files that a study would have read."""
    keys = study.model_dump(exclude={"name", "question"}).values()
    values = (value for key in keys for value in (key.values() if isinstance(key, dict) else [key]))
    names = (name for value in values for name in (value if isinstance(value, tuple) else [value]))
    # A scenario that is not built in is a file, or a folder of them.
    named = (name for name in study.weather.scenarios if isinstance(name, str))
    files = [Path(name) for name in named if not is_built_in_scenario(name)]
    for path in (Path(name) for name in names if isinstance(name, str)):
        with suppress(OSError):  # as when it is too long for a file's name
            files += [path] * (path.is_absolute() or ".." in path.parts or path.is_file())
    return list(dict.fromkeys(files))


class _Reader:
    """A reader of typed keys, which notes each fault and goes on."""

    def __init__(self, typed: Typed, say: Language) -> None:
        self.typed, self.say = typed, say
        self.errors: dict[str, str] = {}
        self._rows: dict[str, str] = {}  # a row's place once blank ones are dropped, to its name

    def entries(self, key: FormKey) -> tuple[str, ...]:
        return tuple(text.strip() for text in self.typed.get(key.name, key.shown))

    def value(self, key: FormKey, old: Any) -> Any:
        if key.kind == "group":
            names = {part.name.rpartition(".")[2]: part for part in key.parts}
            new = old | {name: self.value(part, old.get(name)) for name, part in names.items()}
            return {name: value for name, value in new.items() if value is not None}
        if key.kind == "rows":
            rows = [row for row in key.parts if any(any(self.entries(k)) for k in row.leaves())]
            self._rows |= {f"{key.name}.{rank}": row.name for rank, row in enumerate(rows)}
            return [self.value(row, {}) for row in rows]
        entries = self.entries(key)
        if key.many:
            entries = tuple(filter(None, entries))
            if set(entries) == set(key.shown):  # boxes to tick have an order of their own
                return old
        elif not any(entries) and (key.optional or old is None):
            return None
        # What a table of the user's own figures stands for is kept.
        olds = {
            shown(v, self.say): v for v in (old if old and (key.many or key.is_range) else [old])
        }
        try:
            values = [olds[t] if olds.get(t) is not None else self._read(key, t) for t in entries]
            return values if key.many or key.is_range else (values or [old])[0]
        except InputError as error:
            self.errors[key.name] = self.say(error)
            return old

    def _read(self, key: FormKey, text: str) -> Any:
        if key.kind == "text":
            return text
        if not text:
            raise InputError("Give a value.")
        if key.choices is not None and text not in key.choices:
            raise InputError("Choose from the list.")
        if key.kind not in ("whole", "number"):
            return text
        text = "".join(text.split()).replace("−", "-").lower()
        if text in ("∞", "inf"):
            return math.inf
        if _THOUSANDS.fullmatch(text):
            if key.kind == "whole":
                return int(re.sub("[.,]", "", text))
            if ("," if self.say.code == "en" else ".") in text:
                raise InputError(
                    "Write thousands without a mark (1200), and decimals with a point (1.2)."
                )
        if not _NUMBER.fullmatch(text := text.replace(",", ".")):
            raise InputError("Type a number, without its unit.")
        return float(text)

    def name_at(self, place: Sequence[int | str], names: Mapping[str, str]) -> str:
        """The key that holds a place of the study."""
        name = found = ""
        for part in place:
            name = f"{name}.{part}".lstrip(".")
            name = self._rows.get(name, name)
            found = name if name in names else found
        return found


def _labels(key: FormKey) -> Iterator[tuple[str, str]]:
    for part in key.parts:
        yield part.name, part.label
        yield from _labels(part)


def _cause(problem: ErrorDetails, say: Language) -> str:
    kind, bounds = problem["type"], problem.get("ctx", {})
    if kind in _FAULTS:
        return say(_FAULTS[kind], **{name: shown(v, say) for name, v in bounds.items()})
    return say(bounds.get("error", problem["msg"]))


def _mentions(labels: Mapping[str, str]) -> re.Pattern[str]:
    paths = sorted((name for name in labels if "." in name), key=len, reverse=True)
    return re.compile(rf"\b({'|'.join(map(re.escape, paths))})\b(\[\d\])?")


def _in_words(message: str, labels: Mapping[str, str], say: Language) -> str:
    """The message with the label of each key and quantity in place of its name."""
    message = _mentions(labels).sub(lambda found: say("“{label}”", label=labels[found[1]]), message)
    quantities = rf"\b({'|'.join(QUANTITIES)})\b"
    return capitalised(re.sub(quantities, lambda found: say(QUANTITIES[found[1]][0]), message))
