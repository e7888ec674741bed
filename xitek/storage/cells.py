"""A user's text stays text in a spreadsheet, which would otherwise run it as a formula."""

_GUARDED_OPENINGS = ("=", "+", "-", "@", "'", "\t", "\r", "\n")


def as_text(text: str) -> str:
    """A leading apostrophe tells a spreadsheet that the cell is text, not a formula to run."""
    return f"'{text}" if text.lstrip(" ").startswith(_GUARDED_OPENINGS) else text


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell == as_text(cell[1:]) and cell else cell
