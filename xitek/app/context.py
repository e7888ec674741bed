"""The context of a request, and the ways to answer it."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

import xitek
from xitek.app.farmstead import Farmstead
from xitek.app.workspace import Workspace
from xitek.errors import MISTAKES
from xitek.language import LANGUAGES, Language
from xitek.language.labels import label
from xitek.templates import templates_of

Sent = TypeVar("Sent", bound=BaseModel)

MOST_SENT_BYTES = 500_000
MOST_UPLOAD_BYTES = 100_000_000

_TEMPLATES = templates_of("xitek.app")


def link(*steps: str, **query: object) -> str:
    """An address below the page's base, which holds the token and the language."""
    path = "/".join(quote(step, safe="") for step in steps) or "."
    asked = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(asked, doseq=True)}".removesuffix("?")


class Context:
    """A request, with its workspace, its language and the exploration that it is about."""

    def __init__(self, request: Request, body: bytes = b"") -> None:
        self.request, self.body, self.query = request, body, request.query_params
        self.workspace: Workspace = request.app.state.workspace
        self.farm: Farmstead = request.app.state.farm
        self.run: str = request.path_params.get("run", "")
        asked = request.path_params.get("lang")
        self.lang: str = asked if asked in LANGUAGES else LANGUAGES[0]
        self.say = Language(self.lang)
        self.base = f"/{request.app.state.token}/{self.lang}/"

    @cached_property
    def bench(self) -> xitek.Workbench:
        return self.workspace.workbench(self.run)

    def sent(self, model: type[Sent]) -> Sent:
        try:
            return model.model_validate_json(self.body)
        except ValidationError:
            raise xitek.InputError("The request was not understood. Reload the page.") from None

    def translate(self, message: str | Exception) -> str:
        """A message or an error in the user's language, with files under their short names."""
        text = str(xitek.translated(message, self.lang))
        for folder in (self.workspace.folder / "uploads", self.workspace.folder):
            text = text.replace(f"{folder}{os.sep}", "")
        return text

    def named(self, kind: str, name: str) -> str:
        """The label of a built-in name, in the user's language. Any other goes by its name."""
        return self.say(label(kind, name)) if label(kind, name) is not name else name

    def figure(self, value: float | str | None) -> str:
        if value is None or isinstance(value, str):
            return value or "–"
        return self.say.number(value, None)

    def part(self, template: str, **values: Any) -> str:
        known = {"context": self, "say": self.say, "link": link, "run": self.run, "xitek": xitek}
        return _TEMPLATES.get_template(f"{template}.html").render(known | values)

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(self.part(template, **values), status)

    def go(self, address: str) -> Response:
        return RedirectResponse(self.base + address, 303)

    def in_language(self, lang: str) -> str:
        """The address of this page in another language."""
        steps = self.request.scope["path"].split("/")[3:]
        return f"../{lang}/{link(*steps)}?{self.request.url.query}".removesuffix("?")


def download(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, headers=headers, media_type="application/octet-stream")


def route(
    path: str,
    screen: Callable[[Context], Response],
    method: str = "GET",
    most: int = MOST_SENT_BYTES,
) -> Route:
    """A route to a screen, which works in a thread so that it holds up no other."""

    async def answer(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                context = Context(request)
                size = context.say.number(most / 1e6, None)
                return JSONResponse(
                    {"fault": context.say("This is over the limit of {size} MB.", size=size)}, 413
                )
        return await run_in_threadpool(screen, Context(request, bytes(body)))

    return Route(path, answer, methods=[method])


def fault_page(request: Request, error: Exception) -> Response:
    context = Context(request)
    if isinstance(error, MISTAKES):
        status, message = 400, context.translate(error)
    elif isinstance(error, HTTPException):
        status, message = 404, context.say("There is nothing at this address.")
    else:
        status, message = (
            500,
            context.say(
                "XITEK stopped unexpectedly. The window in which it was started may give the cause."
            ),
        )
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"fault": message}, status)
    return context.page("fault", status, message=message, run="")
