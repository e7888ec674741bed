"""The fifth screen: each field's outlook and advice."""

from starlette.routing import Route

ROUTES: list[Route] = []
