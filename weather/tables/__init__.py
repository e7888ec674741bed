"""Tables as people save them: CSV, TSV or xlsx, with titles, decimal commas and any dates.

Nothing here knows about weather. Faults raise `WeatherError`, naming the file and the line.
"""

from weather.tables.cells import is_number, parse_numbers, plain, to_number
from weather.tables.dates import parse_dates
from weather.tables.files import decode, first_lines, numbered_lines
from weather.tables.table import Row, Table, find_tables

__all__ = [
    "Row",
    "Table",
    "decode",
    "find_tables",
    "first_lines",
    "is_number",
    "numbered_lines",
    "parse_dates",
    "parse_numbers",
    "plain",
    "to_number",
]
