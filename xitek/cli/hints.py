"""The flag or command that mends a mistake. The library names neither, as it serves pages too."""

import re
from collections.abc import Collection

# A phrase of a message, and its hint. A hint that opens with a flag is given only by the
# commands that have that flag.
HINTS = {
    "already exists": "--force replaces it",
    "choose another name": "--out gives the name",
    "the language is": "--lang",
    "the default study": "--study names another",
    "name the study": "--study",
    "use the study that": "--study",
    "export the rules": "xitek rules export RULES --out rules.xlsx",
    "rows of seasons.csv": "xitek evaluate scores rules on any number of seasons",
    "a study to start from": "xitek init",
    "nor a built-in study": "xitek init --list",
    "the latitude is needed": "--latitude 48.5",
    "Check the latitude": "--latitude",
    "Name the climate": "--climate",
    "Choose a station": "--station",
    "Say what a column holds": '--column "NAME=VARIABLE (UNIT)"',
    "Fit a climate on it": "xitek weather fit FILE --out site.toml",
    "fit one on the nearest": "xitek weather fit FILE --out site.toml",
    "Use a built-in climate": "xitek weather list",
}


def with_hints(message: str, flags: Collection[str]) -> str:
    """A message that opens on a parameter's name, as in "seasons is 1", needs no entry."""
    hints = [hint for phrase, hint in HINTS.items() if phrase.lower() in message.lower()]
    if opening := re.match(r"([a-z_]+)(?= |: )", message):
        hints.insert(0, f"--{opening[1].replace('_', '-')}")
    usable = [hint for hint in hints if not hint.startswith("--") or hint.split()[0] in flags]
    return f"{message}\nHint: {'; '.join(dict.fromkeys(usable))}" if usable else message
