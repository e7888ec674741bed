"""Stored formats, brought up to date as they are read. The file itself is never rewritten."""

from collections.abc import Callable, Sequence
from typing import Any

from xitek.errors import InputError

Content = dict[str, Any]


def migrated(
    content: Content, steps: Sequence[Callable[[Content], Content]], source: str
) -> Content:
    """The content in today's format, assumed if none is stated. `steps` lead on from format 1."""
    latest = len(steps) + 1
    stored = content.get("format_version", latest)
    if type(stored) is not int or stored < 1:
        raise InputError(
            "{source}: format_version is {stored!r}: write a whole number from 1"
        ).format(source=source, stored=stored)
    if stored > latest:
        raise InputError(
            "{source} has format version {stored}, and this XITEK reads up to {latest}: upgrade "
            "XITEK"
        ).format(source=source, stored=stored, latest=latest)
    for step in steps[stored - 1 :]:
        content = step(content)
    return content | {"format_version": latest}
