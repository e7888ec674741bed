"""Digests that tell whether a file, the model or XITEK itself is still the same."""

import hashlib
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_MODEL = ("crop_model", "weather", "xitek/wheat")


def file_digest(path: Path) -> str:
    """SHA-256 without carriage returns, so that a change of line ends is not an edit."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 16):
            digest.update(chunk.replace(b"\r", b""))
    return digest.hexdigest()


def model_digest() -> str:
    """A digest of the code and figures that draw, grow and price a season."""
    return _sources_digest(_MODEL)


def build_digest() -> str:
    """A digest of all XITEK, since two installations can differ under one version number."""
    return _sources_digest(("crop_model", "rules", "weather", "xitek"))


@cache
def _sources_digest(folders: tuple[str, ...]) -> str:
    paths = (path for folder in folders for path in (_ROOT / folder).rglob("*"))
    digests = sorted(file_digest(path) for path in paths if path.suffix in (".py", ".toml"))
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]
