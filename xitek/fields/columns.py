"""Which column a header names."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from rules.names import fold, nearest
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
    headers = (*others, *OF_THE_PARCEL, *(each for known in HEADERS.values() for each in known))
    return nearest(column, headers) if len(fold(column)) >= _SHORTEST_SLIP else None
