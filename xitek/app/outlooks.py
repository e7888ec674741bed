"""The farm's outlooks, each kept in a folder under the day up to which its weather was real."""

import datetime
import io
import zipfile
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError
from starlette.responses import JSONResponse, Response

import xitek
from xitek.api.outlook import FILES
from xitek.app.context import Context, download, route
from xitek.app.farm_screen import Screen, Sent
from xitek.app.farmstead import Weather
from xitek.app.workspace import not_found
from xitek.farm.notes import COLUMN_REMEDY
from xitek.storage.files import free_name, write_file

_SHOWN = "outlook.json"


class Kept(BaseModel):
    """An outlook as it was shown. `ranges` has the three quantiles, by field and quantity."""

    today: datetime.date
    made_at: datetime.datetime
    sheet: str
    ranges: dict[str, dict[str, list[float | str | None]]]
    notes: list[str]
    next_decisions: str


def _all_kept(context: Context) -> dict[str, Kept]:
    """By folder, the latest first."""
    found = {}
    for path in context.farm.kept.glob(f"outlook-*/{_SHOWN}"):
        with suppress(OSError, ValidationError):
            text = context.workspace.within(path).read_bytes()
            found[path.parent.name] = Kept.model_validate_json(text)
    return dict(sorted(found.items(), key=lambda each: each[1].made_at, reverse=True))


def show(context: Context) -> Response:
    kept, name = _all_kept(context), context.query.get("name")
    name = name if name in kept else next(iter(kept), None)
    return JSONResponse({"html": context.part("outlook", kept=kept, name=name)})


def make(context: Context) -> Response:
    with context.farm.lock:  # the fields can be edited while it runs
        screen = Screen(context, context.sent(Sent).choices)
        table, weather = screen.table(), screen.weather
    if isinstance(weather, Exception):
        raise weather
    if not isinstance(weather, Weather):
        raise xitek.InputError("First drop this season's daily weather.")
    source = weather.source.weather
    found = xitek.outlook(
        source.files,
        weather.today,
        climate=str(source.climate) if source.climate else None,
        rules=screen.counsel.path,
        fields=table,
        study=screen.counsel.study,
        latitude=source.latitude,
        station=source.station,
        columns=source.columns,
        insist=screen.choices.insist,
        lang=context.lang,
    )
    ranges: dict[str, dict[str, list[float | str | None]]] = {}
    for field, quantity, *ends in found.table.itertuples(index=False):
        ranges.setdefault(field, {})[quantity] = ends
    kept = Kept(
        today=weather.today,
        made_at=datetime.datetime.now(),
        sheet=context.say(screen.sheets[screen.choices.sheet]),
        ranges=ranges,
        notes=[context.translate(n) for n in found.notes if n != context.say(COLUMN_REMEDY)],
        next_decisions=found.next_decisions,
    )
    with context.workspace.naming:
        folder = found.save(free_name(str(context.farm.kept / f"outlook-{weather.today}")))
    write_file(folder / _SHOWN, kept.model_dump_json())
    return show(context)


def archive(context: Context) -> Response:
    if (name := context.query.get("name", "")) not in _all_kept(context):
        raise not_found()
    content, paths = io.BytesIO(), (context.farm.kept / name / file for file in FILES)
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as files:
        for path in filter(Path.is_file, map(context.workspace.within, paths)):
            files.write(path, path.name)
    return download(f"{name}.zip", content.getvalue())


ROUTES = [
    route("/spring/outlooks", show),
    route("/spring/outlook", make, "POST"),
    route("/spring/outlook.zip", archive),
]
