"""Progress bars on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from xitek.cli.console import say

if TYPE_CHECKING:
    from rich import progress as rich_progress


class Bars:
    """One bar a step. Where there is no terminal, one line as each step starts."""

    def __init__(self, display: "rich_progress.Progress") -> None:
        self._display = display
        self._steps: dict[str, rich_progress.TaskID] = {}

    def advance(self, step: str, done: float) -> None:
        if step not in self._steps:
            self._steps[step] = self._display.add_task(say(step), total=1)
            if self._display.disable:
                self.note(f"{say(step)}…")
        self._display.update(self._steps[step], completed=done)

    def note(self, text: str) -> None:
        self._display.console.print(say(text))


@contextmanager
def progress_bars() -> Iterator[Bars]:
    from rich import progress as rich_progress  # which the quickest commands do without
    from rich.console import Console

    notes = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    with rich_progress.Progress(
        rich_progress.SpinnerColumn(),
        rich_progress.TextColumn("{task.description}"),
        rich_progress.BarColumn(),
        rich_progress.TimeElapsedColumn(),
        console=notes,
        disable=not notes.is_terminal,
        redirect_stdout=False,
    ) as display:
        yield Bars(display)
