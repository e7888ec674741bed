"""What every request must show before the page sees it, and what every answer forbids."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xitek.language import LANGUAGES, Language, Note

LOOPBACK = "127.0.0.1"

_REFUSED = Note("This address is not complete. Open the one that XITEK printed when it started.")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Middleware that refuses a request with no token, for another host or from another site.

    The page uses no websocket, so all are refused.
    """

    def __init__(self, application: ASGIApp, token: str, port: int) -> None:
        self._application, self._token = application, token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] != "http":
            await send({"type": "websocket.close"})
        elif self._admits(HTTPConnection(scope)):
            await self._application(scope, receive, send_with_headers)
        else:
            refusal = "\n\n".join(Language(code)(_REFUSED) for code in LANGUAGES)
            await PlainTextResponse(refusal, 403)(scope, receive, send_with_headers)

    def _admits(self, request: HTTPConnection) -> bool:
        headers, host = request.headers, request.headers.get("host")
        first_step = request.scope["path"].removeprefix("/").partition("/")[0]
        token = first_step or request.query_params.get("token", "")
        return (
            host in self._hosts
            and headers.get("origin") in (None, f"http://{host}")
            and "upgrade" not in headers
            and secrets.compare_digest(token.encode(), self._token.encode())
        )
