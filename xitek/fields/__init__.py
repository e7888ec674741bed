"""A user's table of fields: a row a field, with what is known of it."""

from xitek.fields.parcels import farm_notes, farm_of, inline_rows
from xitek.fields.table import MAX_FIELDS, FieldRow, Fields, read_fields, row_of

__all__ = [
    "MAX_FIELDS",
    "FieldRow",
    "Fields",
    "farm_notes",
    "farm_of",
    "inline_rows",
    "read_fields",
    "row_of",
]
