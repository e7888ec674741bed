"""A study under the options of a command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xitek.fields import Fields, inline_rows, read_fields
from xitek.study.model import Study
from xitek.study.reading import load_study, revise

Paths = str | Path | Sequence[str | Path]

# The keys that describe a study's weather files, as they stand when it has none.
NO_FILES: dict[str, object] = {"files": (), "latitude": None, "station": None, "columns": ()}


def listed(paths: Paths | None) -> list[str]:
    if isinstance(paths, str | Path):
        return [str(paths)]
    return [str(path) for path in paths or ()]


def with_options(
    study: Study | str | Path | None,
    *,
    climate: str | Path | None = None,
    weather: Paths | None = None,
    latitude: float | None = None,
    station: str | None = None,
    columns: Sequence[str] | str | None = None,
    soil: str | None = None,
    fields: "Fields | None" = None,
    seed: int | None = None,
) -> Study:
    """The study under a command's options. A climate or weather given replaces its own."""
    study = load_study(study)
    source: dict[str, Any] = {}
    if climate or weather:
        source = {**NO_FILES} if study.weather.files else {}  # which describe other files
        source |= {"climate": climate and str(climate), "files": listed(weather)}
    source |= given(latitude=latitude, station=station, columns=listed(columns) or None)
    return revise(
        study, weather=source, field=given(soil=soil, fields=_as_key(fields)), **given(seed=seed)
    )


def _as_key(fields: "Fields | None") -> object:
    if isinstance(fields, str | Path):
        return str(fields)
    return None if fields is None else inline_rows(read_fields(fields))


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
