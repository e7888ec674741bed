"""Files that commands write: whole or not at all, and never over a user's own unless forced."""

import itertools
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from weather.causes import system_cause
from xitek.errors import InputError

DRAFT_PREFIX = ".xitek-"

Move = tuple[Path, Path]  # from, to


def draft_in(folder: Path) -> Path:
    """A hidden name. `tempfile` would make a result private to its owner."""
    return folder / f"{DRAFT_PREFIX}{uuid.uuid4().hex}"


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a full disk or a missing permission into an error that names the user's file."""
    try:
        yield
    except OSError as error:
        name = re.sub(rf".*{DRAFT_PREFIX}\w{{32}}.", "", str(path))
        raise InputError(
            "{file} cannot be written ({cause}): close it if it is open, make room, or choose "
            "another name",
            code="out",
        ).format(file=name, cause=system_cause(error)) from None


def nearest_folder(path: Path) -> Path:
    """`path`, or what exists of the way to it, once it is known to take new files."""
    folder = next(parent for parent in (path, *path.parents) if parent.exists())
    if not folder.is_dir():
        raise InputError(
            "{folder} is a file, where a folder is needed: choose another name", "out"
        ).format(folder=folder)
    probe = draft_in(folder)
    probe.touch()
    probe.unlink()
    return folder


def check_free_file(path: Path, force: bool) -> None:
    """Refuse a file that cannot be written. Call it before long work, so that none is lost."""
    with writing_to(path):
        if path.is_dir():
            raise InputError("{file} is a folder: give the name of a file", file=path)
        if path.exists() and not force:
            raise InputError("{file} already exists: choose another name", "exists", file=path)
        if path.exists() and not path.is_file():
            raise InputError(
                "{file} is not an ordinary file: choose another name", "out", file=path
            )
        nearest_folder(path.resolve().parent)


def write_file(path: str | Path, content: str | bytes, force: bool = False) -> Path:
    """Write text as UTF-8, or bytes. If that fails, what had the name is left as it was."""
    path = Path(path)
    check_free_file(path, force)
    with _draft_file(path, content) as draft:
        draft.replace(path.resolve())
    return path


def write_files(folder: Path, contents: Mapping[str, str | bytes], force: bool = False) -> Path:
    """Write several files, by name: all of them or, if one fails, none."""
    with ExitStack() as drafts:
        moves = []
        for name, content in contents.items():
            check_free_file(folder / name, force)
            target = (folder / name).resolve()
            if target.exists():
                moves.append((target, draft_in(target.parent)))
            moves.append((drafts.enter_context(_draft_file(folder / name, content)), target))
        move_together(moves, discarded=[to for _, to in moves if to.name.startswith(DRAFT_PREFIX)])
    return folder


@contextmanager
def _draft_file(path: Path, content: str | bytes) -> Iterator[Path]:
    """A hidden file that holds `content`, ready to take the place of `path`."""
    target = path.resolve()
    draft = draft_in(target.parent)
    with writing_to(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def move_together(moves: Sequence[Move], discarded: Sequence[Path]) -> None:
    """Make every move and delete what is `discarded`, or else undo those that were made.

    Windows refuses to move a file that is open in Excel. Ctrl-C waits for the end, since Python
    interrupts only its main thread.
    """

    def move_all() -> None:
        with ExitStack() as undoing:
            for source, target in moves:
                with writing_to(target if source.name.startswith(DRAFT_PREFIX) else source):
                    for parent in [p for p in reversed(target.parents) if not p.exists()]:
                        parent.mkdir()
                        undoing.callback(parent.rmdir)
                    source.rename(target)
                undoing.callback(target.rename, source)
            undoing.pop_all()
        for path in discarded:
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(int).result()  # an interrupt as it starts would leave it unwaited for
        thread.submit(move_all).result()


def free_name(stem: str, suffix: str = "", reuse: bool = False) -> Path:
    """That name, numbered if it is taken and not to be reused."""
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (Path(f"{stem}{number}{suffix}") for number in numbers)
    return next(path for path in paths if reuse or not path.exists())
