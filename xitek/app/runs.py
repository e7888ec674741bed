"""The second screen: explorations under way and finished, and each of their sheets."""

from starlette.responses import JSONResponse, Response

import xitek
from xitek.app.jobs import Job
from xitek.app.visit import Visit, download, link, route
from xitek.app.workspace import refusal

EXPORTS = ("xlsx", "html", "txt")
# Whoever sent a results folder wrote its report: it may run and load nothing.
_REPORT_POLICY = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


def _unfinished(visit: Visit) -> dict[str, Job]:
    return {name: job for name, job in [*visit.workspace.jobs.items()] if job.state != "done"}


def listing(visit: Visit) -> Response:
    jobs = _unfinished(visit)
    runs = [r for r in xitek.list_results(visit.workspace.folder) if r.folder.name not in jobs]
    return visit.page("runs", jobs=jobs, runs=runs)


def latest(visit: Visit) -> Response:
    """A screen that needs an exploration, asked for without one."""
    screen = visit.request.path_params["screen"]
    if screen not in ("edit", "compare", "spring"):
        raise refusal("app.no_such_page")
    for run in xitek.list_results(visit.workspace.folder):
        if run.study is not None:
            return visit.go(link("runs", run.folder.name, screen))
    return visit.page("nothing_yet", screen=screen)


def results(visit: Visit) -> Response:
    if job := _unfinished(visit).get(visit.run):
        return visit.page("job", job=job, name=visit.run, run="")
    return visit.page("results", bench=visit.bench)


def progress(visit: Visit) -> Response:
    job = _unfinished(visit).get(visit.run)
    if job is None or not job.is_running:
        return JSONResponse({"over": True})
    return JSONResponse({"html": visit.part("progress", job=job)})


def cancel(visit: Visit) -> Response:
    if job := visit.workspace.jobs.get(visit.run):
        job.cancel()
    return JSONResponse({})


def report(visit: Visit) -> Response:
    path = visit.workspace.run(visit.run).folder / "report.html"
    if not path.is_file():
        raise refusal("app.no_such_page")
    headers = {"Content-Security-Policy": _REPORT_POLICY}
    return Response(path.read_bytes(), headers=headers, media_type="text/html")


def sheet(visit: Visit) -> Response:
    name = visit.request.path_params["sheet"]
    own = visit.bench.sheet(name)
    return visit.page("sheet", bench=visit.bench, name=name, sheet=own, exports=EXPORTS)


def tested(visit: Visit) -> Response:
    bench, name = visit.bench, visit.request.path_params["sheet"]
    own = bench.sheet(name)
    names = [n for n in ("rules", "practice", "fixed") if n != name]
    against = {n: bench.test_effects(own, bench.sheet(n), visit.lang) for n in names}
    cautions = bench.test_cautions(own, visit.lang)
    return JSONResponse({"html": visit.part("tested", against=against, cautions=cautions)})


def export(visit: Visit) -> Response:
    name, ending = visit.request.path_params["sheet"], visit.query.get("as")
    path = visit.bench.sheet_files().get(name)
    if path is None or ending not in EXPORTS:
        raise refusal("app.no_such_page")
    with visit.workspace.scratch() as folder:
        out = folder / f"{name}.{ending}"
        xitek.export_rules(path, out, study=visit.bench.study, lang=visit.lang)
        return download(out.name, out.read_bytes())


ROUTES = [
    route("/runs", listing),
    route("/latest/{screen}", latest),
    route("/runs/{run}", results),
    route("/runs/{run}/progress", progress),
    route("/runs/{run}/cancel", cancel, "POST"),
    route("/runs/{run}/report", report),
    route("/runs/{run}/sheets/{sheet}", sheet),
    route("/runs/{run}/sheets/{sheet}/tested", tested),
    route("/runs/{run}/sheets/{sheet}/export", export),
]
