"""Keeping a user's text as text: a spreadsheet would run it, and Markdown would render it."""

import re

_GUARDED_OPENINGS = ("=", "+", "-", "@", "'", "\t", "\r", "\n")


def as_text(text: str) -> str:
    """A leading apostrophe tells a spreadsheet that the cell is text."""
    return f"'{text}" if text.lstrip(" ").startswith(_GUARDED_OPENINGS) else text


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell == as_text(cell[1:]) and cell else cell


def as_markdown_text(text: str) -> str:
    """Text that Markdown shows as it is, escaping only what could be read as markup."""
    text = re.sub(r"&(?=[#\w])", "&amp;", " ".join(text.splitlines()))
    text = re.sub(r"<(?![ =])", "&lt;", text)
    markup = r"[\\`|~$@\[\]]|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    text = re.sub(rf"{markup}|^[-+#>=*]", r"\\\g<0>", text)
    return re.sub(r"^([0-9]+)([.)])", r"\1\\\2", text)
