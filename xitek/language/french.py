"""French, from the gettext catalogues in fr/."""

import json
import re
from datetime import date
from functools import cache
from numbers import Real
from pathlib import Path
from string import Formatter
from typing import Any

from xitek.errors import InputError

CATALOGUES = Path(__file__).with_name("fr")
_FIELD = re.compile(r'^(msg\w+)\S* ((?:".*"\n)+)', re.MULTILINE)


def read_catalogue(path: Path) -> dict[tuple[str, str], list[str]]:
    """The singular and plural French of each context and English text.

    The .po file itself is read, so that no compiled one can go stale. Babel is seven times slower.
    """
    entries: dict[tuple[str, str], list[str]] = {}
    context = ""
    forms: list[str] = []
    for keyword, quoted in _FIELD.findall(path.read_text("utf-8") + "\n"):
        text = json.loads(quoted.replace('"\n"', ""))
        if keyword == "msgctxt":
            context = text
        elif keyword == "msgid":
            entries[context, text] = forms = []
            context = ""
        elif keyword == "msgstr" and text:
            forms.append(text)
    return {key: forms for key, forms in entries.items() if key[1] and forms}


@cache
def _catalogue() -> dict[tuple[str, str], list[str]]:
    areas = map(read_catalogue, CATALOGUES.glob("*.po"))
    return {key: forms for area in areas for key, forms in area.items()}


def french_digits(number: str) -> str:
    return number.replace(",", "\N{NARROW NO-BREAK SPACE}").replace(".", ",")


class _FrenchValues(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        # A finding, say, is no note but reads as one.
        if isinstance(value, Exception) or any(hasattr(v, "template") for v in (value, str(value))):
            value = in_french(value)
        elif isinstance(value, Real):
            return french_digits(format(value, format_spec))
        elif isinstance(value, date):
            format_spec = format_spec or "%d/%m/%Y"
        return format(value, format_spec)


def in_french(text: Any) -> str:
    """The French of a note, an error or a fixed text, or else its English.

    The notes of each package, and the errors of `crop_model`, are known by their `template`.
    """
    if isinstance(text, InputError) or not hasattr(text, "template"):
        text = str(text)  # which for an error is its note
    template, values = getattr(text, "template", text), getattr(text, "values", {})
    if own := getattr(text, "fr", ""):
        forms = [own]
    else:
        forms = _catalogue().get((values.get("context", ""), template), [template])
    french: str = forms[-1] if len(forms) > 1 and values["count"] >= 2 else forms[0]
    return _FrenchValues().format(french, **values) if values.keys() - {"context"} else french
