"""The fifth screen: each field's advice at a stage, and the outlook of its season.

The table of fields lives in the browser's tab, which sends it with each request.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

import xitek
from xitek.advice.display import NOT_OFFICIAL
from xitek.api.advise import FieldAdvice
from xitek.app.ask import READING_KEYS
from xitek.app.context import MOST_UPLOAD_BYTES, Context, download, route
from xitek.app.editing.field_grid import grid_rows
from xitek.app.workspace import not_found
from xitek.farm import read_year
from xitek.farm.notes import COLUMN_REMEDY
from xitek.farm.schema import COLUMNS
from xitek.language import Note

MOST_FIELDS = 500


class _Table(BaseModel):
    rows: list[dict[str, str]] = Field(max_length=MOST_FIELDS)
    typed: dict[str, list[str]] = {}
    today: str = ""
    insist: bool = False


def _sheet_and_stage(context: Context) -> tuple[str, str]:
    """By default, the first stage at which something is applied."""
    stages = context.bench.vocabulary.stages
    usual = next((s for s in stages if any(d.resource for d in s.decisions)), stages[0])
    return context.query.get("sheet", "rules"), context.query.get("stage", usual.name)


def _rule_file(context: Context) -> Path:
    if (path := context.bench.sheet_files().get(_sheet_and_stage(context)[0])) is None:
        raise not_found()
    return path


def fields(context: Context) -> Response:
    bench, (name, stage) = context.bench, _sheet_and_stage(context)
    own = bench.study.field.fields
    first = {"field": context.say("Field {rank}", rank=1)}
    keys = {key.name: key for key in xitek.study_form(None, context.lang).leaves()}
    climate = replace(
        keys["weather.climate"],
        help=context.say(
            "It continues the season. By default it is fitted on your weather, or else is the "
            "study's."
        ),
    )
    climates = {**(climate.choices or {}), "": "–"}
    return context.page(
        "spring",
        bench=bench,
        name=name,
        stage=stage,
        columns=[
            asdict(c) for c in xitek.field_columns(bench, bench.sheet(name), stage, context.lang)
        ],
        rows=xitek.field_cells(own, context.lang)[:MOST_FIELDS] if own else [first],
        reading=[*map(keys.get, READING_KEYS), replace(climate, choices=climates)],
        known=list(COLUMNS),
        most_bytes=MOST_UPLOAD_BYTES,
    )


def read_table(context: Context) -> Response:
    """The rows of a table that was dropped, and what else it held or was taken to mean."""
    table = read_year(context.workspace.upload(context.query.get("file", "")))
    if len(table.seasons) > MOST_FIELDS:
        raise xitek.InputError(
            "The page takes {count} fields at most. Split the table.", count=MOST_FIELDS
        )
    of_rows = (
        Note("{field}: {note}", field=season.field, note=note)
        for season in table.seasons
        for note in season.notes
    )
    notes = [context.translate(note) for note in (*table.notes, *of_rows)]
    return JSONResponse({"rows": grid_rows(table, context.say), "notes": notes})


def write_table(context: Context) -> Response:
    text = xitek.fields_csv(context.sent(_Table).rows, context.lang)
    return download(f"{context.say('Fields')}.csv", text.encode())


def _advice(context: Context) -> FieldAdvice:
    stage, sent, study = _sheet_and_stage(context)[1], context.sent(_Table), context.bench.study
    return xitek.advise_fields(
        _rule_file(context), stage, sent.rows, study=study, insist=sent.insist, lang=context.lang
    )


def _notes(notes: Sequence[str], context: Context) -> list[str]:
    """The notes without the remedy of the command line: the grid has a menu for that."""
    return [context.translate(note) for note in notes if note != context.say(COLUMN_REMEDY)]


def advice(context: Context) -> Response:
    found = _advice(context)
    rows = found.table.astype(object).where(found.table.notna(), None).to_dict("records")
    notes, labels = _notes(found.notes, context), context.bench.labels(context.lang)
    html = context.part("advice", rows=rows, notes=notes, labels=labels, caveat=NOT_OFFICIAL)
    return JSONResponse({"html": html, "on_practice": bool(found.on_practice)})


def workbook(context: Context) -> Response:
    found = _advice(context)
    return download(f"{context.say('Plan')} {found.stage}.xlsx", found.workbook())


def outlook(context: Context) -> Response:
    sent = context.sent(_Table)
    filled = xitek.fill_study(None, sent.typed, context.lang)
    if filled.study is None:
        return JSONResponse({"errors": filled.errors, "warnings": {}, "html": ""})
    source = context.workspace.confined(filled.study).weather
    if not source.files:
        raise xitek.InputError("First drop this season's daily weather.")
    found = xitek.outlook(
        source.files,
        sent.today.strip() or None,
        climate=str(source.climate) if source.climate else None,
        rules=_rule_file(context),
        fields=sent.rows,
        study=context.bench.study,
        latitude=source.latitude,
        station=source.station,
        columns=source.columns,
        insist=sent.insist,
        lang=context.lang,
    )
    ranges: dict[str, dict[str, list[object]]] = {}
    for field, quantity, *ends in found.table.itertuples(index=False):
        ranges.setdefault(field, {})[quantity] = ends
    html = context.part("outlook", outlook=found, ranges=ranges, notes=_notes(found.notes, context))
    answer = {"errors": {}, "warnings": {}, "html": html, "on_practice": bool(found.on_practice)}
    return JSONResponse(answer)


ROUTES = [
    route("/runs/{run}/spring", fields),
    route("/runs/{run}/advice", advice, "POST"),
    route("/runs/{run}/workbook", workbook, "POST"),
    route("/runs/{run}/outlook", outlook, "POST"),
    route("/fields", read_table),
    route("/fields.csv", write_table, "POST"),
]
