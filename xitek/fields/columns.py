"""Which column a header names."""

import difflib
import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from rules.names import fold
from xitek.wheat.levers import LEVERS
from xitek.wheat.parcel_words import (
    AREA,
    HEADERS,
    NAME,
    PREVIOUS_CROP,
    PRODUCTS,
    RESERVE,
    SOIL,
)

# The keys of the study's [field] table that a row may set otherwise.
LEVER_OF = {key: v for v in LEVERS for key, table in v.tables().items() if table == "field"}
OF_THE_PARCEL = (NAME, AREA, SOIL, PREVIOUS_CROP, RESERVE, *LEVER_OF)

_MEANINGS = {
    fold(header): column
    for column in (*OF_THE_PARCEL, *HEADERS, *PRODUCTS)
    for header in (column, *HEADERS.get(column, ()))
}
_UNIT = re.compile(r"\s*[(\[].*[)\]]\s*$|\s+(en|in)\s+\S+$", re.DOTALL)
_SLIP = 0.85  # a header this like a known one is a misspelling, and not the user's own column
_SHORTEST_SLIP = 5  # letters: shorter names that differ by one are different names


@lru_cache(maxsize=1024)
def column_of(header: str) -> str:
    """Our name for it; any other header, such as an observation's, only loses its unit."""
    bare = _UNIT.sub("", normalize("NFKC", header)).strip()
    return _MEANINGS.get(fold(bare), bare)


def is_ours(column: str) -> bool:
    return fold(column) in _MEANINGS


def misspelt(column: str, others: Iterable[str] = ()) -> str | None:
    """The header, among ours and `others`, that an unknown one was surely meant to be."""
    if len(fold(column)) < _SHORTEST_SLIP:
        return None
    headers = (*others, *OF_THE_PARCEL, *(each for known in HEADERS.values() for each in known))
    names = {fold(header): header for header in headers}
    nearest = difflib.get_close_matches(fold(column), names, n=1, cutoff=_SLIP)
    return names[nearest[0]] if nearest else None
