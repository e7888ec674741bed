"""The third screen: a sheet to change, and what each change is worth.

The draft and its history live in the browser's tab, which sends the text with each change.
"""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

import xitek
from rules import RuleSheet
from xitek.app.ask import FIRST_KEYS
from xitek.app.context import Context, link, route
from xitek.app.editing.filling import FilledStudy
from xitek.errors import MISTAKES


class _Change(BaseModel):
    do: Literal["set", "test", "remove"]
    place: str
    typed: str | None = None
    steps: int = Field(default=0, ge=-100, le=100)

    def made_to(self, sheet: RuleSheet) -> RuleSheet:
        if self.do == "set":
            return xitek.set_control(sheet, self.place, self.typed, steps=self.steps)
        if self.do == "test":
            return xitek.add_condition(sheet, self.place, self.typed or "")
        return xitek.remove_part(sheet, self.place)


class _Draft(BaseModel):
    text: str
    change: _Change | None = None
    prices: dict[str, str] = {}
    scenario: str | None = None
    name: str = ""


def _start(context: Context) -> str:
    return context.query.get("sheet", "rules")


def editor(context: Context) -> Response:
    bench = context.bench
    tables = {table.name: table for table in xitek.study_form(bench.study, context.lang).parts}
    sheet, path = bench.sheet(_start(context)), bench.sheet_files()[_start(context)]
    if path.relative_to(bench.results.folder).as_posix() in bench.results.manifest.files:
        sheet = replace(sheet, heading="")  # it describes rules that are about to change
    return context.page(
        "edit",
        bench=bench,
        start=_start(context),
        text=xitek.format_rules(sheet, context.lang),
        prices=[key for key in tables["prices"].parts if key.kind == "number"],
        first=FIRST_KEYS["prices"],
    )


def _what_if(context: Context, draft: _Draft) -> tuple[xitek.WhatIf | None, FilledStudy]:
    study = context.bench.study
    typed = {name: [text] for name, text in draft.prices.items() if name.startswith("prices.")}
    filled = xitek.fill_study(study, typed, context.lang)
    if filled.study is None:
        return None, filled
    moved = tuple((key, v) for key, v in filled.study.prices if v != getattr(study.prices, key))
    return xitek.WhatIf(moved, draft.scenario or None), filled


def score(context: Context) -> Response:
    """A change that would leave the sheet unable to run is refused, with its reason."""
    bench, draft, lang = context.bench, context.sent(_Draft), context.lang
    text, review, refused = draft.text, bench.review(draft.text), ""
    if draft.change and review.sheet:
        try:
            changed = xitek.format_rules(draft.change.made_to(review.sheet), lang)
        except MISTAKES as error:
            refused = context.translate(error)
        else:
            if (found := bench.review(changed)).sheet:
                text, review = changed, found
            else:
                errors = (f for f in found.findings if f.severity.value == "error")
                refused = context.translate(next(errors).message)
    what_if, filled = _what_if(context, draft)
    sheet, start = review.sheet, bench.sheet(_start(context))
    shown = {"bench": bench, "sheet": sheet, "start": start, "what_if": what_if}
    return JSONResponse(
        {
            "text": text,
            "refused": refused,
            "errors": filled.errors,
            "warnings": filled.warnings,
            "runs": sheet is not None,
            "faulty": [f.line for f in review.findings if f.severity.value == "error"],
            "sentences": context.part("sentences", findings=review.findings, **shown),
            "findings": context.part("findings", findings=review.findings),
            "effects": context.part("effects", **shown),
        }
    )


def save(context: Context) -> Response:
    draft = context.sent(_Draft)
    sheet = context.bench.review(draft.text).runnable_sheet()
    with context.workspace.naming:
        path = context.bench.save(sheet, draft.name.strip(), context.lang)
    return JSONResponse({"next": link("runs", context.run, "sheets", path.stem, saved=1)})


ROUTES = [
    route("/runs/{run}/edit", editor),
    route("/runs/{run}/score", score, "POST"),
    route("/runs/{run}/save", save, "POST"),
]
