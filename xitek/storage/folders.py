"""Result folders that appear whole or not at all, and never at the cost of a user's files."""

import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xitek.errors import InputError
from xitek.storage.digests import file_digest
from xitek.storage.files import DRAFT_PREFIX, draft_in, free_name, nearest_folder, writing_to
from xitek.storage.manifest import MANIFEST, Command, files_of, read_manifest, write_manifest

ABANDONED_AFTER_S = 7 * 86_400
STUDY = "study.toml"
NAMED_BY_STUDY = re.compile(r"(climate|parameters|scenario-\d+)\.toml|weather\.csv")


def free_folder(*words: str, reuse: bool = False) -> Path:
    """A folder named after `words`."""
    stem = re.sub(r"\W+", "-", "-".join(("xitek", *words)))[:80].strip("-")
    return free_name(stem, reuse=reuse)


def check_free(folder: Path, command: Command, force: bool) -> None:
    """To call before the work, so that none is lost to a folder that cannot be written."""
    with writing_to(folder):
        nearest_folder(folder)
        if all(path.name.startswith(DRAFT_PREFIX) for path in folder.glob("*")):
            return
    if not force:
        raise InputError(f"{folder} already exists: choose another name")
    if (folder / MANIFEST).exists() and read_manifest(folder).command != command:
        raise InputError(
            f"{folder} holds the results of another command, which would be destroyed: "
            "choose another name"
        )


@contextmanager
def drafting(
    folder: Path, command: Command, force: bool, tell: Callable[[str], None]
) -> Iterator[Path]:
    """A hidden folder to fill, which takes the place of `folder` if all goes well."""
    check_free(folder, command, force)
    with writing_to(folder):
        home = nearest_folder(folder)
        _remove_abandoned_drafts(home)
        draft = draft_in(home.resolve())
        draft.mkdir()
        try:
            yield draft
            write_manifest(draft, command)
            if folder.exists():
                check_free(folder, command, force)  # another run may have finished meanwhile
                _replace_results(folder, draft, tell)
            else:
                _move(draft, folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _remove_abandoned_drafts(home: Path) -> None:
    """A run that was killed leaves its draft. A younger one may belong to a run under way."""
    for draft in home.glob(DRAFT_PREFIX + 32 * "[0-9a-f]"):
        with suppress(OSError):
            last_write = max(path.stat().st_mtime for path in (draft, *draft.glob("*")))
            if time.time() - last_write > ABANDONED_AFTER_S:
                shutil.rmtree(draft)


def _replace_results(folder: Path, draft: Path, tell: Callable[[str], None]) -> None:
    """Only what is known to be as XITEK wrote it is deleted."""
    new = read_manifest(draft).digests
    if (folder / MANIFEST).exists():
        earlier = read_manifest(folder)
        present = set(earlier.files) & files_of(folder)
        edited = {name for name in present if earlier.is_changed(folder, name)}
        # Under another name, an edited study would take the new run's climate for its own.
        strands_study = STUDY in edited and any(
            earlier.digests.get(name) != new.get(name)
            for name in filter(NAMED_BY_STUDY.fullmatch, present)
        )
        if strands_study or not earlier.digests:
            kept = free_name(str(folder / "earlier"))
            for name in [*present, MANIFEST]:
                _move(folder / name, kept / name)
            tell(f"The earlier run, with any edits, is kept in {kept}.")
        else:
            for name in present - edited:
                (folder / name).unlink()
    for name, digest in new.items():
        target = folder / name
        if target.exists() and (target.is_dir() or file_digest(target) != digest):
            kept = target.rename(free_name(f"{target.with_suffix('')}-yours", target.suffix))
            tell(f"Your {name} is kept as {kept}.")
        _move(draft / name, target)
    _move(draft / MANIFEST, folder / MANIFEST)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
