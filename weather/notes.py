"""Remarks for the user, in English and in French."""

from itertools import groupby
from typing import Self


class Note(str):
    """An English sentence that carries its French version in `fr`."""

    fr: str

    def __new__(cls, en: str, fr: str | None = None) -> Self:
        note = super().__new__(cls, en)
        note.fr = fr or en
        return note


def days_of(count: int) -> Note:
    plural = "s" if count > 1 else ""
    return Note(f"{count} day{plural}", f"{count} jour{plural}")


def spans(years: list[int]) -> str:
    """[1990, 1991, 1992, 1995] as '1990–1992, 1995'."""
    grouped = groupby(enumerate(years), lambda pair: pair[1] - pair[0])
    runs = [[year for _, year in run] for _, run in grouped]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
