"""Standard error carries notes and progress, so that standard output can be piped."""

from collections.abc import Iterable

from rich.console import Console

notes = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def tell(remarks: Iterable[str]) -> None:
    for remark in remarks:
        notes.print(remark)
