"""An exploration in a process of its own, so that it can be stopped and never holds the page up."""

import multiprocessing
import os
import signal
import time
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Literal

import xitek

State = Literal["running", "done", "failed", "cancelled"]

_TIDYING_S = 2  # left to a cancelled exploration to remove its draft


class Job:
    """`steps` hold how far each has gone. `fault` is empty if the work ended without a message."""

    def __init__(self, study: xitek.Study, out: Path, alternatives: int, lang: str) -> None:
        self.study, self._out = study, out
        self.state: State = "running"
        self.steps: dict[str, float] = {}
        self.notes: list[str] = []
        self.fault = ""
        self._started, self._is_cancelled = time.monotonic(), False
        context = multiprocessing.get_context("spawn")
        news, theirs = context.Pipe(duplex=False)
        self._process = context.Process(
            target=_explore, args=(study, out, alternatives, lang, theirs)
        )
        self._process.start()
        theirs.close()
        self._follower = Thread(target=self._follow, args=[news], daemon=True)
        self._follower.start()

    @property
    def is_running(self) -> bool:
        return self.state == "running"

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self._started)

    def cancel(self) -> None:
        """Returns once the work has stopped. Its own workers end with it."""
        if self.is_running:
            self._is_cancelled = True
            self._process.terminate()
            self._follower.join(_TIDYING_S)
            self._process.kill()
            self._follower.join()

    def _follow(self, news: Connection) -> None:
        with news, suppress(EOFError, OSError):
            while True:
                match news.recv():
                    case "step", step, done:
                        self.steps = self.steps | {step: done}
                    case "note", text:
                        self.notes.append(text)
                    case "fault", text:
                        self.fault = text
        self._process.join()
        if self._out.is_dir() and not self.fault:  # a results folder appears whole or not at all
            self.state = "done"
        else:
            self.state = "cancelled" if self._is_cancelled else "failed"


class _Relay:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def advance(self, step: str, done: float) -> None:
        self._pipe.send(("step", step, done))

    def note(self, text: str) -> None:
        self._pipe.send(("note", text))


def _explore(study: xitek.Study, out: Path, alternatives: int, lang: str, pipe: Connection) -> None:
    def end_with_page() -> None:
        if page := multiprocessing.parent_process():
            page.join()
            os._exit(1)

    Thread(target=end_with_page, daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.filterwarnings("ignore", module="joblib")  # it counts the tasks that were cancelled
    with suppress(KeyboardInterrupt):
        try:
            xitek.explore(
                study, out=out, alternatives=alternatives, lang=lang, progress=_Relay(pipe)
            )
        except xitek.InputError as error:
            pipe.send(("fault", str(error)))
    pipe.close()
