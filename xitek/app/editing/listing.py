"""The explorations that a folder holds."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from xitek.errors import MISTAKES
from xitek.storage.folders import STUDY
from xitek.storage.manifest import MANIFEST, read_manifest
from xitek.study import Study, load_study


@dataclass(frozen=True)
class ListedResults:
    """A results folder with its study, or else with the `fault` that keeps it from opening."""

    folder: Path
    written: datetime
    study: Study | None
    fault: str = ""


def list_results(folder: str | Path) -> list[ListedResults]:
    """The folders that `explore` wrote in this one, the latest first. Links are not followed."""
    found = []
    for manifest in Path(folder).glob(f"[!.]*/{MANIFEST}"):
        run = manifest.parent
        paths = [run, *run.glob("*"), *run.glob("*/*")]
        with suppress(OSError):  # as when it is being moved
            if not any(path.is_symlink() for path in paths):
                stamps = tuple(p.stat().st_mtime_ns for p in paths if p.name in (MANIFEST, STUDY))
                found.append(_listed(run, stamps))
    return sorted(filter(None, found), key=lambda each: each.written, reverse=True)


@lru_cache(maxsize=1024)
def _listed(run: Path, stamps: tuple[int, ...]) -> ListedResults | None:
    """Studies are slow to read, so each is read again only once it has changed."""
    written = datetime.fromtimestamp((run / MANIFEST).stat().st_mtime)
    try:
        is_exploration = read_manifest(run).command == "explore"
        return ListedResults(run, written, load_study(run)) if is_exploration else None
    except MISTAKES as error:
        return ListedResults(run, written, None, str(error))
