"""The first screen: a study as a form, and the files that go with it."""

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

import xitek
from xitek.app.context import MOST_UPLOAD_BYTES, Context, link, route
from xitek.app.editing.filling import FilledStudy
from xitek.app.workspace import not_found
from xitek.errors import MISTAKES
from xitek.farm import schema
from xitek.language import Note
from xitek.storage.manifest import read_manifest
from xitek.study import Study

# Shown at once. Every other key is folded away under its table.
FIRST_KEYS = {
    "where": ("weather.climate", "field.soil", "field.previous_crop", "regulation.programme"),
    "prices": ("prices.wheat_eur_t", "prices.nitrogen_eur_kg"),
}
FILE_KEYS = ("weather.files", "field.fields")
READING_KEYS = ("weather.latitude", "weather.station", "weather.columns")
# What a column of the fields may be said to hold, among those that a study uses.
_COLUMNS = {
    "ignore": Note("Nothing to read"),
    schema.AREA: Note("Area"),
    schema.CROP: Note("Crop"),
    schema.SOIL: Note("Soil"),
    schema.RESERVE: Note("Available water (mm)"),
    schema.PREVIOUS_CROP: Note("Previous crop"),
    schema.OBJECTIVE: Note("Objective (q/ha)"),
    schema.MANURE: Note("Organic products"),
    schema.DETAIL: Note("Amount of the organic product"),
    schema.MANURE_DATE: Note("Date of the organic product"),
    schema.NAME: Note("Name of the field"),
    schema.YEAR: Note("Harvest year"),
}
# Files that a study takes in whole, by the name of their box: the key that each sets, and its text.
OWN_FILES = {
    "own.programme": (
        "regulation.programme",
        Note("Your own nitrates programme"),
        Note("The file that xitek programme writes, once edited. It replaces the one above."),
    ),
    "own.varieties": (
        "field.variety_table",
        Note("Your own varieties"),
        Note(
            "A table with a row for each variety to add or correct, and columns such as b and bq."
        ),
    ),
}
_WHAT_IF = ("prices.", "weather.scenarios")


class _Form(BaseModel):
    typed: dict[str, list[str]]
    alternatives: int = Field(default=0, ge=0)


def _questions() -> dict[str, str]:
    return dict(xitek.list_studies().itertuples(index=False))


def _starting_study(context: Context) -> Study:
    """An earlier exploration's study with the keys that the address sets, or a built-in one."""
    if name := context.query.get("like"):
        job = context.workspace.jobs.get(name)
        study = job.study if job else context.workspace.study_of(name)
        typed = {key: [text] for key, text in context.query.items() if key.startswith(_WHAT_IF)}
        return xitek.fill_study(study, typed, context.lang).study or study
    if (name := context.query.get("study", "default")) not in _questions():
        raise not_found()
    study = context.workspace.confined(xitek.load_study(name))
    question = context.say(study.question)
    return xitek.revise(study, name=context.named("study", name), question=question)


def _starting_alternatives(context: Context) -> int:
    if not (name := context.query.get("like")):
        return 0
    if job := context.workspace.jobs.get(name):
        return job.alternatives
    files = read_manifest(context.workspace.run(name).folder).files
    return sum(file.startswith("alternatives/") for file in files)


def form(context: Context) -> Response:
    whole = xitek.study_form(_starting_study(context), context.lang)
    keys = {key.name: key for key in whole.leaves()}
    reading = (*READING_KEYS, "field.columns")
    shown = {"name", "question", *FILE_KEYS, *reading, *sum(FIRST_KEYS.values(), ())}
    return context.page(
        "ask",
        questions=_questions(),
        chosen=None if "like" in context.query else context.query.get("study", "default"),
        form=whole,
        alternatives=_starting_alternatives(context),
        keys=keys,
        first=FIRST_KEYS,
        file_keys=[keys[name] for name in FILE_KEYS if name in keys],
        own_files=OWN_FILES,
        reading=reading,
        shown=shown,
        defaults={key.name: key.shown for key in xitek.study_form(None, context.lang).leaves()},
        most_bytes=MOST_UPLOAD_BYTES,
    )


def _filled(context: Context) -> FilledStudy:
    study, typed, errors = _starting_study(context), context.sent(_Form).typed, {}
    for box, (key, *_) in OWN_FILES.items():
        for name in typed.pop(box, [])[:1]:
            table, _, own = key.partition(".")
            try:
                study = xitek.revise(study, **{table: {own: str(context.workspace.upload(name))}})
                typed.pop(key, None)
            except MISTAKES as fault:
                errors[box] = context.translate(fault)
    filled = xitek.fill_study(study, typed, context.lang)
    if errors:
        return FilledStudy(None, filled.errors | errors, filled.warnings)
    if filled.study is not None:
        context.workspace.confined(filled.study)
    return filled


def check(context: Context) -> Response:
    filled = _filled(context)
    return JSONResponse({"errors": filled.errors, "warnings": filled.warnings})


def understood(context: Context) -> Response:
    """What was read of the weather and the fields, or why not, with the choices that mend it."""
    study, site, fault = _filled(context).study, None, None
    try:
        site = study and xitek.describe_site(study, context.lang)
    except MISTAKES as error:
        fault = error
    entries = (entry.rpartition("=") for entry in (study.field.columns if study else ()))
    headers = [*site.unread] if site else []
    if fault and fault.code == "no-field-column":
        headers = str(fault.values["headers"]).split(", ")
    held = dict.fromkeys(headers, "") | {header: name for header, _, name in entries}
    columns = {
        schema.header_of(name, context.lang).partition(" (")[
            0
        ]: title  # a header keeps its own unit
        for name, title in _COLUMNS.items()
    }
    html = context.part("understood", site=site, fault=fault, held=held, columns=columns)
    prevailing = site.prevailing if site else {}
    return JSONResponse({"html": html, "faulty": fault is not None, "prevailing": prevailing})


def explore(context: Context) -> Response:
    filled = _filled(context)
    if filled.study is None:
        return JSONResponse({"errors": filled.errors, "warnings": {}})
    name = context.workspace.explore(filled.study, context.sent(_Form).alternatives, context.lang)
    return JSONResponse({"next": link("runs", name)})


def upload(context: Context) -> Response:
    path = context.workspace.keep(context.query.get("name", ""), context.body)
    return JSONResponse({"path": str(path), "name": path.name})


ROUTES = [
    route("/", form),
    route("/check", check, "POST"),
    route("/understood", understood, "POST"),
    route("/explore", explore, "POST"),
    route("/upload", upload, "POST", MOST_UPLOAD_BYTES),
]
