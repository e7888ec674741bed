"""A study under the options of a command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

from xitek.farm import Fields, field_columns
from xitek.farm.sheets import records_as_text
from xitek.study.model import Study
from xitek.study.reading import load_study, revise

Paths = str | Path | Sequence[str | Path]

# The keys that describe a study's weather files, as they stand when it has none.
NO_FILES: dict[str, object] = {"files": (), "latitude": None, "station": None, "columns": ()}


class WeatherFiles(TypedDict, total=False):
    """Daily weather files and how to read them, as the keyword arguments of a function."""

    weather: Paths | None
    latitude: float | None
    station: str | None
    columns: Sequence[str] | str | None


class WeatherSource(WeatherFiles, total=False):
    """Where seasons come from: a climate, weather files or both, as in a study's [weather]."""

    climate: str | Path | None


def listed(paths: Paths | None) -> list[str]:
    if isinstance(paths, str | Path):
        return [str(paths)]
    return [str(path) for path in paths or ()]


def with_options(
    study: Study | str | Path | None,
    source: WeatherSource | None = None,
    *,
    soil: str | None = None,
    fields: "Fields | None" = None,
    seed: int | None = None,
) -> Study:
    """The study under a command's options. A climate or weather given replaces its own."""
    study, source = load_study(study), source or {}
    if unknown := source.keys() - WeatherSource.__optional_keys__:
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    climate, files = source.get("climate"), listed(source.get("weather"))
    keys: dict[str, Any] = {}
    if climate or files:
        keys = {**NO_FILES} if study.weather.files else {}  # which describe other files
        keys |= {"climate": climate and str(climate), "files": files}
    field = given(soil=soil, fields=_as_key(fields))
    columns, table = listed(source.get("columns")), field.get("fields", study.field.fields)
    has_files = keys.get("files", study.weather.files)
    of_fields = field_columns(columns, table) if has_files or not table else columns
    if of_fields or fields is not None:  # the study's own describe another table
        field["columns"] = of_fields
    keys |= given(
        latitude=source.get("latitude"),
        station=source.get("station"),
        columns=[entry for entry in columns if entry not in of_fields] or None,
    )
    return revise(study, weather=keys, field=field, **given(seed=seed))


def _as_key(fields: "Fields | None") -> object:
    if isinstance(fields, str | Path):
        return str(fields)
    return None if fields is None else records_as_text(fields, "fields")


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
