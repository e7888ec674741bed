"""The sixth screen: each field's harvests against what was expected, and what they teach."""

from pathlib import Path

from pydantic import Field
from starlette.responses import JSONResponse, Response

import xitek
from xitek.advice.learning import harvested_years
from xitek.advice.limits import LABELS
from xitek.advice.review import Reviewed
from xitek.api.review import FarmReview
from xitek.app import charts
from xitek.app.ask import READING_KEYS
from xitek.app.context import MOST_UPLOAD_BYTES, Context, download, route
from xitek.app.dropping import dropped_table
from xitek.app.farm_screen import Screen, Sent
from xitek.app.farmstead import FILES
from xitek.errors import MISTAKES
from xitek.farm import merging
from xitek.study.sections import WeatherSection


class Asked(Sent):
    """`weather` holds what was typed of the past seasons' weather, by key of a study."""

    weather: dict[str, list[str]] = Field(default_factory=dict)


def page(context: Context) -> Response:
    keys = {key.name: key for key in xitek.study_form(None, context.lang).leaves()}
    with context.farm.lock:
        screen = Screen(context, context.farm.choices())
    return context.page(
        "harvest",
        choices=screen.choices,
        sheets=screen.sheets,
        reading=[*map(keys.get, READING_KEYS)],
        most_bytes=MOST_UPLOAD_BYTES,
    )


def _reviewed(screen: Screen, source: WeatherSection) -> FarmReview:
    return xitek.review_farm(
        screen.farm.path,
        source.files,
        latitude=source.latitude,
        station=source.station,
        columns=source.columns,
        rules=screen.counsel.path,
        study=screen.counsel.study,
        lang=screen.context.lang,
    )


def review(context: Context) -> Response:
    """The review, once the farm has harvests and their weather, or else what it still lacks."""
    sent, workspace = context.sent(Asked), context.workspace
    with context.farm.lock:
        screen = Screen(context, sent.choices)
    files = [str(workspace.upload(Path(name).name)) for name in sent.weather.get(FILES, [])]
    filled = xitek.fill_study(None, sent.weather | {FILES: files} if files else {}, context.lang)
    years, found, fault = sorted(harvested_years(screen.stored)), None, None
    if filled.study and years and (files or screen.farm.is_reviewed()):
        try:
            found = _reviewed(screen, workspace.confined(filled.study).weather)
        except MISTAKES as error:
            fault = error
    fields: dict[str, list[Reviewed]] = {}
    for each in found.seasons if found else ():
        fields.setdefault(each.season.field, []).append(each)
    html = context.part(
        "review",
        review=found,
        fields=fields,
        learned={row["field"]: row for row in found.learned.to_dict("records")} if found else {},
        years=years,
        fault=fault,
        limits=LABELS,
        charts=charts,
    )
    return JSONResponse({"html": html, "errors": filled.errors})


def merge(context: Context) -> Response:
    sent = context.sent(Asked)
    with context.farm.lock:
        table = dropped_table(Screen(context, sent.choices), sent)
        merging.merge(context.farm.path, table.seasons, Path(sent.file).name, False)
    return JSONResponse({})


def forget(context: Context) -> Response:
    with context.farm.lock:
        xitek.forget_learned(context.farm.path)
    return JSONResponse({})


def write_table(context: Context) -> Response:
    with context.farm.lock:
        screen = Screen(context, context.sent(Asked).choices)
    table = _reviewed(screen, WeatherSection()).csv()
    return download(f"{context.say('After harvest')}.csv", table.encode())


ROUTES = [
    route("/harvest", page),
    route("/harvest/review", review, "POST"),
    route("/harvest/merge", merge, "POST"),
    route("/harvest/forget", forget, "POST"),
    route("/harvest/table", write_table, "POST"),
]
