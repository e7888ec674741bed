"""The page's routes, and the server that offers them to this computer alone."""

import mimetypes
import secrets
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

import xitek
from xitek.app import ask, compare, dropping, edit, harvest, outlooks, runs, spring
from xitek.app.context import fault_page
from xitek.app.farmstead import Farmstead
from xitek.app.guard import LOOPBACK, Guard
from xitek.app.workspace import Workspace
from xitek.errors import MISTAKES

ROUTES = [
    route
    for screen in (ask, runs, edit, compare, spring, dropping, outlooks, harvest)
    for route in screen.ROUTES
]


@dataclass(frozen=True)
class ServedPage:
    """Requests to `address` wait until `run` is called, which returns once it is stopped."""

    address: str
    _server: uvicorn.Server
    _listener: socket.socket

    def run(self) -> None:
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


@contextmanager
def open_page(folder: Path, port: int = 0) -> Iterator[ServedPage]:
    """Explorations that are still under way at the end are stopped."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        raise xitek.InputError(
            "port {port} is taken or forbidden: choose another", port=port
        ) from None
    with listener, closing(Workspace(folder)) as workspace:
        token, port = secrets.token_hex(24), listener.getsockname()[1]
        config = uvicorn.Config(
            Guard(_application(workspace, token), token, port),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        yield ServedPage(address, uvicorn.Server(config), listener)


def _application(workspace: Workspace, token: str) -> Starlette:
    # The token moves into the path: a cookie would be sent to every other port of this computer.
    def enter(request: Request) -> Response:
        asked = request.query_params.get("lang") or request.headers.get("accept-language", "")
        is_french = asked.lower().startswith("fr")
        return RedirectResponse(f"/{token}/{'fr' if is_french else 'en'}/")

    # Windows takes these from its registry, where a script is often plain text, which never runs.
    for ending, kind in {
        ".js": "text/javascript",
        ".css": "text/css",
        ".svg": "image/svg+xml",
    }.items():
        mimetypes.add_type(kind, ending)
    application = Starlette(
        routes=[
            Route("/", enter),
            Route(f"/{token}/", enter),
            Mount(f"/{token}/static", StaticFiles(packages=[("xitek.app", "static")])),
            Mount(f"/{token}/{{lang}}", routes=ROUTES),
        ],
        exception_handlers=dict.fromkeys((*MISTAKES, 404, 500), fault_page),
    )
    application.state.workspace, application.state.token = workspace, token
    application.state.farm = Farmstead(workspace)
    return application
