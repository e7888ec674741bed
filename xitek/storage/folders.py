"""Result folders that appear whole or not at all, and never at the cost of a user's files."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from xitek.errors import InputError
from xitek.storage.files import free_name

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Command = Literal["explore", "evaluate"]


class _Versioned(BaseModel):
    format_version: int


class Manifest(_Versioned):
    """What wrote a folder, and which of its files are XITEK's own."""

    xitek_version: str
    command: Command
    files: list[str]


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} has no {MANIFEST}: name a folder that XITEK wrote")
    try:
        stored = _Versioned.model_validate_json(path.read_bytes()).format_version
        if stored > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format version {stored}, and this XITEK reads up to "
                f"{FORMAT_VERSION}: upgrade XITEK"
            )
        return Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(
            f"{path} is damaged ({error.errors()[0]['msg']}): restore it, or run the study again"
        ) from None


def write_manifest(draft: Path, command: Command) -> None:
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        xitek_version=version("xitek"),
        command=command,
        files=sorted(_files(draft)),
    )
    (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def free_folder(*words: str, reuse: bool = False) -> Path:
    """A folder named after `words`."""
    stem = re.sub(r"\W+", "-", "-".join(("xitek", *words)))[:80].strip("-")
    return free_name(stem, reuse=reuse)


def check_free(folder: Path, command: Command, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: give --out the name of a folder")
    if not folder.exists() or not any(folder.iterdir()):
        return
    if not force:
        raise InputError(f"{folder} already exists: choose another --out, or add --force")
    if (folder / MANIFEST).exists() and read_manifest(folder).command != command:
        raise InputError(
            f"{folder} holds the results of another command, which `xitek {command}` would "
            "destroy: choose another --out"
        )


@contextmanager
def drafting(folder: Path, command: Command, force: bool) -> Iterator[Path]:
    """A hidden folder to fill, which takes the place of `folder` if all goes well."""
    check_free(folder, command, force)
    folder = folder.resolve()
    home = next(path for path in (folder, *folder.parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=".xitek-", dir=home) as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()
        yield draft
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
            return
        if any(path != Path(scratch) for path in folder.iterdir()):
            check_free(folder, command, force)  # another run may have finished meanwhile
        _replace_results(folder, draft)


def _replace_results(folder: Path, draft: Path) -> None:
    """Swap the earlier run's files for the new. A user's own are kept, renamed if need be."""
    earlier = read_manifest(folder).files if (folder / MANIFEST).exists() else []
    for name in set(earlier) & _files(folder):
        (folder / name).unlink()
    for name in _files(draft):
        target = folder / name
        target.parent.mkdir(exist_ok=True)
        if target.exists() and name != MANIFEST:
            target.rename(free_name(f"{target.with_suffix('')}-yours", target.suffix))
        shutil.move(draft / name, target)


def _files(folder: Path) -> set[str]:
    paths = itertools.chain(folder.glob("*"), folder.glob("*/*"))
    return {path.relative_to(folder).as_posix() for path in paths if path.is_file()}
