"""The explorations that a folder holds."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from xitek.errors import InputError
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
        if any(path.is_symlink() for path in (run, *run.glob("*"), *run.glob("*/*"))):
            continue
        written = datetime.fromtimestamp(manifest.stat().st_mtime)
        try:
            if read_manifest(run).command == "explore":
                found.append(ListedResults(run, written, load_study(run)))
        except InputError as error:
            found.append(ListedResults(run, written, None, str(error)))
    return sorted(found, key=lambda each: each.written, reverse=True)
