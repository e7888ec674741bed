"""A word on why the first run after an install waits."""

import logging
from collections.abc import Callable

from xitek.language import Note

FIRST_RUN = Note(
    "First run on this computer: compiling the model takes a few seconds, this time only."
)


class _Announcer(logging.Handler):
    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell, self._has_told = tell, False

    def emit(self, record: logging.LogRecord) -> None:
        if not self._has_told:
            self._has_told = True
            self._tell(FIRST_RUN)


def announce_compilation(tell: Callable[[str], None]) -> None:
    """Have `tell` called once, if this process finds that a kernel is not yet in the cache."""
    logger = logging.getLogger("xitek.compilation")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Announcer(tell))
    logger.propagate = False
