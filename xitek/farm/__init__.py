"""Real fields: the record of a field in a harvest year, its readers, and the farm file."""

from xitek.farm.notes import table_notes
from xitek.farm.options import field_columns, weather_columns
from xitek.farm.parcels import farm_of, named, obstacle, parcel_notes
from xitek.farm.reading import MAX_FIELDS, Fields, FieldTable, read_fields, read_season, read_year
from xitek.farm.record import (
    Delay,
    FieldSeason,
    Measurement,
    Operation,
    Work,
    harvest_year_of,
)
from xitek.farm.rows import cells_of

__all__ = [
    "MAX_FIELDS",
    "Delay",
    "FieldSeason",
    "FieldTable",
    "Fields",
    "Measurement",
    "Operation",
    "Work",
    "cells_of",
    "farm_of",
    "field_columns",
    "harvest_year_of",
    "named",
    "obstacle",
    "parcel_notes",
    "read_fields",
    "read_season",
    "read_year",
    "table_notes",
    "weather_columns",
]
