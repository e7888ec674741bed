"""An exploration in a process of its own, so that it can be stopped and never holds the page up."""

import json
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Literal

from xitek.app.explorer import CLEANUP_S
from xitek.study import Study

State = Literal["running", "done", "failed", "cancelled"]


class Job:
    """An exploration under way or over. `fault` is empty unless it ended with a message."""

    def __init__(self, study: Study, out: Path, alternatives: int, lang: str) -> None:
        self.study, self.alternatives, self._out = study, alternatives, out
        self.state: State = "running"
        self.steps: dict[str, float] = {}
        self.notes: list[str] = []
        self.fault = ""
        self._started, self._is_cancelled = time.monotonic(), False
        # A child of `multiprocessing` would wait minutes for its idle workers before it ended.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "xitek.app.explorer"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        arguments = {"study": study, "out": out, "alternatives": alternatives, "lang": lang}
        self._follower = Thread(target=self._follow, args=[pickle.dumps(arguments)], daemon=True)
        self._follower.start()

    @property
    def is_running(self) -> bool:
        return self.state == "running"

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self._started)

    def cancel(self) -> None:
        """Stop the work and its workers, and return once they have ended."""
        if self.is_running:
            self._is_cancelled = True
            assert self._process.stdin is not None
            with suppress(OSError):
                self._process.stdin.close()
            self._follower.join(CLEANUP_S)
            self._process.kill()
            self._follower.join()

    def _follow(self, arguments: bytes) -> None:
        # Windows reports a closed pipe as an invalid argument, and `cancel` may close ours first.
        with suppress(OSError, ValueError), self._process as process:
            assert process.stdin is not None
            process.stdin.write(arguments)
            process.stdin.flush()
            for line in process.stdout or ():
                with suppress(ValueError):  # a line that is cut short, or is not ours
                    self._hear(json.loads(line))
            process.wait()
        if self._out.is_dir() and not self.fault:  # a results folder appears whole or not at all
            self.state = "done"
        else:
            self.state = "cancelled" if self._is_cancelled else "failed"

    def _hear(self, news: object) -> None:
        match news:
            case "step", str(step), float(done):
                self.steps = self.steps | {step: done}
            case "note", str(text):
                self.notes.append(text)
            case "fault", str(text):
                self.fault = text
