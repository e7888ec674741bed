"""The finished parts of a long run, kept beside its results folder until the run is whole."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from xitek.language import Note
from xitek.storage.digests import build_digest
from xitek.storage.files import DRAFT_PREFIX, nearest_folder, write_file, writing_to
from xitek.storage.folders import ABANDONED_AFTER_S

Part = TypeVar("Part")

_PREFIX = f"{DRAFT_PREFIX}unfinished-"


def key_of(*inputs: str) -> str:
    """The name of a part that depends on these texts alone, and on XITEK itself."""
    return hashlib.sha256("\0".join((build_digest(), *inputs)).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Checkpoint:
    """A file for each part, named by `key_of` its inputs. Without a folder nothing is kept."""

    folder: Path | None

    def read(self, key: str, parse: Callable[[bytes], Part]) -> Part | None:
        """The part, unless it is missing or damaged, and must be worked out."""
        if self.folder:
            with suppress(OSError, ValueError):
                digest, _, content = (self.folder / key).read_bytes().partition(b"\n")
                if digest == _checksum(content):
                    return parse(content)
        return None

    def write(self, key: str, content: bytes) -> None:
        if self.folder:
            write_file(self.folder / key, _checksum(content) + b"\n" + content, force=True)


NO_CHECKPOINT = Checkpoint(None)


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


@contextmanager
def checkpointing(results: Path, tell: Callable[[str], None]) -> Iterator[Checkpoint]:
    """That of the run which writes `results`. It is deleted when the block ends well."""
    with writing_to(results):
        results = results.resolve()
        home = nearest_folder(results if results.exists() else results.parent)
    for other in home.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > ABANDONED_AFTER_S:
                shutil.rmtree(other)
    folder = home / f"{_PREFIX}{_checksum(bytes(results.relative_to(home))).decode()[:16]}"
    try:
        yield Checkpoint(folder)
    except BaseException:
        if folder.exists():
            tell(Note("What was finished is kept for a week: run the same command to resume."))
        raise
    shutil.rmtree(folder, ignore_errors=True)
