"""Read weather files into one record."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from weather.record import Record


def read_weather(
    paths: Sequence[Path], station: str | None = None, latitude_deg: float | None = None
) -> Record:
    days = pd.concat(pd.read_csv(path, index_col="date", parse_dates=True) for path in paths)
    return Record(days.sort_index(), latitude_deg, source=Path(paths[0]).name)
