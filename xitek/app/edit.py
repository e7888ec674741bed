"""The third screen: a sheet to change, and what each change is worth.

The draft and its history live in the browser's tab, which sends the text with each change.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

import xitek
from rules import Finding, Review, RuleSheet, Severity
from xitek.app.ask import FIRST_KEYS
from xitek.app.context import Context, link, route
from xitek.app.editing.effects import Effect
from xitek.app.editing.filling import FilledStudy
from xitek.app.editing.workbench import AS_STUDIED
from xitek.errors import MISTAKES
from xitek.language import Language, Note
from xitek.report.cautions import other_variety_lines
from xitek.wheat.outcomes import MARGIN

AGAINST = {
    "rules": Note("Against the proposed rules"),
    "practice": Note("Against practice"),
    "fixed": Note("Against the fixed plan"),
}
_VERDICTS = {
    "untouched": Note("Change a dose, a date or a threshold: its effect appears here."),
    "same": Note("Your changes alter no season's result."),
    "unclear": Note("No clear gain or loss, in €/ha: {interval}."),
    "gain": Note("You gain {size} €/ha ({interval})."),
    "loss": Note("You lose {size} €/ha ({interval})."),
    "broken": Note("This sheet misses a limit of the study."),
    "at_that_price": Note("Its gain of {size} €/ha ({interval}) does not count."),
    "mended": Note("The sheet now meets every limit."),
}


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
    what_if: dict[Annotated[str, Field(pattern=r"^(scenario$|prices\.)")], str] = {}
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


def what_if_of(context: Context, typed: Mapping[str, str]) -> tuple[xitek.WhatIf, FilledStudy]:
    """The prices and scenario that `typed` moves, and the study that says if they can be read."""
    study = context.bench.study
    prices = {name: [text] for name, text in typed.items() if name.startswith("prices.")}
    filled = xitek.fill_study(study, prices, context.lang)
    moved = (pair for pair in (filled.study or study).prices if pair not in study.prices)
    return xitek.WhatIf(tuple(moved), typed.get("scenario") or None), filled


def _changed(context: Context, sheet: RuleSheet, change: _Change) -> tuple[str, Review]:
    """The text of the changed sheet, with its review. One that could not run is refused."""
    text = xitek.format_rules(change.made_to(sheet), context.lang)
    review = context.bench.review(text)
    if review.sheet is None:
        raise xitek.InputError(next(f for f in review.findings if _is_error(f)).message)
    return text, review


def _is_error(finding: Finding) -> bool:
    return finding.severity is Severity.ERROR


def _verdict(effects: Mapping[str, Effect], is_changed: bool, say: Language) -> tuple[str, str]:
    """The tone and the words of the sentence above the table. A missed limit comes first."""
    main = next(iter(effects.values()))
    if not (main.change.mean or any(effect.change.se for effect in effects.values())):
        tone = "same" if is_changed else "untouched"
    else:
        tone = "unclear" if not main.is_clear else "gain" if main.change.mean > 0 else "loss"
    keys = [tone]
    if main.breaks_limit:
        tone, keys = "loss", ["broken", "at_that_price" if tone == "gain" else tone]
    elif any(effect.standings and "broken" in effect.standings for effect in effects.values()):
        keys.append("mended")
    size, interval = say.number(abs(main.change.mean), 1), say.doubt(main.change)
    return tone, " ".join(say(_VERDICTS[k], size=size, interval=interval) for k in keys)


def variety_warnings(context: Context, sheet: RuleSheet, *others: str) -> list[str]:
    """A warning against the first of these sheets that sows another variety, if any does."""
    for name in others:
        title = context.say("“{label}”", label=context.named("sheet", name))
        if lines := [*other_variety_lines(sheet, context.bench.sheet(name), title, context.say)]:
            return lines
    return []


def _effects(context: Context, sheet: RuleSheet, start: RuleSheet, what_if: xitek.WhatIf) -> str:
    bench, say, lang = context.bench, context.say, context.lang
    effects = bench.effects(sheet, start, what_if, lang)
    columns = {say("Effect of your changes"): effects}
    if what_if != AS_STUDIED:
        columns[say("Effect of “what if”")] = bench.what_if_effects(sheet, what_if, lang)
    tone, verdict = _verdict(effects, sheet.stages != start.stages, say)
    if variety_warnings(context, sheet, _start(context)) and not effects[MARGIN].breaks_limit:
        tone = "unclear"
    baselines = ("practice", "fixed")
    return context.part(
        "effects",
        tone=tone,
        verdict=verdict,
        on_variety=variety_warnings(context, sheet, _start(context), *baselines),
        columns=columns,
        baselines={AGAINST[n]: bench.gain(sheet, bench.sheet(n), what_if) for n in baselines},
        cautions=bench.cautions(sheet, what_if, lang),
        seasons=bench.seasons.count,
    )


def score(context: Context) -> Response:
    """The draft once its change is made or refused, as sentences and with its effects."""
    bench, draft = context.bench, context.sent(_Draft)
    text, review, refused = draft.text, bench.review(draft.text), ""
    if draft.change and review.sheet:
        try:
            text, review = _changed(context, review.sheet, draft.change)
        except MISTAKES as error:
            refused = context.translate(error)
    what_if, filled = what_if_of(context, draft.what_if)
    sheet, start, findings = review.sheet, bench.sheet(_start(context)), review.findings
    sentences = effects = context.part("unscored", runs=sheet is not None)
    if sheet:
        shares = filled.study and bench.shares(sheet, what_if)
        sentences = context.part(
            "sentences", bench=bench, sheet=sheet, start=start, shares=shares, findings=findings
        )
        if filled.study:
            effects = _effects(context, sheet, start, what_if)
    return JSONResponse(
        {
            "text": text,
            "refused": refused,
            "errors": filled.errors,
            "warnings": filled.warnings,
            "runs": sheet is not None,
            "faulty": [finding.line for finding in findings if _is_error(finding)],
            "sentences": sentences,
            "findings": context.part("findings", findings=findings),
            "effects": effects,
        }
    )


def save(context: Context) -> Response:
    draft = context.sent(_Draft)
    sheet = context.bench.review(draft.text).runnable_sheet()
    with context.workspace.naming:
        path = context.bench.save(sheet, draft.name.strip(), context.lang)
    moved = {name: text for name, text in draft.what_if.items() if text}
    return JSONResponse({"next": link("runs", context.run, "sheets", path.stem, saved=1, **moved)})


ROUTES = [
    route("/runs/{run}/edit", editor),
    route("/runs/{run}/score", score, "POST"),
    route("/runs/{run}/save", save, "POST"),
]
