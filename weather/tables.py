"""Tables as people save them."""

from pathlib import Path


def decode(content: bytes, path: Path) -> str:
    return content.decode("utf-8")
