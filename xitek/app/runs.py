"""The second screen: explorations under way and finished, and each of their sheets."""

from starlette.responses import JSONResponse, Response

import xitek
from xitek.app.context import Context, download, link, route
from xitek.app.edit import AGAINST, variety_warnings, what_if_of
from xitek.app.jobs import Job
from xitek.app.workspace import not_found
from xitek.language import Note

EXPORTS = {"xlsx": Note("Excel workbook"), "html": Note("Page to print"), "txt": Note("Plain text")}
# Whoever sent a results folder wrote its report: it may run and load nothing.
_REPORT_POLICY = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


def _unfinished(context: Context) -> dict[str, Job]:
    return {name: job for name, job in [*context.workspace.jobs.items()] if job.state != "done"}


def listing(context: Context) -> Response:
    jobs = _unfinished(context)
    runs = [r for r in xitek.list_results(context.workspace.folder) if r.folder.name not in jobs]
    return context.page("runs", jobs=jobs, runs=runs)


def latest(context: Context) -> Response:
    """The latest exploration's screen of that name, if there is an exploration."""
    screen = context.request.path_params["screen"]
    if screen not in ("edit", "compare"):
        raise not_found()
    for run in xitek.list_results(context.workspace.folder):
        if run.study is not None:
            return context.go(link("runs", run.folder.name, screen))
    return context.page("nothing_yet", screen=screen)


def results(context: Context) -> Response:
    if job := _unfinished(context).get(context.run):
        return context.page("job", job=job, name=context.run, run="")
    return context.page("results", bench=context.bench)


def progress(context: Context) -> Response:
    job = _unfinished(context).get(context.run)
    if job is None or not job.is_running:
        return JSONResponse({"over": True})
    return JSONResponse({"html": context.part("progress", job=job)})


def cancel(context: Context) -> Response:
    if job := context.workspace.jobs.get(context.run):
        job.cancel()
    return JSONResponse({})


def report(context: Context) -> Response:
    path = context.workspace.run(context.run).folder / "report.html"
    if not path.is_file():
        raise not_found()
    headers = {"Content-Security-Policy": _REPORT_POLICY}
    return Response(path.read_bytes(), headers=headers, media_type="text/html")


def sheet(context: Context) -> Response:
    """One sheet. The address holds the editor's What if, when it was saved under one."""
    name, bench = context.request.path_params["sheet"], context.bench
    what_if, filled = what_if_of(context, context.query)
    keys = xitek.study_form(filled.study or bench.study, context.lang).leaves()
    prices = [key for key in keys if key.name.removeprefix("prices.") in dict(what_if.prices)]
    return context.page(
        "sheet",
        bench=bench,
        name=name,
        sheet=bench.sheet(name),
        exports=EXPORTS,
        prices=prices,
        moved={key.name: key.shown[0] for key in prices},
        scenario=what_if.scenario,
    )


def tested(context: Context) -> Response:
    bench, name, lang = context.bench, context.request.path_params["sheet"], context.lang
    own, (what_if, _) = bench.sheet(name), what_if_of(context, context.query)
    columns = {
        context.say(title): bench.test_effects(own, bench.sheet(n), lang, what_if)
        for n, title in AGAINST.items()
        if n != name
    }
    cautions = variety_warnings(context, own, *AGAINST) + bench.test_cautions(own, lang, what_if)
    return JSONResponse({"html": context.part("tested", columns=columns, cautions=cautions)})


def export(context: Context) -> Response:
    name, ending = context.request.path_params["sheet"], context.query.get("as")
    path = context.bench.sheet_files().get(name)
    if path is None or ending not in EXPORTS:
        raise not_found()
    with context.workspace.scratch() as folder:
        out = folder / f"{name}.{ending}"
        xitek.export_rules(path, out, study=context.bench.study, lang=context.lang)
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
