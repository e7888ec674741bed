"""Digests that tell whether a file, the model or XITEK itself is still the same."""

import hashlib
from functools import cache
from pathlib import Path

# It stands for what the model computes, not for how that is written. A test fails when a result
# moves, and `python -m tests.model_record` then records the results and writes a new digest here.
MODEL_DIGEST = "68796ee036b6d5db"

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("crop_model", "rules", "weather", "xitek")


def file_digest(path: Path) -> str:
    """SHA-256 without carriage returns, so that a change of line ends is not an edit."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 16):
            digest.update(chunk.replace(b"\r", b""))
    return digest.hexdigest()


@cache
def build_digest() -> str:
    """A digest of all XITEK, since two installations can differ under one version number."""
    paths = (path for package in _PACKAGES for path in (_ROOT / package).rglob("*"))
    digests = sorted(file_digest(path) for path in paths if path.suffix in (".py", ".toml"))
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]
