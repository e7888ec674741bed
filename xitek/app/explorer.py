"""What runs in an exploration's process.

The page writes the arguments on its standard input, which it then keeps open as long as it
lives. News goes back on standard output, as a line of JSON each.
"""

import json
import os
import pickle
import signal
import sys
import warnings
from contextlib import redirect_stdout, suppress
from threading import Thread
from typing import TextIO

import xitek
from xitek.errors import MISTAKES


class _Relay:
    def __init__(self, page: TextIO) -> None:
        self._page = page

    def tell(self, *news: object) -> None:
        print(json.dumps(news), file=self._page, flush=True)

    def advance(self, step: str, done: float) -> None:
        self.tell("step", step, float(done))

    def note(self, text: str) -> None:
        self.tell("note", text)


def _end_with_page() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _explore() -> None:
    arguments, relay = pickle.load(sys.stdin.buffer), _Relay(sys.stdout)
    Thread(target=_end_with_page, daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to clean up as after Ctrl-C
    warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks that were cancelled
    try:
        with redirect_stdout(sys.stderr):
            xitek.explore(**arguments, progress=relay)
    except MISTAKES as error:
        relay.tell("fault", str(error))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _explore()
