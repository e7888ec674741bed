"""Files that commands write: whole or not at all, and never over a user's own unless forced."""

import itertools
import os
import uuid
from pathlib import Path

from xitek.errors import InputError


def check_free_file(path: Path, force: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder: give the name of a file")
    if path.exists() and not force:
        raise InputError(f"{path} already exists: choose another name, or add --force")
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{blocking} is a file, where a folder is needed: choose another name")


def claim_file(path: str | Path, force: bool) -> Path:
    """The path, checked and with its folder made."""
    path = Path(path)
    check_free_file(path, force)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_file(path: str | Path, content: str | bytes, force: bool = False) -> Path:
    """Write text as UTF-8, or bytes. If that fails, what had the name is left as it was."""
    path = claim_file(path, force)
    target = path.resolve()
    draft = target.with_name(f".xitek-{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return path


def free_name(stem: str, suffix: str = "", reuse: bool = False) -> Path:
    """That name, numbered if it is taken and not to be reused."""
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (Path(f"{stem}{number}{suffix}") for number in numbers)
    return next(path for path in paths if reuse or not path.exists())
