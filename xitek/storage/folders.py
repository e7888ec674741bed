"""Result folders that appear whole or not at all, and never at the cost of a user's files."""

import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xitek.errors import InputError
from xitek.language import Note
from xitek.storage.digests import file_digest
from xitek.storage.files import (
    DRAFT_PREFIX,
    draft_in,
    free_name,
    move_together,
    nearest_folder,
    writing_to,
)
from xitek.storage.manifest import MANIFEST, Command, files_of, read_manifest, write_manifest

ABANDONED_AFTER_S = 7 * 86_400
STUDY = "study.toml"
NAMED_BY_STUDY = re.compile(r"(climate|parameters|scenario-\d+)\.toml|weather\.csv")


def free_folder(*words: str, reuse: bool = False) -> Path:
    """A folder named after `words`."""
    stem = re.sub(r"\W+", "-", "-".join(("xitek", *words)))[:80].strip("-")
    return free_name(stem, reuse=reuse)


def check_free(folder: Path, command: Command, force: bool) -> None:
    """Refuse a folder that cannot be written. Call it before the work, so that none is lost."""
    with writing_to(folder):
        nearest_folder(folder)
        if all(path.name.startswith(DRAFT_PREFIX) for path in folder.glob("*")):
            return
    if not force:
        raise InputError("{folder} already exists: choose another name", "exists", folder=folder)
    if (folder / MANIFEST).exists() and read_manifest(folder).command != command:
        raise InputError(
            "{folder} holds the results of another command, which would be destroyed: choose "
            "another name",
            "out",
        ).format(folder=folder)


@contextmanager
def drafting(
    folder: Path, command: Command, force: bool, tell: Callable[[str], None]
) -> Iterator[Path]:
    """A hidden folder to fill, which takes the place of `folder`. Once whole, it is never lost."""
    check_free(folder, command, force)
    with writing_to(folder):
        home = nearest_folder(folder)
        _remove_abandoned_drafts(home)
        draft = draft_in(home.resolve())
        draft.mkdir()
        try:
            yield draft
            write_manifest(draft, command)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            raise
    try:
        with writing_to(folder):
            if not folder.exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(folder)
                return
            check_free(folder, command, force)  # another run may have finished meanwhile
            draft = draft.rename(free_name(str(folder / "new-run")))
            _replace_results(folder, draft, tell)
    except InputError as error:
        with suppress(OSError):
            if draft.name.startswith(DRAFT_PREFIX):
                draft = draft.rename(free_name(str(home / "new-run")))
        raise InputError(
            "{cause}. The new results are kept in {kept}", cause=error, kept=draft
        ) from None


def _remove_abandoned_drafts(home: Path) -> None:
    """Delete the unfinished drafts of killed runs. A young one may belong to a run under way."""
    for draft in home.glob(DRAFT_PREFIX + 32 * "[0-9a-f]"):
        with suppress(OSError):
            last_write = max(path.stat().st_mtime for path in (draft, *draft.glob("*")))
            if time.time() - last_write > ABANDONED_AFTER_S and not (draft / MANIFEST).exists():
                shutil.rmtree(draft)


def _replace_results(folder: Path, finished: Path, tell: Callable[[str], None]) -> None:
    """Move the earlier run out, then the new one in, so that a kill leaves one of them whole.

    The manifest leaves first and comes last, so a mixture is never taken for a run. Only what is
    known to be as XITEK wrote it is deleted.
    """
    new, aside = read_manifest(finished).digests, free_name(str(folder / "earlier"))
    leaving, is_kept = [], False
    if (folder / MANIFEST).exists():
        earlier = read_manifest(folder)
        present = set(earlier.files) & files_of(folder)
        edited = {name for name in present if earlier.is_changed(folder, name)}
        # Under another name, an edited study would take the new run's climate for its own.
        strands_study = STUDY in edited and any(
            earlier.digests.get(name) != new.get(name)
            for name in filter(NAMED_BY_STUDY.fullmatch, present)
        )
        is_kept = strands_study or not earlier.digests
        leaving = [MANIFEST, *sorted(present if is_kept else present - edited)]
    notes = []
    if is_kept:
        notes.append(Note("The earlier run, with any edits, is kept in {kept}.", kept=aside))
    moves = [(folder / name, aside / name) for name in leaving]
    for name, digest in new.items():
        if name in leaving or not (path := folder / name).exists():
            continue
        kept = aside / name
        if path.is_dir() or file_digest(path) != digest:
            kept = free_name(f"{path.with_suffix('')}-yours", path.suffix)
            notes.append(Note("Your {name} is kept as {kept}.", name=name, kept=kept))
        moves.append((path, kept))
    moves += [(finished / name, folder / name) for name in [*new, MANIFEST]]
    move_together(moves, discarded=[finished] if is_kept else [finished, aside])
    for note in notes:
        tell(note)
