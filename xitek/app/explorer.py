"""What runs in an exploration's process.

The page writes the arguments on its standard input, which it closes to cancel the work, or
by ending. News goes back on standard output, as a line of JSON each.
"""

import _thread
import json
import os
import pickle
import signal
import sys
import time
import warnings
from contextlib import redirect_stdout, suppress
from threading import Thread
from typing import TextIO

import xitek
from xitek.errors import MISTAKES
from xitek.farm.notes import COLUMN_REMEDY
from xitek.runtime.compilation import announce_compilation


class _Relay:
    """Sends progress to the page, translated here since JSON would lose a message's values."""

    def __init__(self, page: TextIO, lang: str) -> None:
        self._page, self._lang = page, lang

    def tell(self, kind: str, text: str | Exception, *figures: float) -> None:
        news = kind, xitek.translated(text, self._lang), *figures
        print(json.dumps(news), file=self._page, flush=True)

    def advance(self, step: str, done: float) -> None:
        self.tell("step", step, float(done))

    def note(self, text: str) -> None:
        if text != COLUMN_REMEDY:  # an option of the command line
            self.tell("note", text)


CLEANUP_S = 2  # left to a cancelled exploration to remove its draft


def _stop_when_closed(pipe: int) -> None:
    """Clean up as after Ctrl-C, or else end. Windows has no signal that allows the former."""
    os.read(pipe, 1)
    _thread.interrupt_main(signal.SIGTERM)
    time.sleep(CLEANUP_S)
    os._exit(1)


def _explore() -> None:
    arguments = pickle.load(sys.stdin.buffer)
    relay = _Relay(sys.stdout, arguments["lang"])
    announce_compilation(relay.note)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # On Windows, a library or a worker that looks at standard input as it loads would wait for
    # ever behind our read. So the pipe is read under another number.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    Thread(target=_stop_when_closed, args=[pipe], daemon=True).start()
    warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks that were cancelled
    try:
        with redirect_stdout(sys.stderr):
            xitek.explore(**arguments, progress=relay)
    except MISTAKES as error:
        relay.tell("fault", error)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, EOFError):
        _explore()
