"""The first screen: a study as a form, and the files that go with it."""

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

import xitek
from xitek.app.visit import MOST_UPLOAD_BYTES, Visit, link, route
from xitek.app.workspace import refusal

# Shown at once. Every other key is folded away under its table.
FIRST_KEYS = {
    "where": ("weather.climate", "field.soil", "field.previous_crop", "regulation.programme"),
    "prices": ("prices.wheat_eur_t", "prices.nitrogen_eur_kg"),
}
FILE_KEYS = ("weather.files", "field.fields")
READING_KEYS = ("weather.latitude", "weather.station", "weather.columns")


class _Form(BaseModel):
    typed: dict[str, list[str]]
    alternatives: int = Field(default=0, ge=0)


def _questions() -> dict[str, str]:
    return dict(xitek.list_studies().itertuples(index=False))


def _starting_study(visit: Visit) -> xitek.Study:
    """That of an earlier exploration, or a built-in one in the user's language."""
    if name := visit.query.get("like"):
        job = visit.workspace.jobs.get(name)
        return job.study if job else visit.workspace.study_of(name)
    if (name := visit.query.get("study", "default")) not in _questions():
        raise refusal("app.no_such_page")
    study = visit.workspace.confined(xitek.load_study(name))
    question = visit.say.question(study.question)
    return xitek.revise(study, name=visit.named("study", name), question=question)


def form(visit: Visit) -> Response:
    whole = xitek.study_form(_starting_study(visit), visit.lang)
    keys = {key.name: key for key in whole.leaves()}
    shown = {"name", "question", *FILE_KEYS, *READING_KEYS, *sum(FIRST_KEYS.values(), ())}
    return visit.page(
        "ask",
        questions=_questions(),
        chosen=None if "like" in visit.query else visit.query.get("study", "default"),
        form=whole,
        keys=keys,
        first=FIRST_KEYS,
        file_keys=[keys[name] for name in FILE_KEYS if name in keys],
        reading=READING_KEYS,
        shown=shown,
        defaults={key.name: key.shown for key in xitek.study_form(None, visit.lang).leaves()},
        most_bytes=MOST_UPLOAD_BYTES,
    )


def _filled(visit: Visit) -> xitek.FilledStudy:
    filled = xitek.fill_study(_starting_study(visit), visit.sent(_Form).typed, visit.lang)
    if filled.study is not None:
        visit.workspace.confined(filled.study)
    return filled


def check(visit: Visit) -> Response:
    filled = _filled(visit)
    return JSONResponse({"errors": filled.errors, "doubts": filled.doubts})


def understood(visit: Visit) -> Response:
    study = _filled(visit).study
    site = study and xitek.describe_site(study, visit.lang)
    return JSONResponse({"html": visit.part("understood", site=site)})


def explore(visit: Visit) -> Response:
    filled = _filled(visit)
    if filled.study is None:
        return JSONResponse({"errors": filled.errors, "doubts": {}})
    name = visit.workspace.explore(filled.study, visit.sent(_Form).alternatives, visit.lang)
    return JSONResponse({"next": link("runs", name)})


def upload(visit: Visit) -> Response:
    path = visit.workspace.keep(visit.query.get("name", ""), visit.body)
    return JSONResponse({"path": str(path), "name": path.name})


ROUTES = [
    route("/", form),
    route("/check", check, "POST"),
    route("/understood", understood, "POST"),
    route("/explore", explore, "POST"),
    route("/upload", upload, "POST", MOST_UPLOAD_BYTES),
]
