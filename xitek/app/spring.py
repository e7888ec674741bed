"""The fifth screen: the farm's fields, each with what to do at a stage."""

import datetime
from dataclasses import replace

from starlette.responses import Response

import xitek
from xitek.api.plan import FarmPlan
from xitek.app.ask import READING_KEYS
from xitek.app.context import MOST_UPLOAD_BYTES, Context, download, link, route
from xitek.app.farm_screen import Screen, Sent, action
from xitek.app.farmstead import Choices
from xitek.app.workspace import not_found
from xitek.farm import FieldTable, merging, schema
from xitek.farm.cells import read_date

# The page to print holds users' text: it may run and load nothing.
_PRINT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(context: Context) -> Response:
    choices, query = context.farm.choices(), context.query
    choices.sheet, choices.tab = query.get("sheet", choices.sheet), query.get("stage", "")
    keys = {key.name: key for key in xitek.study_form(None, context.lang).leaves()}
    climate = replace(
        keys["weather.climate"],
        choices={**(keys["weather.climate"].choices or {}), "": "–"},
        help=context.say(
            "It continues the season. By default it is fitted on your weather, or else is the "
            "study's."
        ),
    )
    names = schema.COLUMNS[schema.NAME]
    return context.page(
        "spring",
        choices=choices.model_dump(),
        reading=[*map(keys.get, READING_KEYS), climate],
        name_headers=[names.name, *names.headers, *names.vague],
        most_bytes=MOST_UPLOAD_BYTES,
    )


def from_exploration(context: Context) -> Response:
    query, sheet = context.query, context.query.get("sheet", "rules")
    return context.go(link("spring", sheet=f"{context.run}/{sheet}", stage=query.get("stage")))


def edit(screen: Screen, sent: Sent) -> None:
    columns = screen.columns
    edits = [
        (field, {name: columns.value(name, text) for name, text in cells.items()})
        for field, cells in sent.edits
    ]
    if edits:
        fields = dict.fromkeys(field for field, _ in edits)
        titles = dict.fromkeys(columns.title(name) for _, cells in edits for name in cells)
        count = screen.say.plural("{count} field", "{count} fields", len(fields))
        screen.edit(
            edits, ", ".join([*list(titles)[:3], count if len(fields) > 1 else edits[0][0]])
        )


def remove(screen: Screen, sent: Sent) -> None:
    gone = {(name, screen.choices.year) for name in sent.fields}
    screen.rewrite(
        lambda seasons: [each for each in seasons if (each.field, each.harvest_year) not in gone],
        screen.say("Removal of {names}", names=sent.fields),
    )


def spread(screen: Screen, sent: Sent) -> None:
    """Record the advice of the fields named, or of all, where nothing is on record yet."""
    if (index := screen.stages.get(screen.choices.tab)) is None:
        return
    date: datetime.date | None = None
    if sent.date.strip():
        date = read_date(sent.date.strip(), screen.choices.year)
    edits = [
        (row.name, screen.adviser.as_spread(index, row.line, date))
        for row in screen.rows()[0]
        if row.line.is_to_spread and row.name in (sent.fields or [row.name])
    ]
    screen.edit(edits, screen.say("{stage} spread as advised", stage=screen.choices.tab))


def undo(screen: Screen, _: Sent) -> Response:
    note, _changes = merging.undo(screen.farm.path)
    screen.read()
    return screen.answer(said=screen.say("Undone: {what}.", what=note.values["source"]))


def write_table(screen: Screen, _: Sent) -> Response:
    lang = screen.context.lang
    rows = [
        {schema.header_of(name, lang): text for name, text in row.items()}
        for row in xitek.field_cells(FieldTable(tuple(screen.own)), lang)
    ]
    name = f"{screen.say('Fields')} {screen.choices.year}.csv"
    return download(name, xitek.fields_csv(rows, lang).encode())


def _plan(screen: Screen) -> FarmPlan:
    choices, counsel = screen.choices, screen.counsel
    return xitek.plan(
        counsel.path,
        screen.table(),
        study=counsel.study,
        year=choices.year,
        insist=choices.insist,
        lang=screen.context.lang,
    )


def workbook(screen: Screen, _: Sent) -> Response:
    return download(f"{screen.say('Plan')} {screen.choices.year}.xlsx", _plan(screen).workbook())


def printed(context: Context) -> Response:
    try:
        choices = Choices.model_validate({**context.farm.choices().model_dump(), **context.query})
    except ValueError:
        raise not_found() from None
    with context.farm.lock:
        html = _plan(Screen(context, choices)).page()
    return Response(
        html, headers={"Content-Security-Policy": _PRINT_POLICY}, media_type="text/html"
    )


ROUTES = [
    route("/spring", page),
    route("/runs/{run}/spring", from_exploration),
    route("/spring/print", printed),
    route("/spring/edit", action(edit), "POST"),
    route("/spring/remove", action(remove), "POST"),
    route("/spring/spread", action(spread), "POST"),
    route("/spring/undo", action(undo), "POST"),
    route("/spring/table", action(write_table), "POST"),
    route("/spring/workbook", action(workbook), "POST"),
]
