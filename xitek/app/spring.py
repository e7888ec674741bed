"""The fifth screen: each field's advice at a stage, and the outlook of its season.

The table of fields lives in the browser's tab, which sends it with each request.
"""

from dataclasses import asdict, replace
from pathlib import Path

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

import xitek
from xitek.app.ask import READING_KEYS
from xitek.app.visit import MOST_UPLOAD_BYTES, Visit, download, route
from xitek.app.workspace import refusal

MOST_FIELDS = 500


class _Table(BaseModel):
    rows: list[dict[str, str]] = Field(max_length=MOST_FIELDS)
    typed: dict[str, list[str]] = {}
    today: str = ""


def _sheet_and_stage(visit: Visit) -> tuple[str, str]:
    """By default, the first stage at which something is applied."""
    stages = visit.bench.vocabulary.stages
    usual = next((s for s in stages if any(d.resource for d in s.decisions)), stages[0])
    return visit.query.get("sheet", "rules"), visit.query.get("stage", usual.name)


def _rule_file(visit: Visit) -> Path:
    if (path := visit.bench.sheet_files().get(_sheet_and_stage(visit)[0])) is None:
        raise refusal("app.no_such_page")
    return path


def fields(visit: Visit) -> Response:
    bench, (name, stage) = visit.bench, _sheet_and_stage(visit)
    own = bench.study.field.fields
    first = {"field": visit.say("app.spring.field", rank=1)}
    keys = {key.name: key for key in xitek.study_form(None, visit.lang).leaves()}
    climate = replace(keys["weather.climate"], help=visit.say("app.spring.on_climate"))
    climates = {**(climate.choices or {}), "": visit.say("choice.")}
    return visit.page(
        "spring",
        bench=bench,
        name=name,
        stage=stage,
        columns=[
            asdict(c) for c in xitek.field_columns(bench, bench.sheet(name), stage, visit.lang)
        ],
        rows=xitek.field_cells(own, visit.lang)[:MOST_FIELDS] if own else [first],
        reading=[*map(keys.get, READING_KEYS), replace(climate, choices=climates)],
        most_bytes=MOST_UPLOAD_BYTES,
    )


def read_table(visit: Visit) -> Response:
    rows = xitek.field_cells(visit.workspace.upload(visit.query.get("file", "")), visit.lang)
    if len(rows) > MOST_FIELDS:
        raise xitek.InputError(visit.say("app.spring.too_many", count=MOST_FIELDS))
    return JSONResponse({"rows": rows})


def write_table(visit: Visit) -> Response:
    text = xitek.fields_csv(visit.sent(_Table).rows)
    return download(f"{visit.say('site.fields')}.csv", text.encode())


def _advice(visit: Visit) -> xitek.FieldAdvice:
    stage, rows = _sheet_and_stage(visit)[1], visit.sent(_Table).rows
    return xitek.advise_fields(
        _rule_file(visit), stage, rows, study=visit.bench.study, lang=visit.lang
    )


def advice(visit: Visit) -> Response:
    found = _advice(visit)
    rows = found.table.astype(object).where(found.table.notna(), None).to_dict("records")
    return JSONResponse({"html": visit.part("advice", advice=found, rows=rows, bench=visit.bench)})


def workbook(visit: Visit) -> Response:
    found = _advice(visit)
    return download(f"{visit.say('app.spring.plan')} {found.stage}.xlsx", found.workbook())


def outlook(visit: Visit) -> Response:
    sent = visit.sent(_Table)
    filled = xitek.fill_study(None, sent.typed, visit.lang)
    if filled.study is None:
        return JSONResponse({"errors": filled.errors, "doubts": {}, "html": ""})
    source = visit.workspace.confined(filled.study).weather
    if not source.files:
        raise refusal("app.spring.no_weather")
    found = xitek.outlook(
        source.files,
        sent.today.strip() or None,
        climate=str(source.climate) if source.climate else None,
        rules=_rule_file(visit),
        fields=sent.rows,
        study=visit.bench.study,
        latitude=source.latitude,
        station=source.station,
        columns=source.columns,
        lang=visit.lang,
    )
    ranges: dict[str, dict[str, list[object]]] = {}
    for field, quantity, *ends in found.table.itertuples(index=False):
        ranges.setdefault(field, {})[quantity] = ends
    html = visit.part("outlook", outlook=found, ranges=ranges)
    return JSONResponse({"errors": {}, "doubts": {}, "html": html})


ROUTES = [
    route("/runs/{run}/spring", fields),
    route("/runs/{run}/advice", advice, "POST"),
    route("/runs/{run}/workbook", workbook, "POST"),
    route("/runs/{run}/outlook", outlook, "POST"),
    route("/fields", read_table),
    route("/fields.csv", write_table, "POST"),
]
