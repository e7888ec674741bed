"""A table that is dropped on the farm: what it would change, and its merge."""

from pathlib import Path
from typing import Any

from starlette.responses import JSONResponse, Response

from xitek.app.context import route
from xitek.app.farm_screen import Screen, Sent, action, check_count
from xitek.errors import MISTAKES
from xitek.farm import FieldTable, merging, read_fields
from xitek.farm.years import coming_harvest


def dropped_table(screen: Screen, sent: Sent) -> FieldTable:
    """The table that was dropped or, with no file, the fields of the sheet's exploration."""
    field, variables = screen.counsel.study.field, screen.adviser.process.vocabulary.variables
    source: Any = screen.context.workspace.upload(sent.file) if sent.file else field.fields or []
    columns = [f"{header}={holds}" for header, holds in sent.columns.items() if holds]

    def read(year: int | None) -> FieldTable:
        told = columns if sent.file else [*field.columns, *columns]
        return read_fields(
            source, year=year, columns=told, variables=variables.values(), keeps_faults=True
        )

    table = read(None)
    if table.assumed_year == coming_harvest() != screen.choices.year:
        table = read(screen.choices.year)
    check_count(table.seasons, table.harvest_year)
    return table


def preview(screen: Screen, sent: Sent) -> Response:
    """What a merge would change, or why it cannot be made, with the menus that mend it."""
    table, fault, changes, faults, headers = None, None, [], [], list[str]()
    try:
        table = dropped_table(screen, sent)
        changes = merging.merge(screen.farm.path, table.seasons, "", False, is_preview=True)
        faults = [(s.field, f) for s in table.seasons for f in screen.counsel.sifted(s)[1].values()]
        headers = table.unread
    except MISTAKES as error:
        fault, values = error, getattr(error, "values", {})
        if error.code == "no-field-column":
            headers = str(values["headers"]).split(", ")
        elif error.code == "column":
            cause = getattr(values.get("cause"), "values", values)
            headers = [str(cause[key]) for key in ("header", "one", "other") if key in cause]
    html = screen.context.part(
        "merge",
        screen=screen,
        name=Path(sent.file).name or screen.counsel.study.name,
        table=table,
        fault=fault,
        faults=faults,
        added=[each for each in changes if not each.column],
        changed=sorted((c for c in changes if c.column), key=lambda c: c.before is None),
        held=dict.fromkeys(headers, "") | sent.columns,
    )
    return JSONResponse({"html": html})


def merge(screen: Screen, sent: Sent) -> Response:
    table, name = dropped_table(screen, sent), Path(sent.file).name or screen.counsel.study.name
    merging.merge(screen.farm.path, table.seasons, name, False)
    if all(season.harvest_year != screen.choices.year for season in table.seasons):
        screen.choices.year = table.harvest_year
    screen.read()
    return screen.answer(said=screen.say("{name} is merged.", name=name))


ROUTES = [
    route("/spring/preview", action(preview), "POST"),
    route("/spring/merge", action(merge), "POST"),
]
