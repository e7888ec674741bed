"""The flag or command that mends a mistake. The library names neither, as it serves pages too."""

from collections.abc import Collection

from xitek.language import Note

_FIT = Note("xitek weather fit FILE --out site.toml")
# By an error's code. A code that is the name of a flag, as "seasons" is, needs no entry.
HINTS: dict[str, list[str]] = {
    "exists": [Note("--force replaces it"), Note("--out gives the name")],
    "out": [Note("--out gives the name")],
    "study": [Note("--study names another")],
    "no-study": ["xitek init --list"],
    "not-a-study": ["xitek init"],
    "no-table": [Note("xitek rules export RULES --out rules.xlsx")],
    "too-many-rows": [Note("xitek evaluate scores rules on any number of seasons")],
    "latitude": ["--latitude 48.5"],
    "column": [Note('--column "NAME=VARIABLE (UNIT)"')],
    "no-field-column": ['--column "NAME=field"'],
    "future": ["--years 2063-2082", "--level 2.7"],
    "other-year": ["--year"],
    "not-a-climate": [_FIT],
    "too-short": [_FIT, "xitek weather list"],
}


def hints_for(code: str, flags: Collection[str]) -> list[str]:
    """The hints for an error. One that opens with a flag is kept if the command has that flag."""
    hints = HINTS.get(code, [f"--{code}"])
    return [hint for hint in hints if not hint.startswith("--") or hint.split()[0] in flags]
