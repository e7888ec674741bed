"""The one folder in which the page reads and writes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from threading import Lock

import xitek
from xitek.app.editing.listing import ListedResults
from xitek.app.jobs import Job
from xitek.storage.files import DRAFT_PREFIX, free_name, nearest_folder, write_file, writing_to
from xitek.study import Study

MOST_JOBS = 3
UPLOADS = "uploads"


def not_found() -> xitek.InputError:
    return xitek.InputError("There is nothing at this address.")


class Workspace:
    """The page's folder. `jobs` are the explorations started here, by the folder each writes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        with writing_to(folder):
            nearest_folder(self.folder)
            self.folder.mkdir(parents=True, exist_ok=True)
        self.jobs: dict[str, Job] = {}
        self.naming = Lock()  # held from the choice of a free name until it is taken
        self._opening = Lock()
        self._opened = lru_cache(3)(lambda folder, _: xitek.open_workbench(folder))

    def close(self) -> None:
        for job in self.jobs.values():
            job.cancel()

    def within(self, path: Path) -> Path:
        if "\0" in str(path) or not path.resolve().is_relative_to(self.folder):
            raise xitek.InputError(
                "This names a file outside the page's folder. Drop a copy of it on the page "
                "instead."
            )
        return path

    def confined(self, study: Study) -> Study:
        """The study, once it is known to name no file elsewhere."""
        for path in xitek.study_files(study):
            self.within(path)
        return study

    def run(self, name: str) -> ListedResults:
        runs = (run for run in xitek.list_results(self.folder) if run.folder.name == name)
        if (run := next(runs, None)) is None:
            raise xitek.InputError("This folder holds no exploration of that name.")
        return run

    def study_of(self, name: str) -> Study:
        if (run := self.run(name)).study is None:
            raise xitek.InputError(run.fault)
        return self.confined(run.study)

    def workbench(self, name: str) -> xitek.Workbench:
        """An exploration's workbench, opened again if its folder or its study has changed."""
        state = self.run(name).written, self.study_of(name).model_dump_json()
        with self._opening:
            return self._opened(self.folder / name, state)

    def explore(self, study: Study, alternatives: int, lang: str) -> str:
        """Start an exploration, and give the name of its folder."""
        stem = re.sub(r"\W+", "-", f"xitek-{study.name}")[:60].strip("-")
        with self.naming:
            if sum(job.is_running for job in self.jobs.values()) >= MOST_JOBS:
                raise xitek.InputError(
                    "Three explorations are under way. Wait for one to end, or cancel one."
                )
            names = (f"{stem}-{rank}" if rank > 1 else stem for rank in count(1))
            taken = {*self.jobs, *(path.name for path in self.folder.iterdir())}
            name = next(n for n in names if n.casefold() not in map(str.casefold, taken))
            self.jobs[name] = Job(self.confined(study), self.folder / name, alternatives, lang)
        return name

    def keep(self, name: str, content: bytes) -> Path:
        """Keep a dropped file. Under a name that holds something else, it is numbered."""
        plain = re.sub(r"[^\w .()+-]", "_", PureWindowsPath(name).name)[-80:].strip(". ")
        stem, dot, endings = (plain or "file").partition(".")
        folder = self.within(self.folder / UPLOADS)
        with self.naming:
            for earlier in sorted(folder.glob(f"{stem}*{dot}{endings}"), key=lambda p: len(p.name)):
                is_alike = not earlier.is_symlink() and earlier.stat().st_size == len(content)
                if is_alike and earlier.read_bytes() == content:
                    return earlier
            return write_file(self.within(free_name(str(folder / stem), dot + endings)), content)

    def upload(self, name: str) -> Path:
        """A file that was dropped, by its name or its whole path."""
        return self.within(self.folder / UPLOADS / name)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder, for a file that is only downloaded."""
        with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=self.folder) as folder:
            yield Path(folder)
