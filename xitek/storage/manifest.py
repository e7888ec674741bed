"""What wrote a results folder, and whether its files are still as they were written."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from xitek.errors import InputError
from xitek.storage.digests import MODEL_DIGEST, build_digest, file_digest
from xitek.storage.files import write_file
from xitek.storage.versions import Content, migrated

MANIFEST = "manifest.json"

Command = Literal["explore", "evaluate"]


def _without_digests(content: Content) -> Content:
    return content | {"model_digest": None, "build_digest": None, "digests": {}}


_MIGRATIONS = [_without_digests]


class Manifest(BaseModel):
    """What wrote a folder, and the `files` that it wrote. Format 1 kept no digests."""

    format_version: int = len(_MIGRATIONS) + 1
    xitek_version: str
    model_digest: str | None
    build_digest: str | None
    command: Command
    files: list[str]
    digests: dict[str, str]

    @property
    def is_of_this_model(self) -> bool:
        return self.model_digest == MODEL_DIGEST

    def is_changed(self, folder: Path, name: str) -> bool:
        """Whether a file is there and is known to differ from what was written."""
        path = folder / name
        return name in self.digests and path.is_file() and file_digest(path) != self.digests[name]


def damaged(path: Path) -> InputError:
    return InputError(
        "{file} is missing, cut short or changed: restore it, or run the study again", file=path
    )


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        # A kill while one run replaced another leaves one of them whole, in a folder within.
        for within in (each.parent for each in sorted(folder.glob(f"[!.]*/{MANIFEST}"))):
            if files_of(within) >= set(read_manifest(within).files):
                raise InputError(
                    "{folder} holds no whole run: name {within}", folder=folder, within=within
                )
        raise InputError("{folder} has no {manifest}: name a folder that XITEK wrote").format(
            folder=folder, manifest=MANIFEST
        )
    try:
        content = dict(json.loads(path.read_bytes()))
        return Manifest.model_validate(migrated(content, _MIGRATIONS, str(folder)))
    except InputError:
        raise
    except (OSError, ValueError, TypeError, RecursionError):
        raise damaged(path) from None


def write_manifest(folder: Path, command: Command) -> None:
    names = sorted(files_of(folder))
    manifest = Manifest(
        xitek_version=version("xitek"),
        model_digest=MODEL_DIGEST,
        build_digest=build_digest(),
        command=command,
        files=names,
        digests={name: file_digest(folder / name) for name in names},
    )
    write_file(folder / MANIFEST, manifest.model_dump_json(indent=2) + "\n")


def files_of(folder: Path) -> set[str]:
    paths = [*folder.glob("*"), *folder.glob("*/*")]
    return {path.relative_to(folder).as_posix() for path in paths if path.is_file()}
